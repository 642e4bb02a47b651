#' Plot an enrichment result
#'
#' Each function returns a `ggplot`, to which you can add themes, scales and facets. Its `data` hold the
#' numbers that are drawn. The rows, values, limits and labels are the same as in Python.
#'
#' | Function | Shows |
#' |---|---|
#' | `plotEffects()` | findings x studies by effect, with a dot where a set is up or down |
#' | `plotForest()` | a set's or a gene's effect and 95% interval, in each study and pooled |
#' | `plotTrend()` | the same against time or dose, with a line for each condition |
#' | `plotSetGenes()` | one set's genes x studies, with its drivers on top |
#' | `plotVolcano()` | one study's genes by effect and p-value |
#' | `plotSamples()` | a set's score in each sample, by group |
#' | `plotSets()` | the sets that are richest in discordant genes |
#' | `plotDirections()` | sets x studies: which way each set's genes go |
#' | `plotStudyPair()` | the genes of two studies against each other |
#' | `plotAgreement()` | the correlation between studies, with like studies side by side |
#' | `plotHistograms()` | each study's z-scores, with the fitted components |
#' | `plotPvalues()` | the sets' p-values against uniform ones |
#'
#' The text is sized for a journal's column of 85 mm. Long names are wrapped, and never cut. A result
#' holds the default figures of `plotEffects()`, `plotForest()`, `plotSetGenes()`, `plotSets()` and
#' `plotDirections()`, so these draw without Python. Other figures need it.
#'
#' @param result A `PydesEnrichment`.
#' @param sets How many sets to show, 15 by default; or their names.
#' @param maxQ The largest q-value that is marked. By default it is 0.05, and `plotEffects()` and
#'   `plotForest()` mark every direction of [byStudy()].
#' @param name A set's name. `plotForest()` and `plotTrend()` also take a gene's. By default, the first
#'   finding.
#' @param maxGenes The most genes to show.
#' @param values `"z"` or `"effects"`.
#' @param x,y For `plotStudyPair()`, the names of two studies; by default, the two that agree least. For
#'   `plotTrend()`, `x` is each study's time or dose, as in `c("day 2" = 2, "day 4" = 4)`.
#' @param by The condition of each study, or the group of each sample: by name, or else in order.
#'   Without it, `plotTrend()` puts studies that share an `x` on different lines by their names.
#' @param xLabel What `x` is, such as `"Day"`.
#' @param study,studies The studies to show. By default `plotVolcano()` shows the first.
#' @param highlight The name of a set whose genes to mark.
#' @param sampleScores A samples x sets matrix or data frame.
#' @param ... `file`, a `.pdf`, `.svg`, `.eps`, `.png` or `.tiff` path to write instead of drawing, with its
#'   `width` and `height` in inches (7 and 5).
#' @return A `ggplot`; invisibly, if `file` is given.
#' @examples
#' hours <- list(early = c("hour", 12, 0), peak = c("hour", 60, 0), late = c("hour", 108, 0))
#' scores <- scoreStudies(influenza(), hours, study = "condition", pair = "subject")
#' result <- enrichSets(scores, "hallmark")
#' plotEffects(result, 8) + ggplot2::facet_grid(verdict ~ ., scales = "free_y", space = "free_y")
#' plotForest(result, "IFI27") + ggplot2::labs(title = "An interferon-induced gene")
#' plotTrend(result, "IFI27", x = rep(c(12, 60, 108), 2), by = sub(":.*", "", colnames(scores)))
#' @export
plotEffects <- function(result, sets = NULL, maxQ = NULL, ...) plotWith("effects", ...)

#' @rdname plotEffects
#' @export
plotForest <- function(result, name = NULL, maxQ = NULL, ...) plotWith("forest", ...)

#' @rdname plotEffects
#' @export
plotTrend <- function(result, name, x, by = NULL, xLabel = NULL, ...) plotWith("trend", ...)

#' @rdname plotEffects
#' @export
plotSetGenes <- function(result, name = NULL, maxGenes = NULL, values = NULL, ...) {
    plotWith("set_heatmap", ...)
}

#' @rdname plotEffects
#' @export
plotVolcano <- function(result, study = NULL, highlight = NULL, ...) plotWith("volcano", ...)

#' @rdname plotEffects
#' @export
plotSamples <- function(sampleScores, name, by = NULL, ...) {
    drawFigure(callWith("pl.samples", list(result = sampleScores, name = name, by = by)), ...)
}

#' @rdname plotEffects
#' @export
plotSets <- function(result, sets = NULL, maxQ = NULL, ...) plotWith("top_sets", ...)

#' @rdname plotEffects
#' @export
plotDirections <- function(result, sets = NULL, maxQ = NULL, ...) plotWith("directions", ...)

#' @rdname plotEffects
#' @export
plotStudyPair <- function(result, x = NULL, y = NULL, highlight = NULL, ...) plotWith("study_pair", ...)

#' @rdname plotEffects
#' @export
plotAgreement <- function(result, ...) plotWith("agreement", ...)

#' @rdname plotEffects
#' @export
plotHistograms <- function(result, studies = NULL, ...) plotWith("z_histograms", ...)

#' @rdname plotEffects
#' @export
plotPvalues <- function(result, maxQ = NULL, ...) plotWith("qq", ...)

#' Plot modules and processes
#'
#' | Function | Shows |
#' |---|---|
#' | `plotModules()` | a heat map by module, with the tree of the hierarchical method |
#' | `plotModuleProfiles()` | each module's profile, with the relevance of the partial method |
#' | `plotActivities()` | each process's activity in each experiment |
#' | `plotBIC()` | how the number of modules or processes was chosen |
#'
#' @param result A `PydesModules` or a `PydesProcesses`.
#' @param names The modules to show.
#' @param samples,x,by A data frame with a row for each experiment, and the names of two of its columns: one
#'   to draw the profiles against, such as time, and one that gives a line for each of its values.
#' @param geneSets Gene sets as for [enrichSets()], of which the best labels each module.
#' @inheritParams plotEffects
#' @return A `ggplot`; invisibly, if `file` is given.
#' @examples
#' ratios <- logRatios(influenza(), c("hour", 93, 0), pair = "subject")
#' plotModules(clusterProfiles(ratios[1:500, ], method = "hierarchical"))
#' @export
plotModules <- function(result, ...) plotWith("module_heatmap", ...)

#' @rdname plotModules
#' @export
plotModuleProfiles <- function(
    result, names = NULL, samples = NULL, x = NULL, by = NULL, geneSets = NULL, ...
) {
    plotWith("module_profiles", ...)
}

#' @rdname plotModules
#' @export
plotActivities <- function(result, ...) plotWith("activities", ...)

#' @rdname plotModules
#' @export
plotBIC <- function(result, ...) plotWith("bic", ...)

# Draws the core's figure of this name, with the calling function's arguments. A result holds its main ones.
plotWith <- function(name, ...) {
    arguments <- argumentsOf(parent.frame())
    isPlain <- sum(!vapply(arguments, is.null, logical(1))) == 1
    held <- part(arguments$result, "figures")[[name]]
    drawFigure((if (isPlain) held) %||% callWith(paste0("pl.", name), arguments), ...)
}
