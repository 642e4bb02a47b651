"""What pydes raises, and the wording that its messages share."""

from collections.abc import Collection, Iterable
from itertools import islice
from numbers import Integral, Real


class InputError(ValueError):
    """A refusal of the user's input. The message names the cause and what to do."""


class PydesWarning(UserWarning):
    """Something that casts doubt on a result. It is also kept in the result's ``notes``."""


def listing(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values for a message: ``'a', 'b', ...``."""
    shown = [repr(str(value)) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {listing(choices, len(choices))}, not {value!r}.")


def require_count(name: str, value: object, minimum: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def require_flag(name: str, value: object) -> None:
    """Text such as "no" would else count as true."""
    import numpy as np  # here, so that `pydes --help` does not wait for it

    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")


def require_share(name: str, value: object, *, above_zero: bool = False) -> None:
    is_share = isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1
    if not is_share or (above_zero and value == 0):
        allowed = "be above 0 and at most 1" if above_zero else "lie between 0 and 1"
        raise InputError(f"{name} must {allowed}, not {value!r}.")
