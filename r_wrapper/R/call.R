# Runs one call in the core, and raises what happens there as R conditions.

callCore <- function(name, arguments = list()) {
    packed <- pack(arguments)
    job <- core()$Job(name, packed)
    on.exit(job$close())
    repeat {
        event <- job$next_event()
        if (is.null(event)) {
            Sys.sleep(0) # R notices an interrupt here
            next
        }
        value <- unpack(event$value)
        switch(event$event,
            result = return(value),
            progress = reportProgress(value),
            warning = warning(condition(value, c("pydesWarning", "warning"))),
            refusal = refuse(value),
            unready = notSetUp(value),
            failure = fail(value, ". pydesDoctor() checks the set-up.", traceback = unpack(event$traceback))
        )
    }
}

# A knitted document would keep these lines for good.
reportProgress <- function(line) {
    if (!isTRUE(getOption("knitr.in.progress"))) {
        message(condition(paste0(line, "\n"), c("pydesProgress", "message")))
    }
}

# Calls a verb with the calling function's arguments. One that is NULL is left to the core's default.
callVerb <- function(name, ...) {
    arguments <- argumentsOf(parent.frame())
    callWith(name, arguments, ...)
}

argumentsOf <- function(frame) lapply(stats::setNames(nm = ls(frame)), get, envir = frame)

callWith <- function(name, arguments, asTable = asDataFrame) {
    if ("seed" %in% names(arguments) && is.null(arguments[["seed"]])) {
        arguments$seed <- sample.int(.Machine$integer.max, 1)
    }
    arguments$idMap <- annotationNamed(arguments[["idMap"]])
    # Single cells need counts. Given every assay, the core can say which one holds them.
    everyAssay <- !is.null(arguments[["replicate"]])
    arguments <- lapply(arguments, portable, arguments[["assay"]], everyAssay)
    returned <- callCore(name, stats::setNames(arguments, pythonNames(names(arguments))))
    if (!is.null(returned$record)) {
        new(resultClasses[[returned$record$kind]], record = returned$record, views = returned$views)
    } else if (!is.null(returned$table)) {
        asTable(returned$table, withDataFrames(returned$about))
    } else {
        returned$plain
    }
}

# An annotation package, such as "hgu133plus2.db", holds an object of its own name.
annotationNamed <- function(idMap) {
    isPackage <- is.character(idMap) && length(idMap) == 1 && isTRUE(endsWith(idMap, ".db"))
    if (isPackage && requireNamespace(idMap, quietly = TRUE)) getExportedValue(idMap, idMap) else idMap
}

pythonNames <- function(names) {
    renamed <- c(assay = "layer", seed = "rng")[names]
    unname(ifelse(is.na(renamed), gsub("([A-Z])", "_\\L\\1", names, perl = TRUE), renamed))
}

condition <- function(message, class, ...) {
    structure(list(message = message, call = NULL, ...), class = c(class, "condition"))
}

refuse <- function(...) {
    stop(condition(paste0(...), c("pydesInputError", "pydesError", "error")))
}

fail <- function(..., traceback = NULL) {
    stop(condition(paste0(...), c("pydesError", "error"), traceback = traceback))
}
