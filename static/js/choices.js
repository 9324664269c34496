// Keeps what a reporter chose to mask, so that going back cannot drop it. It is put back only for
// the same report, and a consent never is: the next report on this device may be someone else's.

const KEY = "harmtrace-choices";
const form = document.querySelector("[data-choices]");
const { elements } = form;
const text = elements.text.value;

// A text that was corrected after going back still begins or ends as it did.
const isSameReport = (earlier) =>
  earlier.slice(0, 40) === text.slice(0, 40) || earlier.slice(-40) === text.slice(-40);

try {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  if (kept?.text && isSameReport(kept.text)) {
    if (kept.isMasked && elements.masked_only) elements.masked_only.checked = true;
    if (kept.hide && !elements.hide.value) {
      elements.hide.value = kept.hide;
      elements.hide.closest("details").open = true;
    }
  } else {
    sessionStorage.removeItem(KEY);
  }
  addEventListener("input", () => {
    const isMasked = new FormData(form).has("masked_only");
    sessionStorage.setItem(KEY, JSON.stringify({ text, isMasked, hide: elements.hide.value }));
  });
} catch {
  // Storage is switched off. The form itself still works.
}
