"""The README's install commands, offline: the dependencies come from the tests' own environment."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def pip(*arguments):
    command = [sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run(command, check=True)


def run_example(site, folder, **settings):
    """Run the installed command's example and then a kernel, and return what the second said on stderr."""
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(site)} | settings, "text": True}
    where = subprocess.check_output([sys.executable, "-c", "import pydes; print(pydes.__file__)"], **options)
    assert Path(where.strip()).is_relative_to(site)
    finished = subprocess.run(
        [site / "bin" / "pydes", "example"], capture_output=True, check=False, **options
    )
    assert finished.returncode == 0, finished.stderr
    assert (folder / "example-results" / "report.html").is_file()
    assert "Compiling" not in finished.stderr
    code = "import pydes; pydes.decompose(pydes.simulate.processes().data, k=2)"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, **options).stderr


def test_a_wheel_runs_the_example_where_nothing_can_be_cached(tmp_path):
    pip("wheel", ROOT, "--wheel-dir", tmp_path)
    pip("install", *tmp_path.glob("*.whl"), "--target", tmp_path / "site", "--no-compile")
    # A file in a cache folder's place stops root too, which permissions do not.
    for package in list((tmp_path / "site").rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    (blocked := tmp_path / "home").touch()
    said = run_example(tmp_path / "site", tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert "Compiling" in said
    assert not list(tmp_path.rglob("*.nbi"))


def test_an_installation_from_git_compiles_only_once(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    pip("install", f"git+{ROOT.as_uri()}", "--target", tmp_path / "site")
    assert "Compiling" in run_example(tmp_path / "site", tmp_path)
    assert "Compiling" not in run_example(tmp_path / "site", tmp_path)


def test_scoring_and_enriching_do_not_even_import_the_compiler():
    code = """
import sys, pydes
simulated = pydes.simulate.expression()
scores = pydes.score(simulated.data, ("group", "test", "reference"), study="study", pair="donor")
pydes.enrich(scores, simulated.gene_sets)
pydes.read_results, pydes.load
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert "pydes.paper.em" in modules
    assert "numba" not in modules
