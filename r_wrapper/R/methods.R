#' @include results.R
NULL

#' @section R's own verbs:
#' A result stands for its main table. `dim()`, `names()`, `head()`, `subset()`, `[`, `[[`, `$` and
#' `as.data.frame()` work on that table, and `colnames<-` renames its columns.
#'
#' | Class | Main table | `plot()` |
#' |---|---|---|
#' | `PydesEnrichment` | [setResults()] | [plotEffects()] |
#' | `PydesModules` | each gene's module and its probability | [plotModules()] |
#' | `PydesProcesses` | each gene's loadings | [plotActivities()] |
#' | `PydesScores` | [zScores()] | each study's z-scores, as a histogram |
#'
#' The columns of scores are studies. So `x[, j]` and `x[j]` return the scores of some studies, and
#' `colnames<-` renames the studies. `as.data.frame()` and `subset()` give a row for each gene and study, with
#' its `z`, `effect` and `error`. `summary()` prints a result with its notes.
#'
#' @param x A result.
#' @param i,j Rows and columns, by name, position or condition.
#' @param name A column's name.
#' @param value The new names.
#' @param row.names,optional Not used.
#' @param ... Passed on to the table's method, or to the plot.
#' @examples
#' scores[, "symptomatic"]
#' result <- enrichSets(scores, "hallmark")
#' subset(result, verdict != "", c(n_genes, verdict))
#' summary(result)
#' @rdname PydesResult
#' @export
dim.PydesResult <- function(x) dim(mainTable(x))

mainTable <- function(x) {
    table <- switch(x@record$kind,
        scores = zScores(x),
        enrichment = setResults(x),
        modules = withUnassigned(asDataFrame(part(x, "labels")), moduleLabels(x)),
        processes = asDataFrame(part(x, "loadings"))
    )
    `colnames<-`(table, part(x, "columnNames") %||% colnames(table))
}

withUnassigned <- function(table, labels) {
    table$module <- unname(labels)
    table
}

#' @rdname PydesResult
#' @export
dimnames.PydesResult <- function(x) dimnames(mainTable(x))

#' @rdname PydesResult
#' @export
`dimnames<-.PydesResult` <- function(x, value) { # nolint: object_name_linter.
    if (!identical(value[[1]], rownames(x))) {
        refuse("The rows of a result keep their names. To translate genes, give idMap when you score them.")
    }
    names <- as.character(value[[2]])
    if (length(names) != ncol(x) || anyNA(names) || anyDuplicated(names) || !all(nzchar(names))) {
        refuse("Give each of the ", ncol(x), " columns a name of its own.")
    }
    if (is(x, "PydesScores")) {
        return(callWith("rename", list(result = x, studies = names)))
    }
    x@views$columnNames <- names
    x
}

#' @rdname PydesResult
#' @export
names.PydesResult <- function(x) colnames(x)

#' @rdname PydesResult
#' @export
`names<-.PydesResult` <- function(x, value) `colnames<-`(x, value) # nolint: object_name_linter.

#' @rdname PydesResult
#' @export
subset.PydesResult <- function(x, ...) {
    # The condition may name the caller's variables, so the call is made again from there.
    call <- match.call()
    call[[1]] <- quote(base::subset)
    call$x <- as.data.frame(x)
    eval(call, parent.frame())
}

#' @rdname PydesResult
#' @importFrom utils head
#' @export
head.PydesResult <- function(x, ...) S4Vectors::head(mainTable(x), ...)

#' @rdname PydesResult
#' @importFrom utils tail
#' @export
tail.PydesResult <- function(x, ...) S4Vectors::tail(mainTable(x), ...)

#' @rdname PydesResult
#' @export
`$.PydesResult` <- function(x, name) x[[name]] # nolint: object_name_linter.

#' @rdname PydesResult
#' @export
`[[.PydesResult` <- function(x, ...) S4Vectors::DataFrame(mainTable(x), check.names = FALSE)[[...]]

#' @rdname PydesResult
#' @export
`[.PydesResult` <- function(x, ...) mainTable(x)[...]

#' @rdname PydesResult
#' @export
`[.PydesScores` <- function(x, i, j, ...) {
    if (nargs() == 2 && !missing(i)) {
        return(x[, i])
    }
    if (!missing(i)) {
        refuse("Only studies can be selected, as in scores[, 1:2]. For some genes, use zScores(scores)[i, ].")
    }
    if (missing(j)) {
        return(x)
    }
    studies <- if (is.character(j) || is.factor(j)) as.character(j) else colnames(x)[j]
    if (anyNA(studies)) {
        refuse("There are ", ncol(x), " studies to select from: ", toString(colnames(x)), ".")
    }
    callWith("select", list(result = x, studies = studies))
}

#' @rdname PydesResult
#' @export
as.data.frame.PydesResult <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
    plainFrame(mainTable(x))
}

#' @rdname PydesResult
#' @export
as.data.frame.PydesScores <- function(x, row.names = NULL, optional = FALSE, ...) { # nolint
    cbind(longFrame(zScores(x), "gene", "z"), effect = c(effectSizes(x)), error = c(standardErrors(x)))
}

#' @rdname PydesResult
#' @export
as.matrix.PydesScores <- function(x, ...) zScores(x)

#' @rdname PydesResult
#' @export
summary.PydesResult <- function(object, ...) {
    show(object)
    if (length(remarks <- part(object, "remarks")) > 0) {
        writeLines(c("", "Notes:", strwrap(remarks, indent = 2, exdent = 4)))
    }
    invisible(object)
}

#' @rdname PydesResult
#' @export
plot.PydesResult <- function(x, ...) {
    switch(x@record$kind,
        scores = plotHistograms(x, ...),
        enrichment = if (is.null(byStudy(x))) plotSets(x, ...) else plotEffects(x, ...),
        modules = plotModules(x, ...),
        processes = plotActivities(x, ...)
    )
}

plainFrame <- function(table) `rownames<-`(list2DF(as.list(table), nrow(table)), rownames(table))

# A matrix with a column for each study, as a row for each of its values.
longFrame <- function(values, key, name) {
    studies <- factor(colnames(values), colnames(values))
    long <- data.frame(rownames(values)[row(values)], studies[col(values)], c(values))
    stats::setNames(long, c(key, "study", name))
}
