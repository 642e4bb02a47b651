"""How a command speaks, in plain text: results on stdout; warnings, refusals and progress on stderr."""

import math
import shutil
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from pydes import hints
from pydes.errors import InputError, PydesWarning, printable

if TYPE_CHECKING:
    import pandas as pd

BAD_INPUT = 2

_WIDEST = 100


def say(text: str = "", *, err: bool = False) -> None:
    """Print `text`. A name from a file must not be able to steer the terminal."""
    typer.echo(printable(text), err=err)


def say_table(title: str, table: "pd.DataFrame") -> None:
    say(f"{title}\n{table.rename_axis(index=None).to_string(float_format='{:.3g}'.format, na_rep='')}\n")


def write_table(table: "pd.DataFrame", out: Path, inputs: Iterable[str]) -> None:
    from pydes.store.tsv import tsv_bytes

    if out.resolve() in (Path(given).resolve() for given in inputs):
        raise InputError(f"--out {out} is one of the inputs. Choose another file.")
    try:
        out.write_bytes(tsv_bytes(table))
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error


def say_studies(design: "pd.DataFrame") -> None:
    if len(design) == 1:
        design = design.drop(columns="overlap", errors="ignore")
    for study, facts in design.to_dict("index").items():
        say(f"Study {study}")
        for name, value in facts.items():
            if value != "" and not (isinstance(value, float) and math.isnan(value)):
                say(f"  {name!s:<13}{_spelled(str(name), value)}")
        say()


def _spelled(name: str, value: object) -> str:
    if name == "overlap":
        return f"{value:.0%} of its genes are in another study"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def say_notes(notes: "pd.DataFrame") -> None:
    """A paragraph for each message, however many studies it concerns. Warnings were shown as they arose."""
    from pydes.notes import summary

    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    remarks = summary(notes, warnings=False)
    for _, text, _ in remarks:
        say(textwrap.fill(text, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False))
    if remarks:
        say()


def with_plain_messages(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a refusal into one message and an exit status. Any other error is a bug, and shows as one."""

    @wraps(command)
    def guarded(**values: Any) -> None:
        def warn(message: Warning | str, *where: Any, **more: Any) -> None:
            say(f"Warning: {message}", err=True)

        if reconfigure := getattr(sys.stdout, "reconfigure", None):
            reconfigure(errors="backslashreplace")
        try:
            with hints.speaking("shell"), warnings.catch_warnings():
                warnings.simplefilter("always", PydesWarning)
                warnings.showwarning = warn
                command(**values)
        except InputError as error:
            say(f"Error: {error}", err=True)
            raise typer.Exit(BAD_INPUT) from None

    return guarded
