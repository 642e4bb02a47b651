"""The ``pydes`` command. Nothing heavy is imported until a command runs, so that help comes at once."""

import atexit
import gc
from typing import Annotated

import typer

from pydes.cli.check import check
from pydes.cli.doctor import doctor
from pydes.cli.example import example
from pydes.cli.genes import meta, score
from pydes.cli.groups import Command, with_groups
from pydes.cli.profiles import cluster, decompose
from pydes.cli.run import run
from pydes.cli.scan import scan
from pydes.cli.sets import sets
from pydes.cli.signatures import sample_scores, signature_reversal
from pydes.cli.stopping import stoppable
from pydes.cli.terminal import with_plain_messages
from pydes.version import __version__

# Without markup, brackets in a user's text stay brackets.
app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    example,
    run,
    check,
    score,
    meta,
    sample_scores,
    signature_reversal,
    cluster,
    decompose,
    scan,
    sets,
    doctor,
):
    app.command(cls=Command)(with_plain_messages(with_groups(command)))


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"pydes {__version__}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """What each pathway does in several expression studies, and whether it replicates, differs or reverses.

    To see it work, try: pydes example
    """


def main() -> None:
    # Imports make a million objects that live to the end, and the collector would walk them again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    with stoppable():
        app(prog_name="pydes")
