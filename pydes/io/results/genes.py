"""Which of their columns of identifiers the tables meet on."""

from collections.abc import Mapping

import pandas as pd

from pydes.io.genes.id_map import n_translated
from pydes.io.genes.identifiers import described_type, known_instead, undecorated
from pydes.io.results.studies import ResultTable
from pydes.spelling import clean_labels, column_key

_OF_GENES = ("symbol", "Ensembl gene", "Entrez", "numeric")
_PLATFORM_IDS = ("id", "idref")  # as GEO2R calls them


def choose_gene_columns(results: Mapping[str, ResultTable], id_table: pd.DataFrame | None) -> dict[str, int]:
    """Where a table offers several: the one that `id_table` translates, or a type that all tables have."""
    if all(len(result.gene_choices) == 1 for result in results.values()):
        return {study: result.gene_choices[0] for study, result in results.items()}
    by_type = {study: _by_type(result, id_table) for study, result in results.items()}
    shared = [kind for kind in next(iter(by_type.values())) if all(kind in own for own in by_type.values())]
    return {study: columns[[*shared, *columns][0]] for study, columns in by_type.items()}


def _by_type(result: ResultTable, id_table: pd.DataFrame | None) -> dict[str, int]:
    """The first column of each type, with a platform's own identifiers last."""
    genes = {at: undecorated(clean_labels(result.table.iloc[:, at])) for at in result.gene_choices}
    if id_table is not None:
        return {"": max(genes, key=lambda at: round(n_translated(genes[at], id_table) / len(genes[at]), 1))}
    kinds, names = {at: described_type(column) for at, column in genes.items()}, result.table.columns
    order = sorted(kinds, key=lambda at: kinds[at] not in _OF_GENES or column_key(names[at]) in _PLATFORM_IDS)
    if (known := known_instead(genes[order[0]], {at: genes[at] for at in order[1:]})) is not None:
        order.insert(0, known)
    return {kind: next(at for at in order if kinds[at] == kind) for kind in map(kinds.__getitem__, order)}
