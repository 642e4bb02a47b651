#!/usr/bin/env bash
# Installs what the tests need beside Python: R with its packages, pandoc and a browser.
# It uses Debian's packages, and only for what is missing. Elsewhere it names what to install.
set -euo pipefail

bioconductor=(ALL Biobase BiocStyle DelayedArray DESeq2 edgeR GSEABase limma org.Hs.eg.db qusage
    S4Vectors SingleCellExperiment SummarizedExperiment)
cran=(ggplot2 jsonlite knitr lintr Matrix mclust metafor pheatmap PoissonBinomial RcppTOML
    remotes reticulate rmarkdown statmod testthat tibble withr)

names=()
debian=()
need() {
    names+=("$1")
    shift
    debian+=("$@")
}
lower() { tr '[:upper:]' '[:lower:]' <<<"$1"; }

find_missing() {
    names=() debian=()
    local installed=""
    if command -v Rscript >/dev/null; then
        installed=$(Rscript -e 'writeLines(.packages(all.available = TRUE))')
    else
        need R r-base-dev
    fi
    # rpy2 is compiled against R, with the libraries that Debian's R was linked to.
    if [[ $(command -v R || echo /usr/bin/R) == /usr/bin/R ]] && command -v dpkg >/dev/null; then
        dpkg -s r-base-dev libtirpc-dev >/dev/null 2>&1 || need "R's build tools" r-base-dev libtirpc-dev
    fi
    for name in "${bioconductor[@]}"; do
        grep -qx "$name" <<<"$installed" || need "$name (Bioconductor)" "r-bioc-$(lower "$name")"
    done
    for name in "${cran[@]}"; do
        grep -qx "$name" <<<"$installed" || need "$name (CRAN)" "r-cran-$(lower "$name")"
    done
    for program in git pandoc chromium; do
        command -v "$program" >/dev/null || need "$program" "$program"
    done
}

explain() {
    echo "$1" >&2
    printf '  %s\n' "${names[@]}" >&2
    echo 'R packages from either source install with BiocManager::install().' >&2
    exit 1
}

find_missing
[[ ${#names[@]} -gt 0 ]] || exit 0
grep -qsx 'ID=debian' /etc/os-release || explain "The tests need these. Install them, and run again:"

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [[ $(id -u) -ne 0 ]]; then
    command -v sudo >/dev/null || explain "The tests need these. As root: apt-get install ${debian[*]}"
    as_root=(sudo "${as_root[@]}")
fi
echo "Installing from Debian: ${debian[*]}"
"${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated; trying with the rest." >&2
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${debian[@]}"

find_missing
[[ ${#names[@]} -eq 0 ]] || explain "The R on your PATH does not use Debian's packages. Install these for it:"
