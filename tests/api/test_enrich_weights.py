import numpy as np
import pandas as pd
import pytest

import pydes
from benchmarks.weights import real_case

CONTRAST = ("group", "test", "reference")
SIGNED = ["effect", "shared_effect", "z", "direction"]


@pytest.fixture(scope="module")
def simulated():
    return pydes.simulate.expression()


@pytest.fixture(scope="module")
def scores(simulated):
    return pydes.score(simulated.data, CONTRAST, study="study", pair="donor")


@pytest.fixture(scope="module")
def weighted(simulated):
    rng = np.random.default_rng(0)
    return {
        name: dict(zip(genes, rng.normal(1, 0.8, len(genes)), strict=True))
        for name, genes in simulated.gene_sets.items()
    }


@pytest.fixture(scope="module")
def result(scores, weighted):
    return pydes.enrich(scores, weighted)


def test_equal_weights_change_nothing(scores, simulated):
    plain = pydes.enrich(scores, simulated.gene_sets).to_record().tables
    for weight in (1, 4):
        sets = {name: dict.fromkeys(genes, weight) for name, genes in simulated.gene_sets.items()}
        tables = pydes.enrich(scores, sets).to_record().tables
        for name, table in plain.items():
            own, table = (found.drop(columns="weight", errors="ignore") for found in (tables[name], table))
            pd.testing.assert_frame_equal(own, table, obj=name)


def test_negating_the_weights_flips_only_the_signs(scores, weighted, result):
    negated = {name: -pd.Series(members) for name, members in weighted.items()}
    mirror = pydes.enrich(scores, negated)
    assert (result.sets["verdict"] == "reverses").any()
    for name in ("sets", "findings", "by_study", "overall", "drivers"):
        own, other = getattr(result, name), getattr(mirror, name)
        signed = other.columns.intersection(SIGNED if name != "drivers" else [])  # those are the genes' own
        flipped = other.assign(**-other[signed])
        if "low" in other:
            flipped = flipped.assign(low=-other["high"], high=-other["low"])
        if "n_up" in other:
            flipped = flipped.assign(n_up=other["n_down"], n_down=other["n_up"])
        worded = ["pattern", "weight"]
        pd.testing.assert_frame_equal(
            *(table.drop(columns=worded, errors="ignore") for table in (own, flipped)), obj=name
        )


def test_the_effect_is_the_weighted_mean_and_the_weights_are_stored(scores, weighted, result, tmp_path):
    weights = pd.DataFrame(weighted).fillna(0)[result.effects.index]
    expected = (weights.T @ scores.effects.loc[weights.index]).div(weights.abs().sum(), axis="index")
    np.testing.assert_allclose(result.effects, expected)
    loaded = pydes.load(result.write(tmp_path / "result"))
    assert (loaded.measured_membership != result.measured_membership).nnz == 0


def test_a_repressor_whose_targets_fall_is_active():
    rng = np.random.default_rng(0)
    signs = np.r_[np.full(30, -1), np.resize([1, -1], 30), np.zeros(940)]
    z = pd.DataFrame(4 * signs[:, None] + rng.normal(size=(1000, 2)), columns=["a", "b"]).rename("g{}".format)
    network = pd.DataFrame(
        {"source": np.repeat(["repressor", "mixed"], 30), "target": z.index[:60], "mor": signs[:60]}
    )
    result = pydes.enrich(z, network)
    assert (result.by_study["direction"] == 1).all()
    assert (result.sets["verdict"] == "consistent").all()


@pytest.mark.usefixtures("shared_data")
@pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
@pytest.mark.parametrize(
    ("case", "pathway", "down"),
    [
        ("hypoxia", "Hypoxia", "PT2399"),
        ("hypoxia_tables", "Hypoxia", "PT2399"),
        ("estrogen", "Estrogen", "siESR1"),
        ("ifnar", "JAK-STAT", "Ifnar_null"),
    ],
)
def test_progeny_reverses_where_it_should(case, pathway, down):
    result = pydes.enrich(real_case(case), "progeny")
    assert result.sets.loc[pathway, "verdict"] == "reverses"
    rows = result.by_study[result.by_study["set"] == pathway]
    assert rows["direction"].tolist() == np.where(rows["study"].str.startswith(down), -1, 1).tolist()
