#' @include results.R
NULL

# Reduces an input to the plain parts that the core reads.
setGeneric("portable", signature = "x", function(x, assay = NULL, everyAssay = FALSE) {
    standardGeneric("portable")
})

setMethod("portable", "ANY", function(x, assay, everyAssay) {
    if (is(x, "GeneSetCollection")) {
        GSEABase::geneIds(x)
    } else if (is(x, "DelayedArray")) {
        if (DelayedArray::is_sparse(x)) as(x, "dgCMatrix") else as.matrix(x)
    } else if (is.list(x) && !is.object(x) && !all(vapply(x, is.atomic, logical(1)))) {
        lapply(x, portable, assay, everyAssay)
    } else {
        x
    }
})

setMethod("portable", "PydesResult", function(x, assay, everyAssay) {
    requireResult(x)
    x@record
})

setMethod("portable", "SummarizedExperiment", function(x, assay, everyAssay) {
    assays <- as.list(SummarizedExperiment::assays(x, withDimnames = FALSE))
    experiment(
        chooseAssays(assays, assay, everyAssay), dimnames(x),
        SummarizedExperiment::rowData(x, use.names = FALSE), SummarizedExperiment::colData(x)
    )
})

setMethod("portable", "ExpressionSet", function(x, assay, everyAssay) {
    assays <- as.list(Biobase::assayData(x))[union("exprs", Biobase::assayDataElementNames(x))]
    experiment(chooseAssays(assays, assay, everyAssay), dimnames(x), Biobase::fData(x), Biobase::pData(x))
})

experiment <- function(assays, dimnames, genes, samples) {
    parts <- list(assays = lapply(assays, portable), dimnames = dimnames, genes = genes, samples = samples)
    structure(parts, class = "pydesExperiment")
}

chooseAssays <- function(assays, assay, everyAssay) {
    if (!is.null(assay) && !(is.character(assay) && isTRUE(assay %in% names(assays)))) {
        refuse("assay must be the name of one of the object's assays: ", toString(names(assays)), ".")
    }
    chosen <- if (is.null(assay)) utils::head(seq_along(assays), 1) else match(assay, names(assays))
    if (everyAssay && !identical(names(assays)[chosen], "counts")) {
        chosen <- union(chosen, seq_along(assays))
    }
    assays[chosen]
}
