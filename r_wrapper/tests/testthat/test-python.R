test_that("the doctor passes this set-up", {
    expect_output(findings <- pydesDoctor(), "the example runs")
    expect_true(all(findings$ok))
})

test_that("the doctor and the first call name the libraries that a Python lacks", {
    bare <- withr::local_tempfile()
    system2(reticulate::py_config()$python, c("-m", "venv", "--without-pip", shQuote(bare)))
    printed <- inNewSession(RETICULATE_PYTHON = reticulate::virtualenv_python(bare), PYTHONPATH = "", {
        print(tryCatch(enrichSets(diag(2), list()), pydesError = conditionMessage))
        pydesDoctor()
    })
    expect_match(printed, "Run pydesSetup\\(\\) once", all = FALSE)
    expect_match(printed, "PROBLEM libraries: lacks .*numba", all = FALSE)
    expect_match(printed, "pip install", all = FALSE)
})

test_that("pip runs with the user's library folders, but without the system's", {
    searched <- "/usr/lib/R/lib:/usr/lib/x86_64-linux-gnu:/opt/python/lib:/usr/lib64"
    expect_identical(withoutSystemFolders(searched), "/usr/lib/R/lib:/opt/python/lib")
})

test_that("each Python is offered only to a reticulate that can start it", {
    newest <- function(reticulate) rev(usablePythons(reticulate))[1]
    expected <- c("1.32.0" = "3.11", "1.33.0" = "3.12", "1.39.0" = "3.12", "1.40.0" = "3.13")
    expect_identical(sapply(names(expected), newest), expected)
    expect_match(pythonAdvice("3.11"), "Python 3.13 needs reticulate 1.40")
})

test_that("a Python that is named replaces the environment", {
    withr::local_envvar(WORKON_HOME = withr::local_tempdir())
    python <- reticulate::py_config()$python
    stale <- file.path(Sys.getenv("WORKON_HOME"), "r-pydes", "stale")
    system2(python, c("-m", "venv", "--without-pip", shQuote(dirname(stale))))
    file.create(stale)
    expect_error(pydesSetup("no such python"), "No suitable Python", class = "pydesError")
    makeEnvironment(reticulate::virtualenv_python("r-pydes"))
    expect_true(file.exists(stale))
    suppressMessages(capture.output(makeEnvironment(python)))
    expect_false(file.exists(stale))
    expect_true(reticulate::virtualenv_exists("r-pydes"))
})

test_that("each verb has the arguments of its Python twin", {
    verbs <- c(
        score = scoreStudies, read_results = readResults, enrich = enrichSets, log_ratios = logRatios,
        cluster = clusterProfiles, decompose = decomposeProfiles, scan = scanMarkers
    )
    for (verb in names(verbs)) {
        ours <- setNames(formals(verbs[[verb]]), pythonNames(names(formals(verbs[[verb]]))))
        signature <- sprintf("__import__('inspect').signature(__import__('pydes').%s)", verb)
        theirs <- reticulate::py_eval(sprintf("{n: p.default for n, p in %s.parameters.items()}", signature))
        expect_setequal(names(ours), setdiff(names(theirs), "executor"))
    }
})

test_that("no export masks a name from the usual neighbours", {
    neighbours <- c("ggplot2", "DESeq2", "limma", "edgeR", "Biobase", "SummarizedExperiment", "GSEABase")
    taken <- unlist(lapply(c(neighbours, "stats"), getNamespaceExports))
    expect_identical(intersect(ls("package:pydes"), taken), "show")
})
