#' The gene sets that come with pydes
#'
#' [enrichSets()] and [overlapSets()] take these collections by name, and translate the data's identifiers to
#' match them. [collections()] gives the release and licence of those that a result used.
#'
#' @param name `"hallmark"`, `"reactome"`, `"wikipathways"`, `"progeny"`, or `"go"` for biological processes.
#'   Or your own sets: a file, a data frame or a named list.
#' @param species `"human"`, unless you choose `"mouse"`.
#' @param joinHalves `TRUE` makes one signed set, `NAME`, of each pair `NAME_UP` and `NAME_DN`.
#' @return A named list. A plain set is its genes, and a weighted set is its weights, named after the genes.
#' @examples
#' head(geneSets("hallmark")$HALLMARK_HYPOXIA)
#' head(geneSets("progeny")$Hypoxia)
#' @export
geneSets <- function(name, species = NULL, joinHalves = NULL) {
    lapply(callWith("gene_sets", list(geneSets = name, species = species, joinHalves = joinHalves)), unlist)
}
