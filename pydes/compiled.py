"""How the few loops that NumPy cannot do quickly are compiled. Only scans and the profile methods have any.

The C library's `exp` and `frexp` take one number a call, which keeps a loop from vectorising. In a kernel,
the two below are a few lines of arithmetic with no branch, in the precision of their argument.
"""

import math
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.extending import overload

from pydes import progress

# Reordering lets sums vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
_OPTIONS: Any = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code for later runs."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the installation nor the home folder can be written
        return numba.njit(**_OPTIONS)(function)


def part_of_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled within its caller. As a kernel of its own, it would round differently once cached."""
    return numba.njit(inline="always", **_OPTIONS)(function)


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

# By width: the float, the integer as wide, the bits of the float's fraction, and its exponent's bias.
_LAYOUTS: dict[int, Any] = {32: (np.float32, np.int32, 23, 127), 64: (np.float64, np.int64, 52, 1023)}


def exp(x: Any) -> Any:
    """For an x within ±700, good to 1e-13. In single precision, within ±80 and to 5e-6."""
    return math.exp(x)


def frexp(x: Any) -> tuple[Any, Any]:
    """A positive x as a fraction from ½ to 1, and the power of 2 that goes with it."""
    return math.frexp(x)


@overload(exp, jit_options=_OPTIONS, strict=False)
def _exp_in_kernels(x: Any) -> Callable[[Any], Any]:
    real, whole, fraction_bits, bias = _LAYOUTS[x.bitwidth]
    taylor = tuple(real(1 / math.factorial(n)) for n in reversed(range(7 if real is np.float32 else 12)))

    def power_of_two_times_series(x: Any) -> Any:
        power = np.rint(x * real(1 / math.log(2)))
        rest, series = x - power * real(math.log(2)), real(0)
        for coefficient in taylor:
            series = series * rest + coefficient
        return series * whole((np.int32(power) + bias) << fraction_bits).view(real)

    return power_of_two_times_series


@overload(frexp, jit_options=_OPTIONS, strict=False)
def _frexp_in_kernels(x: Any) -> Callable[[Any], tuple[Any, Any]]:
    real, whole, fraction_bits, bias = _LAYOUTS[x.bitwidth]

    def read_from_the_bits(x: Any) -> tuple[Any, Any]:
        bits = real(x).view(whole)
        power = np.int32((bits >> fraction_bits) - (bias - 1))
        return whole(bits - (power << fraction_bits)).view(real), real(power)

    return read_from_the_bits
