"""Restarts, and the choice of k, for any mixture.

EM from exactly k clusters often sticks with one cluster split and two others joined. So each restart begins
with too many, and removes or joins those missed least, again and again. That also passes the other k.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple

import numpy as np
from scipy.sparse import csc_array
from sklearn.cluster import kmeans_plusplus

from pydes import progress
from pydes.parallel import one_blas_thread, run_tasks
from pydes.profiles.em import EMPTY, Fit, Mixture, Parameters, run_em
from pydes.profiles.preparation import sphere_correction
from pydes.profiles.pruning import collapsed, pruned_statistics

MOST_CLUSTERS = 200
RESTARTS = 3
_WORTH_A_PASS = 0.05
_FINE = 1e-4  # EM's tolerance for the chosen fit
_PATIENCE = 5  # how far below its best k a descent goes on
_LLOYD_STEPS = 10
_MANY = 64


class Trial(NamedTuple):
    """How good a fit is. Trials sort best first."""

    collapsed: bool
    bic: float
    objective: float
    n_parameters: int


@dataclass(frozen=True)
class Choice(Generic[Parameters]):
    fit: Fit[Parameters]
    trials: dict[int, Trial]


def choose_mixture(
    model: Mixture[Parameters],
    candidates: Collection[int],
    restarts: int,
    seed: int,
    n_jobs: int | None = None,
) -> Choice[Parameters]:
    """The best fit among the `candidates` for k, with the best trial at each k that was seen.

    Every k in a list is tried. A range from 1 is searched around its best value.
    """
    first, *others = np.random.default_rng(seed).spawn(restarts + 1)
    with progress.step("Fitting clusters") as advance, progress.silenced(), one_blas_thread():
        rough = model.in_single_precision()
        search = _Search(rough, candidates, n_jobs, advance)
        largest = max(candidates) if search.exhaustive else search.bracket(first)
        start = partial(_fresh_fit, k=min(largest + largest // 2 + 2, model.n_genes))
        search.descend(list(run_tasks(start, rough, others, label="", n_jobs=n_jobs)))
        search.refine()
        fit = run_em(model, run_em(rough, search.best.parameters, _FINE, advance).parameters, _FINE, advance)
    return Choice(fit, dict(sorted((search.trials | {fit.k: _trial(model, fit)}).items())))


def default_candidates(n_genes: int) -> range:
    return range(1, max(1, min(MOST_CLUSTERS, n_genes // 2)) + 1)


class _Search(Generic[Parameters]):
    """Keeps the best fit, the fit that it was cut down from, and the best trial at each k."""

    best: Fit[Parameters]
    before_best: Fit[Parameters]

    def __init__(
        self,
        model: Mixture[Parameters],
        candidates: Collection[int],
        n_jobs: int | None,
        advance: Callable[[], None],
    ) -> None:
        self.model, self.candidates, self.n_jobs, self.advance = model, candidates, n_jobs, advance
        self.exhaustive = not isinstance(candidates, range)
        self.trials: dict[int, Trial] = {}

    def bracket(self, rng: np.random.Generator) -> int:
        """Double k, at least up to 16, until that stops helping. Returns the best k so far."""
        k = 1
        while k in self.candidates and (k <= 16 or k <= 2 * self.best.k):
            fit = _fresh_fit(self.model, rng, k, self.advance)
            self._record(fit, before=fit)
            k *= 2
        return self.best.k

    def descend(self, fits: list[Fit[Parameters]]) -> None:
        """Cut down all the restarts in step, so that progress and Ctrl-C never wait for a whole one."""
        k, earlier = fits[0].k, fits
        while True:
            for fit, before in zip(fits, earlier, strict=True):
                self._record(fit, before)
            self.advance()
            if k <= min(self.candidates) or self._past_the_best(k):
                return
            if k >= _MANY:  # among so many clusters, a restart that trails seldom catches up
                fits = sorted(fits, key=partial(_trial, self.model))[: (len(fits) + 1) // 2]
            next_candidate = max(fewer for fewer in self.candidates if fewer < k) if self.exhaustive else 1
            k, earlier = max(k - _stride(k), next_candidate), fits
            fits = list(run_tasks(partial(_cut_down, k=k), self.model, fits, label="", n_jobs=self.n_jobs))

    def refine(self) -> None:
        """Try each k that the strides skipped on either side of the best."""
        fit = self.before_best
        while (
            not self.exhaustive
            and _stride(fit.k + 1) > 1
            and fit.k > self.best.k - min(_PATIENCE, _stride(self.best.k))
        ):
            before, fit = fit, _cut_down(self.model, fit, fit.k - 1)
            self._record(fit, before)
            self.advance()

    def _past_the_best(self, k: int) -> bool:
        return not self.exhaustive and k <= self.best.k - max(_PATIENCE, _stride(self.best.k) + 1)

    def _record(self, fit: Fit[Parameters], before: Fit[Parameters]) -> None:
        if fit.k in self.candidates:
            trial = _trial(self.model, fit)
            if all(trial < other for other in self.trials.values()):
                self.best, self.before_best = fit, before
            self.trials[fit.k] = min(trial, self.trials.get(fit.k, trial))


def _stride(k: int) -> int:
    return max(1, k // 8)


def _fresh_fit(
    model: Mixture[Parameters], rng: np.random.Generator, k: int, on_pass: Callable[[], None] = lambda: None
) -> Fit[Parameters]:
    """Many clusters are about to be cut down by many, so little is gained by converging first."""
    start = model.start(_k_means(np.nan_to_num(model.deviations), k, rng))
    return run_em(model, start, _rough_tolerance(model) * (_stride(k) if k >= _MANY else 1), on_pass)


def _cut_down(model: Mixture[Parameters], fit: Fit[Parameters], k: int) -> Fit[Parameters]:
    return run_em(model, model.maximise(pruned_statistics(model, fit, k)), _rough_tolerance(model))


def _rough_tolerance(model: Mixture[Parameters]) -> float:
    """While searching, a pass must gain a small part of what BIC charges for a cluster."""
    parameters_a_cluster = max(model.n_parameters(2) - model.n_parameters(1), model.n_experiments)
    charge = parameters_a_cluster * np.log(model.n_genes) / 2
    return _WORTH_A_PASS * charge / model.n_genes


def _trial(model: Mixture[Parameters], fit: Fit[Parameters]) -> Trial:
    objective, n_parameters = fit.expectation.objective, model.n_parameters(fit.k)
    bic = n_parameters * np.log(model.n_genes) - 2 * objective
    if model.on_sphere:
        bic -= 2 * fit.expectation.statistics[:, 0] @ sphere_correction(fit.parameters.variances)
    return Trial(bool(collapsed(model, fit).any()), float(bic), objective, n_parameters)


def _k_means(points: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """A first membership. scikit-learn's KMeans is not used, as its sums depend on the number of threads."""
    seed = int(rng.integers(2**32))
    centers = points[kmeans_plusplus(points.astype(float), k, random_state=seed)[1]]
    for _ in range(_LLOYD_STEPS):
        closeness = points @ centers.T
        closeness -= (centers**2).sum(axis=1) / 2
        labels = closeness.argmax(axis=1)
        members = csc_array(
            (np.ones(len(labels), points.dtype), labels, np.arange(len(labels) + 1)), (k, len(labels))
        )
        centers = members @ points / (members.sum(axis=1)[:, None] + EMPTY)
    return members.toarray()
