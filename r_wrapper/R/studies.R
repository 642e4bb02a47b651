#' Combine and pool studies
#'
#' Studies that share donors or samples stay correlated through each of these steps, and through
#' `scores[, c("A", "B")]`, which selects studies.
#'
#' @param ... `PydesScores`, from samples or from tables. One that is given a name lends it to its studies.
#' @param scores A `PydesScores`.
#' @param groups A named list of the studies in each group.
#' @param minStudies How many studies must agree for a gene to be consistent. By default, most of them.
#' @param center `FALSE` takes a shift of all of a study's genes as real.
#' @param independent `TRUE` states that no two result tables share a sample.
#' @inheritParams scoreStudies
#' @return `combineScores()` and `cbind()` return the scores side by side, and `poolStudies()` scores with one
#'   study for each group. `metaAnalysis()` returns a `DataFrame` by gene, with the columns of [overall()].
#' @examples
#' flu <- influenza()
#' flu$group <- paste(flu$condition, flu$sex)
#' scores <- scoreStudies(flu, c("hour", 93, 0), study = "group", pair = "subject")
#' combineScores(scores[, 1], scores[, 3:4])
#' poolStudies(scores, split(colnames(scores), sub(".* ", "", colnames(scores))))
#' metaAnalysis(scores)["IFI27", ]
#' @export
combineScores <- function(..., idMap = NULL) {
    parts <- list(...)
    lapply(parts, requireResult, "PydesScores")
    callWith("combine", list(parts = parts, idMap = idMap))
}

#' @rdname combineScores
#' @export
cbind.PydesScores <- function(...) combineScores(...)

#' @rdname combineScores
#' @export
poolStudies <- function(scores, groups) {
    requireResult(scores, "PydesScores")
    callWith("pool", list(result = scores, groups = groups))
}

#' @rdname combineScores
#' @export
metaAnalysis <- function(scores, minStudies = NULL, center = NULL, independent = NULL) {
    requireResult(scores, "PydesScores")
    options <- list(minStudies = minStudies, center = center, independent = independent)
    callWith("meta_analysis", c(list(result = scores), options))
}
