"""An R object's model, sizes and comparison are used as they stand, or refused."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pydes
from pydes import InputError

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")

CONTRAST = ("trt", "T", "C")
SET_UP = """set.seed(1)
    sheet <- data.frame(trt = gl(2, 1, 12, c("C", "T")), donor = gl(6, 2), batch = gl(2, 6))
    sheet$group <- interaction(sheet$batch, sheet$trt)
    means <- 2^(runif(300, 8, 11) + matrix(rnorm(1800), 300)[, sheet$donor] / 2)
    counts <- matrix(rnbinom(3600, mu = means, size = 20), 300)
    dimnames(counts) <- list(paste0("g", 1:300), rownames(sheet) <- letters[1:12])
    y <- edgeR::DGEList(counts, samples = sheet[-4], group = sheet$group)
    sv <- matrix(rnorm(36), 12)
    logs <- function(y) edgeR::cpm(edgeR::calcNormFactors(y), log = TRUE)
    trended <- function(x, design) limma::eBayes(limma::lmFit(x, design), trend = TRUE)
    plain <- model.matrix(~trt, sheet)"""
# Each makes an object x, and limma's fit of it.
VOOM = "fit <- limma::eBayes(limma::lmFit(x))"
OBJECTS = {
    "unnamed columns": f"x <- limma::voom(y, cbind(plain, sv)); {VOOM}",
    "a donor's lost sample": f"x <- limma::voom(y[, -3], model.matrix(~ donor + trt, sheet[-3, ])); {VOOM}",
    "a batch in one arm": f"x <- limma::voom(y, cbind(plain, late = 1:12 %in% c(2, 4))); {VOOM}",
    "a DGEList that was reordered and cut": """design <- model.matrix(~ batch + trt, sheet)
        x <- edgeR::estimateDisp(y, design)[, 12:2]; fit <- trended(logs(x), design[12:2, ])""",
    "a block": """x <- limma::voom(y, plain); x$block <- sheet$donor
        rho <- limma::duplicateCorrelation(x, block = x$block)$cor
        fit <- limma::eBayes(limma::lmFit(x, block = x$block, correlation = rho))""",
    "a matrix among the columns": """x <- SummarizedExperiment(list(counts = counts), colData = sheet)
        x$sv <- sv; metadata(x)$design <- "~ sv + trt"; fit <- trended(logs(y), cbind(plain, sv))""",
    "library sizes": """x <- edgeR::DGEList(counts, colSums(counts) * (1 + 1:12 %% 2), samples = sheet[-4])
        fit <- trended(edgeR::cpm(x, log = TRUE), plain)""",
    "only filtered": "x <- y[-(1:9), ]; fit <- trended(logs(edgeR::DGEList(x$counts)), plain)",
    "tximeta": """lengths <- matrix(rlnorm(3600, 7, 0.3), 300, dimnames = dimnames(counts))
        x <- SummarizedExperiment(list(counts = counts, abundance = counts / lengths, length = lengths),
            colData = sheet, metadata = list(countsFromAbundance = "no"))
        relative <- lengths / exp(rowMeans(log(lengths)))
        sizes <- edgeR::calcNormFactors(counts / relative) * colSums(counts / relative)
        fit <- trended(edgeR::cpm(edgeR::scaleOffset(y, log(t(t(relative) * sizes))), log = TRUE), plain)""",
    "EDASeq": """offset <- matrix(rnorm(3600, 0, 0.3), 300, dimnames = dimnames(counts))
        x <- ExpressionSet(list2env(list(exprs = counts)), AnnotatedDataFrame(sheet))
        x@assayData <- list2env(list(counts = counts, normalizedCounts = counts, offset = offset))
        fit <- trended(edgeR::cpm(edgeR::scaleOffset(y, -offset), log = TRUE), plain)""",
    "EDASeq before it has normalised": """x <- ExpressionSet(counts, AnnotatedDataFrame(sheet))
        x@assayData <- list2env(list(counts = counts, normalizedCounts = NA * counts, offset = 0 * counts))
        fit <- trended(logs(y), plain)""",
    "scuttle": """columns <- DataFrame(sheet, sizeFactor = NA_real_, trt = as.character(sheet$trt),
            ncells = c(3, rep(50, 11)), check.names = FALSE)
        x <- SingleCellExperiment(list(counts = counts), colData = columns)
        fit <- trended(logs(y[, -1]), plain[-1, ])""",
}


@pytest.mark.parametrize("name", OBJECTS)
def test_the_fit_is_limma_s(r, name):
    scores = pydes.score(r(f"{SET_UP}; {OBJECTS[name]}; x"), CONTRAST)
    assert_allclose(scores.effects.squeeze(), r('fit$coefficients[, "trtT"]'), atol=1e-6)
    assert_allclose((scores.effects / scores.errors).squeeze(), r('fit$t[, "trtT"]'), atol=1e-4)


def test_pairs_keep_the_other_terms_of_a_matrix(r):
    scores = pydes.score(r(f"{SET_UP}; x <- limma::voom(y, cbind(plain, sv)); x"), CONTRAST, pair="donor")
    expected = r("limma::lmFit(x, cbind(model.matrix(~ trt + donor, sheet), sv))$coefficients[, 2]")
    assert_allclose(scores.effects.squeeze(), expected, atol=1e-8)


@pytest.mark.parametrize(
    ("formula", "contrast"),
    [
        ("~ 0 + group", "group2.T - group2.C"),
        ("~ batch + batch:trt", "batch2:trtT"),
        ("~ trt / batch", "trtT + trtT:batch2 - trtC:batch2"),
    ],
)
def test_a_matrix_that_hides_the_contrast_is_refused_with_its_coefficients(r, formula, contrast):
    voom = r(f"{SET_UP}; limma::voom(y, model.matrix({formula}, sheet))")
    with pytest.raises(InputError, match=r"cannot be had from the object's design.*contrast="):
        pydes.score(voom, CONTRAST)
    within = pydes.score(voom, CONTRAST, study="batch", covariates=[]).effects["2"]
    assert_allclose(pydes.score(voom, contrast).effects.squeeze(), within, atol=1e-8)


def test_a_design_from_before_samples_were_dropped_is_refused(r):
    with pytest.raises(InputError, match="does not fit its samples"):
        pydes.score(r(f"{SET_UP}; y$design <- unname(plain); y[, -1]"), CONTRAST)


def test_muscat_s_cell_types_are_studies_that_share_their_samples(r):
    pseudobulk = r(f"""{SET_UP}
        x <- SingleCellExperiment(list(B = counts, NK = counts[300:1, ] |> `rownames<-`(rownames(counts))),
            colData = sheet, metadata = list(agg_pars = list(by = c("cluster_id", "sample_id"))))
        int_colData(x)$n_cells <- lapply(setNames(c(2, 11:21), letters[1:12]), function(n) c(B = 50, NK = n))
        x""")
    scores = pydes.score(pseudobulk, CONTRAST)
    assert scores.design["n_samples"].to_dict() == {"B": 12, "NK": 11}
    assert set(scores.noise[1].units) < set(scores.noise[0].units)
    assert_allclose(scores.effects["B"], r("trended(logs(y), plain)$coefficients[, 2]"), atol=1e-6)
    assert_allclose(pydes.score(pseudobulk, CONTRAST, layer="NK").z.squeeze(), scores.z["NK"], atol=1e-8)
    assert pydes.score(pseudobulk, CONTRAST, study="batch").z.columns[1] == "B: 2"


def test_exact_tests_the_opposite_way_round_are_refused(r):
    r(f"{SET_UP}; y$samples$group <- sheet$trt")
    tests = {
        name: r(f"edgeR::exactTest(y[, {samples}], {pair}, dispersion = 0.1)")
        for name, samples, pair in [("first", "1:6", "1:2"), ("second", "7:12", "2:1")]
    }
    with pytest.raises(InputError, match=r"'T vs C'.*'C vs T'.*flip"):
        pydes.read_results(tests)


def test_a_fit_is_read_without_the_coefficients_that_it_could_not_estimate(r):
    fit = r(f"""{SET_UP}; design <- model.matrix(~group, sheet)
        fit <- trended(logs(y), cbind(design[, 1:2], again = design[, 2], design[, 3:4])); fit""")
    with pytest.raises(InputError, match="Choose them"):
        pydes.read_results(fit)
    r("fit$design <- structure(fit$design, assign = c(0L, 1L, 1L, 1L, 1L))")
    scores = pydes.read_results(r("fit"))
    assert scores.z.columns.tolist() == ["group2.C", "group1.T", "group2.T"]
    assert_allclose(scores.noise_correlation.iloc[0, 1:], 0.5)
    assert pydes.read_results(r("trended(logs(y), cbind(plain, again = plain[, 2]))")).z.shape == (300, 1)


@pytest.mark.parametrize(
    "result", ["trended(limma::voom(y), plain)", "edgeR::glmLRT(edgeR::glmFit(y, plain, dispersion = 0.1))"]
)
def test_gene_names_beside_a_fit(r, result):
    r(f"{SET_UP}; y <- edgeR::DGEList(unname(counts), genes = data.frame(Symbol = rownames(counts)))")
    assert np.array_equal(pydes.read_results(r(result)).z.index, r("rownames(counts)"))
