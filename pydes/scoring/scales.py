"""Tells counts, linear values and log values apart, and brings each to the log scale."""

from typing import NamedTuple

import numpy as np

from pydes.errors import InputError, listing
from pydes.scoring import counts

SCALES = ("counts", "linear", "log")
_LARGEST_LOG = 40  # log2 protein intensities reach the high 30s
_SMALLEST_LINEAR_PEAK = 100  # the top gene of any linear table is well above this
_SCALED_COUNT_DEPTHS = (2e6, 1e9)  # above any FPKM or TPM total, and below mass-spectrometry intensities


class LogValues(NamedTuple):
    """Samples x genes, NaN where not measured, and one sentence on how they were made."""

    values: np.ndarray
    scale: str
    method: str

    @property
    def has_trend(self) -> bool:
        """Whether the variance depends on the mean, as it does after taking logs of small amounts."""
        return self.scale != "log"


def mostly_whole(values: np.ndarray) -> bool:
    """Whether more positive values are whole than rounding explains, as in raw and estimated counts."""
    positive = values[values > 0]
    return bool(np.count_nonzero(positive == np.rint(positive)) > 0.2 * len(positive))


def tell_scale(values: np.ndarray, study: str) -> str:
    """The scale of a samples x genes matrix, or a refusal where the values fit more than one."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    if low >= 0 and not np.any(values > np.floor(values)):
        return "counts"
    if max(high, -low) <= _LARGEST_LOG:
        if low >= 0 and high > 40 * values[values > 0].mean():
            raise _ambiguous(study, low, high, "they are as small as logs, but as skewed as linear values")
        return "log"
    _require_no_strays(values, study)
    _require_one_scale(values, study)
    if low >= 0 and mostly_whole(values):
        return "counts"
    if high < _SMALLEST_LINEAR_PEAK:
        raise _ambiguous(study, low, high, "that is too wide for logs, and too narrow for linear values")
    if low < 0:
        if high < -2 * low:
            raise _ambiguous(study, low, high, "that is too wide for logs, and too negative for intensities")
        return "linear"
    return _counts_or_linear(values, study)


def _require_no_strays(values: np.ndarray, study: str) -> None:
    """Linear values run on past the largest log. A few that stand far apart are slips, or codes for a gap."""
    sizes = np.abs(values)
    large = sizes > _LARGEST_LOG
    if large.mean() > 0.01 and np.ptp(sizes[large]) > 0:
        return
    rest = sizes.max(where=sizes <= _LARGEST_LOG, initial=0)
    if sizes[large].min() > 1.5 * rest:
        raise InputError(
            f"The values of {study!r} look like logs, no larger than {rest:.3g}, but for {large.sum():,}: "
            f"{listing(np.unique(values[large]), 3)}. Correct or blank those cells. If they are right, "
            "state scale='counts', 'linear' or 'log' (--scale)."
        )


def _require_one_scale(values: np.ndarray, study: str) -> None:
    peaks = np.fmax.reduce(values, axis=1)
    logged = [row for row in np.flatnonzero(peaks <= _LARGEST_LOG) if not mostly_whole(values[row])]
    if logged and np.nanmax(peaks) > 10 * _LARGEST_LOG:
        raise InputError(
            f"{len(logged)} of the {len(values)} samples of {study!r} look like logs, no larger than "
            f"{peaks[logged].max():.3g}, but the others reach {np.nanmax(peaks):.4g}. Bring all to one "
            "scale, or if they are on one, state it with scale= (--scale)."
        )


def _require_measured_zeros(values: np.ndarray, scale: str, study: str) -> None:
    """Mass spectrometry writes 0 for a gap. Where 0 is a measurement, small values occur too."""
    zero = values == 0
    if np.sum(zero & ~zero.all(axis=0)) < 0.01 * values.size:
        return
    if (least := np.fmin.reduce(values[~zero])) > (10 if scale == "log" else 1000):
        raise InputError(
            f"{zero.mean():.0%} of the values of {study!r} are 0, but no other is below {least:.4g}. If "
            "zeros mean 'not measured', blank them. If they are measurements, state scale= (--scale)."
        )


def _counts_or_linear(values: np.ndarray, study: str) -> str:
    """Decimals with a wide range: rescaled counts, or values already normalised for depth."""
    totals = np.nansum(values, axis=1)
    if _SCALED_COUNT_DEPTHS[0] < np.median(totals) < _SCALED_COUNT_DEPTHS[1] and np.mean(values == 0) > 0.005:
        return "counts"
    # A few abundant genes can move a total, so the typical gene must differ between samples as well.
    if totals.max() > 2 * totals.min() and _depth_spread(values) > 2:
        why = "they are decimals like FPKM, but the samples' totals differ as those of counts do"
        raise _ambiguous(study, np.nanmin(values), np.nanmax(values), why)
    return "linear"


def _depth_spread(values: np.ndarray) -> float:
    """How many times higher the typical gene is in the deepest sample than in the shallowest."""
    logs = np.ma.log2(np.ma.masked_invalid(values))
    return float(2 ** np.ma.ptp(np.ma.median(logs - logs.mean(axis=0), axis=1)))


def _ambiguous(study: str, low: float, high: float, why: str) -> InputError:
    return InputError(
        f"The scale of {study!r} is ambiguous. Its values run from {low:.4g} to {high:.4g}: {why}. "
        "State it with scale='counts', 'linear' or 'log' (--scale)."
    )


def unlogged_scale(values: np.ndarray) -> str | None:
    """The scale of values that are plainly amounts: never negative, large and very skewed. Else None."""
    positive = values[values > 0]
    if np.any(values < 0) or not len(positive):
        return None
    if positive.max() < max(_SMALLEST_LINEAR_PEAK, 40 * np.median(positive)):
        return None
    return "counts" if mostly_whole(positive) else "linear"


def to_log(values: np.ndarray, is_test: np.ndarray, scale: str | None, study: str) -> LogValues:
    """Bring one study's samples x genes to the log scale. `scale` is the user's word, if any."""
    if scale is None:
        scale = tell_scale(values, study)
        _require_measured_zeros(values, scale, study)
    if scale == "counts":
        return _from_counts(values, is_test, study)
    if scale == "linear":
        return _from_linear(values)
    if (largest := np.nanmax(np.abs(values))) > 1000:
        raise InputError(
            f"{study!r} has values as large as {largest:.4g}, which cannot be logs. Check scale=."
        )
    return LogValues(values, "log", "Values were read as logs, and used as they are.")


def _from_counts(values: np.ndarray, is_test: np.ndarray, study: str) -> LogValues:
    if (low := np.nanmin(values)) < 0:
        raise InputError(
            f"{study!r} has negative values, such as {low:.4g}, which cannot be counts. Check scale=."
        )
    logs = np.full(values.shape, np.nan)
    kept = counts.expressed(values, is_test)
    if kept.any():
        logs[:, kept] = counts.log_cpm(values.compress(kept, axis=1))  # keeps each sample contiguous
    return LogValues(
        logs, "counts", "Values were read as counts: filtered, normalised by TMM, and turned to log2 CPM."
    )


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
