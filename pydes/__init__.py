"""Find the pathways whose genes go up in some expression studies and down in others."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydes.errors import InputError, PydesWarning
from pydes.version import __version__

if TYPE_CHECKING:
    from pydes import datasets, pl, r, simulate
    from pydes.api.cluster import cluster
    from pydes.api.decompose import decompose
    from pydes.api.enrich import enrich
    from pydes.api.enrichment import Enrichment
    from pydes.api.load import load
    from pydes.api.log_ratios import log_ratios
    from pydes.api.model import Model, fit
    from pydes.api.modules import Modules
    from pydes.api.processes import Processes
    from pydes.api.read_results import read_results
    from pydes.api.scan import scan
    from pydes.api.score import score
    from pydes.api.scores import Scores

__all__ = [
    "Enrichment",
    "InputError",
    "Model",
    "Modules",
    "Processes",
    "PydesWarning",
    "Scores",
    "__version__",
    "cluster",
    "datasets",
    "decompose",
    "enrich",
    "fit",
    "load",
    "log_ratios",
    "pl",
    "r",
    "read_results",
    "scan",
    "score",
    "simulate",
]

_SUBPACKAGES = {"datasets", "pl", "r", "simulate"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that ``pydes --help`` does not wait for pandas and numba."""
    if name in _SUBPACKAGES:
        return import_module(f"pydes.{name}")
    if name in __all__:
        module = "model" if name == "fit" else name.lower()
        return getattr(import_module(f"pydes.api.{module}"), name)
    raise AttributeError(f"module 'pydes' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
