// Draws the server's Plotly figures in the colours of the theme.

function draw() {
  const style = getComputedStyle(document.body);
  const token = (name) => style.getPropertyValue(`--${name}`).trim();
  const axis = { gridcolor: token("line"), zeroline: false, automargin: true, fixedrange: true };
  const template = {
    layout: {
      colorway: ["accent", "amber", "blue", "red", "green", "soft"].map(token),
      font: { family: style.fontFamily, size: 13, color: token("ink") },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 8, r: 36, t: 8, b: 8 },
      showlegend: false,
      xaxis: axis,
      yaxis: axis,
    },
    data: { scatter: [{ fillcolor: token("tint") }] },
  };
  const themed = (key, value) => (typeof value === "string" && /^--[a-z-]+$/.test(value) && token(value.slice(2))) || value;
  for (const element of document.querySelectorAll(".chart")) {
    const { data, layout } = JSON.parse(element.previousElementSibling.textContent, themed);
    Plotly.react(element, data, { ...layout, template }, { displayModeBar: false, responsive: true });
    // A point that carries the address of a page leads to it.
    element.removeAllListeners("plotly_click");
    element.on("plotly_click", ({ points: [{ customdata }] }) => /^\/\w/.test(customdata) && location.assign(customdata));
  }
}

draw();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
