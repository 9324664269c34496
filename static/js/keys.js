// Keyboard triage. A key presses the control whose data-key names it; the open menu's come first.

import { current, goTo, rows, step } from "./rows.js";

const OFF = "harmtrace-keys-off";
const NEXT = "harmtrace-next";
const help = document.getElementById("shortcuts");
const boxOf = (row) => row?.querySelector("[type=checkbox]");

const closeMenus = (except) =>
  document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu === except));

const MOVES = {
  j: () => step(1),
  k: () => step(-1),
  x: () => boxOf(current)?.click(),
  o: () => current?.querySelector("a").click(),
  "?": () => help.showModal(),
};

addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeMenus();
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || help.open || localStorage.getItem(OFF)) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const wanted = `[data-key="${CSS.escape(event.key)}"]`;
  const menu = document.querySelector(".menu[open] > div");
  const control = menu?.querySelector(wanted) ?? document.querySelector(`${wanted}:not([data-in-menu])`);
  if (control) control.matches("input, textarea") ? control.focus() : control.click();
  else if (MOVES[event.key]) MOVES[event.key]();
  else return;
  event.preventDefault();
});

addEventListener("click", ({ target }) => closeMenus(target.closest(".menu")));

document.querySelector("[data-shortcuts]").addEventListener("click", () => help.showModal());
const switched = help.querySelector("[type=checkbox]");
switched.checked = !localStorage.getItem(OFF);
switched.addEventListener("change", () =>
  switched.checked ? localStorage.removeItem(OFF) : localStorage.setItem(OFF, "1"),
);

document.querySelector("[data-tick-all]")?.addEventListener("change", ({ target }) => {
  for (const row of rows) boxOf(row).checked = target.checked;
});

// With nothing ticked, a decision is about the current row. The next row is current afterwards.
document.querySelector("[data-bulk]")?.addEventListener("submit", () => {
  if (!rows.some((row) => boxOf(row).checked) && current) boxOf(current).checked = true;
  const next = rows.slice(rows.indexOf(current)).find((row) => !boxOf(row).checked);
  sessionStorage.setItem(NEXT, next?.dataset.row ?? "");
});

const resumed = rows.find((row) => row.dataset.row === sessionStorage.getItem(NEXT));
sessionStorage.removeItem(NEXT);
goTo(resumed ?? rows[0], { focus: Boolean(resumed) });
