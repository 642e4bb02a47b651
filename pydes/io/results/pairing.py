"""What the numbers say of which columns belong to one test, where their names leave it open."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pydes.spelling import column_key

ALIKE, SAME_TEST = 0.8, 0.98  # rank correlations
_RELATED, _NEARLY_AS_CLOSE = 0.25, 0.7
_FEWEST_NEAR_NULL = 100


def numbers(table: pd.DataFrame, at: int) -> pd.Series:
    """A column's numbers on some thousands of its rows."""
    return pd.to_numeric(table.iloc[:: 1 + len(table) // 5000, at], errors="coerce").astype(float)


def likeness(first: pd.Series, second: pd.Series) -> float:
    """The size of their rank correlation, or 0 if there is none."""
    pair = pd.DataFrame(np.column_stack([first, second]))
    return float(np.nan_to_num(abs(pair.corr("spearman").to_numpy()[0, 1])))


def follows(table: pd.DataFrame, first: int, second: int) -> float:
    """How alike two columns rank the rows, by their sizes."""
    return likeness(numbers(table, first).abs(), numbers(table, second).abs())


def log_effect(table: pd.DataFrame, at: int) -> pd.Series:
    effect = numbers(table, at)
    return effect if (effect < 0).any() else np.log2(effect.where(effect > 0))


def own_effect(table: pd.DataFrame, pvalues: int, candidates: Sequence[int]) -> int | None:
    """The effect that a test is of: the two vanish together, gene by gene. Another tool's only comes near."""
    written = numbers(table, pvalues).abs()
    evidence = written if written.max() > 1 else 1 - written  # as -log10 p, or as p
    order = evidence[evidence > 0].sort_values()
    near_null = order.iloc[: max(_FEWEST_NEAR_NULL, len(order) // 10)]
    sizes = {at: log_effect(table, at).abs() for at in candidates}
    closeness = {at: likeness(near_null, size[near_null.index]) for at, size in sizes.items()}
    fitting = [at for at in candidates if closeness[at] > _RELATED]
    fitting = [at for at in fitting if re.search("log|lfc", column_key(table.columns[at]))] or fitting
    # An effect that another exceeds in nearly every row is its shrunken copy.
    whole = [at for at in fitting if all((sizes[at] < sizes[other]).mean() < ALIKE for other in fitting)]
    enough = _NEARLY_AS_CLOSE * max((closeness[at] for at in whole), default=0)
    closest = [at for at in whole if closeness[at] > enough]
    return min(closest, key=lambda at: (at > pvalues, abs(at - pvalues)), default=None)
