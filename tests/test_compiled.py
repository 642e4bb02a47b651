import numba
import numpy as np
import pytest

from pydes.compiled import exp, frexp


@numba.njit(fastmath=True)
def power_and_its_parts(x):
    return np.array((exp(x), *frexp(exp(x))))


@pytest.mark.parametrize(("real", "limit", "error"), [(np.float64, 700, 1e-13), (np.float32, 80, 5e-6)])
def test_in_a_kernel_they_agree_with_numpy_in_the_precision_of_their_argument(real, limit, error):
    values = np.linspace(-limit, limit, 5001, dtype=real)
    powers, *parts = np.transpose([power_and_its_parts(x) for x in values])
    np.testing.assert_allclose(powers, np.exp(values, dtype=float), rtol=error)
    np.testing.assert_array_equal(parts, np.frexp(powers))
    assert powers.dtype == real
