"""Hierarchical clustering: the tree, and where to cut it."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from pydes.profiles.average_linkage import average_linkage
from pydes.profiles.preparation import centered, filled, ranks, sphere_correction, unit_length

CORRELATIONS = ("correlation", "spearman")
_ANGULAR = (*CORRELATIONS, "cosine")
# Each name that is understood, R's included, and what SciPy calls it.
LINKAGES = {name: name for name in ("average", "complete", "single", "weighted", "ward")}
LINKAGES |= {"mcquitty": "weighted", "ward.D2": "ward"}
DISTANCES = {name: name for name in (*_ANGULAR, "euclidean", "cityblock", "chebyshev")}
DISTANCES |= {"pearson": "correlation", "manhattan": "cityblock", "maximum": "chebyshev"}


def needs_all_distances(linkage: str, distance: str) -> bool:
    return linkage != "average" or distance not in _ANGULAR


def coordinates(values: np.ndarray, distance: str) -> np.ndarray:
    """The points between which `distance` is measured. A gap is set to its profile's mean."""
    if distance == "spearman":
        values = ranks(values)
    if distance in CORRELATIONS:
        return unit_length(centered(values))
    return unit_length(filled(values)) if distance == "cosine" else filled(values)


def build_tree(points: np.ndarray, linkage: str, distance: str, n_jobs: int | None = None) -> np.ndarray:
    if not needs_all_distances(linkage, distance):
        return average_linkage(points, n_jobs)
    if linkage == "ward":
        return hierarchy.ward(points)
    return hierarchy.linkage(pdist(points, "cosine" if distance in _ANGULAR else distance), linkage)


def cut(tree: np.ndarray, k: int) -> np.ndarray:
    """Each leaf's cluster once the last k − 1 merges are undone: exactly k clusters, even at tied heights."""
    by_order = tree.copy()
    by_order[:, 2] = np.arange(1, len(tree) + 1)
    return hierarchy.fcluster(by_order, len(tree) + 1.5 - k, "distance") - 1


def best_k(tree: np.ndarray, points: np.ndarray, distance: str, candidates: list[int] | None) -> int:
    """The best cut by BIC among the candidates, or else among all that average three profiles a cluster."""
    ks = np.array(candidates or range(1, max(1, len(points) // 3) + 1))
    return int(ks[_bic_of_cuts(tree, points, distance in CORRELATIONS)[ks - 1].argmin()])


def _bic_of_cuts(tree: np.ndarray, points: np.ndarray, on_sphere: bool) -> np.ndarray:
    """The BIC, up to a constant, of the cuts into 1, 2, ... clusters, each taken as a spherical normal."""
    count, width = points.shape
    children, sizes = tree[:, :2].astype(int), np.concatenate([np.ones(count), tree[:, 3]])
    scatter = _scatter_of_nodes(children, sizes, points)
    # One more profile's worth of the overall variance keeps that of a small cluster from vanishing.
    variances = (scatter + (scatter[-1] / count or 1)) / (width * (sizes + 1))
    deviances = sizes * (width * np.log(variances) - 2 * np.log(sizes / count)) + scatter / variances
    if on_sphere:
        deviances -= 2 * sizes * sphere_correction(width * variances)
    costs = deviances + (width + 2) * np.log(count)
    changes = costs[count:] - costs[children].sum(axis=1)
    return np.cumsum([costs[:count].sum(), *changes])[::-1]


def _scatter_of_nodes(children: np.ndarray, sizes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The sum of squares around its mean of each leaf, and then of each merge."""
    means, scatter = np.pad(points, ((0, len(children)), (0, 0))), np.zeros(len(sizes))
    for node, (left, right) in enumerate(children, start=len(points)):
        gap, share = means[right] - means[left], sizes[right] / sizes[node]
        means[node] = means[left] + share * gap
        scatter[node] = scatter[left] + scatter[right] + sizes[left] * share * (gap @ gap)
    return scatter
