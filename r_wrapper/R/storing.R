#' Store results
#'
#' `writeResult()` writes the same folder as Python and the command line. It holds a TSV file for each table,
#' `run.json`, and for an enrichment `report.html`. If writing fails, earlier output stays whole.
#'
#' @param result A [PydesResult].
#' @param folder A path.
#' @return `writeResult()` returns the folder's path, invisibly. `loadResult()` returns the result.
#' @examples
#' scores <- scoreStudies(influenza(), c("hour", 93, 0), study = "condition", pair = "subject")
#' folder <- writeResult(scores, tempfile())
#' loadResult(folder)
#' @export
writeResult <- function(result, folder) {
    requireResult(result)
    invisible(callWith("write", list(result = result, folder = onePath(folder))))
}

#' @rdname writeResult
#' @export
loadResult <- function(folder) callWith("load", list(source = onePath(folder)))

onePath <- function(folder) {
    if (!is.character(folder) || length(folder) != 1) {
        refuse("folder must be one path.")
    }
    path.expand(folder)
}

#' @section Gene results in your own object:
#' `annotateGenes()` returns `data` with the result's columns added to its `rowData()`, `fData()` or `genes`.
#' Genes are matched as in the analysis, by row name or else by a column of the gene data. Those that the
#' result lacks get `NA`.
#' @param data A `SummarizedExperiment`, `ExpressionSet`, `DGEList` or `EList`.
#' @param prefix The start of the new columns' names. Columns of the same names are replaced.
#' @examples
#' flu <- annotateGenes(influenza(), enrichSets(scores, "hallmark"))
#' SummarizedExperiment::rowData(flu)
#' @rdname writeResult
#' @export
setGeneric("annotateGenes", signature = "data", function(data, result, prefix = "pydes") {
    standardGeneric("annotateGenes")
})

#' @rdname writeResult
#' @export
setMethod("annotateGenes", "SummarizedExperiment", function(data, result, prefix) {
    genes <- SummarizedExperiment::rowData(data)
    SummarizedExperiment::rowData(data) <- withGeneColumns(genes, result, prefix)
    data
})

#' @rdname writeResult
#' @export
setMethod("annotateGenes", "ExpressionSet", function(data, result, prefix) {
    Biobase::fData(data) <- withGeneColumns(Biobase::fData(data), result, prefix)
    data
})

# The classes of edgeR and limma are known only once those packages are loaded.
#' @rdname writeResult
#' @export
setMethod("annotateGenes", "ANY", function(data, result, prefix) {
    if (!inherits(data, c("DGEList", "EList"))) {
        refuse("data must be a SummarizedExperiment, an ExpressionSet, a DGEList or an EList.")
    }
    genes <- data$genes %||% list2DF(nrow = nrow(data))
    named <- S4Vectors::DataFrame(genes, row.names = rownames(data), check.names = FALSE)
    columns <- withGeneColumns(named, result, prefix)
    genes[names(columns)] <- as.list(columns)
    data$genes <- genes
    data
})

withGeneColumns <- function(genes, result, prefix) {
    requireResult(result, c("PydesEnrichment", "PydesModules", "PydesProcesses"))
    added <- callWith("gene_columns", list(result = result, genes = genes, prefix = prefix))
    for (name in names(added)) {
        genes[[name]] <- added[[name]]
    }
    genes
}
