"""One sample's count file, as HTSeq, featureCounts, STAR, RSEM, salmon or kallisto write it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes.errors import InputError
from pydes.io.samples.matrices import ANNOTATION
from pydes.io.text.columns import is_gene_name, is_row_name, require_column
from pydes.io.text.files import reading
from pydes.io.text.layout import Row
from pydes.io.text.numbers import as_floats, is_number
from pydes.io.text.pages import Page, TextPage, read_page
from pydes.io.text.tables import numbered_columns
from pydes.spelling import clean_labels, column_key

_HEAD_BYTES, _HEAD_LINES = 1 << 18, 20
_LENGTH_NAMES = ("effectivelength", "efflength")
_COUNT_NAMES = ("count", "counts", "rawcount", "rawcounts", "readcount", "readcounts")


class Quantifier(NamedTuple):
    """A tool's file, known by the keys of its first column and of its columns of `counts`."""

    name: str
    first: str
    counts: tuple[str, ...]
    of_transcripts: bool = False


STAR = Quantifier("STAR", "geneid", ("unstranded", "strandedfirst", "strandedsecond"))  # as the GDC heads it
ONE_COLUMN = Quantifier("HTSeq, featureCounts or the like", "", ())
QUANTIFIERS = (  # of several kinds in one folder, the first is read
    Quantifier("RSEM", "geneid", ("expectedcount",)),
    Quantifier("RSEM", "transcriptid", ("expectedcount",), of_transcripts=True),
    Quantifier("salmon", "name", ("numreads",), of_transcripts=True),
    Quantifier("kallisto", "targetid", ("estcounts",), of_transcripts=True),
    STAR,
    ONE_COLUMN,
)


class _Layout(NamedTuple):
    quantifier: Quantifier
    header: Row
    counts: list[int]


def quantifier_of(path: Path) -> Quantifier | None:
    """Judged on the file's first lines, since its neighbours may be logs, reads and alignments."""
    from xopen import xopen

    with suppress(InputError), reading(path):
        with xopen(path, "rb", threads=0) as file:
            head = file.read(_HEAD_BYTES)
        # Only words and digits matter here, and they are ASCII in any encoding.
        lines = head.decode("ascii", errors="ignore").replace("\0", "").splitlines()
        layout = _layout(TextPage(lines[:-1][:_HEAD_LINES] or [""], str(path)))
        return None if layout is None else layout.quantifier
    return None


def read_counts(path: Path, quantifier: Quantifier, gene_id: str | None) -> tuple[pd.Index, np.ndarray]:
    """The file's identifiers, and its counts: STAR's three columns, or one and any effective lengths."""
    page = read_page(path, "genes")
    layout, source = _layout(page), page.source
    if layout is None or layout.quantifier != quantifier:
        raise InputError(
            f"{source} is not laid out like the other count files, which are from {quantifier.name}. "
            "Count that sample again, or leave it out of the sample sheet."
        )
    # An empty column with no name would be dropped, and the counts would move.
    table = page.table(header=layout.header._replace(cells=[it or "-" for it in layout.header.cells]))
    genes = clean_labels(table.iloc[:, 0 if gene_id is None else require_column(table, gene_id, source)])
    counts = as_floats(table.iloc[:, layout.counts], genes, source)
    lengths = [at for at, name in enumerate(table.columns) if column_key(name) in _LENGTH_NAMES]
    if quantifier not in (STAR, ONE_COLUMN):
        return genes, np.hstack([counts, as_floats(table.iloc[:, lengths], genes, source)])
    if quantifier == STAR:  # its totals would hide which strand was read
        counts = np.where(clean_labels(table.iloc[:, 0]).str.startswith("N_")[:, None], 0, counts)
    return genes, counts


def _layout(page: Page) -> _Layout | None:
    rows = [row for row in page.head[:_HEAD_LINES] if row.filled > 1 and not row.cells[0].startswith("#")]
    if not rows or [row.cells[0] for row in rows[:2]] == ["Status", "Assigned"]:  # featureCounts' summary
        return None
    width = len(rows[-1].cells)
    top, *body = [row for row in rows if len(row.cells) == width]
    keys = [column_key(cell) for cell in top.cells]
    for quantifier in QUANTIFIERS[:-1]:
        if keys[0] == quantifier.first and set(quantifier.counts) <= set(keys):
            return _Layout(quantifier, top, [keys.index(key) for key in quantifier.counts])
    headless = Row(top.line - 1, numbered_columns(width))
    if top.cells[0] == "N_unmapped" and top.reach == 1 + len(STAR.counts):
        return _Layout(STAR, headless, list(range(1, top.reach)))
    numeric = [at for at in range(1, width) if any(is_number(row.cells[at]) for row in body)]
    counts = [at for at in numeric if not ANNOTATION.fullmatch(keys[at])]
    counts = [at for at in counts if keys[at] in _COUNT_NAMES] or counts
    if len(counts) != 1 or not all(is_number(row.cells[counts[0]]) for row in body):
        return None
    is_header = not is_number(top.cells[counts[0]]) or is_gene_name(keys[0]) or is_row_name(keys[0])
    return _Layout(ONE_COLUMN, top if is_header else headless, counts)
