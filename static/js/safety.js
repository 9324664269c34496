// Judging the safety list by keyboard. A key acts only on the marked row, while it is in view.

import { current, goTo, rows, step } from "./rows.js";

const OFF = "harmtrace-keys-off";
const NEXT = "harmtrace-safety-next";
const TIME_TO_SEE = 700; // ms for which a new row takes no judgement, so a double press hits nothing
const switched = document.querySelector("[data-use-keys]");
let readyAt = 0;

function isInView(row) {
  const { top, bottom } = row.getBoundingClientRect();
  return top >= 0 ? top < innerHeight - Math.min(bottom - top, 150) + 1 : bottom > innerHeight / 2;
}

const press = (key) =>
  isInView(current) ? current.querySelector(`[data-key=${key}]`)?.click() : goTo(current);

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  o: () => current?.querySelector("a").click(),
  d: () => current && press("d"),
  n: () => current && press("n"),
  u: () => document.querySelector("[data-undo]")?.click(),
};

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || !switched.checked || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!KEYS[event.key] || (event.repeat && !"jk".includes(event.key))) return;
  event.preventDefault();
  KEYS[event.key]();
});

addEventListener("pointerdown", ({ target }) => goTo(target.closest("[data-row]"), { focus: false }));

// This guards clicks and taps too: the next row's button arrives under the pointer.
function onSubmit(event) {
  const { submitter } = event;
  if (submitter?.name !== "verdict") return;
  if (performance.now() < readyAt) return event.preventDefault();
  readyAt = performance.now() + 10_000; // the page is on its way out
  const at = rows.indexOf(submitter.closest("[data-row]"));
  const next = submitter.dataset.undo ?? (rows[at + 1] ?? rows[at - 1])?.dataset.row;
  sessionStorage.setItem(NEXT, next ?? "");
}
// First, or `site.js` would count a press that was ignored, and drop the next as its copy.
addEventListener("submit", onSubmit, { capture: true });
addEventListener("pageshow", ({ persisted }) => persisted && (readyAt = 0));

switched.checked = !localStorage.getItem(OFF);
switched.addEventListener("change", () =>
  switched.checked ? localStorage.removeItem(OFF) : localStorage.setItem(OFF, "1"),
);

const wanted = sessionStorage.getItem(NEXT);
sessionStorage.removeItem(NEXT);
if (wanted !== null) readyAt = performance.now() + TIME_TO_SEE;
goTo(rows.find((row) => row.dataset.row === wanted) ?? rows[0], { focus: wanted !== null });
