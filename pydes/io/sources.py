"""Turns whatever the user passes into the few plain forms that the verbs work on."""

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Protocol, TypeVar, cast

import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.text.files import R_FILES, existing, is_path, stem, suffix
from pydes.io.text.tables import from_frame
from pydes.limits import require_within
from pydes.r.convert import to_table
from pydes.spelling import clean_labels


class RObject(Protocol):
    """An R object, as rpy2 holds it."""

    @property
    def rclass(self) -> Iterable[str]: ...


Table = pd.DataFrame | str | PathLike[str] | RObject
_Item = TypeVar("_Item")


def as_frame(table: object, what: str) -> pd.DataFrame:
    """A DataFrame, or R's like of one, with its row names as the first column."""
    if is_r(table):
        table = to_table(table)
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"Expected a {hints.name('DataFrame')} or a path for {what}, not {hints.kind(table)}."
        )
    return from_frame(table, what)


def is_r(value: object) -> bool:
    """Whether `value` is an R object, or the path of one."""
    return suffix(existing(value)) in R_FILES if is_path(value) else type(value).__module__.startswith("rpy2")


def as_list(one_or_more: _Item | Iterable[_Item]) -> list[_Item]:
    return (
        list(one_or_more) if isinstance(one_or_more, list | tuple | Iterator) else [cast(_Item, one_or_more)]
    )


def by_name(sources: _Item | Iterable[_Item] | Mapping[str, _Item], what: str) -> dict[str, _Item]:
    """One source, a list or a mapping, as a mapping. A file is named after itself, or after its folder."""
    if isinstance(sources, Mapping):
        names, items = list(clean_labels(sources)), list(sources.values())
    else:
        items = as_list(sources)
        numbered = [f"study {number}" for number in range(1, len(items) + 1)] if len(items) > 1 else ["data"]
        names = [stem(Path(it)) if is_path(it) else name for it, name in zip(items, numbered, strict=False)]
        if len(set(names)) < len(names):
            names = [
                Path(it).absolute().parent.name if is_path(it) else name
                for it, name in zip(items, names, strict=True)
            ]
    if not items:
        raise InputError(f"{what} is empty. Pass at least one table or file.")
    require_within("studies", len(items), what)
    if len(set(names)) < len(names) or "" in names:
        shown = [item if is_path(item) else name for name, item in zip(names, items, strict=True)]
        raise InputError(
            f"The studies {listing(shown)} do not each have a name of their own. "
            "Check that none is given twice, and rename the files or pass {name: data}."
        )
    return dict(zip(names, items, strict=True))
