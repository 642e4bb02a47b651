import os

import pytest

from pydes.r import session


@pytest.fixture(scope="session")
def r():
    """Evaluate R code in the R that rpy2 embeds. In CI a missing rpy2 is a failure."""
    try:
        session.start()
    except ImportError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    from rpy2 import robjects

    def evaluate(code, **objects):
        for name, value in objects.items():
            robjects.globalenv[name] = value
        return robjects.r(code)

    evaluate("suppressMessages({library(SingleCellExperiment); library(Biobase)})")
    return evaluate


@pytest.fixture(params=["rpy2", "rds"])
def made_in_r(request, r, tmp_path):
    """Evaluate R code, keep the result as `original` in R, and hand it over by each of the two routes."""

    def make(code):
        made = r(f"original <- local({{ {code} }}); original")
        if request.param == "rpy2":
            return made
        r("saveRDS(original, path)", path=str(tmp_path / "made.rds"))
        return tmp_path / "made.rds"

    return make
