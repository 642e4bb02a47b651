"""Fits the two-level mixture to z-scores."""

from dataclasses import dataclass, replace

import numpy as np

from pydes import progress
from pydes.paper import em
from pydes.paper.kernel import sums_of_squares, to_blocks
from pydes.paper.parameters import Parameters
from pydes.paper.posterior import expected_share
from pydes.stats.events import Event

MAX_PASSES = 10_000
# Unbounded, a large study's up component grows so wide that it takes in genes that clearly go down.
CONSTRAINED = em.Bounds(least_mean=1.0, least_sd=1.0, far_side=3.0)
# Even the paper's model needs a floor, or a component collapses on the pile of equal permutation z-scores.
UNCONSTRAINED = em.Bounds(least_mean=0.0, least_sd=0.5, far_side=0.0)
_RARE, _MOST_OPPOSED, _CLEARLY_BETTER = 0.01, 20, 0.1
_VALUES_PER_CALL = 10**8  # a fraction of a second, after which progress and Ctrl-C get their turn


@dataclass(frozen=True)
class Fit:
    parameters: Parameters
    log_likelihood: float
    n_iter: int
    converged: bool


def fit_mixture(z: np.ndarray, constrain: bool = True) -> Fit:
    """Fit genes x studies z-scores, with NaN for "not measured". `n_iter` counts passes over the genes.

    The fit runs on a canonical arrangement of the data. Acceleration magnifies rounding, so only then is
    the answer the same for any order of genes and studies, and for either direction of the contrast.
    """
    filled = np.where(np.isnan(z), 0.0, z)
    skews = np.rint(filled * np.abs(filled) * 2**12).sum(axis=0)  # whole numbers add up alike in any order
    sign = -1.0 if skews.sum() < 0 else 1.0
    studies = np.argsort(skews * sign, kind="stable")
    keys = sum(filled[:, study] * sign * np.sqrt(place + 2) for place, study in enumerate(studies))

    fit = fit_as_arranged(z.take(np.argsort(keys), axis=0)[:, studies] * sign, constrain)
    parameters = fit.parameters.of_studies(np.argsort(studies))
    return replace(fit, parameters=parameters if sign > 0 else parameters.mirrored())


def fit_as_arranged(z: np.ndarray, constrain: bool) -> Fit:
    """The fit in the order and the precision of `z`.

    Where discordant genes are rare, the independent class can settle on null genes and lose them. Then there
    is a second start.
    """
    blocks, bounds = to_blocks(z), CONSTRAINED if constrain else UNCONSTRAINED
    counts, squares = sums_of_squares(blocks)
    start, all_null = starting_point(squares / counts), -(squares + counts * np.log(2 * np.pi)).sum() / 2
    fit = _converge(blocks, len(z), start, bounds)
    if fit.converged and expected_share(fit.parameters, Event()) < _RARE:
        second = _converge(blocks, len(z), _start_at_the_most_opposed(z, start), bounds)
        best = second if second.log_likelihood > fit.log_likelihood + _CLEARLY_BETTER else fit
        fit = replace(best, n_iter=fit.n_iter + second.n_iter)
    return replace(fit, log_likelihood=float(all_null + fit.log_likelihood))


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


def _converge(blocks: np.ndarray, n_genes: int, start: Parameters, bounds: em.Bounds) -> Fit:
    """Its log-likelihood is relative to that of all genes being null."""
    point = start.point()
    n_passes, converged, longest_jump = 0, False, 1.0
    with progress.step("Fitting the mixture") as advance:
        while not converged and n_passes < MAX_PASSES:
            enough = min(max(_VALUES_PER_CALL // blocks.size, 10), MAX_PASSES - n_passes)
            point, log_ratio, made, converged, longest_jump = em.climb(
                blocks, n_genes, point, bounds, longest_jump, enough
            )
            n_passes += made
            advance()
    return Fit(Parameters.from_point(point), log_ratio, n_passes, converged)
