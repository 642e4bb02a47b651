"""What is known of each tool's result table. A new tool is a new row of ``TOOLS``.

Columns are named as `column_key` spells them: in lower case, with no spaces or punctuation.
"""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

USUAL_NAMES = {
    "pvalue": "pvalue pval pvals pvalues p rawp rawpvalue prchisq prf prt prz",
    "log10p": "log10p log10pvalue log10pval neglog10p neglog10pvalue neglog10pval "
    "minuslog10p minuslog10pvalue",
    "effect": "log2foldchange logfc log2fc logfoldchange lfc l2fc log2ratio logratio lnfoldchange lnfc "
    "log10fc effect effectsize estimate beta coef coefficient yi foldchange fc ratio",
    "fold_change": "",
    "error": "lfcse se stderr stderror standarderror sei",
    "variance": "vi",
    "statistic": "stat t f lr scores statistic teststat teststatistic tstat tstatistic tvalue waldstat",
    "z": "z zscore zstd zstat zvalue",
    "signed_log10p": "signedlog10p",
    "df": "df dftotal dof degreesoffreedom",
    "mean": "basemean aveexpr logcpm meanobs",
}
"""The names of each role's column in any table, the likeliest first."""


@dataclass(frozen=True)
class Tool:
    name: str
    known_by: str
    """Patterns, each of which the name of one of its columns fits."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Its own names for a role, which come before the usual ones."""
    log_base: float = 2
    statistic: Literal["t", "normal", "unreliably signed", "likelihood ratio", "rank", "unusable"] = "t"
    """It is "unusable" where it says little of the p-value, as presto's sum of ranks and MAST's z do."""
    detected: str = ""
    """The columns with the share of each group's cells that show the gene."""
    status: tuple[str, str] | None = None
    """The column that says whether a gene was tested, and its word for that."""
    groups: tuple[str, str] | None = None
    """The columns that name the test group and the reference."""
    cells_as_replicates: bool = False
    adjusted: bool = False
    """Whether its p-values are adjusted, though their name does not say so."""
    may_be_one_sided: bool = False
    """Whether it offers one-sided tests, in which the statistic is 0 on the other side."""

    def names(self, role: str) -> list[str]:
        return f"{self.columns.get(role, '')} {USUAL_NAMES[role]}".split()


_OfCells = partial(Tool, cells_as_replicates=True)
# The first that fits is taken. limma and GEO2R need no row, as they use the usual names.
TOOLS = (
    _OfCells("Seurat before 4", "avglogfc", {"effect": "avglogfc"}, math.e, detected="pct1 pct2"),
    _OfCells("Seurat", "avglog2fc|pct1", {"effect": "avglog2fc"}, detected="pct1 pct2"),
    _OfCells(
        "scanpy", "logfoldchanges", {"effect": "logfoldchanges"}, 2, "rank", "pctnzgroup pctnzreference"
    ),
    _OfCells("presto", "pctin", {"mean": "avgexpr"}, math.e, "unusable", "pctin pctout"),
    _OfCells("MAST", "primerid|cihi prchisq|primerid", statistic="unusable"),
    Tool("NEBULA", "logfcintercept pintercept geneid", log_base=math.e),
    Tool(
        "Cuffdiff",
        "status value1|teststat",
        statistic="unreliably signed",
        status=("status", "OK"),
        groups=("sample2", "sample1"),
    ),
    Tool("sleuth", "b seb|targetid", {"effect": "b", "error": "seb"}, log_base=math.e),
    Tool("Expression Atlas", r"g\d+g\d+pvalue", adjusted=True),
    Tool(
        "Perseus",
        "logpvalue|log(students|welchs)ttestpvalue",
        {
            "log10p": "logpvalue logstudentsttestpvalue logwelchsttestpvalue",
            "effect": "difference studentsttestdifference welchsttestdifference",
        },
    ),
    Tool("edgeR, by likelihood ratio", "lr", statistic="likelihood ratio"),
    Tool("DESeq2", "stat|waldstat", statistic="normal", may_be_one_sided=True),
    Tool("any other", ".*"),
)
KNOWN_NAMES = {name: role for tool in TOOLS for role in USUAL_NAMES for name in tool.names(role)}


def tool_of(names: Collection[str]) -> Tool:
    def has(pattern: str) -> bool:
        return any(re.fullmatch(pattern, name) for name in names)

    return next(tool for tool in TOOLS if all(map(has, tool.known_by.split())))
