"""A model's terms, read from a formula such as "~ batch + sex * dose", from names, or from a table."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.variables import QUOTED, Variable
from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.spelling import clean_labels, find_column

MATRIX_COLUMN = "design."  # begins the name under which a sample sheet holds a column of a design matrix

_RANDOM_EFFECT = re.compile(r"\+?\s*\(\s*1\s*\|\s*(`[^`]*`|[\w.]+)\s*\)")
_NAME = re.compile(r"`[^`]*`|%in%|(?:\w+::)?[\w.]+")

Term = tuple[Variable, ...]
"""One variable, or the interaction of several. The intercept has none."""


@dataclass(frozen=True, eq=False)
class Formula:
    """The right side of a model.

    Attributes
    ----------
    block
        The column of a random effect, written ``(1 | donor)``.
    table
        Samples x columns, where the formula stands for a matrix.
    outside
        Variables of R's workspace, which serve where the sample sheet has no column of the name.
    """

    terms: tuple[Term, ...] = ((),)
    block: str | None = None
    table: pd.DataFrame | None = None
    outside: Mapping[str, pd.DataFrame | pd.Series] = field(default_factory=dict)

    @classmethod
    def of_columns(cls, names: Iterable[str]) -> Self:
        return cls(((), *((Variable.of_column(name),) for name in names)))

    @classmethod
    def of_matrix(cls, matrix: pd.DataFrame) -> Self:
        """Every column is a term, whether or not it has a name. No intercept is added."""
        try:
            table = matrix.astype(float)
        except (TypeError, ValueError):
            raise InputError(
                "A matrix of terms holds only numbers. For levels, name columns in a formula."
            ) from None
        names = _coefficient_names(table.columns)
        table = table.where(np.isfinite(table)).set_axis([MATRIX_COLUMN + name for name in names], axis=1)
        terms: list[Term] = [(_named(column),) for column in table.columns]
        if names[0] in ("(Intercept)", "Intercept") and table.iloc[:, 0].eq(1).all():
            table, terms[0] = table.iloc[:, 1:], ()
        return cls(tuple(terms), table=table)

    @classmethod
    def parse(cls, text: str) -> Self:
        from formulaic import SimpleFormula
        from formulaic.errors import FormulaicError
        from formulaic.parser import DefaultFormulaParser

        right = text.lstrip().removeprefix("~")
        block = _RANDOM_EFFECT.search(right)
        variables: dict[Variable, str] = {}
        # The parser sees only the algebra, with a number for each variable.
        algebra = "".join(
            variables.setdefault(piece, f"v{len(variables)}") if isinstance(piece, Variable) else piece
            for piece in _pieces(right.replace(block[0], "") if block else right)
        )
        try:
            parsed = SimpleFormula(DefaultFormulaParser(feature_flags=set()).get_terms(algebra).root)
            named = {name: variable for variable, name in variables.items()}
            terms = [tuple(named[part.expr] for part in term.factors if term.degree) for term in parsed]
        except (FormulaicError, SyntaxError, KeyError, AttributeError):
            raise InputError(
                f"The formula {text!r} cannot be read. Join the names of columns with +, : or *."
            ) from None
        return cls(tuple(terms), block[1].strip("`") if block else None)

    def __str__(self) -> str:
        names = [term_name(term) for term in self.terms if term]
        return "~ " + (" + ".join(names if () in self.terms else ["0", *names]) or "1")

    @property
    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for variable in self.variables for column in variable.columns))

    def with_terms(self, terms: Iterable[Term]) -> Self:
        """Each once, and main effects before interactions."""
        return replace(self, terms=tuple(sorted(dict.fromkeys(terms), key=len)))

    def joined(
        self, sheet: pd.DataFrame, source: str, notes: Notes, *, in_order: bool = True
    ) -> pd.DataFrame:
        """The sheet with the columns that came with the formula."""
        tables = [] if self.table is None else [self.table]
        for name, values in self.outside.items():
            if not sheet_columns(sheet, name):
                labels = (
                    [name] if values.ndim == 1 else [f"{name}[{at + 1}]" for at in range(values.shape[1])]
                )
                tables.append(pd.DataFrame(values).set_axis(labels, axis=1))
        for table in tables:
            kept = sheet.loc[:, ~sheet.columns.isin(table.columns)]
            sheet = pd.concat([kept, _aligned(table, sheet.index, in_order, source, notes)], axis=1)
        return sheet


def _aligned(
    table: pd.DataFrame, samples: pd.Index, in_order: bool, source: str, notes: Notes
) -> pd.DataFrame:
    """Rows go by their names. Numbered ones go by position, if the sheet was `in_order` with the data."""
    rows, names = clean_labels(table.index), clean_labels(samples)
    is_numbered = rows.str.isdigit().all()
    are_names = rows.is_unique and (set(rows) == set(names) if is_numbered else names.isin(rows).any())
    # Where the samples are numbered too, rows 1, 2, 3 may be their names or may only count them.
    may_count = is_numbered and rows.tolist() in (
        [str(at + start) for at in range(len(rows))] for start in (0, 1)
    )
    if are_names and not may_count:
        return table.set_axis(rows).reindex(names).set_axis(samples)
    if is_numbered and len(rows) == len(names):
        if not in_order or (are_names and not rows.equals(names)):
            raise InputError(
                f"The model's rows are only numbered, and the samples of {source} stand in another order "
                "than in the sample sheet or by number. Name each row after its sample, or put the data, the "
                "sheet and the model in one order."
            )
        notes.add("assumed", "The model's rows have no sample names, and are taken in the order of the data.")
        return table.set_axis(samples)
    raise InputError(
        f"{source} has {len(names)} samples, such as {names[0]!r}, but the model has {len(rows)} rows, "
        f"such as {listing(rows[:1])}. Name each row after its sample, once."
    )


def as_formula(given: object, argument: str) -> Formula:
    if isinstance(given, Formula):
        return given
    if is_formula(given):
        return Formula.parse(str(given))
    if isinstance(given, pd.DataFrame | np.ndarray) and given.ndim == 2 and given.size:
        return Formula.of_matrix(pd.DataFrame(given))
    raise InputError(
        f"{hints.parameter(argument)} must be a formula, such as '~ batch + group', "
        "or a table of samples x coefficients."
    )


def _coefficient_names(columns: pd.Index) -> list[str]:
    """A name of its own for each column of a matrix: V3 for a third that has none, or repeats another's."""
    names = clean_labels([""] * len(columns) if isinstance(columns, pd.RangeIndex) else columns)
    distinct: list[str] = []
    for position, name in enumerate(names.str.replace("`", ""), 1):
        if not name or name in distinct:
            name = f"V{position}"
            while name in names:
                name += "_"
        distinct.append(name)
    return distinct


def term_name(term: Term) -> str:
    return ":".join(variable.name for variable in term)


def is_formula(text: object) -> bool:
    return isinstance(text, str) and bool(re.match(r"\s*~(?![/\\])", text))  # not a path, as ~/design.tsv is


def is_from_matrix(column: str) -> bool:
    return column.startswith(MATRIX_COLUMN)


def sheet_column(sheet: pd.DataFrame, name: str) -> pd.Series | None:
    position = find_column(sheet, name, "The sample sheet")
    return None if position is None else sheet.iloc[:, position]


def sheet_columns(sheet: pd.DataFrame, name: str) -> list[pd.Series]:
    """The column of that name, or else those of a matrix in the sheet: ``name[1]``, ``name[2]`` and so on."""
    if (column := sheet_column(sheet, name)) is not None:
        return [column]
    return [column for label, column in sheet.items() if str(label).startswith(f"{name}[")]


def _named(column: str) -> Variable:
    return Variable(column.removeprefix(MATRIX_COLUMN), (column,))


def _pieces(text: str) -> Iterator[str | Variable]:
    """The variables, and the operators and numbers between them."""
    start = 0
    while name := _NAME.search(text, start):
        yield text[start : name.start()]
        start = name.end()
        if name[0].isdigit() or name[0] == "%in%":
            yield name[0]
        elif text.startswith("(", start):
            start = _closing(text, start)
            yield Variable.of_call(text[name.start() : start])
        else:
            yield _named(name[0].strip("`"))
    yield text[start:]


def _closing(text: str, opening: int) -> int:
    """Where the parenthesis that opens at a position has closed."""
    depth = 0
    for mark in re.compile(rf"{QUOTED}|[()]").finditer(text, opening):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if not depth:
            return mark.end()
    return len(text)
