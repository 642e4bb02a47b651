"""How kernels are compiled, and the elementary functions that let their loops vectorise."""

import math
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic

from pydes import progress

# Reordering lets sums vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, release the GIL, and keep the machine code for later runs."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the installation nor the home folder can be written
        return numba.njit(**_OPTIONS)(function)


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

_LOG2_E = 1.4426950408889634
_LN_2 = 0.6931471805599453
_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in a double's low bits
# Taylor coefficients of exp, 1/11! down to 1/0!
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


def _exp(typing_context: Any, x: Any) -> Any:
    """Branch-free exp for kernels, good to 1e-13. The argument is clamped to ±700."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double, integer = ir.DoubleType(), ir.IntType(64)

        def multiply_add(a: Any, b: Any, c: float) -> Any:
            return builder.fadd(builder.fmul(a, b, flags=["contract"]), double(c), flags=["contract"])

        (value,) = arguments
        for comparison, bound in ((">", double(-700.0)), ("<", double(700.0))):
            value = builder.select(builder.fcmp_ordered(comparison, value, bound), value, bound)
        # Each operation carries its own flags, or fast-math would cancel the rounder against itself.
        rounded = multiply_add(value, double(_LOG2_E), _ROUNDER)
        doublings = builder.fsub(rounded, double(_ROUNDER), flags=["contract"])
        whole = builder.fmul(doublings, double(_LN_2), flags=["contract"])
        remainder = builder.fsub(value, whole, flags=["contract"])
        series = double(_EXP_SERIES[0])
        for coefficient in _EXP_SERIES[1:]:
            series = multiply_add(series, remainder, coefficient)
        exponent = builder.shl(builder.bitcast(rounded, integer), integer(52))
        return builder.bitcast(builder.add(builder.bitcast(series, integer), exponent), double)

    return numba.float64(numba.float64), generate


exp: Any = intrinsic(_exp)  # numba drops the first argument, which its type hints do not know
