// Keeps the report form's draft on this device, and searches products as their name is typed.

const KEY = "harmtrace-draft";
// Never the email address or the group attributes: a phone is often shared.
const details = [...document.querySelectorAll("[data-kept] [name]")].map((field) => field.name);
const KEPT = ["text", "summary", "product", ...new Set(details)];
const form = document.querySelector("[data-draft]");
const notice = document.querySelector("[data-draft-notice]");

function stored() {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null; // storage is switched off
  }
}

// A draft may be from an older form, or damaged. Whatever can be used of it, is.
function read() {
  const raw = stored();
  let draft;
  try {
    draft = JSON.parse(raw);
  } catch {
    draft = raw;
  }
  return typeof draft === "string" ? { text: draft } : (draft ?? {});
}

function restore() {
  const draft = read();
  // A link for one product must not open with what was written about another.
  const linked = form.elements.product.value;
  if (linked && draft.product && draft.product !== linked) return;
  for (const name of KEPT) {
    const field = form.elements[name];
    const value = draft[name];
    if (field.value || !["string", "number"].includes(typeof value) || value === "") continue;
    field.value = value;
    notice.hidden = false;
    if (field.value) (field[0] ?? field).closest("details")?.setAttribute("open", "");
  }
}

function save() {
  const draft = Object.fromEntries(KEPT.map((name) => [name, form.elements[name].value]));
  try {
    localStorage.setItem(KEY, JSON.stringify(draft));
  } catch {
    // Storage is off or full. The form itself still works.
  }
}

if (form.dataset.draft === "restore") restore();
form.addEventListener("input", save);
notice.querySelector("button").addEventListener("click", () => {
  localStorage.removeItem(KEY);
  sessionStorage.removeItem("harmtrace-choices");
  location.reload();
});

const products = document.getElementById("products");
let pause;
form.elements.product.addEventListener("input", ({ target }) => {
  clearTimeout(pause);
  pause = setTimeout(async () => {
    const query = new URLSearchParams({ q: target.value, page_size: 10 });
    const response = await fetch(`${products.dataset.search}?${query}`).catch(() => null);
    if (!response?.ok) return;
    const { results } = await response.json();
    products.replaceChildren(...results.map((item) => new Option(item.deployer, item.name)));
  }, 200);
});
