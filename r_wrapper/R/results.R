#' Result objects
#'
#' The verbs return S4 objects that hold only plain R data. They survive [saveRDS()], and print and
#' answer their accessors without Python. `pydes.load()` opens such a file in Python.
#'
#' | Class | From | Accessors |
#' |---|---|---|
#' | `PydesScores` | [scoreStudies()], [readResults()] | [zScores()] |
#' | `PydesEnrichment` | [enrichSets()] | [setResults()] |
#' | `PydesModules` | [clusterProfiles()], [discordancePatterns()] | [moduleLabels()] |
#' | `PydesProcesses` | [decomposeProfiles()] | [processActivities()] |
#'
#' @param object A result.
#' @return `resultNotes()` returns a `DataFrame` of everything that was dropped, merged, transformed or
#'   assumed, warnings first. `resultOptions()` returns the arguments and the seed, by their Python names.
#' @examples
#' scores <- scoreStudies(influenza(), c("hour", 93, 0), study = "condition", pair = "subject")
#' scores
#' resultNotes(scores)
#' @name PydesResult
#' @aliases PydesResult-class PydesScores-class PydesEnrichment-class PydesModules-class PydesProcesses-class
#'   PydesResult-methods
#' @exportClass PydesResult PydesScores PydesEnrichment PydesModules PydesProcesses
NULL

setOldClass("pydesRecord")
setClass("PydesResult", representation("VIRTUAL", record = "pydesRecord", views = "list"))
setClass("PydesScores", contains = "PydesResult")
setClass("PydesEnrichment", contains = "PydesResult")
setClass("PydesModules", contains = "PydesResult")
setClass("PydesProcesses", contains = "PydesResult")

resultClasses <- c(
    scores = "PydesScores", enrichment = "PydesEnrichment",
    modules = "PydesModules", processes = "PydesProcesses"
)

#' @rdname PydesResult
#' @export
setMethod("show", "PydesResult", function(object) writeLines(part(object, "summary")))

#' @rdname PydesResult
#' @export
resultNotes <- function(object) asDataFrame(part(object, "notes"))

#' @rdname PydesResult
#' @export
resultOptions <- function(object) part(object, "options")

madeBy <- c(
    PydesResult = "a result of pydes", PydesScores = "scores from scoreStudies() or readResults()",
    PydesEnrichment = "the result of enrichSets()", PydesModules = "modules from clusterProfiles()",
    PydesProcesses = "processes from decomposeProfiles()"
)

requireResult <- function(object, classes = "PydesResult") {
    if (!any(vapply(classes, is, logical(1), object = object))) {
        given <- if (is(object, "PydesResult")) madeBy[[class(object)]] else paste("an R", class(object)[1])
        refuse("This needs ", paste(madeBy[classes], collapse = ", or "), ". It was given ", given, ".")
    }
}

part <- function(object, name, classes = "PydesResult") {
    requireResult(object, classes)
    object <- inTodaysFormat(object)
    c(object@record$tables, object@views)[[name]]
}

formatVersion <- 3L

# Only the core can work out what an earlier format lacks. Without Python, a result shows what it holds.
inTodaysFormat <- function(object) {
    if (object@record$formatVersion >= formatVersion) {
        return(object)
    }
    if (!identical(loaded$saved, object@record)) {
        reopened <- tryCatch(callWith("reopen", list(result = object)), pydesSetupError = \(error) NULL)
        list2env(list(saved = object@record, reopened = reopened), loaded)
    }
    if (!is.null(loaded$reopened)) {
        object@record <- loaded$reopened@record
        object@views[names(loaded$reopened@views)] <- loaded$reopened@views
    }
    object
}
