"""The usual job against limma, and the cost of the heaviest options."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pydes
from benchmarks.harness import Figure, against, in_turns, output_of, peak_megabytes, seconds
from benchmarks.timing.job import Job

_LIMMA = """
folder <- commandArgs(TRUE)
differences <- as.matrix(read.csv(file.path(folder, "differences.csv"), row.names = 1))
studies <- readLines(file.path(folder, "studies"))
sets <- strsplit(readLines(file.path(folder, "sets")), " ")
names(sets) <- seq_along(sets)
by_study <- lapply(unique(studies), function(study) differences[, studies == study])
seconds <- function(work, repeats) min(replicate(repeats, system.time(work())[["elapsed"]]))
matching <- function() limma::ids2indices(sets, rownames(differences))
indices <- matching()
camera <- function() lapply(by_study, function(y) limma::camera(y, indices, matrix(1, ncol(y)), 1))
design <- model.matrix(~ 0 + studies)
mroast <- function() limma::mroast(differences, indices, design, c(rep(1 / 4, 4), rep(-1 / 3, 3)))
cat(seconds(matching, 7), seconds(camera, 7), seconds(mroast, 1))
"""


def run() -> Iterator[Figure]:
    job = Job.simulate()
    ours, (matching, camera, mroast) = seconds(job.run, 8), _limma_seconds(job)
    peers = {
        "ids2indices and camera on each study": matching + camera,
        "camera alone": camera,
        "mroast": mroast,
    }
    for (peer, theirs), least in zip(peers.items(), (2, 1, 15), strict=True):
        work = "From the matrix and named sets to every table"
        yield Figure(work, f"times faster than {peer}", theirs / ours, least, None, against(ours, theirs))

    job = Job.simulate(n_studies=100)
    scores = job.score()
    ten, one = in_turns(
        *(lambda n=n: pydes.enrich(scores, job.gene_sets, min_each=n) for n in (10, 1)), repeats=2
    )
    yield Figure("min_each=10 with 100 studies", "times min_each=1", ten / one, None, 2, against(ten, one))

    scores = scores[scores.z.columns[:28]]
    result = pydes.enrich(scores, job.gene_sets)
    each, whole = in_turns(result.leave_one_out, lambda: pydes.enrich(scores, job.gene_sets), repeats=3)
    yield Figure(
        "leave_one_out with 28 studies", "times one enrich", each / whole, None, 8, against(each, whole)
    )

    peak = peak_megabytes("from benchmarks.timing.job import Job; Job.simulate(n_sets=30_000).run()")
    yield Figure("The job with 30,000 sets", "peak MB of the whole process", peak, None, 800)


def _limma_seconds(job: Job) -> list[float]:
    """limma gets the paired differences ready made, which is its fastest way."""
    test, reference = (job.data[job.data.obs["group"] == group] for group in ("test", "reference"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (test.to_df() - reference.X).T.to_csv(folder / "differences.csv")
        (folder / "studies").write_text("\n".join(test.obs["study"]) + "\n")
        (folder / "sets").write_text("".join(" ".join(genes) + "\n" for genes in job.gene_sets.values()))
        return [float(time) for time in output_of("Rscript", "-e", _LIMMA, folder).split()]
