// Small comforts for every page. Each page works without them.

document.querySelector("[data-errors]")?.focus();

for (const element of document.querySelectorAll("[data-needs-script]")) element.hidden = false;

// An error's link must be able to reach a field inside a closed section.
for (const fault of document.querySelectorAll("details .fault")) fault.closest("details").open = true;
