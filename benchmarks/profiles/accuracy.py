"""The profile methods against their peers' numbers, and against the truth behind simulated data."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.cluster import hierarchy
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

import pydes
from benchmarks.harness import Figure, output_of
from benchmarks.profiles.reference import MCLUST_PASSES, one_hot, recovery, scikit_learn_from
from pydes import simulate
from pydes.profiles.em import Clusters, Mixture
from pydes.profiles.partial import PartialClusters, PartialMixture
from pydes.profiles.spherical import SphericalMixture

SIZE = (6000, 40)
SEEDS = range(3)


def run() -> Iterator[Figure]:
    yield from _agreement()
    yield from _clusters()
    yield from _processes()


def _agreement() -> Iterator[Figure]:
    values = simulate.modules(*SIZE, 12, noise=2).data.to_numpy()
    ours, theirs = (
        pydes.cluster(values, "hierarchical").linkage,
        hierarchy.linkage(values, "average", "correlation"),
    )
    gap = np.abs(ours[:, 2] - theirs[:, 2]).max()
    yield Figure("average linkage", "largest gap to SciPy's heights", gap, at_most=1e-9)

    labels, model = np.random.default_rng(0).integers(12, size=len(values)), SphericalMixture(values)
    start = model.start(one_hot(labels, 12))
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        np.savetxt(Path(folder, "data"), np.column_stack([labels, values]))
        no_background = PartialClusters(
            start.weights, start.means, start.variances, np.ones_like(start.means), model.offset, 1.0
        )
        peers = {
            "mclust's VII": float(output_of("Rscript", "-e", MCLUST_PASSES, Path(folder, "data"))),
            "scikit-learn": scikit_learn_from(start, 10).fit(values).score(values) * len(values),
            "the partial model with no background": _after_ten_passes(PartialMixture(values), no_background),
        }
    for peer, log_likelihood in peers.items():
        gap = abs(_after_ten_passes(model, start) / log_likelihood - 1)
        yield Figure(
            "mixture, 10 passes from one start", f"relative log-likelihood gap to {peer}", gap, at_most=1e-8
        )


def _after_ten_passes(model: Mixture, parameters: Clusters) -> float:
    for _ in range(10):
        parameters = model.maximise(model.expect(parameters).statistics)
    return model.expect(parameters).objective


def _clusters() -> Iterator[Figure]:
    cases = [
        ("half the values are noise", {"background": 0.5}, "partial", 0.95),
        ("half the values are noise", {"background": 0.5}, "mixture", None),
        ("half of each cluster's experiments are noise", {"irrelevant": 0.5}, "partial", 0.95),
        ("unequal clusters", {"noise": 1, "concentration": 1}, "dirichlet", 0.90),
        (
            "unequal clusters, 10% missing",
            {"noise": 1, "concentration": 1, "missing": 0.1},
            "dirichlet",
            0.90,
        ),
    ]
    for case, settings, method, target in cases:
        truths = [simulate.modules(*SIZE, 12, rng=seed, **settings) for seed in SEEDS]
        found = [pydes.cluster(truth.data, method) for truth in truths]
        worst = min(
            adjusted_rand_score(a.labels, b.labels.cat.codes) for a, b in zip(truths, found, strict=True)
        )
        detail = f"found k = {', '.join(str(modules.k) for modules in found)}"
        work = f"{method}, 12 clusters unknown to it; {case}"
        yield Figure(work, "adjusted Rand index, worst of 3", worst, at_least=target, detail=detail)


def _processes() -> Iterator[Figure]:
    cases = [
        ("10 processes", {}, 0.90),
        ("10 processes, 10% missing", {"missing": 0.1}, 0.90),
        ("10 processes, loadings down to zero", {"weakest": 0}, None),
    ]
    for case, settings, target in cases:
        truths = [simulate.processes(*SIZE, 10, rng=seed, **settings) for seed in SEEDS]
        found = [pydes.decompose(truth.data) for truth in truths]
        correlation, f1 = np.min([recovery(*pair) for pair in zip(found, truths, strict=True)], axis=0)
        yield Figure(case, "runs of 3 with the right K", sum(it.k == 10 for it in found), at_least=3)
        detail = f"activities correlate at {correlation:.4f}"
        yield Figure(case, "F1 on who uses which, worst of 3", f1, at_least=target, detail=detail)
