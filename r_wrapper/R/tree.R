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
