// The receipt screen: drops the draft, copies the receipt, and warns before it is left unsaved.

const box = document.querySelector("[data-receipt]");
const saved = document.getElementById("saved");

try {
  if (box.dataset.receipt === "new") {
    localStorage.removeItem("harmtrace-draft");
    sessionStorage.removeItem("harmtrace-choices");
  }
} catch {
  // Storage is switched off, so there was no draft.
}

// Reloading or going back then opens the report, and does not ask to send the form again.
history.replaceState(null, "", box.dataset.page);

document.querySelector("[data-copy]").addEventListener("click", async ({ target }) => {
  await navigator.clipboard.writeText(box.textContent.trim());
  target.textContent = target.dataset.copy;
  saved.checked = true;
});
document.querySelector("[download]").addEventListener("click", () => (saved.checked = true));

addEventListener("beforeunload", (event) => {
  if (!saved.checked) event.preventDefault();
});
