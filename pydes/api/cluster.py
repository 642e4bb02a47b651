"""`pydes.cluster`: groups genes, or experiments, with like profiles."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from pydes import defaults, hints
from pydes.api.as_profiles import Profiles, as_candidates, as_profiles, recorded_k, scaled, usable_profiles
from pydes.errors import InputError, require_choice, require_count, require_flag
from pydes.notes import Notes
from pydes.parallel import one_blas_thread
from pydes.profiles import hierarchical
from pydes.profiles.dirichlet import DirichletMixture
from pydes.profiles.em import MAX_PASSES, Mixture
from pydes.profiles.partial import PartialMixture
from pydes.profiles.search import MOST_CLUSTERS, RESTARTS, choose_mixture, default_candidates
from pydes.profiles.shuffling import share_a_shape
from pydes.profiles.spherical import SphericalMixture
from pydes.results.gene_groups import bic_table
from pydes.results.module_tables import Clustering, as_modules, cluster_means
from pydes.results.modules import Modules
from pydes.seeds import Rng, as_seed

_MIXTURES: dict[str, type[Mixture[Any]]] = {
    "mixture": SphericalMixture,
    "partial": PartialMixture,
    "dirichlet": DirichletMixture,
}
_MOST_FOR_ALL_DISTANCES = 20_000  # 1.6 GB of distances, which SciPy copies once
_MOST_MIXTURE_CLUSTERS = 1000


def cluster(
    profiles: Profiles,
    method: defaults.Method = defaults.METHOD,
    *,
    k: int | Iterable[int] | None = None,
    standardize: bool | None = None,
    axis: defaults.Axis = defaults.AXIS,
    linkage: str = defaults.LINKAGE,
    distance: str = defaults.DISTANCE,
    restarts: int | None = None,
    layer: str | None = None,
    scale: defaults.Scale | None = None,
    rng: Rng = defaults.SEED,
    n_jobs: int | None = None,
) -> Modules:
    """Group genes that respond alike across experiments.

    Constant genes, and those that lack over half of their values, stay unassigned and are named in the notes.

    Parameters
    ----------
    profiles
        A genes x experiments table or its path, with NaN for missing values; an AnnData or R container; or
        :class:`Scores`, for their effects.
    method
        "mixture": spherical normal clusters. "partial": the same, where only some experiments define each
        cluster. "dirichlet": the same clusters under a Dirichlet process. "hierarchical": a tree, and a cut.
    k
        The number of modules, or candidates for BIC to choose among. None finds it from the data, and is
        1 if the genes share no more than shuffled ones do. For "dirichlet" it is only an upper bound.
    standardize
        Give each profile mean 0 and variance 1, so that only its shape counts. By default this is done for
        every method but "partial", where the irrelevant experiments would set the scale.
    axis
        "genes" or "experiments": what to cluster.
    linkage, distance
        For the tree: "average", "complete", "single", "weighted" or "ward"; and "correlation", "spearman",
        "cosine", "euclidean", "cityblock" or "chebyshev". Average linkage with one of the first three needs
        little memory. The others take up to 20,000 profiles. R's "mcquitty", "ward.D2", "pearson",
        "manhattan" and "maximum" are understood too.
    restarts
        How many random starts a mixture gets; 3 by default.
    layer
        The matrix to use, in a container.
    scale
        "counts", "linear" or "log", as in :func:`pydes.score`. By default it is told from the values.
    rng, n_jobs
        The seed of the restarts, and the number of threads. The result depends only on the seed.

    Examples
    --------
    >>> import pydes
    >>> profiles = pydes.simulate.modules(n_genes=300, n_experiments=12, k=4).data
    >>> pydes.cluster(profiles).centers.shape
    (4, 12)
    """
    standardize = method != "partial" if standardize is None else standardize
    linkage = _own_name("linkage", linkage, hierarchical.LINKAGES)
    distance = _own_name("distance", distance, hierarchical.DISTANCES)
    _require_options(method, standardize, axis, linkage, distance, restarts)
    seed, restarts = as_seed(rng), int(restarts or RESTARTS)
    table, notes = as_profiles(profiles, layer, scale)
    by_shape = standardize or (method == "hierarchical" and distance in hierarchical.CORRELATIONS)
    table, usable = usable_profiles(table if axis == "genes" else table.T, 3 if by_shape else 2, notes)
    candidates = as_candidates(k, int(usable.sum()), f"the number of usable {axis}")
    values = scaled(table.to_numpy()[usable], standardize, notes)

    options: dict[str, Any] = {"method": method, "k": recorded_k(candidates)}
    options |= {"standardize": bool(standardize), "axis": axis, "scale": scale}
    with one_blas_thread():
        is_noise = candidates is None and not share_a_shape(values)
    if is_noise:
        notes.add(
            "assumed",
            f"These {axis} have no more in common than if each one's values were shuffled, so they form one "
            f"module. To divide them all the same, such as by their level, give {hints.argument('k')}.",
        )
        candidates = [1]
    if method == "hierarchical":
        options |= {"linkage": linkage, "distance": distance}
        found = _cut_tree(values, candidates, linkage, distance, n_jobs, notes)
    else:
        options |= {"restarts": restarts, "rng": seed}
        model = _MIXTURES[method](values)
        model.on_sphere = standardize and method != "partial"
        found = fit_clusters(model, candidates, restarts, seed, n_jobs, notes)
    return as_modules(found, table, usable, values, options, notes).with_renaming_of(profiles)


def fit_clusters(
    model: Mixture[Any], given: list[int] | None, restarts: int, seed: int, n_jobs: int | None, notes: Notes
) -> Clustering:
    if given and max(given) > _MOST_MIXTURE_CLUSTERS:
        raise InputError(
            f"A mixture takes at most {_MOST_MIXTURE_CLUSTERS:,} clusters. For more, cut a tree."
        )
    bayesian = isinstance(model, DirichletMixture)
    candidates = given or default_candidates(model.n_genes)
    if given and bayesian:  # k is only an upper bound
        candidates = range(1, max(given) + 1)
    choice = choose_mixture(model, candidates, restarts, seed, n_jobs)
    fit, (objective, membership, *_) = choice.fit, choice.fit.expectation
    if fit.k == max(candidates) and (len(candidates) > 1 if given else fit.k == MOST_CLUSTERS):
        notes.add("assumed", f"No k above {fit.k} was allowed; the data may hold more clusters.")
    if not fit.converged:
        notes.add("warning", f"EM was still improving after {MAX_PASSES:,} passes. Try fewer clusters.")
    if choice.trials[fit.k].collapsed:
        notes.add(
            "assumed", "Some clusters hold too few profiles for a variance, which inflates the likelihood."
        )
    curve = {
        k: (trial.objective, trial.n_parameters, trial.bic)
        for k, trial in choice.trials.items()
        if k == fit.k or not trial.collapsed
    }
    found = model.without_idle_experiments(fit) if isinstance(model, PartialMixture) else fit.parameters
    return Clustering(
        labels=membership.argmax(axis=0),
        centers=found.means,
        membership=membership,
        relevance=getattr(found, "relevance", None),
        bic=None if bayesian else bic_table(curve),
        log_likelihood=objective,
    )


def _cut_tree(
    values: np.ndarray,
    candidates: list[int] | None,
    linkage: str,
    distance: str,
    n_jobs: int | None,
    notes: Notes,
) -> Clustering:
    if hierarchical.needs_all_distances(linkage, distance) and len(values) > _MOST_FOR_ALL_DISTANCES:
        raise InputError(
            f"{linkage.capitalize()} linkage of {distance} distances keeps them all in memory, so it takes "
            f"up to {_MOST_FOR_ALL_DISTANCES:,} profiles, not {len(values):,}. Keep fewer, or use the "
            "default linkage and distance."
        )
    if np.isnan(values).any():
        notes.add("assumed", "For the tree, each missing value was set to the mean of its profile.")
    points = hierarchical.coordinates(values, distance)
    tree = hierarchical.build_tree(points, linkage, distance, n_jobs)
    labels = hierarchical.cut(tree, hierarchical.best_k(tree, points, distance, candidates))
    return Clustering(labels, cluster_means(values, labels), linkage=tree)


def _own_name(argument: str, value: str, choices: dict[str, str]) -> str:
    require_choice(argument, value, choices)
    return choices[value]


def _require_options(
    method: str, standardize: bool, axis: str, linkage: str, distance: str, restarts: int | None
) -> None:
    require_choice("method", method, get_args(defaults.Method))
    require_flag("standardize", standardize)
    require_choice("axis", axis, get_args(defaults.Axis))
    if restarts is not None:
        require_count("restarts", restarts)
        if method == "hierarchical":
            raise InputError(
                f"A tree has no random starts. Leave {hints.argument('restarts')} out, or choose a mixture."
            )
    if method != "hierarchical" and (linkage, distance) != (defaults.LINKAGE, defaults.DISTANCE):
        raise InputError(
            f"{hints.argument('linkage')} and {hints.argument('distance')} belong to the hierarchical "
            f"method, not to {method!r}."
        )
    if linkage == "ward" and distance in ("cityblock", "chebyshev"):
        raise InputError(
            f"Ward's linkage sums squares, which {distance} distances do not have. Use euclidean."
        )
