"""Each gene's change in each study as the tests see it: less any shift that all of a study's genes share."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pydes.stats.student import approximate_z, implied_df, usable_errors

_FEWEST_GENES = 200  # in a smaller panel most genes may truly change
_NEGLIGIBLE_SHIFT = 0.2  # as a share of the spread of the study's statistics
_MAD_TO_SD = 1.4826
_ROUNDS = 6
_GENES_A_LEVEL, _MOST_LEVELS = 1000, 20


@dataclass(frozen=True)
class Changes:
    """Genes x studies, with NaN for "not measured".

    Attributes
    ----------
    effects, errors
        Log2 fold changes and their errors. A study without effects has its z-scores here, with errors of 1.
    up, down
        The z-scores of "the effect is above `min_effect`" and of "it is below minus that".
    has_effects, shifts, df
        By study: whether its effects are known, their typical shift, and its errors' degrees of freedom.
    """

    z: np.ndarray
    effects: np.ndarray
    errors: np.ndarray
    up: np.ndarray
    down: np.ndarray
    has_effects: np.ndarray
    shifts: np.ndarray
    df: np.ndarray

    @classmethod
    def from_scores(
        cls,
        z: np.ndarray,
        effects: np.ndarray,
        errors: np.ndarray,
        center: bool,
        min_effect: float,
        expression: np.ndarray | None = None,
    ) -> Self:
        errors = usable_errors(z, effects, errors)
        has_effects = ~np.isnan(effects + errors + z).all(axis=0)
        effects, errors = np.where(has_effects, effects, z), np.where(has_effects, errors, 1.0)
        errors = np.where(np.isnan(z + effects), np.nan, errors)
        shifts = np.array(
            [_shift(*study) if center else 0.0 for study in zip(effects.T, errors.T, strict=True)]
        )
        df = implied_df(z, effects / errors)
        if not (min_effect or shifts.any()):
            return cls(z, effects, errors, z, -z, has_effects, shifts, df)

        offsets = z - approximate_z(effects / errors, df)

        def z_beyond(value: np.ndarray) -> np.ndarray:
            moved = offsets + approximate_z((effects - value) / errors, df)
            return np.where((value == 0) | np.isnan(moved), z, moved)

        by_gene = np.zeros_like(effects)
        for study in np.flatnonzero(shifts):
            by_gene[:, study] = _shift_by_level(
                effects[:, study], errors[:, study], expression, shifts[study]
            )
        centred = z_beyond(by_gene)
        up = z_beyond(by_gene + min_effect) if min_effect else centred
        down = -z_beyond(by_gene - min_effect) if min_effect else -centred
        return cls(centred, effects - by_gene, errors, up, down, has_effects, shifts, df)


def _shift(effects: np.ndarray, errors: np.ndarray, negligible: float = _NEGLIGIBLE_SHIFT) -> float:
    """The most common effect. Unlike the median, it is not moved by many genes that truly go one way."""
    known = errors > 0
    if known.sum() < _FEWEST_GENES:
        return 0.0
    effects, errors = effects[known], errors[known]
    shift, typical_error = _median(effects), _median(errors)
    spread = max(_MAD_TO_SD * _median(np.abs(effects - shift) / errors), 1.0)
    # Genes that seem far more precise than most are often merely silent, and must not decide.
    precisions = np.maximum(errors, typical_error) ** -2
    for _ in range(_ROUNDS):
        weights = precisions * np.exp(-0.5 * ((effects - shift) / (spread * errors)) ** 2)
        shift = float(weights @ effects / weights.sum())
    return shift if abs(shift) > negligible * spread * typical_error else 0.0


def _shift_by_level(
    effects: np.ndarray, errors: np.ndarray, expression: np.ndarray | None, shift: float
) -> np.ndarray | float:
    """A logarithm's offset damps the shift in faint genes. Without expression, errors tell which they are."""
    levels = errors if expression is None or np.isnan(expression[errors > 0]).any() else expression
    known = np.flatnonzero(errors > 0)
    known = known[np.argsort(levels[known])]
    if len(known) < 2 * _GENES_A_LEVEL or levels[known[0]] == levels[known[-1]]:
        return shift
    bins = np.array_split(known, min(len(known) // _GENES_A_LEVEL, _MOST_LEVELS))
    shifts = [_shift(effects[it], errors[it], negligible=0) for it in bins]
    return np.interp(levels, [_median(levels[it]) for it in bins], shifts)


def _median(values: np.ndarray) -> float:
    ordered = np.sort(values)  # NumPy sorts faster than it selects
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2
