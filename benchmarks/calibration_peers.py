"""What an analyst would run without pydes, on the same trials."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.harness import output_of
from benchmarks.scenarios import Trial

_CAMERA = """
folder <- commandArgs(TRUE)
studies <- factor(readLines(file.path(folder, "studies")))
differences <- matrix(readBin(file.path(folder, "differences"), "double", 1e7), ncol = length(studies))
sets <- lapply(strsplit(readLines(file.path(folder, "sets")), " "), as.integer)
names(sets) <- seq_along(sets)
halves <- rep(c(1, -1), each = nlevels(studies) / 2)
cat(limma::camera(differences, sets, model.matrix(~ 0 + studies), halves, sort = FALSE)$FDR)
"""


def fisher_calls(z: pd.DataFrame, members: dict[str, pd.Index], level: float) -> pd.Series:
    """Over-representation of the genes with p < 0.05 upward in one study and downward in another."""
    z = z[z.count(axis=1) >= 2]
    cut = stats.norm.isf(0.025)
    both_ways = ((z > cut).any(axis=1) & (z < -cut).any(axis=1)).to_numpy()
    hits = np.array([both_ways[z.index.get_indexer(genes)].sum() for genes in members.values()])
    pvalues = stats.hypergeom.sf(hits - 1, len(z), both_ways.sum(), list(map(len, members.values())))
    return pd.Series(stats.false_discovery_control(pvalues.clip(0, 1)) <= level, members)


def camera_calls(trial: Trial, members: dict[str, pd.Index], level: float) -> pd.Series:
    """limma's camera on the interaction. It is told which studies oppose which; pydes is not."""
    sheet = trial.arguments["samples"]
    is_test = (sheet["group"] == "test").to_numpy()
    differences = trial.values.to_numpy()[:, is_test] - trial.values.to_numpy()[:, ~is_test]
    rows = (" ".join(map(str, trial.values.index.get_indexer(genes) + 1)) for genes in members.values())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        differences.T.tofile(folder / "differences")
        (folder / "studies").write_text("\n".join(sheet["study"][is_test]) + "\n")
        (folder / "sets").write_text("\n".join(rows) + "\n")
        fdr = np.array(output_of("Rscript", "-e", _CAMERA, folder).split(), dtype=float)
    return pd.Series(fdr <= level, members)
