"""What modules and processes share: they serve as gene sets, and known sets can name them."""

from abc import abstractmethod
from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd

from pydes import defaults
from pydes.errors import printable
from pydes.io.genes.collections import GeneSets
from pydes.io.genes.translation import gene_symbols
from pydes.notes import summary
from pydes.profiles.preparation import standardized
from pydes.results.overlap import overlap_table
from pydes.results.result import Result

_SHOWN = 10


class GeneGroups(Result):
    summary: pd.DataFrame
    values: pd.DataFrame
    notes: pd.DataFrame
    options: dict[str, Any]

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

    @property
    def symbols(self) -> pd.Series | None:
        """Each gene's symbol, where the genes are named by Ensembl or Entrez identifiers."""
        return gene_symbols(self.values.index)

    def overlap(
        self, gene_sets: GeneSets, *, min_size: int = defaults.MIN_SIZE, max_size: int = defaults.MAX_SIZE
    ) -> pd.DataFrame:
        """Test each module for over-representation of each known set, among the genes that were analysed.

        `gene_sets` is what :func:`pydes.enrich` takes: a collection's name such as "hallmark", a file, a
        mapping, or a list of them.

        Returns
        -------
        DataFrame
            One row for each module and set that share a gene, each module's best set first: module, set,
            n_module, n_set, n_overlap, fold, the hypergeometric pvalue, the Benjamini-Hochberg qvalue over
            all pairs, the shared genes, their symbols if they go by other identifiers, and the set's source.
        """
        return overlap_table(self.gene_sets(), self.profiles.index, gene_sets, min_size, max_size)

    def __repr__(self) -> str:
        lines = [self._headline()]
        if self.k:
            lines.append(self.summary.head(_SHOWN).to_string(float_format="{:.2f}".format, max_colwidth=60))
        if self.k > _SHOWN:
            lines.append(f"... and {self.k - _SHOWN:,} more in .summary")
        return printable("\n".join([*lines, *self._remarks()]))

    def _repr_html_(self) -> str:
        table = self.summary.to_html(max_rows=2 * _SHOWN, float_format="{:.2f}".format)
        remarks = "<br>".join(map(escape, self._remarks()))
        return f"<p><b>{escape(self._headline())}</b></p>{table}<p>{remarks}</p>"

    def _as_analysed(self, used: pd.Series) -> pd.DataFrame:
        """The `used` rows of the given values, on the scale on which they were analysed."""
        rows = self.values[used]
        if not self.options["standardize"]:
            return rows
        return pd.DataFrame(standardized(rows.to_numpy()), rows.index, rows.columns)

    def _remarks(self) -> list[str]:
        return [f"{remark.action}: {remark.text}" for remark in summary(self.notes)]


def bic_table(rows: dict[int, tuple[float, int, float]]) -> pd.DataFrame:
    columns = ["log_likelihood", "n_parameters", "bic"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="k"), columns)


class FoundGenes(list[str]):
    """A list of genes that remembers the genes x experiments table in which it was found."""

    def __init__(self, genes: Iterable[str], source: pd.DataFrame | None = None) -> None:
        super().__init__(genes)
        self.source = source
