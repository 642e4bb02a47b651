"""What modules and processes share: they serve as gene sets, and known sets can name them."""

from abc import abstractmethod
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from pydes.api.inputs import as_gene_sets
from pydes.api.result import Result
from pydes.enrichment.membership import membership_matrix
from pydes.errors import InputError, require_count
from pydes.notes import Notes

_SHOWN = 10


class GeneGroups(Result):
    summary: pd.DataFrame
    notes: pd.DataFrame

    @property
    @abstractmethod
    def profiles(self) -> pd.DataFrame: ...

    @abstractmethod
    def gene_sets(self) -> dict[str, list[str]]: ...

    @abstractmethod
    def _headline(self) -> str: ...

    @property
    def k(self) -> int:
        return len(self.summary)

    def overlap(self, gene_sets: Any, *, min_size: int = 10, max_size: int = 500) -> pd.DataFrame:
        """Test each module for over-representation of each known set, among the genes that were analysed.

        Returns
        -------
        DataFrame
            One row for each module and set that share a gene, each module's best set first: module, set,
            n_module, n_set, n_overlap, fold, the hypergeometric pvalue, the Benjamini-Hochberg qvalue over
            all pairs, and the shared genes.
        """
        require_count("min_size", min_size)
        require_count("max_size", max_size, minimum=min_size)
        groups, genes = self.gene_sets(), self.profiles.index
        known = as_gene_sets(gene_sets, genes, Notes())
        sets = {name: members for name, members in known.items() if min_size <= len(members) <= max_size}
        if not sets:
            raise InputError(
                f"None of the {len(known):,} gene sets has {min_size} to {max_size} of the analysed genes. "
                "Change min_size or max_size."
            )
        return _overlap_table(
            {name: genes.get_indexer(pd.Index(it)) for name, it in groups.items()}, sets, genes
        )

    def __repr__(self) -> str:
        lines = [self._headline()]
        if self.k:
            lines.append(self.summary.head(_SHOWN).to_string(float_format="{:.2f}".format, max_colwidth=60))
        if self.k > _SHOWN:
            lines.append(f"... and {self.k - _SHOWN:,} more in .summary")
        return "\n".join([*lines, *self._remarks()])

    def _repr_html_(self) -> str:
        table = self.summary.to_html(max_rows=2 * _SHOWN, float_format="{:.2f}".format)
        remarks = "<br>".join(map(escape, self._remarks()))
        return f"<p><b>{escape(self._headline())}</b></p>{table}<p>{remarks}</p>"

    def _remarks(self) -> list[str]:
        """The warnings, and the notes on the whole table. Those on scoring one study are only counted."""
        shown = self.notes[(self.notes["action"] == "warning") | (self.notes["study"] == "")]
        remarks = [
            f"{action}: {f'{study}: ' if study else ''}{message}{f' ({count:,})' if count else ''}"
            for action, study, message, count, _ in shown.itertuples(index=False)
        ]
        hidden = len(self.notes) - len(shown)
        return remarks + [f"... and {hidden:,} more in .notes"] * bool(hidden)


def bic_table(rows: dict[int, tuple[float, int, float]]) -> pd.DataFrame:
    columns = ["log_likelihood", "n_parameters", "bic"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="k"), columns)


def _overlap_table(
    groups: dict[str, np.ndarray], sets: dict[str, np.ndarray], genes: pd.Index
) -> pd.DataFrame:
    in_sets, names = membership_matrix(sets.values(), len(genes)), np.array(list(sets), dtype=object)
    rows = []
    for group, members in groups.items():
        shared, labels = in_sets[:, members], genes.to_numpy()[members]
        for at in np.flatnonzero(np.diff(shared.indptr)):
            both = sorted(labels[shared.indices[shared.indptr[at] : shared.indptr[at + 1]]])
            rows.append((group, names[at], len(members), len(sets[names[at]]), len(both), ", ".join(both)))
    counts = ["n_module", "n_set", "n_overlap"]
    table = pd.DataFrame(rows, columns=["module", "set", *counts, "genes"]).astype(dict.fromkeys(counts, int))
    n_module, n_set, n_overlap = table[counts].to_numpy().T
    pvalues = stats.hypergeom.sf(n_overlap - 1, len(genes), n_set, n_module).clip(0, 1)
    every_pair = np.pad(pvalues, (0, len(groups) * len(sets) - len(table)), constant_values=1)
    table.insert(5, "fold", n_overlap * len(genes) / (n_module * n_set))
    table.insert(6, "pvalue", pvalues)
    table.insert(7, "qvalue", stats.false_discovery_control(every_pair)[: len(table)])
    return table.iloc[np.lexsort([pvalues, pd.factorize(table["module"])[0]])].reset_index(drop=True)
