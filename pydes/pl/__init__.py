"""Plots of results. Each draws on the matplotlib `ax` that it is given, or on a new one, and returns it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydes.pl.profile_plots import activities, bic, module_heatmap, module_profiles
    from pydes.pl.set_plots import directions, qq, set_heatmap, top_sets
    from pydes.pl.study_plots import agreement, study_pair, z_histograms

__all__ = [
    "activities",
    "agreement",
    "bic",
    "directions",
    "module_heatmap",
    "module_profiles",
    "qq",
    "set_heatmap",
    "study_pair",
    "top_sets",
    "z_histograms",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that summaries and reports do not wait for matplotlib."""
    if name in __all__:
        for subject in ("set", "study", "profile"):
            if plot := getattr(import_module(f"pydes.pl.{subject}_plots"), name, None):
                return plot
    raise AttributeError(f"module 'pydes.pl' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
