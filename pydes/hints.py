"""Spells the advice in a message for the language that the user is typing in: Python, R or the shell."""

import csv
import io
import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Language = Literal["python", "r", "shell"]

_language: ContextVar[Language] = ContextVar("language", default="python")

_RENAMED: dict[Language, dict[str, str]] = {
    "python": {},
    "r": {"rng": "seed", "layer": "assay", "key_added": "prefix"},
    "shell": {"rng": "seed", "gene_sets": "sets", "executor": "scheduler"},
}
# What Python calls a thing: its name in R, and in the shell.
_NAMES = {
    "pydes.score": ("scoreStudies", "--contrast"),
    "pydes.read_results": ("readResults", "--results"),
    "pydes.enrich": ("enrichSets", "pydes run"),
    "pydes.log_ratios": ("logRatios", "--contrast"),
    "pydes.cluster": ("clusterProfiles", "pydes cluster"),
    "pydes.decompose": ("decomposeProfiles", "pydes decompose"),
    "pydes.scan": ("scanMarkers", "pydes scan"),
    "pydes.signature_reversal": ("signatureReversal", "pydes signature-reversal"),
    "pydes.combine": ("combineScores", "pydes run"),
    "pydes.load": ("loadResult", "pydes run"),
    "result.sets": ("setResults(result)", "sets.tsv"),
    "result.notes": ("resultNotes(result)", "run.json"),
    "result.patterns()": ("discordancePatterns(result)", "result.patterns() in Python"),
    "scores.z": ("zScores(scores)", "scores.tsv"),
    "{name: scores}": ("list(name = scores)", "NAME=FOLDER"),
    "layer": ("assay", "layer"),
    "DataFrame": ("data frame", "table"),
    "Scores": ("scores", "scores"),
    "Enrichment": ("the result of enrichSets()", "an enrichment"),
    "Modules": ("modules", "modules"),
    "Processes": ("processes", "processes"),
    "True": ("TRUE", "true"),
    "False": ("FALSE", "false"),
}


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def in_r() -> bool:
    return _language.get() == "r"


def name(python: str) -> str:
    """A function, table or word of ``_NAMES``, as this user knows it."""
    in_r, in_shell = _NAMES[python]
    return {"python": python, "r": in_r, "shell": in_shell}[_language.get()]


def parameter(python: str) -> str:
    """``min_each``, ``minEach`` or ``--min-each``. A phrase, such as "A study in flip", stays as it is."""
    language = _language.get()
    own = _RENAMED[language].get(python, python)
    if language == "python" or not python.isidentifier():
        return python
    if language == "shell":
        return "--" + own.replace("_", "-")
    first, *rest = own.split("_")
    return first + "".join(map(str.capitalize, rest))


def argument(python: str, value: object = None) -> str:
    """``min_each=``, ``minEach=`` or ``--min-each``; with a `value`, all that has to be typed."""
    language, own = _language.get(), parameter(python)
    if language == "shell":
        return _flag(own.removeprefix("--"), value)
    if value is None:
        return f"{own}="
    return f"{own} = {_in_r(value)}" if language == "r" else f"{own}={value!r}"


def literal(value: object) -> str:
    """A value that the user gave, as it would be typed: ``[True, 'a']``, or in R ``c(TRUE, "a")``."""
    return _in_r(value) if in_r() else repr(value)


def kind(value: object) -> str:
    """What a value is. Only Python's users know the names of its classes."""
    own = type(value).__name__
    if own in _NAMES:
        return name(own)
    return own if _language.get() == "python" else "a value of this kind"


def _flag(flag: str, value: object, prefix: str = "") -> str:
    """A list repeats the flag, a tuple is its several words, and a mapping's key leads the first word."""
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    if isinstance(value, Mapping):
        return " ".join(
            _flag(flag, item, f"{prefix}{key}{':' if isinstance(item, Mapping) else '='}")
            for key, item in value.items()
        )
    if isinstance(value, list):
        return " ".join(_flag(flag, item, prefix) for item in value)
    first, *groups = value if isinstance(value, tuple) else [value]
    return f"--{flag} {shlex.join([f'{prefix}{first}', *map(_levels, groups)])}"


def _levels(group: object) -> str:
    """Joined by commas, with double quotes around a level that holds one."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(group if isinstance(group, list) else [group])
    return line.getvalue()


def _in_r(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, Mapping):
        names = [key if key.isidentifier() and key[0] != "_" else _in_r(key) for key in value]
        items = (f"{key} = {_in_r(item)}" for key, item in zip(names, value.values(), strict=True))
        return f"list({', '.join(items)})"
    if isinstance(value, list | tuple):
        is_nested = any(isinstance(item, list | tuple) for item in value)
        return f"{'list' if is_nested else 'c'}({', '.join(map(_in_r, value))})"
    if isinstance(value, str | int | float):
        return json.dumps(value, ensure_ascii=False)
    return "NULL" if value is None else "an object of another kind"
