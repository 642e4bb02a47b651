"""One seed gives the same tables from Python, through rpy2, from R and from the shell."""

import json
import subprocess
import sys

import anndata
import numpy as np
import pandas as pd
import pytest

import pydes
from pydes.gmt import gmt_text

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")

SEED = 11
TABLES = ("scores", "sets", "genes", "drivers")

# Each case is made in R. Python's AnnData comes from text files, so that no converter is its own witness.
CASES = {
    "leukaemia": (
        """data("ALL", package = "ALL")
        x <- ALL[, ALL$BT %in% paste0("B", 1:4) & ALL$mol.biol %in% c("BCR/ABL", "NEG")]
        values <- Biobase::exprs(x); sheet <- Biobase::pData(x)[c("BT", "mol.biol")]
        sets <- split(rownames(x), seq_len(nrow(x)) %% 150)""",
        {"contrast": ["mol.biol", "BCR/ABL", "NEG"], "study": "BT"},
    ),
    "square, with accents and one set": (
        """set.seed(1)
        sheet <- expand.grid(état = c("sain", "μ-traité"), 供体 = 1:20, étude = c("CD4/CD8", "肝", "Zürich"))
        rownames(sheet) <- paste0("é", 1:120)
        values <- matrix(rnorm(120^2, 8), 120, dimnames = list(paste0("基因", 1:120), rownames(sheet)))
        values[1:15, ] <- values[1:15, ] + outer(1:15 / 9, (sheet$état != "sain") * c(1, -1, 0)[sheet$étude])
        values[7, 3] <- NA
        x <- SummarizedExperiment::SummarizedExperiment(list(log = values), colData = sheet)
        sets <- list(β = rownames(x)[1:20])""",
        {"contrast": ["état", "μ-traité", "sain"], "study": "étude", "pair": "供体", "test": "permutation"},
    ),
}
EXPORT = """
    saveRDS(list(x = x, sets = sets), file.path(folder, "objects.rds"))
    saveRDS(x, file.path(folder, "x.rds"))
    writeBin(c(values), file.path(folder, "values.bin"))
    writeLines(rownames(values), file.path(folder, "genes"))
    write.csv(sheet, file.path(folder, "sheet.csv"))
    jsonlite::write_json(sets, file.path(folder, "sets.json"))
"""
IN_R = """
    library(pydes); setwd(commandArgs(TRUE)[1]); seed <- as.integer(commandArgs(TRUE)[2])
    objects <- readRDS("objects.rds")
    scores <- do.call(scoreStudies, c(list(objects$x, seed = seed), jsonlite::fromJSON("design.json")))
    result <- enrichSets(scores, objects$sets)
    tables <- list(scores = zScores(scores), sets = setResults(result), genes = geneResults(result))
    for (name in c(names(tables), "drivers")) {
        table <- as.data.frame(c(tables, drivers = drivers(result))[[name]], optional = TRUE)
        table[] <- lapply(table, function(x) if (is.double(x)) sprintf("%.17g", x) else x)
        write.csv(table, paste0(name, ".csv"), row.names = name == "scores")
    }
"""


def analyse(data, sets, design):
    result = pydes.enrich(pydes.score(data, **design, rng=SEED), sets)
    return dict(
        zip(
            TABLES, [result.scores.z, result.sets, result.genes, result.drivers.set_index("set")], strict=True
        )
    )


def read_tables(folder, suffix, separator):
    options = {"index_col": 0, "keep_default_na": False, "na_values": ["NA"], "float_precision": "round_trip"}
    return {name: pd.read_csv(folder / f"{name}.{suffix}", sep=separator, **options) for name in TABLES}


def assert_same(found, expected):
    for name in TABLES:
        ours, theirs = found[name], expected[name]
        assert list(map(str, ours.index)) == list(theirs.index)
        assert list(ours.columns) == list(theirs.columns)
        for column, values in theirs.items():
            if pd.api.types.is_numeric_dtype(values):
                numbers = pd.to_numeric(ours[column]).to_numpy(float)
                np.testing.assert_allclose(
                    numbers, values, rtol=1e-12, atol=1e-12, err_msg=f"{name} {column}"
                )
            else:
                assert list(map(str, ours[column])) == list(values)


@pytest.fixture(scope="module", params=CASES)
def case(request, r, tmp_path_factory):
    (code, design), folder = CASES[request.param], tmp_path_factory.mktemp("case")
    r(code + EXPORT, folder=str(folder))
    genes = (folder / "genes").read_text().splitlines()
    sheet = pd.read_csv(folder / "sheet.csv", dtype=str).set_index("Unnamed: 0")
    sheet[design["study"]] = pd.Categorical(
        sheet[design["study"]], list(r(f"levels(sheet${design['study']})"))
    )
    values = np.fromfile(folder / "values.bin").reshape(len(sheet), len(genes))
    adata = anndata.AnnData(np.where(np.isnan(values), np.nan, values), sheet, pd.DataFrame(index=genes))
    sets = json.loads((folder / "sets.json").read_text())
    (folder / "sets.gmt").write_text(gmt_text(sets))
    (folder / "design.json").write_text(json.dumps(design))
    return folder, design, analyse(adata, sets, design)


def test_through_rpy2(case, r):
    folder, design, expected = case
    container, sets = r("readRDS(path)", path=str(folder / "objects.rds"))
    assert_same(analyse(container, sets, design), expected)


@pytest.mark.usefixtures("r_library")
def test_from_r(case, rscript):
    folder, _, expected = case
    rscript(IN_R, folder, SEED)
    assert_same(read_tables(folder, "csv", ","), expected)


def test_from_the_shell(case):
    folder, design, expected = case
    flags = [word for name, value in design.items() for word in (f"--{name}", *np.atleast_1d(value))]
    command = ["run", "x.rds", "--sets", "sets.gmt", "--seed", str(SEED), "--out", "out", *flags]
    subprocess.run([sys.executable, "-m", "pydes", *command], cwd=folder, check=True)
    assert set(expected["sets"]["source"]) == {"custom"}
    from_a_file = expected | {"sets": expected["sets"].assign(source="sets.gmt")}
    assert_same(read_tables(folder / "out", "tsv", "\t"), from_a_file)
