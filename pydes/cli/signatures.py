"""``pydes sample-scores``: gene sets as signatures of each sample."""

from typing import Annotated

from typer import Argument

import pydes
from pydes import defaults
from pydes.cli import words
from pydes.cli.early import require_gene_sets
from pydes.cli.groups import without_unset
from pydes.cli.options import SETS, MaxSize, MinCells, MinCount, MinSize, OutFile, Reading, column
from pydes.cli.terminal import say, say_notes, write_table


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
