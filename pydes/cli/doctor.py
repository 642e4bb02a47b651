"""``pydes doctor``: what works in this installation, and how to mend the rest."""

import platform
import sys
from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING

import typer

from pydes.cli.terminal import say
from pydes.version import __version__

if TYPE_CHECKING:
    from pydes.r.doctor import Finding

_NEEDED = {
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "numba": "numba",
    "anndata": "anndata",
    "scikit-learn": "sklearn",
    "matplotlib": "matplotlib",
    "jinja2": "jinja2",
}


def doctor() -> None:
    """Check the installation, and say how to fix what is wrong.

    The exit status is 1 if something that every analysis needs is broken.
    """
    from pydes.r.doctor import diagnose

    say(f"pydes {__version__} on Python {platform.python_version()} ({sys.executable})")
    needed = [_package(name, module) for name, module in _NEEDED.items()]
    _say_findings("Needed", needed)
    _say_findings("Optional: R objects in Python", diagnose())
    _say_findings("Optional: clusters", [_package("distributed", "distributed")])
    if not all(finding.ok for finding in needed):
        raise typer.Exit(1)


def _package(name: str, module: str) -> "Finding":
    from pydes.r.doctor import Finding

    try:
        import_module(module)
    except Exception as error:  # a package built for another NumPy can raise anything
        return Finding(name, False, str(error), f"{sys.executable} -m pip install --upgrade {name}")
    return Finding(name, True, version(name))


def _say_findings(title: str, findings: "list[Finding]") -> None:
    say(f"\n{title}")
    for name, ok, detail, fix in findings:
        say(f"  {'ok' if ok else 'NO':<4}{name:<14}{detail}")
        if fix:
            say(f"      Fix: {fix}")
