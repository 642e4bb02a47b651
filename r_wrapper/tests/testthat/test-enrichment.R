test_that("the planted set is found, with its pattern and drivers", {
    table <- setResults(result)
    expect_s4_class(table, "DataFrame")
    expect_identical(rownames(table)[table$qvalue < 0.05], "planted")
    expect_identical(table$pattern[1], "up: A; down: B")
    expect_named(drivers(result), c("set", "gene", "probability", "z"))
    expect_setequal(drivers(result)$gene[drivers(result)$set == "planted"], sets$planted)
    expect_equal(table$observed[1], sum(geneResults(result)[sets$planted, "probability"]))
    expect_identical(sign(setDirections(result)["planted", c("A", "B")]), c(A = 1, B = -1))
    expect_identical(rownames(modelFit(result)$parameters), rownames(studyResults(result)))
    expect_equal(sum(unlist(modelFit(result)$concordant_states)), 1)
    expect_output(show(result), "planted")
})

test_that("findings and the matrix of effects follow the long table", {
    expect_identical(findings(result)["planted", "verdict"], "reverses")
    long <- byStudy(result)
    expect_identical(effects(result)[cbind(long$set, long$study)], long$effect)
    expect_identical(as.matrix(result), effects(result))
    expect_identical(result@record$formatVersion, formatVersion)
})

test_that("one study is enough", {
    alone <- enrichSets(scores[, "A"], sets)
    expect_identical(findings(alone)["planted", "verdict"], "changes")
    expect_identical(dim(effects(alone)), c(length(sets), 1L))
    expect_identical(as.character(plotForest(alone)$data$study), "A")
    expect_error(plotAgreement(alone), "only one", class = "pydesInputError")
})

test_that("every form of gene sets gives the same table", {
    lines <- paste0(names(sets), "\t\t", sapply(sets, paste, collapse = "\t"))
    gmt <- withr::local_tempfile(fileext = ".gmt", lines = lines)
    collection <- GSEABase::GeneSetCollection(Map(GSEABase::GeneSet, sets, setName = names(sets)))
    long <- data.frame(source = rep(names(sets), lengths(sets)), target = unlist(sets, use.names = FALSE))
    for (form in list(gmt, collection, long, lapply(sets, factor))) {
        expect_identical(byStudy(enrichSets(scores, form)), byStudy(result))
    }
})

test_that("a matrix of z-scores serves as scores", {
    bare <- enrichSets(zScores(scores), sets, independent = TRUE)
    expect_identical(zScores(bare), zScores(result))
    expect_identical(findings(bare)["planted", "pattern"], "up: A; down: B")
})

test_that("one set, with a name that looks like code, stays one row of text", {
    name <- "`stop(1)` \"); {x} %s \u03b2"
    expect_identical(rownames(setResults(enrichSets(scores, setNames(sets[1], name)))), name)
})

test_that("set.seed() governs the result, unless a seed is passed", {
    seedAfter <- function(seed) resultOptions(withr::with_seed(seed, clusterProfiles(ratios, k = 2)))$rng
    expect_identical(seedAfter(1), seedAfter(1))
    expect_false(seedAfter(1) == seedAfter(2))
    withr::local_seed(1)
    before <- .Random.seed
    expect_identical(resultOptions(clusterProfiles(ratios, k = 2, seed = 7))$rng, 7L)
    expect_identical(.Random.seed, before)
})

test_that("leaving out a study shows which ones carry the finding", {
    qvalues <- suppressWarnings(leaveOneOut(result))["planted", ]
    expect_lt(qvalues[["C"]], 0.05)
    expect_gt(min(qvalues[c("A", "B")]), qvalues[["C"]])
})

test_that("a folder loads back the same, noise included", {
    loaded <- loadResult(writeResult(result, withr::local_tempfile()))
    expect_identical(setResults(loaded), setResults(result))
    again <- enrichSets(loadResult(writeResult(scores, withr::local_tempfile())), sets)
    expect_identical(setResults(again), setResults(result))
})

test_that("a saved result opens and plots without Python, and still carries its noise", {
    path <- withr::local_tempfile()
    saveRDS(list(scores = scores, result = result), path)
    printed <- inNewSession(SAVED = path, RETICULATE_PYTHON = "/no/python", {
        result <- readRDS(Sys.getenv("SAVED"))$result
        show(result)
        pdf(NULL)
        for (plotting in c(plotSets, plotEffects, plotDirections, plotSetGenes, plotForest)) {
            print(plotting(result))
        }
        cat("\n", rownames(setResults(result))[1], reticulate::py_available(), "\n")
    })
    expect_identical(trimws(printed[length(printed)]), "planted FALSE")
    expect_identical(setResults(enrichSets(readRDS(path)$scores, sets)), setResults(result))
})

test_that("a result of a later format is refused", {
    scores@record$formatVersion <- 99L
    expect_error(enrichSets(scores, sets), "format 99", class = "pydesInputError")
})

test_that("gene results go into a container by name", {
    other <- se[c(5, 300, 1), ]
    rownames(other)[2] <- "absent"
    expected <- geneResults(result)$probability[c(5, NA, 1)]
    annotated <- annotateGenes(annotateGenes(other, result), result)
    expect_identical(SummarizedExperiment::rowData(annotated)$pydes_probability, expected)
    expect_length(SummarizedExperiment::rowData(annotated), ncol(geneResults(result)) - 1)
    eset <- Biobase::ExpressionSet(SummarizedExperiment::assay(other))
    expect_identical(Biobase::fData(annotateGenes(eset, result, "x"))$x_probability, expected)
})
