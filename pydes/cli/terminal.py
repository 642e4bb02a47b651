"""How a command speaks, in plain text: results on stdout; warnings, refusals and progress on stderr."""

import re
import shutil
import sys
import textwrap
import warnings
from collections.abc import Callable, Container
from functools import wraps
from typing import TYPE_CHECKING, Any

import typer

from pydes.errors import InputError, PydesWarning, listing

if TYPE_CHECKING:
    import pandas as pd

BAD_INPUT = 2

_WIDEST, _EXAMPLE_WIDTH = 100, 60
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ADVICE = re.compile(
    r"(?<!\w)'[^']*'"  # quoted text is the user's own, and is passed over
    r"""|(?<![\w/.-])(?:read_results|([a-z_]+)=("[^"]*"|'[^']*'|\w+)?)"""
)


def say(text: str = "", *, err: bool = False) -> None:
    """Print `text`. A name from a file must not be able to steer the terminal."""
    typer.echo(_CONTROL_CHARACTERS.sub("?", text), err=err)


def say_table(title: str, table: "pd.DataFrame") -> None:
    say(f"{title}\n{table.rename_axis(index=None).to_string(float_format='{:.3g}'.format, na_rep='')}\n")


def say_notes(notes: "pd.DataFrame") -> None:
    """A paragraph for each message, however many studies it concerns. Warnings were shown as they arose."""
    width = min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST)
    chosen = notes[notes["action"] != "warning"]
    for message, rows in chosen.groupby("message", sort=False):
        study, count, examples = rows.iloc[0][["study", "count", "examples"]]
        text = f"{message}"
        if count:
            tally = f"{count:,} in {study}: " if study else f"{count:,}: " if count > 1 else ""
            others = f"; likewise in {len(rows) - 1} more" if len(rows) > 1 else ""
            text += f" ({tally}{textwrap.shorten(examples, _EXAMPLE_WIDTH, placeholder=' ...')}{others})"
        elif study:
            text += f" (in {listing(rows['study'])})"
        say(textwrap.fill(text, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False))
    if len(chosen):
        say()


def with_plain_messages(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a refusal into one message and an exit status. Any other error is a bug, and shows as one."""

    @wraps(command)
    def guarded(**values: Any) -> None:
        def warn(message: Warning | str, *where: Any, **more: Any) -> None:
            say(f"Warning: {in_shell_terms(str(message), values)}", err=True)

        if reconfigure := getattr(sys.stdout, "reconfigure", None):
            reconfigure(errors="backslashreplace")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", PydesWarning)
                warnings.showwarning = warn
                command(**values)
        except InputError as error:
            say(f"Error: {in_shell_terms(str(error), values)}", err=True)
            raise typer.Exit(BAD_INPUT) from None

    return guarded


def in_shell_terms(message: str, arguments: Container[str]) -> str:
    """Respell advice such as ``id_map=`` as ``--id-map``, for the `arguments` that the command has."""

    def flag(match: re.Match[str]) -> str:
        if match[0] == "read_results" and "results" in arguments:
            return "--results"
        name, value = match.groups()
        if name is None or name not in arguments:
            return match[0]
        name = name.replace("_", "-")
        if value in ("True", "False"):
            return f"--{name}" if value == "True" else f"--no-{name}"
        return f"--{name} {value}" if value else f"--{name}"

    return _ADVICE.sub(flag, message)
