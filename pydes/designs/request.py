"""What the user asked to compare: the contrasts, and the columns of studies, donors and covariates."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.factors import as_level, same_number
from pydes.designs.formula import Term, Variable, is_formula, parse_formula, term_name
from pydes.errors import InputError
from pydes.notes import Notes
from pydes.spelling import clean_label, column_key, find_column

Level: TypeAlias = str | float
ContrastLike: TypeAlias = Sequence[Level | Sequence[Level]]
Contrasts: TypeAlias = ContrastLike | Mapping[str, ContrastLike]


class Contrast(NamedTuple):
    """A column, and the levels of it that are compared. The name is empty for a lone contrast."""

    name: str
    column: str
    test: tuple[str, ...]
    reference: tuple[str, ...]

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


@dataclass(frozen=True)
class Request:
    """The contrasts and columns that the user named.

    Attributes
    ----------
    covariates
        As they were given: names, a formula, or None to leave them to each data set's own design.
    terms
        What to adjust for.
    """

    contrasts: tuple[Contrast, ...]
    study: str | None = None
    pair: str | None = None
    replicate: str | None = None
    covariates: list[str] | str | None = None
    terms: tuple[Term, ...] = ()

    @classmethod
    def parse(cls, contrast: Contrasts, covariates: Sequence[str] | None = (), **roles: str | None) -> Self:
        names = _several(covariates)
        if len(names) == 1 and is_formula(names[0]):
            given, terms = names[0], parse_formula(names[0])
        else:
            given, terms = None if covariates is None else names, tuple((Variable(it),) for it in names)
        request = cls(_contrasts(contrast), covariates=given, terms=terms, **roles)
        for role, name in request.columns():
            if not isinstance(name, str):
                raise InputError(f"{role} must be the name of a sample-sheet column, not {name!r}.")
        return request

    def roles(self) -> dict[str, str]:
        """The columns of studies, pairs and replicates, where they were named."""
        named = {"study": self.study, "pair": self.pair, "replicate": self.replicate}
        return {role: name for role, name in named.items() if name is not None}

    def columns(self) -> list[tuple[str, str]]:
        """Each role that is filled, with its column's name."""
        compared = [("contrast", it.column) for it in self.contrasts]
        adjusted = [("covariate", it.column) for term in self.terms for it in term]
        return [*compared, *self.roles().items(), *adjusted]

    def column_names(self) -> list[str]:
        return [name for _, name in self.columns()]

    def options(self) -> dict[str, Any]:
        """As a result records them."""
        contrasts = {it.name: [it.column, list(it.test), list(it.reference)] for it in self.contrasts}
        named = {"study": self.study, "pair": self.pair, "replicate": self.replicate}
        return {"contrast": contrasts.get("", contrasts), **named, "covariates": self.covariates}

    def terms_for(self, contrast: Contrast, label: str, notes: Notes) -> list[Term]:
        """A formula may name the contrast too. Adjusting for that would change what is compared."""
        if isinstance(self.covariates, list):
            return list(self.terms)
        compared, study = column_key(contrast.column), column_key(self.study)
        keys = {term: {column_key(it.column) for it in term} for term in self.terms}
        crossed = [term_name(term) for term, it in keys.items() if compared in it and it - {compared, study}]
        message = (
            "Interactions with the contrast were left out, so an effect is the average over their levels. "
            f"To tell the levels apart, name their column as {hints.argument('study')}."
        )
        notes.add_if_any("dropped", message, crossed, study=label)
        return [term for term, it in keys.items() if compared not in it and it != {study}]

    def with_own_design(self, design: str | None, sheet: pd.DataFrame, label: str, notes: Notes) -> Self:
        """Take the terms of a data set's own formula, unless the call names donors or covariates."""
        if design is None or self.pair is not None or self.covariates is not None:
            return self
        advice = f"Put such a term in a column, and name it in {hints.argument('covariates')}."
        try:
            terms = parse_formula(design)
        except InputError:
            notes.add("warning", f"The object's design, {design}, cannot be read. {advice}", study=label)
            return self
        known = [it for it in terms if all(sheet_column(sheet, part.column) is not None for part in it)]
        message = f"Some terms of the object's design are not columns, and were not adjusted for. {advice}"
        notes.add_if_any("warning", message, [term_name(it) for it in terms if it not in known], study=label)
        if any(
            column_key(part.column) != column_key(self.contrasts[0].column) for it in known for part in it
        ):
            notes.add("assumed", f"Covariates come from the object's own design, {design}.", study=label)
        return replace(self, terms=tuple(known))


def sheet_column(sheet: pd.DataFrame, name: str) -> pd.Series | None:
    position = find_column(sheet, name, "The sample sheet")
    return None if position is None else sheet.iloc[:, position]


def _contrasts(contrast: Contrasts) -> tuple[Contrast, ...]:
    if not isinstance(contrast, Mapping) or not contrast:
        return (_contrast("", contrast),)
    names = [clean_label(name) for name in contrast]
    if not all(names) or len(set(names)) < len(names):
        raise InputError(f"Each contrast needs a name of its own, not {list(contrast)!r}.")
    return tuple(map(_contrast, names, contrast.values()))


def _contrast(name: str, contrast: object) -> Contrast:
    parts = _several(contrast)
    if len(parts) != 3 or isinstance(contrast, Set | Mapping):  # the order matters
        raise InputError(
            "contrast must be (column, test level, reference level), such as "
            f"{hints.argument('contrast', ('tissue', 'tumor', 'normal'))}, not {contrast!r}."
        )
    test, reference = (tuple(map(as_level, _several(side))) for side in parts[1:])
    if not test or not reference or set(test) & set(reference):
        raise InputError(
            f"The contrast needs a test level and a different reference level, not {contrast!r}."
        )
    return Contrast(name, parts[0], test, reference)


def _several(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if pd.api.types.is_list_like(value) else [value]
