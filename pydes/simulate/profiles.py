"""Gene profiles drawn from each model that `cluster` and `decompose` fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pydes.errors import InputError, require_count, require_share
from pydes.seeds import Rng, as_seed


@dataclass(frozen=True)
class SimulatedModules:
    """Genes x experiments `data`, each gene's true module, and the modules x experiments truth."""

    data: pd.DataFrame
    labels: pd.Series
    centers: pd.DataFrame
    relevant: pd.DataFrame


@dataclass(frozen=True)
class SimulatedProcesses:
    """Genes x experiments `data`, and the truth in the form of :class:`pydes.Processes`."""

    data: pd.DataFrame
    activities: pd.DataFrame
    loadings: pd.DataFrame
    baseline: pd.Series


def modules(
    n_genes: int = 1000,
    n_experiments: int = 20,
    k: int = 5,
    *,
    noise: float = 0.5,
    background: float = 0.0,
    irrelevant: float = 0.0,
    background_sd: float = 3.0,
    concentration: float = 10.0,
    missing: float = 0.0,
    rng: Rng = 0,
) -> SimulatedModules:
    """Profiles from a mixture of spherical normals with standard normal centers.

    Parameters
    ----------
    noise
        The typical standard deviation within a module. Each module's own is within 25% of it.
    background, irrelevant, background_sd
        For partial profiles: the share of single values, and of each module's experiments, that come from
        a normal of mean 0 and this standard deviation instead.
    concentration
        Of the Dirichlet distribution of the modules' weights. The lower, the more unequal their sizes.
    missing
        The share of values that are NaN.
    """
    _require(n_genes, n_experiments, noise, background=background, irrelevant=irrelevant, missing=missing)
    require_count("k", k)
    if not (background_sd >= 0 and concentration > 0):
        raise InputError("background_sd must not be negative, and concentration must be positive.")
    random = np.random.default_rng(as_seed(rng))
    labels = random.choice(k, n_genes, p=random.dirichlet(np.full(k, concentration)))
    centers, spreads = random.standard_normal((k, n_experiments)), noise * random.uniform(0.75, 1.25, (k, 1))
    relevant = random.random(centers.shape) >= irrelevant
    own = relevant[labels] & (random.random((n_genes, n_experiments)) >= background)
    values = random.normal(np.where(own, centers[labels], 0), np.where(own, spreads[labels], background_sd))
    data, names = _table(values, missing, random), _names("module", k)
    return SimulatedModules(
        data,
        pd.Series(names[labels], data.index, name="module"),
        pd.DataFrame(centers, names, data.columns),
        pd.DataFrame(relevant, names, data.columns),
    )


def processes(
    n_genes: int = 1000,
    n_experiments: int = 20,
    k: int = 3,
    *,
    usage: float = 0.15,
    weakest: float = 0.5,
    noise: float = 0.5,
    missing: float = 0.0,
    rng: Rng = 0,
) -> SimulatedProcesses:
    """Profiles from `k` latent processes, each of which a gene uses with probability `usage`.

    A loading has either sign, and a size between `weakest` and 1.5. `noise` is the standard deviation of
    each value, and `missing` the share of values that are NaN.
    """
    _require(n_genes, n_experiments, noise, usage=usage, weakest=weakest, missing=missing)
    require_count("k", k, minimum=0)
    random = np.random.default_rng(as_seed(rng))
    activities = random.standard_normal((k, n_experiments))
    activities = (activities - activities.mean(axis=1, keepdims=True)) / activities.std(axis=1, keepdims=True)
    signs = random.choice([-1, 0, 1], (n_genes, k), p=[usage / 2, 1 - usage, usage / 2])
    loadings = signs * random.uniform(weakest, 1.5, signs.shape)
    baseline = random.standard_normal(n_genes)
    data = _table(random.normal(baseline[:, None] + loadings @ activities, noise), missing, random)
    names = _names("process", k)
    return SimulatedProcesses(
        data,
        pd.DataFrame(activities, names, data.columns),
        pd.DataFrame(loadings, data.index, names),
        pd.Series(baseline, data.index, name="baseline"),
    )


def _require(n_genes: int, n_experiments: int, noise: float, **shares: float) -> None:
    require_count("n_genes", n_genes)
    require_count("n_experiments", n_experiments, minimum=2)
    if not noise >= 0:
        raise InputError(f"noise must not be negative, as {noise!r} is.")
    for name, share in shares.items():
        require_share(name, share)


def _table(values: np.ndarray, missing: float, random: np.random.Generator) -> pd.DataFrame:
    values = np.where(random.random(values.shape) < missing, np.nan, values)
    return pd.DataFrame(values, _names("gene", len(values)), _names("experiment", values.shape[1]))


def _names(what: str, count: int) -> pd.Index:
    return pd.Index([f"{what}_{number + 1}" for number in range(count)], name=what)
