import numpy as np

from pydes.enrichment.directions import describe, group_leaders, set_patterns
from pydes.enrichment.events import Event
from pydes.enrichment.membership import membership_matrix


def test_a_pattern_names_the_studies_on_each_side():
    signs = np.array([[1, 1, -1], [0, 0, 0], [0, -1, 0]])
    assert describe(signs > 0, signs < 0, ["A", "B", "C"]) == ["up: A, B; down: C", "", "down: B"]


def test_a_set_has_the_pattern_that_its_drivers_share():
    states = np.array([[1, -1, np.nan], [0.9, -0.8, 0], [-1, 1, 0], [1, 0, -1], [1, 0, 0]])
    drivers = membership_matrix([np.array(genes, int) for genes in ([0, 1], [0, 2], [0, 4], [])], 5)
    assert set_patterns(drivers, states, Event(), list("ABC")) == ["up: A; down: B", "mixed", "mixed", ""]


def test_a_set_joins_the_best_leader_that_holds_half_its_drivers():
    sets = ([0, 1, 2, 3], [2, 3, 4, 5], [4, 5, 6], [3, 6, 7], [], [4, 5, 0, 1])
    drivers = membership_matrix([np.array(genes, int) for genes in sets], 8)
    assert group_leaders(drivers, 6).tolist() == [0, 0, 2, 3, 4, 0]
    assert group_leaders(drivers, 0).tolist() == list(range(6))
