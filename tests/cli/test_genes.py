from pathlib import Path

import numpy as np
import pandas as pd

import pydes

CONTRAST = ("tissue", "tumor", "normal")
DATA = "data.tsv --samples samples.tsv"
SITES = f"{DATA} --contrast tissue tumor normal --pair patient --study site"


def by_site():
    return pydes.score("data.tsv", CONTRAST, samples="samples.tsv", pair="patient", study="site")


def test_several_contrasts_are_a_study_each(shell):
    shell(f"""score {DATA} --contrast cancer=tissue tumor normal --contrast site '[red]A,B' C --out out""")
    contrasts = {"cancer": CONTRAST, "[red]A,B vs C": ("site", ["[red]A", "B"], "C")}
    expected = pydes.score("data.tsv", contrasts, samples="samples.tsv")
    pd.testing.assert_frame_equal(pydes.load("out").z, expected.z)


def test_studies_are_selected_and_pooled(shell):
    shell(f"score {SITES} --select C,B --out two")
    pd.testing.assert_frame_equal(pydes.load("two").z, by_site().z[["C", "B"]])
    shell(f"run {SITES} --pool 'down=[red]A,C' --pool up=B --sets sets.gmt --out out")
    expected = by_site().pool({"down": ["[red]A", "C"], "up": ["B"]})
    pd.testing.assert_frame_equal(pydes.load("out").scores.z, expected.z)


def test_samples_are_combined_with_a_result_table(shell):
    scores = by_site()
    pd.DataFrame({"logFC": scores.effects["B"], "z": scores.z["B"]}).to_csv("lab.csv")
    shell("score lab.csv --results --out theirs")
    shell(f"score {SITES} --select C --out ours")
    shell("run ours other=theirs --sets sets.gmt --out out")
    result = pydes.load("out")
    assert list(result.scores.z) == ["C", "other"]
    assert [noise is None for noise in result.scores.noise] == [False, True]
    assert result.sets.loc["[/bold]planted", "verdict"] == "reverses"
    shell("run other=lab.csv ours --results --sets sets.gmt --out direct")
    pd.testing.assert_frame_equal(pydes.load("direct").scores.z, result.scores.z, check_like=True)


def test_the_meta_analysis_is_pythons_with_the_best_gene_first(shell):
    said = shell(f"meta {SITES} --min-studies 3 --out out").stdout
    table = pd.read_csv(Path("out/meta_analysis.tsv"), sep="\t", index_col="gene")
    pd.testing.assert_frame_equal(table, by_site().meta_analysis(min_studies=3), check_like=True)
    assert table["pooled_qvalue"].is_monotonic_increasing
    assert table.index[0] in said
    assert isinstance(pydes.load("out"), pydes.Scores)


def test_the_meta_analysis_keeps_a_shift_of_all_genes_only_if_asked_to(shell):
    shifted = pd.DataFrame(np.random.default_rng(0).normal(5, 1, (500, 3))).add_prefix("lab ")
    shifted.rename(index="G{}".format).to_csv("z.csv")
    called = {}
    for flag in ("", "--no-center"):
        shell(f"meta z.csv {flag} --out out")
        called[flag] = (pd.read_csv("out/meta_analysis.tsv", sep="\t")["pooled_qvalue"] <= 0.05).mean()
    assert called[""] < 0.01
    assert called["--no-center"] > 0.9
