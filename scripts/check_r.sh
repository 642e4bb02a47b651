#!/usr/bin/env bash
# Lints the R code, then builds and checks the package: its tests and its examples.
# Usage: scripts/check_r.sh PYTHON, where PYTHON has the core's dependencies.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# Not realpath: it would follow a virtual environment's link out of the environment.
RETICULATE_PYTHON=$("${1:?name a Python}" -c 'import sys; print(sys.executable)')
export RETICULATE_PYTHON
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# The check would fetch CRAN's index, only to look for cycles of dependencies. An empty one keeps it offline.
mkdir -p src/contrib && touch src/contrib/PACKAGES
echo 'options(repos = paste0("file://", Sys.getenv("EMPTY_REPOSITORY")))' >offline.R
export EMPTY_REPOSITORY=$scratch R_PROFILE_USER=$scratch/offline.R

R CMD build "$root/r_wrapper"
_R_CHECK_TESTS_NLINES_=0 R CMD check --no-manual --no-vignettes pydes_*.tar.gz
if grep -q '^Status:.*WARNING' pydes.Rcheck/00check.log; then
    exit 1
fi
grep -h '^\[ FAIL' pydes.Rcheck/tests/testthat.Rout | tail -n 1 | tee summary
grep -q 'SKIP 0' summary

# lintr finds the package's own names in the copy that the check installed.
R_LIBS="$scratch/pydes.Rcheck${R_LIBS:+:$R_LIBS}" Rscript -e '
    lints <- lintr::lint_package(commandArgs(TRUE))
    print(lints)
    quit(status = length(lints) > 0)' "$root/r_wrapper"
