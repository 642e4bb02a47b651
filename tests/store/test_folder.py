import csv
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pydes
from pydes import InputError, PydesWarning
from pydes.store.folder import read_folder, require_replaceable, require_writable, scores_folder, write_folder
from pydes.store.record import FORMAT_VERSION, Record
from tests.store.spreadsheet import SAVED_AS, resave

AWKWARD = [
    "=1+1",
    "+a",
    "-a",
    "@a",
    " =a",
    "'a",
    "NA",
    "nan",
    "007",
    'a"b',
    '"',
    "a\tb",
    "a\nb",
    "a\rb",
    "αβ",
    "",
]
names = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=5)


def record(value=1.0, kind="scores", table="scores"):
    frame = pd.DataFrame({"A": [value]}, pd.Index(["TP53"], name="gene"))
    return Record(kind, {table: frame}, {"noise": np.full(2, value)}, {"options": {"value": value}})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@settings(max_examples=60)
@given(rows=st.lists(st.tuples(names, names, st.floats(), st.booleans()), max_size=6), column=names)
def test_any_table_comes_back_exactly_and_no_cell_is_a_formula(tmp_path_factory, rows, column):
    table = pd.DataFrame(rows, columns=["gene", "text", "number", "flag"])
    table = table.astype({"gene": str, "text": str, "number": float, "flag": bool}).set_index("gene")
    table = table.set_axis([column, "number", "flag"], axis="columns")
    folder = write_folder(Record("any", {"table": table}), tmp_path_factory.getbasetemp() / "any", {})

    pd.testing.assert_frame_equal(read_folder(folder).tables["table"], table, check_exact=True)
    with (folder / "table.tsv").open(encoding="utf-8", newline="") as file:
        written = list(csv.reader(file, delimiter="\t"))
    assert len(written) == len(rows) + 1
    np.testing.assert_array_equal(
        [float(row[2].replace("NA", "nan")) for row in written[1:]], table["number"]
    )
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in written for cell in row[:2])


def test_arrays_details_and_versions_are_kept(tmp_path):
    write_folder(record(2.5), tmp_path / "a" / "b", {"report.html": "é"})
    back = read_folder(tmp_path / "a" / "b")
    assert (back.kind, back.details, back.arrays["noise"].tolist()) == (
        "scores",
        record(2.5).details,
        [2.5, 2.5],
    )
    assert json.loads((tmp_path / "a/b/run.json").read_text())["versions"]["numpy"] == np.__version__


def test_a_new_run_replaces_only_the_earlier_run(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    write_folder(record(1.0), tmp_path, {"old.html": ""})
    write_folder(record(2.0), tmp_path, {})
    assert set(contents(tmp_path)) == {"mine.txt", "scores.tsv", "tables.npz", "arrays.npz", "run.json"}
    assert read_folder(tmp_path).tables["scores"].iloc[0, 0] == 2


@pytest.mark.parametrize("name", ["scores.tsv", "run.json"])
def test_a_file_that_pydes_did_not_write_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="did not write"):
        write_folder(record(), tmp_path, {})
    assert contents(tmp_path) == {name: b"{}"}


def test_a_result_of_another_kind_is_not_lost(tmp_path):
    write_folder(record(kind="enrichment", table="sets"), tmp_path, {})
    with pytest.raises(InputError, match="another kind"):
        write_folder(record(kind="modules"), tmp_path, {})


def test_an_edited_manifest_cannot_remove_files_elsewhere(tmp_path):
    (tmp_path / "mine.txt").write_text("keep")
    manifest = write_folder(record(), tmp_path / "out", {}) / "run.json"
    manifest.write_text(manifest.read_text().replace('"files": [', '"files": ["../mine.txt",'))
    write_folder(record(), tmp_path / "out", {})
    assert (tmp_path / "mine.txt").exists()


@pytest.mark.parametrize("step", range(8))
@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_an_interruption_at_any_step_leaves_the_earlier_run_whole(tmp_path, monkeypatch, step, failure):
    before = contents(write_folder(record(1.0), tmp_path, {}))
    calls, replace = iter(range(99)), Path.replace

    def failing(source, target):
        if next(calls) == step:
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((KeyboardInterrupt, InputError)):
        write_folder(record(2.0), tmp_path, {})
    assert contents(tmp_path) == before


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a folder"):
        require_writable(tmp_path / "file" / "out")


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1, "kind": "scores"}))
    with pytest.raises(InputError, match="newer pydes"):
        read_folder(tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "tables.npz").unlink(),
        lambda folder: (folder / "arrays.npz").write_text("x"),
        lambda folder: np.savez(folder / "arrays.npz", noise=np.array([{"pickled": 1}])),
    ],
)
def test_a_damaged_or_pickled_result_is_refused(tmp_path, damage):
    damage(write_folder(record(), tmp_path, {}))
    with pytest.raises(InputError, match="damaged"):
        read_folder(tmp_path)


def test_columns_of_every_type_come_back(tmp_path):
    table = pd.DataFrame(
        {
            "small": np.float32([0.1, np.nan]),
            "count": pd.array([1, None], "Int64"),
            "flag": pd.array([None, True], "boolean"),
            "note": pd.Series(["", np.nan]).array,
            "size": [3, 4],
        },
        pd.Index(["a", "a"], name="set"),
    )
    folder = write_folder(Record("any", {"table": table}), tmp_path, {})
    pd.testing.assert_frame_equal(read_folder(folder).tables["table"], table, check_exact=True)
    assert (folder / "table.tsv").read_text().splitlines()[1:] == [
        "a\t0.1\t1\tNA\t\t3",
        "a\tNA\tNA\tTrue\t\t4",
    ]


@pytest.fixture
def long_record():
    rng = np.random.default_rng(0)
    columns = {
        "study": ["Köln", "-drug"] * 10,
        "pvalue": rng.random(20) ** 30,
        "called": rng.random(20) < 0.5,
    }
    table = pd.DataFrame(
        columns, pd.Index(np.repeat([f"SEPT{it}" for it in range(10)], 2).tolist(), name="set")
    )
    return Record("scores", {"scores": table})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_table_sorted_in_a_spreadsheet_gives_the_same_result(tmp_path, long_record, saved_as):
    resave(write_folder(long_record, tmp_path, {}) / "scores.tsv", "pvalue", saved_as)
    assert read_folder(tmp_path).tables["scores"].equals(long_record.tables["scores"])
    assert scores_folder(tmp_path / "scores.tsv") == tmp_path


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("SEPT2", "2-Sep"),
        lambda text: text.replace("e-", "e+"),
        lambda text: text.replace("pvalue", "p"),
        lambda text: text.partition("SEPT9")[0],
    ],
)
def test_an_edited_table_is_named_and_changes_nothing(tmp_path, long_record, edit):
    path = write_folder(long_record, tmp_path, {}) / "scores.tsv"
    path.write_text(edit(path.read_text("utf-8")), "utf-8")
    with pytest.warns(PydesWarning, match="'scores.tsv' in .* changed"):
        assert read_folder(tmp_path).tables["scores"].equals(long_record.tables["scores"])
    assert scores_folder(path) is None


def test_a_run_may_not_replace_a_file_that_it_reads_by_itself(tmp_path):
    write_folder(record(), tmp_path, {})
    require_replaceable(tmp_path, "scores", [], inputs=[tmp_path, tmp_path / "mine.tsv"])
    with pytest.raises(InputError, match="this run would replace"):
        require_replaceable(tmp_path, "scores", [], inputs=[tmp_path / "scores.tsv"])


@pytest.mark.filterwarnings("error")
def test_after_a_kill_at_any_line_a_result_opens_and_a_rerun_clears_up(tmp_path):
    """A copy of the folder, taken between two lines of the writer, is what a kill there would leave."""
    first = record(1.0)
    folder = write_folder(
        replace(first, tables=first.tables | {"old": first.tables["scores"]}), tmp_path / "out", {}
    )
    states = {}

    def copy_folder(frame, event, argument):
        state = tuple(sorted(folder.rglob("*")))
        if state not in states:
            states[state] = shutil.copytree(folder, tmp_path / str(len(states)))
        return copy_folder

    earlier = sys.gettrace()
    sys.settrace(lambda frame, *_: copy_folder if frame.f_globals["__name__"].startswith("pydes.") else None)
    try:
        write_folder(record(2.0), folder, {"new.html": ""})
    finally:
        sys.settrace(earlier)
    seen = []
    for killed in states.values():
        back = read_folder(killed)
        seen.append(back.details["options"]["value"])
        assert back.arrays["noise"][0] == back.tables["scores"].iloc[0, 0] == seen[-1]
        write_folder(record(3.0), killed, {})
        assert set(contents(killed)) == {"scores.tsv", "tables.npz", "arrays.npz", "run.json"}
    assert seen == sorted(seen)
    assert min(seen.count(1), seen.count(2)) > 5


def test_a_table_stored_beside_a_result_outlives_loading_and_writing(tmp_path):
    modules = pydes.load(Path(__file__).parents[1] / "formats" / "version_1" / "modules").to_record()
    overlap = pd.DataFrame({"set": ["glycolysis"], "pvalue": [0.01]}, pd.Index(["M1"], name="module"))
    write_folder(replace(modules, tables=modules.tables | {"overlap": overlap}), tmp_path, {})
    before = (tmp_path / "overlap.tsv").read_bytes()
    assert (pydes.load(tmp_path).write(tmp_path) / "overlap.tsv").read_bytes() == before


@pytest.mark.filterwarnings("error")
def test_writers_and_readers_of_one_folder_take_turns(tmp_path):
    def write_and_read(value):
        back = read_folder(write_folder(record(value), tmp_path / "out", {f"{value}.html": ""}))
        return {back.details["options"]["value"], back.arrays["noise"][0], back.tables["scores"].iloc[0, 0]}

    with ThreadPoolExecutor(4) as pool:
        assert all(len(values) == 1 for values in pool.map(write_and_read, map(float, range(40))))
    assert len(contents(tmp_path / "out")) == 5


@pytest.mark.parametrize("name", ["scores.tsv", "methods.md"])
def test_a_rerun_keeps_each_edit_of_a_file(tmp_path, name):
    path, edits = write_folder(record(), tmp_path, {"methods.md": "Ours."}) / name, {}
    for copy in ("edited", "edited2"):
        edits[name.replace(".", f".{copy}.")] = edit = path.read_bytes() + copy.encode()
        path.write_bytes(edit)
        with pytest.warns(PydesWarning, match=f"kept as .*{copy}"):
            write_folder(record(2.0), tmp_path, {"methods.md": "Ours."})
    found = contents(write_folder(record(3.0), tmp_path, {}))
    assert {file: text for file, text in found.items() if "edited" in file} == edits


def test_an_edit_of_the_first_format_is_told_by_its_date(tmp_path):
    source = Path(__file__).parents[1] / "formats" / "version_1" / "modules"
    folder = shutil.copytree(source, tmp_path / "out", copy_function=shutil.copy)
    modules, later = pydes.load(folder), (folder / "run.json").stat().st_mtime + 60
    os.utime(folder / "labels.tsv", (later, later))
    with pytest.warns(PydesWarning, match="kept as"):
        modules.write(folder)
    assert [name for name in contents(folder) if "edited" in name] == ["labels.edited.tsv"]


@pytest.mark.filterwarnings("error")
def test_written_genes_have_their_symbols(tmp_path):
    table = pd.DataFrame({"A": [1.5, -2.0]}, pd.Index(["7157", "4609"], name="gene"))
    path = write_folder(Record("scores", {"scores": table}), tmp_path, {}) / "scores.tsv"
    assert path.read_text().splitlines() == ["gene\tA\tsymbol", "7157\t1.5\tTP53", "4609\t-2.0\tMYC"]
    resave(path, "A", next(iter(SAVED_AS)))
    assert read_folder(tmp_path).tables["scores"].equals(table)
    assert scores_folder(path) == tmp_path
