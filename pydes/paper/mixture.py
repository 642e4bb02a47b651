"""Fits the two-level mixture to z-scores."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pydes import progress
from pydes.paper import em
from pydes.paper.expectation import expectation, log_likelihood, to_blocks
from pydes.paper.parameters import Parameters
from pydes.paper.posterior import expected_share
from pydes.parallel import one_blas_thread
from pydes.stats.events import Event

TOLERANCE = 1e-4  # on the log-likelihood, as in the paper
MAX_PASSES = 10_000
# Unbounded, a large study's up component grows so wide that it takes in genes that clearly go down.
CONSTRAINED = em.Bounds(least_mean=1.0, least_sd=1.0, far_side=3.0)
# Even the paper's model needs a floor, or a component collapses on the pile of equal permutation z-scores.
UNCONSTRAINED = em.Bounds(least_mean=0.0, least_sd=0.5, far_side=0.0)
_RARE = 0.01  # a share of discordant genes
_MOST_OPPOSED = 20  # genes
_CLEARLY_BETTER = 0.1  # in log-likelihood


@dataclass(frozen=True)
class Fit:
    parameters: Parameters
    log_likelihood: float
    n_iter: int
    converged: bool


class Summit(NamedTuple):
    """Where EM stopped. `log_ratio` is the log-likelihood, less that of all genes being null."""

    parameters: Parameters
    log_ratio: float
    n_passes: int
    converged: bool


def fit_mixture(z: np.ndarray, constrain: bool = True) -> Fit:
    """Fit genes x studies z-scores, with NaN for "not measured". `n_iter` counts passes over the genes.

    The fit runs on a canonical arrangement of the data. Acceleration magnifies rounding, so only then is
    the answer the same for any order of genes and studies, and for either direction of the contrast.
    """
    single = z.T.astype(np.float32, order="C")  # halves the time of a pass
    sign, studies, genes = _arrangement(single)
    arranged = (single[studies].take(genes, axis=1) * sign).T
    with one_blas_thread():
        summit = fit_as_arranged(arranged, partial(expectation, list(to_blocks(arranged))), constrain)
    parameters = summit.parameters.of_studies(np.argsort(studies))
    parameters = parameters if sign > 0 else parameters.mirrored()
    return Fit(parameters, log_likelihood(z, parameters), summit.n_passes, summit.converged)


def _arrangement(by_study: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """A sign, an order of studies and an order of genes that depend on the values alone."""
    filled = np.where(np.isnan(by_study), 0, by_study)
    # Whole numbers add up alike in any order.
    skews = np.array([np.rint(z * np.abs(z) * 2**12).sum(dtype=float) for z in filled])
    sign = -1 if skews.sum() < 0 else 1
    studies = np.argsort(skews * sign, kind="stable")
    keys = sum(
        filled[study].astype(float) * (sign * np.sqrt(place + 2)) for place, study in enumerate(studies)
    )
    return sign, studies, np.argsort(keys)


def fit_as_arranged(z: np.ndarray, expect: em.EStep, constrain: bool, tolerance: float = TOLERANCE) -> Summit:
    """The fit to `z`, whose E-step is `expect`.

    Where discordant genes are rare, the independent class can settle on null genes and lose them. Then there
    is a second start.
    """
    bounds = CONSTRAINED if constrain else UNCONSTRAINED
    start = starting_point(np.nanmean(z**2, axis=0).astype(float))
    first = _converge(expect, start, bounds, tolerance)
    if not first.converged or expected_share(first.parameters, Event()) >= _RARE:
        return first
    second = _converge(expect, _start_at_the_most_opposed(z, start), bounds, tolerance)
    best = second if second.log_ratio > first.log_ratio + _CLEARLY_BETTER else first
    return best._replace(n_passes=first.n_passes + second.n_passes)


def starting_point(mean_squares: np.ndarray) -> Parameters:
    """Symmetric, with up and down placed on each study's tails."""
    spread = np.maximum(np.sqrt(mean_squares), 1.5)[:, None]
    return Parameters(
        classes=np.array([0.3, 0.1, 0.1, 0.5]),
        states=np.tile([0.5, 0.25, 0.25], (len(spread), 1)),
        means=1.3 * spread * np.array([1.0, -1.0]),
        variances=np.tile(0.5 * spread**2, 2),
    )


def _start_at_the_most_opposed(z: np.ndarray, start: Parameters) -> Parameters:
    """A small independent class, shaped like the genes that go most clearly both ways."""
    filled = np.nan_to_num(z)
    opposed = filled[np.argsort(np.minimum(filled.max(axis=1), -filled.min(axis=1)))[-_MOST_OPPOSED:]]
    counts = 1 + np.stack([np.abs(opposed) <= 1, opposed > 1, opposed < -1], axis=2).sum(axis=0)
    states = counts / counts.sum(axis=1, keepdims=True)
    return replace(start, classes=np.array([0.79, 0.1, 0.1, 0.01]), states=states)


def _converge(expect: em.EStep, start: Parameters, bounds: em.Bounds, tolerance: float) -> Summit:
    steps, n_passes = em.climb(expect, start, bounds), 1
    with progress.step("Fitting the mixture") as advance:
        while (latest := next(steps)).gain >= tolerance and n_passes < MAX_PASSES:
            n_passes += 1
            advance()
    return Summit(latest.end, latest.log_ratio, n_passes, latest.gain < tolerance)
