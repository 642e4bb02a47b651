# Finds Python, loads the bundled core into it, and says what is wrong if that fails.

loaded <- new.env(parent = emptyenv())
virtualenv <- "r-pydes"

bundled <- function(...) system.file("python", ..., package = "pydes")

isBundled <- function() nzchar(bundled("pydes", "__init__.py"))

notBundled <- paste(
    "The Python core is missing from this installation, because git made no symbolic links.",
    "In the checkout's r_wrapper folder, run 'Rscript bootstrap.R', and install again."
)

corePath <- function(...) {
    if (!isBundled()) {
        fail(notBundled)
    }
    bundled("pydes", ...)
}

requirements <- function() RcppTOML::parseTOML(bundled("pyproject.toml"))$project$dependencies

# Only an offer: a Python that the user has chosen comes first.
offerPython <- function() {
    if (!reticulate::py_available() && reticulate::virtualenv_exists(virtualenv)) {
        reticulate::use_virtualenv(virtualenv, required = FALSE)
    }
}

.onLoad <- function(libname, pkgname) {
    if (isBundled() && "py_require" %in% getNamespaceExports("reticulate")) {
        getExportedValue("reticulate", "py_require")(requirements(), python_version = ">=3.11,<3.14")
    }
}

core <- function() {
    if (is.null(loaded$entry)) {
        folder <- dirname(corePath())
        loaded$entry <- tryCatch(importCore(folder), error = \(error) notSetUp(conditionMessage(error)))
    }
    loaded$entry
}

notSetUp <- function(cause) {
    cause <- sub("^\\w+Error: ", "", strsplit(trimws(cause), "\n")[[1]][1])
    text <- paste0(
        "Python is not set up for pydes. Run pydesSetup() once, and then restart R.\n",
        "To use a Python of your own, run pydesDoctor(), which lists what it lacks. The cause: ", cause
    )
    stop(condition(text, c("pydesSetupError", "pydesError", "error")))
}

importCore <- function(folder) {
    offerPython()
    entry <- reticulate::import_from_path("pydes.bridge", folder)
    found <- reticulate::import("pydes")$`__version__`
    if (found != as.character(utils::packageVersion("pydes"))) {
        stop("this Python has already imported pydes ", found, ". Restart R, and load the R package first.")
    }
    entry
}

#' Set up Python for pydes
#'
#' Makes the virtual environment `r-pydes`, with the libraries that the bundled core needs. pydes uses it
#' from then on. Run this once. With reticulate 1.41 or later you can skip it, as reticulate then fetches
#' Python and the libraries on first use.
#'
#' To use a Python of your own, name it in `RETICULATE_PYTHON`, or call [reticulate::use_python()] before
#' the first analysis. [pydesDoctor()] lists what it lacks.
#'
#' @param python The Python to build the environment from, version 3.11 or later. By default, the first
#'   suitable one on the `PATH`. If you name one, an existing environment is built anew.
#' @return `pydesSetup()` returns the path of the environment's Python, invisibly.
#' @examples
#' if (interactive()) {
#'     pydesSetup()
#' }
#' @export
pydesSetup <- function(python = NULL) {
    if (!isBundled()) {
        fail(notBundled)
    }
    withr::local_envvar(LD_LIBRARY_PATH = withoutSystemFolders(Sys.getenv("LD_LIBRARY_PATH")))
    if (!is.null(python) || !reticulate::virtualenv_exists(virtualenv)) {
        makeEnvironment(python)
    }
    reticulate::virtualenv_install(virtualenv, requirements(), ignore_installed = FALSE)
    invisible(reticulate::virtualenv_python(virtualenv))
}

makeEnvironment <- function(python) {
    usual <- c("python3", "python3.13", "python3.12", "python3.11", "python")
    candidates <- Sys.which(if (is.null(python)) usual else path.expand(python))
    python <- Find(function(path) isSupported(pythonVersion(path)), candidates)
    if (is.null(python)) {
        fail("No suitable Python was found. ", pythonAdvice())
    }
    if (reticulate::virtualenv_exists(virtualenv)) {
        folders <- normalizePath(dirname(c(python, reticulate::virtualenv_python(virtualenv))))
        if (folders[1] == folders[2]) { # the environment's own Python, which would be removed with it
            return()
        }
        reticulate::virtualenv_remove(virtualenv, confirm = FALSE)
    }
    reticulate::virtualenv_create(virtualenv, python = python, packages = FALSE)
}

# R on Linux puts the system's libraries first. A Python from pyenv then starts on the system's libpython,
# and its pip has no TLS. The loader still finds these folders last.
withoutSystemFolders <- function(searched) {
    folders <- strsplit(searched, ":", fixed = TRUE)[[1]]
    paste(grep("^(/usr)?/lib(64|/[^/]+-linux-gnu)?/?$", folders, value = TRUE, invert = TRUE), collapse = ":")
}

pythonVersion <- function(python) {
    said <- suppressWarnings(try(system2(python, "--version", stdout = TRUE, stderr = TRUE), silent = TRUE))
    numeric_version(sub("^Python (\\d+\\.\\d+).*", "\\1", said[1]), strict = FALSE)
}

# The oldest reticulate that starts each Python.
reticulateFor <- c("3.11" = "1.28", "3.12" = "1.33", "3.13" = "1.40")

usablePythons <- function(reticulate = utils::packageVersion("reticulate")) {
    names(reticulateFor)[numeric_version(reticulateFor) <= reticulate]
}

isSupported <- function(version) sub("^(\\d+\\.\\d+).*", "\\1", as.character(version)) %in% usablePythons()

pythonAdvice <- function(usable = usablePythons()) {
    newer <- setdiff(names(reticulateFor), usable)
    updates <- sprintf(" Python %s needs reticulate %s.", newer, reticulateFor[newer])
    paste0("Install Python ", paste(usable, collapse = " or "), ".", paste(updates, collapse = ""))
}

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
