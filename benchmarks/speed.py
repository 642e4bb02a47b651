"""The whole job against limma and gseapy, each with its default settings."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import gseapy

import pydes
from benchmarks.harness import Figure, against, output_of, seconds
from benchmarks.job import Job

_LIMMA = """
folder <- commandArgs(TRUE)
differences <- as.matrix(read.csv(file.path(folder, "differences.csv"), row.names = 1))
studies <- factor(readLines(file.path(folder, "studies")))
sets <- limma::ids2indices(strsplit(readLines(file.path(folder, "sets")), " "), rownames(differences))
design <- model.matrix(~ 0 + studies)
contrast <- c(rep(1 / 4, 4), rep(-1 / 3, 3))
for (test in list(limma::mroast, limma::camera)) {
    cat(system.time(test(differences, sets, design, contrast))[["elapsed"]], "")
}
"""


def run() -> Iterator[Figure]:
    job = Job.simulate()
    ours, (mroast, camera) = seconds(job.run), _limma_seconds(job)
    work = "From the matrix to q-values"
    yield Figure(work, "times faster than mroast", mroast / ours, 15, None, against(ours, mroast))
    yield Figure(work, "times faster than camera", camera / ours, None, None, against(ours, camera))

    z = job.score().z
    ours = seconds(lambda: pydes.enrich(z, job.gene_sets))
    prerank = seconds(lambda: gseapy.prerank(z.iloc[:, 0], job.gene_sets, threads=os.cpu_count()), 1)
    measure = "times faster than gseapy prerank on one study"
    yield Figure("From z-scores to q-values", measure, prerank / ours, 100, None, against(ours, prerank))


def _limma_seconds(job: Job) -> list[float]:
    """limma gets the paired differences and the sets' positions ready made, which is its fastest way."""
    test, reference = (job.data[job.data.obs["group"] == group] for group in ("test", "reference"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (test.to_df() - reference.X).T.to_csv(folder / "differences.csv")
        (folder / "studies").write_text("\n".join(test.obs["study"]) + "\n")
        (folder / "sets").write_text("".join(" ".join(genes) + "\n" for genes in job.gene_sets.values()))
        return [float(time) for time in output_of("Rscript", "-e", _LIMMA, folder).split()]
