"""Runs independent tasks on threads, on the caller's executor, or on a Dask cluster."""

import os
import sys
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import lru_cache, partial
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from pydes import hints, progress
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
    n_threads = min(_thread_count(n_jobs), len(tasks))
    job: Callable[[Task], Outcome] = partial(_run_quietly, work, shared, os.getpid())
    with one_blas_thread(), progress.step(label, len(tasks)) as advance:
        alone = executor is None and n_threads <= 1
        with (
            nullcontext(map(job, tasks))
            if alone
            else _on_workers(job, tasks, n_threads, executor) as outcomes
        ):
            for outcome in outcomes:
                yield outcome
                advance()


def meanwhile(work: Callable[[], Outcome], n_jobs: int | None) -> Callable[[], Outcome]:
    """Begin `work` on a second thread, if `n_jobs` allows one. Call what this returns for its outcome."""
    if _thread_count(n_jobs) == 1:
        return work
    thread = ThreadPoolExecutor(1)
    future = thread.submit(work)
    thread.shutdown(wait=False)
    return future.result


def one_blas_thread() -> AbstractContextManager[object]:
    """Keep linear algebra on one thread, which fixes its rounding, and never waits for a busy core."""
    return _native_libraries(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _native_libraries(n_modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def _on_workers(
    job: Callable[[Task], Outcome], tasks: Sequence[Task], n_threads: int, executor: Executor | None
) -> Iterator[Iterator[Outcome]]:
    with ExitStack() as stack:
        if executor is None:
            executor = stack.enter_context(ThreadPoolExecutor(n_threads))
        elif client := _dask_client(executor):
            job = stack.enter_context(_kept_on_workers(client, job))
            if not isinstance(executor, Executor):
                executor = client.get_executor(pure=False)
        elif not hasattr(executor, "submit"):
            raise InputError(
                f"{hints.parameter('executor')} must be a concurrent.futures executor or a Dask client, "
                f"not {executor!r}."
            )
        futures: deque[Future[Outcome]] = deque()
        stack.callback(lambda: [future.cancel() for future in futures])
        futures.extend(executor.submit(job, task) for task in tasks)
        yield (futures.popleft().result() for _ in tasks)


def _thread_count(n_jobs: int | None) -> int:
    if n_jobs is None or n_jobs == -1:
        # A batch job may be confined to a few of the machine's cores.
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    require_count("n_jobs", n_jobs)
    return n_jobs


def _run_quietly(work: Callable[[Shared, Task], Outcome], shared: Shared, caller: int, task: Task) -> Outcome:
    """Only the caller shows progress."""
    with progress.silenced(), nullcontext() if os.getpid() == caller else one_blas_thread():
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
