"""``pydes check``: what ``run`` would understand, with nothing fitted or written."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pydes import defaults
from pydes.cli.early import require_gene_sets
from pydes.cli.options import SETS, Jobs, Paper, Scheduler, Search, Seed
from pydes.cli.source import Source
from pydes.cli.terminal import say, say_notes, say_studies


def check(
    source: Source,
    search: Search,
    sets: Annotated[list[str] | None, SETS] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Is only checked for room to write.")] = None,
    paper: Paper = False,
    seed: Seed = defaults.SEED,
    n_jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Show what `run` would understand, without fitting."""
    from pydes.api.as_scores import as_scores
    from pydes.api.preparing import Settings, check_scores, match_sets
    from pydes.notes import Notes

    settings = Settings(**search.arguments(paper))
    if out is not None:
        source.require_out(out, "enrichment")
    require_gene_sets(sets)
    scores = source.scores(seed, n_jobs, paper)
    say_studies(scores.design)
    notes = Notes(scores.notes)
    checked = check_scores(as_scores(scores), settings, notes)
    if sets:
        tested = match_sets(sets, scores, checked, settings, notes)
        say(f"{len(tested.names):,} gene sets would be tested, on {checked.eligible.sum():,} genes.\n")
    say_notes(notes.table())
    say("Nothing was fitted or written. If this is what you meant, replace `check` with `run`.")
