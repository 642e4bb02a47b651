// Figures with their titles and captions, and the files that are saved of them and of the table.

const SAVED_WIDTH = 900; // whatever the screen's
const SAVED_MARGIN = 12; // room for a wider font
const PNG_SCALE = 3;
const LARGEST_CANVAS = 16384; // pixels a side

// The page's security policy forbids handlers in markup.
const button = (label, onclick) => Object.assign(html`<button>${label}</button>`, { onclick });

function download(name, kind, file) {
  const href = URL.createObjectURL(file);
  html`<a href=${href} download="${name.replace(/[^\p{L}\p{N}-]+/gu, "_").slice(0, 100)}.${kind}"></a>`.click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A drawing between its title and its caption. `draw` makes the SVG for a width. */
function framed(room, { title, subtitle = "", caption = "", draw }) {
  const body = draw(room);
  const [bodyWidth, bodyHeight] = sizeOf(body);
  const width = Math.max(bodyWidth, Math.min(room, 420));
  const [titles, subtitles, captions] = [wrapped(title, 0.9 * width), wrapped(subtitle, width), wrapped(caption, width)];
  const top = (titles.length + subtitles.length) * LINE + (title ? 10 : 0);
  const height = top + bodyHeight + (captions.length && captions.length * LINE + 10);
  const words = panel(width, height, [
    lines(titles, 1, { fontWeight: "bold" }),
    lines(subtitles, titles.length * LINE + 2, { fill: palette.muted }),
    lines(captions, top + bodyHeight + 8, { fill: palette.muted }),
  ]);
  return sheet(width, height, [[body, 0, top], [words, 0, 0]]);
}

function saveButtons(parts, ...others) {
  const save = (kind, toFile) => async () => download(parts.title, kind, await toFile(framed(SAVED_WIDTH, parts)));
  return html`<span class="saving">${others}${button("Save SVG", save("svg", svgFile))}${button("Save PNG", save("png", pngFile))}</span>`;
}

/** On the page the caption is plain text, and a title that stands above already is left out. */
function figure(width, parts, isNamed = false) {
  const drawing = framed(width, { ...parts, caption: "", ...(isNamed && { title: "", subtitle: "" }) });
  return html`<figure aria-label=${parts.title}>${drawing}<figcaption>${parts.caption}${saveButtons(parts)}</figcaption></figure>`;
}

/** As spreadsheets.py guards it: a spreadsheet runs "=1+1" as a formula, unless an apostrophe comes first. */
function textCell(text) {
  const guarded = /^(\s*[=+\-@"]|['\t\r\n])/.test(text) ? `'${text}` : text;
  return /["\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

const numberCell = (text) => String(text).replace("−", "-").replace("<", "");

/** Each column is a heading, what writes a row's value, and what makes a cell of that. */
function tsvFile(columns, rows) {
  const cells = [columns.map(([heading]) => textCell(heading)), ...rows.map((row) => columns.map(([, write, cell]) => cell(write(row))))];
  // By the mark at the start, a spreadsheet knows UTF-8.
  return new Blob(["\ufeff", ...cells.map((row) => `${row.join("\t")}\n`)], { type: "text/tab-separated-values" });
}

function standalone(drawing) {
  const [width, height] = [drawing.width, drawing.height].map((size) => size.baseVal.value + 2 * SAVED_MARGIN);
  const corner = -SAVED_MARGIN;
  for (const [name, value] of Object.entries({ width, height, viewBox: `${corner} ${corner} ${width} ${height}` })) {
    drawing.setAttribute(name, value);
  }
  drawing.prepend(svg`<rect x=${corner} y=${corner} width=${width} height=${height} fill="white" />`);
  for (const link of drawing.querySelectorAll("a")) {
    const group = svg`<g fill=${link.getAttribute("fill")}>`;
    link.replaceWith(group);
    group.append(...link.childNodes);
  }
  return new XMLSerializer().serializeToString(drawing);
}

function svgFile(drawing) {
  return new Blob([standalone(drawing)], { type: "image/svg+xml" });
}

async function pngFile(drawing) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(standalone(drawing))}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, LARGEST_CANVAS / image.height);
  const canvas = html`<canvas width=${Math.floor(image.width * scale)} height=${Math.floor(image.height * scale)}>`;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}
