// What contents.py chose and packing.py packed, and how its numbers and names are written.

const NOT_KNOWN = -(2 ** 31);

const inflated = (bytes, format) => new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format)));

async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const bytes = new Uint8Array(await inflated(packed, "deflate").arrayBuffer());
  const lineEnd = bytes.indexOf(10);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)), (_, value) => {
    if (Array.isArray(value?.bytes)) return bytes.subarray(lineEnd + 1 + value.bytes[0]).subarray(0, value.bytes[1]);
    if (Array.isArray(value?.integers)) {
      const [start, n] = value.integers;
      const [a, b, c, d] = [0, 1, 2, 3].map((plane) => bytes.subarray(lineEnd + 1 + start + plane * n));
      return new Int32Array(n).map((_, at) => a[at] | (b[at] << 8) | (c[at] << 16) | (d[at] << 24));
    }
    if (value?.units instanceof Int32Array) {
      const { units, decimals } = value;
      const numbers = new Float64Array(units).map((unit) => (unit === NOT_KNOWN ? NaN : unit / 10 ** decimals));
      return Object.assign(numbers, { decimals });
    }
    if (value?.codes instanceof Int32Array) return Array.from(value.codes, (code) => value.texts[code]);
    return Array.isArray(value?.table) ? value.table : value;
  });
}

const { palette, studies, notes, event, verdicts, findings, sets, genes, figures } = await unpack(
  document.getElementById("contents").textContent,
);
const N_STUDIES = studies.names.length;
const meanings = new Map(verdicts);

/** A figure's table comes as pairs of a name and a column, its index first. */
const records = (table) =>
  Array.from(table?.[0][1] ?? [], (_, row) => Object.fromEntries(table.map(([name, column]) => [name, column[row]])));

const membersOf = (set) => sets.members.subarray(sets.starts[set], sets.starts[set + 1]);
const leaderOf = (set) => findings.sets[sets.findings[set]] ?? set;
const isDoubtful = (set) => findings.doubtful[sets.findings[set]] ?? false;

/** One number of a column, to the digits that Python kept. It is blank if it is not known. */
const written = (column, at) => (Number.isFinite(column?.[at]) ? column[at].toFixed(column.decimals).replace("-", "−") : "");

function estimate(effects, { low, high }, at) {
  const interval = written(low, at) && ` [${written(low, at)}, ${written(high, at)}]`;
  const text = written(effects, at) ? written(effects, at) + interval : "not measured";
  return { value: effects[at], low: low[at], high: high[at], text };
}

const asQ = (text) => text && `q = ${text}`.replace("= <", "< ");

function inStudies(table, row, more) {
  return studies.labels.map((name, study) => {
    const at = row * N_STUDIES + study;
    return { name, study, direction: table.directions[at], ...estimate(table.effects, table, at), ...more(at) };
  });
}

const setInStudies = (set) =>
  inStudies(sets, set, (at) => ({
    ...(sets.nGenes[at] && Number.isNaN(sets.effects[at]) && { text: "too few genes" }),
    evidence: asQ(sets.qvalues[at]),
    size: sets.nGenes[at] ? counted(sets.nGenes[at], "gene") : "",
    isThin: sets.thin[at] && Number.isFinite(sets.effects[at]),
    ...(sets.showsShared[set] && { shared: sets.shared[at], sharedText: written(sets.shared, at) }),
  }));

const geneInStudies = (gene) =>
  inStudies(genes, gene, (at) => ({ evidence: written(genes.z, at) && `z = ${written(genes.z, at)}` }));

/** The studies' rows, and where several measured it, one that pools them. */
function withPooled(rows, overall, row) {
  if (!Number.isFinite(overall?.effect[row]) || rows.filter(({ value }) => Number.isFinite(value)).length < 2) return rows;
  return [...rows, { name: "Pooled", ...estimate(overall.effect, overall, row), evidence: asQ(overall.pooled[row]), isPooled: true }];
}

const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const sentences = (...texts) => texts.filter(Boolean).join(" ");

// An address is a view's name, and then its filters and the set or gene that is open: #sets&verdict=reverses.
const VIEWS = ["findings", "sets", "studies", "methods", "notes"];
const FILTERS = ["verdict", "direction", "study", "source", "doubtful", "finding"];
const OF_THE_TABLE = ["search", ...FILTERS, "sort", "flat"];

function readState(hash = location.hash) {
  const given = new URLSearchParams(hash.slice(1));
  const state = Object.fromEntries([...OF_THE_TABLE, "set", "gene"].map((name) => [name, given.get(name) ?? ""]));
  const view = VIEWS.find((name) => given.has(name)) ?? (OF_THE_TABLE.some((name) => state[name]) ? "sets" : "findings");
  return { view, ...state };
}

function address({ view, ...state }) {
  const given = new URLSearchParams(Object.entries(state).filter(([, value]) => value));
  return `#${[view, String(given)].filter(Boolean).join("&")}`;
}

const setAddress = (set) => address({ set: sets.identifiers[set] });
const geneAddress = (gene) => address({ gene: genes.identifiers[gene] });
