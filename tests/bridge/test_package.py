"""The R package as users install it. Its own tests run in `R CMD check`."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pydes

ROOT = Path(__file__).parents[2]
CHECK_UP = """
    library(pydes, lib.loc = commandArgs(TRUE))
    if (all(pydesDoctor()$ok)) cat(reticulate::import("pydes")$`__file__`)
"""


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in ("pydes", "r_wrapper"):
        shutil.copytree(
            ROOT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__")
        )
    shutil.copy(ROOT / "pyproject.toml", folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return folder


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("RETICULATE_PYTHON", sys.executable)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "library").mkdir()
    return tmp_path / "library"


def test_a_tarball_brings_its_own_core(r_library, rscript):
    assert rscript(CHECK_UP, r_library).endswith(str(r_library / "pydes/python/pydes/__init__.py"))


def test_a_git_url_installs_with_its_vignette_before_python_is_set_up(repository, library, rscript):
    install = """
        Sys.setenv(R_BIOC_VERSION = format(tools:::.BioC_version_associated_with_R_version())) # works offline
        Sys.setenv(RETICULATE_PYTHON = "/no/python")
        options(repos = character())
        remotes::install_git(commandArgs(TRUE)[1], subdir = "r_wrapper", lib = commandArgs(TRUE)[2],
                             dependencies = FALSE, build_vignettes = TRUE, INSTALL_opts = "--no-test-load")
    """
    rscript(install, repository.as_uri(), library)
    vignette = (library / "pydes/doc/pydes.html").read_text("utf-8")
    assert "sets are consistent" in vignette
    assert vignette.count('<img src="data:image/png') == len(list(ROOT.glob("r_wrapper/vignettes/figures/*")))
    assert rscript(CHECK_UP, library).endswith(str(library / "pydes/python/pydes/__init__.py"))


def test_a_checkout_without_links_says_how_to_repair_it(repository, library, rscript):
    subprocess.run(["git", "clone", "-q", "-c", "core.symlinks=false", repository, "clone"], check=True)
    install = ["R", "CMD", "INSTALL", "--no-docs", "--no-test-load", "-l", library, "clone/r_wrapper"]
    subprocess.run(install, check=True)
    assert "Rscript bootstrap.R" in rscript(CHECK_UP, library)
    subprocess.run(["Rscript", "bootstrap.R"], cwd="clone/r_wrapper", check=True)
    assert Path("clone/r_wrapper/inst/python/pydes/bridge/job.py").is_file()
    assert (
        Path("clone/r_wrapper/inst/python/pyproject.toml").read_text()
        == (ROOT / "pyproject.toml").read_text()
    )


def test_the_versions_match_the_core():
    assert f"\nVersion: {pydes.__version__}\n" in (ROOT / "r_wrapper/DESCRIPTION").read_text()
