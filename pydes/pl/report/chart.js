// A Chart of pl.figures: bars, lines and points on two axes, in one panel or several, with a key.

function chartPanel(width, height, chart, name) {
  const [bars, curves, points] = [chart.bars, chart.lines, chart.points].map((rows) => rows.filter((row) => row.panel === name));
  const colour = (row) => chart.colours[row.group];
  const guide = { stroke: palette.muted, strokeDasharray: "4 3" };
  const axis = (label, domain) => ({ label, domain: domain ?? undefined, labelAnchor: "center", labelArrow: "none", ticks: 4, line: true });
  const ends = chart.x_limits;
  return panel(width, height, [
    Plot.rect(bars, { x1: "left", x2: "right", y1: 0, y2: "y", fill: palette.faint, shapeRendering: "crispEdges" }),
    Plot.line(curves, { x: "x", y: "y", z: "group", stroke: colour, strokeWidth: 1.3 }),
    chart.diagonal ? Plot.line(ends, { x: ends, y: ends, ...guide }) : null,
    Plot.dot(points, { x: "x", y: "y", r: (point) => 0.6 * point.size, fill: colour, title: (point) => point.label || null }),
    Plot.ruleY(chart.horizontal, guide),
    Plot.ruleX(chart.vertical, guide),
    Plot.text(points.filter((point) => point.label), {
      x: "x", y: "y", dy: -9, text: (point) => fitted(point.label, 90), href: (point) => address({ gene: point.gene }),
      fill: palette.ink, stroke: "white",
    }),
    name ? Plot.text([fitted(chart.panels[name], width - 44)], { frameAnchor: "top", dy: -16 }) : null,
  ], {
    x: axis(chart.x_label, chart.x_limits), y: axis(chart.y_label, chart.y_limits), r: { type: "identity" },
    margin: 18, marginTop: 24, marginLeft: 54, marginBottom: 40,
  });
}

function chart(available, description) {
  const drawn = { ...description, bars: records(description.bars), lines: records(description.lines), points: records(description.points) };
  const names = drawn.bars.length ? [...new Set(drawn.bars.map((bar) => bar.panel))] : [""];
  const nColumns = Math.min(Math.max(Math.floor(available / 230), 2), names.length);
  const across = Math.min(Math.floor(available / nColumns), names[0] ? 300 : 560);
  const down = names[0] ? 170 : Math.min(across, 380);
  const placed = names.map((name, at) => [chartPanel(across, down, drawn, name), (at % nColumns) * across, Math.floor(at / nColumns) * down]);
  const [width, bottom] = [nColumns * across, Math.ceil(names.length / nColumns) * down];
  const entries = [];
  let [x, y] = [0, 12];
  for (const [text, fill] of description.key === null ? [] : Object.entries(description.colours)) {
    const room = textWidth([text]) + 30;
    if (x && x + room > width) [x, y] = [0, y + LINE + 2];
    entries.push({ text, fill, x: x + 6, y });
    x += room;
  }
  const key = panel(width, y + 10, [
    Plot.dot(entries, { x: "x", y: "y", r: 4, fill: "fill" }),
    Plot.text(entries, { x: "x", y: "y", dx: 9, text: "text", textAnchor: "start" }),
  ]);
  return sheet(width, bottom + (entries.length && y + 10), [...placed, [key, 0, bottom]]);
}
