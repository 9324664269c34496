// Keeps the second screen's privacy choices for this tab, so that going back cannot drop them.

const KEY = "harmtrace-choices";
const { elements } = document.querySelector("[data-choices]");
const BOXES = ["masked_only", "share_with_providers", "share_with_researchers"];

try {
  const kept = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
  for (const name of BOXES) if (elements[name] && kept[name]) elements[name].checked = true;
  if (kept.hide && !elements.hide.value) {
    elements.hide.value = kept.hide;
    elements.hide.closest("details").open = true;
  }
  addEventListener("input", () => {
    const boxes = BOXES.map((name) => [name, elements[name]?.checked]);
    const choices = { ...Object.fromEntries(boxes), hide: elements.hide.value };
    sessionStorage.setItem(KEY, JSON.stringify(choices));
  });
} catch {
  // Storage is switched off. The form itself still works.
}
