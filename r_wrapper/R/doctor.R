#' @section If Python does not start:
#' `pydesDoctor()` checks the bundled core, the Python that reticulate chose, and its libraries. It says how
#' to fix the first thing that is wrong. It returns a data frame of `check`, `ok`, `detail` and `fix`,
#' invisibly.
#' @examples
#' pydesDoctor()
#' @rdname pydesSetup
#' @export
pydesDoctor <- function() {
    checks <- NULL
    for (check in list(checkCore, checkPython, checkLibraries, checkCall)) {
        found <- check()
        writeLines(sprintf("%-8s%s: %s", if (found$ok) "ok" else "PROBLEM", found$check, found$detail))
        checks <- rbind(checks, found)
        if (!found$ok) {
            writeLines(paste0("        ", found$fix))
            break
        }
    }
    invisible(checks)
}

outcome <- function(check, detail, fix = "") {
    data.frame(check = check, ok = !nzchar(fix), detail = trimws(detail), fix = fix)
}

checkCore <- function() {
    if (!isBundled()) {
        return(outcome("core", "not bundled", notBundled))
    }
    versions <- vapply(c("pydes", "reticulate"), function(name) format(utils::packageVersion(name)), "")
    outcome("core", toString(paste(c(names(versions), "R"), c(versions, format(getRversion())))))
}

checkPython <- function() {
    fix <- paste(pythonAdvice(), "Name it in RETICULATE_PYTHON, or unset that and run pydesSetup().")
    offerPython()
    chosen <- Sys.getenv("RETICULATE_PYTHON")
    # An old reticulate fails obscurely on a new Python, so the version is asked for first.
    if (utils::file_test("-f", chosen) && !isSupported(pythonVersion(chosen))) {
        return(outcome("Python", paste(pythonVersion(chosen), "at", chosen), fix))
    }
    tryCatch(
        {
            config <- reticulate::py_config()
            supported <- isSupported(numeric_version(config$version))
            outcome("Python", paste(config$version, "at", config$python), if (supported) "" else fix)
        },
        error = function(error) outcome("Python", conditionMessage(error), fix)
    )
}

checkLibraries <- function() {
    lacking <- Filter(Negate(isInstalled), requirements())
    if (length(lacking) == 0) {
        return(outcome("libraries", paste("all", length(requirements()), "are installed")))
    }
    command <- c(shQuote(reticulate::py_config()$python), "-m pip install", shQuote(lacking))
    fix <- paste(c("Run pydesSetup(), restart R and let it choose Python. Or run:", command), collapse = " ")
    outcome("libraries", paste("lacks", toString(lacking)), fix)
}

isInstalled <- function(requirement) {
    release <- function(text) numeric_version(regmatches(text, regexpr("\\d+(\\.\\d+)*", text)))
    name <- sub("[^[:alnum:]_.-].*", "", requirement)
    version <- tryCatch(reticulate::import("importlib.metadata")$version(name), error = function(error) NULL)
    oldest <- if (grepl(">=", requirement)) sub(".*>=", "", requirement) else "0"
    !is.null(version) && release(version) >= release(oldest)
}

checkCall <- function() {
    tryCatch(
        {
            scoreStudies(influenza(), c("hour", 93, 0), study = "condition", pair = "subject", seed = 0)
            outcome("analysis", "the example runs")
        },
        error = function(error) outcome("analysis", conditionMessage(error), "Run pydesSetup(); restart R.")
    )
}
