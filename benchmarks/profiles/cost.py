"""The time and memory of the profile methods, beside fastcluster, scikit-learn, NumPy and mclust."""

import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import fastcluster
import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

import pydes
from benchmarks.harness import Figure, against, output_of, peak_megabytes, seconds
from benchmarks.profiles.reference import one_hot, partial_pass, scikit_learn_from
from benchmarks.profiles.yeast import read_arrays
from pydes import simulate
from pydes.profiles.em import Clusters, Mixture
from pydes.profiles.partial import PartialMixture
from pydes.profiles.preparation import filled, standardized
from pydes.profiles.spherical import SphericalMixture

_PASSES = 50
_MCLUST = """
suppressMessages(library(mclust))
x <- as.matrix(read.table(commandArgs(TRUE)[1]))
set.seed(1)
cat(system.time(Mclust(x, verbose = FALSE))[["elapsed"]])
"""


def run() -> Iterator[Figure]:
    with threadpool_limits(1):
        yield from _passes()
    yield from _trees()
    yield from _default_calls()


def _ratio(work: str, peer: str, ours: float, theirs: float, target: float) -> Figure:
    detail = against(ours, theirs)
    return Figure(work, f"times as fast as {peer}", theirs / ours, at_least=target, detail=detail)


@contextmanager
def _busy_loops(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            loop = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(loop.kill)
        yield


def _trees() -> Iterator[Figure]:
    table = simulate.modules(15_000, 60, 12, noise=1).data
    for load, n_loops in (("an idle machine", 0), ("a busy loop on each core", len(os.sched_getaffinity(0)))):
        with _busy_loops(n_loops):
            ours = seconds(lambda: pydes.cluster(table, "hierarchical"), repeats=1)
            theirs = seconds(lambda: fastcluster.linkage(table.to_numpy(), "average", "correlation"), 1)
        yield _ratio(f"hierarchical, 15,000 x 60, {load}", "fastcluster", ours, theirs, 3)
    code = "import pydes; pydes.cluster(pydes.simulate.modules(60_000, 60, 12, noise=1).data, 'hierarchical')"
    yield Figure("hierarchical, 60,000 x 60", "peak memory, MB", peak_megabytes(code), at_most=1000)


def _passes() -> Iterator[Figure]:
    values = simulate.modules(6000, 40, 12, background=0.5).data.to_numpy()
    membership = one_hot(np.arange(len(values)) % 12, 12)
    model = SphericalMixture(values)
    start = model.start(membership)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # The difference leaves out scikit-learn's checks and set-up.
        few, many = (seconds(partial(scikit_learn_from(start, n).fit, values), 5) for n in (1, 1 + _PASSES))
    work = "pass, 6,000 x 40, k = 12, one thread"
    yield _ratio(f"a mixture {work}", "scikit-learn", _a_pass(model, start), (many - few) / _PASSES, 2)

    model = PartialMixture(values).in_single_precision()  # as in the search for k
    start = model.start(membership)
    theirs = seconds(lambda: partial_pass(values, start), 5)
    yield _ratio(
        f"a partial-profile {work}, single precision", "plain NumPy", _a_pass(model, start), theirs, 20
    )


def _a_pass(model: Mixture, start: Clusters) -> float:
    return seconds(lambda: model.maximise(model.expect(start).statistics), _PASSES)


def _default_calls() -> Iterator[Figure]:
    """Real arrays hold far more clusters than simulated ones, so they are the harder case."""
    table = read_arrays("spellman")
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "data"), standardized(filled(table.to_numpy())))
        theirs = float(output_of("Rscript", "-e", _MCLUST, Path(folder, "data")))
    methods = ("hierarchical", "mixture", "partial", "dirichlet")
    calls: dict[str, Callable] = {method: partial(pydes.cluster, method=method) for method in methods}
    for name, call in (calls | {"processes": pydes.decompose}).items():
        call(table[:100])  # compiles
        work = f"{name}, default call on Spellman's {len(table):,} x {table.shape[1]}"
        yield _ratio(work, "mclust's default", seconds(partial(call, table), repeats=1), theirs, 1)
