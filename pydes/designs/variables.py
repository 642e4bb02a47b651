"""A formula's variable: a column, or a call such as ns(age, df = 3).

A formula may come from a file, so a call is never handed to Python. It is worked out here, from arithmetic
and the functions of `_FUNCTIONS`, in R's spelling or in formulaic's.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd

from pydes.designs.factors import as_level, as_numbers
from pydes.errors import InputError, listing

Values: TypeAlias = np.ndarray | pd.Categorical
"""Levels, a number a sample, or samples x columns."""

QUOTED = r"""`[^`]*`|"[^"]*"|'[^']*'"""
_WORD = re.compile(
    rf"{QUOTED}|\d+\.?\d*(?:[eE][-+]?\d+)?L?\b|\.\d+|\^|(?P<name>[\w.]+)(?P<role>\s*(?:\(|=(?!=)))?"
)
_PACKAGE = re.compile(r"\b(?:splines|stats|base)::")
_CONSTANTS = {"TRUE": "True", "FALSE": "False", "True": "True", "False": "False"}


class Variable(NamedTuple):
    """`name` is what the user calls it. In `code`, the nth of its `columns` is ``_n``."""

    name: str
    columns: tuple[str, ...]
    code: str = ""

    @classmethod
    def of_column(cls, column: str) -> Self:
        return cls(column, (column,))

    @classmethod
    def of_call(cls, text: str) -> Self:
        columns: dict[str, str] = {}

        def in_python(word: re.Match[str]) -> str:
            if word["role"]:
                return re.sub(r"^(np|numpy)\.", "", word["name"]).replace(".", "_") + word["role"]
            if word[0] in _CONSTANTS:
                return _CONSTANTS[word[0]]
            if word["name"] or word[0].startswith("`"):
                return columns.setdefault(word[0].strip("`"), f"_{len(columns)}")
            return "**" if word[0] == "^" else word[0].removesuffix("L")

        code = _WORD.sub(in_python, without_packages(text))
        if not code.startswith(tuple(f"{name}(" for name in _FUNCTIONS)):
            return cls.of_column(text)  # as in "weight(kg)"
        return cls(text, tuple(columns), code)

    @property
    def makes_levels(self) -> bool:
        return self.code.startswith(("factor(", "as_factor(", "C(", "relevel("))

    def values(self, columns: Mapping[str, Values]) -> Values:
        known = {f"_{position}": columns[name] for position, name in enumerate(self.columns)}
        if not self.code:
            return known["_0"]
        try:
            with np.errstate(all="ignore"):
                values = _evaluate(ast.parse(self.code, mode="eval").body, known)
            if len(values) != len(known["_0"]):
                raise ValueError("it needs one value a sample")
        except (SyntaxError, TypeError, ValueError, LookupError, RecursionError) as error:
            raise InputError(
                f"{self.name} cannot be worked out ({error}). Put its values in a column of the sample sheet."
            ) from None
        if isinstance(values, pd.Categorical) or values.dtype == bool:
            return _factor(values)
        if not np.isfinite(values).all():
            raise InputError(
                f"{self.name} is not a finite number for every value of {listing(self.columns)}."
            )
        return values


def without_packages(text: str) -> str:
    return _PACKAGE.sub("", text)


def _evaluate(node: ast.expr, known: Mapping[str, Values]) -> Any:
    def numbers(part: ast.expr) -> np.ndarray:
        return as_numbers(_evaluate(part, known))

    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return known[name]
        case ast.List(parts) | ast.Tuple(parts):
            return [_evaluate(part, known) for part in parts]
        case ast.UnaryOp(sign, part) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](numbers(part))
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [ast.Constant(str(level))]):
            levels = np.char.lower(np.asarray(_evaluate(left, known), str))
            return _OPERATORS[type(test)](levels, as_level(level).lower())
        case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](numbers(left), numbers(right))
        case ast.Call(ast.Name(name), parts, keywords):
            if name not in _FUNCTIONS:
                raise ValueError(f"{name} is not a function that pydes knows")
            named = {str(keyword.arg): _evaluate(keyword.value, known) for keyword in keywords}
            return _FUNCTIONS[name](*(_evaluate(part, known) for part in parts), **named)
    raise ValueError("it is not plain arithmetic")


def _factor(values: Values, levels: list[object] | None = None) -> pd.Categorical:
    factor: pd.Categorical = pd.Categorical(values).rename_categories(as_level)
    if levels is None:
        return factor
    if sorted(listed := list(map(as_level, levels))) != sorted(factor.categories):
        raise ValueError(f"its levels are {listing(factor.categories, 20)}")
    return factor.reorder_categories(listed)


def _relevel(values: Values, ref: object = None, levels: list[object] | None = None) -> pd.Categorical:
    factor = _factor(values, levels)
    if ref is None:
        return factor
    return _factor(factor, [ref, *(level for level in factor.categories if level != as_level(ref))])


def _size(count: Any, values: np.ndarray) -> int:
    if not 1 <= count < len(np.unique(values)):
        raise ValueError(f"{len(np.unique(values))} different values cannot give {count} columns")
    return int(count)


def _natural_spline(values: Values, df: int = 1, knots: Any = None) -> np.ndarray:
    """R's ns: the cubic B-splines without the first, turned to have no curvature at either end."""
    from scipy.interpolate import BSpline

    x = as_numbers(values)
    inner = np.quantile(x, np.linspace(0, 1, _size(df, x) + 1)[1:-1]) if knots is None else np.ravel(knots)
    ends = [x.min(), x.max()]
    splines = BSpline(np.sort(np.r_[ends * 4, inner]), np.eye(len(inner) + 4)[:, 1:], 3)
    return splines(x) @ np.linalg.qr(splines(ends, 2).T, mode="complete").Q[:, 2:]


def _basis(name: str, size: str) -> Callable[..., np.ndarray]:
    """One of formulaic's. `size` is the argument that sets its number of columns."""

    def basis(values: Values, count: int | None = None, **options: Any) -> np.ndarray:
        from formulaic.transforms import TRANSFORMS

        x = as_numbers(values)
        if (count := options.pop(size, count)) is not None:
            options[size] = _size(count, x)
        columns = TRANSFORMS[name](x, **options, _state={})
        return np.column_stack(list(columns.values())) if isinstance(columns, dict) else np.asarray(columns)

    return basis


def _scale(values: Values, center: bool = True, scale: bool = True) -> np.ndarray:
    x = as_numbers(values) - (as_numbers(values).mean() if center else 0)
    return x / (np.sqrt(x @ x / (len(x) - 1)) or 1) if scale else x


def _of_numbers(function: Callable[[np.ndarray], np.ndarray]) -> Callable[[Values], np.ndarray]:
    return lambda values: function(as_numbers(values))


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: _of_numbers(getattr(np, name))
        for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
    },
    **dict.fromkeys(["factor", "as_factor"], _factor),
    **dict.fromkeys(["C", "relevel"], _relevel),
    **dict.fromkeys(["I", "Treatment", "contr_treatment"], lambda values: values),
    "as_numeric": as_numbers,
    "c": lambda *parts: list(parts),
    "scale": _scale,
    "center": lambda values: _scale(values, scale=False),
    "ns": _natural_spline,
    "bs": _basis("bs", "df"),
    "cr": _basis("cr", "df"),
    "poly": _basis("poly", "degree"),
}
