"""Automatic k on real cohorts: its time beside scikit-learn, and what it finds once genes are shuffled."""

import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture
from threadpoolctl import threadpool_limits

import pydes
from benchmarks.harness import DATA, Figure, against
from pydes.profiles.preparation import centered, standardized

METHODS = ("hierarchical", "mixture", "partial", "dirichlet")
N_SHUFFLES = 3


def run() -> Iterator[Figure]:
    kidney = pydes.log_ratios(
        DATA / "paired/TCGA_KICH_rsem_counts.tsv.gz",
        ("group", "tumor", "normal"),
        samples=DATA / "paired/TCGA_KICH_samples.tsv",
        pair="patient",
    ).to_numpy()
    flu = pydes.datasets.influenza().to_df().T
    flu = flu.loc[flu.std(axis=1).nlargest(1700).index].to_numpy(float)
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        partial_profiles = partial(GaussianMixture, covariance_type="diag", random_state=0)
        dirichlet = partial(BayesianGaussianMixture, covariance_type="spherical", random_state=0)
        for method, peer, values in (
            ("partial", partial_profiles, kidney),
            ("dirichlet", dirichlet, standardized(kidney)),
        ):
            ours = partial(pydes.cluster, method=method, n_jobs=1)
            yield _against_one_fit(f"{method}, kidney log-ratios", ours, peer, values)
        yield _against_one_fit(
            "processes, influenza", pydes.decompose, partial(FastICA, random_state=0), centered(flu)
        )
    yield from _shuffled("kidney log-ratios", kidney)
    yield from _shuffled("influenza", flu)


def _against_one_fit(work: str, ours: Callable, peer: partial, values: np.ndarray) -> Figure:
    """No peer chooses k, so it is told the k that the whole search found."""
    ours(values[:200, :20])  # compiles
    start = time.process_time()
    k = ours(values).k
    middle = time.process_time()
    peer(n_components=k).fit(values)
    search, one_fit = middle - start, time.process_time() - middle
    return Figure(
        f"{work}, {len(values):,} x {values.shape[1]}",
        f"CPU time of the search for k, in fits of {peer.func.__name__} at that k",
        search / one_fit,
        detail=f"k = {k}; {against(search, one_fit)}",
    )


def _shuffled(name: str, values: np.ndarray) -> Iterator[Figure]:
    tables = [np.random.default_rng(seed).permuted(values, axis=1) for seed in range(N_SHUFFLES)]
    work = f"{name}, each gene shuffled, worst of {N_SHUFFLES}"
    for method in METHODS:
        yield Figure(work, f"modules, {method}", max(pydes.cluster(it, method).k for it in tables), at_most=1)
    yield Figure(work, "processes", max(pydes.decompose(it).k for it in tables), at_most=0)
