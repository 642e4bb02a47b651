import numpy as np
import pytest

from pydes.results.pattern_texts import pattern_texts, set_directions, shared_directions
from pydes.stats.membership import membership_matrix


def test_a_pattern_names_the_studies_on_each_side():
    signs = np.array([[1, 1, -1], [0, 0, 0], [0, -1, 0]])
    assert pattern_texts(signs > 0, signs < 0, ["A", "B", "C"]) == ["up: A, B; down: C", "", "down: B"]


@pytest.mark.parametrize(("others", "is_down"), [(0.0, True), (1.0, False)])
def test_drivers_name_a_study_unless_as_many_genes_go_the_other_way(others, is_down):
    states = np.column_stack([np.ones(20), np.repeat([-1.0, others], 10)])
    members, drivers = (membership_matrix([np.arange(size)], 20) for size in (20, 10))
    up, down = shared_directions(members, drivers, states, np.zeros((1, 2)))
    assert (up.tolist(), down.tolist()) == ([[True, False]], [[False, is_down]])


def test_a_direction_follows_most_genes_and_not_the_strongest():
    z = np.repeat([-1.5, 12.0, np.nan], [38, 10, 5])[:, None]
    assert -0.6 < set_directions(membership_matrix([np.arange(53)], 53), z)[0, 0] < -0.4
