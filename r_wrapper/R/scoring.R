#' Score each gene in each study
#'
#' Fits a linear model to each gene in each study, and gives the contrast a z-score that is positive if the
#' gene is higher in the test group. Counts, linear values and log values are each handled on their own scale.
#'
#' A `DESeqDataSet`, `DGEList` or `EList` brings its design, its size factors or offsets, its weights and its
#' `block`. The design is fitted as it stands, unless you give `design` or `covariates`. A pseudobulk object
#' of muscat gives a study for each cell type.
#'
#' @param data A `SummarizedExperiment` (such as a `DESeqDataSet` or `SingleCellExperiment`), `ExpressionSet`,
#'   `DGEList`, `EList`, tximport list, genes x samples matrix or data frame, or a path; or a list of these,
#'   named after the studies.
#' @param contrast A column of the sample data, its test level and its reference level:
#'   `c("tissue", "tumor", "normal")`. For several levels, use a list:
#'   `list("tissue", c("tumor", "cancer"), "normal")`. A named list of contrasts makes a study of each:
#'   `list(disease = c("group", "ill", "well"), drug = c("group", "treated", "ill"))`.
#'   Or a column of numbers, such as `"dose"`. Or coefficients of the design, as `model.matrix()` spells
#'   them: `"groupB - groupA"`, a vector of weights, or the matrix that `limma::makeContrasts()` gives.
#' @param samples A sample sheet (a data frame or a path), or a list with one for each data set, where
#'   `data` carries none. It is matched by sample name.
#' @param study The column that names the studies. Reference samples with no study are shared controls.
#' @param splitBy,splits,cuts Instead of `study`: a gene whose paired log-ratio orders the pairs, and either
#'   a number of near-equal subsets or cut points on that log-ratio.
#' @param pair The column of donors. Each donor's test sample is compared with its own reference.
#' @param covariates Columns to adjust for, a formula such as `~ batch + ns(age, 3)`, or a matrix with a row
#'   for each sample. `~ 1` adjusts for nothing.
#' @param design The whole model: a formula such as `~ 0 + group + batch`, or a matrix of samples x
#'   coefficients. Its rows are matched by name, or else taken in the order of the data.
#' @param block The column of donors, for repeated samples that are not simple pairs. They get one correlation
#'   for all genes, as from `limma::duplicateCorrelation()`.
#' @param replicate,minCells For single cells: the column of donors or samples. Counts are summed for each
#'   replicate, study and group, and sums of fewer than `minCells` cells are left out.
#' @param minCount The count that a gene must reach in enough samples, as in edgeR's `filterByExpr()`.
#'   0 keeps every gene.
#' @param assay The name of the assay. By default, the first.
#' @param geneId The column of the gene data that names the genes. By default, the row names.
#' @param idMap What translates gene identifiers: an `OrgDb`, a `ChipDb` or their package's name; a named
#'   vector; a table, or its path. Human and mouse Ensembl, Entrez and symbols need none.
#' @param scale `"counts"`, `"linear"` or `"log"`. By default it is told from the values.
#' @param test `"moderated"`, limma's empirical-Bayes t, unless you choose `"permutation"`, the t of Lai et
#'   al. (2017).
#' @param seed A whole number. By default it is drawn from R's stream, so [set.seed()] governs the result.
#' @param nJobs The number of threads, all cores by default. It does not change the result.
#' @return A `PydesScores`, for [enrichSets()]. See [zScores()] and [combineScores()].
#' @references Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential
#'   expression in microarray experiments. *Statistical Applications in Genetics and Molecular Biology* 3, 3.
#' @examples
#' scores <- scoreStudies(influenza(), c("hour", 93, 0), study = "condition", pair = "subject")
#' head(zScores(scores))
#'
#' # Does the time course differ between the conditions?
#' scoreStudies(influenza(), "conditionsymptomatic:hour", design = ~ condition * hour, block = "subject")
#' @export
setGeneric("scoreStudies", signature = "data", function(
    data, contrast, samples = NULL, study = NULL, splitBy = NULL, splits = NULL, cuts = NULL, pair = NULL,
    covariates = NULL, replicate = NULL, minCells = NULL, assay = NULL, geneId = NULL, idMap = NULL,
    scale = NULL, test = NULL, seed = NULL, minCount = NULL, nJobs = NULL, design = NULL, block = NULL
) {
    callVerb("score")
})

#' Take scores from finished result tables
#'
#' Turns each study's differential-expression result into z-scores, from its raw p-values and the signs of
#' its effects. Every table must hold all tested genes, not only the significant ones.
#'
#' @param paths A list, named after the studies, of `DESeqResults`, limma's `topTable()` or a fit,
#'   edgeR's `topTags()` or a test, data frames or paths. Or a folder, or a vector of paths. A limma fit with
#'   several contrasts gives a study for each, and their known correlation is allowed for.
#' @param columns The columns to use where their names are not recognised, such as
#'   `c(gene = "id", effect = "lfc", pvalue = "p")`; or `"z"` or `"signed_log10p"` for ranked lists.
#' @param flip The names of studies whose contrast is the wrong way round.
#' @param sheets The sheets of a workbook to read.
#' @param trust The names of studies to read in spite of a suspicion, such as that the table was cut short.
#' @inheritParams scoreStudies
#' @return A `PydesScores`, for [enrichSets()]. See [zScores()].
#' @examples
#' flu <- influenza()
#' flu <- flu[, flu$hour %in% c(0, 93)]
#' tables <- lapply(split(seq_len(ncol(flu)), flu$condition), function(chosen) {
#'     design <- model.matrix(~ factor(flu$hour[chosen]))
#'     limma::eBayes(limma::lmFit(SummarizedExperiment::assay(flu)[, chosen], design))
#' })
#' readResults(tables)
#' @export
setGeneric("readResults", signature = "paths", function(
    paths, columns = NULL, idMap = NULL, flip = NULL, sheets = NULL, trust = NULL
) {
    callVerb("read_results")
})

#' Rank genes as markers that split a cohort
#'
#' Splits a paired cohort by each candidate gene, and ranks the genes by how much discordance their split
#' reveals. In real tumours nearly any gene beats a random split, so judge a marker by its percentile.
#'
#' @inheritParams scoreStudies
#' @inheritParams enrichSets
#' @param splits,cuts A number of near-equal subsets, or cut points on the marker's paired log-ratio.
#' @param markers The candidates. By default, every gene.
#' @param background With `markers`: how many random genes their percentiles are taken among.
#' @param checkpoint A file to which progress is saved, and from which an interrupted scan resumes.
#' @return A `DataFrame` with one row a marker, best first. Its `metadata()` has the notes and options.
#' @examples
#' scanMarkers(influenza(), c("hour", 93, 0),
#'     pair = "subject", splits = 2, markers = c("IFI27", "ACTB"), background = 20
#' )
#' @export
setGeneric("scanMarkers", signature = "data", function(
    data, contrast, pair, splits = NULL, cuts = NULL, markers = NULL, background = NULL, samples = NULL,
    assay = NULL, geneId = NULL, idMap = NULL, scale = NULL, minEach = NULL, constrain = NULL,
    checkpoint = NULL, seed = NULL, nJobs = NULL, minCount = NULL
) {
    callVerb("scan")
})

#' Scores by gene and study
#'
#' @param object A `PydesScores`, or the `PydesEnrichment` made from it.
#' @return `zScores()`, `effectSizes()` and `standardErrors()` return genes x studies matrices of z-scores,
#'   log2 fold changes and their standard errors, with `NA` where there is none. `studyDesign()` returns a
#'   `DataFrame` of what was compared in each study.
#' @examples
#' scores <- scoreStudies(influenza(), c("hour", 93, 0), study = "condition", pair = "subject")
#' effectSizes(scores)["IFI27", ]
#' studyDesign(scores)
#' @export
zScores <- function(object) asMatrix(part(object, "scores", c("PydesScores", "PydesEnrichment")))

#' @rdname zScores
#' @export
effectSizes <- function(object) asMatrix(part(object, "effects", c("PydesScores", "PydesEnrichment")))

#' @rdname zScores
#' @export
standardErrors <- function(object) {
    asMatrix(part(object, "errors", c("PydesScores", "PydesEnrichment"))) %||% (NA * zScores(object))
}

#' @rdname zScores
#' @export
studyDesign <- function(object) asDataFrame(part(object, "design", c("PydesScores", "PydesEnrichment")))
