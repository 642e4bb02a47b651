"""`exp` and `frexp` for kernels. The C library's take one number a call, which keeps a loop from vectorising.

These are a few lines of arithmetic with no branch, in the precision of their argument.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from pydes.compiled import OPTIONS

# By width: the float, the integer as wide, the bits of the float's fraction, and its exponent's bias.
_LAYOUTS: dict[int, Any] = {32: (np.float32, np.int32, 23, 127), 64: (np.float64, np.int64, 52, 1023)}


def exp(x: Any) -> Any:
    """For an x within ±700, good to 1e-13. In single precision, within ±80 and to 5e-6."""
    return math.exp(x)


def frexp(x: Any) -> tuple[Any, Any]:
    """A positive x as a fraction from ½ to 1, and the power of 2 that goes with it."""
    return math.frexp(x)


@overload(exp, jit_options=OPTIONS, strict=False)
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


@overload(frexp, jit_options=OPTIONS, strict=False)
def _frexp_in_kernels(x: Any) -> Callable[[Any], tuple[Any, Any]]:
    real, whole, fraction_bits, bias = _LAYOUTS[x.bitwidth]

    def read_from_the_bits(x: Any) -> tuple[Any, Any]:
        bits = real(x).view(whole)
        power = np.int32((bits >> fraction_bits) - (bias - 1))
        return whole(bits - (power << fraction_bits)).view(real), real(power)

    return read_from_the_bits
