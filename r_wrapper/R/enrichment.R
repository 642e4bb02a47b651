#' Test gene sets across studies
#'
#' Estimates what each set does in each study, and tests whether it reverses, differs or replicates.
#'
#' `qvalue` tests for reversal: its null hypothesis is that a set holds no more discordant genes than a random
#' set of comparable genes. All p-values allow for the noise that a set's genes share, which is measured from
#' the residuals after [scoreStudies()], and assumed after [readResults()]. The columns `des` and `des_fdr`
#' are those of Lai et al. (2017), and are no test against chance.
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
#' @param center `FALSE` keeps a shift of all of a study's genes, which is otherwise taken to be technical.
#' @inheritParams scoreStudies
#' @return `enrichSets()` returns a `PydesEnrichment`. See [setResults()] and [plotSets()].
#' @references Lai Y et al. (2017). Detecting discordance enrichment among a series of two-sample genome-wide
#'   expression data sets. *BMC Genomics*. \doi{10.1186/s12864-016-3265-2}
#' @examples
#' scores <- scoreStudies(influenza(), c("hour", 93, 0), study = "condition", pair = "subject")
#' enrichSets(scores, "hallmark")
#' @export
setGeneric("enrichSets", signature = "scores", function(
    scores, geneSets, event = NULL, minEach = NULL, minSize = NULL, maxSize = NULL, constrain = NULL,
    independent = NULL, seed = NULL, nJobs = NULL, minEffect = NULL, minStudies = NULL, correlation = NULL,
    center = NULL
) {
    callVerb("enrich")
})

#' The tables of an enrichment result
#'
#' Their columns are those of the Python result and of the files that [writeResult()] writes, and
#' `mcols(table)` describes them. A result of pydes 0.1.0 has no `byStudy()`, `overall()`, `verdict()` or
#' `collections()`, which then return `NULL`.
#'
#' @param object A `PydesEnrichment`.
#' @return
#' | Function | Returns |
#' |---|---|
#' | `setResults()` | a `DataFrame` by set, best first: `verdict`, `qvalue`, `pattern` and more |
#' | `verdict()` | by set: `"reverses"`, `"discordant"`, `"differs"`, `"consistent"` or `""` |
#' | `byStudy()` | a long `DataFrame` by set and study: `effect`, its interval, `pvalue` and `qvalue` |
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
#' setResults(result)
#' table(verdict(result))
#' byStudy(result)
#' @export
setResults <- function(object) asDataFrame(part(object, "sets", "PydesEnrichment"))

#' @rdname setResults
#' @export
verdict <- function(object) {
    sets <- part(object, "sets", "PydesEnrichment")
    if (!is.null(sets$verdict)) stats::setNames(sets$verdict, attr(sets, "rows"))
}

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
    # In a result saved by pydes 0.1.0, only Python can read them.
    members <- part(object, "members") %||% part(callWith("reopen", list(result = object)), "members")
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
#' `leaveOneOut()` repeats the whole analysis without each study in turn, and returns a sets x studies matrix
#' of q-values. A finding that one study carries loses its q-value in that column alone. It needs at least
#' three studies.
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
