"""``pydes sample-scores`` and ``pydes signature-reversal``."""

from typing import Annotated

from typer import Argument, Option

import pydes
from pydes import defaults
from pydes.cli import words
from pydes.cli.early import require_gene_sets
from pydes.cli.groups import without_unset
from pydes.cli.options import (
    SETS,
    Center,
    Independent,
    Jobs,
    MaxSize,
    MinCells,
    MinCount,
    MinSize,
    OutFile,
    Reading,
    Seed,
    column,
)
from pydes.cli.source import Source
from pydes.cli.terminal import say, say_notes, say_table, write_table

_SHOWN = 10


def sample_scores(
    data: Annotated[list[str], Argument(metavar="DATA", help="Expression data, or a folder of count files.")],
    sets: Annotated[list[str], SETS],
    out: OutFile,
    reading: Reading,
    study: Annotated[str | None, column("Names the studies, each of which is scored apart.")] = None,
    replicate: Annotated[str | None, column("Single cells: sum the counts of each of its values.")] = None,
    min_cells: MinCells = None,
    min_count: MinCount = None,
    min_size: MinSize = defaults.MIN_SIZE,
    max_size: MaxSize = defaults.MAX_SIZE,
) -> None:
    """Score each gene set in each sample.

    With --contrast, only its samples are scored, filtered and normalised just as by `pydes run`.
    """
    from pydes.notes import Notes

    require_gene_sets(sets)
    options = without_unset(study=study, replicate=replicate, min_cells=min_cells, min_count=min_count)
    table = pydes.sample_scores(
        words.data_sets(data), sets, **reading.arguments(), **options, min_size=min_size, max_size=max_size
    )
    write_table(table, out, [*data, *sets, *(reading.samples or [])])
    say_notes(Notes.from_rows(table.attrs["notes"]).table())
    say(f"The scores of {table.shape[1]:,} sets in {len(table):,} samples are in {out}.")


def signature_reversal(
    disease: Annotated[str, Option(metavar="STUDY", help="The study whose change is to be undone.")],
    out: OutFile,
    source: Source,
    center: Center = None,
    independent: Independent = False,
    seed: Seed = defaults.SEED,
    n_jobs: Jobs = None,
) -> None:
    """Rank the other studies by the share of one study's change that they undo."""
    from pydes.notes import Notes

    scores = source.scores(seed, n_jobs)
    table = pydes.signature_reversal(scores, disease, independent=independent, **without_unset(center=center))
    write_table(table, out, [words.named_path(item)[1] for item in source.data])
    say_notes(scores.notes)
    say_notes(Notes.from_rows(table.attrs["notes"]).table())
    say_table(f"The share of {disease} that is undone", table.head(_SHOWN))
    say(f"The whole table is in {out}.")
