"""Tells counts, linear values and log values apart, and brings each to the log scale."""

from collections.abc import Mapping
from typing import NamedTuple, Self, get_args

import numpy as np

from pydes import defaults, hints
from pydes.errors import InputError, listing, require_choice
from pydes.scoring import counts

SCALES = get_args(defaults.Scale)
LARGEST_LOG = 40  # log2 protein intensities reach the high 30s
_LARGEST_SCORE = 1000  # no z-score or log-ratio is larger
_SMALLEST_LINEAR_PEAK = 100  # the top gene of any linear table is well above this
_LINEAR_SKEW = 40  # the largest value over the mean, which logs never reach
_WHOLE_SHARE = 0.2  # rounding to one decimal leaves a tenth of the values whole
_NEGATIVE_SHARE = 0.25  # of the positive values' sum; subtracting a background leaves far less
_STRAY_GAP = 1.5
_MANY_ZEROS = 0.005
_DETECTION_LIMIT = 10  # in log2. Mass spectrometry reports hardly anything lower
_SCALED_COUNT_DEPTHS = (2e6, 1e9)  # above any FPKM or TPM total, and below mass-spectrometry intensities
_NORMALISED_SPREAD = 2


class LogValues(NamedTuple):
    """Samples x genes, NaN where not measured, and one sentence on how they were made."""

    values: np.ndarray
    scale: str
    method: str
    weights: np.ndarray | None = None
    has_own_factors: bool = False
    depth: float = np.nan  # the mean library size of counts, which sets what the prior count is worth

    @property
    def has_trend(self) -> bool:
        """Whether the variance depends on the mean, as it does after taking logs of small amounts."""
        return self.scale != "log"

    def compress(self, kept: np.ndarray, axis: int) -> Self:
        weights = None if self.weights is None else self.weights.compress(kept, axis)
        return self._replace(values=self.values.compress(kept, axis), weights=weights)


def are_counts(values: np.ndarray) -> bool:
    """Whether none is negative, and more are whole than rounding explains, as in raw and estimated counts."""
    positive = values[values > 0]
    n_whole = np.count_nonzero(positive == np.rint(positive))
    return not np.any(values < 0) and bool(n_whole >= _WHOLE_SHARE * len(positive))


def all_whole(values: np.ndarray) -> bool:
    return not any(np.any(row > np.floor(row)) for row in np.atleast_2d(values))


def tell_scales(values: np.ndarray, studies: Mapping[str, np.ndarray], source: str) -> dict[str, str]:
    """The scale of each study, given as its rows of one matrix: the same for all, as a rule.

    Only studies that were plainly pasted together, whole numbers beside decimals or small values beside
    large ones, are told apart.
    """
    large = np.fmax.reduce(values, axis=1) > LARGEST_LOG
    kinds: dict[tuple[bool, bool], list[str]] = {}
    for study, rows in studies.items():
        kinds.setdefault((large[rows].any(), all(all_whole(values[row]) for row in rows)), []).append(study)
    scales: dict[str, str] = {}
    for alike in kinds.values():
        rows = np.unique(np.concatenate([studies[study] for study in alike]))
        own = values if len(rows) == len(values) else values[rows]
        scales |= dict.fromkeys(alike, tell_scale(own, source if len(kinds) == 1 else alike[0]))
    return scales


def tell_scale(values: np.ndarray, source: str) -> str:
    """The scale of a samples x genes matrix, or a refusal where the values fit more than one."""
    low, high = float(np.fmin.reduce(values, axis=None)), float(np.fmax.reduce(values, axis=None))
    if low == 0 and _zeros_are_gaps(values, "log" if high <= LARGEST_LOG else "linear"):
        return "log" if high <= LARGEST_LOG else "linear"
    return _likeliest_scale(values, low, high, source)


def _likeliest_scale(values: np.ndarray, low: float, high: float, source: str) -> str:
    def ambiguous(why: str) -> InputError:
        return InputError(
            f"The scale of {source!r} is ambiguous. Its values run from {low:.4g} to {high:.4g}: {why}. "
            f"State it with {_any_scale()}."
        )

    if low >= 0 and all_whole(values):
        return "counts"
    if not max(high, -low) > LARGEST_LOG:
        if 0 <= low < high / _LINEAR_SKEW and high > _LINEAR_SKEW * values.mean(where=values > 0):
            raise ambiguous("they are as small as logs, but as skewed as linear values")
        return "log"
    _require_no_strays(values, source)
    if low < 0 and -values.sum(where=values < 0) > _NEGATIVE_SHARE * values.sum(where=values > 0):
        if max(high, -low) > _LARGEST_SCORE:
            raise ambiguous("that is too wide for logs, and too negative for intensities")
        return "log"
    _require_one_scale(values, source)
    if are_counts(values):
        return "counts"
    if high < _SMALLEST_LINEAR_PEAK:
        raise ambiguous("that is too wide for logs, and too narrow for linear values")
    if low < 0:
        return "linear"
    totals = np.nansum(values, axis=1)
    deep = _SCALED_COUNT_DEPTHS[0] < np.median(totals) < _SCALED_COUNT_DEPTHS[1]
    if deep and np.mean(values == 0) > _MANY_ZEROS:
        return "counts"
    # A few abundant genes can move a total, so the typical gene must differ between samples as well.
    if totals.max() > _NORMALISED_SPREAD * totals.min() and _depth_spread(values) > _NORMALISED_SPREAD:
        raise ambiguous("they are decimals like FPKM, but the samples' totals differ as those of counts do")
    return "linear"


def _any_scale() -> str:
    return f"{hints.argument('scale', 'counts')}, 'linear' or 'log'"


def _require_no_strays(values: np.ndarray, source: str) -> None:
    """Linear values run on past the largest log. A few that stand far apart are slips, or codes for a gap."""
    sizes = np.abs(values)
    large, small = sizes > LARGEST_LOG, sizes <= LARGEST_LOG
    rest = sizes.max(where=small, initial=0)
    if large.sum() < small.sum() and sizes[large].min() > _STRAY_GAP * rest:
        raise InputError(
            f"The values of {source!r} look like logs, no larger than {rest:.3g}, but for {large.sum():,}: "
            f"{listing(np.unique(values[large]), 3)}. Correct or blank those cells. If they are right, "
            f"state {_any_scale()}."
        )


def _require_one_scale(values: np.ndarray, source: str) -> None:
    peaks = np.fmax.reduce(values, axis=1)
    if logged := [row for row in np.flatnonzero(peaks <= LARGEST_LOG) if not are_counts(values[row])]:
        raise InputError(
            f"{len(logged)} of the {len(values)} samples of {source!r} look like logs, no larger than "
            f"{peaks[logged].max():.3g}, but the others reach {np.nanmax(peaks):.4g}. Bring all to one "
            f"scale, or if they are on one, state {_any_scale()}."
        )


def _zeros_are_gaps(values: np.ndarray, scale: str) -> bool:
    """Mass spectrometry writes 0 for a gap. Where 0 is a measurement, small values occur too."""
    limit = _DETECTION_LIMIT if scale == "log" else 2**_DETECTION_LIMIT
    if not (zero := values == 0).any():
        return False
    small, large = np.count_nonzero((values < limit) & ~zero), np.count_nonzero(values >= limit)
    return bool(small < _MANY_ZEROS * large and np.any(zero & ~zero.all(axis=0)))


def _depth_spread(values: np.ndarray) -> float:
    """How many times higher the typical gene is in the deepest sample than in the shallowest."""
    logs = np.ma.log2(np.ma.masked_invalid(values))
    return float(2 ** np.ma.ptp(np.ma.median(logs - logs.mean(axis=0), axis=1)))


def require_possible(values: np.ndarray, scale: str, source: str) -> None:
    """Refuse a stated scale that the values cannot have."""
    require_choice("scale", scale, SCALES)
    low, check = np.fmin.reduce(values, axis=None), f"Check {hints.argument('scale')}."
    if scale == "counts" and low < 0:
        raise InputError(
            f"{source!r} has negative values, such as {low:.4g}, which cannot be counts. {check}"
        )
    if scale == "log" and (largest := max(-low, np.fmax.reduce(values, axis=None))) > _LARGEST_SCORE:
        raise InputError(f"{source!r} has values as large as {largest:.4g}, which cannot be logs. {check}")


def to_log(values: np.ndarray, is_test: np.ndarray, scale: str | None, source: str) -> LogValues:
    """Bring samples x genes to the log scale. `scale` is the user's word, if any."""
    if scale is not None:
        require_possible(values, scale, source)
    smaller = min(is_test.sum(), (~is_test).sum())
    return from_scale(values, scale or tell_scale(values, source), smaller, defaults.MIN_COUNT, None)


def from_scale(
    values: np.ndarray, scale: str, smaller: float, min_count: float, sizes: np.ndarray | None
) -> LogValues:
    """Counts are filtered by `min_count`, and normalised by TMM or by `sizes` (samples x 1 or x genes)."""
    if scale == "counts":
        return _from_counts(values, smaller, min_count, sizes)
    if _zeros_are_gaps(values, scale):
        logs = from_scale(np.where(values == 0, np.nan, values), scale, smaller, min_count, sizes)
        return logs._replace(method=f"{logs.method} Zeros lie far below all else, and count as not measured.")
    if scale == "linear":
        return _from_linear(values)
    return LogValues(values, "log", "Values were read as logs, and used as they are.")


def _from_counts(values: np.ndarray, smaller: float, min_count: float, sizes: np.ndarray | None) -> LogValues:
    logs = np.full(values.shape, np.nan)
    libraries = None if sizes is None else counts.library_sizes(values, sizes)
    kept = counts.expressed(values, smaller, min_count, libraries)
    if libraries is not None:
        logs[:, kept] = counts.log_cpm(values, libraries)[:, kept]
    elif kept.any():
        values = values.compress(kept, axis=1)  # keeps each sample contiguous
        libraries = counts.tmm_library_sizes(values)
        logs[:, kept] = counts.log_cpm(values, libraries)
    by = "TMM" if sizes is None else "the object's own factors"
    method = f"Values were read as counts: filtered, normalised by {by}, and turned to log2 CPM."
    depth = np.nan if libraries is None else float(libraries.mean())
    return LogValues(logs, "counts", method, has_own_factors=sizes is not None, depth=depth)


def _from_linear(values: np.ndarray) -> LogValues:
    negative, positive = values[values < 0], values[values > 0]
    # The offset sits at the noise floor, which background subtraction reveals as negative values.
    offset = min(1, positive.mean() / 5) if len(positive) else 1
    if len(negative):
        offset = max(offset, -np.median(negative))
    floor = ", with negative values as 0" if len(negative) else ""
    method = (
        f"Values were read as linear and already normalised, and turned to log2(x + {offset:.3g}){floor}."
    )
    return LogValues(np.log2(np.maximum(values, 0) + offset), "linear", method)
