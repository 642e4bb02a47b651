from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from typer.testing import CliRunner

import pydes
from benchmarks import weights
from benchmarks.null_studies import compare
from pydes import InputError, PydesWarning
from pydes.cli import app

N_GENES = 2000
GENES = [f"g{number}" for number in range(N_GENES)]
DISEASE = np.r_[np.random.default_rng(0).normal(0, 1.5, 300), np.zeros(N_GENES - 300)]


def groups(seed, *effects, size=4, noise=0.6):
    """With noise that genes share, as in real data."""
    rng = np.random.default_rng(seed)
    loadings, spreads = rng.normal(0, 0.2, (N_GENES, 3)), noise * np.sqrt(8 / rng.chisquare(8, (N_GENES, 1)))
    for number, effect in enumerate(effects):
        values = spreads * (rng.normal(size=(N_GENES, size)) + loadings @ rng.normal(size=(3, size)))
        yield pd.DataFrame(8 + values, GENES).add(effect, axis=0).add_prefix(f"group {number} sample ")


def three_groups(seed, drug):
    well, ill, treated = groups(seed, 0, DISEASE, DISEASE + drug)
    return compare({"disease": (ill, well), "drug": (treated, ill)})


@pytest.fixture(scope="module")
def screen():
    shares = {"inert": 0, "cure": 1, "harm": -0.5, "half": 0.5}
    well, ill, *others = groups(1, 0, DISEASE, 0, *(-share * DISEASE for share in shares.values()), noise=0.1)
    vehicle, *treated = others
    drugs = {name: (group, vehicle) for name, group in zip(shares, treated, strict=True)}
    return compare({"disease": (ill, well)} | drugs)


def test_with_little_noise_the_share_is_the_plain_ratio(screen):
    table = pydes.signature_reversal(screen, "disease")
    assert table.index.tolist() == ["cure", "half", "inert", "harm"]
    assert table.columns.tolist() == ["undone", "low", "high", "pvalue", "qvalue", "n_genes"]
    clearest = screen.effects.loc[screen.z["disease"].abs().nlargest(200).index]
    change = clearest["disease"]
    assert table.attrs["signature"] == change.to_dict()
    np.testing.assert_allclose(
        table["undone"], -(change @ clearest[table.index]) / (change @ change), rtol=0.01
    )
    np.testing.assert_allclose(table["qvalue"], stats.false_discovery_control(table["pvalue"]))
    assert ((table["low"] * table["high"] > 0) == (table["pvalue"] < 0.05)).all()


def test_a_share_rests_on_the_genes_that_its_study_measured(screen):
    measured = np.ones(screen.z.shape, bool)
    measured[::2, 2], measured[:400, 1] = False, False
    gappy = replace(screen, **{name: table.where(measured) for name, table in screen.by_gene.items()})
    with pytest.warns(PydesWarning, match="hardly a gene"):
        table = pydes.signature_reversal(gappy, "disease")
    assert table.loc["cure", "undone"] == pytest.approx(1, abs=0.03)
    assert table.loc["cure", "n_genes"] == pytest.approx(100, abs=15)
    assert table.index[-1] == "inert"


@pytest.mark.parametrize(
    ("drug", "share"),
    [(0 * DISEASE, 0), (-DISEASE / 2, 0.5), (np.roll(DISEASE, 1000), 0)],
    ids=["inert", "half", "off target"],
)
def test_a_shared_group_neither_cures_nor_hides_a_cure(drug, share):
    runs = [three_groups(seed, drug) for seed in range(8)]
    plain = [
        scores.effects.loc[scores.z["disease"].abs().nlargest(200).index].to_numpy().T for scores in runs
    ]
    assert share or np.mean([-disease @ drug / (disease @ disease) for disease, drug in plain]) > 0.08
    for form in (runs, map(weights.as_tables, runs)):
        found = pd.concat(pydes.signature_reversal(scores, "disease") for scores in form)
        assert found["undone"].mean() == pytest.approx(share, abs=0.05)
        assert ((found["qvalue"] <= 0.05) == bool(share)).all()


def test_tables_known_to_be_independent_have_narrower_intervals():
    well, ill, vehicle, treated = groups(0, 0, DISEASE, 0, -DISEASE / 2)
    tables = weights.as_tables(compare({"disease": (ill, well), "drug": (treated, vehicle)}))
    doubted, trusted = (
        pydes.signature_reversal(tables, "disease", independent=flag) for flag in (False, True)
    )
    assert (trusted["high"] - trusted["low"]).item() < (doubted["high"] - doubted["low"]).item()


def test_a_disease_that_is_noise_is_pointed_out():
    well, ill, treated = groups(0, 0, 0, 0)
    with pytest.warns(PydesWarning, match="mostly noise"):
        table = pydes.signature_reversal(compare({"disease": (ill, well), "drug": (treated, ill)}), "disease")
    assert table.loc["drug", "qvalue"] > 0.05


def test_what_has_no_share_is_refused(screen):
    for scores, disease, cause in [
        (screen, "flu", "no study 'flu'"),
        (screen, ["cure", "half"], "pool them"),
        (screen["disease"], "disease", "No other study"),
        (screen.z, "disease", "only z-scores"),
    ]:
        with pytest.raises(InputError, match=cause):
            pydes.signature_reversal(scores, disease)


def test_the_plot_shows_the_first_rows_with_their_intervals(screen):
    table = pydes.signature_reversal(screen, "disease")
    figure = pydes.pl.figures.signature_reversal(table, 3)
    np.testing.assert_array_equal(figure.points[["x", "low", "high"]], table[["undone", "low", "high"]][:3])
    assert figure.points["style"].tolist() == ["filled", "filled", "hollow"]
    labels = pydes.pl.signature_reversal(table).get_yticklabels()
    assert [label.get_text() for label in labels] == table.index.tolist()
    with pytest.raises(InputError, match=r"table of pydes\.signature_reversal"):
        pydes.pl.signature_reversal(screen)


def test_the_command_writes_the_same_table(screen, tmp_path):
    words = [screen.write(tmp_path / "scores"), "--disease", "disease", "--out", tmp_path / "reversal.tsv"]
    run = CliRunner().invoke(app, ["signature-reversal", *map(str, words)])
    assert run.exit_code == 0, run.output
    written = pd.read_csv(tmp_path / "reversal.tsv", sep="\t", index_col=0)
    pd.testing.assert_frame_equal(written, pydes.signature_reversal(screen, "disease"))


@pytest.mark.usefixtures("shared_data")
def test_the_real_treatment_leads_a_screen_of_inert_ones():
    assert weights.screen("estrogen", 0) == {("real", "first and called"): True, ("inert", "called"): False}
