drawn <- function(figure, layer) ggplot2::layer_data(figure, layer)

rowLabels <- function(figure) ggplot2::layer_scales(figure)$y$get_labels()

test_that("sets x studies shows each effect, with a dot where it is significant", {
    figure <- plotEffects(result, c("planted", "a"))
    cells <- byStudy(result)[byStudy(result)$set %in% c("planted", "a"), ]
    expect_identical(figure$data$value, cells$effect)
    expect_identical(rowLabels(figure), c("planted", "a"))
    expect_identical(nrow(drawn(figure, 2)), sum(cells$qvalue <= 0.05))
    colours <- col2rgb(drawn(figure, 1)$fill[1:2])
    expect_identical(colours["red", ] > colours["blue", ], c(TRUE, FALSE))
    expect_identical(plot(result)$data, plotEffects(result)$data)
})

test_that("a forest has each study's interval, and for a set the pooled one", {
    cells <- byStudy(result)[byStudy(result)$set == "planted", ]
    bars <- drawn(plotForest(result, "planted"), 2)
    expect_identical(bars$xmin, c(cells$low, overall(result)["planted", "low"]))
    inA <- sheet$study == "A"
    fit <- limma::eBayes(limma::lmFit(values[, inA], model.matrix(~ group + donor, sheet[inA, ])))
    limma <- limma::topTable(fit, 2, Inf, confint = TRUE)["g1", ]
    expect_equal(drawn(plotForest(result, "g1"), 2)$xmin[1], limma$CI.L, tolerance = 0.01)
    expect_error(plotForest(result, "plant"), "for example, \"planted\"", class = "pydesInputError")
})

test_that("a set's genes are its own, with their scores", {
    cells <- plotSetGenes(result, "planted", maxGenes = 12, values = "effects")$data
    expect_length(intersect(cells$gene, sets$planted), 12)
    expect_identical(cells$value, effectSizes(result)[cbind(cells$gene, as.character(cells$study))])
})

test_that("bare z-scores are drawn as z, and have no forest", {
    bare <- enrichSets(zScores(scores), sets, independent = TRUE)
    expect_identical(plotEffects(bare)$data$value, plotEffects(bare)$data$z)
    expect_error(plotForest(bare), "without effect sizes", class = "pydesInputError")
})

test_that("long names stay whole, and leave room for the panel at 85 mm", {
    stem <- "REACTOME_REGULATION_OF_INSULIN_LIKE_GROWTH_FACTOR_IGF_TRANSPORT_AND_UPTAKE_BY_"
    names <- c(paste0(stem, 1:2, "_BINDING_PROTEINS"), strrep("W", 60), "short")
    long <- enrichSets(scores, setNames(sets[1:4], names))
    withr::local_pdf(NULL)
    for (plotting in c(plotSets, plotEffects, plotDirections)) {
        figure <- plotting(long, names)
        expect_identical(gsub("\n", "", rowLabels(figure)), names)
        margins <- sum(ggplot2::ggplotGrob(plotting(long, names[-3]))$widths)
        expect_lt(grid::convertWidth(margins, "mm", valueOnly = TRUE), 65)
    }
})

test_that("a file is written as its name says, and bad options are refused", {
    path <- withr::local_tempfile(fileext = ".svg")
    expect_invisible(plotSetGenes(result, "planted", file = path))
    expect_match(readLines(path, 2), "<svg", all = FALSE)
    expect_error(plotSets(result, file = "plot.docx"), "must end in", class = "pydesInputError")
    expect_error(plotSets(result, 0), "whole number", class = "pydesInputError")
    expect_error(plotEffects(result, maxQ = 5), "maxQ", class = "pydesInputError")
    expect_error(plotSets(scores), "result of enrichSets", class = "pydesInputError")
})
