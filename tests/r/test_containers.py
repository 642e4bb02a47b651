import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pydes import InputError, PydesWarning
from pydes.r import from_anndata, to_anndata

pytestmark = pytest.mark.filterwarnings("error::pydes.PydesWarning", "error::RuntimeWarning")

COLUMNS = """
    columns <- DataFrame(
        whole = c(1L, NA, 3L), real = c(NA, NaN, -Inf), flag = c(TRUE, NA, FALSE), text = c("NA", NA, "été"),
        level = factor(c("b", NA, "a"), c("z", "b", "a")), stage = ordered(c("II", "I", NA), c("II", "I")),
        day = as.Date(c("2020-02-29", NA, "1960-01-01")), time = .POSIXct(c(0, NA, 1e9), "Asia/Tokyo"),
        none = NA_character_, `cell type` = c("CD4/CD8", "β", ""), check.names = FALSE)
    counts <- matrix(c(1:7, NA, 9L), 3, dimnames = list(c("TP53", "基因", "NA"), c("s 1", "s-2", "ü")))
"""


def assert_identical(r, back, *accessors):
    for accessor in accessors:
        same = r(f"identical({accessor}(original), {accessor}(back))", back=back)
        assert same[0], f"{accessor}: {r(f'all.equal({accessor}(original), {accessor}(back))')}"


def test_a_square_matrix_is_transposed(made_in_r):
    adata = to_anndata(made_in_r(COLUMNS + "SummarizedExperiment(list(counts = counts), colData = columns)"))
    assert adata["s-2", "TP53"].X.item() == 4
    assert np.isnan(adata["ü", "基因"].X.item())
    assert adata.uns["X_name"] == "counts"


def test_na_is_missing_in_every_column_type(made_in_r):
    obs = to_anndata(made_in_r(COLUMNS + "SummarizedExperiment(counts, colData = columns)")).obs
    assert obs.loc["s-2", ["whole", "real", "flag", "text", "level", "day", "time", "none"]].isna().all()
    assert obs["text"].iloc[0] == "NA"
    assert list(obs["level"].cat.categories) == ["z", "b", "a"]
    assert obs["day"].iloc[0] == pd.Timestamp("2020-02-29")


def test_a_summarized_experiment_comes_back_identical(made_in_r, r):
    source = made_in_r(
        COLUMNS
        + """assays <- list(counts = counts, log = log(counts), high = counts > 4, whole = counts %/% 9L + 0L,
                            thin = as(counts * (counts > 4) + 0, "CsparseMatrix"))
        SummarizedExperiment(assays, rowData = columns, colData = columns,
                             metadata = list(lab = "A", steps = list(doses = c(0.5, 2))))"""
    )
    adata = to_anndata(source)
    assert sparse.issparse(adata.layers["thin"])
    accessors = ("class", "assays", "dimnames", "colData", "rowData", "metadata")
    assert_identical(r, from_anndata(adata), *accessors)


def test_ranges_follow_their_genes(made_in_r, r):
    source = made_in_r(
        COLUMNS
        + """ranges <- GRanges(c("chr2", "chr1", "chr2"), IRanges(3:1, 9), c("+", "-", "*"), gc = 1:3)
        SummarizedExperiment(list(counts = counts), rowRanges = setNames(ranges, rownames(counts)))"""
    )
    adata = to_anndata(source)
    assert_identical(r, from_anndata(adata), "class", "rowRanges", "assays")
    r("original <- original[c(3, 2), ]")
    assert_identical(r, from_anndata(adata[:, [2, 1]]), "rowRanges", "assays")


def test_a_single_cell_experiment_comes_back_identical(made_in_r, r):
    source = made_in_r(
        """counts <- Matrix::sparseMatrix(c(1, 4), c(2, 3), x = c(5, 7), dims = 4:3,
                                          dimnames = list(letters[1:4], LETTERS[1:3]))
        reduced <- list(PCA = matrix(1:6 / 2, 3, dimnames = list(NULL, c("PC1", "PC2"))),
                        UMAP = matrix(1:6 / 4, 3))
        SingleCellExperiment(list(counts = counts), reducedDims = reduced, rowData = DataFrame(n = 1:4))"""
    )
    adata = to_anndata(source)
    assert adata["C", "d"].X.toarray().item() == 7
    assert adata.obsm["PCA"].loc["A", "PC2"] == 2
    assert_identical(r, from_anndata(adata), "class", "assays", "reducedDims", "rowData", "colData")


def test_the_all_expression_set_comes_back_identical(made_in_r, r):
    source = made_in_r('data("ALL", package = "ALL", envir = environment()); ALL[1:200, ]')
    with pytest.warns(PydesWarning, match="experimentData"):
        adata = to_anndata(source)
    assert adata.obs.shape == (128, 21)
    assert_identical(r, from_anndata(adata), "class", "exprs", "pData", "featureNames", "annotation")


@pytest.mark.parametrize("names", ["NULL", 'list("g", "s")'])
def test_one_gene_in_one_sample(made_in_r, r, names):
    source = made_in_r(
        f'SummarizedExperiment(list(x = matrix(2, dimnames = {names})), colData = DataFrame(group = "a"))'
    )
    assert_identical(r, from_anndata(to_anndata(source)), "assays", "dimnames", "colData")


def test_repeated_names_are_kept(made_in_r, r):
    source = made_in_r(
        """columns <- DataFrame(a = 1:2, a = c("x", "y"), check.names = FALSE)
        SummarizedExperiment(list(x = matrix(1:4, 2, dimnames = list(c("g", "g"), 1:2))),
                             rowData = columns)"""
    )
    adata = to_anndata(source)
    assert list(adata.var_names) == ["g", "g"]
    assert_identical(r, from_anndata(adata), "assays", "rowData")


def test_what_stays_in_r_is_named(made_in_r):
    source = made_in_r(
        """x <- SingleCellExperiment(list(counts = diag(2), labels = matrix("a", 2, 2)))
        metadata(x)$f <- sum
        x$visits <- list(1:2, 3)
        x$death <- .Date(c(0, Inf))
        altExp(x, "spikes") <- SummarizedExperiment(diag(2))
        x"""
    )
    with pytest.warns(PydesWarning) as caught:
        to_anndata(source)
    assert all(
        part in str(caught[0].message)
        for part in ("labels", "metadata$f", "visits", "death", "altExps$spikes")
    )


def test_what_stays_in_python_is_named(r):
    adata = anndata.AnnData(np.eye(2), obs={"visits": [[1], [2, 3]]}, obsp={"distances": np.eye(2)})
    with pytest.warns(PydesWarning, match=r"distances.*visits"):
        from_anndata(adata)


def test_neither_side_shares_memory(r):
    adata = to_anndata(r("original <- SummarizedExperiment(list(x = matrix(1:6 / 2, 2))); original"))
    back = from_anndata(adata)
    adata.X[:] = 0
    assert_identical(r, back, "assay")
    assert r("sum(assay(original))")[0] == 10.5


def test_a_round_trip_can_pass_through_h5ad(made_in_r, r, tmp_path):
    kept = 'columns[c("whole", "real", "flag", "level", "stage", "cell type")]'
    adata = to_anndata(made_in_r(COLUMNS + f"SummarizedExperiment(list(counts = counts), colData = {kept})"))
    adata.write_h5ad(tmp_path / "x.h5ad")
    assert_identical(r, from_anndata(anndata.read_h5ad(tmp_path / "x.h5ad")), "assays", "colData")


@pytest.mark.parametrize("to", ["SummarizedExperiment", "SingleCellExperiment", "ExpressionSet"])
def test_an_anndata_comes_back_equal(r, to):
    values = np.arange(6, dtype=np.float32).reshape(2, 3)
    obs = pd.DataFrame({"reads": [2**40, 1], "group": pd.Categorical(["b", "a"])}, index=["x", "y"])
    adata = anndata.AnnData(values, obs, pd.DataFrame(index=["1", "2", "3"]), layers={"twice": 2 * values})
    back = to_anndata(from_anndata(adata, to))
    assert back.uns["r"]["class"] == to
    pd.testing.assert_frame_equal(back.to_df("twice"), adata.to_df("twice"), check_dtype=False)
    pd.testing.assert_frame_equal(back.obs, obs, check_dtype=False)


def test_delayed_operations_are_applied_or_refused(r, tmp_path):
    delayed = r(
        "original <- SummarizedExperiment(list(x = DelayedArray::DelayedArray(diag(2)) + 1)); original"
    )
    assert to_anndata(delayed).X.tolist() == [[2, 1], [1, 2]]
    r("saveRDS(original, path)", path=str(tmp_path / "x.rds"))
    with pytest.raises(InputError, match="DelayedMatrix"):
        to_anndata(tmp_path / "x.rds")


@pytest.mark.parametrize(
    "container",
    [
        "counts",
        "as.data.frame(counts)",
        'as(counts + 0, "TsparseMatrix")',
        'as(counts + 0, "RsparseMatrix")',
        "Matrix::Matrix(counts + 0)",
        "edgeR::DGEList(counts)",
        "DESeq2::DESeqDataSetFromMatrix(counts, data.frame(n = 1:3), ~1)",
    ],
)
def test_other_containers(made_in_r, container):
    source = made_in_r(f'counts <- matrix(1:6, 2, dimnames = list(c("g", "h"), LETTERS[1:3])); {container}')
    assert to_anndata(source, warn=False).to_df().loc["C"].to_dict() == {"g": 5, "h": 6}


def test_an_unknown_object_is_refused(made_in_r):
    with pytest.raises(InputError, match="An R lm is not expression data"):
        to_anndata(made_in_r("lm(dist ~ speed, cars)"))
