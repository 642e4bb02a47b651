"""Runs independent tasks on threads or on the caller's executor."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from threadpoolctl import threadpool_limits

from pydes import progress

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def run_tasks(
    work: Callable[[Shared, Task], Outcome],
    shared: Shared,
    tasks: Sequence[Task],
    *,
    label: str,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> Iterator[Outcome]:
    """Yield ``work(shared, task)`` for each task, in order, so that no result depends on the workers."""
    with ExitStack() as stack:
        if executor is None:
            stack.enter_context(threadpool_limits(1))
            executor = stack.enter_context(ThreadPoolExecutor(n_jobs or os.cpu_count()))
        futures = [executor.submit(work, shared, task) for task in tasks]
        stack.callback(lambda: [future.cancel() for future in futures])
        advance = stack.enter_context(progress.step(label, len(tasks)))
        for future in futures:
            yield future.result()
            advance()
