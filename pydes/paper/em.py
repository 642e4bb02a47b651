"""EM steps on a parameter point, accelerated by SQUAREM (Varadhan and Roland 2008).

All of it is compiled: with Python between the passes, the fits of a scan would queue for the GIL.
"""

from typing import NamedTuple

import numpy as np

from pydes.compiled import kernel
from pydes.paper.kernel import expectation
from pydes.paper.parameters import MEANS, SDS, log_terms

TOLERANCE = 1e-4  # on the log-likelihood, as in the paper
_SINGLE_ROUNDING = 5e-8  # of the log-likelihood in single precision, for each gene
_JUMP_GROWTH = 4.0
_NO_GENES = 1e-100


class Bounds(NamedTuple):
    """On the up and down components.

    Up may put no more of its genes below −`far_side` than the null does, and down likewise. That is,
    sd ≤ 1 + |mean| / `far_side`, which at 0 is no bound.
    """

    least_mean: float
    least_sd: float
    far_side: float


@kernel
def step(z: np.ndarray, n_genes: int, point: np.ndarray, bounds: Bounds) -> tuple[float, np.ndarray]:
    """The log-likelihood ratio of `point` against all-null, and the point after one E-step and M-step."""
    log_ratio, classes, states, moments = expectation(z, n_genes, *log_terms(point))
    updated = point.copy()
    for kind in range(4):
        updated[-1, kind] = np.sqrt(classes[kind])
    for study in range(len(states)):
        for state in range(3):
            updated[study, state] = np.sqrt(states[study, state])
        for side in range(2):
            weight, total, squares = moments[study, side]
            if weight > _NO_GENES:  # a component that has lost all its genes keeps its place
                sign = 1 - 2 * side
                mean, sd = _best_component(sign * total / weight, squares / weight, bounds)
                updated[study, MEANS + side], updated[study, SDS + side] = sign * mean, sd
    return log_ratio, _made_valid(updated, bounds)


@kernel
def climb(
    z: np.ndarray, n_genes: int, point: np.ndarray, bounds: Bounds, longest_jump: float, enough_passes: int
) -> tuple[np.ndarray, float, int, bool, float]:
    """Take two steps, jump along their path, and keep the jump only if it beats the first step. Repeat.

    Returns the point reached, its log-likelihood ratio, the passes made, whether it has converged, and the
    `longest_jump` to go on with.
    """
    point = _made_valid(point.copy(), bounds)
    log_ratio, once = step(z, n_genes, point, bounds)
    n_passes, tolerance = 1, max(TOLERANCE, _SINGLE_ROUNDING * n_genes if z.itemsize == 4 else 0.0)
    while True:
        after_one, twice = step(z, n_genes, once, bounds)
        n_passes += 1
        converged = after_one - log_ratio < tolerance
        if converged or n_passes >= enough_passes:
            return once, after_one, n_passes, converged, longest_jump

        landing, jump = _extrapolate(point, once, twice, longest_jump)
        point = step(z, n_genes, _made_valid(landing, bounds), bounds)[1]
        log_ratio, once = step(z, n_genes, point, bounds)
        n_passes += 2
        if not log_ratio >= after_one:
            point, longest_jump = twice, max(1.0, jump / _JUMP_GROWTH)
            log_ratio, once = step(z, n_genes, point, bounds)
            n_passes += 1
        elif jump == longest_jump:
            longest_jump *= _JUMP_GROWTH


@kernel
def _extrapolate(
    start: np.ndarray, middle: np.ndarray, end: np.ndarray, longest_jump: float
) -> tuple[np.ndarray, float]:
    velocity, curvature = middle - start, end - 2 * middle + start
    jump = min(max(_length(velocity.ravel()) / _length(curvature.ravel()), 1.0), longest_jump)
    return start + 2 * jump * velocity + jump * jump * curvature, jump


@kernel
def _made_valid(point: np.ndarray, bounds: Bounds) -> np.ndarray:
    """Make the shares of `point` add up to 1, and bring its components within bounds."""
    _normalise(point[-1, :4])
    for study in range(len(point) - 1):
        _normalise(point[study, :MEANS])
        for side in range(2):
            sign, sd = 1 - 2 * side, max(abs(point[study, SDS + side]), bounds.least_sd)
            mean = max(sign * point[study, MEANS + side], bounds.least_mean, bounds.far_side * (sd - 1))
            point[study, MEANS + side], point[study, SDS + side] = sign * mean, sd
    return point


@kernel
def _best_component(average: float, mean_square: float, bounds: Bounds) -> tuple[float, float]:
    """The likeliest mean and sd within bounds, for values with these moments, taken as going up.

    In 1/sd and mean/sd the problem is convex, so if the far side's bound is broken, the optimum lies on it.
    """
    variance, far = max(mean_square - average * average, 0.0), bounds.far_side
    mean = max(average, bounds.least_mean)
    sd = max(np.sqrt(variance + (mean - average) ** 2), bounds.least_sd)
    if mean >= far * (sd - 1):
        return mean, sd
    gap = average + far
    sd = (np.sqrt((far * gap) ** 2 + 4 * (variance + gap * gap)) - far * gap) / 2
    sd = max(sd, 1 + bounds.least_mean / far)
    return far * (sd - 1), sd


@kernel
def _normalise(roots: np.ndarray) -> None:
    for position in range(len(roots)):
        roots[position] = max(abs(roots[position]), np.sqrt(_NO_GENES))
    length = _length(roots)
    for position in range(len(roots)):
        roots[position] /= length


@kernel
def _length(vector: np.ndarray) -> float:
    squares = 0.0
    for value in vector:
        squares += value * value
    return max(np.sqrt(squares), 1e-150)
