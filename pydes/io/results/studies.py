"""The studies in one table: contrasts side by side, stacked one below another, or a column of scores each."""

from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pydes import hints
from pydes.checks.tables import Provenance
from pydes.errors import InputError, listing
from pydes.io.results.columns import SCORE_SCALES, ContrastColumns, contrasts_in, is_adjusted, no_contrast
from pydes.io.results.tools import KNOWN_NAMES, TOOLS
from pydes.io.text.columns import gene_columns, genes_listed_again, is_row_name, require_column
from pydes.io.text.numbers import holds_numbers
from pydes.io.text.tables import numbered_columns
from pydes.limits import require_within
from pydes.spelling import clean_labels, column_key, find_column

Columns = str | Mapping[str, str]
_STUDY_NAMES = ("study", "dataset", "cluster", "clusterid", "celltype", "contrast", "comparison", "group")
_FEW, _NEARLY_ALL = 0.05, 0.9


@dataclass(frozen=True)
class ResultTable:
    """One study's rows, and what their columns hold."""

    table: pd.DataFrame
    source: str
    contrast: ContrastColumns
    gene_choices: list[int]
    level: str = ""
    """Its value in the column that tells stacked studies apart."""

    @property
    def whole_source(self) -> str:
        """The table in which it is stacked with others."""
        return self.source.removesuffix(f" ({self.level})")

    def has(self, *roles: str) -> bool:
        return any(role in self.contrast.roles for role in roles)

    def name_of(self, *roles: str) -> str:
        """The name of the column in the first of `roles` that has one, or ""."""
        return next((self.table.columns[self.contrast.roles[it]] or it for it in roles if self.has(it)), "")

    def column(self, name: str) -> pd.Series | None:
        position = find_column(self.table, name, self.source)
        return None if position is None else self.table.iloc[:, position]

    def description(self, role: str) -> str:
        """What DESeq2 says of a column, which only its own objects keep."""
        return str(self.table.attrs.get("descriptions", {}).get(self.name_of(role), ""))

    @property
    def comparisons(self) -> pd.Index:
        """Each row's "treated vs control", where the table states it."""
        if groups := self.contrast.tool.groups:
            test, reference = map(self.column, groups)
            if test is not None and reference is not None:
                return clean_labels(test) + " vs " + clean_labels(reference)
        return pd.Index([self.description("effect").partition(": ")[2]])

    @cached_property
    def provenance(self) -> Provenance:
        tool = self.contrast.tool
        return Provenance(
            self.source,
            tool.name,
            pvalues=self.name_of("pvalue", "log10p"),
            statistic=self.name_of(*SCORE_SCALES, "statistic"),
            effect=self.name_of("effect", "fold_change"),
            error=self.name_of("error"),
            test=self.description("pvalue"),
            estimator=self.description("effect").partition(":")[0],
            comparison=self.comparisons[0],
            is_named_as_adjusted="pvalue" in self.contrast.stated and is_adjusted(self.name_of("pvalue")),
            is_adjusted_by_tool=tool.adjusted,
            may_be_one_sided=tool.may_be_one_sided,
            is_rank_test=tool.statistic == "rank",
            cells_as_replicates=tool.cells_as_replicates,
        )


def studies_in(table: pd.DataFrame, columns: Columns, source: str) -> dict[str, ResultTable]:
    """The table's studies by the name that it gives them, or its only study under the name ""."""
    stated = {} if isinstance(columns, str) else _stated_columns(table, columns, source)
    genes_stated = "gene" in stated
    genes = [stated.pop("gene")] if genes_stated else gene_columns(table)
    study_column = stated.pop("study", None)
    if not genes:
        raise InputError(
            f"{source} has no column of gene identifiers among {listing(table.columns, 12)}. Export it with "
            f"its row names, or name the column, as in {hints.argument('columns', {'gene': 'symbol'})}."
        )
    contrasts = contrasts_in(table, stated, source)
    if isinstance(columns, str) and not any(_is_a_test(table, it) for it in contrasts.values()):
        return _one_a_column(table, columns, genes, source)
    if not contrasts:
        raise no_contrast(table, stated, source)
    own = {} if genes_stated and len(contrasts) == 1 else _genes_by_contrast(table, contrasts, genes)
    return {
        " ".join(filter(None, [level, label])): replace(
            result,
            contrast=contrast,
            source=within(result.source, label),
            gene_choices=own.get(label, result.gene_choices),
        )
        for level, result in _stacked(table, contrasts, genes, study_column, source).items()
        for label, contrast in contrasts.items()
    }


def within(source: str, part: str) -> str:
    return f"{source} ({part})" if part else source


def _genes_by_contrast(
    table: pd.DataFrame, contrasts: Mapping[str, ContrastColumns], genes: list[int]
) -> dict[str, list[int]]:
    """Tables pasted side by side each have their own order of genes. All start with them, or all end so."""
    if not (again := genes_listed_again(table, genes, decimals := _decimal_columns(table))):
        return {}
    blocks = [[at for at in genes if at < again[0]], *([at] for at in again)]
    places, genes_lead = [min(genes), *again], all(at >= min(genes) for at in decimals)
    found = {}
    for label, contrast in contrasts.items():
        first = min(at for role, at in contrast.roles.items() if role != "mean" or len(contrasts) == 1)
        found[label] = blocks[min(max(bisect(places, first) - genes_lead, 0), len(again))]
    return found


def _decimal_columns(table: pd.DataFrame) -> list[int]:
    return [at for at, dtype in enumerate(table.dtypes) if dtype.kind == "f"]


def _stated_columns(table: pd.DataFrame, columns: Mapping[str, str], source: str) -> dict[str, int]:
    """The user's names. Labs name things differently, so a table need not have all of them."""
    found = {role: find_column(table, name, source) for role, name in columns.items()}
    if table.columns.tolist() == numbered_columns(2):  # a ranked list with no header has no names to give
        found |= {role: 1 for role in SCORE_SCALES if role in columns}
    return {role: position for role, position in found.items() if position is not None}


def _is_a_test(table: pd.DataFrame, contrast: ContrastColumns) -> bool:
    """Whether the columns are one test's, and not the scores of studies with names such as P, T and Z."""
    if contrast.pvalues is not None:
        return not _has_negatives(table.iloc[:, contrast.pvalues])
    return contrast.has_effects and len(table.columns[contrast.roles["effect"]]) > 1


def _has_negatives(column: pd.Series) -> bool:
    return bool((pd.to_numeric(column, errors="coerce") < 0).any())


def _one_a_column(table: pd.DataFrame, scale: str, genes: list[int], source: str) -> dict[str, ResultTable]:
    """A ranked list, or a genes x studies table of scores."""
    again = genes_listed_again(table, genes, _decimal_columns(table))
    numeric = [
        at
        for at, name in enumerate(table.columns)
        if name and at not in genes + again and holds_numbers(table.iloc[:, at])
    ]
    if not numeric:
        raise InputError(f"{source} has no column of numbers. Its columns are {listing(table.columns)}.")
    require_within("studies", len(numeric), source)
    names = [table.columns[require_column(table, name, source)] for name in table.columns[numeric]]
    scores = [name for name in names if not _is_no_score(table[name])]
    if scores != names:
        raise InputError(
            f"{source} has the columns {listing(table.columns, 12)}, which are not all scores. "
            f"Name the one that is, as in {hints.argument('columns', {scale: [*scores, 'stat'][0]})}."
        )
    labels = names if len(names) > 1 else [""]
    contrasts = {
        label: ContrastColumns({scale: at}, TOOLS[-1]) for label, at in zip(labels, numeric, strict=True)
    }
    own = _genes_by_contrast(table, contrasts, genes)
    return {
        label: ResultTable(table, within(source, label), contrast, own.get(label, genes))
        for label, contrast in contrasts.items()
    }


def _is_no_score(column: pd.Series) -> bool:
    name = column_key(column.name)
    if KNOWN_NAMES.get(name) == "effect":
        return "log" in name
    return (name in KNOWN_NAMES or is_adjusted(name)) and not _has_negatives(column)


def _stacked(
    table: pd.DataFrame,
    contrasts: dict[str, ContrastColumns],
    genes: list[int],
    study_column: int | None,
    source: str,
) -> dict[str, ResultTable]:
    whole = ResultTable(table, source, next(iter(contrasts.values())), genes)
    # Stacked tables make their row names unique, so that CD3D becomes CD3D1.
    repeating = [position for position in genes if not is_row_name(table.columns[position])] or genes
    if study_column is None and whole.comparisons.nunique() > 1:
        labels = whole.comparisons.tolist()
    else:
        taken = {*genes, *(at for it in contrasts.values() for at in it.roles.values())}
        found = _study_columns(table, repeating[0], taken) if study_column is None else [study_column]
        if not found:
            return {"": whole}
        labels = list(map(" ".join, zip(*(clean_labels(table.iloc[:, at]) for at in found), strict=True)))
        if "" in labels:
            raise InputError(
                f"In {source}, some rows have no {table.columns[found[0]]!r}. Fill it on every row."
            )
    require_within("studies", len(set(labels)), source)
    return {
        str(label): ResultTable(rows, within(source, str(label)), whole.contrast, repeating, str(label))
        for label, rows in table.groupby(np.array(labels), sort=False)
    }


def _study_columns(table: pd.DataFrame, gene_column: int, taken: set[int]) -> list[int]:
    """The columns, such as a cluster, whose every value starts the list of genes again."""
    identity, found = _codes(table.iloc[:, gene_column]), []
    expected = {at for at, name in enumerate(table.columns) if column_key(name) in _STUDY_NAMES}
    for position in sorted(set(range(table.shape[1])) - taken, key=lambda at: (at not in expected, at)):
        repeats = len(table) - 1 - identity.max()
        if repeats < _FEW * len(table):
            break
        levels = _codes(table.iloc[:, position])
        finer = pd.factorize(identity * (levels.max() + 1) + levels)[0]
        explained = (finer.max() - identity.max()) / repeats
        # Under another name a column must explain nearly all repeats, as a label on probes does not.
        splits = (
            explained > _FEW
            if position in expected
            else explained > _NEARLY_ALL and levels.max() ** 2 < len(table)
        )
        if splits and not _holds_calls(table.iloc[:, position]):
            identity = finer
            found.append(position)
    return sorted(found)


def _holds_calls(column: pd.Series) -> bool:
    """Whether it labels rows "up" and "down", as for a volcano plot. A gene's probes can differ in that."""
    return {"up", "down"} <= {column_key(level).removesuffix("regulated") for level in column.unique()}


def _codes(column: pd.Series) -> np.ndarray:
    return pd.factorize(clean_labels(column) if column.dtype == object else column, use_na_sentinel=False)[0]
