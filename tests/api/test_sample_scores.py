import anndata
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import pydes
from pydes import InputError
from pydes.cli import app

CONTRAST = ("group", "test", "reference")
GENES = [f"g{number}" for number in range(400)]
SETS = {"plain": GENES[:40], "up/down": dict(zip(GENES[20:80], np.linspace(-1, 2, 60), strict=True))}


def experiment(scale, n_test=4, n_reference=4):
    """With faint genes, which the filter on counts drops, and a constant one."""
    rng = np.random.default_rng(0)
    groups = np.repeat(CONTRAST[1:], [n_test, n_reference])
    means = 2 ** rng.uniform(0, 9, (400, 1)) * rng.uniform(0.7, 1.4, len(groups))
    means[:40, :n_test] *= 3
    counts = rng.poisson(means * rng.gamma(20, 1 / 20, means.shape))
    values = {"counts": counts, "linear": counts * 0.37, "log": np.log2(counts + 1.5)}[scale]
    values[25] = 0
    names = [f"s{number}" for number in rng.permutation(len(groups))]
    return pd.DataFrame(values, GENES, names), pd.DataFrame({"group": groups}, names)


@pytest.mark.parametrize(
    ("scale", "sizes", "contrast"),
    [("log", (3, 7), None), ("linear", (3, 7), None), ("counts", (4, 4), None), ("counts", (3, 7), CONTRAST)],
)
def test_the_difference_in_mean_scores_is_the_sets_effect(scale, sizes, contrast):
    values, sheet = experiment(scale, *sizes)
    activity = pydes.sample_scores(values, SETS, contrast=contrast, samples=sheet, scale=scale)
    assert activity.index.tolist() == values.columns.tolist()
    means = activity.groupby(sheet["group"]).mean()
    effects = pydes.score(values, CONTRAST, samples=sheet, scale=scale).effects.iloc[:, 0].dropna()
    for name, members in SETS.items():
        weights = pd.Series(members if isinstance(members, dict) else dict.fromkeys(members, 1))
        weights = weights.reindex(effects.index, fill_value=0)
        expected = weights @ effects / weights.abs().sum()
        assert means.loc["test", name] - means.loc["reference", name] == pytest.approx(expected)


def test_a_gap_in_a_highly_expressed_gene_does_not_move_the_score():
    values, _ = experiment("log")
    values.iloc[0] += 20
    whole = pydes.sample_scores(values, SETS)
    values.iloc[0, 0] = np.nan
    assert pydes.sample_scores(values, SETS).iloc[0, 0] == pytest.approx(whole.iloc[0, 0], abs=0.1)
    values.iloc[:40, 0] = np.nan
    assert np.isnan(pydes.sample_scores(values, SETS).iloc[0, 0])


def test_scores_are_stored_in_obsm_and_survive_a_file(tmp_path):
    values, sheet = experiment("counts", 5, 5)
    adata = anndata.AnnData(values.T.astype(float), obs=sheet)
    adata.obs.iloc[0, 0] = "other"
    activity = pydes.sample_scores(adata, SETS, contrast=CONTRAST, key_added="sets")
    adata.write_h5ad(tmp_path / "data.h5ad")
    stored = anndata.read_h5ad(tmp_path / "data.h5ad").obsm["sets"]
    assert stored.iloc[0].isna().all()
    np.testing.assert_array_equal(stored.iloc[1:], activity)
    with pytest.raises(InputError, match="AnnData"):
        pydes.sample_scores(values, SETS, key_added="sets")


def test_single_cells_are_summed_or_else_refused():
    cells = pydes.simulate.single_cells()
    with pytest.raises(InputError, match="single cells"):
        pydes.sample_scores(cells.data, cells.gene_sets)
    with pytest.raises(InputError, match="contrast="):
        pydes.sample_scores(cells.data, cells.gene_sets, replicate="donor")
    activity = pydes.sample_scores(cells.data, cells.gene_sets, contrast=CONTRAST, replicate="donor")
    assert len(activity) == len(cells.data.obs[["donor", "group"]].drop_duplicates())


def test_the_command_writes_the_same_scores(tmp_path):
    expression, out = pydes.datasets.files().expression, tmp_path / "scores.tsv"
    run = CliRunner().invoke(app, ["sample-scores", str(expression), "--sets", "progeny", "--out", str(out)])
    assert run.exit_code == 0, run.output
    expected = pydes.sample_scores(pydes.datasets.influenza(), "progeny")
    written = pd.read_csv(out, sep="\t", index_col=0)
    np.testing.assert_allclose(written.loc[expected.index, expected.columns], expected, atol=1e-12)
