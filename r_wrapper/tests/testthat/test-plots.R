inkOn <- function(plotting) {
    path <- withr::local_tempfile(fileext = ".png")
    withr::with_png(path, plotting, width = 600, height = 450)
    png::readPNG(path)[, , 1] < 1
}

test_that("every plot draws on the device", {
    ofSets <- c(plotSets, plotDirections, plotSetGenes, plotPvalues)
    for (plot in c(ofSets, plotStudyPair, plotHistograms, plotAgreement)) {
        expect_gt(mean(inkOn(plot(result))), 0.005)
    }
    modules <- clusterProfiles(ratios, k = 2:3)
    for (plot in c(plotModules, plotModuleProfiles, plotBIC)) {
        expect_gt(mean(inkOn(plot(modules))), 0.005)
    }
    expect_gt(mean(inkOn(plotActivities(decomposeProfiles(ratios, k = 2)))), 0.005)
})

test_that("a plot keeps to its panel, and leaves the settings as they were", {
    ink <- inkOn({
        par(mfrow = c(1, 2), mar = 1:4)
        plotSets(result, "planted")
        expect_equal(par("mar"), 1:4)
    })
    expect_true(any(ink[, 1:300]))
    expect_false(any(ink[, 302:600]))
})

test_that("a file gets vector graphics", {
    path <- withr::local_tempfile(fileext = ".svg")
    plotSetGenes(result, "planted", file = path)
    expect_match(readLines(path), "planted", all = FALSE)
    expect_error(plotSets(result, file = "plot.docx"), "must end in", class = "pydesInputError")
    expect_error(plotModules(result, file = path), class = "pydesInputError")
})
