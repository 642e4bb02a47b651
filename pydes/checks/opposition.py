"""Studies that oppose by construction: B against A with C against B, or each group against the rest.

In a real reversal, however strong, the effects oppose and the noise does not. So that is never refused.
"""

import numpy as np
import pandas as pd

from pydes import hints
from pydes.checks.studies import with_clear_signal
from pydes.errors import InputError, listing
from pydes.stats.constants import FEWEST_GENES
from pydes.stats.near_null import correlation_near_zero

_NOISE_LEFT = 0.12  # real groups against the rest leave 0.05
_CANCELLED = 0.4  # of the variance that a sum of independent studies has; three groups of four leave a third


def require_unopposed(z: pd.DataFrame, design: pd.DataFrame) -> None:
    if cause := _shared_group(z, design) or _cancelling(z):
        raise InputError(
            f"{cause} Such studies are discordant by construction. Give each its own reference, or all the "
            f"same one; {hints.argument('flip')} reverses a result table. If the studies share no samples, "
            f"or to go on regardless, pass {hints.argument('independent', True)}."
        )


def _shared_group(z: pd.DataFrame, design: pd.DataFrame) -> str:
    for study, other in design.get("reference_is_test_of", pd.Series()).items():
        if study in z and other in z:
            return f"The reference group of {study!r} is the test group of {other!r}."
    return ""


def _cancelling(z: pd.DataFrame) -> str:
    complete = z.dropna().to_numpy()
    if z.shape[1] < 2 or len(complete) < FEWEST_GENES:
        return ""
    # Noise that cancels does the tests no harm. Effects that cancel are discordant everywhere.
    if not with_clear_signal(complete).any():
        return ""
    if not (_noise_cancels(complete) or _all_oppose(complete)):
        return ""
    return f"{listing(z.columns)} cancel each other out, as when each group is compared with the rest."


def _noise_cancels(z: np.ndarray) -> bool:
    """Whether some weighted sum of the studies varies far less than independent noise alone would."""
    scaled = z / np.clip(z.std(axis=0), 1e-12, 1)  # a study that is merely narrow cancels nothing
    quietest = np.linalg.eigh(np.cov(scaled.T)).eigenvectors[:, 0]
    weights = np.maximum(quietest * np.copysign(1, quietest.sum()), 0)
    return bool(z.std(axis=0).all() and (scaled @ weights).var() < _NOISE_LEFT * (weights @ weights))


def _all_oppose(z: np.ndarray) -> bool:
    """With a group or two left out, less cancels; but each study opposes every other, even near zero."""
    between, n_studies = correlation_near_zero(z), z.shape[1]
    return bool(
        n_studies > 2
        and (between < 0).sum() == n_studies * (n_studies - 1)
        and between.sum() < _CANCELLED * n_studies
    )
