"""Progress of long steps. Numerical code reports it; a listener decides how it is shown."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int | None], None]
"""Called with a step's label, the work done, and the total if it is known."""

QUIET_SECONDS = 1.0
REPORT_EVERY_SECONDS = 5.0

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send this thread's progress to `listener` rather than to the terminal."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def silenced() -> Iterator[None]:
    with listening(lambda label, done, total: None):
        yield


def announce(message: str) -> None:
    """Say at once that something slow, with no measurable progress, has begun."""
    (_listener.get() or _print_line)(message, 0, None)


@contextmanager
def step(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each unit of work. A step that ends quickly shows nothing."""
    listener, done = _listener.get(), 0
    due, interval = time.monotonic() + QUIET_SECONDS, REPORT_EVERY_SECONDS

    with ExitStack() as display:

        def advance() -> None:
            nonlocal listener, done, due, interval
            done += 1
            if time.monotonic() >= due:
                if listener is None:
                    listener, interval = _open_display(display, label, total)
                listener(label, done, total)
                due = time.monotonic() + interval

        yield advance


def describe(label: str, done: int, total: int | None) -> str:
    if total is not None:
        return f"{label}: {done:,} of {total:,}"
    return f"{label}: step {done:,}" if done else label


def _print_line(label: str, done: int, total: int | None) -> None:
    from rich.console import Console

    Console(stderr=True).out(describe(label, done, total), highlight=False)


def _open_display(display: ExitStack, label: str, total: int | None) -> tuple[Listener, float]:
    """A bar in a terminal and an occasional line in a log, with the seconds between its updates."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    if not console.is_terminal:
        return _print_line, REPORT_EVERY_SECONDS
    bar = display.enter_context(Progress(console=console, transient=True))
    task = bar.add_task(escape(label), total=total)
    return lambda label, done, total: bar.update(task, completed=done), 0.1
