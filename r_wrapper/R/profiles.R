#' Group genes by their profiles
#'
#' `clusterProfiles()` puts each gene in one module. Missing values are allowed. Constant and mostly missing
#' genes stay unassigned, and are named in the notes.
#'
#' @param profiles A genes x experiments matrix such as [logRatios()] returns, a container, a path, or a
#'   `PydesScores`, whose effects are used.
#' @param method `"hierarchical"`; `"mixture"`, of spherical normals, the default; `"partial"`, in which a
#'   module need hold in only some experiments; or `"dirichlet"`, a Dirichlet-process mixture.
#' @param k The number of modules or processes, or several to choose from. By default it comes from the
#'   data. For the Dirichlet method it is an upper bound.
#' @param standardize Give each profile mean 0 and standard deviation 1 first. By default `clusterProfiles()`
#'   does so, except for the partial method.
#' @param axis What to cluster: `"genes"` or `"experiments"`.
#' @param linkage,distance For the hierarchical method, as R or SciPy names them: `"ward.D2"`, `"pearson"`,
#'   `"manhattan"` and so on. By default, average linkage on correlation.
#' @param restarts How many starts a mixture tries.
#' @inheritParams scoreStudies
#' @return `clusterProfiles()` returns a `PydesModules`. See [moduleLabels()].
#' @examples
#' ratios <- logRatios(influenza(), c("hour", 93, 0), pair = "subject")
#' clusterProfiles(ratios[1:500, ], k = 4)
#' @export
setGeneric("clusterProfiles", signature = "profiles", function(
    profiles, method = NULL, k = NULL, standardize = NULL, axis = NULL, linkage = NULL,
    distance = NULL, restarts = NULL, assay = NULL, seed = NULL, nJobs = NULL, scale = NULL
) {
    modules <- callVerb("cluster")
    modules@views$given <- dim(profiles)
    modules
})

#' @section Profiles from pairs:
#' `logRatios()` returns a genes x pairs matrix of log2 ratios of test to reference, ready to be clustered.
#' Its attribute `notes` says what was dropped or assumed.
#' @rdname clusterProfiles
#' @export
setGeneric("logRatios", signature = "data", function(
    data, contrast, pair = NULL, samples = NULL, study = NULL, replicate = NULL, minCells = NULL,
    assay = NULL, geneId = NULL, idMap = NULL, scale = NULL, minCount = NULL, nJobs = NULL
) {
    callVerb("log_ratios", asTable = asNotedMatrix)
})

#' @section Latent processes:
#' `decomposeProfiles()` explains each gene as a baseline plus its own subset of a few processes. A gene may
#' use several processes, or none. It returns a `PydesProcesses`: see [processActivities()].
#' @param sparse Let each gene choose its processes. `FALSE` gives the singular value decomposition.
#' @examples
#' decomposeProfiles(ratios[1:500, ], k = 3)
#' @rdname clusterProfiles
#' @export
setGeneric("decomposeProfiles", signature = "profiles", function(
    profiles, k = NULL, sparse = NULL, standardize = NULL, assay = NULL, seed = NULL, scale = NULL
) {
    callVerb("decompose")
})

#' @section Patterns of disagreement:
#' `discordancePatterns()` clusters an enrichment's discordant genes by their profile across studies. It
#' returns a `PydesModules`, and the column `pattern` of [moduleResults()] describes each module.
#' @param result A `PydesEnrichment`.
#' @param maxFdr Genes with an `fdr` up to this are clustered.
#' @examples
#' z <- matrix(rnorm(3000), 1000, dimnames = list(paste0("g", 1:1000), c("A", "B", "C")))
#' z[1:40, ] <- z[1:40, ] + rbind(c(6, -6, 0), c(0, 6, -6))[rep(1:2, 20), ]
#' discordancePatterns(enrichSets(z, list(planted = rownames(z)[1:40])), k = 2)
#' @rdname clusterProfiles
#' @export
discordancePatterns <- function(result, maxFdr = NULL, k = NULL, seed = NULL) {
    requireResult(result, "PydesEnrichment")
    callVerb("patterns")
}

#' The parts of modules and processes
#'
#' These functions take apart what [clusterProfiles()] and [decomposeProfiles()] return.
#'
#' @param object,result A `PydesModules` or a `PydesProcesses`.
#' @return
#' | Function | Returns |
#' |---|---|
#' | `moduleLabels()` | a factor named by gene, with `NA` for unassigned |
#' | `moduleResults()` | a `DataFrame` by module: its size, coherence and pattern |
#' | `moduleMembership()` | a genes x modules matrix of probabilities |
#' | `moduleCenters()` | a modules x experiments matrix |
#' | `moduleRelevance()` | the same, for how far each experiment defines a module; `NULL` unless `"partial"` |
#' | `processActivities()` | a processes x experiments matrix |
#' | `processLoadings()` | a genes x processes matrix, with 0 where a gene does not use a process |
#' | `processBaseline()` | a vector named by gene |
#' | `processResults()` | a `DataFrame` by process: its numbers of genes, and its share of the variance |
#' | `bicResults()` | a `DataFrame` by `k`, in which a lower `bic` is better; `NULL` if the method has none |
#' @examples
#' ratios <- logRatios(influenza(), c("hour", 93, 0), pair = "subject")
#' donors <- clusterProfiles(ratios, method = "hierarchical", axis = "experiments", k = 2)
#' moduleLabels(donors)
#' @export
moduleLabels <- function(object) {
    labels <- part(object, "labels", "PydesModules")
    stats::setNames(factor(labels$module, attr(part(object, "modules"), "rows")), attr(labels, "rows"))
}

#' @rdname moduleLabels
#' @export
moduleResults <- function(object) asDataFrame(part(object, "modules", "PydesModules"))

#' @rdname moduleLabels
#' @export
moduleMembership <- function(object) {
    probabilities <- asMatrix(part(object, "membership", "PydesModules"))
    if (!is.null(probabilities)) {
        return(probabilities)
    }
    labels <- moduleLabels(object)
    isMember <- function(module) as.numeric(labels %in% module)
    `rownames<-`(vapply(levels(labels), isMember, numeric(length(labels))), names(labels))
}

#' @rdname moduleLabels
#' @export
moduleCenters <- function(object) asMatrix(part(object, "centers", "PydesModules"))

#' @rdname moduleLabels
#' @export
moduleRelevance <- function(object) asMatrix(part(object, "relevance", "PydesModules"))

#' @examples
#' head(processLoadings(decomposeProfiles(ratios[1:500, ], k = 3)))
#' @rdname moduleLabels
#' @export
processActivities <- function(object) asMatrix(part(object, "activities", "PydesProcesses"))

#' @rdname moduleLabels
#' @export
processLoadings <- function(object) asMatrix(part(object, "loadings", "PydesProcesses"))

#' @rdname moduleLabels
#' @export
processBaseline <- function(object) asMatrix(part(object, "baseline", "PydesProcesses"))[, 1]

#' @rdname moduleLabels
#' @export
processResults <- function(object) asDataFrame(part(object, "processes", "PydesProcesses"))

#' @section As gene sets:
#' `asGeneSets()` returns a `CharacterList`, in which a process gives one set for each sign. The list
#' remembers its origin, so [enrichSets()] refuses to test it on the same samples. `overlapSets()` finds the
#' known sets that each one over-represents. It returns a long `DataFrame` of hypergeometric tests.
#' @inheritParams enrichSets
#' @examples
#' modules <- clusterProfiles(ratios, k = 3:4)
#' bicResults(modules)
#' lengths(asGeneSets(modules))
#' overlapSets(modules, geneOntology())
#' @rdname moduleLabels
#' @export
overlapSets <- function(result, geneSets, minSize = NULL, maxSize = NULL) {
    requireResult(result, c("PydesModules", "PydesProcesses"))
    callVerb("overlap")
}

#' @rdname moduleLabels
#' @export
asGeneSets <- function(result) {
    members <- part(result, "sets", c("PydesModules", "PydesProcesses"))
    if (is.null(members)) {
        refuse("These modules are clusters of experiments, so they make no gene sets.")
    }
    sets <- IRanges::CharacterList(members)
    S4Vectors::metadata(sets)$foundIn <- result@record
    sets
}

#' @rdname moduleLabels
#' @export
bicResults <- function(object) asDataFrame(part(object, "bic", c("PydesModules", "PydesProcesses")))

#' @section The tree:
#' `as.hclust()` returns the tree of `method = "hierarchical"`. Leaf `i` is row `i` of the matrix that was
#' clustered, so the tree can be given to a heat map of that matrix. Rows that could not be clustered, such as
#' constant genes, form one branch that joins last.
#' @param x A `PydesModules`.
#' @param ... Not used.
#' @examples
#' tree <- as.hclust(clusterProfiles(ratios[1:100, ], "hierarchical"))
#' heatmap(ratios[1:100, ], Rowv = as.dendrogram(tree))
#' @importFrom stats as.hclust
#' @rdname moduleLabels
#' @export
as.hclust.PydesModules <- function(x, ...) {
    tree <- part(x, "tree", "PydesModules") %||% refuse("Only method = \"hierarchical\" makes a tree.")
    rows <- names(moduleLabels(x))
    options <- resultOptions(x)
    given <- part(x, "given")[if (options$axis == "genes") 1 else 2]
    if (isTRUE(given != length(rows))) {
        refuse(
            "The tree has ", length(rows), " leaves for the ", given, " ", options$axis, " that were given: ",
            "repeated or missing names were merged or dropped. Use make.unique(), and cluster again."
        )
    }
    rowOfLeaf <- match(tree$labels, rows)
    merge <- matrix(tree$merge, ncol = 2)
    merge[merge < 0] <- -rowOfLeaf[-merge[merge < 0]]
    tree <- list(merge = merge, height = tree$height, order = rowOfLeaf[tree$order], labels = rows)
    tree <- withBranch(tree, setdiff(seq_along(rows), rowOfLeaf))
    structure(c(tree, method = options$linkage, dist.method = options$distance), class = "hclust")
}

# Joins the leaves to each other, and then to the tree, all at the height of its root.
withBranch <- function(tree, leaves) {
    if (length(leaves) == 0) {
        return(tree)
    }
    root <- nrow(tree$merge)
    branches <- c(-leaves[1], root + seq_along(leaves[-1])) # the branch, as it grows leaf by leaf
    last <- length(branches)
    tree$merge <- rbind(tree$merge, cbind(branches[-last], -leaves[-1]), c(root, branches[last]))
    tree$height <- c(tree$height, rep(max(tree$height), length(leaves)))
    tree$order <- c(tree$order, leaves)
    tree
}
