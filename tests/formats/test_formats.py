"""What any release stored must open whole. The files beside this test never change."""

import shutil
from dataclasses import replace
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest

import pydes
from pydes.store.folder import read_folder
from pydes.store.record import FORMAT_VERSION
from pydes.store.row_order import in_written_order
from tests.store.spreadsheet import SAVED_AS, resave

TABLES = {
    "scores": {"scores": "z", "effects": "effects", "errors": "errors"},
    "enrichment": {"sets": "sets", "genes": "genes", "studies": "studies", "overall": "overall"},
    "modules": {"centers": "centers", "membership": "membership", "relevance": "relevance"},
    "processes": {"activities": "activities", "loadings": "loadings"},
}
FORMATS = sorted(Path(__file__).parent.glob("version_*"))


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def stored(request):
    return request.param


def test_every_format_has_its_stored_results():
    """A new format gets them from scripts/store_formats.py."""
    assert {it.name for it in FORMATS} == {f"version_{number + 1}" for number in range(FORMAT_VERSION)}


def assert_holds_all(result, folder):
    for file, attribute in TABLES[folder.name].items():
        if folder.parent.name != "version_1" or file not in ("errors", "overall"):
            assert_holds(getattr(result, attribute), folder / f"{file}.tsv")


def assert_holds(table, path):
    gaps = {name: ["NA"] for name in table.select_dtypes("number")}
    written = pd.read_csv(path, sep="\t", index_col=0, keep_default_na=False, na_values=gaps)
    pd.testing.assert_frame_equal(table[written.columns], written, check_dtype=False, check_names=False)


@pytest.mark.parametrize("kind", TABLES)
def test_a_folder_opens_with_its_tables(stored, kind):
    result = pydes.load(stored / kind)
    assert_holds_all(result, stored / kind)


@pytest.mark.parametrize("stored", FORMATS[1:], ids=lambda folder: folder.name)
def test_each_sets_effect_in_each_study_opens(stored):
    result = pydes.load(stored / "enrichment")
    assert_holds(result.by_study.set_index("set"), stored / "enrichment" / "by_study.tsv")
    assert_holds(result.collections, stored / "enrichment" / "collections.tsv")


def test_a_scan_opens(stored):
    assert_holds(pydes.load(stored / "scan"), stored / "scan" / "markers.tsv")


@pytest.mark.parametrize("kind", ["enrichment", "modules", "processes"])
def test_an_annotated_h5ad_opens_with_its_tables(stored, kind):
    result = pydes.load(anndata.read_h5ad(stored / "annotated.h5ad"), kind)
    assert_holds_all(result, stored / kind)


def test_a_stored_enrichment_can_be_analysed_and_reported_again(stored, tmp_path):
    result = pydes.load(stored / "enrichment")
    assert np.allclose([np.linalg.norm(study.residuals, axis=1) for study in result.scores.noise], 1)
    assert pydes.enrich(result.scores, result.members).sets.index[0] == result.sets.index[0]
    assert result.sets.index[0] in (result.write(tmp_path / "again") / "report.html").read_text("utf-8")


@pytest.mark.parametrize("place", ["folder", "AnnData", "R"])
def test_format_1_keeps_what_it_had(place):
    stored = FORMATS[0]
    source = {"folder": stored / "enrichment", "R": stored / "results.rds"}.get(place)
    result = pydes.load(source or anndata.read_h5ad(stored / "annotated.h5ad"), "enrichment")
    assert (result.by_study, result.overall, result.collections) == (None, None, None)
    assert result.findings.index.tolist() == result.sets.index[result.sets["qvalue"] <= 0.05].tolist()
    assert result.scores.errors.isna().all(axis=None)
    assert [study.df for study in result.scores.noise] == [3, 3, 3]  # four pairs each
    with np.load(stored / "enrichment" / "arrays.npz") as arrays:
        members, states = arrays["members"].reshape(len(result.sets), -1), arrays["states"]
    for name, genes in zip(result.sets.index, members, strict=True):
        assert result.members[name].equals(result.genes.index[genes])
        expected = np.average(states[genes], axis=0, weights=result.genes["probability"].iloc[genes])
        np.testing.assert_allclose(result.directions.loc[name], expected)


def assert_same_record(found, expected, rtol):
    assert found.tables.keys() == expected.tables.keys()
    for name, table in expected.tables.items():
        pd.testing.assert_frame_equal(found.tables[name], table, rtol=rtol)
    assert found.arrays.keys() == expected.arrays.keys()
    for name, array in expected.arrays.items():
        np.testing.assert_allclose(found.arrays[name], array, rtol=rtol, atol=1e-6)


@pytest.mark.parametrize("kind", TABLES)
def test_nothing_is_lost_in_writing_it_again(stored, kind, tmp_path):
    before, after = read_folder(stored / kind), read_folder(pydes.load(stored / kind).write(tmp_path))
    for name, table in before.tables.items():
        pd.testing.assert_frame_equal(after.tables[name], table, check_exact=True)
    for name, array in before.arrays.items():
        np.testing.assert_array_equal(after.arrays[name], array)


@pytest.mark.parametrize("kind", [*TABLES, "scan"])
def test_any_one_table_may_be_sorted_in_a_spreadsheet(stored, kind, tmp_path):
    expected = read_folder(stored / kind)
    written = [name for name in expected.tables if (stored / kind / f"{name}.tsv").exists()]
    for number, (name, by) in enumerate((name, by) for name in written for by in (0, 1)):
        folder = shutil.copytree(stored / kind, tmp_path / str(number))
        resave(folder / f"{name}.tsv", by, list(SAVED_AS)[number % len(SAVED_AS)])
        assert_same_record(read_folder(folder), expected, rtol=0.006)


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("scores", ["scores", "effects"]),
        ("enrichment", ["scores", "effects", "genes"]),
        ("modules", ["labels", "membership"]),
        ("processes", ["loadings", "baseline"]),
    ],
)
def test_format_1_says_so_when_no_table_has_the_genes_order(kind, names, tmp_path):
    folder = shutil.copytree(FORMATS[0] / kind, tmp_path / kind)
    for name in names:
        resave(folder / f"{name}.tsv", 1)
    with pytest.raises(pydes.InputError, match="tsv was sorted"):
        pydes.load(folder)


@pytest.mark.usefixtures("r_library")
def test_results_saved_in_r_open_and_cross_to_python(stored, rscript, tmp_path):
    code = """results <- readRDS(commandArgs(TRUE)[1])
    for (kind in names(results)) pydes::writeResult(results[[kind]], file.path(commandArgs(TRUE)[2], kind))
    cat(rownames(pydes::setResults(results$enrichment)))"""
    printed = rscript(code, stored / "results.rds", tmp_path)
    assert printed.split() == list(pydes.load(stored / "enrichment").sets.index)
    for kind in TABLES:
        assert_holds_all(pydes.load(tmp_path / kind), stored / kind)


@pytest.mark.usefixtures("r_library")
def test_results_saved_in_r_plot_and_have_findings(stored, rscript):
    code = """library(pydes)
    results <- readRDS(commandArgs(TRUE)[1])
    pdf(NULL)
    figures <- c(lapply(results, plot), list(plotSetGenes(results$enrichment, maxGenes = 5)))
    for (figure in figures) print(figure)
    cat(findings(results$enrichment)$set)"""
    printed = rscript(code, stored / "results.rds")
    assert printed.split() == list(pydes.load(stored / "enrichment").findings.index)


def test_format_1_does_not_guess_between_two_orders_of_bare_scores(tmp_path):
    """Either table could be the one that a script reordered."""
    path = shutil.copytree(FORMATS[0] / "scores", tmp_path / "scores") / "scores.tsv"
    header, *rows = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, *rows[1::2], *rows[::2]]))
    with pytest.raises(pydes.InputError, match="tsv was sorted"):
        pydes.load(path.parent)


@pytest.mark.parametrize("by", ["gene", "study_2"])
def test_format_1_sees_that_both_tables_of_scores_were_sorted_alike(tmp_path, by):
    folder = shutil.copytree(FORMATS[0] / "scores", tmp_path / "scores")
    for name in ("scores", "effects"):
        resave(folder / f"{name}.tsv", by)
    z, effects = (pd.read_csv(folder / f"{it}.tsv", sep="\t", index_col=0) for it in ("scores", "effects"))
    effects.loc[z.index].to_csv(folder / "effects.tsv", sep="\t")
    with pytest.raises(pydes.InputError, match="tsv was sorted"):
        pydes.load(folder)


def test_format_1_checks_the_order_against_the_genes_that_were_not_measured():
    record = read_folder(FORMATS[0] / "scores")
    record.tables["scores"].iloc[[3, 17], 0], record.arrays["residuals_0"][[3, 17]] = np.nan, 0

    def rolled(*names):
        tables = {it: record.tables[it].iloc[np.roll(range(60), 7)] for it in names}
        return in_written_order(replace(record, tables=record.tables | tables))

    for name in ("scores", "effects"):
        assert_same_record(rolled(name), record, rtol=0)
    with pytest.raises(ValueError, match="was sorted"):
        rolled("scores", "effects")
