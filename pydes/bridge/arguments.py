"""The arguments of an R call as the Python verbs take them."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from pydes import hints
from pydes.api.load import from_record
from pydes.designs.formula import Formula, is_formula
from pydes.errors import InputError
from pydes.r import inputs
from pydes.r.columns import to_column
from pydes.r.containers import data_set
from pydes.r.tables import dimension_names, is_frame, matrix_frame
from pydes.r.values import NULL, Value
from pydes.results.gene_groups import FoundGenes
from pydes.store.r_object import from_r, is_record

_MISPLACED = {
    1: re.compile("ref|control|ctrl|base|denom", re.IGNORECASE),
    2: re.compile("test|treat|case|numer", re.IGNORECASE),
}
_PART_NAMES = re.compile("col|fact|var|ref|control|ctrl|base|denom|test", re.IGNORECASE)


def read_arguments(arguments: Value) -> dict[str, Any]:
    """An argument that is NULL is left to the verb's default."""
    readers = {name: _READERS.get(name, _plain) for name, _ in arguments.items()}
    for name, value in arguments.items():
        if is_frame(value) and readers[name] in (_plain, _sequence):
            raise InputError(f"{hints.parameter(name)} cannot be a data frame.")
    return {name: readers[name](value) for name, value in arguments.items() if value is not NULL}


def refuse_flag(name: str, value: object) -> None:
    """For an argument that is no flag. As a name, TRUE would be looked up in Python's spelling."""
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, bool):
        raise InputError(f"{hints.parameter(name)} takes names or numbers, not {hints.literal(value)}.")


def _plain(value: Value, named: bool = False) -> Any:
    """R has no scalars, and its users type 3 for 3L: one element is a scalar, and a whole number an int."""
    if value is NULL:
        return None
    if value.type == "list":
        elements = [_plain(element, named) for element in value.data]
    elif (column := to_column(value)) is not None:
        elements = [_scalar(element) for element in pd.Series(column).tolist()]
    else:
        raise InputError(f"An R {value.description} is not a name, a number or a vector of them.")
    if named and value.has("names"):
        return dict(zip(inputs.distinct_names(value), elements, strict=True))
    return elements[0] if value.type != "list" and len(elements) == 1 else elements


def _sequence(value: Value) -> list[Any]:
    plain = _plain(value)
    return plain if isinstance(plain, list) else [plain]


def _by_name(value: Value) -> Any:
    """A column's name, or a value for each study or sample. A factor keeps the order of its levels."""
    column = to_column(value)
    if column is None or (len(value) == 1 and not value.has("names")):
        return _plain(value, named=True)
    return pd.Series(column, value["names"].data or None)


def _contrast(value: Value) -> Any:
    """Its parts go by position, so names that say otherwise must not be ignored."""
    if value.has("dim"):  # as limma's makeContrasts() gives
        weights = inputs.table(value)
        return weights.iloc[:, 0] if weights.shape[1] == 1 else dict(weights.items())
    if value.type in ("double", "integer") and value.has("names"):
        return inputs.table(value).iloc[:, 0]
    if _are_several(value):
        if value.type == "character":
            return _plain(value, named=True)
        return dict(zip(_required_names(value, "contrast"), map(_contrast, value.data), strict=True))
    for position, name in enumerate(value["names"].data):
        if (misplaced := _MISPLACED.get(position)) and misplaced.match(name or ""):
            raise InputError(
                f"contrast is c(column, test, reference), in that order, so {name!r} is misplaced."
            )
    return _plain(value)


def _are_several(contrast: Value) -> bool:
    """A column and its two groups are three parts, which may have names too."""
    if contrast.type == "list" and len(contrast) and len(contrast.data[0]) > 1:
        return True
    names = [name or "" for name in contrast["names"].data]
    names_parts = len(names) == 3 and any(map(_PART_NAMES.match, names[::2]))
    return bool(names) and all(names) and not names_parts


def _terms(value: Value) -> Any:
    """A formula, with the variables that it found outside the data; a matrix; or names or a path."""
    if value.has("dim") or is_frame(value):
        return inputs.table(value)
    if "formula" not in value.classes:
        return _plain(value)
    if not is_formula(value.data[0]):
        raise InputError(f"The formula {value.data[0]} must have nothing left of the ~.")
    outside = {
        name: matrix_frame(variable) if variable.has("dim") else pd.Series(to_column(variable))
        for name, variable in value["variables"].items()
    }
    return replace(Formula.parse(value.data[0]), outside=outside)


def _groups(value: Value) -> dict[str, list[Any]]:
    names = _required_names(value, "group of studies")
    members = map(_sequence, value.data) if value.type == "list" else ([it] for it in _sequence(value))
    return dict(zip(names, members, strict=True))


def _required_names(value: Value, noun: str) -> list[str]:
    if not value.has("names"):
        raise InputError(f"Name each {noun}, as in list(first = c(...), second = c(...)).")
    return inputs.distinct_names(value)


def _scalar(element: Any) -> Any:
    if pd.isna(element):
        raise InputError("An option is NA. Give it a value, or leave it out.")
    return int(element) if isinstance(element, float) and element.is_integer() else element


def _one(convert: Callable[[Value], Any]) -> Callable[[Value], Any]:
    """Read a result, a path, or else an object that `convert` knows."""

    def read(value: Value) -> Any:
        if is_record(value):
            return from_record(from_r(value))
        is_path = value.type == "character" and not value.has("dim") and "formula" not in value.classes
        return _plain(value, named=True) if is_path else convert(value)

    return read


def _each(convert: Callable[[Value], Any]) -> Callable[[Value], Any]:
    """Like `_one`, and also a list of such, whose names are those of the studies."""

    def read(value: Value) -> Any:
        if not inputs.is_plain_list(value):
            return _one(convert)(value)
        elements = [_one(convert)(element) for element in value.data]
        return (
            dict(zip(inputs.distinct_names(value), elements, strict=True)) if value.has("names") else elements
        )

    return read


def _expression(value: Value) -> Any:
    """A plain table stays one, so that it is read by the rules for tables."""
    is_table = value.has("dim") or is_frame(value)
    return _named_table(value) if is_table else data_set(value)


def _named_table(value: Value) -> pd.DataFrame:
    table = inputs.table(value)
    if isinstance(table.index, pd.RangeIndex) and value.has("dim"):
        raise InputError("The matrix has no row names. Name its rows after the genes.")
    if is_frame(value["notes"]):  # as logRatios() leaves them
        table.attrs["notes"] = inputs.table(value["notes"]).to_dict("records")
    return table


def _profiles(value: Value) -> Any:
    """Profiles can do without gene names: as in a container, they get stand-ins."""
    unnamed = value.has("dim") and dimension_names(value)[0] is NULL
    return data_set(value) if unnamed else _expression(value)


def _z_scores(value: Value) -> pd.DataFrame:
    if "pydesExperiment" in value.classes:
        raise InputError("These are expression values, not scores. Run scoreStudies() on them first.")
    return _named_table(value)


def _gene_sets(value: Value) -> Any:
    """Sets from asGeneSets() remember their result, so that they are not tested on the same data."""
    if is_record(value):
        return from_record(from_r(value))
    sets, origin = inputs.gene_sets(value), value["metadata"].element("foundIn")
    if not is_record(origin) or not isinstance(sets, dict):
        return sets
    source = from_record(from_r(origin)).values
    return {name: FoundGenes(genes, source) for name, genes in sets.items()}


def _id_map(value: Value) -> Any:
    """A named vector maps its names to its values. One text with no name is a path."""
    if value.type != "list" and value.has("names"):
        return inputs.table(value).iloc[:, 0]
    return _one(inputs.table)(value)


def _named_scores(value: Value) -> list[Any]:
    """The arguments of combineScores(). One with a name lends it to its studies."""
    scores = [(name, from_record(from_r(record))) for name, record in value.items()]
    return [{name: it} if name else it for name, it in scores]


_READERS: dict[str, Callable[[Value], Any]] = {
    "data": _each(_expression),
    "contrast": _contrast,
    "covariates": _terms,
    "design": _terms,
    "profiles": _one(_profiles),
    "samples": _each(inputs.table),
    "paths": _each(inputs.table),
    "scores": _one(_z_scores),
    "id_map": _id_map,
    "gene_sets": _gene_sets,
    "result": _one(inputs.table),
    "genes": inputs.table,
    "columns": lambda value: _plain(value, named=True),
    "flip": _sequence,
    "sheets": _sequence,
    "trust": _sequence,
    "markers": _sequence,
    "studies": _sequence,
    "groups": _groups,
    "x": _by_name,
    "by": _by_name,
    "parts": _named_scores,
}
