import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pydes.r import doctor, to_table

CONVERT = "import anndata, numpy, pydes; pydes.r.from_anndata(anndata.AnnData(numpy.eye(2)))"


def last_error(code, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "R_HOME"} | variables
    finished = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    return finished.stderr.strip().splitlines()[-1]


def test_without_r_the_error_says_what_to_install():
    assert "ImportError: This needs R" in last_error(CONVERT, PATH="")


@pytest.mark.usefixtures("rscript")
def test_without_rpy2_the_error_says_what_to_install():
    assert "pip install rpy2" in last_error(f"import sys; sys.modules['rpy2'] = None; {CONVERT}")


@pytest.mark.usefixtures("rscript")
def test_the_doctor_names_an_rpy2_that_is_too_new(tmp_path, monkeypatch):
    (tmp_path / "rpy2.py").write_text("raise OSError(\"symbol 'R_getVar' not found in library 'libR.so'\")")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (problem,) = [finding for finding in doctor.diagnose() if not finding.ok]
    assert "needs a newer R" in problem.fix
    assert "rpy2==3.5.17" in problem.fix


@pytest.mark.usefixtures("r")
def test_the_doctor_passes_a_working_bridge():
    assert {finding.name: finding.ok for finding in doctor.diagnose()} == dict.fromkeys(
        ["R", "rpy2", "Bioconductor"], True
    )


def test_the_doctor_without_r(monkeypatch):
    monkeypatch.setenv("PATH", "")
    (finding,) = doctor.diagnose()
    assert not finding.ok
    assert "r-project.org" in finding.fix


@pytest.mark.usefixtures("r")
def test_starting_r_leaves_the_library_path_as_it_was():
    code = f"{CONVERT}; import os, sys; sys.exit(os.environ['LD_LIBRARY_PATH'])"
    assert last_error(code, LD_LIBRARY_PATH="/mine") == "/mine"


def test_r_is_not_called_from_another_thread(r):
    matrix = r("diag(2)")
    with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="main thread"):
        pool.submit(to_table, matrix).result()
