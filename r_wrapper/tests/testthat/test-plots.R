layerOf <- function(figure, geom) {
    isWanted <- vapply(figure$layers, function(layer) inherits(layer$geom, geom), logical(1))
    ggplot2::layer_data(figure, which(isWanted)[1])
}

# Every text that is drawn. Drawing must raise no warning, even on R's plainest device.
textsOf <- function(figure) {
    withr::local_pdf(NULL)
    within <- function(grob) c(as.character(grob$label), unlist(lapply(c(grob$grobs, grob$children), within)))
    testthat::expect_silent(grid::grid.draw(drawn <- ggplot2::ggplotGrob(figure)))
    unname(within(drawn))
}

test_that("findings x studies shows each effect, with a dot where it has a direction", {
    figure <- plotEffects(result, c("planted", "a"))
    cells <- merge(figure$data, plainFrame(byStudy(result)), by = c("set", "study"))
    expect_identical(nrow(cells), 6L)
    expect_identical(cells$value, cells$effect)
    expect_identical(levels(figure$data$set), c("a", "planted"))
    expect_identical(nrow(layerOf(figure, "GeomPoint")), sum(cells$direction.y != 0))
    colours <- col2rgb(layerOf(figure, "GeomTile")$fill[c(1, 3)])
    expect_identical(colours["red", ] > colours["blue", ], c(TRUE, FALSE))
    expect_match(textsOf(figure), "^reverses", all = FALSE)
    expect_identical(plot(result)$data, plotEffects(result, 15)$data)
})

test_that("a forest has each study's interval and the pooled one, for a set and for a gene", {
    cells <- byStudy(result)[byStudy(result)$set == "planted", ]
    bars <- layerOf(plotForest(result, "planted"), "GeomLinerange")
    expect_identical(bars$xmin, c(cells$low, overall(result)["planted", "low"]))
    inA <- sheet$study == "A"
    fit <- limma::eBayes(limma::lmFit(values[, inA], model.matrix(~ group + donor, sheet[inA, ])))
    limma <- limma::topTable(fit, 2, Inf, confint = TRUE)["g1", ]
    bars <- layerOf(plotForest(result, "g1"), "GeomLinerange")
    expect_equal(bars$xmin[1], limma$CI.L, tolerance = 0.01)
    expect_identical(bars$xmin[4], metaAnalysis(scores)["g1", "low"])
    expect_error(plotForest(result, "plant"), "Did you mean 'planted'", class = "pydesInputError")
})

test_that("a set's genes are its own, with their scores", {
    cells <- plotSetGenes(result, "planted", maxGenes = 12, values = "effects")$data
    expect_length(intersect(cells$gene, sets$planted), 12)
    expect_identical(cells$value, effectSizes(result)[as.matrix(cells[c("gene", "study")])])
})

test_that("a trend and the samples take their places by name or in order", {
    line <- layerOf(plotTrend(result, "planted", c(C = 1, A = 5, B = 2)), "GeomPath")
    expect_identical(line$x, c(1, 2, 5))
    expect_identical(line$y, byStudy(result)$effect[byStudy(result)$set == "planted"][3:1])
    boxes <- layerOf(plotSamples(t(values), "g1", factor(sheet$study, c("C", "A", "B"))), "GeomBoxplot")
    expect_equal(boxes$middle[order(boxes$x)], c(tapply(values["g1", ], sheet$study, median))[c(3, 1, 2)],
        ignore_attr = TRUE
    )
})

test_that("every plot is a ggplot that draws, and takes a theme", {
    modules <- clusterProfiles(ratios, "partial", k = 2:3)
    ofResult <- c(
        plotSets, plotDirections, plotSetGenes, plotForest, plotVolcano, plotPvalues, plotStudyPair,
        plotHistograms, plotAgreement
    )
    figures <- c(
        lapply(ofResult, function(plotting) plotting(result)),
        lapply(c(plot, plotModuleProfiles, plotBIC), function(plotting) plotting(modules)),
        lapply(list(scores, clusterProfiles(ratios, "hierarchical"), decomposeProfiles(ratios, k = 2)), plot)
    )
    for (figure in figures) {
        expect_gt(length(textsOf(figure + ggplot2::theme_bw())), 5)
    }
})

test_that("rows are discrete, so that scales and facets keep each text beside its row", {
    figure <- plotEffects(result, c("a", "planted", "b")) +
        ggplot2::facet_grid(verdict ~ ., scales = "free_y")
    panels <- ggplot2::ggplot_build(figure)$layout$panel_params
    beside <- unlist(lapply(panels, function(panel) {
        stats::setNames(panel$y.sec$get_labels(panel$y$get_breaks()), panel$y$get_labels())
    }))
    expect_identical(startsWith(beside[c("planted", "a")], "reverses"), c(TRUE, FALSE))
    renamed <- suppressMessages(figure + ggplot2::scale_y_discrete(labels = toupper))
    expect_true("PLANTED" %in% textsOf(renamed))
})

test_that("long names stay whole, and leave room for the panel at 85 mm", {
    stem <- "Regulation of insulin like growth factor transport and uptake by "
    names <- c(paste0(stem, 1:2, " binding proteins"), "HALLMARK_DNA_REPAIR")
    long <- enrichSets(scores, setNames(sets[1:3], names))
    withr::local_pdf(NULL)
    for (plotting in c(plotSets, plotEffects, plotDirections)) {
        figure <- plotting(long, names)
        expect_identical(setdiff(c(names[1:2], "DNA repair"), gsub("\n", " ", textsOf(figure))), character())
        expect_lt(grid::convertWidth(sum(ggplot2::ggplotGrob(figure)$widths), "mm", valueOnly = TRUE), 70)
    }
})

test_that("profiles are drawn against a column, and named by a gene set", {
    donors <- data.frame(day = 1:6, study = substr(colnames(ratios), 1, 1), row.names = colnames(ratios))
    modules <- clusterProfiles(ratios, "hierarchical", k = 8)
    texts <- textsOf(plotModuleProfiles(modules, samples = donors, x = "day", by = "study", geneSets = sets))
    expect_match(texts, "\nplanted", all = FALSE)
    expect_true(all(c("day", "study", "B") %in% texts))
})

test_that("a file is written as its name says, and bad options are refused", {
    path <- withr::local_tempfile(fileext = ".svg")
    expect_invisible(plotSetGenes(result, "planted", file = path))
    expect_match(readLines(path, 2), "<svg", all = FALSE)
    expect_error(plotSets(result, file = "plot.docx"), "must end in", class = "pydesInputError")
    expect_error(plotSets(result, 0), "whole number", class = "pydesInputError")
    expect_error(plotEffects(result, maxQ = TRUE), "maxQ .* not TRUE", class = "pydesInputError")
    expect_error(plotSets(scores), "result of enrichSets", class = "pydesInputError")
})

test_that("heat maps are drawn of studies that were read from tables", {
    read <- suppressWarnings(enrichSets(readResults(zScores(scores), columns = "z"), sets))
    for (plot in list(plotEffects, plotDirections, plotSetGenes, plotAgreement)) {
        expect_setequal(as.character(ggplot2::ggplot_build(plot(read))$plot$data$study), c("A", "B", "C"))
    }
})
