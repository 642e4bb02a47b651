# Builds PROGENy's weights in pydes/datasets/data/sets from Debian's r-bioc-progeny. From the repository's root:
#
#     apt-get download r-bioc-progeny && dpkg -x r-bioc-progeny_*.deb unpacked
#     Rscript scripts/build_progeny.R unpacked/usr/lib/R/site-library

library <- commandArgs(trailingOnly = TRUE)
stopifnot(length(library) == 1, utils::packageVersion("progeny", lib.loc = library) == "1.20.0")
n_genes <- 100 # a pathway, as progeny() takes by default

# The tables are read without loading the package's code, so its own dependencies are not needed.
models <- new.env()
invisible(lazyLoad(file.path(library, "progeny", "data", "Rdata"), models))

for (species in c("human", "mouse")) {
    model <- models[[paste0("model_", species, "_full")]]
    model <- model[order(as.character(model$pathway), model$p.value, method = "radix"), ]
    best <- model[stats::ave(model$p.value, model$pathway, FUN = seq_along) <= n_genes, ]
    path <- file.path("pydes", "datasets", "data", "sets", paste0("progeny_", species, ".tsv.gz"))
    connection <- gzfile(path, "wb", compression = 9)
    writeLines(paste(best$pathway, best$gene, signif(best$weight, 6), sep = "\t"), connection)
    close(connection)
}
