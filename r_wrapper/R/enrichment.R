#' Test gene sets across studies
#'
#' `enrichSets()` estimates what each set does in each study. It then gives the set a verdict, such as
#' `"reverses"` or `"consistent"`, and groups related sets into [findings()]. One study is enough.
#'
#' The genes of a set share noise, and every p-value allows for it. After [scoreStudies()] that noise is
#' measured from the samples. After [readResults()] it has to be assumed.
#'
#' @param scores A `PydesScores`, or a genes x studies matrix of z-scores with `NA` for "not measured".
#' @param geneSets The names of shipped collections, as in `c("hallmark", "reactome")` (see [geneSets()]); the
#'   paths of GMT or GMX files; a named list; a `GeneSetCollection`; a data frame such as msigdbr's; or
#'   modules or processes that were found in other data. Combine kinds in a list: `list("hallmark", mine)`.
#' @param event What `qvalue` tests genes for, if not for being `"discordant"`: `"up"` or `"down"`, in every
#'   study that measured the gene; or `"concordant"`, either of those.
#' @param minEach A discordant gene is up in at least this many studies, and down in at least as many.
#' @param minSize,maxSize Limits on a set's number of measured genes.
#' @param constrain Keep the mixture's up and down components off the null. `FALSE` fits the paper's model.
#' @param independent For z-scores that come without samples: `TRUE` states that no two studies share a
#'   sample, so that anti-correlation between them is left as it is.
#' @param minEffect The least log2 fold change that counts as up or down.
#' @param minStudies How many studies must agree for a set to be `"consistent"`. By default, most of them.
#' @param correlation For scores from tables: the correlation of noise to assume between a set's genes.
#' @param center `FALSE` takes a shift of all of a study's genes as real. By default a change counts only if
#'   it also holds without that shift.
#' @inheritParams scoreStudies
#' @return `enrichSets()` returns a `PydesEnrichment`. See [findings()] and [plotEffects()].
#' @references Lai Y et al. (2017). Detecting discordance enrichment among a series of two-sample genome-wide
#'   expression data sets. *BMC Genomics*. \doi{10.1186/s12864-016-3265-2}
#' @examples
#' scores <- scoreStudies(influenza(), c("hour", 93, 0), study = "condition", pair = "subject")
#' enrichSets(scores, "hallmark")
#' @export
setGeneric("enrichSets", signature = "scores", function(
    scores, geneSets, event = NULL, minEach = NULL, minSize = NULL, maxSize = NULL, constrain = NULL,
    independent = NULL, nJobs = NULL, minEffect = NULL, minStudies = NULL, correlation = NULL,
    center = NULL
) {
    callVerb("enrich")
})

#' The tables of an enrichment result
#'
#' Start with `findings()`. The columns are the same as in Python and in the files of [writeResult()], and
#' `mcols(table)` describes them. A result of pydes 0.1.0 has no `byStudy()`, `overall()` or `collections()`,
#' which then return `NULL`.
#'
#' @param object,x A `PydesEnrichment`.
#' @param ... Not used.
#' @return
#' | Function | Returns |
#' |---|---|
#' | `findings()` | a `DataFrame` by finding: `verdict`, `pattern`, leading `genes`, and what it `rests_on` |
#' | `setResults()` | a `DataFrame` by set: `verdict`, `verdict_qvalue`, `pattern`, its finding's `group` |
#' | `verdict()` | each set's verdict, or `""` |
#' | `effects()`, `as.matrix()` | a sets x studies matrix of effects, as for `ComplexHeatmap::Heatmap()` |
#' | `byStudy()` | a long `DataFrame` by set and study: `effect`, its interval, `qvalue` and `direction` |
#' | `overall()` | a `DataFrame` by set: the pooled `effect`, `i2`, and the q-values behind the verdict |
#' | `collections()` | a `DataFrame` by source of sets: its release, licence and share of measured genes |
#' | `setMembers()` | a `CharacterList` of the genes that were tested in each set |
#' | `geneResults()` | a `DataFrame` by gene: `probability`, `fdr`, `pattern`, `n_studies` |
#' | `drivers()` | a long `DataFrame` of the genes behind each set: `set`, `gene`, `probability` |
#' | `studyResults()` | a `DataFrame` by study: `null_width`, `agreement`, and any `doubt` |
#' | `setDirections()` | a sets x studies matrix, from -1 (down) to 1 (up) |
#' | `modelFit()` | a list: `theta`, `beyond_noise`, `converged`, the `parameters` by study and more |
#' @examples
#' scores <- scoreStudies(influenza(), c("hour", 93, 0), study = "condition", pair = "subject")
#' result <- enrichSets(scores, "hallmark")
#' findings(result)
#' effects(result)[findings(result)$set, ]
#' table(verdict(result))
#' byStudy(result)
#' @export
setResults <- function(object) asDataFrame(part(object, "sets", "PydesEnrichment"))

#' @rdname setResults
#' @export
verdict <- function(object) {
    sets <- setResults(object)
    stats::setNames(sets$verdict, sets$set)
}

#' @rdname setResults
#' @export
findings <- function(object) asDataFrame(part(object, "findings", "PydesEnrichment"))

#' @rdname setResults
#' @importFrom stats effects
#' @export
effects.PydesEnrichment <- function(object, ...) {
    names <- list(setResults(object)$set, names(part(object, "scores")))
    values <- part(object, "by_study")$effect %||% NA_real_
    matrix(values, length(names[[1]]), length(names[[2]]), byrow = TRUE, dimnames = names)
}

#' @rdname setResults
#' @export
as.matrix.PydesEnrichment <- function(x, ...) effects(x)

#' @rdname setResults
#' @export
byStudy <- function(object) asLongDataFrame(part(object, "by_study", "PydesEnrichment"))

#' @rdname setResults
#' @export
overall <- function(object) asDataFrame(part(object, "overall", "PydesEnrichment"))

#' @rdname setResults
#' @export
collections <- function(object) asDataFrame(part(object, "collections", "PydesEnrichment"))

#' @rdname setResults
#' @export
setMembers <- function(object) {
    sets <- setResults(object)$set
    members <- part(object, "members")
    genes <- attr(part(object, "genes"), "rows")[members$rows]
    S4Vectors::splitAsList(genes, factor(rep(sets, members$sizes), sets))
}

#' @rdname setResults
#' @export
geneResults <- function(object) asDataFrame(part(object, "genes", "PydesEnrichment"))

#' @rdname setResults
#' @export
drivers <- function(object) asLongDataFrame(part(object, "drivers", "PydesEnrichment"))

#' @rdname setResults
#' @export
studyResults <- function(object) asDataFrame(part(object, "studies", "PydesEnrichment"))

#' @rdname setResults
#' @export
setDirections <- function(object) asMatrix(part(object, "directions", "PydesEnrichment"))

#' @rdname setResults
#' @export
modelFit <- function(object) withDataFrames(part(object, "model", "PydesEnrichment"))

#' @section Does one study carry a finding?:
#' `leaveOneOut()` repeats the whole analysis without each study in turn. It returns a sets x studies matrix
#' with the q-value of each set's verdict. A verdict that rests on a study loses its q-value in that column.
#' @param result A `PydesEnrichment`.
#' @examples
#' flu <- influenza()
#' flu$group <- paste(flu$condition, flu$sex)
#' scores <- scoreStudies(flu, c("hour", 93, 0), study = "group", pair = "subject")
#' head(leaveOneOut(enrichSets(scores, "hallmark")))
#' @rdname enrichSets
#' @export
leaveOneOut <- function(result, nJobs = NULL) {
    requireResult(result, "PydesEnrichment")
    callVerb("leave_one_out", asTable = function(table, about) asMatrix(table))
}
