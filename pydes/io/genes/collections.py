"""Whatever the user passes as gene sets, as a matrix over the measured genes."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from scipy import sparse

from pydes import hints
from pydes.datasets.reference import COLLECTIONS, Citation, shipped_sets
from pydes.errors import InputError, listing, require_count
from pydes.io.genes.across_studies import advice_on_identifiers
from pydes.io.genes.identifiers import exemplified, undecorated
from pydes.io.genes.set_files import read_gene_sets
from pydes.io.genes.set_tables import sets_from_table
from pydes.io.genes.set_weights import Sets, holds_weights, with_weights_read
from pydes.io.genes.sets import match_sets
from pydes.io.genes.translation import recognise
from pydes.io.sources import is_r
from pydes.io.text.files import existing, is_path
from pydes.io.text.tables import from_frame
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.r.convert import to_gene_sets


@runtime_checkable
class HasGeneSets(Protocol):
    def gene_sets(self) -> Mapping[str, Sequence[str]]: ...


GeneCollection = str | PathLike[str] | Mapping[Any, Iterable[Any]] | pd.Series | pd.DataFrame | HasGeneSets
"""A shipped collection's name, a file, ``{name: genes or {gene: weight}}``, a long table, or modules."""
GeneSets = GeneCollection | Sequence[GeneCollection]

_NO_GENES = pd.Index([], dtype=str)
_TABLE = "the table of gene sets"
_GIVEN = "the gene sets"
_UNNAMED = "custom"


class ShippedSets(dict[str, Any]):
    """``{set: gene symbols}``, which remembers the collection that it is, so that results can cite it."""

    def __init__(self, sets: Sets, collection: str = "") -> None:
        super().__init__(sets)
        self.collection = collection


@dataclass(frozen=True)
class TestedSets:
    """The sets within the limits on size.

    Attributes
    ----------
    membership
        Sets x genes, with sorted indices. A member's value is its weight, never 0, and 1 in a plain set.
    source
        The collection or file of each set, by the set's name.
    collections
        A row a source: release, licence, reference, n_sets, n_tested, and the share of its genes that were
        measured (matched).
    """

    names: pd.Index
    membership: sparse.csr_array
    source: pd.Series
    collections: pd.DataFrame


def tested_sets(
    gene_sets: GeneSets,
    genes: pd.Index,
    min_size: int,
    max_size: int,
    notes: Notes,
    *,
    counted: np.ndarray | None = None,  # noqa: PT028
) -> TestedSets:
    """Match the sets to `genes`. The limits on size apply to the `counted` genes: by default, all."""
    require_count("min_size", min_size)
    require_count("max_size", max_size, minimum=min_size)
    collections = read_collections(gene_sets, genes, notes)
    if any(isinstance(sets, ShippedSets) for sets in collections.values()):
        _require_human_or_mouse(genes)
    called = {name: _GIVEN if list(collections) == [_UNNAMED] else repr(name) for name in collections}
    matches = (match_sets(sets, genes, called[source], notes) for source, sets in collections.items())
    parts, matched = zip(*matches, strict=True)
    membership = sparse.vstack(parts, format="csr") if len(parts) > 1 else parts[0]
    n_sets, names = list(map(len, collections.values())), _distinct_names(collections)
    sizes = np.diff(membership.indptr) if counted is None else (membership != 0) @ counted.astype(int)
    tested = _within_limits(names, sizes, min_size, max_size, notes)
    sources = np.repeat(np.array(list(collections), dtype=object), n_sets)
    source = pd.Series(sources[tested], names[tested], name="source")
    citations = [
        COLLECTIONS.get(getattr(sets, "collection", ""), Citation()) for sets in collections.values()
    ]
    summary = pd.DataFrame(citations, pd.Index(list(collections), name="source")).assign(
        n_sets=n_sets, n_tested=[int((source == it).sum()) for it in collections], matched=matched
    )
    return TestedSets(names[tested], membership if tested.all() else membership[tested], source, summary)


def read_collections(
    gene_sets: GeneSets, genes: pd.Index = _NO_GENES, notes: Notes | None = None
) -> dict[str, Sets]:
    """Each source's sets, under a name of its own. The data's `genes` help to read a file or a table."""
    given = each_collection(gene_sets)
    if not given:
        raise InputError(f"No gene sets were given. pydes has {listing(COLLECTIONS)}.")
    read = [_read(collection, genes, notes or Notes()) for collection in given]
    require_within("gene sets", sum(len(sets) for _, sets in read), "The collection")
    collections: dict[str, Sets] = {}
    for number, (source, sets) in enumerate(read, start=1):
        if source in collections and collections[source] != sets:
            source = f"{source} {number}"
        collections[source] = sets
    return collections


def each_collection(gene_sets: GeneSets) -> list[GeneCollection]:
    """An R object may hold several collections, or their names."""
    given: Any = to_gene_sets(gene_sets) if not is_path(gene_sets) and is_r(gene_sets) else gene_sets
    return list(given) if isinstance(given, list | tuple) else [given]


def _read(collection: GeneCollection, genes: pd.Index, notes: Notes) -> tuple[str, Sets]:
    if not is_path(collection):
        return getattr(collection, "collection", "") or _UNNAMED, _in_memory(collection, genes, notes)
    name = str(collection).lower()
    if name in COLLECTIONS and not Path(collection).is_file():
        naming = recognise(undecorated(genes))
        return name, ShippedSets(shipped_sets(name, naming.species if naming else "human"), name)
    try:
        path = existing(collection)
    except InputError as error:
        raise InputError(f"{error} The collections that pydes has are {listing(COLLECTIONS)}.") from error
    return path.name, _in_memory(path, genes, notes) if is_r(path) else read_gene_sets(path, genes, notes)


def _in_memory(collection: object, genes: pd.Index, notes: Notes) -> Sets:
    if is_r(collection):
        collection = to_gene_sets(collection)
    if isinstance(collection, pd.DataFrame):
        return sets_from_table(from_frame(collection, _TABLE), _TABLE, genes, notes)
    if isinstance(collection, ShippedSets):
        return ShippedSets(with_weights_read(collection, _GIVEN, notes), collection.collection)
    if not isinstance(collection, Mapping | pd.Series):
        if not isinstance(collection, HasGeneSets):
            raise InputError(
                "Gene sets must be a collection's name, a file, a table, or lists of genes that each have a "
                f"name, not {hints.kind(collection)}."
            )
        collection = collection.gene_sets()
    sets: dict[str, Collection[Any]] = {}
    for name, members in collection.items():
        if str(name) in sets:
            raise InputError(f"Two gene sets are named {str(name)!r}. Rename or remove one.")
        is_ready = isinstance(members, list) or holds_weights(members)
        sets[str(name)] = members if is_ready else _as_list(members, str(name))
    return with_weights_read(sets, _GIVEN, notes)


def _as_list(members: object, name: str) -> list[object]:
    if isinstance(members, str) or not isinstance(members, Iterable):
        raise InputError(f"The gene set {name!r} must be a list of genes, not {hints.literal(members)}.")
    return members.tolist() if isinstance(members, np.ndarray | pd.Index) else list(members)


def _require_human_or_mouse(genes: pd.Index) -> None:
    """Yeast and fly share enough symbols with us to match by accident."""
    if not recognise(undecorated(genes)):
        raise InputError(
            f"The collections that come with pydes are for human and mouse, but the data have "
            f"{exemplified(genes)}, most of which it does not know. For another species, give a file of its "
            f"gene sets. {advice_on_identifiers()}"
        )


def _distinct_names(collections: dict[str, Sets]) -> pd.Index:
    """A name that several sources use is followed by the source."""
    uses = Counter(name for sets in collections.values() for name in sets)
    names = [
        it if uses[it] == 1 else f"{it} ({source})" for source, sets in collections.items() for it in sets
    ]
    return pd.Index(names, dtype=str, name="set")


def _within_limits(
    names: pd.Index, sizes: np.ndarray, min_size: int, max_size: int, notes: Notes
) -> np.ndarray:
    too_small, too_large = sizes < min_size, sizes > max_size
    if (too_small | too_large).all():
        raise InputError(
            f"None of the {len(sizes):,} gene sets has {min_size} to {max_size} measured genes: they have "
            f"{sizes.min()} to {sizes.max()}. "
            f"Change {hints.argument('min_size')} or {hints.argument('max_size')}."
        )
    notes.add_if_any(
        "dropped", f"Sets with fewer than {min_size} measured genes are not tested.", names[too_small]
    )
    notes.add_if_any(
        "dropped", f"Sets with more than {max_size} measured genes are not tested.", names[too_large]
    )
    return ~(too_small | too_large)
