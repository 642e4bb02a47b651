test_that("studies are selected by name, position or condition", {
    expected <- zScores(scores)[, c("A", "C")]
    for (chosen in list(scores[c("A", "C")], scores[, -2], scores[, colnames(scores) != "B"])) {
        expect_identical(zScores(chosen), expected)
    }
    expect_error(scores[, "D"], "'D'", class = "pydesInputError")
    expect_error(scores[, 4], "3 studies", class = "pydesInputError")
    expect_error(scores[1:5, ], "Only studies", class = "pydesInputError")
})

test_that("studies that are taken apart and combined give the first result", {
    again <- enrichSets(cbind(scores[, "A"], scores[, c("B", "C")]), sets)
    expect_equal(byStudy(again), byStudy(result))
    expect_match(colnames(combineScores(first = scores[, 1:2], scores[, 3]))[1:2], "first")
    expect_error(combineScores(scores, se), "needs scores from", class = "pydesInputError")
})

test_that("a pooled effect lies between those of its studies", {
    pooled <- effectSizes(poolStudies(scores, list(both = c("A", "C"), alone = "B")))
    effects <- effectSizes(scores)
    expect_equal(pooled[, "alone"], effects[, "B"])
    expect_true(all((pooled[, "both"] - effects[, "A"]) * (pooled[, "both"] - effects[, "C"]) <= 0))
    expect_error(poolStudies(scores, list("A", "B")), "Name each group", class = "pydesInputError")
})

test_that("the meta-analysis tells genes that differ from genes that agree", {
    table <- metaAnalysis(scores, minStudies = 2)
    expect_lt(median(table[sets$planted, "differs_qvalue"]), 0.05)
    expect_lt(median(table[genes[301:360], "consistent_qvalue"]), 0.05)
    expect_gt(median(table[genes[301:360], "differs_qvalue"]), 0.05)
})

test_that("the meta-analysis keeps a shift of all genes only if asked to", {
    shifted <- se
    tested <- shifted[[contrast[1]]] == contrast[2]
    SummarizedExperiment::assay(shifted)[, tested] <- SummarizedExperiment::assay(se)[, tested] + 3
    found <- scoreStudies(shifted, contrast, study = "study")
    called <- function(...) mean(metaAnalysis(found, ...)$pooled_qvalue <= 0.05)
    expect_lt(called(), 0.3)
    expect_gt(called(center = FALSE), 0.7)
})

test_that("each of several contrasts is a study", {
    both <- list(forth = contrast, again = list("study", c("B", "C"), "A"))
    found <- zScores(suppressWarnings(scoreStudies(se, both)))
    expect_identical(colnames(found), names(both))
    expect_gt(cor(found[, "forth"], zScores(scoreStudies(se, contrast))[, 1]), 0.99)
    expect_error(scoreStudies(se, unname(both)), "Name each contrast", class = "pydesInputError")
})

test_that("a limma fit with several contrasts is several studies", {
    design <- model.matrix(~study, sheet)
    fit <- limma::eBayes(limma::lmFit(values, design))
    read <- suppressWarnings(readResults(fit))
    expect_equal(effectSizes(read), fit$coefficients[, 2:3])
    expect_equal(standardErrors(read), sqrt(fit$s2.post) * fit$stdev.unscaled[, 2:3])
})
