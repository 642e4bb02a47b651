import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pydes
from pydes.cli.early import FILES

COHORT = "data.tsv --samples samples.tsv --contrast tissue tumor normal --pair patient"
RUN = f"run {COHORT} --study site --sets sets.gmt --out out"


def scores(**options):
    contrast = ("tissue", "tumor", "normal")
    return pydes.score("data.tsv", contrast, samples="samples.tsv", pair="patient", **options)


def stored_options():
    return json.loads(Path("out/run.json").read_text())["options"]


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def write_result_tables(**names):
    Path("tables").mkdir()
    for study, z in scores(study="site").z.set_axis(list("ABC"), axis=1).items():
        table = pd.DataFrame({"logFC": z / 4, "P.Value": 2 * stats.norm.sf(z.abs())})
        table.rename(columns=names if study == "C" else {}).to_csv(f"tables/{study}.csv")


def test_a_run_gives_pythons_numbers_and_shows_names_as_they_are(shell):
    said = shell(f"{RUN} --seed 3").stdout
    expected = pydes.enrich(scores(study="site"), "sets.gmt")
    pd.testing.assert_frame_equal(pydes.load("out").sets, expected.sets)
    assert expected.sets.index[0] == "[/bold]planted"
    assert "[/bold]planted" in said
    assert "[red]A" in said
    assert set(contents("out")) == {*FILES["enrichment"], "run.json"}


def test_a_run_names_the_samples_that_it_left_out(shell):
    pd.read_csv("data.tsv", sep="\t").drop(columns="s7n").to_csv("data.tsv", sep="\t", index=False)
    assert "'s7t'" in shell(RUN).stdout


def test_flags_reach_the_verbs(shell):
    shell(f"{RUN} --event concordant --min-size 5 --max-size 28 --covariate age --scale log --n-jobs 1")
    wanted = {"event": "concordant", "min_size": 5, "max_size": 28, "covariates": ["age"], "scale": "log"}
    assert stored_options().items() >= wanted.items()
    shell(f"{RUN} --min-effect 0.25 --min-studies 3 --correlation 0.1 --no-center --min-count 0")
    wanted = {"min_effect": 0.25, "min_studies": 3, "correlation": 0.1, "center": False, "min_count": 0}
    assert stored_options().items() >= wanted.items()


def test_paper_means_the_permutation_test_without_constraints(shell):
    shell(f"run {COHORT} --split-by G0 --cuts=-1.5,0 --paper --sets sets.gmt --out out")
    wanted = {"test": "permutation", "constrain": False, "center": False, "split_by": "G0", "cuts": [-1.5, 0]}
    assert stored_options().items() >= wanted.items()


def test_several_files_with_names_sheets_and_levels(shell):
    values, sheet = (pd.read_csv(f"{name}.tsv", sep="\t", index_col=0) for name in ("data", "samples"))
    for site, label in [("B", "tumor"), ("C", "cancer, primary")]:
        own = sheet[sheet["site"] == site]
        own.replace("tumor", label).to_csv(f"{site}_sheet.csv")
        values[own.index].to_csv(f"{site}.csv")
    shell(
        "run one=B.csv two=C.csv --samples B_sheet.csv --samples C_sheet.csv --pair patient"
        """ --contrast tissue 'tumor,"cancer, primary"' normal --sets sets.gmt --out out"""
    )
    z = pydes.load("out").scores.z
    assert list(z) == ["one", "two"]
    np.testing.assert_allclose(z, scores(study="site").z[["B", "C"]])


def test_written_scores_and_z_tables_are_inputs_too(shell):
    shell(RUN)
    scores(study="site").write("scores")
    for source in ("scores", "out"):
        shell(f"run {source} --sets sets.gmt --out again")
        assert Path("again/sets.tsv").read_text() == Path("out/sets.tsv").read_text()
    shutil.copyfile("out/scores.tsv", "z.tsv")
    shell("run z.tsv --sets sets.gmt --out bare")
    expected = pydes.enrich(scores(study="site").z, "sets.gmt")
    pd.testing.assert_frame_equal(pydes.load("bare").sets, expected.sets)


def test_result_tables_with_named_columns_and_a_flip(shell):
    write_result_tables(**{"logFC": "change", "P.Value": "chance"})
    said = shell(
        "run tables --results --columns C:effect=change,C:pvalue=chance --flip C --sets sets.gmt --out out"
    )
    np.testing.assert_allclose(
        pydes.load("out").scores.z, scores(study="site").z[["[red]A", "B", "C"]] * [1, 1, -1], atol=1e-6
    )
    assert "Warning: C: " in said.stderr
    assert "--flip" in said.stderr
    assert ".py" not in said.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (RUN.replace("data.tsv", "absent.tsv"), "absent.tsv"),
        (RUN.replace("sets.gmt", "absent.gmt"), "absent.gmt"),
        (RUN.replace("tumor", "[/tumour]"), "[/tumour]"),
        (RUN.replace("--contrast tissue tumor normal", ""), "--contrast"),
        (RUN.replace("--out out", "--out data.tsv"), "not a folder"),
        (RUN.replace("data.tsv", "a=data.tsv data.tsv"), "NAME=FILE"),
        (RUN.replace(" normal", ""), "three words"),
        (f"{RUN} --results", "leave out --contrast"),
        (f"{RUN} --flip B", "Add --results"),
        (f"{RUN} --splits 3", "--split-by"),
        (f"{RUN} --cuts low", "takes numbers"),
        (f"{RUN} --paper --test moderated", "--paper means"),
        (f"{RUN} --paper --constrain", "--paper means"),
        (f"{RUN} --paper --center", "--paper means --no-center"),
        (f"{RUN} --correlation 2", "--correlation must"),
        (f"{RUN} --select B,D", "'D'"),
        (f"{RUN} --pool B,C", "NAME=STUDY,STUDY"),
        (f"{RUN} --contrast tissue tumor normal", "a name of its own"),
        ("run out data.tsv --sets sets.gmt --out other", "data.tsv is not a folder that pydes wrote"),
        ("run out --select B,C --sets sets.gmt --out out", "would be lost"),
        ("run out --results --sets sets.gmt --out other", "leave out --results"),
        (f"{RUN} --min-size 600", "above --max-size"),
        ("run data.tsv --sets sets.gmt --out out", "--contrast"),
        ("run tables/A.csv --sets sets.gmt --out out", "--results"),
        ("run tables --sets sets.gmt --out out", "--results"),
        ("run tables --results --columns gene,pvalue --sets sets.gmt --out out", "ROLE=NAME"),
    ],
)
def test_bad_input_gives_one_message_and_spares_earlier_output(shell, line, cause):
    write_result_tables()
    scores(study="site").write("out")
    before = contents("out")
    said = shell(line, status=2)
    assert said.stderr.startswith("Error: ")
    assert said.stderr.count("Error") == 1
    assert cause in said.stderr
    assert contents("out") == before


def test_a_bad_folder_or_set_file_is_found_before_the_data_are_read(shell):
    without_data = RUN.replace("data.tsv", "absent.tsv")
    assert "absent.tsv" not in shell(without_data.replace("sets.gmt", "absent.gmt"), status=2).stderr
    Path("out").mkdir()
    Path("out/genes.tsv").write_text("mine")
    assert "genes.tsv" in shell(without_data, status=2).stderr
    scores(study="site").write("scores")
    assert "another kind" in shell("cluster absent.tsv --out scores", status=2).stderr


def test_check_shows_the_design_and_writes_nothing(shell):
    said = " ".join(shell(RUN.replace("run", "check", 1)).stdout.split())
    for fact in (
        "Study [red]A",
        "scale log",
        "identifiers symbol",
        "n_pairs 6",
        "overlap 100%",
        "(100%) match",
    ):
        assert fact in said
    assert not Path("out").exists()
    assert "measured genes" in shell(f"{RUN.replace('run', 'check', 1)} --min-size 100", status=2).stderr


def test_the_example_is_the_command_that_it_prints(shell):
    shell("example --out example")
    for _ in range(2):
        command = shell("example --inputs .").stdout.split("\npydes ")[1]
    shell(command.replace("\\\n", ""))
    assert Path("results/sets.tsv").read_text() == Path("example/sets.tsv").read_text()
    assert pydes.load("example").sets.loc["HALLMARK_INTERFERON_ALPHA_RESPONSE", "verdict"] == "consistent"
    Path("influenza_samples.tsv").write_text("edited")
    shell("example --inputs .", status=2)
    assert Path("influenza_samples.tsv").read_text() == "edited"


def test_the_example_takes_one_hour_too(shell):
    shell("example --hour 93 --out out")
    assert set(pydes.load("out").scores.design["test"]) == {"93"}
    assert "94" in shell("example --hour 94", status=2).stderr


def test_sets_add_up(shell):
    Path("more.gmt").write_text("\t".join(["more", "", *(f"G{number}" for number in range(40, 70))]) + "\n")
    for line in (f"{RUN} --sets more.gmt", RUN.replace("sets.gmt", "sets.gmt,more.gmt")):
        shell(line)
        assert sorted(pydes.load("out").sets["source"].value_counts()) == [1, 21]


def test_a_folder_of_tables_can_take_its_own_result_twice(shell):
    write_result_tables()
    shell(line := "run tables --results --sets sets.gmt --out tables")
    first = Path("tables/sets.tsv").read_text()
    shell(line)
    assert Path("tables/sets.tsv").read_text() == first


def test_a_run_on_its_own_scores_loses_nothing(shell):
    shell(RUN)
    effects = Path("out/effects.tsv").read_text()
    shell("run out/scores.tsv --sets sets.gmt --out out")
    assert Path("out/effects.tsv").read_text() == effects


def test_a_folder_with_a_count_file_a_sample(shell):
    counts = (2 ** pd.read_csv("data.tsv", sep="\t", index_col=0)).round().astype(int)
    counts.to_csv("data.tsv", sep="\t")
    Path("counts").mkdir()
    for sample, column in counts.items():
        column.to_csv(f"counts/{sample}.txt", sep="\t", header=False)
    shell(RUN.replace("data.tsv", "counts"))
    expected = scores(study="site").z
    pd.testing.assert_frame_equal(pydes.load("out").scores.z, expected, check_like=True)
