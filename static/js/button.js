// A "Report a problem" button for a deployer's own pages. It sets no cookie and sends nothing.
//   <script src="https://SITE/static/js/button.js" data-deployment="SLUG" data-version="1.2"></script>
(() => {
  const script = document.currentScript;
  const { deployment = "", version = "", label = "Report a problem" } = script.dataset;
  const link = document.createElement("a");
  link.href = new URL(`/report/?${new URLSearchParams({ deployment, version })}`, script.src);
  link.textContent = label;
  link.target = "_blank";
  link.rel = "noopener noreferrer";
  link.className = "harmtrace-button";
  Object.assign(link.style, {
    display: "inline-block",
    padding: "0.55em 1em",
    borderRadius: "0.5em",
    background: "#0d6260",
    color: "#fff",
    font: "600 0.95rem system-ui, sans-serif",
    textDecoration: "none",
  });
  script.after(link);
})();
