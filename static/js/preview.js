// Keeps the preview true to the form, without a new page, which would drop the chosen files.

const form = document.querySelector("[data-choices]");
const stale = document.querySelector("[data-stale]");
const asked = () => `${form.elements.hide.value}\n${form.elements.place.value}`;
const digests = () => form.elements.previewed.value.split(" ");
const picked = form.querySelector("[name=place][checked], [name=place][type=hidden]");
let shownFor = `${form.elements.hide.defaultValue}\n${picked.value}`;
let pause;

// False if the server must answer with a page of its own, as it does for an error.
async function refresh() {
  clearTimeout(pause);
  const question = asked();
  const body = new FormData(form);
  body.delete("files");
  body.set("step", "check");
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  if (!response?.ok) return false;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("[data-preview]") || page.querySelector("[data-errors]")) return false;
  if (question !== asked()) return refresh();
  const isMasked = new FormData(form).has("masked_only");
  for (const part of page.querySelectorAll("[data-preview]")) {
    form.querySelector(`[data-preview="${part.dataset.preview}"]`).replaceChildren(...part.childNodes);
  }
  if (form.elements.masked_only) form.elements.masked_only.checked = isMasked;
  shownFor = question;
  return true;
}

form.addEventListener("input", () => {
  clearTimeout(pause);
  if (asked() !== shownFor) pause = setTimeout(refresh, 400);
});

let isPassedOn = false;
form.addEventListener("submit", async (event) => {
  const button = event.submitter;
  const isUpdate = button?.matches("[data-update]");
  if (isPassedOn || !(isUpdate || (button?.value === "send" && asked() !== shownFor))) return;
  event.preventDefault();
  const seen = digests();
  const isFresh = await refresh();
  if (isFresh && isUpdate) {
    form.querySelector(".card").scrollIntoView();
  } else if (isFresh && !digests().every((digest) => seen.includes(digest))) {
    stale.hidden = false;
    stale.focus();
  } else {
    isPassedOn = true;
    form.requestSubmit(button);
    isPassedOn = false;
  }
});

if (asked() !== shownFor) refresh(); // `choices.js` has put phrases back
