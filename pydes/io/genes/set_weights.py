"""Sets whose members have signed weights, as ``{gene: weight}``."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pydes.errors import InputError, listing
from pydes.io.text.numbers import as_floats
from pydes.notes import Notes
from pydes.spelling import clean_labels

Sets = Mapping[str, Collection[Any]]
"""Each set is a list of genes, or ``{gene: weight}``."""

_HALF = re.compile(r"(.+)[_. -](?:(up)|dn|down)", re.IGNORECASE)
_LARGEST_WHOLE_WEIGHT = 100


def weighted_sets(
    names: pd.Index, genes: pd.Index, weights: pd.Series, source: str, notes: Notes
) -> dict[str, Collection[str]]:
    """From a row a member. A repeated gene gets its mean weight, and a weight of 0 makes no member."""
    places = genes + " in " + names
    numbers = as_floats(weights.to_frame("weight"), places, source)[:, 0]
    rows = pd.DataFrame({"set": names, "gene": genes, "weight": numbers})
    is_plain = rows["weight"].isna().groupby(rows["set"]).transform("all")
    if (unusable := ~np.isfinite(rows["weight"]) & ~is_plain & (genes != "")).any():
        raise InputError(
            f"In {source}, the weight of {listing(places[unusable], 3)} is missing or infinite. "
            "Give each gene of a weighted set a number, or remove it."
        )
    members = rows[genes != ""].fillna({"weight": 1}).groupby(["set", "gene"], sort=False)["weight"]
    means = members.mean()
    named = pd.Index([f"{gene} in {name}" for name, gene in means.index])
    message = f"Genes with several weights in a set of {source} get the mean."
    notes.add_if_any("merged", message, named[members.nunique() > 1])
    message = f"Genes with a weight of 0 in a set of {source} are left out of it."
    notes.add_if_any("dropped", message, named[means == 0])
    sets: dict[str, Any] = {name: {} for name in names.unique().tolist() if name}
    for (name, gene), weight in zip(means.index[means != 0], means[means != 0], strict=True):
        sets[name][gene] = weight
    return sets | {name: list(sets[name]) for name in names[is_plain].unique() if name}


def with_weights_read(sets: Sets, source: str, notes: Notes) -> Sets:
    """Check the sets that are a mapping or a Series of weights, and leave the lists as they are."""
    given = {name: members for name, members in sets.items() if isinstance(members, Mapping | pd.Series)}
    if not given:
        return sets
    names = pd.Index(list(given), dtype=str).repeat(list(map(len, given.values())))
    pairs = [pair for members in given.values() for pair in members.items()]
    weights = pd.Series([weight for _, weight in pairs])
    return {**sets, **weighted_sets(names, clean_labels(gene for gene, _ in pairs), weights, source, notes)}


def holds_weights(members: object) -> bool:
    """A Series of numbers may instead hold Entrez identifiers, under row numbers or symbols."""
    if not isinstance(members, pd.Series):
        return isinstance(members, Mapping)
    if members.dtype.kind not in "fiu" or isinstance(members.index, pd.RangeIndex) or members.isna().all():
        return False
    numbers = members.dropna()
    return bool((numbers % 1).any() or numbers.min() < 0 or numbers.max() <= _LARGEST_WHOLE_WEIGHT)


def weights_of(members: Collection[Any]) -> Mapping[Any, float]:
    return members if isinstance(members, Mapping) else dict.fromkeys(members, 1.0)


def with_halves_joined(sets: Sets) -> Sets:
    """NAME_UP and NAME_DN as the one set NAME, in which the genes that go down count against the others."""
    halves: dict[str, dict[int, str]] = {}
    for half in filter(None, map(_HALF.fullmatch, sets)):
        halves.setdefault(half[1], {})[1 if half[2] else -1] = half[0]
    pairs = {name: pair for name, pair in halves.items() if len(pair) == 2}
    if not pairs:
        raise InputError("No two sets are named NAME_UP and NAME_DN, so there are no halves to join.")
    joined = dict(sets)
    for name, pair in pairs.items():
        up, down = (weights_of(joined.pop(pair[sign])) for sign in (1, -1))
        weights = {gene: abs(up.get(gene, 0)) - abs(down.get(gene, 0)) for gene in {**up, **down}}
        joined[f"{name} (signed)" if name in sets else name] = {
            gene: weight for gene, weight in weights.items() if weight
        }
    return joined
