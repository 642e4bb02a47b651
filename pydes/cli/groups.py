"""Lets commands share options: a parameter typed as a dataclass stands for all of its fields."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer one option a field, and hand `command` the dataclasses."""

    @wraps(command)
    def flat(**values: Any) -> None:
        _call(command, values)

    leaves = list(_leaves(command))
    flat.__signature__ = inspect.Signature(leaves)  # type: ignore[attr-defined]
    flat.__annotations__ = {leaf.name: leaf.annotation for leaf in leaves}
    return flat


def given(group: Any) -> dict[str, Any]:
    return without_unset(**vars(group))


def without_unset(**options: Any) -> dict[str, Any]:
    """The options that the user set. The verbs' own defaults stand for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def flags(names: dict[str, Any]) -> str:
    return ", ".join("--" + name.replace("_", "-") for name in names)


def _leaves(function: Any) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        if is_dataclass(parameter.annotation):
            yield from _leaves(parameter.annotation)
        else:
            yield parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)


def _call(function: Any, values: dict[str, Any]) -> Any:
    arguments = {
        name: _call(parameter.annotation, values) if is_dataclass(parameter.annotation) else values[name]
        for name, parameter in inspect.signature(function).parameters.items()
    }
    return function(**arguments)
