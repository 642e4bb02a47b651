"""Hierarchical clustering: the tree, and where to cut it."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from scipy.special import xlogy
from scipy.stats import rankdata

from pydes.profiles.average_linkage import average_linkage
from pydes.profiles.preparation import centered, filled, unit_length

LINKAGES = ("average", "complete", "single", "weighted", "ward")
_ANGULAR = ("correlation", "spearman", "cosine")
DISTANCES = (*_ANGULAR, "euclidean", "cityblock")


def needs_all_distances(linkage: str, distance: str) -> bool:
    return linkage != "average" or distance not in _ANGULAR


def coordinates(values: np.ndarray, distance: str) -> np.ndarray:
    """The points between which `distance` is measured. A gap is set to its profile's mean."""
    if distance == "spearman":
        values = rankdata(values, axis=1, nan_policy="omit")
    if distance in ("correlation", "spearman"):
        return unit_length(centered(values))
    return unit_length(filled(values)) if distance == "cosine" else filled(values)


def build_tree(points: np.ndarray, linkage: str, distance: str) -> np.ndarray:
    if not needs_all_distances(linkage, distance):
        return average_linkage(points)
    if linkage == "ward":
        return hierarchy.ward(points)
    return hierarchy.linkage(pdist(points, "cosine" if distance in _ANGULAR else distance), linkage)


def cut(tree: np.ndarray, k: int) -> np.ndarray:
    """Each leaf's cluster once the last k − 1 merges are undone: exactly k clusters, even at tied heights."""
    by_order = tree.copy()
    by_order[:, 2] = np.arange(1, len(tree) + 1)
    return hierarchy.fcluster(by_order, len(tree) + 1.5 - k, "distance") - 1


def bic_of_cuts(tree: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The BIC of the cuts into 1, 2, ... clusters, taken as normal clusters that share one variance."""
    count, width = points.shape
    children = tree[:, :2].astype(int)
    sizes = np.concatenate([np.ones(count), tree[:, 3]])
    means = np.concatenate([points, np.empty((count - 1, width))])
    added_scatter = np.empty(count - 1)
    for merge, (left, right) in enumerate(children):
        gap, share = means[right] - means[left], sizes[right] / sizes[count + merge]
        means[count + merge] = means[left] + share * gap
        added_scatter[merge] = sizes[left] * share * (gap @ gap)
    size_terms = xlogy(sizes, sizes / count)
    assignment = -count * np.log(count) + np.cumsum(size_terms[count:] - size_terms[children].sum(axis=1))
    scatter = np.maximum(np.cumsum(added_scatter), 1e-9 * added_scatter.sum() + np.finfo(float).tiny)
    n_parameters = np.arange(count - 1, 0, -1) * (width + 1)
    return (count * width * np.log(scatter) - 2 * assignment + n_parameters * np.log(count))[::-1]


def best_k(tree: np.ndarray, points: np.ndarray, candidates: list[int] | None) -> int:
    """The best cut by BIC among the candidates, or else among all that average three profiles a cluster."""
    ks = np.array(candidates or range(1, max(1, len(points) // 3) + 1))
    bic = np.append(bic_of_cuts(tree, points), np.inf)  # lone profiles have no variance
    return int(ks[bic[ks - 1].argmin()])
