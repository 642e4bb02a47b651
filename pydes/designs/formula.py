"""Covariates as a model formula, such as "~ batch + sex:age". It is parsed, and never run as code."""

import re
from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes.designs.factors import as_covariate, as_factor
from pydes.errors import InputError
from pydes.notes import Notes

_FACTORS = ("factor", "as.factor", "C")
_TRANSFORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "sqrt": np.sqrt,
    "scale": np.positive,  # a covariate's origin and unit change nothing
}
_CALL = re.compile(r"([\w.]+)\((`[^`]+`|[\w.]+)\)")


class Variable(NamedTuple):
    """A column of the sample sheet, and the function that is applied to it, if any."""

    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function else self.column


Term = tuple[Variable, ...]
"""One variable, or the interaction of several."""


def term_name(term: Term) -> str:
    return ":".join(map(str, term))


def is_formula(text: object) -> bool:
    return isinstance(text, str) and text.lstrip().startswith("~")


def parse_formula(formula: str) -> tuple[Term, ...]:
    """The terms, without the intercept. A call that is not known passes for a column's name."""
    from formulaic import SimpleFormula
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    try:
        parsed = DefaultFormulaParser(feature_flags=set()).get_terms(formula.lstrip().removeprefix("~"))
        terms = [[it.expr for it in term.factors] for term in SimpleFormula(parsed.root) if term.degree]
    except (FormulaicError, SyntaxError):
        raise InputError(
            f"The formula {formula!r} cannot be read. Join the names of columns with +, : or *."
        ) from None
    return tuple(tuple(map(_variable, term)) for term in terms)


def _variable(text: str) -> Variable:
    call = _CALL.fullmatch(text)
    known = call and call[1] in (*_FACTORS, *_TRANSFORMS)
    return Variable(call[2].strip("`"), call[1]) if call and known else Variable(text)


def term_values(
    term: Term, columns: Sequence[pd.Series], notes: Notes
) -> dict[str, np.ndarray | pd.Categorical]:
    """A term as covariates, by name: its levels, its numbers, or its numbers within each of its levels."""
    name = term_name(term)
    parts = [_values(variable, column, notes) for variable, column in zip(term, columns, strict=True)]
    if len(parts) == 1:
        return {name: parts[0]}
    factors = [pd.Series(it, dtype=object) for it in parts if isinstance(it, pd.Categorical)]
    numbers = [it for it in parts if isinstance(it, np.ndarray)]
    product = np.prod(numbers, axis=0)
    if not factors:
        return {name: product}
    levels = pd.Categorical(reduce(lambda first, second: first.str.cat(second, sep=":"), factors))
    if not numbers:
        return {name: levels}
    product[levels.isna()] = np.nan
    return {f"{name} ({level})": product * (levels == level) for level in levels.categories}


def _values(variable: Variable, column: pd.Series, notes: Notes) -> np.ndarray | pd.Categorical:
    if variable.function in _FACTORS:
        return as_factor(column, notes)
    values = as_covariate(column, notes)
    if not variable.function:
        return values
    if isinstance(values, np.ndarray):
        with np.errstate(all="ignore"):
            transformed = _TRANSFORMS[variable.function](values)
        if np.array_equal(np.isfinite(transformed), np.isfinite(values)):
            return transformed
    raise InputError(
        f"The covariate {variable} is not a finite number for every value of {variable.column!r}."
    )
