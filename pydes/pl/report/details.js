// What opens when a set or a gene is chosen.

const FIRST_GENES = 30;

const geneLink = (gene, isDriver) => html`<a href=${geneAddress(gene)} class=${isDriver ? "driver" : null}>${genes.names[gene]}</a>`;
const doubtsAbout = (rows) =>
  rows
    .filter((row) => row.direction && studies.doubts[row.study])
    .map(({ study }) => html`<p class="caveat"><b>${studies.names[study]} is in doubt.</b> ${studies.doubts[study]}</p>`);

/** Pairs of a question and its answer. A pair without an answer is left out. */
const facts = (...rows) =>
  html`<dl>${rows.filter(([, answer]) => answer).map(([name, answer]) => html.fragment`<dt>${name}</dt><dd>${answer}</dd>`)}</dl>`;

const overallFacts = (overall, row) => [
  ["Consistent in direction", asQ(overall?.consistent[row])],
  ["Differs between studies", asQ(overall?.differs[row])],
  ["Heterogeneity (I²)", written(overall?.i2, row) && `${written(overall.i2, row)}%`],
];

function forestFigure(title, subtitle, rows, label, filled) {
  const caption = sentences(
    rows.some((row) => Number.isFinite(row.low)) && "Line: 95% interval.",
    filled,
    rows.some((row) => row.isThin) && `Small square: ${notes.thin}.`,
    rows.some((row) => row.sharedText) && "Cross: the effect on the same genes in every study. Compare the studies by this.",
    rows.some((row) => row.isPooled) && "Diamond: the studies pooled.",
    notes.doubt,
  );
  return { title, subtitle, caption, draw: (room) => forest(room, { rows, label }) };
}

const GENE_DIRECTION = `p ≤ ${notes.level} in that study, not adjusted.`;
const otherName = (table, row) => (table.identifiers[row] === table.names[row] ? "" : table.identifiers[row]);

function geneFigure(gene, width) {
  const rows = withPooled(geneInStudies(gene), genes.overall, gene);
  return figure(width, forestFigure(genes.names[gene], otherName(genes, gene), rows, genes.scale.label, `Filled: ${GENE_DIRECTION}`), true);
}

function geneDetail(gene, width) {
  const holding = inOrderOfFindings.filter((set) => membersOf(set).includes(gene)).map((set) => ({ set }));
  const shown = holding.map(({ set }) => set);
  return html.fragment`
    ${doubtsAbout(geneInStudies(gene))}
    ${geneFigure(gene, width)}
    ${facts([`Is ${event}`, asQ(genes.eventQ[gene])], ...overallFacts(genes.overall, gene))}
    <h3>${holding.length ? `In ${counted(holding.length, "tested set")}` : "In no tested set"}</h3>
    ${holding.length
      ? [stripKey(setsFigure(shown, `Sets that hold ${genes.names[gene]}`, sets.scale)), setTable(grouped(holding, { sort: "" }), width, { isOpen: true })]
      : null}`;
}

/** `ranks` are places among the set's members. */
function genesFigure(set, ranks, width) {
  const rows = ranks.map((rank) => {
    const [gene, weight] = [membersOf(set)[rank], sets.weights?.[sets.starts[set] + rank]];
    const isMuted = rank >= sets.nDrivers[set];
    const cells = cellsOf(geneInStudies(gene));
    const aside = [N_STUDIES === 1 && written(genes.effects, gene), !isMuted && "driver", weight && `weight ${weight}`].filter(Boolean).join(", ");
    return { name: genes.names[gene], href: geneAddress(gene), aside, isMuted, cells };
  });
  return figure(width, {
    title: `Genes of ${sets.names[set]}`,
    subtitle: `${ranks.length} of ${counted(membersOf(set).length, "measured gene")}`,
    caption: sentences(`Dot: ${GENE_DIRECTION}`, greyNote(rows.flatMap((row) => row.cells)), notes.doubt, genes.scale.note),
    draw: (room) => heatMap(room, { rows, columns: studies.labels, scale: genes.scale, rowHeight: 17 }),
  }, true);
}

function genesSection(set, sought, width) {
  const [members, nDrivers] = [membersOf(set), sets.nDrivers[set]];
  const ranks = d3.sort(d3.range(members.length), (rank) => !sought.has(members[rank]));
  const picture = html`<div tabindex="-1">${genesFigure(set, ranks.slice(0, FIRST_GENES), width)}</div>`;
  const drawAll = (click) => {
    picture.replaceChildren(genesFigure(set, ranks, width));
    picture.focus({ preventScroll: true });
    click.target.parentElement.remove();
  };
  const links = d3.sort(ranks, (rank) => geneKeys[members[rank]]).map((rank) => geneLink(members[rank], rank < nDrivers));
  const nScarce = members.length - sets.sizes[set];
  return html.fragment`
    <h3>Its ${counted(sets.sizes[set], "gene")}${nScarce ? `, and ${nScarce.toLocaleString("en")} more that too few studies measured to compare` : ""}</h3>
    <p class="muted">${nDrivers ? `${counted(nDrivers, "driver")} first: those that carry the result. Then come those` : "First come those"} that change most clearly.
      ${ranks.length > FIRST_GENES ? html`<span>${button(`Draw all ${ranks.length}`, drawAll)}</span>` : null}</p>
    ${picture}
    <p class="genes">${links}</p>`;
}

function findingLine(set) {
  if (!sets.verdicts[set]) return null;
  const [leader, reliance] = [leaderOf(set), relianceOf(set)];
  const nOthers = sets.findings.filter((finding) => finding === sets.findings[set]).length - 1;
  const others = html`<a href=${address({ view: "sets", finding: sets.identifiers[leader] })}>${counted(nOthers, "related set")}</a>`;
  const place = leader === set ? html`<span>It leads a finding with ${others}.</span>` : html`<span>It is one of ${others} under the finding ${setLink(leader)}.</span>`;
  return html`<p>${nOthers ? place : null} ${reliance ? html`<span>The finding ${reliance}.</span>` : null}</p>`;
}

function setDetail(set, sought, width) {
  const [verdict, pattern, rows] = [sets.verdicts[set], sets.patterns[set], setInStudies(set)];
  const filled = sets.hasDirections ? "Filled: up or down in that study." : "Direction runs from −1 (all genes down) to 1 (all up).";
  const subtitle = `Verdict: ${verdict || "none"}`;
  return html.fragment`
    <p>${verdict ? html`<span>${verdictTag(set)} ${capitalised(meanings.get(verdict))} (${asQ(sets.verdictQ[set])}).</span>` : "This set has no verdict."}
      ${pattern ? `${capitalised(pattern)}.` : sets.hasDirections ? "It has a direction in no study." : ""}</p>
    ${findingLine(set)}
    ${doubtsAbout(rows)}
    ${figure(width, forestFigure(sets.names[set], subtitle, withPooled(rows, sets.overall, set), sets.scale.label, filled), true)}
    ${facts(
      ...overallFacts(sets.overall, set),
      [`Rich in ${event} genes`, N_STUDIES > 1 && asQ(sets.eventQ[set])],
      [`${capitalised(event)} genes, estimated`, `${written(sets.observed, set)}, against ${written(sets.expected, set)} in a random set`],
      ["DES (a score, and no test)", sets.des?.[set]],
      ["The mixture's false discovery rate of DES", sets.des_fdr?.[set]],
      ["Collection", sets.sources?.[set]],
    )}
    ${genesSection(set, sought, width)}`;
}
