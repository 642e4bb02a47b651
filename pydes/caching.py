"""Results that are worked out once."""

from collections import deque
from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_REMEMBERED = 6


class cached_property(Generic[Value]):
    """That of Python 3.12. Before it, all instances share a lock, so threads would wait for each other."""

    def __init__(self, work: Callable[[Any], Value]) -> None:
        self.work, self.__doc__ = work, work.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value: Value = vars(instance).setdefault(self.work.__name__, self.work(instance))
        return value


def cached_by_identity(work: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Like ``lru_cache``, for a first argument that never changes but has no hash, such as a pandas Index."""
    latest: deque[tuple[object, object, Value]] = deque(maxlen=_REMEMBERED)

    @wraps(work)
    def cached(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        for first, others, value in latest.copy():
            if first is args[0] and others == (args[1:], kwargs):
                return value
        value = work(*args, **kwargs)
        latest.append((args[0], (args[1:], kwargs), value))
        return value

    return cached
