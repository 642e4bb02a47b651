"""What the command costs beside the analysis itself: its help, each run's start, and the first run."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pydes
from benchmarks.harness import Figure, against, in_turns, output_of, seconds
from benchmarks.timing.job import Job

PYDES = Path(sys.executable).with_name("pydes")


def run() -> Iterator[Figure]:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    ours = seconds(lambda: output_of(PYDES, "--help"), repeats=10)
    peer = seconds(lambda: output_of(sys.executable, "-c", "import pandas"), repeats=10)
    detail = against(ours, peer)
    yield Figure(
        "`pydes --help`", "time over that of importing pandas", ours / peer, at_most=1, detail=detail
    )

    with tempfile.TemporaryDirectory() as folder:
        yield _whole_process(Path(folder))

    with tempfile.TemporaryDirectory() as folder:
        first = seconds(lambda: _example(folder), repeats=1)
        later = seconds(lambda: _example(folder))
    detail = f"{first:.1f} s, then {later:.1f} s"
    yield Figure(
        "the first `pydes example`", "seconds more than later runs", first - later, at_most=4, detail=detail
    )


def _whole_process(folder: Path) -> Figure:
    """The usual job, from text files to a result folder."""
    job = Job.simulate()
    data, samples, sets, out = (folder / name for name in ("data.tsv", "samples.tsv", "sets.gmt", "out"))
    job.data.to_df().T.to_csv(data, sep="\t", float_format="%.3f")
    job.data.obs.to_csv(samples, sep="\t")
    sets.write_text("".join("\t".join([name, "", *genes]) + "\n" for name, genes in job.gene_sets.items()))

    def in_python() -> None:
        scores = pydes.score(
            data, ("group", "test", "reference"), samples=samples, study="study", pair="donor"
        )
        pydes.enrich(scores, sets).write(out)

    design = ["--contrast", "group", "test", "reference", "--study", "study", "--pair", "donor"]
    command = [PYDES, "run", data, "--samples", samples, *design, "--sets", sets, "--out", out]
    warm, whole = in_turns(in_python, lambda: output_of(*command), repeats=3)
    measure = "seconds more than the same work in a warm Python"
    return Figure(
        "`pydes run`, whole process", measure, whole - warm, at_most=1.5, detail=against(whole, warm)
    )


def _example(folder: str) -> None:
    """Run the example with its compiled kernels and matplotlib's font list kept in `folder`."""
    settings = os.environ | {"NUMBA_CACHE_DIR": folder, "MPLCONFIGDIR": folder}
    subprocess.run([PYDES, "example"], cwd=folder, env=settings, capture_output=True, check=True)
