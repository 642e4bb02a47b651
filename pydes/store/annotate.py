"""Puts a result on an AnnData, in ``var``, ``varm``, ``obs`` and ``uns``, and reads it back."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_integer_dtype, is_numeric_dtype

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.genes.identifiers import (
    MIN_OVERLAP,
    exemplified,
    in_capitals,
    positions,
    spelled_in_several_ways,
    translated_positions,
    undecorated,
)
from pydes.spelling import clean_labels
from pydes.store import uns
from pydes.store.record import Record

if TYPE_CHECKING:
    from anndata import AnnData

_IDENTIFIER_COLUMN = re.compile(r"entrez|ncbi|(^|gene|[\W_])ids?$", re.IGNORECASE)


def annotate(
    adata: "AnnData",
    key_added: str,
    *,
    genes: pd.DataFrame,
    matrices: Mapping[str, pd.DataFrame],
    record: Record,
    samples: pd.DataFrame | None = None,
) -> None:
    """Write a result to `adata`, in place of an earlier one under the same key.

    Each column of `genes` goes to ``var["KEY_column"]``, each of the `matrices` (genes x anything) to
    ``varm["KEY_name"]``, and the whole `record` to ``uns["KEY"]``. Genes are matched by name, through any
    translation, and those that the result lacks get missing values. The columns of `samples` go likewise to
    ``obs``. A refusal leaves `adata` as it was.
    """
    _require_container(adata, key_added)
    names = _matching_names(adata.var, genes.index, record.tables.get("renamed"))
    var = _aligned(genes.astype(_nullable_types(genes)), names, adata.var_names).add_prefix(f"{key_added}_")
    varm = {
        f"{key_added}_{name}": uns.storable_table(
            _aligned(matrix.astype(float), names, adata.var_names)
        ).set_axis(adata.var_names)
        for name, matrix in matrices.items()
    }
    obs = pd.DataFrame() if samples is None else _by_sample(samples, adata).add_prefix(f"{key_added}_")
    slots = {"var": list(var.columns), "obs": list(obs.columns), "varm": list(varm)}
    entry = uns.pack(record, slots)
    earlier = _replaceable_slots(adata, key_added, slots)

    for place, added in {"var": var, "obs": obs}.items():
        if earlier[place] or slots[place]:
            kept = getattr(adata, place).drop(columns=earlier[place], errors="ignore")
            setattr(adata, place, kept.assign(**{name: added[name].array for name in slots[place]}))
    for name in earlier["varm"]:
        adata.varm.pop(name, None)
    adata.varm.update(varm)
    adata.uns[key_added] = entry


def annotate_samples(adata: Any, key_added: str, table: pd.DataFrame) -> None:
    """Write samples x anything to ``obsm``, under names that AnnData's files take."""
    _require_container(adata, key_added)
    adata.obsm[key_added] = uns.storable_table(_by_sample(table, adata)).set_axis(adata.obs_names)


def stored_record(adata: "AnnData", key: str) -> Record:
    """The record that :func:`annotate` left under `key`."""
    if not uns.is_packed(adata.uns.get(key)):
        keys = [name for name, entry in adata.uns.items() if uns.is_packed(entry)]
        hint = f"It has results under {listing(keys)}." if keys else "Add one with result.annotate(adata)."
        raise InputError(f"The AnnData has no pydes result under the key {key!r}. {hint}")
    return uns.unpack(adata.uns[key])


def _require_container(adata: object, key: object) -> None:
    from anndata import AnnData

    if not isinstance(adata, AnnData):
        raise InputError(f"Results are stored in an AnnData, not in a {type(adata).__name__}.")
    if not isinstance(key, str) or uns.storable_names([key]) != [key]:
        raise InputError(
            f"{hints.parameter('key_added')} must be a short name with no slash, like 'pydes', "
            f"not {hints.literal(key)}."
        )


def _replaceable_slots(adata: "AnnData", key: str, slots: dict[str, list[str]]) -> dict[str, list[str]]:
    """What an earlier result under `key` wrote. The user's own entries are never overwritten."""
    ours = uns.is_packed(adata.uns.get(key))
    earlier = uns.packed_slots(adata.uns[key]) if ours else {place: [] for place in slots}
    taken = [f"uns[{key}]"] if key in adata.uns and not ours else []
    for place, names in slots.items():
        present = getattr(adata, place)
        taken += [f"{place}[{name}]" for name in names if name in present and name not in earlier[place]]
    if taken:
        raise InputError(
            f"The AnnData already has {listing(taken)}, from something other than a result under this key. "
            f"Remove them, or choose another {hints.parameter('key_added')}."
        )
    return earlier


def _by_sample(samples: pd.DataFrame, adata: "AnnData") -> pd.DataFrame:
    names = clean_labels(adata.obs_names)
    if not names.isin(samples.index).any():
        raise InputError(f"No sample of the AnnData is among the result's, {listing(samples.index)}.")
    return samples.reindex(names)


def _matching_names(var: pd.DataFrame, genes: pd.Index, renamed: pd.DataFrame | None) -> pd.Index:
    """``var_names``, or the column of ``var`` that the result's genes were named by.

    `renamed` has the names that the user's own map gave to them.
    """
    # A column of counts would match Entrez ids by chance.
    columns = [
        it for name, it in var.items() if not is_numeric_dtype(it) or _IDENTIFIER_COLUMN.search(str(name))
    ]
    choices = [undecorated(clean_labels(names)) for names in (var.index, *columns)]
    if renamed is not None:
        new = renamed.iloc[:, 0].to_dict()
        choices = [pd.Index([new.get(name, name) for name in names]) for names in choices]
    for find in (positions, translated_positions):
        shared = [len(set(find(genes, names)) - {-1}) for names in choices]
        if 2 * max(shared) > min(len(genes), len(var)):
            break
    if max(shared) < max(1, MIN_OVERLAP * min(len(genes), len(var))):
        raise InputError(
            f"Only {max(shared):,} of the result's {len(genes):,} genes are in these data. The result has "
            f"{exemplified(genes)}; the data have {exemplified(choices[0])}. "
            "Add a column with the former to the table of genes."
        )
    return choices[int(np.argmax(shared))]


def _aligned(table: pd.DataFrame, names: pd.Index, index: pd.Index) -> pd.DataFrame:
    """`table`'s row for each of `names`, under `index`."""
    rows = translated_positions(table.index, names)
    # Where letter case tells two genes apart, as the fly's dl and Dl, one must not get the other's row.
    rows[in_capitals(names).isin(spelled_in_several_ways(names)) & ~names.isin(table.index)] = -1
    return table.reset_index(drop=True).reindex(rows).set_axis(index)


def _nullable_types(table: pd.DataFrame) -> dict[Any, Any]:
    """For each column, a type that holds missing values and that anndata writes."""

    def nullable(column: pd.Series) -> Any:
        if is_bool_dtype(column):
            return "boolean"
        if is_numeric_dtype(column):
            return "Int64" if is_integer_dtype(column) else column.dtype
        return pd.CategoricalDtype(column.astype("category").cat.categories.astype(object))

    return {name: nullable(column) for name, column in table.items()}
