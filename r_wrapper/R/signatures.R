#' How active each gene set is in each sample
#'
#' A score is the weighted mean of the set's log2 values, each gene centred on its mean over the samples. With
#' complete data, the difference between two groups' mean scores is the set's effect in [byStudy()].
#'
#' @inheritParams scoreStudies
#' @inheritParams enrichSets
#' @param contrast If given, only its samples are scored, filtered and normalised just as in [scoreStudies()].
#'   `study`, `pair` and `replicate` need it. Without it, counts are filtered as for two groups of equal size.
#' @return `sampleScores()` returns a samples x sets matrix, whose attribute `notes` says what was dropped or
#'   assumed. `addSampleScores()` returns `data` with that matrix as one column of its sample data.
#' @examples
#' flu <- addSampleScores(influenza(), "progeny", name = "progeny")
#' boxplot(flu$progeny[, "JAK-STAT"] ~ flu$condition)
#' @export
sampleScores <- function(
    data, geneSets, contrast = NULL, samples = NULL, study = NULL, pair = NULL, replicate = NULL,
    minCells = NULL, minCount = NULL, assay = NULL, geneId = NULL, idMap = NULL, scale = NULL,
    minSize = NULL, maxSize = NULL
) {
    callVerb("sample_scores", asTable = asNotedMatrix)
}

#' @rdname sampleScores
#' @param name The name of the new column. Samples that were not scored get `NA`.
#' @param ... Other arguments of `sampleScores()`.
#' @export
addSampleScores <- function(data, geneSets, name = "scores", ...) {
    if (!is(data, "SummarizedExperiment") && !is(data, "ExpressionSet")) {
        refuse("data must be a SummarizedExperiment or an ExpressionSet. For other data, use sampleScores().")
    }
    scores <- sampleScores(data, geneSets, ...)
    rows <- match(trimws(colnames(data)), rownames(scores))
    if (all(is.na(rows))) {
        refuse("The scores are not those of the object's named columns. Use sampleScores().")
    }
    data[[name]] <- scores[rows, , drop = FALSE]
    data
}

#' Which treatment undoes a disease
#'
#' Ranks the other studies by the share of one study's change that they undo. The signature is the disease's
#' 200 clearest genes, weighted by their effects. Samples that a study shares with the disease are allowed
#' for, as in an experiment of healthy, diseased and treated groups.
#'
#' @inheritParams enrichSets
#' @param disease The name of the study whose change is to be undone.
#' @return `plotSignatureReversal()` returns a `ggplot`. `signatureReversal()` returns a `DataFrame` by study:
#'   first those with a positive share at a q-value of 0.05, then the rest, each by its share.
#'   `undone` is 1 for a full reversal, 0 for none, and negative for a study that adds to the disease.
#'   Its `metadata()` has the `signature`, as named weights, and the `notes`.
#' @examples
#' flu <- influenza()
#' times <- list(illness = c("hour", 60, 0), recovery = c("hour", 108, 60))
#' scores <- scoreStudies(flu[, flu$condition == "symptomatic"], times, pair = "subject")
#' reversal <- signatureReversal(scores, "illness")
#' plotSignatureReversal(reversal)
#' @export
signatureReversal <- function(scores, disease, center = NULL, independent = NULL) {
    callVerb("signature_reversal", asTable = function(table, about) {
        about$signature <- unlist(about$signature)
        asDataFrame(table, about)
    })
}

#' @rdname signatureReversal
#' @param table What `signatureReversal()` returned, or some of its rows.
#' @param studies How many of its first rows to show: 15 by default.
#' @param ... `file`, `width` and `height`, as in [plotEffects()].
#' @export
plotSignatureReversal <- function(table, studies = NULL, ...) {
    disease <- if (is(table, "DataFrame")) S4Vectors::metadata(table)$disease
    arguments <- list(result = table, studies = studies, disease = disease)
    drawFigure(callWith("pl.signature_reversal", arguments), ...)
}
