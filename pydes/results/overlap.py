"""Names groups of genes by the known sets that are over-represented in them."""

import numpy as np
import pandas as pd

from pydes.io.genes.collections import GeneSets, TestedSets, tested_sets
from pydes.io.genes.translation import gene_symbols
from pydes.notes import Notes
from pydes.stats.multiplicity import qvalues


def overlap_table(
    groups: dict[str, list[str]], genes: pd.Index, gene_sets: GeneSets, min_size: int, max_size: int
) -> pd.DataFrame:
    """The hypergeometric test among `genes` of each group and set that share one."""
    from scipy import stats

    sets = tested_sets(gene_sets, genes, min_size, max_size, Notes())
    table = _shared_genes(groups, sets, genes)
    n_module, n_set, n_overlap = table[["n_module", "n_set", "n_overlap"]].to_numpy().T
    pvalues = stats.hypergeom.sf(n_overlap - 1, len(genes), n_set, n_module).clip(0, 1)
    every_pair = np.pad(pvalues, (0, len(groups) * len(sets.names) - len(table)), constant_values=1)
    table = table.drop(columns="genes").assign(
        fold=n_overlap * len(genes) / (n_module * n_set),
        pvalue=pvalues,
        qvalue=qvalues(every_pair)[: len(table)],
        genes=table["genes"],
        source=table["set"].map(sets.source),
    )
    if (symbols := gene_symbols(genes)) is not None:
        symbol_of = symbols.to_dict()
        shared = [
            ", ".join(symbol_of.get(gene, gene) for gene in names.split(", ")) for names in table["genes"]
        ]
        table.insert(table.shape[1] - 1, "symbols", shared)
    return table.iloc[np.lexsort([pvalues, pd.factorize(table["module"])[0]])].reset_index(drop=True)


def _shared_genes(groups: dict[str, list[str]], sets: TestedSets, genes: pd.Index) -> pd.DataFrame:
    in_sets, sizes = sets.membership, np.diff(sets.membership.indptr)
    rows = []
    for group, members in groups.items():
        shared, labels = in_sets[:, genes.get_indexer(pd.Index(members))], np.array(members, dtype=object)
        for at in np.flatnonzero(np.diff(shared.indptr)).tolist():
            both = sorted(labels[shared.indices[shared.indptr[at] : shared.indptr[at + 1]]])
            rows.append((group, sets.names[at], len(members), sizes[at], len(both), ", ".join(both)))
    counts = ["n_module", "n_set", "n_overlap"]
    return pd.DataFrame(rows, columns=["module", "set", *counts, "genes"]).astype(dict.fromkeys(counts, int))
