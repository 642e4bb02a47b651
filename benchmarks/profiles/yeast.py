"""The profile methods on real yeast arrays, beside scikit-learn's mixture and FastICA. Means of 5 seeds."""

import warnings
from collections.abc import Collection, Iterable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import hypergeom
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import pydes
from benchmarks.harness import DATA, Figure
from pydes.io.genes.collections import tested_sets
from pydes.notes import Notes
from pydes.profiles.preparation import filled, mostly_missing, standardized

YEAST = DATA / "yeast"
SEEDS = range(5)
K = 30


def run() -> Iterator[Figure]:
    yield from _phases()
    for name in ("eisen", "spellman"):
        yield from _classes(name)


def read_arrays(name: str) -> pd.DataFrame:
    table = pd.read_csv(YEAST / f"{name}1998_logratio.tsv.gz", sep="\t", index_col=0)
    return table[~mostly_missing(table.to_numpy())]


def _phases() -> Iterator[Figure]:
    phases = pd.read_csv(YEAST / "spellman1998_800_phases.tsv", sep="\t", index_col=0)["phase"]
    table, phases = read_arrays("spellman").align(phases, join="inner", axis="index")
    # A single start of scikit-learn's varies by more than the methods differ, so it gets many seeds.
    indices = [adjusted_rand_score(phases, _scikit_learn(table, 5, seed)) for seed in range(100)]
    peer, spread = np.mean(indices), f"100 seeds, from {min(indices):.2f} to {max(indices):.2f}"
    work = f"Spellman's {len(table)} cell-cycle genes, k = 5"
    yield Figure(work, "adjusted Rand index with the phases: scikit-learn", peer, detail=spread)
    for method in ("mixture", "dirichlet", "partial", "hierarchical"):
        found = [pydes.cluster(table, method, k=5, rng=seed) for seed in SEEDS]
        index = np.mean([adjusted_rand_score(phases, modules.labels) for modules in found])
        yield Figure(work, method, index, at_least=peer if method == "mixture" else None)


def _classes(name: str) -> Iterator[Figure]:
    table = read_arrays(name)
    membership = tested_sets(YEAST / "mips_funcat.gmt.gz", table.index, 10, 300, Notes()).membership
    classes = [table.index[row > 0] for row in membership.toarray()]
    values = table.to_numpy()
    peers = {
        "scikit-learn": lambda seed: table.groupby(_scikit_learn(table, K, seed)).groups.values(),
        "FastICA, standardised": lambda seed: _ica(np.nan_to_num(standardized(values)), table.index, seed),
        "FastICA, as given": lambda seed: _ica(filled(values), table.index, seed),
    }
    ours = {
        "mixture": lambda seed: pydes.cluster(table, k=K, rng=seed).gene_sets().values(),
        "processes": lambda seed: pydes.decompose(table, K, rng=seed).gene_sets().values(),
    }
    others = {
        method: lambda seed, method=method: pydes.cluster(table, method, k=K, rng=seed).gene_sets().values()
        for method in ("dirichlet", "partial", "hierarchical")
    }
    work, means = f"{name.title()}, {len(table):,} x {table.shape[1]}, k = {K}", {}
    for method, modules in (peers | ours | others).items():
        seeds = SEEDS[:1] if method in others else SEEDS
        counts = [recovered(modules(seed), classes, table.index) for seed in seeds]
        means[method] = np.mean(counts)
        detail = f"{min(counts)} to {max(counts)}" if len(counts) > 1 else "one seed"
        yield Figure(
            work, f"of {len(classes)} MIPS classes, recovered by {method}", means[method], detail=detail
        )
    best_peer = max(means[method] for method in peers)
    yield Figure(
        work, "the better of mixture and processes", max(means[it] for it in ours), at_least=best_peer
    )


def recovered(modules: Iterable[Collection[str]], classes: list[pd.Index], genes: pd.Index) -> int:
    """The classes that overlap some module at p < 0.05, Bonferroni over classes x modules."""
    in_class, in_module = (
        np.array([genes.isin(members) for members in sets if len(members)], dtype=float)
        for sets in (classes, modules)
    )
    class_sizes, module_sizes = in_class.sum(axis=1, keepdims=True), in_module.sum(axis=1)
    pvalues = hypergeom.sf(in_class @ in_module.T - 1, len(genes), class_sizes, module_sizes)
    return int((pvalues.min(axis=1) < 0.05 / pvalues.size).sum())


def _scikit_learn(table: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    mixture = GaussianMixture(k, covariance_type="spherical", random_state=seed)
    return mixture.fit_predict(np.nan_to_num(standardized(table.to_numpy())))


def _ica(values: np.ndarray, genes: pd.Index, seed: int) -> list[pd.Index]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        sources = FastICA(K, random_state=seed).fit_transform(values).T
    return [genes[side * source > 2] for source in sources for side in (1, -1)]
