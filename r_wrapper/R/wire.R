# Objects cross to Python and back as nested lists of raw bytes, which every version of reticulate carries
# unchanged. The other end is pydes/r/entry/wire.py.

pack <- function(x) {
    type <- typeof(x)
    if (!type %in% c("logical", "integer", "double", "character", "raw", "list", "S4")) {
        return(list(type = type))
    }
    packed <- list(type = type, attributes = lapply(attributes(x), pack))
    if (type == "S4") {
        return(packed)
    }
    attributes(x) <- NULL
    data <- switch(type, character = packText(x), raw = list(data = x), list = packList(x), packNumbers(x))
    replace(packed, names(data), data)
}

packNumbers <- function(x, most = 2^27) {
    if (length(x) <= most) {
        return(list(data = list(writeBin(x, raw()))))
    }
    # writeBin() takes less than 2 GB at a time.
    starts <- seq(1, length(x), by = most)
    list(data = lapply(starts, function(start) writeBin(x[start:min(start + most - 1, length(x))], raw())))
}

packText <- function(x) {
    if (!l10n_info()[["UTF-8"]] && length(x) > 0) {
        Encoding(x)[Encoding(x) == "unknown" & validUTF8(x)] <- "UTF-8"
    }
    list(data = writeBin(enc2utf8(x), raw(), useBytes = TRUE), missing = writeBin(which(is.na(x)), raw()))
}

packList <- function(x) {
    isPlainText <- function(element) is.character(element) && is.null(attributes(element))
    if (length(x) == 0 || !all(vapply(x, isPlainText, logical(1)))) {
        return(list(data = lapply(x, pack)))
    }
    # Thousands of gene sets would be slow to send one by one.
    c(list(type = "characters", lengths = writeBin(lengths(x), raw())), packText(unlist(x)))
}

unpack <- function(packed) {
    x <- switch(packed$type,
        "NULL" = NULL,
        raw = packed$data,
        list = lapply(packed$data, unpack),
        character = unpackText(packed),
        readBin(packed$data, packed$type, packed$length)
    )
    if (!is.null(packed$attributes)) {
        attributes(x) <- lapply(packed$attributes, unpack)
    }
    x
}

unpackText <- function(packed) {
    x <- readBin(packed$data, "character", packed$length)
    Encoding(x) <- "UTF-8"
    x[unlist(packed$missing)] <- NA
    x
}
