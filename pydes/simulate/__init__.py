"""Data with known truth, for tests, vignettes and power checks."""

from pydes.simulate.profiles import SimulatedModules, SimulatedProcesses, modules, processes
from pydes.simulate.studies import expression, single_cells, z_scores
from pydes.simulate.truth import Plan, Simulation

__all__ = [
    "Plan",
    "SimulatedModules",
    "SimulatedProcesses",
    "Simulation",
    "expression",
    "modules",
    "processes",
    "single_cells",
    "z_scores",
]
