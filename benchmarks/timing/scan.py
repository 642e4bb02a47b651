"""The marker scan on a genome-wide cohort of real tumours: its pace, and what a second thread adds."""

from collections.abc import Iterator

import pandas as pd
from anndata import AnnData

import pydes
from benchmarks.harness import DATA, Figure, against, in_turns, seconds
from pydes import progress

CONTRAST = ("group", "tumor", "normal")
N_MARKERS = 300  # every marker costs about the same, so a sample of them gives the whole scan's pace


def run() -> Iterator[Figure]:
    values = pd.read_csv(DATA / "paired/GSE183947_fpkm.csv.gz", index_col=0)
    design = {
        "samples": DATA / "paired/GSE183947_samples.tsv",
        "pair": "patient",
        "splits": 7,
        "background": 0,
    }
    ratios = pydes.log_ratios(values, CONTRAST, samples=design["samples"], pair="patient")
    markers = ratios[ratios.std(axis=1) > 0].sample(N_MARKERS, random_state=0).index

    def scan(markers: pd.Index, n_jobs: int) -> None:
        with progress.silenced():
            pydes.scan(values, CONTRAST, markers=markers, n_jobs=n_jobs, **design)

    scan(markers[:2], n_jobs=1)
    one, two = in_turns(lambda: scan(markers, 1), lambda: scan(markers, 2), repeats=2)
    work = f"scan of {N_MARKERS} markers: {len(values):,} genes, 29 pairs, 7 subsets"
    yield Figure(work, "2 threads, times faster than 1", one / two, at_least=1.7, detail=against(two, one))
    yield Figure(work, "minutes for all genes on 2 threads, at that pace", two / 60 * len(values) / N_MARKERS)

    def by_hand(marker: str) -> None:
        split = {"samples": design["samples"], "pair": "patient", "splits": 7, "split_by": marker}
        pydes.fit(pydes.score(data, CONTRAST, **split))

    data = AnnData(values.T)
    theirs = seconds(lambda: [by_hand(marker) for marker in markers[:10]], repeats=1) / 10
    ours = one / N_MARKERS
    yield Figure(
        work, "a marker, times faster than score and fit", theirs / ours, detail=against(ours, theirs)
    )
