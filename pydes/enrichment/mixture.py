"""Fits the two-level mixture to z-scores."""

from dataclasses import dataclass, replace

import numpy as np

from pydes import progress
from pydes.enrichment import em
from pydes.enrichment.events import Event, expected_share
from pydes.enrichment.kernel import to_blocks
from pydes.enrichment.parameters import Parameters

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
    z, filled = np.ascontiguousarray(z[:, studies]) * sign, np.ascontiguousarray(filled[:, studies]) * sign
    z = z[np.argsort((filled * np.sqrt(np.arange(2, len(studies) + 2))).sum(axis=1))]

    fit = _best_fit(z, CONSTRAINED if constrain else UNCONSTRAINED)
    parameters = fit.parameters.of_studies(np.argsort(studies))
    return replace(fit, parameters=parameters if sign > 0 else parameters.mirrored())


def starting_point(z: np.ndarray) -> Parameters:
    """Symmetric, with up and down placed on each study's tails."""
    n_studies = z.shape[1]
    spread = np.maximum(np.sqrt(np.nanmean(z**2, axis=0)), 1.5)[:, None]
    return Parameters(
        classes=np.array([0.3, 0.1, 0.1, 0.5]),
        states=np.tile([0.5, 0.25, 0.25], (n_studies, 1)),
        means=1.3 * spread * np.array([1.0, -1.0]),
        variances=np.tile(0.5 * spread**2, 2),
    )


def _start_at_the_most_opposed(z: np.ndarray) -> Parameters:
    """A small independent class, shaped like the genes that go most clearly both ways."""
    filled = np.nan_to_num(z)
    opposed = filled[np.argsort(np.minimum(filled.max(axis=1), -filled.min(axis=1)))[-_MOST_OPPOSED:]]
    counts = 1 + np.stack([np.abs(opposed) <= 1, opposed > 1, opposed < -1], axis=2).sum(axis=0)
    states = counts / counts.sum(axis=1, keepdims=True)
    return replace(starting_point(z), classes=np.array([0.79, 0.1, 0.1, 0.01]), states=states)


def _best_fit(z: np.ndarray, bounds: em.Bounds) -> Fit:
    """Where discordant genes are rare, the independent class can settle on null genes and lose them."""
    first = _converge(z, starting_point(z), bounds)
    if not first.converged or expected_share(first.parameters, Event()) >= _RARE:
        return first
    second = _converge(z, _start_at_the_most_opposed(z), bounds)
    best = second if second.log_likelihood > first.log_likelihood + _CLEARLY_BETTER else first
    return replace(best, n_iter=first.n_iter + second.n_iter)


def _converge(z: np.ndarray, start: Parameters, bounds: em.Bounds) -> Fit:
    blocks, point = to_blocks(z), start.point()
    n_passes, converged, longest_jump = 0, False, 1.0
    with progress.step("Fitting the mixture") as advance:
        while not converged and n_passes < MAX_PASSES:
            enough = min(max(_VALUES_PER_CALL // blocks.size, 10), MAX_PASSES - n_passes)
            point, log_ratio, made, converged, longest_jump = em.climb(
                blocks, len(z), point, bounds, longest_jump, enough
            )
            n_passes += made
            advance()
    all_null = -0.5 * float(np.nansum(z**2 + np.log(2 * np.pi)))
    return Fit(Parameters.from_point(point), all_null + log_ratio, n_passes, converged)
