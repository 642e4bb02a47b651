import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pydes
from pydes import InputError, limits
from pydes.r import to_anndata, to_table

# Each file's only trick is to create an empty marker file when R evaluates its assay.
TRAPPED = """
    path <- commandArgs(TRUE)[1]; marker <- commandArgs(TRUE)[2]
    data <- new.env(); code <- bquote({ file.create(.(marker)); diag(2) })
    %s
    x <- list(); attr(x, "assayData") <- data; attr(x, "phenoData") <- list()
    saveRDS(x, path)
"""


@pytest.fixture(scope="module")
def small(rscript, tmp_path_factory):
    path = tmp_path_factory.mktemp("rds") / "small.rds"
    rscript(
        """suppressMessages(library(Biobase)); values <- matrix(1:6 / 2, 2, dimnames = list(1:2, 1:3))
        saveRDS(ExpressionSet(values, AnnotatedDataFrame(data.frame(g = gl(3, 1)))), commandArgs(TRUE))""",
        path,
    )
    return path


@pytest.mark.parametrize(
    "trap",
    [
        'eval(call("delayedAssign", "exprs", code, baseenv(), data))',
        'makeActiveBinding("exprs", eval(call("function", NULL, code), baseenv()), data)',
    ],
)
def test_no_code_in_a_file_runs(rscript, tmp_path, trap):
    path, marker = tmp_path / "x.rds", tmp_path / "marker"
    rscript(TRAPPED % trap, path, marker)
    with pytest.raises(InputError, match=r"assay \((function|promise)\) is not a matrix"):
        to_anndata(path)
    assert not marker.exists()
    rscript('invisible(attr(readRDS(commandArgs(TRUE)), "assayData")$exprs)', path)
    assert marker.exists(), "the trap must work in R, or this test shows nothing"


def test_a_file_is_read_without_rpy2(small):
    code = (
        "import sys; sys.modules['rpy2'] = None; import pydes; print(pydes.r.to_anndata(sys.argv[1]).X.sum())"
    )
    assert float(subprocess.check_output([sys.executable, "-c", code, small])) == 10.5


@pytest.mark.parametrize(
    "option", ['compress = "xz"', 'compress = "bzip2"', "compress = FALSE", "version = 2"]
)
def test_every_way_to_save(rscript, tmp_path, option):
    names = 'list(iconv("\\u00e9", "UTF-8", "latin1"), "\\u03b2")'
    rscript(f"saveRDS(matrix(3, dimnames = {names}), commandArgs(TRUE), {option})", tmp_path / "x.rds")
    assert to_table(tmp_path / "x.rds").to_dict() == {"β": {"é": 3}}


def test_results_that_the_first_release_saved_open_without_r():
    stored = Path(__file__).parents[1] / "formats" / "version_1"
    found, expected = pydes.load(stored / "results.rds", "enrichment"), pydes.load(stored / "enrichment")
    pd.testing.assert_frame_equal(found.sets, expected.sets)
    assert np.array_equal(found.scores.noise[0].residuals, expected.scores.noise[0].residuals)
    with pytest.raises(InputError, match="list of the results 'scores', 'enrichment'"):
        pydes.load(stored / "results.rds")


def test_other_objects_are_not_taken_for_results(small):
    with pytest.raises(InputError, match="ExpressionSet is not a result"):
        pydes.load(small)


def test_a_workspace_gives_its_table_or_the_one_that_is_named(rscript, tmp_path):
    rscript(
        """setwd(commandArgs(TRUE)); helper <- function(x) x; cut <- 0.05; set.seed(1); z <- rnorm(200)
        res <- data.frame(logFC = z / 4, P.Value = 2 * pnorm(-abs(z)), row.names = paste0("G", 1:200))
        counts <- matrix(rpois(800, 50), 200, dimnames = list(rownames(res), letters[1:4]))
        sheet <- data.frame(sample = letters[1:4], group = c("x", "x", "y", "y"))
        save(res, helper, cut, file = "one.RData"); save(res, counts, sheet, file = "all.rda", version = 2)
        write.csv(counts, "counts.csv"); write.csv(res, "res.csv")""",
        tmp_path,
    )
    expected, whole = pydes.read_results(tmp_path / "res.csv").z.to_numpy(), tmp_path / "all.rda"
    with pytest.warns(pydes.PydesWarning, match="'counts', 'sheet' had no effects"):
        np.testing.assert_allclose(pydes.read_results(whole).z, expected)
    for source in (tmp_path / "one.RData", f"{whole}#res"):
        np.testing.assert_allclose(pydes.read_results(source).z, expected)
    found, plain = (
        pydes.score(data, ("group", "x", "y"), samples=f"{whole}#sheet").z.to_numpy()
        for data in (f"{whole}#counts", tmp_path / "counts.csv")
    )
    np.testing.assert_allclose(found, plain)
    with pytest.raises(InputError, match=r"holds 'res', 'counts', 'sheet'.*all.rda#res"):
        pydes.score(whole, ("group", "x", "y"))


def test_content_past_the_limit_is_refused(small, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes", 100)
    with pytest.raises(InputError, match="limit of 100 bytes"):
        to_anndata(small)


@pytest.mark.parametrize(
    "vast", ["list(a = 1:2e9)", "matrix(0, 2e9, 0)", "S4Vectors::DataFrame(a = S4Vectors::Rle(1, 2e9))"]
)
def test_a_small_file_of_vast_size_is_not_expanded(rscript, tmp_path, vast):
    rscript(f"saveRDS({vast}, commandArgs(TRUE))", tmp_path / "x.rds")
    with pytest.raises(InputError, match="limit"):
        to_table(tmp_path / "x.rds")


@given(kept=st.floats(0, 0.99))
def test_a_file_cut_short_is_refused(small, kept):
    content = gzip.decompress(small.read_bytes())
    small.with_name("cut.rds").write_bytes(content[: int(kept * len(content))])
    with pytest.raises(InputError, match=r"cut\.rds"):
        to_anndata(small.with_name("cut.rds"))
