"""Time and memory of the whole job at ten times the genes, the studies or the sets."""

import tracemalloc
from collections.abc import Iterator

from benchmarks.harness import Figure, against, seconds
from benchmarks.timing.job import Job


def run() -> Iterator[Figure]:
    usual_time, usual_memory = _cost(Job.simulate())
    for what, size in {"genes": 200_000, "studies": 70, "sets": 20_000}.items():
        time, memory = _cost(Job.simulate(**{f"n_{what}": size}))
        work = f"Ten times the {what}"
        yield Figure(work, "times the time", time / usual_time, None, 12, against(time, usual_time))
        detail = f"{memory:,.0f} MB against {usual_memory:,.0f} MB"
        yield Figure(work, "times the memory", memory / usual_memory, None, 12, detail)


def _cost(job: Job) -> tuple[float, float]:
    """Seconds, and the peak of what the job itself allocates."""
    time = seconds(job.run)
    tracemalloc.start()
    job.run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return time, peak / 2**20
