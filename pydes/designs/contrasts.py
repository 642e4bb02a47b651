"""The ways to write a contrast: two groups of levels, or a combination of a model's coefficients."""

from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.factors import as_level, same_number
from pydes.errors import InputError
from pydes.spelling import clean_label

Level: TypeAlias = str | float
ContrastLike: TypeAlias = "str | Sequence[Level | Sequence[Level]] | np.ndarray | pd.Series"
Contrasts: TypeAlias = "ContrastLike | Mapping[str, ContrastLike]"


class Groups(NamedTuple):
    """A column, and the levels of it that are compared. The name is empty for a lone contrast."""

    name: str
    column: str
    test: tuple[str, ...]
    reference: tuple[str, ...]

    def as_option(self) -> list[Any]:
        return [self.column, list(self.test), list(self.reference)]

    @property
    def keep_case(self) -> bool:
        """Whether the contrast itself tells levels apart by letter case, as in genotypes AA and aa."""
        return bool({it.casefold() for it in self.test} & {it.casefold() for it in self.reference})

    def matches(self, levels: Iterable[str], listed: Iterable[str]) -> np.ndarray:
        fold = str if self.keep_case else str.casefold
        present = [fold(level) for level in levels]
        wanted = {self._as_spelled(fold(level), present) for level in listed}
        return np.array([level in wanted for level in present], bool)

    def _as_spelled(self, level: str, present: list[str]) -> str:
        """0.50 stands for the sheet's 0.5, unless the sheet or the contrast tells such spellings apart."""
        if level in present:
            return level
        own, listed = (same_number(level, it) for it in (present, self.test + self.reference))
        return own[0] if len(own) == len(listed) == 1 else level


class Combination(NamedTuple):
    """Coefficients as text, such as "dose" or "group[B] - group[A]", or their weights by name or position."""

    name: str
    written: str | dict[str, float] | list[float]

    def as_option(self) -> Any:
        return {"weights": self.written} if isinstance(self.written, dict) else self.written


Contrast: TypeAlias = Groups | Combination


def parse_contrasts(given: Contrasts) -> tuple[Contrast, ...]:
    if not isinstance(given, Mapping) or not given:
        return (_contrast("", given),)
    names = [clean_label(name) for name in given]
    if not all(names) or len(set(names)) < len(names):
        raise InputError(f"Each contrast needs a name of its own, not {hints.literal(list(given))}.")
    return tuple(map(_contrast, names, given.values()))


def how_to_write(given: object) -> str:
    return (
        "contrast must be (column, test level, reference level), such as "
        f"{hints.argument('contrast', ('tissue', 'tumor', 'normal'))}, a column of numbers, or coefficients "
        f"of {hints.argument('design')}, not {hints.literal(given)}."
    )


def several(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if pd.api.types.is_list_like(value) else [value]


def _contrast(name: str, given: object) -> Contrast:
    if isinstance(given, str):
        return Combination(name, given)
    parts = several(given)
    is_ordered = pd.api.types.is_list_like(given) and not isinstance(given, Set | Mapping)
    if is_ordered and parts and all(isinstance(part, Real) and np.isfinite(float(part)) for part in parts):
        weights = list(map(float, parts))
        if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
            return Combination(name, dict(zip(map(str, given.index), weights, strict=True)))
        return Combination(name, weights)
    if len(parts) != 3 or not is_ordered:
        raise InputError(how_to_write(given))
    test, reference = (tuple(map(as_level, several(side))) for side in parts[1:])
    if not test or not reference or set(test) & set(reference):
        raise InputError(
            f"The contrast needs a test level and a different reference level, not {hints.literal(given)}."
        )
    return Groups(name, parts[0], test, reference)
