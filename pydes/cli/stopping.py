"""Ctrl-C and a job scheduler's SIGTERM end a command cleanly, whatever it is doing."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pydes.cli.terminal import say

_REPEAT_SECONDS = 0.5
_UNWINDING = (KeyboardInterrupt, GeneratorExit, SystemExit)


@contextmanager
def stoppable() -> Iterator[None]:
    """On either signal unwind, which leaves earlier output whole, and exit as a shell expects.

    Python drops a KeyboardInterrupt that lands in a callback from C, as numba's compiler makes, and some
    imports swallow it. So the signal is repeated until it takes.
    """
    received: list[int] = []
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(_REPEAT_SECONDS):
            _thread.interrupt_main(signal.Signals(received[0]))

    def stop(number: int, frame: object) -> None:
        if ended.is_set():
            return
        if not received:
            received.append(number)
            sys.unraisablehook = lambda dropped: None
            threading.Thread(target=repeat, daemon=True).start()
        if not isinstance(sys.exception(), _UNWINDING):
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    try:
        yield
    finally:
        ended.set()
        if received:
            say("Interrupted.", err=True)
            sys.exit(128 + received[0])
