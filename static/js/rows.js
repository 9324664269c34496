// The marked row of a list that is worked by keyboard.

export const rows = [...document.querySelectorAll("[data-row]")];
export let current = null;

export function goTo(row, { focus = true } = {}) {
  if (!row) return;
  current?.classList.remove("current");
  current = row;
  row.classList.add("current");
  if (focus) {
    row.querySelector("a").focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }
}

export const step = (by) => goTo(rows[rows.indexOf(current) + by]);

addEventListener("focusin", ({ target }) => goTo(target.closest("[data-row]"), { focus: false }));
