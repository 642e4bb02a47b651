"""The M-step of the two-level mixture, and EM with Anderson's (1965) acceleration."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from pydes.paper.expectation import Expectation
from pydes.paper.parameters import Parameters

EStep = Callable[[Parameters], Expectation]

_REMEMBERED = 11  # steps
_FIRST_REACH, _AFTER_SUCCESS, _AFTER_FAILURE = 2.0, 1.5, 1 / 8
_NO_GENES = 1e-20  # added to counts, so that an empty class has a logarithm
_ROUNDING = float(np.finfo(np.float32).eps)  # a fit's E-steps are in single precision
_SIGNS = np.array([1.0, -1.0])  # of up and down


class Bounds(NamedTuple):
    """On the up and down components.

    Up may put no more of its genes below −`far_side` than the null does, and down likewise. That is,
    sd ≤ 1 + |mean| / `far_side`, which at 0 is no bound.
    """

    least_mean: float
    least_sd: float
    far_side: float


class Step(NamedTuple):
    """One E-step and M-step. Its vectors are laid out by `_to_point`."""

    log_ratio: float
    """The log-likelihood at the start, less that of all genes being null."""
    rounding: float
    """How far that may be off."""
    start: np.ndarray
    move: np.ndarray
    information: np.ndarray
    """What the genes would tell of each parameter if their states were known: 1 / its standard error²."""
    end: Parameters

    @property
    def gain(self) -> float:
        """A step gains about its squared length in standard errors, which rounding hardly blurs."""
        return float(self.information @ self.move**2)


def climb(expect: EStep, start: Parameters, bounds: Bounds) -> Iterator[Step]:
    """Yield the latest good step after each pass over the genes, without end.

    EM creeps, so each pass leaps `reach` steps ahead. A leap that lowers the likelihood is taken back.
    """
    latest = step(expect, _from_point(_to_point(start), bounds), bounds)
    history, reach = deque([latest], _REMEMBERED), _FIRST_REACH
    while True:
        yield latest
        leap = step(expect, _from_point(_ahead(history, reach), bounds), bounds)
        if leap.log_ratio >= latest.log_ratio - latest.rounding:
            latest, reach = leap, reach * _AFTER_SUCCESS
        else:
            yield latest
            latest, reach = step(expect, latest.end, bounds), max(reach * _AFTER_FAILURE, 1)
        history.append(latest)


def step(expect: EStep, parameters: Parameters, bounds: Bounds) -> Step:
    expected = expect(parameters)
    start, end = _to_point(parameters), _maximise(expected, bounds)
    of_means = expected.moments[:, :, 0] / end.variances
    of_states = np.repeat(4 * expected.states.sum(axis=1, keepdims=True), 3, axis=1)
    information = np.append(
        np.full(4, 4 * expected.classes.sum()), np.hstack([of_states, of_means, 2 * of_means])
    )
    rounding = _ROUNDING * (expected.classes.sum() * len(end.states) + abs(expected.log_ratio))
    return Step(expected.log_ratio, rounding, start, _to_point(end) - start, information, end)


def _ahead(history: deque[Step], reach: float) -> np.ndarray:
    """Where about `reach` more steps would lead, if a step's move is linear in its start.

    Along the directions already travelled, the leap is `reach` times the move that EM would make from
    where it lands. Across them it is one plain step.
    """
    latest = history[-1]
    travelled = np.diff([past.start for past in history], axis=0)
    slowing = travelled / reach - np.diff([past.move for past in history], axis=0)
    along = travelled * latest.information
    amounts = np.linalg.lstsq(along @ slowing.T, along @ latest.move, rcond=1e-12)[0]
    return latest.start + latest.move + amounts @ (travelled - slowing)


def _maximise(expected: Expectation, bounds: Bounds) -> Parameters:
    counts, totals, squares = expected.moments.transpose(2, 0, 1)
    counts = counts + _NO_GENES
    sizes, sds = _best_components(_SIGNS * totals / counts, squares / counts, bounds)
    return Parameters(_shares(expected.classes), _shares(expected.states), _SIGNS * sizes, sds**2)


def _best_components(
    average: np.ndarray, mean_square: np.ndarray, bounds: Bounds
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest means and sds within bounds, for values with these moments, taken as going up.

    In 1/sd and mean/sd the problem is convex, so if the far side's bound is broken, the optimum lies on it.
    """
    variance, far = np.maximum(mean_square - average**2, 0), bounds.far_side
    mean = np.maximum(average, bounds.least_mean)
    sd = np.maximum(np.sqrt(variance + (mean - average) ** 2), bounds.least_sd)
    if np.any(too_wide := mean < far * (sd - 1)):
        gap = average + far
        on_bound = (np.sqrt((far * gap) ** 2 + 4 * (variance + gap**2)) - far * gap) / 2
        sd = np.where(too_wide, np.maximum(on_bound, 1 + bounds.least_mean / far), sd)
    return np.where(too_wide, far * (sd - 1), mean), sd


def _shares(counts: np.ndarray) -> np.ndarray:
    counts = counts + _NO_GENES
    return counts / counts.sum(axis=-1, keepdims=True)


def _to_point(parameters: Parameters) -> np.ndarray:
    """√classes, then each study's √states, means and sds. On square roots, a leap past zero does no harm."""
    studies = np.hstack([np.sqrt(parameters.states), parameters.means, np.sqrt(parameters.variances)])
    return np.append(np.sqrt(parameters.classes), studies)


def _from_point(point: np.ndarray, bounds: Bounds) -> Parameters:
    """With the shares made to add up to 1, and the components brought within bounds."""
    studies = point[4:].reshape(-1, 7)
    states, means, sds = studies[:, :3], studies[:, 3:5], np.maximum(np.abs(studies[:, 5:]), bounds.least_sd)
    sizes = np.maximum(_SIGNS * means, np.maximum(bounds.least_mean, bounds.far_side * (sds - 1)))
    return Parameters(_shares(point[:4] ** 2), _shares(states**2), _SIGNS * sizes, sds**2)
