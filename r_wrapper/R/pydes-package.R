#' pydes: pathways that replicate, differ or reverse across studies
#'
#' Score the genes of each study with [scoreStudies()], or take finished tables with [readResults()].
#' Then [enrichSets()] says what each gene set does in each study. [clusterProfiles()] and
#' [decomposeProfiles()] group genes by their profiles. If Python does not start, run [pydesDoctor()].
#'
#' @section Conditions:
#' Every error has the class `pydesError`, and a refusal of your input also `pydesInputError`.
#' Doubts about a result are warnings of class `pydesWarning`, and stay in [resultNotes()].
#' Long steps report progress as messages of class `pydesProgress`, except while knitr runs.
#'
#' @import methods
#' @importClassesFrom Biobase eSet
#' @importClassesFrom SummarizedExperiment SummarizedExperiment
#' @keywords internal
"_PACKAGE"
