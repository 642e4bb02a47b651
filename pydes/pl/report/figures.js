// Heat maps and forests. Each is drawn for the width that it has, so that its text is never scaled down.

const FONT = { family: "Arial, Helvetica, sans-serif", size: 12 };
const NARROW = 728; // the page's width, less its margins, where the style sheet changes for phones
const LINE = 14;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT.size}px ${FONT.family}`;
const textWidth = (texts) => Math.ceil(d3.max(texts, (text) => ruler.measureText(text).width) ?? 0);

/** A long name loses its middle, since related names differ most at their ends. SVG forbids control codes. */
function fitted(name, width) {
  const letters = [...name.replace(/[\p{Cc}\p{Noncharacter_Code_Point}]/gu, " ")];
  let text = letters.join("");
  for (let kept = Math.min(letters.length - 1, 200); kept > 3 && textWidth([text]) > width; kept--) {
    const tail = Math.floor(0.4 * kept);
    text = [...letters.slice(0, kept - tail), "…", ...letters.slice(-tail)].join("");
  }
  return text;
}

function wrapped(text, width) {
  const lines = [];
  for (const word of text.split(" ").filter(Boolean)) {
    if (lines.length && textWidth([`${lines.at(-1)} ${word}`]) <= width) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines.map((line) => fitted(line, width));
}

function colourOf({ colours, low, high }) {
  const stops = colours.map((_, at) => low + ((high - low) * at) / (colours.length - 1));
  return d3.scaleLinear(stops, colours).clamp(true).unknown(palette.missing);
}

const inkOn = (colour) => (d3.lab(colour).l < 55 ? "white" : palette.ink);
const directionColour = ({ direction }) => [palette.down, palette.muted, palette.up][direction + 1];

/** A panel whose coordinates are pixels from its top left, unless `x` or `y` give it a scale. */
function panel(width, height, marks, options = {}) {
  const pixels = { type: "identity", axis: null };
  return Plot.plot({ width, height, margin: 0, x: pixels, y: pixels, color: { type: "identity" }, marks, ...options });
}

/** Panels at their [left, top], as one SVG that needs no style sheet. */
function sheet(width, height, placed) {
  const groups = placed.map(([part, left, top]) => {
    part.querySelector("style")?.remove();
    return svg`<g transform="translate(${left},${top})">${[...part.childNodes]}</g>`;
  });
  return svg`<svg width=${width} height=${height}
    viewBox="0 0 ${width} ${height}" font-family=${FONT.family} font-size=${FONT.size}
    text-anchor="middle" color=${palette.ink} fill="currentColor">${groups}</svg>`;
}

/** Lines of text from the top down. */
const lines = (texts, top, style) => Plot.text(texts, { x: 0, y: (_, at) => top + (at + 0.5) * LINE, textAnchor: "start", ...style });

const KEY_BAR = 150;

function colourKey(scale, room) {
  const [colour, label] = [colourOf(scale), wrapped(scale.label, room)];
  const [width, height] = [Math.max(KEY_BAR, textWidth(label)) + 4, 26 + label.length * LINE];
  const bar = panel(width, height, [
    Plot.rect(d3.range(0, KEY_BAR, 5), {
      x1: (x) => x, x2: (x) => x + 5, y1: 0, y2: 9, shapeRendering: "crispEdges",
      fill: (x) => colour(scale.low + ((scale.high - scale.low) * (x + 2.5)) / KEY_BAR),
    }),
    ["start", "middle", "end"].map((textAnchor, at) => Plot.text([[(at * KEY_BAR) / 2, 18]], { text: [scale.ticks[at]], textAnchor })),
    lines(label, 25),
  ]);
  return sheet(width, height, [[bar, 0, 0]]);
}

const sizeOf = (drawing) => [drawing.width.baseVal.value, drawing.height.baseVal.value];

/** Column names lie flat if they fit, else stand upright, and where even those would touch, some are left out. */
function columnNames(names, cellWidth) {
  const isUpright = textWidth(names) + 6 > cellWidth;
  const step = Math.ceil(FONT.size / cellWidth);
  const texts = names.map((name, at) => (at % step ? "" : fitted(name, isUpright ? 160 : cellWidth)));
  return { texts, isUpright, height: isUpright ? textWidth(texts) + 8 : 20 };
}

const THIN_TILE = 0.45; // of a cell's side

/** Each row has a name, cells ({value, mark, title, isThin}), and perhaps an href and an aside to go at its right. */
function heatMap(width, { rows, columns, scale, rowHeight = 22 }) {
  const colour = colourOf(scale);
  const asides = textWidth(rows.map((row) => row.aside ?? ""));
  const right = asides && asides + 10;
  const longest = textWidth(rows.map((row) => row.name)) + 10;
  const namesAbove = width < NARROW && longest + right > Math.min(0.55 * width, width - LINE * columns.length);
  const left = namesAbove ? 0 : Math.min(longest, Math.max(0.4 * width, width - right - 40 * columns.length));
  const [room, flat] = [(width - left - (namesAbove ? 0 : right)) / columns.length, textWidth(columns) + 8];
  const cellWidth = Math.min(room, flat <= room ? Math.max(flat, 48) : 48);
  const heading = columnNames(columns, cellWidth);
  const step = rowHeight + (namesAbove ? 20 : 0);
  const top = (row) => heading.height + (row + 1) * step - rowHeight;
  const textY = (_, row) => top(row) + (namesAbove ? -8 : rowHeight / 2);
  const cells = rows.flatMap((row, at) =>
    row.cells.map((cell, column) => ({
      ...cell, x: left + (column + 0.5) * cellWidth, y: top(at) + rowHeight / 2, fill: colour(cell.value), half: cell.isThin ? THIN_TILE / 2 : 0.5,
    })),
  );
  const [end, bottom] = [left + columns.length * cellWidth, heading.height + rows.length * step];
  const body = panel(width, bottom, [
    Plot.rect(cells, {
      x1: (cell) => cell.x - cell.half * cellWidth, x2: (cell) => cell.x + cell.half * cellWidth,
      y1: (cell) => cell.y - cell.half * rowHeight, y2: (cell) => cell.y + cell.half * rowHeight,
      insetRight: cellWidth > 6 ? 1 : 0, insetBottom: 1, fill: "fill", title: (cell) => fitted(cell.title, 2000),
    }),
    Plot.text(cells.filter((cell) => cell.mark && textWidth([cell.mark]) < cellWidth), {
      x: "x", y: "y", text: "mark", fill: (cell) => inkOn(cell.fill), pointerEvents: "none",
    }),
    Plot.text(heading.texts, {
      x: (_, column) => Math.min(Math.max(left + (column + 0.5) * cellWidth, LINE / 2), width - LINE / 2),
      y: heading.height - (heading.isUpright ? 4 : 9),
      ...(heading.isUpright && { rotate: -90, textAnchor: "start" }),
    }),
    Plot.text(rows, {
      x: namesAbove ? 0 : left - 6, y: textY, textAnchor: namesAbove ? "start" : "end", href: "href",
      text: (row) => fitted(row.name, namesAbove ? width - right : left - 8),
      fill: (row) => (row.isMuted ? palette.muted : palette.ink),
    }),
    Plot.text(rows, {
      x: namesAbove ? width : end + 8, y: textY, textAnchor: namesAbove ? "end" : "start",
      text: "aside", fill: palette.muted,
    }),
  ]);
  const key = colourKey(scale, width - 4);
  const [keyWidth, keyHeight] = sizeOf(key);
  const keyLeft = Math.min(left, width - keyWidth);
  const used = namesAbove ? width : Math.ceil(Math.max(end + right, keyLeft + keyWidth));
  return sheet(used, bottom + 12 + keyHeight, [[body, 0, 0], [key, keyLeft, bottom + 12]]);
}

/** A Grid of pl.figures. */
function grid(width, { values, texts, rows, columns, scale }) {
  const named = records(rows).map(({ label, muted }, row) => ({
    name: label,
    isMuted: muted,
    cells: columns.map((name, column) => {
      const [value, mark] = [values, texts].map((table) => table?.[column + 1][1][row]);
      return { value, mark, title: `${label} and ${name}` };
    }),
  }));
  return heatMap(width, { rows: named, columns, scale, rowHeight: columns.length > 16 ? 15 : 26 });
}

/** Rows as `inStudies` gives them, and last perhaps one that `isPooled`. */
function forest(available, { rows, label }) {
  const width = Math.min(available, 880);
  const isNarrow = width < NARROW;
  const columns = Object.entries({ text: "", evidence: "", size: "", sharedText: "Cross" })
    .filter(([key]) => rows.some((row) => row[key]))
    .map(([key, heading]) => [...rows.map((row) => row[key] ?? ""), heading]);
  const top = rows.some((row) => row.sharedText) ? 16 : 0;
  // On a phone a row's name, its numbers and its interval each have a line.
  const ends = columns.map((_, at) => d3.sum(columns.slice(0, at + 1), (texts) => textWidth(texts) + (isNarrow ? 8 : 14)));
  const left = isNarrow ? 12 : Math.min(textWidth(rows.map((row) => row.name)) + 14, 220);
  const right = isNarrow ? 12 : ends.at(-1);
  const axisLabel = wrapped(label, width - left - right);
  const [step, axis] = [isNarrow ? 50 : 24, 28 + axisLabel.length * LINE];
  const height = top + rows.length * step + axis;
  const middle = (row) => top + (rows.indexOf(row) + 1) * step - 12;
  const [ownRows, pooledRows] = [rows.filter((row) => !row.isPooled), rows.filter((row) => row.isPooled)];
  const diamond = (row) => [[row.low, 0], [row.value, -6], [row.high, 0], [row.value, 6]].map(([x, y]) => [x, middle(row) + y]);
  const words = panel(width, height, [
    Plot.text(rows, {
      x: 0, y: (row) => middle(row) - (isNarrow ? 29 : 0), textAnchor: "start",
      text: (row) => fitted(row.name, isNarrow ? width : left - 8),
    }),
    columns.map((texts, column) =>
      Plot.text(texts, {
        x: (isNarrow ? -7 : width - right) + ends[column], textAnchor: "end",
        y: (_, at) => (rows[at] ? middle(rows[at]) - (isNarrow ? 15 : 0) : LINE / 2),
        fill: (_, at) => (rows[at]?.direction === 0 ? palette.muted : palette.ink),
      }),
    ),
    lines(axisLabel, height - axisLabel.length * LINE - 2, { x: (left + width - right) / 2, textAnchor: "middle" }),
  ]);
  const reach = isNarrow ? 7 : step / 2;
  const intervals = panel(width, height, [
    Plot.ruleX(rows, { x: () => 0, y1: (row) => middle(row) - reach, y2: (row) => middle(row) + reach, stroke: palette.missing }),
    Plot.ruleY(ownRows, { x1: "low", x2: "high", y: middle, stroke: directionColour, strokeWidth: 1.5 }),
    Plot.dot(ownRows, {
      x: "value", y: middle, r: (row) => (row.isThin ? 2.4 : 4.4), symbol: "square",
      stroke: directionColour, fill: (row) => (row.direction ? directionColour(row) : "white"),
    }),
    Plot.dot(ownRows.filter((row) => row.sharedText), { x: "shared", y: middle, r: 4, symbol: "times", stroke: palette.ink }),
    pooledRows.map((row) => Plot.line(diamond(row), { curve: "linear-closed", fill: palette.ink, stroke: palette.ink })),
    Plot.axisX({ ticks: 5, label: null }),
  ], {
    x: { domain: d3.extent([0, ...rows.flatMap((row) => [row.value, row.low, row.high, row.shared])]), nice: true, inset: 6 },
    r: { type: "identity" }, marginLeft: left, marginRight: right, marginBottom: axis,
  });
  return sheet(width, height, [[intervals, 0, 0], [words, 0, 0]]);
}
