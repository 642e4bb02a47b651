"""Data with known truth, for tests, vignettes and power checks."""

from pydes.simulate.studies import expression, single_cells, z_scores
from pydes.simulate.truth import Plan, Simulation

__all__ = ["Plan", "Simulation", "expression", "single_cells", "z_scores"]
