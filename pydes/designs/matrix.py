"""A formula's design matrix for some samples, coded as R's model.matrix and formulaic code it."""

from collections.abc import Iterator, Mapping
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.formula import Formula, Term
from pydes.designs.variables import Values, Variable

_COLLINEAR = 1e-7  # a column is spent once this little of its length is left, as in R's lm


class Part(NamedTuple):
    """One column of one variable. `label` is its level or its number, and empty for a plain number."""

    variable: Variable
    values: np.ndarray
    label: str = ""
    has_reference: bool = False

    def spellings(self) -> list[str]:
        """The user's own comes first: ``group[T.B]``, ``group[B]`` or ``groupB``."""
        name, label = self.variable.name, self.label
        if not label:
            return [name]
        python = [f"{name}[T.{label}]", f"{name}[{label}]"]
        python, r = python if self.has_reference else python[::-1], [name + label]
        return r + python if hints.in_r() else python + r


class Coefficient(NamedTuple):
    """Its column is the product of its parts."""

    parts: tuple[Part, ...]

    @property
    def term(self) -> Term:
        return tuple(part.variable for part in self.parts)

    @property
    def name(self) -> str:
        return next(self.spellings())

    def spellings(self) -> Iterator[str]:
        if not self.parts:
            yield from ["(Intercept)", "Intercept"] if hints.in_r() else ["Intercept", "(Intercept)"]
            return
        for order in permutations(self.parts):
            yield from map(":".join, product(*(part.spellings() for part in order)))


class ModelMatrix(NamedTuple):
    """`values` is samples x `coefficients`. The `references` are the levels whose coefficient is zero."""

    values: np.ndarray
    coefficients: list[Coefficient]
    references: list[Coefficient]


def model_matrix(formula: Formula, values: Mapping[Variable, Values], n_samples: int) -> ModelMatrix:
    """A factor drops its first level wherever the earlier terms already hold the rest of its term."""
    coefficients, references = [], []
    has_baseline = () in formula.terms
    for position, term in enumerate(formula.terms):
        coded = []
        for variable in term:
            own, rest = values[variable], set(term) - {variable}
            if not isinstance(own, pd.Categorical):
                coded.append(_number_parts(variable, own))
                continue
            is_held = any(rest <= set(earlier) for earlier in formula.terms[:position])
            coded.append(_level_parts(variable, own, is_held if rest else has_baseline))
            if not rest and has_baseline and not _is_polynomial(own):
                references.append(Coefficient((Part(variable, np.zeros(n_samples), own.categories[0]),)))
            has_baseline |= not rest
        coefficients += [Coefficient(parts[::-1]) for parts in product(*coded[::-1])]
    matrix = np.ones((n_samples, len(coefficients)))
    for column, coefficient in zip(matrix.T, coefficients, strict=True):
        for part in coefficient.parts:
            column *= part.values
    return ModelMatrix(matrix, coefficients, references)


def _number_parts(variable: Variable, values: np.ndarray) -> list[Part]:
    if values.size == len(values):
        return [Part(variable, values.ravel())]
    return [Part(variable, column, str(number)) for number, column in enumerate(values.T, 1)]


def _is_polynomial(factor: pd.Categorical) -> bool:
    return bool(factor.ordered) and hints.in_r()


def _level_parts(variable: Variable, factor: pd.Categorical, has_reference: bool) -> list[Part]:
    if has_reference and _is_polynomial(factor):
        ranks = np.arange(len(factor.categories))
        trends, lengths = np.linalg.qr(np.vander(ranks - ranks.mean(), increasing=True))
        trends *= np.sign(lengths.diagonal())
        labels = [".L", ".Q", ".C", *(f"^{degree}" for degree in ranks[4:])]
        return [Part(variable, trends[factor.codes, degree], labels[degree - 1]) for degree in ranks[1:]]
    return [
        Part(variable, (factor.codes == code).astype(float), factor.categories[code], has_reference)
        for code in np.unique(factor.codes)
        if code or not has_reference
    ]


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """Gram-Schmidt on stacks x columns x samples. A column that adds nothing new becomes 0."""
    basis = np.zeros(columns.shape)
    for position in range(columns.shape[1]):
        column, earlier = columns[:, position, None], basis[:, :position]
        least = _COLLINEAR * np.linalg.norm(column, axis=2)
        for _ in range(2):  # the second pass removes the rounding errors of the first
            column = column - column @ earlier.swapaxes(1, 2) @ earlier
        length = np.linalg.norm(column, axis=2)
        basis[:, position] = column[:, 0] / np.where(length > least, length, np.inf)
    return basis


def independent(matrix: np.ndarray) -> np.ndarray:
    """Whether each column adds something to those before it."""
    return np.asarray(orthonormal(matrix.T[None])[0].any(axis=1))
