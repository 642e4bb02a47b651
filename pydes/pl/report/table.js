// Sets x studies: as the rows of a table, as a figure, and as a file.

const setColour = colourOf(sets.scale);
const DOT = "•";

const verdictTag = (set) => (sets.verdicts[set] ? html`<span class="tag ${sets.verdicts[set]}">${sets.verdicts[set]}</span>` : null);
const setLink = (set) => html`<a href=${setAddress(set)} title=${sets.identifiers[set]}>${sets.names[set]}</a>`;

/** Cells of a heat map, from what `inStudies` gives. */
const cellsOf = (rows) =>
  rows.map((row) => {
    const parts = [row.text, row.evidence, row.size, row.sharedText && `${row.sharedText} on the same genes as the others`];
    return { ...row, mark: row.direction ? DOT : "", title: `${row.name}: ${parts.filter(Boolean).join(", ")}` };
  });

const partsOf = (name) => name.split(/(?<=[\s_-])/);
const greyNote = (cells) => cells.some((cell) => Number.isNaN(cell.value)) && "Grey: not measured.";

function strip(set) {
  const tiles = cellsOf(setInStudies(set)).map(({ value, mark, title, isThin }) => {
    const background = setColour(value);
    return html`<span title=${title}><span class="tile ${isThin ? "thin" : ""}" style=${{ background, color: inkOn(background) }}>${mark}</span></span>`;
  });
  return html`<div class="strip" role="img" aria-label=${sets.patterns[set] || "no direction in any study"}>${tiles}</div>`;
}

/** Sizes a table's strips, to at most a `share` of its width. The studies' names lie flat if they can be broken to fit. */
function headStrips(table, width, share, heading = (text) => html`<span>${text}</span>`) {
  const most = matchMedia("(max-width: 760px)").matches ? width : share * width;
  const [whole, broken] = [studies.labels, studies.labels.flatMap(partsOf)].map((texts) => textWidth(texts) + 10);
  const flat = [whole, Math.max(broken, whole / 3)].find((cell) => cell * N_STUDIES <= most);
  const room = Math.min(N_STUDIES * Math.max(flat ?? 0, 44), most);
  const { texts, isUpright } = flat ? { texts: studies.labels.map((label) => markedName(label)) } : columnNames(studies.labels, room / N_STUDIES);
  const names = texts.map((text, study) => Object.assign(heading(text, study), { title: studies.labels[study] }));
  table.style.setProperty("--strip", `${room}px`);
  table.querySelector("thead .effects").replaceChildren(html`<div class="strip ${isUpright ? "upright" : ""}">${names}</div>`);
}

function setsFigure(shown, title, scale) {
  const rows = shown.map((set) => ({ name: sets.names[set], aside: sets.verdicts[set], isMuted: !sets.verdicts[set], cells: cellsOf(setInStudies(set)) }));
  const cells = rows.flatMap((row) => row.cells);
  const caption = sentences(
    sets.hasDirections ? "Dot: up or down in that study." : "Direction runs from −1 (all genes down) to 1 (all up).",
    cells.some((cell) => cell.isThin) && `Small tile: ${notes.thin}.`,
    greyNote(cells),
    notes.doubt,
    scale.note,
  );
  return { title, caption, scale, draw: (room) => heatMap(room, { rows, columns: studies.labels, scale }) };
}

/** The key to a table's strips, and the buttons that save them as a figure. */
const stripKey = (parts, ...buttons) =>
  html`<div class="key">${colourKey(parts.scale, 300)}<p>${parts.caption}</p>${saveButtons(parts, ...buttons)}</div>`;

/** A name with the words that matched marked, which can break after an underscore. */
function markedName(name, words = []) {
  return partsOf(name).map((part) => {
    const word = words.find((sought) => part.toLowerCase().includes(sought)) ?? "";
    const start = part.toLowerCase().indexOf(word);
    const [before, marked, after] = [part.slice(0, start), part.slice(start, start + word.length), part.slice(start + word.length)];
    return html.fragment`${before}${marked ? html`<mark>${marked}</mark>` : null}${after}<wbr>`;
  });
}

function relianceOf(set) {
  const text = findings.reliance[sets.findings[set]];
  return text ? html`<span class=${isDoubtful(set) ? "doubtful" : "reliance"}>${text}</span>` : null;
}

/** A row that `follows` stands under another of its finding, which says what they rest on. */
function setRow({ set, words, held = [] }, follows, toggle = null) {
  const remarks = [
    sets.identifiers[set] !== sets.names[set] && markedName(sets.identifiers[set]),
    ...held.map((gene) => html`<mark>holds ${genes.names[gene]}</mark>`),
    !follows && leaderOf(set) !== set && html`<span>under ${setLink(leaderOf(set))}</span>`,
    !follows && relianceOf(set),
  ];
  const number = (name, text) => html`<td class="number" data-name=${name}>${text}</td>`;
  return html`<tr class=${follows ? "follower" : null} data-set=${set}>
    <th scope="row"><a href=${setAddress(set)}>${markedName(sets.names[set], words)}</a>${toggle}
      <small>${remarks.filter(Boolean).flatMap((remark, at) => [at ? " · " : "", remark].flat())}</small></th>
    <td class="effects">${strip(set)}</td>
    <td class="verdict">${verdictTag(set)}</td>
    ${number("q", sets.verdictQ[set])}
    ${sets.overall ? number("pooled", written(sets.overall.effect, set)) : null}
    ${number("genes", sets.sizes[set])}
  </tr>`;
}

function groupRows([first, ...others], isOpen) {
  const setOpen = (open) => {
    toggle.setAttribute("aria-expanded", open);
    toggle.textContent = `${open ? "▾" : "▸"} ${counted(others.length, "related set")}`;
    while (body.rows.length > 1) body.deleteRow(1);
    if (open) body.append(...others.map((match) => setRow(match, true)));
  };
  const toggle = Object.assign(button("", () => setOpen(body.rows.length === 1)), { className: "related" });
  const body = html`<tbody>${setRow(first, false, others.length ? toggle : null)}</tbody>`;
  setOpen(isOpen);
  return body;
}

/** With `onSort`, each heading is a button: it sorts its usual way, then the other way, and then no more. */
function setTable(groups, width, { isOpen = false, sort = "", onSort = null } = {}) {
  const heading = (text, key, largestFirst = false) => {
    if (!onSort) return html`<span>${text}</span>`;
    const turns = largestFirst ? [`-${key}`, key, ""] : [key, `-${key}`, ""];
    const made = button(text, () => onSort(turns[turns.indexOf(sort || null) + 1], key));
    made.dataset.key = key;
    if (sort.replace(/^-/, "") === key) made.dataset.order = sort === key ? "ascending" : "descending";
    return made;
  };
  const table = html`<table class="rows">
    <thead><tr>
      <th>${heading("Gene set", "name")}</th><th class="effects"></th><th class="verdict">${heading("Verdict", "verdict")}</th>
      <th class="number">${heading("q-value", "q")}</th>
      ${sets.overall ? html`<th class="number">${heading("Pooled", "pooled", true)}</th>` : null}
      <th class="number">${heading("Genes", "genes", true)}</th>
    </tr></thead>
    ${groups.map((group) => groupRows(group, isOpen))}
  </table>`;
  headStrips(table, width, 0.36, (text, study) => heading(text, `in ${studies.names[study]}`, true));
  const sorter = table.querySelector("[data-order]");
  sorter?.closest("th").setAttribute("aria-sort", sorter.dataset.order);
  return table;
}

function setsFile(shown) {
  const text = (heading, write) => [heading, write, textCell];
  const number = (heading, write) => [heading, write, numberCell];
  const byStudy = (what, write) => studies.names.map((name, study) => number(`${what} in ${name}`, (set) => write(set * N_STUDIES + study)));
  const ofFinding = (column) => (set) => column[sets.findings[set]] ?? "";
  return tsvFile([
    text("set", (set) => sets.identifiers[set]),
    text("name", (set) => sets.names[set]),
    text("verdict", (set) => sets.verdicts[set]),
    number("verdict_qvalue", (set) => sets.verdictQ[set]),
    text("finding", (set) => (sets.verdicts[set] ? sets.identifiers[leaderOf(set)] : "")),
    text("finding's genes", ofFinding(findings.genes)),
    text("finding's support", ofFinding(findings.reliance)),
    number("n_genes", (set) => sets.sizes[set]),
    ...(sets.overall ? [number("pooled effect", (set) => written(sets.overall.effect, set))] : []),
    ...byStudy(sets.effectName, (at) => written(sets.effects, at)),
    ...(sets.hasDirections
      ? [...byStudy("direction", (at) => sets.directions[at]), ...byStudy("qvalue", (at) => sets.qvalues[at]), ...byStudy("n_genes", (at) => sets.nGenes[at])]
      : []),
    ...(shown.some((set) => sets.showsShared[set])
      ? [...byStudy("shared_effect", (at) => written(sets.shared, at)), ...byStudy("thin", (at) => sets.thin[at])]
      : []),
  ], shown);
}
