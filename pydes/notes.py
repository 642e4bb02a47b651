"""The ledger of everything that an analysis dropped, merged, transformed or assumed."""

import re
import textwrap
import warnings
from collections.abc import Collection
from typing import Any, Literal, NamedTuple, Self

import pandas as pd

from pydes.errors import PydesWarning, listing, printable

Action = Literal["warning", "dropped", "merged", "transformed", "assumed"]
_COLUMNS = ["action", "study", "message", "count", "examples"]
_NUMBER = re.compile(r"(?<![\w'])-?\d[\d.,]*")
_EXAMPLES_WIDTH = 40


class Note(NamedTuple):
    action: str
    study: str
    message: str
    n: int
    examples: str


class Notes:
    """Collects notes as an analysis goes, starting from those of an earlier step's table."""

    def __init__(self, earlier: pd.DataFrame | None = None) -> None:
        self._notes = [] if earlier is None else [Note(*row) for row in earlier.itertuples(index=False)]

    @classmethod
    def from_rows(cls, rows: list[dict[str, Any]]) -> Self:
        """Undo ``table().to_dict("records")``, the form in which notes are stored."""
        return cls(pd.DataFrame(rows, columns=_COLUMNS))

    def add(self, action: Action, message: str, items: Collection[object] = (), *, study: str = "") -> None:
        """Record one plain sentence, with the count and a few examples of the `items` that it concerns.

        A ``"warning"`` is also raised as a :class:`PydesWarning`, and leads every summary.
        """
        self._notes.append(Note(action, study, message, len(items), listing(items, most=10)))
        if action == "warning":
            text = f"{study}: {message}" if study else message
            examples = f" ({listing(items)})" if list(items) not in ([], [study]) else ""
            warnings.warn(printable(text + examples), PydesWarning, stacklevel=2)

    def add_if_any(self, action: Action, message: str, items: Collection[object], *, study: str = "") -> None:
        if len(items):
            self.add(action, message, items, study=study)

    def table(self) -> pd.DataFrame:
        """One row a note, warnings first: action, study, message, count, examples."""
        ordered = sorted(self._notes, key=lambda note: note.action != "warning")
        return pd.DataFrame(ordered, columns=_COLUMNS).astype({"count": "int64"})


class Remark(NamedTuple):
    """One kind of note: its `text` on one printable line, and the `notes` that it stands for."""

    action: str
    text: str
    notes: list[Note]


def summary(table: pd.DataFrame, *, warnings: bool | None = None) -> list[Remark]:
    """Each kind of note once, so that one that many studies share cannot bury another.

    `warnings` keeps only the warnings if true, and only the other notes if false.
    """
    kinds: dict[tuple[str, bool, str], list[Note]] = {}
    for note in map(Note._make, table.itertuples(index=False)):
        if warnings in (None, note.action == "warning"):
            wording = _NUMBER.sub("", note.message) if note.study else note.message
            kinds.setdefault((note.action, bool(note.study), wording), []).append(note)
    return [Remark(alike[0].action, _sentence(alike), alike) for alike in kinds.values()]


def _sentence(alike: list[Note]) -> str:
    first = alike[0]
    text = f"{first.study}: {first.message}" if first.study else first.message
    if first.n:
        tally = f"{first.n:,}: " if first.n > 1 else ""
        text += f" ({tally}{textwrap.shorten(first.examples, _EXAMPLES_WIDTH, placeholder=' ...')})"
    if others := {note.study: None for note in alike if note.study != first.study}:
        text += f" Likewise {len(others)} more: {listing(others, most=2)}"
    return printable(" ".join(text.split()))
