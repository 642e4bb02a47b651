#' @include results.R
NULL

# Reduces an input to the plain parts that the core reads.
setGeneric("portable", signature = "x", function(x, assay = NULL, everyAssay = FALSE) {
    standardGeneric("portable")
})

setMethod("portable", "ANY", function(x, assay, everyAssay) {
    if (is(x, "GeneSetCollection")) {
        GSEABase::geneIds(x)
    } else if (is.list(x) && !is.object(x) && !all(vapply(x, is.atomic, logical(1)))) {
        lapply(x, portable, assay, everyAssay)
    } else {
        plain(x)
    }
})

# As in model.matrix(), a variable that the data lack is looked up where the formula was written.
setMethod("portable", "formula", function(x, assay, everyAssay) {
    found <- mget(all.vars(x), environment(x) %||% emptyenv(), ifnotfound = list(NULL), inherits = TRUE)
    structure(plain(x), variables = Filter(function(values) is.atomic(values) && length(values) > 1, found))
})

setMethod("portable", "PydesResult", function(x, assay, everyAssay) x@record)

setMethod("portable", "SummarizedExperiment", function(x, assay, everyAssay) {
    assays <- as.list(SummarizedExperiment::assays(x, withDimnames = FALSE))
    metadata <- S4Vectors::metadata(x)
    # muscat's pseudobulk has an assay for each cell type.
    isByType <- is.null(assay) && length(metadata[["agg_pars"]][["by"]]) == 2
    experiment(
        if (isByType) assays else chooseAssays(assays, assay, everyAssay), dimnames(x),
        SummarizedExperiment::rowData(x, use.names = FALSE), SummarizedExperiment::colData(x),
        design = plain(attr(x, "design")), cellCounts = attr(x, "int_colData")[["n_cells"]],
        metadata = metadata[names(metadata) %in% c("agg_pars", "countsFromAbundance")]
    )
})

setMethod("portable", "eSet", function(x, assay, everyAssay) {
    assays <- as.list(Biobase::assayData(x))
    assays <- assays[order(names(assays) != "exprs", names(assays))]
    experiment(chooseAssays(assays, assay, everyAssay), dimnames(x), Biobase::fData(x), Biobase::pData(x))
})

experiment <- function(assays, dimnames, genes, samples, ...) {
    parts <- list(assays = lapply(assays, plain), dimnames = dimnames, genes = genes, samples = samples, ...)
    structure(parts, class = "pydesExperiment")
}

plain <- function(x) {
    if (is.null(loaded$plain)) {
        loaded$plain <- source(corePath("r", "plain.R"), local = TRUE)$value
    }
    loaded$plain(x)
}

modelAssays <- c(
    "normalizationFactors", "avgTxLength", "abundance", "length", "offset", "normalizedCounts", "weights"
)

# The assays that the call does not need become NULL, which spares copying them.
chooseAssays <- function(assays, assay, everyAssay) {
    if (!is.null(assay) && !(is.character(assay) && isTRUE(assay %in% names(assays)))) {
        refuse("assay must be the name of one of the object's assays: ", toString(names(assays)), ".")
    }
    chosen <- if (is.null(assay)) 1 else match(assay, names(assays))
    if (!everyAssay || identical(names(assays)[chosen], "counts")) {
        assays[setdiff(seq_along(assays), c(chosen, which(names(assays) %in% modelAssays)))] <- list(NULL)
    }
    assays
}
