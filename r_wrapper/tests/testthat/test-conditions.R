test_that("a refusal is a classed error in R's own words", {
    expect_error(enrichSets(scores, sets, minSize = 100), "minSize= or maxSize=", class = "pydesInputError")
    expect_error(enrichSets(scores, sets, minEach = 1.5), "minEach must be", class = "pydesInputError")
    expect_error(enrichSets(scores, sets, constrain = NA), "NA", class = "pydesInputError")
    expect_error(enrichSets(scores, "no such file.gmt"), "no such file", class = "pydesInputError")
    expect_error(scoreOf(list(a = se, a = se)), "name of its own", class = "pydesInputError")
    expect_error(enrichSets(scores, NULL), "geneSets must not be NULL", class = "pydesInputError")
    expect_error(enrichSets(scores, sets, constrain = "no"), "TRUE or FALSE", class = "pydesInputError")
    expect_error(enrichSets(se, sets), "Run scoreStudies", class = "pydesInputError")
    expect_error(scoreOf(sum), "not expression data", class = "pydesInputError")
    expect_error(setResults(scores), "result of enrichSets", class = "pydesInputError")
    expect_error(enrichSets(scores, sets, min_size = 5), "unused argument")
})

test_that("no refusal shows Python's syntax or an internal class", {
    said <- function(call) conditionMessage(tryCatch(call, pydesInputError = identity))
    expect_match(said(enrichSets(scores, sets, minEffect = TRUE)), "not TRUE")
    expect_match(said(plotForest(result, TRUE)), "not TRUE")
    expect_match(said(signatureReversal(scores, sheet)), "disease cannot be a data frame")
    expect_match(said(enrichSets(scores, sets, event = c("a", "b"))), 'not c("a", "b")', fixed = TRUE)
    expect_match(said(enrichSets(result, sets)), "a data frame .* not the result of enrichSets")
    expect_match(said(readResults(se)), "An R data set is not a table")
    expect_match(said(writeResult(result, 1:2)), "one path")
})

test_that("a doubt is a classed warning, every time, and stays in the notes", {
    z <- zScores(scores)
    z[] <- withr::with_seed(1, rnorm(length(z)) + outer(rnorm(nrow(z), sd = 2), c(1, 1, -1)))
    for (time in 1:2) {
        caught <- tryCatch(enrichSets(z, sets), pydesWarning = identity)
        expect_s3_class(caught, "warning")
    }
    notes <- resultNotes(suppressWarnings(enrichSets(z, sets)))
    expect_true(any(endsWith(conditionMessage(caught), notes$message[notes$action == "warning"])))
})

pythonThreads <- function() reticulate::import("threading")$active_count()

test_that("progress is a message, and a handler that exits stops the work", {
    before <- pythonThreads()
    expect_s3_class(tryCatch(longScan(), message = identity), "pydesProgress")
    expect_identical(pythonThreads(), before)
})

test_that("progress stays out of a knitted document", {
    chunk <- c("```{r}", "reportProgress('Scanning')", "message('kept')", "```")
    knitted <- knitr::knit(text = chunk, quiet = TRUE, envir = environment())
    expect_match(knitted, "## kept")
    expect_no_match(knitted, "## Scanning")
})

test_that("Ctrl-C stops the work, and the session goes on", {
    skip_on_os("windows")
    before <- pythonThreads()
    pressed <- NULL
    pressSoon <- function(progress) {
        if (!is.null(pressed)) {
            stop("The work went on.")
        }
        pressed <<- TRUE
        system(sprintf("(sleep 0.3; kill -INT %d)", Sys.getpid()), wait = FALSE)
        invokeRestart("muffleMessage")
    }
    stopped <- tryCatch(withCallingHandlers(longScan(), pydesProgress = pressSoon), interrupt = identity)
    expect_s3_class(stopped, "interrupt")
    expect_identical(pythonThreads(), before)
    expect_identical(setResults(enrichSets(scores, sets)), setResults(result))
})

test_that("forked workers give the parent's result", {
    skip_on_os("windows")
    work <- function(seed) {
        list(enrichSets(scoreOf(se, seed = seed), sets), decomposeProfiles(ratios, seed = seed))
    }
    serial <- suppressMessages(lapply(1:2, work))
    expect_identical(parallel::mclapply(1:2, work, mc.cores = 2), serial)
})
