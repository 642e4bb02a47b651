"""Finding a table's columns by name, and telling which of them name the genes."""

import re

import pandas as pd

from pydes.errors import InputError, listing
from pydes.io.genes.identifiers import MIN_OVERLAP, identifier_type
from pydes.io.text.numbers import MISSING, holds_numbers, is_number, parse_cells
from pydes.spelling import clean_labels, column_key, find_column

_GENE_NAME = re.compile(
    r"((ext|external|hgnc|mgi|ncbi|official)?gene(s|name|names|symbol|shortname|id|ids|identifier)?|(hgnc|mgi|hugo)?symbol"
    r"|ens(embl|gene)(gene)?(id)?|entrez(gene)?(id)?|names|orf)"
)
_ROW_NAME = re.compile(
    r"|x|v1|unnamed0|index|id|idref|name|row|rownames?|(probe|probeset|feature|target|test)(id)?"
)
_FEWEST_TO_JUDGE = 30


class AbsentColumnError(InputError):
    """A table lacks a column that the user named."""


def require_column(table: pd.DataFrame, name: object, source: str) -> int:
    position = find_column(table, name, source)
    if position is None:
        raise AbsentColumnError(
            f"{source} has no column {str(name)!r}. Its columns are {listing(table.columns, 12)}."
        )
    return position


def is_gene_name(name: object) -> bool:
    return _GENE_NAME.fullmatch(column_key(name)) is not None


def is_row_name(name: object) -> bool:
    """Whether `name` is one that writers give to a column of row names, of genes or not."""
    return _ROW_NAME.fullmatch(column_key(name)) is not None


def words(name: object) -> list[str]:
    """In lower case: "adjPVal" and "adj.P.Val" both have "adj", and "adjacent" does not."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold())


def lacks_header(table: pd.DataFrame) -> bool:
    """Columns may be named by numbers, such as hours; but by decimals only under a corner such as "gene"."""
    corner, *names = table.columns
    values = all(is_number(name) or name in MISSING for name in names) and not all(map(str.isdigit, names))
    return values and not (is_gene_name(corner) or is_row_name(corner))


def gene_columns(table: pd.DataFrame) -> list[int]:
    """The positions of the columns that may name the genes, the likeliest first."""
    found = [position for position in range(table.shape[1]) if _may_name_genes(table, position)]
    if len(found) > 1:
        found.sort(key=lambda at: _is_numbered_anew(table.iloc[:, at]))
    # R and pandas number the rows of a table that has no row names, and filtering leaves gaps in the numbers.
    if found and is_row_name(table.columns[found[0]]) and holds_numbers(table.iloc[:, found[0]]):
        if len(found) > 1:
            return [*found[1:], found[0]]
        if _may_number_rows(table.iloc[:, found[0]]):
            return [
                at for at in _varied_texts(table) if _identifier_type(table.iloc[:, at]) != "other"
            ] or found
    return found or _varied_texts(table)


def genes_listed_again(table: pd.DataFrame, genes: list[int], values: list[int]) -> list[int]:
    """The columns, past some `values`, that list the `genes` once more in another order."""
    start = min((at for at in values if at > min(genes)), default=table.shape[1])
    return [
        at
        for at, (name, dtype) in enumerate(table.dtypes.iloc[start:].items(), start)
        if (
            any(map(is_gene_name, words(name)))
            or (dtype.kind not in "fiu" and any(map(is_row_name, words(name) or [""])))
        )
        and any(_is_reordering(table.iloc[:, at], table.iloc[:, first]) for first in genes if first < at)
    ]


def _is_reordering(column: pd.Series, of: pd.Series) -> bool:
    names, others = clean_labels(column), clean_labels(of)
    moved = (names != "") & names.isin(others) & (names != others)
    return bool(moved.sum() > MIN_OVERLAP * (names != "").sum())


def _is_numbered_anew(column: pd.Series) -> bool:
    """As each run of Cufflinks, StringTie or NEBULA does, so that they match no other table's."""
    kind = _identifier_type(column)
    return kind == "assembled locus" or (kind == "Entrez" and _counts_rows(column))


def _identifier_type(column: pd.Series) -> str:
    return identifier_type(clean_labels(column.iloc[:: 1 + len(column) // 200]))


def _varied_texts(table: pd.DataFrame) -> list[int]:
    texts = (position for position, dtype in enumerate(table.dtypes) if dtype.kind not in "fiub")
    return [it for it in texts if not holds_numbers(table.iloc[:, it]) and _varied(table.iloc[:, it])]


def _may_number_rows(column: pd.Series) -> bool:
    """Row numbers start small and fill their range. Entrez ids thin out, and probe ids start large."""
    numbers = _numbers(column)
    unnamed = column_key(column.name) in ("", "x", "unnamed0", "index")
    return unnamed and numbers.min() < len(numbers) and numbers.quantile(0.75) > numbers.max() / 4


def _numbers(column: pd.Series) -> pd.Series:
    return pd.to_numeric(
        column if column.dtype.kind in "fiu" else parse_cells(column), errors="coerce"
    ).dropna()


def is_row_numbers(column: pd.Series) -> bool:
    return is_row_name(column.name) and holds_numbers(column) and _counts_rows(column)


def _counts_rows(column: pd.Series) -> bool:
    numbers = set(clean_labels(column))
    return any(numbers == set(map(str, range(start, start + len(column)))) for start in (0, 1))


def _may_name_genes(table: pd.DataFrame, position: int) -> bool:
    name = table.columns[position]
    if is_gene_name(name):  # or a study that is named "ORF"
        column = table.iloc[:, position]
        return not holds_numbers(column) or bool((_numbers(column) % 1 == 0).all())
    # R calls unnamed row names "X" or "V1", but further along those are samples.
    placed = position == 0 or (is_row_name(name) and column_key(name) not in ("", "x", "v1"))
    placed |= name == "" and position == table.shape[1] - 1
    return placed and _identifies(table.iloc[:, position])


def _identifies(column: pd.Series) -> bool:
    if not holds_numbers(column):
        return _varied(column) or (is_row_name(column.name) and len(column) < _FEWEST_TO_JUDGE)
    numbers = _numbers(column)
    whole = len(numbers) > 0 and bool((numbers % 1 == 0).all())
    return whole and not is_row_numbers(column) and (is_row_name(column.name) or numbers.is_unique)


def _varied(column: pd.Series) -> bool:
    """Identifiers may repeat, but less than a cluster's or a chromosome's name does."""
    return clean_labels(column).nunique() ** 2 >= len(column)
