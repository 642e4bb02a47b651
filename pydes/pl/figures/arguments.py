"""Checks what a plot is asked to show."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.pl import labels, palette
from pydes.results.enrichment import EnrichmentTables
from pydes.results.modules import Modules
from pydes.results.processes import Processes
from pydes.results.result import Result
from pydes.results.scores import Scores
from pydes.spelling import clean_labels

_VERBS = {
    Scores: "pydes.score",
    EnrichmentTables: "pydes.enrich",
    Modules: "pydes.cluster",
    Processes: "pydes.decompose",
}


def require_kind(result: object, *kinds: type[Result]) -> None:
    if not isinstance(result, kinds):
        wanted = " or ".join(hints.name(_VERBS[kind]) for kind in kinds)
        given = [
            f", not that of {hints.name(verb)}" for kind, verb in _VERBS.items() if isinstance(result, kind)
        ]
        raise InputError(f"This plot needs the result of {wanted}{''.join(given)}.")


def named(names: str | Iterable[str], known: pd.Index, what: str) -> list[str]:
    """One name or several, as a list of identifiers. An unknown name is refused."""
    wanted = [str(name) for name in (names if pd.api.types.is_list_like(names) else [names])]
    if not wanted:
        raise InputError(f"Name at least one {what}.")
    found = [identifier(name, known) for name in wanted]
    if None in found:
        raise unknown(wanted[found.index(None)], known, what)
    return list(dict.fromkeys(map(str, found)))


def one_named(name: object, known: pd.Index, what: str) -> str:
    if pd.api.types.is_list_like(name):
        raise InputError(f"This plot shows one {what}, not several.")
    return named(str(name), known, what)[0]


def identifier(name: str, known: pd.Index) -> str | None:
    """A set also answers to the name under which figures show it."""
    if name in known:
        return name
    shown = labels.readable_names(known)
    return known[shown.index(name)] if name in shown else None


def unknown(name: str, known: pd.Index, what: str) -> InputError:
    """A refusal, with the nearest known names."""
    wanted = name.casefold().replace(" ", "_")
    near = [other for other in known if wanted in other.casefold().replace(" ", "_")]
    near = near or get_close_matches(name, list(known))
    advice = f"Did you mean {listing(near, 3)}?" if near else f"It has {listing(known)}."
    return InputError(f"The result has no {what} named {name!r}. {advice}")


def aligned(values: object, names: pd.Index, argument: str, what: str) -> pd.Series:
    """The values that an argument gives to `names`: by name if they have names, and else in order."""
    rule = f"{hints.parameter(argument)} must give a value to each {what}"
    if not pd.api.types.is_list_like(values) or getattr(values, "ndim", 1) != 1:
        raise InputError(f"{rule}, by name or in order.")
    given = pd.Series(dict(values) if isinstance(values, Mapping) else values)
    if isinstance(given.index, pd.RangeIndex) and not isinstance(values, Mapping):
        if len(given) != len(names):
            raise InputError(f"{rule}. It has {len(given):,} without names, for {len(names):,}.")
        return given.set_axis(names)
    given = given.set_axis(clean_labels(given.index))
    if given.index.equals(names):
        return given.set_axis(names)
    if given.index.has_duplicates or not names.isin(given.index).any():
        raise InputError(f"{rule}, once. It names {listing(given.index, 3)}, for {listing(names, 3)}.")
    return given.reindex(names)


def line_colours(lines: Iterable[object], argument: str) -> dict[str, str]:
    names = [str(line) for line in lines]
    if len(names) > len(palette.CONDITIONS):
        raise InputError(
            f"{hints.parameter(argument)} has more levels than the {len(palette.CONDITIONS)} "
            "that lines can tell apart."
        )
    return dict(zip(names, palette.CONDITIONS if len(names) > 1 else [palette.INK], strict=False))
