import numpy as np
import pandas as pd
import pytest

from pydes import InputError, simulate


def test_modules_follow_their_centers_only_where_relevant():
    truth = simulate.modules(2000, 20, 3, noise=0.2, irrelevant=0.4, missing=0.1)
    relevant = truth.relevant.loc[truth.labels].to_numpy()
    residuals = truth.data.to_numpy() - truth.centers.loc[truth.labels].to_numpy()
    assert 0.15 < np.nanstd(residuals[relevant]) < 0.25
    assert np.nanstd(truth.data.to_numpy()[~relevant]) == pytest.approx(3, rel=0.05)
    assert np.isnan(residuals).mean() == pytest.approx(0.1, abs=0.01)


def test_processes_leave_only_the_noise():
    truth = simulate.processes(2000, 20, 4, usage=0.3, noise=0.7)
    residuals = (truth.data - truth.loadings @ truth.activities).sub(truth.baseline, axis="index")
    assert residuals.to_numpy().std() == pytest.approx(0.7, rel=0.02)
    assert (truth.loadings.to_numpy() != 0).mean() == pytest.approx(0.3, abs=0.02)


@pytest.mark.parametrize("simulator", [simulate.modules, simulate.processes])
def test_the_seed_decides_the_data_and_a_bad_share_is_refused(simulator):
    pd.testing.assert_frame_equal(simulator(rng=1).data, simulator(rng=1).data)
    assert not simulator(rng=1).data.equals(simulator(rng=2).data)
    with pytest.raises(InputError, match="missing must lie between 0 and 1"):
        simulator(missing=10)
