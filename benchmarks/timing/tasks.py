"""Five everyday tasks through Python, R and the shell, at the usual size and at ten times it.

Python and R are warm, with the data in memory. A command starts Python, reads an h5ad file and writes its
output, which for `pydes run` is every table and the report.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import pydes
from benchmarks.harness import ROOT, Figure, seconds
from benchmarks.timing.job import CONTRAST, Job
from pydes import progress
from pydes.gmt import gmt_text

PYDES = Path(sys.executable).with_name("pydes")


class Task(NamedTuple):
    in_python: Callable[[], object]
    command: str = ""


def run() -> Iterator[Figure]:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    for size, scale, repeats in (("usual size", 1, 2), ("ten times the size", 10, 1)):
        job, screen = Job.simulate(n_studies=7 * scale), Job.screen(n_genes=1_000 * scale)
        with tempfile.TemporaryDirectory() as name, progress.silenced():
            folder = Path(name)
            _write(job, folder / "job")
            _write(screen, folder / "screen")
            with _start_r(folder) as r:
                _in_r(r, "A blocked fit")  # R's first call starts Python
                for title, task in _tasks(job, screen, folder).items():
                    ways = {"Python": task.in_python, "R": partial(_in_r, r, title)}
                    if task.command:
                        ways["the shell"] = partial(_in_shell, task.command, folder)
                    for way, work in ways.items():
                        yield Figure(f"{title}, {size}", f"seconds from {way}", seconds(work, repeats))


def _tasks(job: Job, screen: Job, folder: Path) -> dict[str, Task]:
    contrast, result = f"--contrast {' '.join(CONTRAST)}", job.run()
    return {
        "Findings": Task(job.run, f"run job.h5ad {contrast} --study study --pair donor --sets job.gmt"),
        "Tables and report": Task(lambda: result.write(folder / "from_python")),
        "A blocked fit": Task(
            lambda: pydes.score(job.data, CONTRAST, block="donor"), f"score job.h5ad {contrast} --block donor"
        ),
        "Sample scores": Task(
            lambda: pydes.sample_scores(job.data, job.gene_sets), "sample-scores job.h5ad --sets job.gmt"
        ),
        "A screen of 400 treatments": Task(
            screen.run, f"run screen.h5ad {contrast} --study study --sets screen.gmt"
        ),
    }


def _write(job: Job, stem: Path) -> None:
    job.data.copy().write_h5ad(stem.with_suffix(".h5ad"))
    np.asarray(job.data.X, float).tofile(stem.with_suffix(".bin"))
    job.data.obs.to_csv(stem.with_suffix(".csv"))
    pd.Series(job.data.var_names).to_csv(stem.with_suffix(".genes"), index=False, header=False)
    stem.with_suffix(".gmt").write_text(gmt_text(job.gene_sets))


def _in_shell(command: str, folder: Path) -> None:
    words = command.split()
    subprocess.run([PYDES, *words, "--out", f"{words[0]}.out"], cwd=folder, capture_output=True, check=True)


def _start_r(folder: Path) -> subprocess.Popen[str]:
    subprocess.run(["R", "CMD", "INSTALL", "-l", folder, ROOT / "r_wrapper"], capture_output=True, check=True)
    libraries = os.pathsep.join([str(folder), os.environ.get("R_LIBS", "")])
    environment = os.environ | {"R_LIBS": libraries, "RETICULATE_PYTHON": sys.executable}
    script, pipe = Path(__file__).with_suffix(".R"), subprocess.PIPE
    return subprocess.Popen(
        ["Rscript", script], stdin=pipe, stdout=pipe, cwd=folder, env=environment, text=True
    )


def _in_r(r: subprocess.Popen[str], task: str) -> None:
    print(task, file=r.stdin, flush=True)
    if not r.stdout.readline():
        raise RuntimeError(f"R stopped in: {task}")
