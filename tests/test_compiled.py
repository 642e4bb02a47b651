import numba
import numpy as np

from pydes.compiled import exp


def test_exp_is_accurate_and_clamped():
    @numba.njit(fastmath=True)
    def apply(values):
        return np.array([exp(value) for value in values])

    values = np.r_[np.linspace(-700, 700, 20_001), -1e6, 1e6]
    np.testing.assert_allclose(apply(values), np.exp(values.clip(-700, 700)), rtol=1e-13)
