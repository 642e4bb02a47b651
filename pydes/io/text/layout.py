"""Where a table stands among its lines: the separator, and the header below any title."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from statistics import multimode
from typing import NamedTuple

from pydes.errors import InputError
from pydes.io.text.columns import is_gene_name, is_row_name
from pydes.io.text.numbers import is_decimal, is_number
from pydes.spelling import column_key

_SEPARATORS = ("\t", ",", ";", "|", " ")
_STATED_SEPARATOR = re.compile(r'"?sep=([\t,;|])\W*')
HEAD_ROWS = 200
_SAMPLE_CHARACTERS = 10_000


class Row(NamedTuple):
    line: int
    """The position of its last line."""
    cells: list[str]

    @property
    def names(self) -> int:
        return len(set(self.cells) - {""})

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def reach(self) -> int:
        """The number of cells up to the last filled one."""
        return max(position for position, cell in enumerate(self.cells, start=1) if cell)


def states_separator(lines: list[str]) -> bool:
    return _STATED_SEPARATOR.fullmatch(lines[0]) is not None


def find_separator(lines: list[str]) -> str:
    """Judged on the rows some way down, past any title. A tab stands for "one column"."""
    if stated := _STATED_SEPARATOR.fullmatch(lines[0]):
        return stated[1]
    head = [line for line in lines[:HEAD_ROWS] if line.strip() and not line.startswith("#")] or [""]
    # Cells may list things with semicolons or commas, as featureCounts' do, but none holds a tab.
    if all("\t" in line.strip() for line in head[len(head) // 2 :] if not line.startswith("!")):
        return "\t"
    from clevercsv import Detector

    count = max(2, _SAMPLE_CHARACTERS // max(1, *map(len, head)))
    sample = "\n".join(line[:_SAMPLE_CHARACTERS] for line in head[-count:])
    dialect = Detector().detect(sample, delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or "\t"


def rows_of(lines: list[str], separator: str) -> Iterator[Row]:
    """The rows that hold anything, with trimmed cells."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            trimmed = [cell.strip() for cell in cells]
            if any(trimmed) and not (done == 0 and states_separator(lines)):
                yield Row(reader.line_num - 1, trimmed)
            done = reader.line_num
    except csv.Error as error:
        raise csv.Error(f"line {done + 1:,} is endless, or opens a quote that is not closed") from error


def find_header(head: list[Row], source: str) -> Row:
    """The header, with one cell a column: R's writers leave out the name of the first."""
    body = [row for row in head if not row.cells[0].startswith("#")] or head
    body = body[len(body) // 2 :]
    width = max(multimode(len(row.cells) for row in body))
    filled = max(multimode(row.filled for row in body))
    for row, below in zip(head, [*head[1:], None], strict=True):
        header = Row(row.line, [""] * (len(row.cells) == width - 1) + row.cells)
        if below is None or not _is_title(row, header, below, width, filled):
            break
    if above := [it for it in head if it.line == row.line - 1]:
        header = _with_group_names(header, above[0])
    if row.reach == width - 1 and 4 * sum(
        is_decimal(it.cells[0]) > is_decimal(it.cells[-1]) for it in body
    ) > len(body):
        return Row(
            row.line, [*row.cells[: width - 1], ""]
        )  # no gene is named by a decimal, so they come last
    reaches = [it.reach for it in body]
    rows_end_in_a_separator = header.reach > max(reaches) and len(header.cells) != len(row.cells)
    if rows_end_in_a_separator:
        return _require_in_place(row, source)
    return _require_in_place(header, source) if header.reach == min(reaches) - 1 else header


def _with_group_names(header: Row, above: Row) -> Row:
    """Where blocks of columns repeat their names, the names above the blocks tell them apart."""
    repeated = {name for name, count in Counter(header.cells).items() if name and count > 1}
    groups, group = [], ""
    for position in range(len(header.cells)):
        group = "".join(above.cells[position : position + 1]) or group
        groups.append(group)
    pairs = [(group, name) for group, name in zip(groups, header.cells, strict=True) if name in repeated]
    if len(set(pairs)) < len(pairs) or not all(group for group, _ in pairs):
        return header
    names = [
        f"{group} {name}" if name in repeated else name
        for group, name in zip(groups, header.cells, strict=True)
    ]
    return Row(header.line, names)


def _require_in_place(header: Row, source: str) -> Row:
    """A last column with no name: a spreadsheet that saves R's short header pads it at the wrong end."""
    first = header.cells[0]
    if not (is_gene_name(first) or is_row_name(first) or column_key(first).startswith("sample")):
        raise InputError(
            f"The last column of {source} has no name, so the header may sit one column too far left, with "
            f"{first!r} over the row names. Give every column a name, and the first 'gene' or 'sample'."
        )
    return header


def _is_title(row: Row, header: Row, below: Row, width: int, filled: int) -> bool:
    if len(row.cells) < width - 1 or (row.cells[0].startswith("#") and len(row.cells) != width):
        return True
    corner = header.cells[0] == ""
    if 2 * (header.filled + corner) <= filled:
        return True
    # Group names, or a short title, stand above a row of words that names more of the columns.
    wordy = not any(map(is_number, below.cells))
    set_apart = below.line > row.line + 1
    return wordy and 0.9 * (below.names + (below.cells[0] == "")) > header.names + (corner and not set_apart)
