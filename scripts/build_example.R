# Builds the files in pydes/datasets/data. Run it from the repository's root, with `make example-data`.
# It needs Debian's r-bioc-qusage, r-bioc-org.hs.eg.db and r-bioc-go.db.

folder <- file.path("pydes", "datasets", "data")
set_sizes <- c(smallest = 10, largest = 500)
min_measured <- 15

write_tsv <- function(table, connection) {
    utils::write.table(table, connection, sep = "\t", quote = FALSE, row.names = FALSE)
}

compressed <- function(name) gzfile(file.path(folder, name), compression = 9)

sample_sheet <- function(meta) {
    data.frame(
        sample = meta$SampleID,
        subject = meta$Subject,
        hour = meta$Hours.Numeric,
        condition = c(asx = "asymptomatic", sx = "symptomatic")[as.character(meta$Condition)],
        sex = tolower(meta$Gender),
        age = meta$Age
    )
}

# Each biological process with all its human genes, those of its child terms included.
biological_processes <- function() {
    members <- AnnotationDbi::as.list(org.Hs.eg.db::org.Hs.egGO2ALLEGS)
    members <- members[which(AnnotationDbi::Ontology(names(members)) == "BP")]
    symbols <- unlist(AnnotationDbi::as.list(org.Hs.eg.db::org.Hs.egSYMBOL))
    entrez <- unlist(members, use.names = FALSE)
    by_term <- split(unname(symbols[entrez]), rep(names(members), lengths(members)))
    lapply(by_term, function(genes) sort(unique(genes), method = "radix"))
}

gmt_lines <- function(sets, measured) {
    n_measured <- vapply(sets, function(genes) sum(genes %in% measured), 0L)
    usual_size <- lengths(sets) >= set_sizes[["smallest"]] & lengths(sets) <= set_sizes[["largest"]]
    sets <- sets[usual_size & n_measured >= min_measured]
    sets <- sets[!duplicated(sets)]
    genes <- vapply(sets, paste, "", collapse = "\t")
    paste(AnnotationDbi::Term(names(sets)), names(sets), genes, sep = "\t")
}

invisible(loadNamespace("GO.db"))
flu <- new.env()
utils::data("fluExample", package = "qusage", envir = flu)

# Two decimals of a log2 value are far below the arrays' noise, and halve the file.
expression <- data.frame(gene = rownames(flu$eset.full), round(flu$eset.full, 2))
write_tsv(expression, compressed("influenza_log2.tsv.gz"))
write_tsv(sample_sheet(flu$flu.meta), file.path(folder, "influenza_samples.tsv"))

gmt <- compressed("gene_ontology.gmt.gz")
writeLines(gmt_lines(biological_processes(), expression$gene), gmt)
close(gmt)

licences <- file.path(R.home("share"), "licenses", c("GPL-2", "Artistic-2.0"))
stopifnot(file.copy(licences, folder, overwrite = TRUE))
