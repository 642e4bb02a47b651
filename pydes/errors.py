"""What pydes raises, and the wording that its messages share."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real

from pydes import hints

# Control characters but tab and line feed, and the marks that reverse the direction of text.
_STEERING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class InputError(ValueError):
    """A refusal of the user's input. The message names the cause and what to do."""


class PydesWarning(UserWarning):
    """Something that casts doubt on a result. It is also kept in the result's ``notes``."""


def printable(text: str) -> str:
    """`text` without the characters by which a name from a file could steer a terminal."""
    return _STEERING.sub("?", text)


def listing(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values for a message: ``'a', 'b', ...``."""
    shown = [repr(str(value)) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise _refusal(name, f"be one of {listing(choices, len(choices))}", value)


def require_count(name: str, value: object, minimum: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise _refusal(name, f"be a whole number of at least {minimum}", value)


def require_flag(name: str, value: object) -> None:
    """Text such as "no" would else count as true."""
    import numpy as np  # here, so that `pydes --help` does not wait for it

    if not isinstance(value, bool | np.bool_):
        raise _refusal(name, f"be {hints.name('True')} or {hints.name('False')}", value)


def require_share(name: str, value: object, *, above_zero: bool = False) -> None:
    is_share = isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1
    if not is_share or (above_zero and value == 0):
        allowed = "be above 0 and at most 1" if above_zero else "lie between 0 and 1"
        raise _refusal(name, allowed, value)


def _refusal(name: str, rule: str, value: object) -> InputError:
    return InputError(f"{hints.parameter(name)} must {rule}, not {hints.literal(value)}.")
