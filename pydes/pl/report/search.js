// Which sets and genes match a search and its filters, in what order, and why.

// Names join their words with spaces, hyphens or underscores, and a search should not care which.
const JOINTS = /[\s_,;-]+/;
const wordsOf = (text) => text.toLowerCase().split(JOINTS).filter(Boolean);

const setWords = sets.identifiers.map((identifier, set) => ` ${wordsOf(`${sets.names[set]} ${identifier}`).join(" ")} `);
const geneKeys = genes.names.map((name) => name.toLowerCase());
const inOrderOfFindings = d3.sort(d3.range(sets.names.length), (set) => (sets.findings[set] < 0 ? Infinity : sets.findings[set]));

const WHOLE_WORD = 0, HOLDS_GENE = 1, START_OF_WORD = 2, INSIDE_WORD = 3; // how well a term matches, best first

/** An Ensembl identifier's version is no part of the gene's name. */
const keyOf = (name) => name.trim().toLowerCase().replace(/^(ens[a-z]*\d+)\.\d+$/, "$1");

// Lines of a name, a tab, and the symbols that it may stand for.
const nameMaps = `\n${(await Promise.all(genes.maps.map((map) => inflated(map, "gzip").text()))).join("")}`.toLowerCase();
const identifierKeys = genes.identifiers.map(keyOf);
const aliasKeys = genes.aliases.map(([alias]) => keyOf(alias));

const placesOf = (keys, key) => d3.range(keys.length).filter((at) => keys[at] === key);
const genesWithKey = (key) => [
  ...placesOf(geneKeys, key),
  ...placesOf(identifierKeys, key),
  ...placesOf(aliasKeys, key).flatMap((at) => placesOf(genes.identifiers, genes.aliases[at][1])),
];

/** Those whose own name this is, and then those that go by it elsewhere. */
function genesNamed(text) {
  const key = keyOf(text);
  const symbols = nameMaps.split(`\n${key}\t`).slice(1).flatMap((rest) => rest.slice(0, rest.indexOf("\n")).split(" "));
  return [...new Set([key, ...symbols].flatMap(genesWithKey))];
}

/** A gene's name may hold hyphens and even spaces, so it is looked for before the text is cut into words. */
function termsOf(search) {
  if (!search.trim()) return [];
  const texts = (genesNamed(search).length ? [search.trim()] : search.split(/[\s,;]+/)).filter(Boolean);
  const terms = texts.map((text) => ({ text, words: wordsOf(text).join(" "), genes: genesNamed(text) }));
  // In "interleukin 10" the number is a word, and not a gene's identifier.
  const isPhrase = terms.some((term) => !term.genes.length);
  return terms
    .map((term) => (isPhrase && /^\d{1,3}$/.test(term.text) ? { ...term, genes: [] } : term))
    .filter((term) => term.words || term.genes.length);
}

/** The genes that the search names, each with the name that was typed, and those that only begin with it. */
function matchingGenes(search) {
  const key = search.trim().toLowerCase();
  const named = new Map(termsOf(search).flatMap((term) => term.genes.map((gene) => [gene, term.text])));
  const begun = d3.range(geneKeys.length).filter((gene) => key && geneKeys[gene].startsWith(key) && !named.has(gene));
  return { named, begun: d3.sort(begun, (gene) => geneKeys[gene].length, (gene) => geneKeys[gene]) };
}

function matchTerm(set, { words, genes: named }) {
  const gene = named.find((candidate) => membersOf(set).includes(candidate));
  if (setWords[set].includes(` ${words} `)) return { rank: WHOLE_WORD, words, gene };
  if (gene !== undefined) return { rank: HOLDS_GENE, gene };
  if (!words || !setWords[set].includes(words)) return null;
  return { rank: setWords[set].includes(` ${words}`) ? START_OF_WORD : INSIDE_WORD, words };
}

/** Each match has its set, and the words of its name and the genes that matched. The best come first. */
function searchedSets(search) {
  const terms = termsOf(search);
  const matches = inOrderOfFindings.flatMap((set) => {
    const hits = terms.map((term) => matchTerm(set, term));
    if (hits.includes(null)) return [];
    const [words, held] = [hits.flatMap((hit) => hit.words?.split(" ") ?? []), hits.flatMap((hit) => hit.gene ?? [])];
    return { set, words, held, rank: d3.sum(hits, (hit) => hit.rank) };
  });
  return d3.sort(matches, (match) => match.rank);
}

function passesFilters(set, { verdict, direction, study, source, doubtful, finding }) {
  const sign = { up: 1, down: -1 }[direction];
  const goesThatWay = (name, at) => {
    const own = sets.directions[set * N_STUDIES + at];
    return (!study || name === study) && (sign ? own === sign : own !== 0);
  };
  return (
    (!verdict || (sets.verdicts[set] || "none") === verdict) &&
    (!source || sets.sources?.[set] === source) &&
    (!finding || sets.identifiers[leaderOf(set)] === finding) &&
    !(doubtful && isDoubtful(set)) &&
    (!(study || direction) || studies.names.some(goesThatWay))
  );
}

const VERDICT_ORDER = [...meanings.keys(), ""];

/** What each heading sorts by. A set without the value goes last, whichever way they are sorted. */
const SORT_KEYS = new Map([
  ["name", (set) => wordsOf(sets.names[set]).join(" ").replace(/\d+/g, (digits) => digits.padStart(12, "0"))],
  ["verdict", (set) => VERDICT_ORDER.indexOf(sets.verdicts[set])],
  ["q", (set) => parseFloat(numberCell(sets.verdictQ[set]))],
  ["pooled", (set) => sets.overall?.effect[set]],
  ["genes", (set) => sets.sizes[set]],
  ...studies.names.map((name, study) => [`in ${name}`, (set) => sets.effects[set * N_STUDIES + study]]),
]);

/** `sort` is a heading's key, after a minus for the largest first. */
function sorted(items, sort, setOf) {
  const key = SORT_KEYS.get(sort.replace(/^-/, ""));
  if (!key) return items;
  const [keyed, sign] = [items.map((item) => ({ item, value: key(setOf(item)) })), sort.startsWith("-") ? -1 : 1];
  keyed.sort((a, b) => Number.isNaN(a.value) - Number.isNaN(b.value) || sign * ((a.value > b.value) - (a.value < b.value)));
  return keyed.map(({ item }) => item);
}

/** Lists of matches, one for each finding, with its leading set first. A set with no finding stands alone. */
function grouped(matches, { sort, flat }) {
  const groups = new Map();
  for (const match of sorted(matches, sort, ({ set }) => set)) {
    const leader = flat ? match.set : leaderOf(match.set);
    if (!groups.has(leader)) groups.set(leader, []);
    groups.get(leader)[leader === match.set ? "unshift" : "push"](match);
  }
  return sorted([...groups.values()], sort, ([first]) => first.set);
}
