#' The gene sets and example data that come with pydes
#'
#' [enrichSets()] and [overlapSets()] take these collections by name, and translate the data's identifiers to
#' match them. [collections()] gives the release and licence of those that a result used.
#'
#' @param name `"hallmark"`, `"reactome"`, `"wikipathways"`, `"progeny"`, or `"go"` for biological processes.
#'   Or your own sets: a file, a data frame or a named list.
#' @param species `"human"`, unless you choose `"mouse"`.
#' @param joinHalves `TRUE` makes one signed set, `NAME`, of each pair `NAME_UP` and `NAME_DN`.
#' @return `geneSets()` returns a named list. A plain set is its genes, and a weighted set is its weights,
#'   named after the genes.
#' @examples
#' head(geneSets("hallmark")$HALLMARK_HYPOXIA)
#' head(geneSets("progeny")$Hypoxia)
#' @export
geneSets <- function(name, species = NULL, joinHalves = NULL) {
    lapply(callWith("gene_sets", list(geneSets = name, species = species, joinHalves = joinHalves)), unlist)
}

#' @section Example data:
#' `influenza()` returns the blood of 17 volunteers at 15 times after exposure to influenza (GSE30550; Huang
#' et al. 2011). It is a `SummarizedExperiment` of log2 microarray values by gene symbol, with the columns
#' `subject`, `hour` (0 is before exposure), `condition`, `sex` and `age`. `geneOntology()` returns the
#' biological processes that these genes cover. Sources and licences are in
#' `system.file("python/pydes/datasets/data/README.md", package = "pydes")`.
#' @examples
#' table(influenza()$condition)
#' @rdname geneSets
#' @export
influenza <- function() {
    values <- as.matrix(readExample("influenza_log2.tsv.gz"))
    samples <- readExample("influenza_samples.tsv", stringsAsFactors = TRUE)
    SummarizedExperiment::SummarizedExperiment(list(log2 = values[, rownames(samples)]), colData = samples)
}

#' @rdname geneSets
#' @export
geneOntology <- function() callVerb("gene_ontology")

readExample <- function(name, ...) {
    utils::read.delim(corePath("datasets", "data", name), row.names = 1, check.names = FALSE, ...)
}
