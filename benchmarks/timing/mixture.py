"""The mixture against a plain transcription of the paper, at 20,000 genes x 7 studies."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import pydes
from benchmarks.harness import Figure, against, seconds
from benchmarks.timing.job import Job
from pydes.paper import em
from pydes.paper.expectation import expectation, to_blocks
from pydes.paper.mixture import CONSTRAINED, fit_mixture, starting_point
from tests.paper import paper


def run() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    truth = paper.random_parameters(7, rng)
    z = paper.draw(truth, 20_000, rng)

    blocks, doubles = list(to_blocks(z.astype(np.float32))), rng.standard_normal(2 * z.size)
    one_pass = seconds(lambda: em.step(partial(expectation, blocks), truth, CONSTRAINED), 500)
    exponentials = seconds(lambda: np.exp(doubles), 500)
    detail = against(one_pass, exponentials)
    yield Figure(
        "One EM pass, one core", "time over np.exp on 2·m·K", one_pass / exponentials, None, 2, detail
    )

    table = pd.DataFrame(z).add_prefix("gene", axis="index").add_prefix("study", axis="columns")
    ours = seconds(lambda: pydes.fit(table), 10)
    plain = seconds(
        lambda: paper.fit(z, starting_point(np.nanmean(z**2, axis=0)), least_mean=1, least_variance=1)
    )
    detail = against(ours, plain)
    yield Figure("A whole fit, from a table", "times faster than plain NumPy", plain / ours, 50, None, detail)

    usual = Job.simulate().score().z.to_numpy()
    yield Figure(
        "The fit of the usual job", "milliseconds", 1e3 * seconds(lambda: fit_mixture(usual), 10), at_most=40
    )
