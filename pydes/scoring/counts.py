"""RNA-seq counts to log counts per million. Matrices are samples x genes, with NaN for missing."""

import numpy as np

_TOTAL_OVER_COUNT = 1.5  # edgeR's min.total.count over its min.count
PRIOR_COUNT = 2
_RATIO_TRIM, _ABUNDANCE_TRIM = 0.3, 0.05


def expressed(
    counts: np.ndarray, smaller: float, min_count: float, libraries: np.ndarray | None
) -> np.ndarray:
    """Genes with about `min_count` reads in as many samples as the `smaller` group has (Chen et al. 2016)."""
    counts = np.nan_to_num(counts)
    depths = counts.sum(axis=1) if libraries is None else libraries.mean(axis=1)
    needed = min(smaller, 10 + 0.7 * (smaller - 10))
    enough = counts >= (min_count * depths / np.median(depths))[:, None]
    totals = counts.sum(axis=0)
    return (enough.sum(axis=0) >= needed - 1e-9) & (totals >= _TOTAL_OVER_COUNT * min_count) & (totals > 0)


def log_cpm(counts: np.ndarray, libraries: np.ndarray) -> np.ndarray:
    """Log2 counts per million. The prior count follows the library size, so all zeros come out equal."""
    prior = PRIOR_COUNT * libraries / libraries.mean(axis=0)
    return np.log2((counts + prior) * (1e6 / (libraries + 2 * prior)))


def library_sizes(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Relative `sizes`, such as DESeq2's, in units of reads."""
    depths = np.maximum(np.nansum(counts, axis=1), 1)
    return sizes * np.exp(np.log(depths).mean() - np.log(sizes).mean(axis=0))


def tmm_library_sizes(counts: np.ndarray) -> np.ndarray:
    """Samples x 1."""
    known = np.nan_to_num(counts)
    depths = np.maximum(known.sum(axis=1), 1)
    return (depths * _tmm_factors(known, depths))[:, None]


def _tmm_factors(counts: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """Each sample's trimmed mean of log-ratios against a typical sample (Robinson and Oshlack 2010)."""
    quartiles = np.quantile(np.sort(counts), 0.75, axis=1) / depths  # NumPy sorts faster than it selects
    if np.median(quartiles) > 0:
        typical = np.argmin(np.abs(quartiles - quartiles.mean()))
    else:
        typical = np.argmax(np.sqrt(counts).sum(axis=1))
    shifts = np.array(
        [
            _trimmed_shift(row, depth, counts[typical], depths[typical])
            for row, depth in zip(counts, depths, strict=True)
        ]
    )
    return np.exp(shifts - shifts.mean())


def _trimmed_shift(sample: np.ndarray, depth: float, typical: np.ndarray, typical_depth: float) -> float:
    seen = np.flatnonzero((sample > 0) & (typical > 0))
    sample, typical = sample[seen], typical[seen]
    ratios = sample / typical
    kept = np.flatnonzero(_untrimmed(ratios, _RATIO_TRIM) & _untrimmed(sample * typical, _ABUNDANCE_TRIM))
    variances = 1 / sample[kept] - 1 / depth + 1 / typical[kept] - 1 / typical_depth
    if not len(kept) or variances.min() <= 0:
        return 0.0
    return float(np.average(np.log(ratios[kept] * typical_depth / depth), weights=1 / variances))


def _untrimmed(values: np.ndarray, trim: float) -> np.ndarray:
    """Whether each value's rank is clear of both ends. Ties share their mean rank. Faster than ranking."""
    if not len(values):
        return np.zeros(0, bool)
    ordered, cut = np.sort(values), int(len(values) * trim)
    edges = ordered[[cut, -1 - cut]]
    low_rank, high_rank = (ordered.searchsorted(edges, "left") + ordered.searchsorted(edges, "right") - 1) / 2
    above = values >= edges[0] if low_rank >= cut else values > edges[0]
    below = values <= edges[1] if high_rank <= len(values) - 1 - cut else values < edges[1]
    return above & below


def nearly_empty(counts: np.ndarray) -> np.ndarray:
    """The samples with under 1% of the median depth: their zeros turn into large log CPM."""
    depths = np.nansum(counts, axis=1)
    return np.asarray(depths < 0.01 * np.median(depths))
