"""Matching the members of gene sets to the measured genes."""

from collections.abc import Collection, Mapping
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.genes.across_studies import advice_on_identifiers
from pydes.io.genes.identifiers import (
    exemplified,
    first_positions,
    identifier_type,
    label_positions,
    undecorated,
)
from pydes.io.genes.set_weights import Sets
from pydes.io.genes.translation import Naming, as_symbols, orthologues, recognise
from pydes.notes import Notes
from pydes.spelling import UNUSABLE, clean_labels

MIN_MATCH = 0.05
"""With a smaller part of both the sets' genes and the data's in common, the identifiers differ in type."""

_ROWS_A_GENE = 20
"""Row numbers stay below this many times the genes that a filter leaves. Entrez ids run to millions."""


def match_sets(sets: Sets, genes: pd.Index, source: str, notes: Notes) -> tuple[sparse.csr_array, float]:
    """Sets x genes, with each member's weight; and the share of the sets' genes that were measured.

    A plain set's weights are 1. A gene that several members stand for gets the mean of theirs.
    """
    starts = np.cumsum([0, *map(len, sets.values())], dtype=np.int32)
    try:
        codes, distinct = pd.factorize(np.fromiter(chain(*sets.values()), object, starts[-1]))
    except TypeError as error:
        raise InputError(
            f"Each set of {source} must be a plain list of genes, but some hold lists."
        ) from error
    names = clean_labels([UNUSABLE, *distinct.tolist()])  # a missing member's code is -1
    codes = np.add(codes, 1, dtype=np.int32)
    if not (named := names.to_numpy() != UNUSABLE).any():
        raise InputError(f"There are no genes in {source}.")
    links = _links(names, genes, source, notes)
    matched = np.diff(links.indptr)[named] > 0
    _report_match(names[named], matched, genes, source, notes)
    listed = sparse.csr_array((np.ones(len(codes), dtype=bool), codes, starts), (len(sets), len(names)))
    # By way of columns, since that sorts each set's genes in one pass.
    membership = (listed @ links).tocsc().tocsr()
    membership.data = np.ones(membership.nnz)
    if any(isinstance(members, Mapping) for members in sets.values()):
        membership = _mean_weights(sets, listed, links)
    return membership, float(matched.mean())


def _mean_weights(sets: Sets, listed: sparse.csr_array, links: sparse.csr_array) -> sparse.csr_array:
    own = (genes.values() if isinstance(genes, Mapping) else [1] * len(genes) for genes in sets.values())
    counts, sums = (
        sparse.csr_array((values, listed.indices, listed.indptr), listed.shape) @ links
        for values in (np.ones(listed.nnz), np.fromiter(chain(*own), float))
    )
    means = sums.tocsc().tocsr()  # without the weights that cancel
    means.data /= counts.multiply(means != 0).tocsc().tocsr().data
    return means


def _links(names: pd.Index, genes: pd.Index, source: str, notes: Notes) -> sparse.csr_array:
    """Names x genes: which measured genes each member stands for."""
    found = label_positions(genes, names)
    members = np.flatnonzero(found >= 0)
    links = _pairs(members, found[members], (len(names), len(genes)))
    respelled = names[members[names.to_numpy()[members] != genes.to_numpy()[found[members]]]]
    # The maps are not read for identifiers that mostly match, but a few symbols may be outdated.
    enough = min(len(names) - 1, len(genes)) / (1 if identifier_type(genes) == "symbol" else 2)
    if len(members) - len(respelled) < enough:
        names, genes = undecorated(names), undecorated(genes)
        if (ours := recognise(genes)) and (theirs := recognise(names)) and ours.may_differ_from(theirs):
            translated = _translated_links(names, theirs, genes, ours)
            message = (
                f"Genes of {source} were matched through outdated symbols."
                if ours == theirs
                else f"The {theirs} of {source} were translated to the data's {ours}."
            )
            notes.add_if_any("transformed", message, names[np.diff(translated.indptr) > 0])
            links, respelled = links + translated, respelled if ours == theirs else respelled[:0]
    notes.add_if_any("merged", "Set members were matched apart from a suffix or letter case.", respelled)
    return links


def _translated_links(names: pd.Index, theirs: Naming, genes: pd.Index, ours: Naming) -> sparse.csr_array:
    wanted, measured = as_symbols(names, theirs, theirs.species), as_symbols(genes, ours, ours.species)
    members = np.arange(len(names))
    if ours == theirs:  # a name that both have needs no other
        members = np.flatnonzero(first_positions(genes, names) < 0)
        wanted, measured = wanted[members], measured.where(~genes.isin(names), UNUSABLE)
    elif ours.species != theirs.species:
        related = orthologues(wanted, theirs.species)
        members, wanted = members.repeat(list(map(len, related))), pd.Index(chain(*related), dtype=str)
    codes, symbols = pd.factorize(measured)
    found = (first_positions if ours == theirs else label_positions)(symbols, wanted)
    by_symbol = _pairs(members[found >= 0], found[found >= 0], (len(names), len(symbols)))
    return by_symbol @ _pairs(codes, np.arange(len(genes)), (len(symbols), len(genes)))


def _pairs(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array(
        (np.ones(len(rows), dtype=bool), (rows.astype(np.int32), columns.astype(np.int32))), shape
    )


def _report_match(names: pd.Index, matched: np.ndarray, genes: pd.Index, source: str, notes: Notes) -> None:
    rate = f"{matched.sum():,} of the {len(names):,} genes in {source} ({matched.mean():.0%})"
    if matched.sum() < max(1, MIN_MATCH * min(len(names), len(genes))):
        raise InputError(
            f"Only {rate} are in the data. The sets have {exemplified(names)}; "
            f"the data have {exemplified(genes)}. {advice_on_identifiers()}"
        )
    if matched.all():
        notes.add("assumed", f"{rate} match the data.")
        return
    if identifier_type(names) == identifier_type(genes) == "Entrez":
        _require_identifiers(names, genes)
    notes.add("dropped", f"{rate} match the data. The others are left out.", names[~matched])


def _require_identifiers(names: pd.Index, genes: pd.Index) -> None:
    """Row numbers pass for Entrez identifiers. They make sense only if both sides have them."""
    in_sets, in_data = (_within_rows(it, len(genes)) for it in (names, genes))
    if in_data and not in_sets and not recognise(genes):
        raise InputError(
            f"The data's genes ({listing(genes, 3)}) are row numbers, which only look like the sets' Entrez "
            "identifiers. Name the rows after the genes, or choose their column with "
            f"{hints.argument('gene_id')}."
        )
    if in_sets and not in_data and not recognise(names):
        raise InputError(
            f"The sets hold row numbers ({listing(names, 3)}), as limma's ids2indices() gives, which only "
            "look like the data's Entrez identifiers. Give the sets' own identifiers."
        )


def _within_rows(names: Collection[str], n_genes: int) -> bool:
    numbers = [int(name) for name in names if name.isdecimal()]
    return min(numbers) < n_genes < 2 * max(numbers) and max(numbers) < _ROWS_A_GENE * n_genes
