# Three paired studies, in which the genes of the set "planted" go up in A and down in B.
# Sixty others go the same way in all.
withr::with_seed(1, {
    sheet <- expand.grid(group = c("reference", "test"), donor = 1:6, study = c("A", "B", "C"))
    sheet$donor <- paste0(sheet$study, sheet$donor)
    rownames(sheet) <- paste(sheet$donor, sheet$group)
    genes <- paste0("g", 1:400)
    values <- matrix(rnorm(400 * 36, mean = 8), 400, dimnames = list(genes, rownames(sheet)))
    shift <- (sheet$group == "test") * c(A = 3, B = -3, C = 0)[sheet$study]
    values[1:30, ] <- values[1:30, ] + rep(shift, each = 30)
    values[301:360, ] <- values[301:360, ] + outer(rep(c(3, -3), 30), sheet$group == "test")
    random <- lapply(setNames(nm = letters), function(name) sample(genes[-(1:30)], 20))
    sets <- c(list(planted = genes[1:30]), random)
})

se <- SummarizedExperiment::SummarizedExperiment(list(log = values), colData = sheet)
contrast <- c("group", "test", "reference")
scoreOf <- function(data, ...) scoreStudies(data, contrast, study = "study", pair = "donor", ...)

scores <- suppressMessages(scoreOf(se, seed = 1))
result <- suppressMessages(enrichSets(scores, sets))
ratios <- logRatios(se, contrast, pair = "donor")

longScan <- function() {
    many <- se[rep(seq_len(400), 50), ]
    rownames(many) <- paste0("g", seq_len(nrow(many)))
    scanMarkers(many, contrast, pair = "donor", splits = 3)
}

# Runs code in a new R session, and returns what it prints.
inNewSession <- function(code, ...) {
    script <- withr::local_tempfile(lines = c("library(pydes)", deparse(substitute(code))))
    withr::local_envvar(R_TESTS = "", R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), ...)
    system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = TRUE, stderr = TRUE)
}
