"""From a contrast as it was written to its vector: a weight for each coefficient of a design matrix."""

import ast
import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.contrasts import Combination
from pydes.designs.formula import is_from_matrix
from pydes.designs.matrix import Coefficient, ModelMatrix, Part, independent
from pydes.designs.variables import Variable, without_packages
from pydes.errors import InputError, listing

_ARITHMETIC = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(?![\w.:\[])|[-+*/()]")


class Vector(NamedTuple):
    """`interactions` are the coefficients over which the effect is an average."""

    weights: np.ndarray
    interactions: list[Coefficient]


class NoSuchContrastError(InputError):
    """The model does not hold the contrast. The message is a clause, to which advice has to be added."""


def between_groups(matrix: ModelMatrix, samples: pd.DataFrame, compared: Collection[Variable]) -> Vector:
    """What the model says changes when the samples of both groups move from the reference to the test.

    `compared` are the variables made from the groups' column. Where the model has none, as a bare matrix has
    not, they are told by their values: each level has only one.
    """
    test, reference = samples["test"].to_numpy(), samples["reference"].to_numpy()
    _, first, level_of = np.unique(samples["level"].array.codes, return_index=True, return_inverse=True)

    def follows_level(part: Part) -> bool:
        is_eligible = part.variable in compared or not compared
        return (
            is_eligible
            and np.abs(part.values - part.values[first[level_of]]).max() <= 1e-9 * np.abs(part.values).max()
        )

    def step(values: np.ndarray) -> float:
        change = values[test].mean() - values[reference].mean()
        return float(change) if abs(change) > 1e-9 * np.abs(values).max() else 0.0

    # Each column is a function of the level times something else.
    of_level, others = np.ones(matrix.values.T.shape), np.ones(matrix.values.T.shape)
    for position, coefficient in enumerate(matrix.coefficients):
        for part in coefficient.parts:
            (of_level if follows_level(part) else others)[position] *= part.values
    steps = np.array(list(map(step, of_level)))
    if not steps.any():
        raise NoSuchContrastError("none of its coefficients is the difference between the groups")
    if not compared:
        _require_unconfounded(matrix, np.flatnonzero(steps), is_whole="study" not in samples)
        _find_products(matrix, np.flatnonzero(steps), of_level, others)
        steps = np.array(list(map(step, of_level)))
    others = others[:, test | reference]
    varying = np.flatnonzero((steps != 0) & (np.ptp(others, axis=1) > 0))
    return Vector(steps * others.mean(axis=1), [matrix.coefficients[position] for position in varying])


def _require_unconfounded(matrix: ModelMatrix, moved: np.ndarray, is_whole: bool) -> None:
    """A batch that follows the groups would pass for one of their own columns.

    In one study of several, the groups may well have a column each beside the intercept.
    """
    mains = [position for position in moved if ":" not in matrix.coefficients[position].name]
    intercept = np.flatnonzero(np.all(matrix.values == 1, axis=0))[: int(is_whole)]
    if not independent(matrix.values[:, [*intercept, *mains]]).all():
        names = listing(matrix.coefficients[position].name for position in mains)
        raise NoSuchContrastError(f"{names} all follow the groups, and cannot be told apart")


def _find_products(matrix: ModelMatrix, moved: np.ndarray, of_level: np.ndarray, others: np.ndarray) -> None:
    """Split the interactions of a bare matrix, which are products of two of its columns, in place."""
    names = [coefficient.name for coefficient in matrix.coefficients]
    varying = np.flatnonzero(np.ptp(others, axis=1) > 0)
    columns = matrix.values.T + 0.0  # -0.0 has other bytes than 0.0
    unsplit = {columns[position].tobytes(): position for position in varying}
    for main in moved:
        for other in varying:
            found = unsplit.get((columns[main] * columns[other] + 0.0).tobytes())
            if found is not None and found != other:
                of_level[found], others[found] = columns[main], columns[other]
                del unsplit[columns[found].tobytes()]
    main_names = {names[position] for position in moved}
    if nested := [names[at] for at in unsplit.values() if main_names & set(names[at].split(":"))]:
        raise NoSuchContrastError(f"the difference between the groups depends on {listing(nested)}")


def of_combination(matrix: ModelMatrix, contrast: Combination) -> Vector:
    written, names = contrast.written, _Names(matrix)
    if isinstance(written, str):
        weights = names.evaluate(written)
    elif isinstance(written, dict):
        weights = np.sum([weight * names.require(name) for name, weight in written.items() if weight], axis=0)
    elif len(written) == len(matrix.coefficients):
        weights = np.array(written)
    else:
        raise NoSuchContrastError(f"it has {len(matrix.coefficients)} coefficients, and not {len(written)}")
    if not np.any(weights):
        raise NoSuchContrastError("every weight is zero, as that of a reference level is")
    return Vector(weights, [])


def in_words(matrix: ModelMatrix, weights: np.ndarray) -> str:
    """As in "group[B] - 0.5 * group[A]"."""
    pieces = [
        f"{'-' if weight < 0 else '+'} {f'{abs(weight):.4g} * '.removeprefix('1 * ')}{coefficient.name}"
        for weight, coefficient in zip(weights, matrix.coefficients, strict=True)
        if weight
    ]
    return " ".join(sorted(pieces, key=lambda piece: piece[0] == "-")).removeprefix("+ ")


def unit_of(matrix: ModelMatrix, weights: np.ndarray) -> str:
    """The number of which the contrast is a slope, if each of its coefficients is one."""

    def is_number(part: Part) -> bool:
        is_coded = is_from_matrix(part.variable.columns[0]) and len(set(np.abs(part.values)) - {0}) == 1
        return not (part.label or is_coded)

    if np.count_nonzero(weights) == 1 and weights.sum() != 1:
        return ""
    slopes = [
        [part.variable.name for part in matrix.coefficients[position].parts if is_number(part)]
        for position in np.flatnonzero(weights)
    ]
    return " x ".join(name for name in slopes[0] if all(name in others for others in slopes))


class _Names:
    """A model's coefficients by every spelling. Names are only ever compared: none is parsed as code."""

    def __init__(self, matrix: ModelMatrix) -> None:
        self._size = len(matrix.coefficients)
        self._exact: dict[str, set[int]] = {}
        self._folded: dict[str, set[int]] = {}
        for position, coefficient in enumerate(matrix.coefficients + matrix.references):
            for spelling in map(_key, coefficient.spellings()):
                self._exact.setdefault(spelling, set()).add(position)
                self._folded.setdefault(spelling.casefold(), set()).add(position)

    def find(self, key: str) -> np.ndarray | None:
        if not (found := self._exact.get(key) or self._folded.get(key.casefold())):
            return None
        if len(found) > 1:
            raise NoSuchContrastError(f"several of its coefficients go by the name {key!r}")
        return (np.arange(self._size) == min(found)).astype(float)

    def require(self, name: str) -> np.ndarray:
        if (vector := self.find(_key(name))) is None:
            raise NoSuchContrastError(f"it has no coefficient {name!r}")
        return vector

    def evaluate(self, text: str) -> np.ndarray:
        if (whole := self.find(_key(text))) is not None:
            return whole
        rest, code, vectors = _key(text), "", []
        while rest:
            ends = [end.start() for end in re.finditer(r"[-+*/)]|$", rest)]
            end = next((end for end in ends[::-1] if self.find(rest[:end]) is not None), 0)
            sign = _ARITHMETIC.match(rest)
            if sign and sign.end() >= end:
                code, rest = code + sign[0], rest[sign.end() :]
            else:
                end = end or next((end for end in ends if end), len(rest))
                vectors.append(self.require(rest[:end]))
                code, rest = f"{code} _{len(vectors) - 1}", rest[end:]
        try:
            with np.errstate(all="raise"):
                weights = _linear(ast.parse(code.strip(), mode="eval").body, vectors)
            if np.ndim(weights):
                return np.asarray(weights)
        except (SyntaxError, ArithmeticError, RecursionError):
            pass
        example = hints.literal("(B + C) / 2 - A")
        raise InputError(f"The contrast {text!r} must be a weighted sum of coefficients, as {example} is.")


def _key(name: str) -> str:
    return re.sub(r"[\s`]", "", without_packages(name)).replace("'", '"')


def _linear(node: ast.expr, vectors: list[np.ndarray]) -> np.ndarray | float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.Name(name):
            return vectors[int(name[1:])]
        case ast.UnaryOp(sign, part):
            return (-1 if isinstance(sign, ast.USub) else 1) * _linear(part, vectors)
        case ast.BinOp(first, sign, second):
            left, right = _linear(first, vectors), _linear(second, vectors)
            match sign, np.ndim(left), np.ndim(right):
                case (ast.Add(), 0, 0) | (ast.Add(), 1, 1):
                    return left + right
                case (ast.Sub(), 0, 0) | (ast.Sub(), 1, 1):
                    return left - right
                case (ast.Mult(), 0, _) | (ast.Mult(), _, 0):
                    return left * right
                case (ast.Div(), _, 0):
                    return left / right
    raise SyntaxError
