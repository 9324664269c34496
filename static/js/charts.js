// Draws the server's Plotly figures in the colours of the theme.

const figures = JSON.parse(document.getElementById("figures").textContent);

function draw() {
  const style = getComputedStyle(document.body);
  const token = (name) => style.getPropertyValue(`--${name}`).trim();
  const axis = { gridcolor: token("line"), zeroline: false, automargin: true, fixedrange: true };
  const template = {
    layout: {
      colorway: [token("accent")],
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
  for (const element of document.querySelectorAll("[data-chart]")) {
    const { data, layout } = structuredClone(figures[element.dataset.chart]);
    Plotly.react(element, data, { ...layout, template }, { displayModeBar: false, responsive: true });
  }
}

draw();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
