"""The ledger of everything that an analysis dropped, merged, transformed or assumed."""

import warnings
from collections.abc import Collection
from typing import Any, Literal, NamedTuple, Self

import pandas as pd

from pydes.errors import PydesWarning, listing

Action = Literal["warning", "dropped", "merged", "transformed", "assumed"]
_COLUMNS = ["action", "study", "message", "count", "examples"]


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
            warnings.warn(f"{study}: {message}" if study else message, PydesWarning, stacklevel=2)

    def add_if_any(self, action: Action, message: str, items: Collection[object], *, study: str = "") -> None:
        if len(items):
            self.add(action, message, items, study=study)

    def table(self) -> pd.DataFrame:
        """One row a note, warnings first: action, study, message, count, examples."""
        ordered = sorted(self._notes, key=lambda note: note.action != "warning")
        return pd.DataFrame(ordered, columns=_COLUMNS).astype({"count": "int64"})
