"""Gives a gene one name in all the studies."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from pydes import hints
from pydes.datasets.reference import Species, symbols
from pydes.errors import InputError
from pydes.io.genes.identifiers import (
    MIN_OVERLAP,
    exemplified,
    first_positions,
    identifier_type,
    in_any_case,
    in_capitals,
    spelled_in_several_ways,
)
from pydes.io.genes.translation import Naming, as_symbols, current_symbols, recognise
from pydes.notes import Notes
from pydes.spelling import UNUSABLE

Genes = Mapping[str, pd.Index]
"""Each study's tidy identifiers, one a row."""


def harmonise(genes: Genes, notes: Notes) -> dict[str, pd.Index]:
    """Rename each study's genes so that one gene has one name, and refuse a study that stands apart.

    Studies that differ in identifier type or species get symbols, human ones if any study is human. Rows keep
    their places, so several may end up with one name.
    """
    first = next(iter(genes.values()))
    if all(names.equals(first) for names in genes.values()):
        return dict(genes)
    named = genes
    if identifier_type(first) == "symbol" or any(_strangers(genes)):
        named = _in_one_naming(genes, notes)
    named = _in_one_case(named, notes)
    for study, other, overlap in _strangers(named):
        pair = named[study], named[other]
        if not (recognise(pair[0]) and recognise(pair[0]) == recognise(pair[1])):
            alike = len({(identifier_type(names), recognise(names)) for names in pair}) == 1
            advice = "Check that both are whole, and of one species." if alike else advice_on_identifiers()
            raise InputError(
                f"{overlap} It has {exemplified(pair[0])}, and {other} has {exemplified(pair[1])}. {advice}"
            )
        notes.add("warning", f"{overlap} Few sets can be compared between them.")
    return {study: named[study] for study in genes}


def renamed(given: Genes, final: Genes) -> pd.Series:
    """The name in the result of each identifier that was given under another."""
    pairs = pd.concat([pd.Series(final[study], given[study]) for study in given])
    pairs = pairs[(pairs != pairs.index) & (pairs != UNUSABLE)]
    return pairs[~pairs.index.duplicated()].rename("gene").rename_axis("identifier")


def _in_one_naming(genes: Genes, notes: Notes) -> Genes:
    """Human studies come first, so that their letter case is the one that is kept."""
    namings = {study: naming for study, names in genes.items() if (naming := recognise(names))}
    if not namings:
        return genes
    known = {study: genes[study] for study in sorted(namings, key=lambda it: namings[it].species != "human")}
    species: Species = "human" if any(it.species == "human" for it in namings.values()) else "mouse"
    if len(set(namings.values())) > 1:
        known = {study: _translated(it, namings[study], species, notes, study) for study, it in known.items()}
    elif Naming(species, "symbols") in namings.values():
        known = _with_outdated_symbols_matched(known, species, notes)
    return known | {study: names for study, names in genes.items() if study not in known}


def _translated(genes: pd.Index, naming: Naming, species: Species, notes: Notes, study: str) -> pd.Index:
    names, target = as_symbols(genes, naming, species), Naming(species, "symbols")
    if naming == target:
        notes.add_if_any("transformed", "Outdated symbols were renewed.", genes[names != genes], study=study)
        return names
    done = names.isin(symbols(species))
    notes.add("transformed", f"The study's {naming} were translated to {target}.", genes[done], study=study)
    message = f"Genes with no single match among {target} keep their names."
    notes.add_if_any("assumed", message, genes[~done & (genes != UNUSABLE)], study=study)
    return names


def _with_outdated_symbols_matched(genes: Genes, species: Species, notes: Notes) -> dict[str, pd.Index]:
    """A gene gets its current symbol only where the studies call it by different names."""
    listed = [set(names.tolist()) for names in genes.values()]
    readings = [current_symbols(names, species) for names in listed]
    unchanged = set().union(*(names - own.keys() for names, own in zip(listed, readings, strict=True)))
    current = {old: new for own in readings for old, new in own.items() if old not in unchanged}
    spellings = Counter(current.values())
    renewed = {old: new for old, new in current.items() if spellings[new] > 1 or new in unchanged}
    matched = dict(genes)
    for study, names in genes.items():
        if outdated := [name for name in names.tolist() if name in renewed]:
            matched[study] = pd.Index([renewed.get(name, name) for name in names.tolist()], dtype=str)
            notes.add("merged", "Outdated symbols were matched to another study's.", outdated, study=study)
    return matched


def _in_one_case(genes: Genes, notes: Notes) -> dict[str, pd.Index]:
    """The spelling of the first study that has the gene."""
    if in_capitals(pd.Index(list(set().union(*map(pd.Index.tolist, genes.values()))))).is_unique:
        return dict(genes)
    respelled, seen = {}, pd.Index([], dtype=str)
    for study, names in genes.items():
        exact = first_positions(seen, names)
        found = in_any_case(seen, names, exact) if len(seen) else exact
        if (moved := found != exact).any():
            moved &= ~in_capitals(names).isin(spelled_in_several_ways(names))
            message = "Identifiers were matched to another study's that differ only in letter case."
            notes.add_if_any("merged", message, names[moved], study=study)
            names = pd.Index(np.where(moved, seen[found], names), dtype=str)
        respelled[study] = names
        if len(new := names[(exact < 0) & ~moved]):
            seen = seen.append(new.unique())
    return respelled


def _strangers(genes: Genes) -> Iterator[tuple[str, str, str]]:
    """Every study must join those before it, largest first, so that two camps cannot pass."""
    sets = {study: set(names.tolist()) - {UNUSABLE} for study, names in genes.items()}
    first, *others = sorted(sets, key=lambda study: -len(sets[study]))
    joined = set(sets[first])
    for study in others:
        shared, size = len(sets[study] & joined), len(sets[study])
        if shared < MIN_OVERLAP * size:
            overlap = (
                f"Of the {size:,} genes of {study}, other studies have {shared:,} ({shared / size:.0%})."
            )
            yield study, first, overlap
        joined |= sets[study]


def advice_on_identifiers() -> str:
    return (
        "pydes translates the symbols, Ensembl genes and Entrez identifiers of human and mouse. Choose "
        f"such a column with {hints.argument('gene_id')} (for result tables, {hints.argument('columns')}), "
        f"or translate others with {hints.argument('id_map')}."
    )
