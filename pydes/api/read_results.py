"""Scores from the result tables of DESeq2, limma, edgeR and their like."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import pandas as pd

from pydes import hints
from pydes.checks.tables import Referee, check_together, checked_z, is_shrunken
from pydes.errors import require_choice
from pydes.io.genes.across_studies import harmonise, renamed
from pydes.io.genes.id_map import IdMap, as_id_table, translate
from pydes.io.genes.identifiers import described_type, tidy
from pydes.io.results.files import files_in
from pydes.io.results.genes import choose_gene_columns
from pydes.io.results.shared_groups import reference_is_test_of, stated_correlation
from pydes.io.results.sources import ResultSource, studies_of
from pydes.io.results.studies import Columns, ResultTable
from pydes.io.results.values import describe_z, scored_rows
from pydes.io.samples.matrices import median_by_gene
from pydes.io.sources import as_list, by_name
from pydes.io.text.files import existing, is_path
from pydes.io.text.numbers import rows_of_words
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.results.scores import Scores
from pydes.scoring.expression import best_rows
from pydes.spelling import UNUSABLE, clean_labels
from pydes.store.folder import written_files

Names = str | Collection[str] | None


def read_results(
    paths: ResultSource | Iterable[ResultSource] | Mapping[str, ResultSource],
    *,
    columns: Columns | Mapping[str, Columns] | None = None,
    id_map: IdMap | None = None,
    flip: Names = (),
    sheets: Names = (),
    trust: Names = (),
) -> Scores:
    """Read differential-expression tables, each with all its tested genes, as signed z-scores.

    Parameters
    ----------
    paths
        A folder, a file, a list of files, or ``{study: path or DataFrame}``. A workbook holds a study on
        each sheet. One table may hold several: side by side, or under a column such as ``cluster``.
    columns
        The columns of the usual tools are known. Name others as ``{"gene": ..., "effect": ...,
        "pvalue": ...}``; further keys are ``"fold_change"`` (not logged), ``"log10p"``, ``"error"``,
        ``"variance"``, ``"statistic"``, ``"df"``, ``"z"``, ``"signed_log10p"``, ``"mean"`` and ``"study"``.
        For a ranked list, or a genes x studies table, state the scale: ``"z"`` or ``"signed_log10p"``.
        ``{study: any of these}`` sets them table by table.
    id_map
        A table, its path, or a dict: the identifiers that tables have, and those they should get.
    flip
        The studies whose contrast was taken the other way round.
    sheets
        The sheets to read from a workbook. By default, all that hold a table of numbers.
    trust
        The studies to read even if their table looks misleading. The refusal becomes a warning.

    Returns
    -------
    Scores
        Its ``design`` shows what was understood of each table, and ``notes`` what was changed.

    Raises
    ------
    InputError
        For a table that would mislead: one cut to its significant genes, with adjusted or one-sided p-values
        only, with signs that contradict each other, with cells as replicates, or given twice.

    Examples
    --------
    >>> import pandas as pd
    >>> import pydes
    >>> table = {"logFC": [2.0, -0.1], "t": [5.0, -0.5], "P.Value": [0.001, 0.63]}
    >>> scores = pydes.read_results({"liver": pd.DataFrame(table, index=["MYC", "TP53"])})
    >>> scores.z["liver"].round(2).to_dict()
    {'MYC': 3.29, 'TP53': -0.48}
    >>> scores.errors["liver"].to_dict()
    {'MYC': 0.4, 'TP53': 0.2}
    """
    notes = Notes()
    results = studies_of(_sources(paths, notes), {} if columns is None else columns, _as_names(sheets), notes)
    flipped, trusted = _some_of(results, flip, "flip"), _some_of(results, trust, "trust")
    referee, id_table = Referee(trusted, notes), None if id_map is None else as_id_table(id_map)
    gene_columns = choose_gene_columns(results, id_table)
    rows = {study: _checked_rows(it, gene_columns[study], referee, study) for study, it in results.items()}
    # Genes with no result count here too: a table that lists both dl and Dl shows that they are two.
    given = {study: it.index for study, it in rows.items()}
    genes = harmonise(given if id_table is None else translate(given, id_table, notes), notes)
    rows = {study: _one_row_a_gene(it.set_axis(genes[study]), notes, study) for study, it in rows.items()}
    for study in flipped:
        rows[study][["z", "effect"]] *= -1
        notes.add("transformed", "The direction was reversed, as asked.", study=study)
    z, effects, errors, df, means = _side_by_side(rows, ["z", "effect", "error", "df", "mean"])
    require_within("genes", len(z), "The tables together")
    check_together(z, {study: result.provenance for study, result in results.items()}, flipped, referee)
    design = _design(results, gene_columns, z, flipped)
    design["reference_is_test_of"] = reference_is_test_of(results, flipped, means, effects)
    options = {"input": "results", "columns": _plain(columns), "flip": flipped, "id_map": id_map is not None}
    return Scores(
        z,
        effects,
        design=design,
        notes=notes.table(),
        options=options | {"sheets": _as_names(sheets), "trust": trusted},
        df=df.fillna(float("inf")).where(z.notna()),
        levels=means,
        errors=errors,
        renamed=None if id_table is None else renamed(given, genes),
        noise_correlation=stated_correlation(results, flipped),
    )


def _sources(
    paths: ResultSource | Iterable[ResultSource] | Mapping[str, ResultSource], notes: Notes
) -> dict[str, ResultSource]:
    if isinstance(paths, Mapping):
        return by_name(paths, "paths")
    found: list[ResultSource] = []
    for item in as_list(paths):
        if is_path(item) and (folder := existing(item)).is_dir():
            found += files_in(folder, written_files(folder), notes)
        else:
            found.append(item)
    return by_name(found, "paths")


def _as_names(names: Names) -> list[str]:
    given = [names] if isinstance(names, str | int) else () if names is None else names
    return clean_labels(given).unique().tolist()


def _some_of(studies: Collection[str], names: Names, argument: str) -> list[str]:
    for name in _as_names(names):
        require_choice(f"A study in {hints.parameter(argument)}", name, studies)
    return _as_names(names)


def _checked_rows(result: ResultTable, gene_column: int, referee: Referee, study: str) -> pd.DataFrame:
    """The rows that name a gene. Others, such as a total, need not hold a test's numbers."""
    if (words := rows_of_words(result.table.iloc[:, list(result.contrast.roles.values())])).any():
        referee.notes.add(
            "dropped", "Rows of annotation were left out.", result.table.iloc[words, 0], study=study
        )
        result = replace(result, table=result.table[~words])
    genes = tidy(result.table.iloc[:, gene_column], referee.notes, study=study)
    result = replace(result, table=result.table[genes != UNUSABLE])
    rows = scored_rows(result, genes[genes != UNUSABLE], referee.notes, study)
    rows["z"] = checked_z(rows, result.provenance, referee, study)
    if is_shrunken(rows, result.provenance):
        message = (
            f"The effects in {result.provenance.effect!r} are shrunken, as after lfcShrink, and cannot be "
            "pooled or given intervals. Only the z-scores are kept. For effects, add the unshrunken column."
        )
        referee.notes.add("warning", message, study=study)
        rows[["effect", "error", "df"]] = float("nan")
    return rows[["z", "effect", "error", "df", "mean"]]


def _one_row_a_gene(rows: pd.DataFrame, notes: Notes, study: str) -> pd.DataFrame:
    rows = rows[rows["z"].notna()]
    if rows["mean"].isna().all():
        # The medians of effects and errors make no t-test.
        merged = rows.index.duplicated(keep=False)
        return median_by_gene(rows.assign(df=rows["df"].mask(merged)), notes, study).copy()
    return rows.iloc[best_rows(rows.index, rows["mean"].to_numpy(), notes, study=study)].copy()


def _side_by_side(rows: dict[str, pd.DataFrame], columns: list[str]) -> list[pd.DataFrame]:
    joined = pd.concat(rows, axis="columns", sort=False).rename_axis("gene").swaplevel(axis="columns")
    return [joined.loc[:, [column]].droplevel(0, axis="columns") for column in columns]


def _design(
    results: dict[str, ResultTable], gene_columns: dict[str, int], z: pd.DataFrame, flipped: list[str]
) -> pd.DataFrame:
    measured = z.notna()
    shared = measured.sum(axis="columns") > 1
    rows = [
        {
            "source": result.source,
            "gene_column": result.table.columns[gene_columns[study]] or "row names",
            "z_from": describe_z(result),
            "identifiers": described_type(z.index[measured[study]]),
            "n_genes": measured[study].sum(),
            "overlap": shared[measured[study]].mean(),
            "flipped": study in flipped,
        }
        for study, result in results.items()
    ]
    return pd.DataFrame(rows, pd.Index(list(results), name="study"))


def _plain(columns: object) -> object:
    """As JSON, for the record."""
    if isinstance(columns, Mapping):
        return {str(name): _plain(value) for name, value in columns.items()}
    return None if columns is None else str(columns)
