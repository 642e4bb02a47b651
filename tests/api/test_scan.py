from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import pydes
from pydes import InputError, progress
from pydes.api.scan import scan_record
from pydes.paper.mixture import fit_mixture
from pydes.paper.posterior import event_probability
from pydes.stats.events import Event
from pydes.store.folder import write_folder
from tests.scoring.cohorts import CONTRAST, as_counts, cohort


def planted():
    """G99 reads a hidden trait that moves genes 20 to 59 in tumours."""
    data = cohort(n_donors=30, n_genes=100)
    trait = np.linspace(-1, 1, 30)[np.random.default_rng(0).permutation(30), None]
    data.X[::2, 20:60] += trait * np.tile([1, -1], 20)
    data.X[::2, 99] = data.X[1::2, 99] + trait[:, 0]
    return data


DATA = planted()
SOME = [f"G{gene}" for gene in range(90, 100)]


def scan(data=DATA, **options):
    return pydes.scan(data, CONTRAST, **{"pair": "patient", "splits": 3, "background": 0} | options)


@pytest.fixture(scope="module")
def whole():
    return scan(n_jobs=1)


def test_the_planted_marker_leads_and_every_gene_has_its_percentile(whole):
    assert whole.index[0] == "G99"
    assert whole["discordance"].is_monotonic_decreasing
    assert whole["percentile"].tolist() == whole["discordance"].rank(method="max").tolist()


def test_a_marker_planted_in_real_tumours_leads(shared_data):
    values = pd.read_csv(shared_data / "paired/tcga/KIRC_log2.tsv.gz", sep="\t", index_col=0)
    sheet = pd.read_csv(shared_data / "paired/tcga/samples.tsv", sep="\t", index_col=0).loc[values.columns]
    rng = np.random.default_rng(0)
    trait = rng.normal(size=72)[pd.factorize(sheet["patient"])[0]] * (sheet["tissue"] == "tumor").to_numpy()
    values.iloc[::8] += np.outer(rng.choice([-1, 1], len(values[::8])), trait)
    values.loc["PLANTED"] = 8 + trait + rng.normal(0, 0.1, len(trait))
    table = scan(values, samples=sheet, splits=4, markers=["PLANTED", *values.index[:100]])
    assert table.index[0] == "PLANTED"


@pytest.mark.parametrize("kind", ["log", "gaps", "counts", "cuts"])
def test_a_row_is_what_scoring_and_fitting_that_split_give(kind):
    data = DATA.copy()
    data.X[:, 99] += 6  # enough reads to pass the filter
    data = as_counts(data) if kind == "counts" else data
    if kind == "gaps":
        data.X[np.random.default_rng(0).random(data.shape) < 0.05] = np.nan
    split = {"splits": None, "cuts": [-0.2, 0.3]} if kind == "cuts" else {"splits": 3}
    row = scan(data, markers="G99", **split).loc["G99"]
    z = pydes.score(data, CONTRAST, pair="patient", split_by="G99", **split).z.dropna(how="all")
    assert row["theta"] > 0.005
    assert row["theta"] == pytest.approx(pydes.fit(z).theta, rel=0.01)
    probability = event_probability(z.to_numpy(), fit_mixture(z.to_numpy()).parameters, Event())
    opposition = np.minimum((z.clip(lower=0) ** 2).sum(axis=1), (z.clip(upper=0) ** 2).sum(axis=1))
    assert row["discordance"] == pytest.approx((probability * opposition).mean(), rel=0.01)


def test_named_markers_are_ranked_among_genes_at_large(whole):
    table = scan(markers=["g70", "G30", "G70"], background=100)
    pd.testing.assert_frame_equal(table, whole[whole.index.isin(["G30", "G70"])])
    assert scan(markers=["G30", "G70"])["percentile"].tolist() == [100, 50]


def test_of_markers_that_make_one_split_the_cleanest_leads():
    data = DATA.copy()
    trait = data.X[::2, 99] - data.X[1::2, 99]
    data.X[::2, 98] = data.X[1::2, 98] - np.sign(trait)
    table = scan(data, splits=2, markers=SOME)
    assert table.index[:2].tolist() == ["G98", "G99"]
    assert table["discordance"].iloc[0] == table["discordance"].iloc[1]
    assert table["separation"].iloc[0] == pytest.approx(1)


def test_workers_and_input_order_change_nothing(whole):
    pd.testing.assert_frame_equal(scan(DATA[::-1, ::-1], n_jobs=3), whole, check_exact=True)


class Counting(ThreadPoolExecutor):
    """Counts the markers that it is given, and is interrupted at one of them."""

    def __init__(self, interrupt_at=None):
        super().__init__(1)
        self.interrupt_at, self.n_markers = interrupt_at, 0

    def submit(self, job, markers):
        def interrupt(markers):
            raise KeyboardInterrupt

        self.n_markers += len(markers)
        return super().submit(interrupt if self.n_markers == self.interrupt_at else job, markers)


def test_an_interrupted_scan_resumes_where_it_stopped(whole, tmp_path):
    checkpoint = tmp_path / "scan.checkpoint"
    with Counting(interrupt_at=61) as executor, pytest.raises(KeyboardInterrupt):
        scan(checkpoint=checkpoint, executor=executor)
    checkpoint.write_bytes(checkpoint.read_bytes()[:-5])  # as if killed while it wrote the 60th
    for n_left in (41, 0):
        with Counting() as executor:
            pd.testing.assert_frame_equal(
                scan(checkpoint=checkpoint, executor=executor), whole, check_exact=True
            )
        assert executor.n_markers == n_left


@pytest.mark.parametrize(
    "change", [{"splits": 4}, {"constrain": False}, {"data": DATA[2:]}, {"data": cohort(30, 100)}]
)
def test_a_checkpoint_of_other_inputs_is_refused_and_kept(tmp_path, change):
    checkpoint = tmp_path / "scan.checkpoint"
    scan(markers="G1", checkpoint=checkpoint)
    before = checkpoint.read_bytes()
    with pytest.raises(InputError, match="made from other data"):
        scan(markers="G1", checkpoint=checkpoint, **change)
    assert checkpoint.read_bytes() == before


def test_another_file_is_never_taken_for_a_checkpoint(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(InputError, match="not a pydes checkpoint"):
        scan(checkpoint=tmp_path / "thesis.txt")
    assert (tmp_path / "thesis.txt").read_text() == "years of work"
    with pytest.raises(InputError, match="cannot be written"):
        scan(checkpoint=tmp_path)


def test_progress_counts_markers(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "REPORT_EVERY_SECONDS", 0)
    heard = []
    with progress.listening(lambda *report: heard.append(report)):
        scan(markers=SOME)
    label, done, total = heard[-1]
    assert label.startswith("Scanning")
    assert done == total > 1


def test_a_constant_marker_is_named_and_the_table_survives_a_folder(tmp_path):
    data = DATA.copy()
    data.X[:, 90] = 4.5
    table = scan(data, markers=SOME)
    assert table.attrs["notes"][-1]["examples"] == "'G90'"
    loaded = pydes.load(write_folder(scan_record(table), tmp_path / "scan", {}))
    pd.testing.assert_frame_equal(loaded, table, check_exact=True)
    assert loaded.attrs == table.attrs


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"markers": ["G1", "TP53"]}, "no gene 'TP53'"),
        ({"markers": []}, "markers is empty"),
        ({"pair": None}, "pair="),
        ({"splits": 16}, "30 pairs cannot fill"),
        ({"splits": None, "cuts": [50]}, "No marker can split"),
        ({"min_each": 2}, "at least 4 subsets"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"executor": "dask"}, "executor must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        scan(**options)
