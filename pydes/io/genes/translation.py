"""Recognises human and mouse identifiers, and translates them with the shipped maps.

Every translation goes through the species' current symbols. A name that the maps lack, or that could be
several genes, stays as it is.
"""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pydes.caching import cached_by_identity
from pydes.datasets.reference import SPECIES, Species, gene_map, symbols

_CODING_GENES, _SAMPLE = 20_000, 2_000
_KINDS = {"symbols": "symbols", "ensembl": "Ensembl identifiers", "entrez": "Entrez identifiers"}


class Naming(NamedTuple):
    """How a source names its genes."""

    species: Species
    kind: Literal["symbols", "ensembl", "entrez"]

    def may_differ_from(self, other: "Naming") -> bool:
        """Whether the two can have different names for one gene. Only symbols go out of date."""
        return self != other or self.kind == "symbols"

    def __str__(self) -> str:
        return f"{self.species} {_KINDS[self.kind]}"


@cached_by_identity
def recognise(genes: pd.Index) -> Naming | None:
    """The naming that has most of `genes`, or whose coding genes most of them are. None for other species."""
    distinct = genes.unique()
    names = set(distinct[:: 1 + len(distinct) // _SAMPLE].tolist()) - {""}
    if not names:
        return None
    half = len(names) * min(_CODING_GENES / len(distinct), 1) / 2
    for species in SPECIES:
        if len(names & symbols(species)) >= half:
            return Naming(species, "symbols")
    ensembl = [name for name in names if name.startswith("ENS")]
    numbers = np.array([int(name) for name in names if name.isdecimal() and len(name) < 12])
    for species in SPECIES:
        if len(ensembl) >= half and len(gene_map(species, "ensembl").keys() & ensembl) >= half:
            return Naming(species, "ensembl")
        if len(numbers) >= half and _are_entrez(numbers, species, half):
            return Naming(species, "entrez")
    return None


@cached_by_identity
def as_symbols(genes: pd.Index, naming: Naming, species: Species) -> pd.Index:
    """One symbol a gene. With `species` "human", a mouse gene is named after its human counterpart."""
    if naming.kind == "symbols":
        current = current_symbols(genes.tolist(), naming.species)
        names = [current.get(gene, gene) for gene in genes.tolist()]
    else:
        names = _where_unambiguous(genes.tolist(), gene_map(naming.species, naming.kind))
    if naming.species != species:
        names = _where_unambiguous(names, gene_map(naming.species, "counterparts"))
    return pd.Index(names, dtype=str)


def gene_symbols(genes: pd.Index) -> pd.Series | None:
    """Each gene's symbol, or else its identifier. None if they are symbols already, or of no known naming."""
    names = genes if genes.inferred_type == "string" else genes.astype(str)
    if (naming := recognise(names)) is None or naming.kind == "symbols":
        return None
    return pd.Series(as_symbols(names, naming, naming.species), genes, name="symbol")


def orthologues(genes: Iterable[str], species: Species) -> list[list[str]]:
    """For each symbol of `species`, all its orthologues. A set that holds OAS1 holds Oas1a and Oas1g."""
    known = gene_map(species, "orthologues")
    return [known.get(gene, "").split() for gene in genes]


def current_symbols(genes: Iterable[str], species: Species) -> dict[str, str]:
    """Today's symbol for each outdated one among `genes`, unless they have that gene under another name."""
    listed, outdated = set(genes), gene_map(species, "outdated")
    current = {name: outdated[name] for name in listed & outdated.keys() if outdated[name] not in listed}
    claims = Counter(current.values())
    return {name: symbol for name, symbol in current.items() if claims[symbol] == 1}


def _where_unambiguous(names: list[str], known: dict[str, str]) -> list[str]:
    return [name if " " in (found := known.get(name, name)) else found for name in names]


def _are_entrez(numbers: np.ndarray, species: Species, enough: float) -> bool:
    """Most small numbers are some gene's, so row numbers must not pass by chance."""
    known, low, high = _entrez_numbers(species), numbers.min(), numbers.max()
    chance = ((low <= known) & (known <= high)).sum() / (high - low + 1)
    return bool(
        np.sum(known[known.searchsorted(numbers) % len(known)] == numbers) - chance * len(numbers)
        >= (1 - chance) * enough
    )


@cache
def _entrez_numbers(species: Species) -> np.ndarray:
    return np.sort(list(map(int, gene_map(species, "entrez"))))
