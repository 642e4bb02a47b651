"""Whether a table of profiles was computed from the same samples as a study's scores.

Other data can share a study's true effects, however closely, but never its noise. So both tests ask whether
the profiles know the noise.
"""

import numpy as np
from scipy.special import ndtr

_FEWEST_GENES = 5
_EXPECTED_FLIPS = 25  # sign changes that noise must be due to cause before their absence counts
_NOISE_LEFT = 0.1  # independent data leave a median of about 0.67 standard errors
_NEAR_NULL = 3.0  # beyond this, z grows ever more slowly than t, and its own noise shrinks
_ROUNDING = 1e-6
_GENES_A_TERM = 4
_MOST_GENES = 8000


def share_noise(profiles: np.ndarray, rows: np.ndarray, z: np.ndarray, effects: np.ndarray) -> bool:
    """Whether `profiles` give away a study's z-scores or effects. `rows` is each profile's place in those."""
    errors, shared = _standard_errors(z, effects), np.flatnonzero(np.abs(z[rows]) > 0)
    shared = shared[:: len(shared) // _MOST_GENES + 1]
    profiles, rows = profiles[shared], rows[shared]
    return (
        _same_signs(profiles, z[rows])
        or _predicts(profiles, z[rows], np.where(np.abs(z[rows]) < _NEAR_NULL, 1, _ROUNDING))
        or _predicts(profiles, effects[rows], errors[rows])
    )


def _standard_errors(z: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """Effect over z, but no more than is typical near the null."""
    errors = np.abs(effects / np.where(z == 0, np.nan, z))
    near_null = errors[(np.abs(z) < _NEAR_NULL) & (errors > 0)]
    return np.minimum(errors, np.median(near_null)) if len(near_null) else _ROUNDING * errors


def _same_signs(profiles: np.ndarray, z: np.ndarray) -> bool:
    """Some column has the sign of z, or always the opposite one, even where that is a toss-up."""
    products = profiles * z[:, None]
    agree, differ = products > 0, products < 0
    expected_flips = ndtr(-np.abs(z)) @ (agree | differ)
    return bool(((expected_flips >= _EXPECTED_FLIPS) & ~(agree.any(axis=0) & differ.any(axis=0))).any())


def _predicts(profiles: np.ndarray, target: np.ndarray, errors: np.ndarray) -> bool:
    """The target is one column, or a weighted sum of them, to well within its standard `errors`."""
    usable = errors > 0
    profiles, target, errors = profiles[usable], target[usable], errors[usable]
    gaps = np.isnan(profiles)
    equal = np.isclose(profiles, target[:, None], rtol=_ROUNDING, atol=0)
    if ((equal | gaps).all(axis=0) & (equal.sum(axis=0) >= _FEWEST_GENES)).any():
        return True

    # The most complete genes teach the weights, and others test them, so that overfitting cannot deceive.
    needed = _GENES_A_TERM * (profiles.shape[1] + _FEWEST_GENES)
    if len(target) < needed:
        return False
    rows = np.argsort(gaps.sum(axis=1), kind="stable")[: max(needed, np.count_nonzero(~gaps.any(axis=1)))]
    teach, test = rows[::2], rows[1::2]
    design = np.column_stack([np.ones(len(target)), np.nan_to_num(profiles)])
    weights = np.linalg.lstsq(design[teach], target[teach], rcond=None)[0]
    misses = np.abs(target[test] - design[test] @ weights)
    spread = np.median(np.abs(target[test] - np.median(target[test])))
    return bool(np.median(misses / errors[test]) < _NOISE_LEFT and np.median(misses) < _NOISE_LEFT * spread)
