"""What the bridge costs: a warm call from R, against the same call in Python on the same data."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import pydes
from benchmarks.harness import ROOT, Figure, against, seconds
from pydes.gmt import gmt_text

GENES, PAIRS, STUDIES, SETS, REPEATS = 20_000, 50, 5, 2_000, 5

IN_R = """
    library(pydes)
    sheet <- read.csv("sheet.csv", row.names = 1)
    genes <- readLines("genes.txt")
    values <- matrix(readBin("values.bin", "double", length(genes) * nrow(sheet)), length(genes))
    dimnames(values) <- list(genes, rownames(sheet))
    se <- SummarizedExperiment::SummarizedExperiment(list(log = values), colData = sheet)
    rows <- strsplit(readLines("sets.gmt"), "\\t")
    sets <- setNames(lapply(rows, `[`, -(1:2)), sapply(rows, `[`, 1))
    contrast <- c("group", "test", "reference")
    score <- function() scoreStudies(se, contrast, study = "study", pair = "donor", seed = 0)
    scores <- score()
    calls <- list(scoreStudies = score, enrichSets = function() enrichSets(scores, sets))
    requests <- file("stdin", "r")
    while (length(name <- readLines(requests, 1))) {
        writeLines(format(system.time(calls[[name]]())[["elapsed"]]))
        flush(stdout())
    }
"""


def run() -> Iterator[Figure]:
    adata, sets = _data()

    def score() -> pydes.Scores:
        return pydes.score(adata, ("group", "test", "reference"), study="study", pair="donor")

    scores = score()
    calls = {"scoreStudies": score, "enrichSets": lambda: pydes.enrich(scores, sets)}
    with tempfile.TemporaryDirectory() as folder, _start_r(adata, sets, Path(folder)) as r:
        for name, call in calls.items():
            # The languages take turns, so that both meet the same load on the machine.
            in_r, in_python = np.min([(_seconds_in_r(r, name), seconds(call, 1)) for _ in range(REPEATS)], 0)
            yield Figure(
                f"{name} from R, {GENES:,} genes x {2 * PAIRS} samples",
                "seconds more than the same call in Python",
                in_r - in_python,
                detail=against(in_r, in_python),
            )


def _data() -> tuple[AnnData, dict[str, list[str]]]:
    """A tenth of the genes change alike in all studies, and another tenth in each study's own way."""
    rng = np.random.default_rng(0)
    genes = pd.Index([f"GENE{number}" for number in range(GENES)])
    donor, is_test = np.divmod(np.arange(2 * PAIRS), 2)
    sheet = pd.DataFrame(
        {"donor": donor, "study": donor % STUDIES, "group": np.where(is_test, "test", "reference")},
        index=[f"sample{number}" for number in range(2 * PAIRS)],
    )
    effects = rng.normal(size=(STUDIES, GENES)) * (rng.random(GENES) < 0.1)
    effects += rng.normal(0, 2, GENES) * (rng.random(GENES) < 0.1)
    values = rng.normal(8, 1, (2 * PAIRS, GENES)) + is_test[:, None] * effects[sheet["study"]]
    sizes = np.geomspace(10, 500, SETS).astype(int)
    sets = {
        f"set{number}": list(genes[rng.choice(GENES, size, replace=False)])
        for number, size in enumerate(sizes)
    }
    return AnnData(values, sheet, pd.DataFrame(index=genes)), sets


def _start_r(adata: AnnData, sets: dict[str, list[str]], folder: Path) -> subprocess.Popen[str]:
    adata.X.tofile(folder / "values.bin")
    adata.obs.to_csv(folder / "sheet.csv")
    (folder / "genes.txt").write_text("".join(f"{gene}\n" for gene in adata.var_names))
    (folder / "sets.gmt").write_text(gmt_text(sets))
    subprocess.run(["R", "CMD", "INSTALL", "-l", folder, ROOT / "r_wrapper"], capture_output=True, check=True)
    libraries = os.pathsep.join([str(folder), os.environ.get("R_LIBS", "")])
    environment = os.environ | {"R_LIBS": libraries, "RETICULATE_PYTHON": sys.executable}
    pipe = subprocess.PIPE
    return subprocess.Popen(
        ["Rscript", "-e", IN_R], stdin=pipe, stdout=pipe, cwd=folder, env=environment, text=True
    )


def _seconds_in_r(r: subprocess.Popen[str], name: str) -> float:
    print(name, file=r.stdin, flush=True)
    return float(r.stdout.readline())
