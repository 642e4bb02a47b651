"""Turns the words of a command line into the values that the verbs take."""

import csv
import os
import re
import shlex
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydes.errors import InputError, listing

Item = TypeVar("Item")
Levels = str | list[str]
Contrast = str | tuple[str, Levels, Levels]


def split(lists: Iterable[str]) -> list[str]:
    """The items of comma-separated lists. An item in double quotes may hold a comma."""
    rows = csv.reader((text.replace("\n", ",") for text in lists), skipinitialspace=True)
    return [item for row in rows for item in row if item]


def numbers(flag: str, lists: list[str], kind: Callable[[str], Item]) -> list[Item]:
    try:
        return [kind(item) for item in split(lists)]
    except ValueError:
        raise InputError(f"{flag} takes numbers joined by commas, not {','.join(lists)!r}.") from None


def one_or_list(items: list[Item]) -> Item | list[Item]:
    return items[0] if len(items) == 1 else items


def named_path(text: str) -> tuple[str, str]:
    """``[NAME=]PATH``, unless a file is so called."""
    name, equals, path = text.partition("=")
    return (name, path) if equals and not os.path.lexists(text) else ("", text)


def names_or_paths(given: list[str] | None) -> list[str]:
    """Commas separate them, except in the name of a file."""
    return [item for text in given or () for item in ([text] if os.path.lexists(text) else split([text]))]


def data_sets(paths: list[str]) -> str | list[str] | dict[str, str]:
    """The data arguments as the verbs take them."""
    named = {name: path for name, path in map(named_path, paths) if name}
    if named and len(named) < len(paths):
        raise InputError(f"Give every file a name of its own, as NAME=FILE, or none: {listing(paths)}.")
    return named or one_or_list(paths)


def with_contrasts_joined(command_line: list[str]) -> Iterator[str]:
    """Make one word of the one or three after each ``--contrast``, as Typer needs to repeat it."""
    rest = deque(command_line)
    while rest and rest[0] != "--":
        word = rest.popleft()
        flag, *taken = word.split("=", 1)
        if flag == "--contrast":
            while len(taken) < 3 and rest and not rest[0].startswith("--"):
                taken.append(rest.popleft())
            if len(taken) > 1 and all(map(_is_data, taken[1:])):
                rest.extendleft(taken[:0:-1])
                del taken[1:]
            word = f"{flag}={shlex.join(taken)}"
        yield word
    yield from rest


def _is_data(word: str) -> bool:
    """A level may well share its name with a folder, as "tumor" does, but hardly with a file."""
    path = Path(named_path(word)[1]).expanduser()
    return path.is_file() or (path.is_dir() and (bool(path.suffix) or os.sep in word))


def contrasts(given: list[str]) -> Contrast | dict[str, Contrast]:
    """Each ``[NAME=]COLUMN TEST REFERENCE`` or ``[NAME=]COEFFICIENTS``.

    Among several, one without a name is named by its groups or its coefficients.
    """
    named = {}
    for text in given:
        if len(parts := shlex.split(text)) not in (1, 3):
            raise InputError(
                f"--contrast takes three words, COLUMN TEST REFERENCE, or one in quotes, not {text!r}."
            )
        first, *groups = parts
        has_name = "=" in first if groups else re.match(r"[^(\[]*=", first)  # not as in "ns(hour, df=3)[1]"
        name, column = first.split("=", 1) if has_name else ("", first)
        levels = [one_or_list(split([group])) for group in groups]
        contrast: Contrast = (column, levels[0], levels[1]) if groups else column
        if len(given) == 1 and not name:
            return contrast
        named[name or " vs ".join(groups) or column] = contrast
    if len(named) < len(given):
        raise InputError("Give each --contrast a name of its own, as in --contrast drug=group treated ill.")
    return named


def pools(given: list[str]) -> dict[str, list[str]]:
    """Each ``NAME=STUDY,STUDY``. A name that comes again gains more studies."""
    groups: dict[str, list[str]] = {}
    for text in given:
        name, _, studies = text.partition("=")
        if not (name and studies):
            raise InputError(f"--pool takes NAME=STUDY,STUDY, as in kidney=KIRC,KIRP, not {text!r}.")
        groups.setdefault(name, []).extend(split([studies]))
    return groups


def columns(items: list[str]) -> Any:
    """``[STUDY:]ROLE=NAME`` or ``[STUDY:]SCALE``, as the `columns` of :func:`pydes.read_results`."""
    by_study: dict[str, list[str]] = {}
    for item in items:
        study = item.partition("=")[0].rpartition(":")[0]
        by_study.setdefault(study, []).append(item.removeprefix(f"{study}:"))
    if "" not in by_study:
        return {study: _roles(own) for study, own in by_study.items()}
    if len(by_study) > 1:
        raise InputError("Give every item of --columns a study, as in lab1:pvalue=P, or none.")
    return _roles(items)


def _roles(items: list[str]) -> str | dict[str, str]:
    if len(items) == 1 and "=" not in items[0]:
        return items[0]
    if not all("=" in item for item in items):
        raise InputError(f"--columns takes ROLE=NAME, as in gene=symbol,pvalue=P, not {','.join(items)!r}.")
    return dict(item.split("=", 1) for item in items)
