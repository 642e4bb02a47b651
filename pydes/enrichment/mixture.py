"""Fits the two-level mixture by EM, accelerated by SQUAREM (Varadhan and Roland 2008)."""

from dataclasses import dataclass, replace

import numpy as np

from pydes import progress
from pydes.enrichment.kernel import expectation, to_blocks
from pydes.enrichment.parameters import Parameters

TOLERANCE = 1e-4  # on the log-likelihood, as in the paper
MAX_PASSES = 10_000
_SIGNS = np.array([1.0, -1.0])
_STEP_GROWTH = 4.0


@dataclass(frozen=True)
class Bounds:
    """The least |mean| and variance of the up and down components."""

    mean: float
    variance: float


CONSTRAINED = Bounds(mean=1.0, variance=1.0)
# Even the paper's model needs a floor, or a component collapses on the pile of equal permutation z-scores.
UNCONSTRAINED = Bounds(mean=0.0, variance=0.25)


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

    fit = _accelerate(EM(z, CONSTRAINED if constrain else UNCONSTRAINED), starting_point(z))
    parameters = fit.parameters.of_studies(np.argsort(studies))
    return replace(fit, parameters=parameters if sign > 0 else parameters.mirrored())


def starting_point(z: np.ndarray) -> Parameters:
    """Symmetric, with up and down placed on each study's tails."""
    n_studies = z.shape[1]
    spread = np.maximum(np.sqrt(np.nanmean(z**2, axis=0)), 1.5)[:, None]
    return Parameters(
        classes=np.array([0.3, 0.1, 0.1, 0.5]),
        states=np.tile([0.5, 0.25, 0.25], (n_studies, 1)),
        means=1.3 * spread * _SIGNS,
        variances=np.tile(0.5 * spread**2, 2),
    )


class EM:
    """The EM map of one data set."""

    def __init__(self, z: np.ndarray, bounds: Bounds) -> None:
        self.bounds = bounds
        self.n_passes = 0
        self._blocks, self._n_genes = to_blocks(z), len(z)
        self._null_log_likelihood = -0.5 * float(np.nansum(z**2 + np.log(2 * np.pi)))

    def step(self, current: Parameters) -> tuple[float, Parameters]:
        """The log-likelihood of `current`, and the parameters after one E-step and M-step."""
        self.n_passes += 1
        log_ratio, classes, states, moments = expectation(self._blocks, self._n_genes, *current.log_terms())
        weights, sums, squares = moments.transpose(2, 0, 1)
        # A component that has lost all its genes keeps its place.
        weights_or_tiny = np.maximum(weights, 1e-100)
        means = self._bounded_means(np.where(weights > 1e-100, sums / weights_or_tiny, current.means))
        variances = (squares - means * (2 * sums - means * weights)) / weights_or_tiny
        updated = Parameters(
            _shares(classes), _shares(states), means, np.maximum(variances, self.bounds.variance)
        )
        return self._null_log_likelihood + log_ratio, updated

    def flatten(self, parameters: Parameters) -> np.ndarray:
        """Square roots, on which a share can be extrapolated to zero and past it without harm."""
        squared = (parameters.classes, parameters.states.ravel(), parameters.variances.ravel())
        return np.concatenate([np.sqrt(np.concatenate(squared)), parameters.means.ravel()])

    def unflatten(self, vector: np.ndarray) -> Parameters:
        n_studies = self._blocks.shape[1]
        squared, means = vector[: -2 * n_studies] ** 2, vector[-2 * n_studies :]
        return Parameters(
            classes=_shares(squared[:4]),
            states=_shares(squared[4 : -2 * n_studies].reshape(-1, 3)),
            means=self._bounded_means(means.reshape(-1, 2)),
            variances=np.maximum(squared[-2 * n_studies :].reshape(-1, 2), self.bounds.variance),
        )

    def _bounded_means(self, means: np.ndarray) -> np.ndarray:
        return _SIGNS * np.maximum(_SIGNS * means, self.bounds.mean)


def _shares(counts: np.ndarray) -> np.ndarray:
    counts = np.maximum(counts, 1e-100)
    return counts / counts.sum(axis=-1, keepdims=True)


def _accelerate(em: EM, current: Parameters) -> Fit:
    """Take two EM steps, jump along their path, and keep the jump only if it beats the first step."""
    longest_step = 1.0
    log_likelihood, once = em.step(current)
    with progress.step("Fitting the mixture") as advance:
        while True:
            after_one, twice = em.step(once)
            converged = after_one - log_likelihood < TOLERANCE
            if converged or em.n_passes >= MAX_PASSES:
                return Fit(once, after_one, em.n_passes, converged)

            start, middle, end = map(em.flatten, (current, once, twice))
            velocity, curvature = middle - start, end - 2 * middle + start
            step = np.sqrt((velocity @ velocity) / max(curvature @ curvature, 1e-300))
            step = min(max(step, 1.0), longest_step)
            _, current = em.step(em.unflatten(start + 2 * step * velocity + step**2 * curvature))
            log_likelihood, once = em.step(current)
            if not log_likelihood >= after_one:
                current, longest_step = twice, max(1.0, step / _STEP_GROWTH)
                log_likelihood, once = em.step(current)
            elif step == longest_step:
                longest_step *= _STEP_GROWTH
            advance()
