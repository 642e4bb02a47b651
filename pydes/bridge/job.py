"""One call from R, run on a thread so that R stays in charge of conditions and of Ctrl-C.

Nothing here calls R. A handler that exits, or an interrupt, then never has to jump over Python's frames.
"""

import ctypes
import threading
import traceback
import warnings
from queue import Empty, SimpleQueue
from typing import Any

from pydes import hints, progress
from pydes.bridge import wire
from pydes.errors import InputError, PydesWarning
from pydes.r.values import text

_POLL_SECONDS = 0.1


class Job:
    """Its events are "progress" and "warning", and last "result", "refusal", "unready" or "failure"."""

    def __init__(self, name: str, arguments: wire.Packet) -> None:
        self._events: SimpleQueue[wire.Packet] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, args=(name, arguments), daemon=True)
        self._ended = self._closed = False

    def next_event(self) -> wire.Packet | None:
        """Start if need be, and wait a moment. None means that nothing has happened."""
        if self._thread.ident is None:
            self._thread.start()
        try:
            return self._events.get(timeout=_POLL_SECONDS)
        except Empty:
            return None

    def close(self) -> None:
        """Stop the work as Ctrl-C would, if it still runs, and wait until it has cleaned up."""
        if self._thread.ident is None:
            return
        self._closed = True
        if not self._ended:
            interrupt = ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread.ident), interrupt)
        self._thread.join()

    def _run(self, name: str, arguments: wire.Packet) -> None:
        try:
            outcome = self._outcome(name, arguments)
            self._ended = True
            self._events.put(outcome)
        except KeyboardInterrupt:
            pass

    def _outcome(self, name: str, arguments: wire.Packet) -> wire.Packet:
        try:
            from pydes.bridge.calls import call  # here, so that R is told of a missing library

            with hints.speaking("r"), warnings.catch_warnings(), progress.listening(self._report):
                warnings.simplefilter("always", PydesWarning)
                warnings.showwarning = self._warn
                return {"event": "result", "value": wire.pack(call(name, wire.unpack(arguments)))}
        except (InputError, OSError) as error:
            return _said("refusal", str(error))
        except ImportError as error:
            return _said("unready", str(error))
        except Exception as error:
            trace = wire.pack(text([traceback.format_exc()]))
            return _said("failure", f"{type(error).__name__}: {error}") | {"traceback": trace}

    def _report(self, label: str, done: int, total: int | None) -> None:
        if self._closed:  # Python drops an interrupt that lands in a callback, such as the compiler's
            raise KeyboardInterrupt
        self._events.put(_said("progress", progress.describe(label, done, total)))

    def _warn(self, message: Warning | str, *where: Any, **ignored: Any) -> None:
        self._events.put(_said("warning", str(message)))


def _said(event: str, message: str) -> wire.Packet:
    return {"event": event, "value": wire.pack(text([message]))}
