"""The usual job against limma, and the cost of the heaviest options."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pydes
from benchmarks.cohorts import paired_cancers, pancreatic_cohorts
from benchmarks.harness import Figure, against, in_turns, output_of, peak_megabytes, seconds
from benchmarks.timing.job import Job
from pydes import defaults
from pydes.io.genes.collections import tested_sets
from pydes.notes import Notes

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
one_study <- function(y) limma::camera(y, indices, matrix(1, ncol(y)), 1)
camera <- function(cores) seconds(function() parallel::mclapply(by_study, one_study, mc.cores = cores), 7)
design <- model.matrix(~ 0 + studies)
mroast <- function() limma::mroast(differences, indices, design, c(rep(1 / 4, 4), rep(-1 / 3, 3)))
cat(seconds(matching, 7), camera(1), camera(2), seconds(mroast, 1))
"""


def run() -> Iterator[Figure]:
    yield from _against_limma(Job.simulate())
    yield from _real_studies()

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


def _against_limma(job: Job) -> Iterator[Figure]:
    """Both sides have the same cores. "Alone" is without the matching of names."""
    genes, sizes = job.data.var_names, (defaults.MIN_SIZE, defaults.MAX_SIZE)
    one, two, matching = in_turns(
        partial(job.run, 1),
        partial(job.run, 2),
        lambda: tested_sets(job.gene_sets, genes.copy(), *sizes, Notes()),
        repeats=10,
    )
    ids2indices, *camera, mroast = _limma_seconds(job)
    for cores, ours, theirs, least in (("one core", one, camera[0], 1), ("two cores", two, min(camera), 2)):
        for work, peer, times, target in (
            ("The usual job", "ids2indices and camera", (ours, ids2indices + theirs), 2),
            ("The usual job", "camera alone", (ours, theirs), least),
            ("The usual job without matching", "camera alone", (ours - matching, theirs), least),
        ):
            ratio, detail = times[1] / times[0], against(*times)
            yield Figure(f"{work}, {cores}", f"times faster than {peer}", ratio, target, None, detail)
    detail = against(one, mroast)
    yield Figure("The usual job, one core", "times faster than mroast", mroast / one, 15, None, detail)


def _real_studies() -> Iterator[Figure]:
    """Here names are translated, and many findings need a rerun without a study."""
    for name, scores in {"cancers": paired_cancers(), "pancreatic cohorts": pancreatic_cohorts()}.items():
        n_genes, n_studies = scores.z.shape
        for sets in (["hallmark"], ["hallmark", "reactome"]):
            work = f"enrich: {n_studies} {name}, {n_genes:,} genes, {' and '.join(sets)}"
            yield Figure(work, "seconds", seconds(partial(pydes.enrich, scores, sets), 5))


def _limma_seconds(job: Job) -> list[float]:
    """limma gets the paired differences ready made, which is its fastest way."""
    test, reference = (job.data[job.data.obs["group"] == group] for group in ("test", "reference"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (test.to_df() - reference.X).T.to_csv(folder / "differences.csv")
        (folder / "studies").write_text("\n".join(test.obs["study"]) + "\n")
        (folder / "sets").write_text("".join(" ".join(genes) + "\n" for genes in job.gene_sets.values()))
        return [float(time) for time in output_of("Rscript", "-e", _LIMMA, folder).split()]
