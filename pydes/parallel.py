"""Runs independent tasks on threads, on the caller's executor, or on a Dask cluster."""

import os
import sys
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from pydes import progress
from pydes.errors import InputError, require_count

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
) -> Generator[Outcome, None, None]:
    """Yield ``work(shared, task)`` for each task, in order, so that no result depends on the workers.

    Without an `executor`, `n_jobs` threads run them; None or -1 is one a core. A Dask client serves as an
    executor, and its workers each receive `shared` once. For any executor but threads, `work` must be a
    module's function. Tasks not yet begun are cancelled when the caller stops or one task fails.
    """
    n_threads = _thread_count(n_jobs)
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        job: Callable[[Task], Outcome] = partial(_run_quietly, work, shared, os.getpid())
        if executor is None:
            executor = stack.enter_context(ThreadPoolExecutor(n_threads))
        elif client := _dask_client(executor):
            job = stack.enter_context(_kept_on_workers(client, job))
            if not isinstance(executor, Executor):
                executor = client.get_executor(pure=False)
        elif not hasattr(executor, "submit"):
            raise InputError(
                f"executor must be a concurrent.futures executor or a Dask client, not {executor!r}."
            )
        futures: deque[Any] = deque()
        stack.callback(lambda: [future.cancel() for future in futures])
        futures.extend(executor.submit(job, task) for task in tasks)
        advance = stack.enter_context(progress.step(label, len(tasks)))
        while futures:
            yield futures[0].result()
            futures.popleft()
            advance()


def _thread_count(n_jobs: int | None) -> int:
    if n_jobs is None or n_jobs == -1:
        # A batch job may be confined to a few of the machine's cores.
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require_count("n_jobs", n_jobs)
    return n_jobs


def _run_quietly(work: Callable[[Shared, Task], Outcome], shared: Shared, caller: int, task: Task) -> Outcome:
    """Only the caller shows progress. Linear algebra stays on one thread, which also fixes its rounding."""
    with progress.silenced(), nullcontext() if os.getpid() == caller else threadpool_limits(1):
        return work(shared, task)


def _dask_client(executor: Any) -> Any:
    distributed = sys.modules.get("distributed")
    client = getattr(executor, "_client", executor)  # what Client.get_executor() wraps
    return client if distributed and isinstance(client, distributed.Client) else None


@contextmanager
def _kept_on_workers(client: Any, job: Callable[[Task], Outcome]) -> Iterator[Callable[[Task], Outcome]]:
    """Yield a light stand-in for `job`.

    The job travels as a worker plugin. Unlike scattered data, the scheduler keeps a plugin, so it outlives
    any worker and reaches those that join later.
    """
    from distributed import WorkerPlugin

    plugin, name = WorkerPlugin(), f"pydes-{uuid.uuid4().hex}"
    plugin.job = job  # type: ignore[attr-defined]
    client.register_plugin(plugin, name=name)
    try:
        yield partial(_run_kept, name)
    finally:
        if client.status == "running":
            with suppress(OSError):  # a worker that has just died cannot be told, and holds nothing
                client.unregister_worker_plugin(name)


def _run_kept(name: str, task: Any) -> Any:
    from distributed import get_worker

    plugin: Any = get_worker().plugins[name]
    return plugin.job(task)
