"""Gene identifiers: one spelling for each gene, and finding a gene under another."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import TypeVar

import numpy as np
import pandas as pd

from pydes.caching import cached_by_identity
from pydes.datasets.reference import Species
from pydes.errors import InputError, listing
from pydes.io.genes.translation import as_symbols, recognise
from pydes.notes import Notes
from pydes.spelling import UNUSABLE, clean_labels
from pydes.stats.constants import FEWEST_GENES

MIN_OVERLAP = 0.2
"""Sources that share less than this part of the smaller one name their genes in different ways."""

_Key = TypeVar("_Key")
_NO_NAME = (UNUSABLE, "-", "---", "#N/A")
_DECORATED = (
    r"([Ee](?i:ns[a-z]*[gtp])\d{11})(?=[._])(?:\.\d+(?:_\d+)?)?(?i:_PAR_Y)?|([NX][MR]_\d+)\.\d+|(\d+)\.0+"
    r"|gene[-:]([A-Za-z].*)"
)
_JOINTS, _UNTYPED = ("|", ";", ":", ",", "/", " ", "_", "-", "."), ("other", "symbol")
_MONTH = r"(?i:jan|feb|mar|mär|mrz|apr|may|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez)\.?"
_DATE = (
    rf"\d\d?[-./] ?{_MONTH}(?:[-./ ]\d+)?|\d{{4}}-\d\d-\d\d(?:[ Tt][\d:]+)?|\d\d?/\d\d?/\d+"
    rf"|(?=\w\w\w[-/ .Tt]){_MONTH}[-/ ]\d\d"
)
_TOTAL = (
    r"[Tt](?i:otals?:?)|[Gg](?i:rand totals?:?)|Sum|N_(?:unmapped|multimapping|noFeature|ambiguous)"  # STAR
    r"|__[a-z_Q]+|no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"  # HTSeq
)
_TYPES = {
    "Ensembl gene": r"(?i:ENS[A-Z]*G)\d{11}(?:\.\d+)?",
    "Ensembl transcript": r"(?i:ENS[A-Z]*T)\d{11}(?:\.\d+)?",
    "RefSeq": r"[NX][MR]_[\d.]+",
    "UniProt": r"(?:sp\||tr\|)?(?:[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:[-;|].*)?",
    "Entrez": r"\d+",
    "assembled locus": r"(?:XLOC|TCONS)_\d+|(?:M?STRG|CUFF)\.[\d.]+",
    "probe": r".+_(?:at|st)|ILMN_\d+|A_\d+_P\d+|cg\d{8}",
    "symbol": r"\d*[A-Za-z][\w.@-]{0,19}",
}
_ANY_TYPE = re.compile("|".join(f"({form})" for form in _TYPES.values()))


@cached_by_identity
def undecorated(genes: pd.Index) -> pd.Index:
    """Without a version, _PAR_Y, a GFF's "gene:", the ".0" of a number, or a second name joined to it."""
    bare = _bare(genes)
    sample = bare[:: 1 + len(bare) // 100].tolist()
    if len({name.rstrip("0123456789") for name in sample}) == 1 and "ENS" not in sample[0]:
        return bare  # gene_1, gene_2 and so on are only numbered
    short = [name for name in sample if name.count("_") < 3]  # more parts make a variant's or a locus's name
    for joint in _JOINTS:
        n_joined = sum(name.count(joint) in (1, 2) for name in short)
        if 2 * n_joined > len(sample) and identifier_type(bare) in _UNTYPED and not recognise(bare):
            fields = [name.split(joint) for name in bare.tolist()]
            parts = [_bare(pd.Index([own[at].strip(" ()") for own in fields], dtype=str)) for at in (0, -1)]
            for part in _telling_parts(parts, bare.nunique()):
                return part
    return bare


def _bare(genes: pd.Index) -> pd.Index:
    bare = {match[0][1:]: match[match.lastindex or 0] for match in _search(_DECORATED, _lines(genes))}
    return _bare(pd.Index([bare.get(gene, gene) for gene in genes.tolist()], dtype=str)) if bare else genes


def _telling_parts(parts: list[pd.Index], n_names: int) -> Iterator[pd.Index]:
    """Those that pydes knows come first, and an identifier that all rows have comes before a symbol."""
    form = f"{_TYPES['Ensembl gene']}|{_TYPES['Entrez']}"
    stable = [part for part in parts if part[part.str.fullmatch(form)].nunique() > 0.9 * n_names]
    # TP53_S15 is a site in a gene. In a joined name, each part tells most rows apart by itself.
    are_names = all(2 * part.nunique() > n_names for part in parts)
    symbols = [part for part in parts if are_names and identifier_type(part) == "symbol"]
    for part in stable + symbols:
        if naming := recognise(part):
            # A few small numbers are Entrez identifiers by chance, so the other part must bear them out.
            is_sure = naming.kind != "entrez" or n_names >= FEWEST_GENES
            if is_sure or any(
                np.mean(as_symbols(part, naming, naming.species) == own) > 0.5 for own in symbols
            ):
                yield part
    yield from (part for part in stable if part[0].startswith("ENS"))
    yield from parts * parts[0].equals(parts[1])


def known_instead(genes: pd.Index, others: Mapping[_Key, Iterable[object]]) -> _Key | None:
    """Where `genes` are another species' identifiers, as the rat's are, the column that sets can match."""
    if not others or not genes.str.match(r"ENS(?!G\d|MUSG)|\d+$").mean() > 0.5 or recognise(genes):
        return None
    return next((key for key, names in others.items() if recognise(undecorated(clean_labels(names)))), None)


def identifier_type(genes: pd.Index) -> str:
    """What most of `genes` look like: "symbol", "Entrez", "Ensembl gene", "probe" ... or "other"."""
    sample = [str(gene) for gene in genes[:: max(1, len(genes) // 500)] if gene != UNUSABLE]
    types = ["other", *_TYPES]
    found = Counter(types[(it and it.lastindex) or 0] for it in map(_ANY_TYPE.fullmatch, sample))
    return found.most_common(1)[0][0] if found else "other"


def described_type(genes: pd.Index) -> str:
    """For users. Numbers that are no human or mouse gene's may as well be an array's probes."""
    kind = identifier_type(genes)
    return "numeric" if kind == "Entrez" and not recognise(genes) else kind


def exemplified(genes: pd.Index) -> str:
    """For a message: ``Entrez identifiers ('7157', '1956', ...)``."""
    return f"{described_type(genes)} identifiers ({listing(genes[genes != UNUSABLE], 3)})"


def are_gaps(genes: pd.Index) -> np.ndarray:
    """One "NA" is a gene's name. Many are a column's gaps."""
    gaps, absent = genes.isin(_NO_NAME), genes.isin(["NA", "NaN", "nan"])
    return gaps | (absent & genes.duplicated(keep=False)) if absent.sum() > 1 else gaps


def tidy(genes: Iterable[object], notes: Notes, *, study: str = "") -> pd.Index:
    """One source's identifiers as bare text, with ``UNUSABLE`` for those that name no one gene."""
    written = clean_labels(genes)
    bare = undecorated(written)
    unnamed, lines = are_gaps(bare), _lines(bare)
    dates, totals = (bare.isin([it[0][1:] for it in _search(form, lines)]) for form in (_DATE, _TOTAL))
    unusable = unnamed | dates | totals
    if unusable.all():
        raise InputError(
            f"No row of {study or 'the data'} has a gene identifier: they read {listing(written, 3)}. "
            "Fill that column, or choose another."
        )
    if bare is written and not unusable.any():
        return bare
    notes.add_if_any(
        "transformed",
        "Identifiers lost a suffix, or a name joined to them.",
        written[written != bare],
        study=study,
    )
    places = [f"below {name or 'another'}" for name in written.insert(0, "the header")[:-1][unnamed]]
    notes.add_if_any("dropped", "Rows with no gene identifier were left out.", places, study=study)
    message = "Names that a spreadsheet turned into dates were left out, as the gene is not certain."
    notes.add_if_any("dropped", message, bare[dates], study=study)
    notes.add_if_any("dropped", "Rows of totals were left out.", bare[totals], study=study)
    return bare.where(~unusable, UNUSABLE)


def first_positions(known: pd.Index, wanted: pd.Index) -> np.ndarray:
    """Where each of `wanted` first stands in `known`, letter for letter, or -1."""
    first = np.arange(len(known)) if known.is_unique else np.flatnonzero(~known.duplicated())
    found = np.append(first, -1)[(known if known.is_unique else known[first]).get_indexer(wanted)]
    return np.where(wanted.to_numpy() == UNUSABLE, -1, found) if UNUSABLE in known else found


def positions(genes: Iterable[object], names: Iterable[object]) -> np.ndarray:
    """Where each of `names` first stands in `genes`, or -1.

    A name matches as it is, else without its version, else in another letter case if only one gene fits.
    """
    return label_positions(clean_labels(genes), clean_labels(names))


def label_positions(known: pd.Index, wanted: pd.Index) -> np.ndarray:
    """:func:`positions` of names that are already clean text."""
    found = first_positions(known, wanted)
    missing = found < 0
    if not any(wanted[missing]):
        return found
    bare_known, bare_wanted = undecorated(known), undecorated(wanted)
    found[missing] = first_positions(bare_known, bare_wanted[missing])
    return in_any_case(bare_known, bare_wanted, found)


def in_any_case(known: pd.Index, wanted: pd.Index, found: np.ndarray) -> np.ndarray:
    """Complete `found`, the positions of `wanted` in `known`, with those that differ only in letter case."""
    missing = np.flatnonzero(found < 0)
    if not len(missing):
        return found
    upper, capitals = in_capitals(known), in_capitals(wanted[missing])
    at = first_positions(upper, capitals)
    if not upper.is_unique:
        twins = known[upper.isin(capitals[at >= 0])]
        at[capitals.isin(spelled_in_several_ways(twins))] = -1
    missing, capitals, at = missing[at >= 0], capitals[at >= 0], at[at >= 0]
    if len(at) < (found >= 0).sum():
        # Sources that mostly agree letter for letter mean their letter case, as in the fly's dl and Dl.
        is_folded = (wanted[missing] == capitals) | (known[at] == capitals)
        missing, at = missing[is_folded], at[is_folded]
    completed = found.copy()
    completed[missing] = at
    return completed


@cached_by_identity
def in_capitals(genes: pd.Index) -> pd.Index:
    return pd.Index(list(map(str.upper, genes.tolist())), dtype=object)


def spelled_in_several_ways(genes: pd.Index) -> pd.Index:
    """In capitals, the names that `genes` has in several letter cases."""
    upper = in_capitals(genes.unique())
    return upper[upper.duplicated()]


def translated_positions(genes: pd.Index, names: Collection[object]) -> np.ndarray:
    """As :func:`positions`, but a gene is also found under another type of identifier, or in the mouse."""
    known, wanted = undecorated(clean_labels(genes)), undecorated(clean_labels(names))
    found, exact = positions(genes, names), first_positions(known, wanted)
    if len(set(exact.tolist()) - {-1}) == len(known) or (exact >= 0).all():
        return found
    ours, theirs = recognise(known), recognise(wanted)
    if not (ours and theirs and ours.may_differ_from(theirs)):
        return found
    species: Species = ours.species if ours.species == theirs.species else "human"
    symbols = as_symbols(known, ours, species)
    if ours == theirs:  # a gene that both list needs no second name
        symbols = symbols.where(~known.isin(wanted), UNUSABLE)
    translated = positions(symbols, as_symbols(wanted, theirs, species))
    return np.where((exact < 0) & (translated >= 0), translated, found)


def find_gene(genes: pd.Index, name: object, source: str = "the data") -> int:
    """The first position in `genes` of the gene that the user calls `name`."""
    (position,) = translated_positions(genes, [name])
    if position < 0:
        similar = get_close_matches(str(name).upper(), genes.unique().tolist(), n=3)
        hint = f"Did you mean {listing(similar)}?" if similar else f"Its genes are like {listing(genes, 3)}."
        raise InputError(f"There is no gene {str(name)!r} in {source}. {hint}")
    return int(position)


def _lines(genes: pd.Index) -> str:
    return "\n".join(["", *genes.tolist(), ""])


def _search(form: str, lines: str) -> Iterator[re.Match[str]]:
    """The `lines` that have the `form`, each after its line feed. It is faster than testing each."""
    return re.finditer(rf"\n(?:{form})(?=\n)", lines)
