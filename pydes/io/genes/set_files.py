"""Gene sets from GMT and GMX files, and from long tables."""

import re
from collections.abc import Collection
from itertools import chain, zip_longest
from pathlib import Path

from pydes.errors import InputError
from pydes.gmt import gmt_cells
from pydes.io.genes.identifiers import positions
from pydes.io.genes.set_tables import sets_from_table
from pydes.io.genes.set_weights import Sets
from pydes.io.text.files import is_workbook, read_lines, suffix
from pydes.io.text.numbers import MISSING
from pydes.io.text.pages import Page, TextPage, read_page
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.spelling import clean_label, clean_labels

_DESCRIBED_AS_IN_GMT = re.compile(r"[^\t]+\t(?:|na|NA|https?:[^\t]*)\t[^\t]")
_Rows = list[tuple[int, list[str]]]
"""Each set's line or column in the file, and its cells."""


def read_gene_sets(path: Path, genes: Collection[str] = (), notes: Notes | None = None) -> Sets:
    """The data's `genes` help to tell a description from a first member."""
    source, form, notes = str(path), suffix(path), notes or Notes()
    lines = [] if is_workbook(path) else read_lines(path, "gene sets" if form == ".gmt" else "lines")
    if form == ".gmt" or (form != ".gmx" and _reads_as_gmt(lines)):
        rows, unit = _parse_gmt(lines, source), "lines"
    else:
        page = TextPage(lines, source) if lines else read_page(path)
        if form != ".gmx":
            return sets_from_table(page.table(as_written=True), source, clean_labels(genes), notes)
        rows, unit = _parse_gmx(page), "columns"
    if _lacks_descriptions([cells for _, cells in rows if any(cells[2:3])], genes):
        notes.add("assumed", "The gene sets have no descriptions: the field after each name is a gene.")
        rows = [(place, [name, "", *members]) for place, (name, *members) in rows]
    return _named_sets(rows, unit, source)


def _reads_as_gmt(lines: list[str]) -> bool:
    """Enrichr's libraries are GMT files named .txt."""
    return bool(lines) and all(_DESCRIBED_AS_IN_GMT.match(line) for line in lines[:20] if line)


def _lacks_descriptions(rows: list[list[str]], genes: Collection[str]) -> bool:
    """Whether the second cells are genes, of the data or of other sets, about as often as the third."""
    rows = rows[:: 1 + len(rows) // 500]
    if not rows or 2 * sum(map(_is_described, rows)) >= len(rows):
        return False
    listed = set(chain.from_iterable(cells[3:] for cells in rows))
    firsts = clean_labels([cell for cells in rows for cell in cells[1:3]])
    second, third = (
        (firsts.isin(listed) | (positions(clean_labels(genes), firsts) >= 0)).reshape(-1, 2).sum(axis=0)
    )
    numbered = all(cells[1].isdecimal() for cells in rows)  # many a serial number is an Entrez id too
    return bool(second > (0.9 if numbered else 0.5) * third)


def _is_described(cells: list[str]) -> bool:
    """By a blank, the set's size, or the gene that it is named after, as a regulator's targets are."""
    name, second, *members = cells
    size = str(sum(map(bool, members)))
    return second in MISSING or second in ("na", size, name, *re.split(r"[\W_]", name))


def _parse_gmt(lines: list[str], source: str) -> _Rows:
    """A set a line: its name, a description, and its genes."""
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip() and line[0] != "#"]
    require_within("gene sets", len(numbered), source)
    if not any("\t" in line for _, line in numbered):
        raise InputError(
            f"{source} has no tabs between its fields, as GMT must. Save it as tab-separated text."
        )
    rows = [(number, gmt_cells(line)) for number, line in numbered]  # so a stray quote spoils no other set
    return [(number, cells) for number, cells in rows if len(cells) > 1]


def _parse_gmx(page: Page) -> _Rows:
    """A GMT on its side. The row of descriptions counts even when it is empty."""
    rows = list(page.rows())
    cells = [row.cells for row in rows]
    if len(rows) > 1 and rows[1].line > rows[0].line + 1:
        cells.insert(1, [])
    return list(enumerate(map(list, zip_longest(*cells, fillvalue="")), 1))


def _named_sets(rows: _Rows, unit: str, source: str) -> dict[str, list[str]]:
    sets: dict[str, list[str]] = {}
    places: dict[str, int] = {}
    for place, cells in rows:
        name, genes = clean_label(cells[0]), list(filter(None, cells[2:]))
        if genes and not name:
            raise InputError(f"In {source}, the set in {unit[:-1]} {place} has no name. Give it one.")
        if name in sets and set(genes) != set(sets[name]):
            raise InputError(
                f"In {source}, {unit} {places[name]} and {place} hold different sets named {name!r}. "
                "Rename or remove one."
            )
        if name and name not in sets:
            sets[name], places[name] = genes, place
    return sets
