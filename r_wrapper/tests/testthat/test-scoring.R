test_that("z-scores are limma's", {
    inA <- sheet$study == "A"
    fit <- limma::eBayes(limma::lmFit(values[, inA], model.matrix(~ group + donor, sheet[inA, ])))
    expect_equal(zScores(scores)[, "A"], qnorm(pt(fit$t[, 2], fit$df.total)), tolerance = 1e-6)
    expect_equal(effectSizes(scores)[, "A"], fit$coefficients[, 2])
})

test_that("every container gives the same scores", {
    sparse <- Matrix::Matrix(values, sparse = TRUE)
    delayed <- DelayedArray::DelayedArray(values - 1) + 1
    containers <- list(
        Biobase::ExpressionSet(values, Biobase::AnnotatedDataFrame(sheet)),
        SingleCellExperiment::SingleCellExperiment(list(log = sparse), colData = sheet),
        SummarizedExperiment::SummarizedExperiment(delayed, colData = sheet),
        withr::local_tempfile(fileext = ".rds")
    )
    saveRDS(se, containers[[4]])
    for (container in containers) {
        expect_equal(zScores(scoreOf(container)), zScores(scores), tolerance = 1e-12)
    }
    byStudy <- lapply(split(seq_len(36), sheet$study), function(chosen) se[, chosen])
    expect_equal(zScores(scoreStudies(byStudy, contrast, pair = "donor")), zScores(scores), tolerance = 1e-12)
    for (table in list(values, as.data.frame(values), sparse)) {
        expect_equal(zScores(scoreOf(table, samples = sheet[36:1, ])), zScores(scores), tolerance = 1e-12)
    }
})

test_that("the assay and the gene column can be chosen", {
    SummarizedExperiment::assays(se) <- list(negated = 16 - values, log = values)
    SummarizedExperiment::rowData(se)$symbol <- toupper(genes)
    chosen <- zScores(scoreOf(se, assay = "log", geneId = "symbol"))
    expect_equal(chosen["G1", ], zScores(scores)["g1", ])
    expect_equal(zScores(scoreOf(se)), -zScores(scores))
    expect_error(scoreOf(se, assay = "tpm"), "negated, log", class = "pydesInputError")
})

test_that("single cells are summed", {
    cells <- rep(seq_len(36), each = 10)
    counts <- withr::with_seed(1, matrix(rpois(400 * 360, 2^(values[, cells] - 6)), 400))
    dimnames(counts) <- list(genes, seq_along(cells))
    sce <- SingleCellExperiment::SingleCellExperiment(
        list(logcounts = log1p(counts), counts = Matrix::Matrix(counts, sparse = TRUE)),
        colData = data.frame(sheet[cells, ], row.names = colnames(counts))
    )
    summed <- edgeR::DGEList(t(rowsum(t(counts), rownames(sheet)[cells]))[, rownames(sheet)], samples = sheet)
    expect_equal(
        zScores(scoreStudies(sce, contrast, study = "study", replicate = "donor", assay = "counts")),
        zScores(scoreOf(summed))
    )
    expect_error(scoreStudies(sce, contrast, study = "study", replicate = "donor"), "'counts'")
})

test_that("a missing value is NA, and a matrix needs gene names", {
    values["g7", sheet$study == "A"] <- NA
    expect_true(identical(zScores(scoreOf(values, samples = sheet))["g7", "A"], NA_real_))
    rownames(values) <- NULL
    expect_error(scoreOf(values, samples = sheet), "no row names", class = "pydesInputError")
})

test_that("results of DESeq2, limma and edgeR are read as objects", {
    counts <- withr::with_seed(1, matrix(rnbinom(400 * 18, mu = 200, size = 10), 400))
    rownames(counts) <- genes
    group <- gl(2, 3)
    design <- model.matrix(~group)
    dds <- suppressMessages(DESeq2::DESeqDataSetFromMatrix(counts[, 1:6], data.frame(group), ~group))
    deseq <- DESeq2::results(DESeq2::DESeq(dds, fitType = "mean", quiet = TRUE))
    limma <- limma::topTable(limma::eBayes(limma::lmFit(log2(counts[, 7:12]), design)), 2, Inf)
    edger <- edgeR::topTags(edgeR::glmLRT(edgeR::glmFit(counts[, 13:18], design, 0.1)), Inf)
    tables <- list(deseq = deseq, limma = limma, edger = edger)
    z <- zScores(suppressWarnings(readResults(tables, flip = "edger")))
    signed <- function(p, effect) qnorm(p / 2, lower.tail = FALSE) * sign(effect)
    expect_equal(unname(z[rownames(deseq), "deseq"]), signed(deseq$pvalue, deseq$log2FoldChange))
    expect_equal(unname(z[rownames(limma), "limma"]), signed(limma$P.Value, limma$logFC))
    expect_equal(unname(z[rownames(edger), "edger"]), -signed(edger$table$PValue, edger$table$logFC))
})

test_that("a scan ranks a planted marker first", {
    ranked <- scanMarkers(se, contrast, "donor", splits = 3, markers = c("g300", "g1"), background = 20)
    expect_identical(rownames(ranked), c("g1", "g300"))
    expect_identical(S4Vectors::metadata(ranked)$options$splits, 3L)
    expect_identical(rownames(scanMarkers(se, contrast, "donor", 3, markers = "g1", background = 20)), "g1")
})

test_that("names on a contrast may not contradict its order", {
    named <- function(...) scoreStudies(se, setNames(contrast, c(...)), study = "study", pair = "donor")
    expect_equal(zScores(named("column", "test", "reference")), zScores(scores))
    expect_error(named("column", "reference", "test"), "misplaced", class = "pydesInputError")
})

test_that("a DESeqDataSet's design is adjusted for, unless the call says otherwise", {
    counts <- round(2^values)
    columns <- transform(sheet, n = gl(6, 2))
    dds <- suppressMessages(DESeq2::DESeqDataSetFromMatrix(counts, columns, ~ n + group))
    zOf <- function(data, ...) zScores(scoreStudies(data, contrast, study = "study", ...))
    expect_equal(zOf(dds), zOf(counts, samples = sheet, covariates = "donor"))
    expect_equal(zOf(dds), zOf(counts, samples = sheet, covariates = ~donor))
    expect_equal(zOf(dds, covariates = ~1), zOf(counts, samples = sheet))
    expect_false(isTRUE(all.equal(zOf(dds), zOf(dds, covariates = character()))))
})

test_that("size factors are not applied to an assay that was derived from the counts", {
    counts <- round(2^values)
    sized <- SummarizedExperiment::SummarizedExperiment(
        list(counts = counts, adjusted = counts),
        colData = cbind(sheet, sizeFactor = 1:36)
    )
    expect_equal(zScores(scoreOf(sized, assay = "adjusted")), zScores(scoreOf(counts, samples = sheet)))
    expect_gt(max(abs(zScores(scoreOf(sized)) - zScores(scoreOf(counts, samples = sheet)))), 0.3)
})

test_that("a tximport list is one data set", {
    counts <- 2^values[, sheet$study == "A"]
    txi <- list(abundance = counts / 9, counts = counts, length = 0 * counts + 9, countsFromAbundance = "no")
    expected <- scoreOf(counts, samples = sheet, scale = "counts")
    expect_equal(zScores(scoreOf(txi, samples = sheet)), zScores(expected))
})

test_that("a formula, a matrix and limma's contrasts state one model", {
    sheet$dose <- seq_len(36) %% 5
    sv <- cbind(sin(1:36), cos(1:36))
    design <- model.matrix(~ 0 + study + splines::ns(dose, 2) + sv, sheet)
    weights <- c(-1, 1, rep(0, ncol(design) - 2))
    expected <- limma::contrasts.fit(limma::lmFit(values, design), weights)$coefficients[, 1]
    effectsOf <- function(...) effectSizes(scoreStudies(values, samples = sheet, ...))
    formula <- ~ 0 + study + splines::ns(dose, 2) + sv
    expect_equal(effectsOf("studyB - studyA", design = formula)[, 1], expected)
    expect_equal(effectsOf(weights, design = design)[, 1], expected)
    several <- c(a = "studyA", b = "studyB", change = "studyB - studyA")
    expect_equal(effectsOf(several, design = design)[, "change"], expected)
    colnames(design) <- make.names(colnames(design))
    made <- limma::makeContrasts(one = studyB - studyA, other = studyA, levels = design)
    expect_equal(effectsOf(made, design = design)[, "one"], expected)
    slopes <- limma::lmFit(values, cbind(sheet$dose, 1, sv))$coefficients[, 1]
    expect_equal(effectsOf("dose", covariates = sv)[, 1], slopes)
    expect_error(effectsOf("B", design = ~study), "'studyB'", class = "pydesInputError")
})

test_that("a block is printed with the model", {
    blocked <- scoreStudies(se, contrast, block = "donor")
    expect_output(show(blocked), "model: +~ group.*block: +donor")
})

test_that("tximeta's lengths and muscat's cell types reach the core", {
    counts <- round(2^values)
    lengths <- 1000 + 500 * sin(counts)
    parts <- list(counts = counts, abundance = counts / lengths, length = lengths)
    tximeta <- SummarizedExperiment::SummarizedExperiment(parts, colData = sheet)
    tximport <- c(parts, countsFromAbundance = "no")
    expect_equal(zScores(scoreOf(tximeta)), zScores(scoreOf(tximport, samples = sheet)))
    muscat <- SingleCellExperiment::SingleCellExperiment(
        list(B = counts, NK = counts + 1),
        colData = sheet, metadata = list(agg_pars = list(by = c("cluster_id", "sample_id")))
    )
    cells <- lapply(setNames(nm = colnames(counts)), function(sample) c(B = 20, NK = 30))
    SingleCellExperiment::int_colData(muscat)$n_cells <- cells
    expect_equal(studyDesign(scoreStudies(muscat, contrast))$n_cells, 36 * c(20, 30))
})
