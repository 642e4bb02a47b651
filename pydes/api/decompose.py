"""`pydes.decompose`: explains profiles as sums of a few latent processes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pydes import defaults, progress
from pydes.api.as_profiles import Profiles, as_candidates, as_profiles, recorded_k, scaled, usable_profiles
from pydes.errors import require_flag
from pydes.notes import Notes
from pydes.parallel import one_blas_thread
from pydes.profiles.latent import MAX_ROUNDS, Decomposition, LatentModel, choose_processes, most_processes
from pydes.results.gene_groups import bic_table
from pydes.results.processes import Processes
from pydes.seeds import Rng, as_seed


def decompose(
    profiles: Profiles,
    k: int | Iterable[int] | None = None,
    *,
    sparse: bool = defaults.SPARSE,
    standardize: bool = False,
    layer: str | None = None,
    scale: defaults.Scale | None = None,
    rng: Rng = defaults.SEED,
) -> Processes:
    """Find latent processes, and for each gene a baseline and the processes that it uses, if any.

    Unlike a cluster, a process can share genes with others. Constant genes, and those that lack over half of
    their values, are left out and named in the notes.

    Parameters
    ----------
    profiles
        A genes x experiments table or its path, with NaN for missing values; an AnnData or R container; or
        :class:`Scores`, for their effects.
    k
        The number of processes, or candidates for BIC to choose among. None finds it from the data, between
        0 and half the number of experiments, and is 0 if the genes share no more than shuffled ones do.
    sparse
        False lets every gene use every process, which is the singular value decomposition of the
        profiles less their means.
    standardize
        Give each profile mean 0 and variance 1 first. The model assumes the same noise in every gene.
    layer
        The matrix to use, in a container.
    scale
        "counts", "linear" or "log", as in :func:`pydes.score`. By default it is told from the values.
    rng
        The seed of the start.

    Examples
    --------
    >>> import pydes
    >>> profiles = pydes.simulate.processes(n_genes=500, n_experiments=20, k=3).data
    >>> pydes.decompose(profiles).activities.shape
    (3, 20)
    """
    require_flag("sparse", sparse)
    require_flag("standardize", standardize)
    seed = as_seed(rng)
    table, notes = as_profiles(profiles, layer, scale)
    table, usable = usable_profiles(table, 3, notes)
    values = scaled(table.to_numpy()[usable], standardize, notes)

    # One thread fixes the rounding, to which the start is sensitive.
    with one_blas_thread(), progress.step("Fitting processes") as advance:
        model = LatentModel(values, bool(sparse))
        candidates = as_candidates(k, model.largest_k, "which is all that these profiles have room for")
        fit, tried = choose_processes(model, candidates, seed, advance)

    names = pd.Index([f"P{number + 1}" for number in range(fit.k)], name="process", dtype=str)
    genes, summary = table.index[usable], _summary(fit, model, names)
    _note_doubts(fit, summary, candidates or range(most_processes(model) + 1), notes)
    options = {"k": recorded_k(candidates), "sparse": bool(sparse), "standardize": bool(standardize)}
    return Processes(
        activities=pd.DataFrame(fit.activities, names, table.columns),
        loadings=pd.DataFrame(fit.loadings, genes, names).reindex(table.index, fill_value=0.0),
        baseline=pd.Series(fit.baseline, genes, name="baseline").reindex(table.index),
        summary=summary,
        bic=bic_table({it.k: (it.log_likelihood, it.n_parameters, it.bic) for it in tried}),
        noise_sd=float(np.sqrt(fit.variance)),
        values=table,
        notes=notes.table(),
        options=options | {"scale": scale, "rng": seed},
    ).with_renaming_of(profiles)


def _summary(fit: Decomposition, model: LatentModel, names: pd.Index) -> pd.DataFrame:
    up, down = (fit.loadings > 0).sum(axis=0), (fit.loadings < 0).sum(axis=0)
    residuals = model.values - fit.loadings @ fit.activities - (fit.baseline - model.means)[:, None]
    explained = 1 - np.nansum(residuals**2) / np.nansum(model.values**2)
    # Correlated activities overlap, so their own sums of squares could add up to more than the whole.
    strengths = (fit.loadings**2).sum(axis=0)
    share = explained * strengths / (strengths.sum() or 1)
    return pd.DataFrame({"n_genes": up + down, "n_up": up, "n_down": down, "variance_share": share}, names)


def _note_doubts(fit: Decomposition, summary: pd.DataFrame, allowed: list[int] | range, notes: Notes) -> None:
    if not fit.converged:
        notes.add("warning", f"The fit was still improving after {MAX_ROUNDS} rounds. Try fewer processes.")
    if len(allowed) > 1 and fit.k == allowed[-1]:
        notes.add("assumed", f"No k above {fit.k} was allowed; the data may hold more processes.")
    unused = summary.index[summary["n_genes"] == 0]
    notes.add_if_any("warning", "No gene uses some processes, so their activities mean nothing.", unused)
