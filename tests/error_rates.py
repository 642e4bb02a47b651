"""A check of an error rate that can fail."""

from collections.abc import Sequence

RUNS = 60
MOST_FALSE = 7
"""Of RUNS. A true rate of 5% stays within it 99 times in 100, and one of 20% exceeds it 93 times."""


def assert_rare(false_calls: Sequence[bool]) -> None:
    assert len(false_calls) == RUNS
    assert sum(false_calls) <= MOST_FALSE
