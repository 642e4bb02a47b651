import numpy as np
from pydes.enrichment.drivers import find_drivers, group_leaders

from pydes.stats.membership import membership_matrix


def test_only_a_called_set_has_drivers_that_are_not_called_among_all_genes():
    pvalues = np.r_[1e-9, 0.004, np.ones(998)]
    drivers = find_drivers(
        membership_matrix([np.arange(10)] * 2, 1000), pvalues, 1000 * pvalues, np.array([True, False])
    )
    assert [list(row) for row in drivers.tolil().rows] == [[0, 1], [0]]


def test_a_set_joins_the_best_leader_that_holds_half_its_drivers():
    sets = ([0, 1, 2, 3], [2, 3, 4, 5], [4, 5, 6], [3, 6, 7], [], [4, 5, 0, 1])
    drivers = membership_matrix([np.array(genes, int) for genes in sets], 8)
    assert group_leaders(drivers, 6).tolist() == [0, 0, 2, 3, 4, 0]
    assert group_leaders(drivers, 0).tolist() == list(range(6))
