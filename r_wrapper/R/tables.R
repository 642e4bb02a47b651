# A table from the core is a list of columns. Its row names are in the attribute `rows`, and what they name,
# such as "set", comes first in the attribute `axes`.

# The row names are a column too, since tibbles and joins drop them.
asDataFrame <- function(table, about = list()) {
    frame <- asLongDataFrame(table)
    if (!is.null(frame)) {
        rownames(frame) <- attr(table, "rows")
        S4Vectors::metadata(frame) <- about
    }
    frame
}

asLongDataFrame <- function(table) {
    if (is.null(table)) {
        return(NULL)
    }
    columns <- c(table)
    key <- attr(table, "axes")[1]
    if (!is.null(attr(table, "rows")) && !is.na(key) && !key %in% names(columns)) {
        columns <- c(stats::setNames(list(attr(table, "rows")), key), columns)
    }
    frame <- S4Vectors::DataFrame(list2DF(unname(columns)), check.names = FALSE)
    names(frame) <- names(columns)
    S4Vectors::mcols(frame) <- S4Vectors::DataFrame(description = describeColumns(names(frame)))
    frame
}

asMatrix <- function(table) {
    if (is.null(table)) {
        return(NULL)
    }
    rows <- attr(table, "rows")
    values <- as.numeric(unlist(table, use.names = FALSE))
    matrix(values, length(rows), length(table), dimnames = list(rows, names(table)))
}

asNotedMatrix <- function(table, about) structure(asMatrix(table), notes = about$notes)

withDataFrames <- function(parts) {
    lapply(parts, function(x) if (is.null(attr(x, "axes"))) x else asDataFrame(x))
}

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x # nolint: object_name_linter.
