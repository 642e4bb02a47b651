import pickle

import numpy as np
import pandas as pd
import pytest

import pydes
from pydes import InputError, simulate
from pydes.api.as_scores import as_scores
from pydes.api.independence import require_independent

CONTRAST, DESIGN = ("group", "test", "reference"), {"study": "study", "pair": "donor"}
DATA = simulate.expression().data


def modules_of(profiles):
    return pydes.cluster(profiles, "hierarchical", k=6)


def as_counts(adata):
    counts = adata.copy()
    counts.X = np.random.default_rng(0).poisson(2 ** (adata.X - adata.X.mean() + 5)).astype(float)
    return counts


def with_gaps(adata):
    gappy = adata.copy()
    gappy.X = np.where(np.random.default_rng(0).random(adata.shape) < 0.02, np.nan, adata.X)
    return gappy


@pytest.fixture(scope="module")
def scores():
    return pydes.score(DATA, CONTRAST, **DESIGN)


@pytest.mark.parametrize(
    "profiles",
    [
        lambda scores: scores,
        lambda scores: scores.z,
        lambda scores: scores.z.iloc[:20].set_axis(list("wxyz"), axis=1),
        lambda scores: scores.effects.iloc[::-3, 1:].round(2),
        lambda scores: -(scores.z**3),
    ],
    ids=["effects", "z", "a few genes, renamed studies", "rounded part", "transformed"],
)
def test_modules_of_the_scores_themselves_are_refused(scores, profiles):
    with pytest.raises(InputError, match="same data"):
        pydes.enrich(scores, modules_of(profiles(scores)))


def test_effects_are_recognised_behind_bare_z_scores(scores):
    with pytest.raises(InputError, match="same data"):
        require_independent(modules_of(scores.effects), as_scores(scores.z))


@pytest.mark.parametrize("data", [DATA, as_counts(DATA), with_gaps(DATA)], ids=["logs", "counts", "gaps"])
def test_log_ratios_of_the_same_samples_are_refused(data):
    modules = modules_of(pydes.log_ratios(data, CONTRAST, pair="donor"))
    with pytest.raises(InputError, match="same data"):
        require_independent(modules, pydes.score(data, CONTRAST, **DESIGN))


def test_only_the_reused_study_is_named(scores):
    ratios = pydes.log_ratios(DATA[DATA.obs["study"] == "study_2"], CONTRAST, pair="donor")
    with pytest.raises(InputError, match=r"\('study_2'\)"):
        require_independent(modules_of(ratios), scores)


def test_the_origin_survives_the_ways_in_which_sets_are_passed_on(scores, tmp_path):
    modules, processes = modules_of(scores), pydes.decompose(scores, 1)
    merged = {"known": ["gene_1"], "mine": modules.gene_sets()["M2"]}
    written = [
        modules.write(tmp_path / "m") / "modules.gmt",
        processes.write(tmp_path / "p") / "processes.gmt",
        tmp_path / "m" / "labels.tsv",
    ]
    for gene_sets in [
        processes,
        merged,
        pd.Series(merged),
        pickle.loads(pickle.dumps(merged)),
        pydes.load(tmp_path / "m"),
        *written,
    ]:
        with pytest.raises(InputError, match="same data"):
            require_independent(gene_sets, scores)


@pytest.mark.parametrize(("effect", "noise"), [(0, 1), (1, 1), (3, 0.003)])
@pytest.mark.parametrize("n_genes", [30, 2000])
def test_other_samples_with_the_very_same_truth_are_accepted(effect, noise, n_genes):
    """However strong the shared effects, and however alike the names, the noise is new."""
    rng = np.random.default_rng(0)
    first, second = DATA.copy(), DATA.copy()
    effects = effect * rng.standard_normal((4, DATA.n_vars))[DATA.obs["study"].factorize()[0]]
    for adata in (first, second):
        adata.X = rng.normal(8 + effects * (DATA.obs[["group"]] == "test").to_numpy(), noise)
    own, other = (pydes.score(it, CONTRAST, scale="log", **DESIGN) for it in (first, second))
    for profiles in (own.z, own.effects, pydes.log_ratios(first, CONTRAST, pair="donor", scale="log")):
        modules = modules_of(profiles[:n_genes])
        assert require_independent(modules, other) is None


def test_modules_from_one_data_set_are_gene_sets_for_another(scores):
    modules = modules_of(pydes.score(simulate.expression(rng=1).data, CONTRAST, **DESIGN))
    result = pydes.enrich(scores, modules, max_size=2000)
    assert result.sets["n_genes"].to_dict() == modules.summary["size"].to_dict()
