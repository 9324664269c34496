// Small comforts for every page. Each page works without them.

document.querySelector("[data-errors]")?.focus();

for (const element of document.querySelectorAll("[data-needs-script]")) element.hidden = false;

// The server ignores a second click, but the browser would show only the answer to that one, and
// so lose a secret that the first one made.
const DOUBLE_CLICK_MS = 1500;
let lastSent = { form: null, at: 0 };
addEventListener("submit", (event) => {
  if (event.defaultPrevented || !event.target.elements._page) return;
  const isCopy = lastSent.form === event.target && lastSent.button === event.submitter;
  if (isCopy && event.timeStamp - lastSent.at < DOUBLE_CLICK_MS) event.preventDefault();
  else lastSent = { form: event.target, button: event.submitter, at: event.timeStamp };
});

// An error's link must be able to reach a field inside a closed section.
for (const fault of document.querySelectorAll("details .fault")) fault.closest("details").open = true;
