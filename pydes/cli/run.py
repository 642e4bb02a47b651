"""``pydes run``: the whole analysis, from files to a result folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import pydes
from pydes import defaults
from pydes.cli.early import require_gene_sets
from pydes.cli.options import SETS, Jobs, Out, Paper, Scheduler, Search, Seed
from pydes.cli.source import Source
from pydes.cli.terminal import say, say_notes
from pydes.cli.workers import executor_at

if TYPE_CHECKING:
    from pydes.api.enrich import Enrichment


def run(
    sets: Annotated[list[str], SETS],
    out: Out,
    source: Source,
    search: Search,
    paper: Paper = False,
    seed: Seed = defaults.SEED,
    n_jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the gene sets that reverse, differ or replicate."""
    options = search.arguments(paper)
    source.require_out(out, "enrichment")
    require_gene_sets(sets)
    with executor_at(scheduler) as executor:
        scores = source.scores(seed, n_jobs, paper)
        result = pydes.enrich(scores, sets, **options, n_jobs=n_jobs, executor=executor)
    write_and_say(result, out)


def write_and_say(result: "Enrichment", out: Path) -> None:
    from pydes.pl.summary import for_terminal

    folder = result.write(out)
    say_notes(result.notes)
    say(for_terminal(result))
    say(f"\nThe tables are in {folder}. Open {folder / 'report.html'} in a browser.")
