"""What must hold between the tables of any result."""

import numpy as np


def assert_one_estimate(table, pvalue):
    table = table.dropna(subset="low")
    assert ((table[pvalue] < 0.05) == ((table["low"] > 0) | (table["high"] < 0))).all()
    assert (table["z"] * table["effect"] >= 0).all()
    assert table["effect"].between(table["low"], table["high"]).all()


def assert_one_story(result):
    rows, sets, findings = result.by_study, result.sets, result.findings
    assert_one_estimate(rows, "pvalue")
    assert_one_estimate(result.overall, "pooled_pvalue")
    directed = rows[rows["direction"] != 0]
    assert (directed["direction"] == np.sign(directed["z"])).all()
    assert (directed["pvalue"] <= 0.05).all()

    directions = rows["direction"].to_numpy().reshape(len(sets), -1)
    up, down, n_studies = (directions > 0).sum(axis=1), (directions < 0).sum(axis=1), directions.shape[1]
    assert ((sets["verdict"] == "reverses") == (np.minimum(up, down) >= result.options["min_each"])).all()
    agree = (np.maximum(up, down) > n_studies / 2) & (np.minimum(up, down) == 0) & (n_studies > 1)
    assert ((sets["verdict"] == "consistent") == agree).all()
    assert ((result.overall["consistent_qvalue"] <= 0.05) == agree).all()
    assert ((sets["verdict"] != "") == (sets["verdict_qvalue"] <= 0.05)).all()
    assert (sets["verdict"] != "")[up + down > 0].all()
    assert (sets["pattern"].str.contains("up: ") == (up > 0)).all()

    called = sets[sets["verdict"] != ""]
    assert findings["n_sets"].to_dict() == called["group"].value_counts().to_dict()
    assert findings.loc[called["group"], "verdict"].tolist() == called["verdict"].tolist()
    assert (findings["genes"] != "").all()
