"""How the few loops that NumPy cannot do quickly are compiled. Only the methods for profiles have any."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

from pydes import progress

# Reordering lets sums vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code for later runs."""
    try:
        return numba.njit(cache=True, **OPTIONS)(function)
    except RuntimeError:  # neither the installation nor the home folder can be written
        return numba.njit(**OPTIONS)(function)


class _CompileNotice(event.Listener):
    """Explains the first run's pause, once."""

    said = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("pydes."):
            self.said = True
            progress.announce("Compiling for this machine; later runs skip this")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
