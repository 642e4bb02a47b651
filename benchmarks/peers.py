"""What an analyst would run on each study without pydes: limma's set tests, decoupler's ulm, or QuSAGE."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.trials import LEVEL
from pydes import defaults
from pydes.r import session

LIMMA_TESTS = ("camera", "camera, inter.gene.cor=NA", "fry")
ULM = "decoupler's ulm"

_FUNCTIONS = """list(
    limma = function(values, is_test, pairs, genes, sets, sizes) {
        y <- matrix(values, ncol = length(is_test), byrow = TRUE)
        rownames(y) <- seq_len(nrow(y))
        t <- rep(NA_real_, nrow(y))
        design <- if (all(pairs < 0)) model.matrix(~is_test) else model.matrix(~ factor(pairs) + is_test)
        trend <- any(y != round(y))
        if (!trend) {
            counts <- edgeR::DGEList(y)[edgeR::filterByExpr(y, group = is_test), , keep.lib.sizes = FALSE]
            y <- limma::voom(edgeR::calcNormFactors(counts), design)
        }
        kept <- as.integer(rownames(y))
        t[kept] <- limma::eBayes(limma::lmFit(y, design), trend = trend)$t[, "is_test"]
        index <- limma::ids2indices(split(genes, sets), kept, remove.empty = FALSE)
        tested <- lengths(index) >= sizes[1] & lengths(index) <= sizes[2]
        signed <- function(test, ...) {
            found <- test(y, index[tested], design, trend.var = trend, sort = FALSE, ...)
            replace(rep(NA, length(index)), tested, found$FDR * ifelse(found$Direction == "Up", 1, -1))
        }
        c(t, signed(limma::camera), signed(limma::camera, inter.gene.cor = NA), signed(limma::fry))
    },
    qusage = function(values, is_test, genes, sets) {
        values <- matrix(values, ncol = length(is_test), byrow = TRUE)
        rownames(values) <- seq_len(nrow(values))
        groups <- ifelse(is_test > 0, "test", "reference")
        sets <- split(as.character(genes), sets)
        suppressWarnings(capture.output(
            found <- qusage::qusage(values, groups, "test-reference", sets, n.points = 2^10)
        ))
        c(p.adjust(qusage::pdf.pVal(found), "BH"), t(qusage::calcBayesCI(found)))
    }
)"""


@cache
def _in_r(name: str) -> Callable[..., np.ndarray]:
    session.start()
    from rpy2 import robjects

    function = robjects.r(_FUNCTIONS).rx2(name)

    def vector(values: np.ndarray) -> object:
        kind = robjects.FloatVector if values.dtype.kind == "f" else robjects.IntVector
        return kind(values.ravel().tolist())

    return lambda *arrays: np.array(function(*map(vector, arrays)))


def _links(genes: pd.Index, gene_sets: dict[str, list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """Each member's row, as R counts, with 0 for an absent gene; and the number of its set."""
    rows = np.concatenate([genes.get_indexer(members) for members in gene_sets.values()])
    return rows + 1, np.repeat(np.arange(len(gene_sets)), list(map(len, gene_sets.values())))


def directions(values: pd.DataFrame, sheet: pd.DataFrame, gene_sets: dict[str, list[str]]) -> pd.DataFrame:
    """Sets x peers: +1 or -1 where a peer calls the set up or down in one study, and else 0.

    Counts go through filterByExpr, TMM and voom, and log values get a variance trend. Pairs are in the
    design. decoupler gets limma's moderated t.
    """
    import decoupler

    is_test = (sheet["group"] == "test").to_numpy(int)
    pairs = pd.factorize(sheet["pair"])[0] if "pair" in sheet else np.full(len(sheet), -1)
    sizes = np.array([defaults.MIN_SIZE, defaults.MAX_SIZE])
    found = _in_r("limma")(values.to_numpy(float), is_test, pairs, *_links(values.index, gene_sets), sizes)
    t, signed = np.split(found, [len(values)])
    fdr = pd.DataFrame(signed.reshape(len(LIMMA_TESTS), -1).T, list(gene_sets), LIMMA_TESTS).dropna()
    network = pd.Series(gene_sets)[fdr.index].explode().rename_axis("source").reset_index(name="target")
    activity, adjusted = decoupler.mt.ulm(pd.DataFrame({"t": t}, values.index).dropna().T, network)
    fdr[ULM] = np.copysign(adjusted, activity).iloc[0]
    return np.copysign(fdr.abs() <= LEVEL, fdr).astype(int).reindex(list(gene_sets), fill_value=0)


def qusage(test: pd.DataFrame, reference: pd.DataFrame, members: dict[str, pd.Index]) -> pd.DataFrame:
    """Each set's q-value and 95% interval in one study."""
    is_test = np.repeat([1, 0], [test.shape[1], reference.shape[1]])
    found = _in_r("qusage")(np.hstack([test, reference]), is_test, *_links(test.index, members))
    return pd.DataFrame(found.reshape(3, -1).T, list(members), ["qvalue", "low", "high"])
