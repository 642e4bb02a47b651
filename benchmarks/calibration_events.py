"""Error rates and power on real noise for the concordant events, and for `min_each`."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

from benchmarks.calibration import null_figures, spiked_figures
from benchmarks.harness import Figure
from benchmarks.scenarios import SPIKED, Scenario

AS_GRID = True
NULLS = [
    Scenario("no effect", event="concordant"),
    Scenario("no effect", "shared control", event="concordant"),
    Scenario("no effect", "shared donors", event="up"),
    Scenario("no effect", min_each=2),
]


def run() -> Iterator[Figure]:
    with ProcessPoolExecutor() as pool:
        for scenario in NULLS:
            yield from null_figures(scenario, pool)
        yield from spiked_figures(Scenario(SPIKED, event="concordant"), pool)
