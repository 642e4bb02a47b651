// The address is the page's only state, so that Back, reloading and links all agree with what is shown.

const FIRST_GROUPS = 50;
const MOST_GENE_FIGURES = 3, MOST_GENE_LINKS = 30, MOST_DRAWN_SETS = 60;

const part = (id) => document.getElementById(id);
const [controls, dialog] = [part("controls"), part("detail")];
const pageWidth = () => document.querySelector("main").clientWidth;
const blank = (names) => Object.fromEntries(names.map((name) => [name, ""]));

const drawn = new Map(); // for each view, the width and the state for which it was drawn
let shown = {};

function go(changes, how = "pushState") {
  history[how](null, "", address({ ...readState(), set: "", gene: "", ...changes }));
  show();
}

function show() {
  const [state, before] = [readState(), shown];
  shown = state;
  for (const view of VIEWS) part(view).hidden = view !== state.view;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${state.view}` ? "page" : null;
  for (const control of controls.elements) {
    if (control.type === "checkbox") control.checked = Boolean(state[control.name]);
    else if (control.value !== state[control.name]) control.value = state[control.name];
  }
  const wanted = JSON.stringify([pageWidth(), state.view === "sets" && OF_THE_TABLE.map((name) => state[name])]);
  if (drawn.get(state.view) !== wanted) {
    drawn.set(state.view, wanted);
    drawView(state);
  }
  showDetail(state);
  const hasMoved = (before.view ?? "findings") !== state.view;
  if (hasMoved) scrollTo(0, 0);
  // Whoever is typing keeps the focus. Else it goes to the view that opened, or in which it was lost.
  const isLost = before.view && (document.activeElement === document.body || !document.activeElement.offsetParent);
  if (!dialog.open && document.activeElement !== controls.search && (hasMoved || isLost)) {
    part(state.view).querySelector("h2").focus({ preventScroll: true });
  }
}

function drawView(state) {
  for (const place of part(state.view).querySelectorAll("[data-figure]")) {
    const description = figures[place.dataset.figure];
    place.hidden = !description;
    if (!description) continue;
    const { title = description.title, note } = place.dataset;
    const draw = (room) => (description.values ? grid : chart)(room, description);
    place.replaceChildren(figure(place.clientWidth, { title, subtitle: description.subtitle, caption: sentences(note, description.caption), draw }));
  }
  if (state.view === "findings") drawFindings();
  if (state.view === "sets") {
    drawGenes(state);
    drawSets(state, FIRST_GROUPS);
  }
}

/** The page holds the findings' words. Their pictures, and links to their genes, are added here. */
function drawFindings() {
  const table = part("findings").querySelector("table");
  if (!table) return;
  const leaders = [...table.querySelectorAll("[data-set]")].map((row) => {
    const set = Number(row.dataset.set);
    const leading = [...membersOf(set).subarray(0, sets.nDrivers[set])];
    const links = findings.genes[sets.findings[set]].split(", ").map((name) => {
      const gene = leading.find((driver) => genes.names[driver] === name || genes.identifiers[driver] === name);
      return gene === undefined ? name : geneLink(gene);
    });
    row.querySelector(".effects").replaceChildren(strip(set));
    row.querySelector(".leading").replaceChildren(...links.flatMap((link, at) => [at ? ", " : "", link]));
    return set;
  });
  headStrips(table, table.parentElement.clientWidth, 0.32);
  part("findings-key").replaceChildren(stripKey(setsFigure(leaders, "Findings", sets.findingsScale)));
}

function drawGenes({ search }) {
  const { named, begun } = matchingGenes(search);
  const others = [...[...named.keys()].slice(MOST_GENE_FIGURES), ...begun];
  const card = ([gene, typed]) => html.fragment`
    <h3>Gene ${geneLink(gene)} ${keyOf(typed) === geneKeys[gene] ? null : html`<span class="muted">(also ${typed})</span>`}</h3>
    ${geneFigure(gene, pageWidth())}`;
  part("gene-matches").replaceChildren(html.fragment`
    ${[...named].slice(0, MOST_GENE_FIGURES).map(card)}
    ${others.length ? html`<p class="genes"><span class="muted">${named.size ? "Other genes:" : "Genes:"}</span>
      ${others.slice(0, MOST_GENE_LINKS).map((gene) => geneLink(gene))}
      ${others.length > MOST_GENE_LINKS ? `and ${counted(others.length - MOST_GENE_LINKS, "other")}` : null}</p>` : null}`);
}

function countLine(state, matches, nHidden) {
  const nFindings = new Set(matches.map(({ set }) => sets.findings[set]).filter((finding) => finding >= 0)).size;
  const leader = sets.identifiers.indexOf(state.finding);
  const within = leader >= 0 ? `, under the finding ${sets.names[leader]}` : nFindings ? `, with ${counted(nFindings, "finding")}` : ", with no verdict";
  const nothing = `No tested set ${state.search && !part("gene-matches").childElementCount ? "or measured gene " : ""}matches.`;
  const hidden = `The filters hide ${counted(nHidden, state.search ? "matching set" : "set")}. `;
  return [
    matches.length ? `${counted(matches.length, "set")}${within}. ` : nHidden ? "" : nothing,
    ...(nHidden ? [state.search ? html`<mark>${hidden}</mark>` : hidden, " ", button("Clear the filters", () => go(blank(FILTERS)))] : []),
  ];
}

function drawSets(state, nGroups) {
  const searched = searchedSets(state.search);
  const matches = searched.filter(({ set }) => passesFilters(set, state));
  part("count").replaceChildren(...countLine(state, matches, searched.length - matches.length));
  if (!matches.length) return part("set-table").replaceChildren();

  const groups = grouped(matches, state);
  const isOpen = Boolean(state.finding) || (Boolean(state.search) && matches.length <= 4 * FIRST_GROUPS);
  const inSight = groups.slice(0, nGroups).flatMap((group) => (isOpen ? group : group[0]));
  const title = inSight.length > MOST_DRAWN_SETS ? `The first ${MOST_DRAWN_SETS} gene sets` : "Gene sets";
  const picture = setsFigure(inSight.slice(0, MOST_DRAWN_SETS).map(({ set }) => set), title, sets.scale);
  const saveTable = () => download("gene_sets", "tsv", setsFile(groups.flat().map(({ set }) => set)));
  const onSort = (sort, key) => {
    go({ sort });
    [...part("set-table").querySelectorAll("[data-key]")].find((heading) => heading.dataset.key === key).focus();
  };
  const showMore = () => {
    drawSets(state, 4 * nGroups);
    part("set-table").querySelector("table").tBodies[nGroups].querySelector("a").focus();
  };
  part("set-table").replaceChildren(
    stripKey(picture, button(`Save ${counted(matches.length, "set")} as TSV`, saveTable)),
    setTable(groups.slice(0, nGroups), pageWidth(), { isOpen, sort: state.sort, onSort }),
    groups.length > nGroups ? html`<p>${button("Show more", showMore)}</p>` : "",
  );
}

function showDetail(state) {
  const [set, gene] = [sets.identifiers.indexOf(state.set), genes.identifiers.indexOf(state.gene)];
  if (set < 0 && gene < 0) return dialog.close();
  const [table, row] = set < 0 ? [genes, gene] : [sets, set];
  const title = html`<h2 id="detail-title" tabindex="-1">${markedName(table.names[row])}<small>${markedName(otherName(table, row))}</small></h2>`;
  const header = html`<header>${title}${button("Close", () => go({}))}</header>`;
  dialog.replaceChildren(header);
  if (!dialog.open) dialog.showModal();
  const width = header.clientWidth;
  dialog.append(set < 0 ? geneDetail(gene, width) : setDetail(set, matchingGenes(state.search).named, width));
  dialog.scrollTop = 0;
  title.focus();
}

/** A control with nothing to choose from is not shown. */
function offer(name, choices) {
  const options = [...new Set(choices)].map((choice) => html`<option value=${choice}>${choice}</option>`);
  controls[name].replaceChildren(html`<option value="">Any</option>`, ...options);
  controls[name].parentElement.hidden = options.length < 2;
}

offer("verdict", [...meanings.keys(), "none"]);
offer("direction", sets.hasDirections ? ["up", "down"] : []);
offer("study", sets.hasDirections ? studies.names : []);
offer("source", sets.sources ?? []);

// A search is one step back, however many letters were typed.
document.oninput = ({ target: { name, type, value, checked } }) =>
  go({ view: "sets", [name]: type === "checkbox" && !checked ? "" : value }, name === "search" && shown.search ? "replaceState" : "pushState");
controls.onsubmit = (submit) => submit.preventDefault();
dialog.onclose = () => !dialog.open && (shown.set || shown.gene) && go({});
dialog.onclick = (click) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  const isOutside = click.x < left || click.x > right || click.y < top || click.y > bottom;
  if (click.target === dialog && isOutside) go({});
};

// A set or a gene opens over the view as it stands. Any other link is a whole address.
document.onclick = (click) => {
  const link = click.target.closest("a");
  const href = link?.href.baseVal ?? link?.getAttribute("href");
  if (!href?.startsWith("#") || click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  const { set, gene, ...rest } = readState(href);
  go(set || gene ? { set, gene } : rest);
};

let drawnWidth = pageWidth();
addEventListener("resize", () => drawnWidth !== (drawnWidth = pageWidth()) && show());
addEventListener("popstate", show);
document.body.classList.add("drawn");
show();
