"""What reading costs beside plain pandas, and how it grows at ten times the size."""

import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import pydes
from benchmarks.harness import Figure, seconds
from pydes.io.samples.data_sets import as_expressions
from pydes.notes import Notes

GENES, SAMPLES = 20_000, 200
TABLE_GENES, STUDIES = 8_000, 2


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from _beside_pandas(folder)
        usual = _costs(_result_folder(folder / "usual", TABLE_GENES, STUDIES))
        for what, genes, studies in (
            ("genes", 10 * TABLE_GENES, STUDIES),
            ("studies", TABLE_GENES, 10 * STUDIES),
        ):
            larger = _costs(_result_folder(folder / what, genes, studies))
            for measure, ratio in zip(("time", "memory"), larger / usual, strict=True):
                yield Figure(f"result tables, ten times the {what}", f"{measure} ratio", ratio, at_most=12)


def _beside_pandas(folder: Path) -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame({"sample": [f"S{number}" for number in range(SAMPLES)], "group": "any"})
    matrices = {
        "log values": rng.normal(8, 2, (GENES, SAMPLES)).round(4),
        "counts": rng.poisson(rng.lognormal(3, 2, (GENES, 1)), (GENES, SAMPLES)),
    }
    for kind, values in matrices.items():
        path = folder / "matrix.tsv.gz"
        pd.DataFrame(values, _genes(GENES), sheet["sample"]).to_csv(path, sep="\t")
        ours = seconds(partial(as_expressions, path, samples=sheet, notes=Notes()))
        plain = seconds(partial(pd.read_csv, path, sep="\t", index_col=0))
        work = f"{GENES:,} x {SAMPLES} gzipped {kind}, checked and matched"
        yield Figure(work, "time over pandas.read_csv", ours / plain, detail=f"{ours:.2f} s")


def _result_folder(folder: Path, genes: int, studies: int) -> Callable[[], object]:
    folder.mkdir()
    rng = np.random.default_rng(0)
    for study in range(studies):
        z = rng.normal(0, 1.5, genes)
        columns = {"logFC": z / 3, "AveExpr": rng.normal(6, 2, genes), "P.Value": 2 * stats.norm.sf(abs(z))}
        pd.DataFrame(columns, _genes(genes)).to_csv(folder / f"{study}.csv", float_format="%.6g")
    return partial(pydes.read_results, folder)


def _costs(work: Callable[[], object]) -> np.ndarray:
    time = seconds(work, repeats=2)
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return np.array([time, peak])


def _genes(count: int) -> pd.Index:
    return pd.Index([f"GENE{number}" for number in range(count)], name="gene")
