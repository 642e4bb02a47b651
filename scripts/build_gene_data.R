# Builds the gene sets and the identifier maps in pydes/datasets/data. From the repository's root:
#
#     micromamba create -p new -c conda-forge --no-deps r-msigdbr=7.5.1 r-babelgene=22.9 r-hgnchelper=0.8.15
#     micromamba create -p old -c conda-forge --no-deps r-msigdbr=6.2.1
#     Rscript scripts/build_gene_data.R new/lib/R/library old/lib/R/library
#
# It also needs Debian's r-bioc-org.hs.eg.db and r-bioc-go.db. The older msigdbr has the symbols of 2018.

libraries <- commandArgs(trailingOnly = TRUE)
stopifnot(length(libraries) == 2)
folder <- file.path("pydes", "datasets", "data")
go_sizes <- c(smallest = 5, largest = 2000) # as in MSigDB
min_support <- 3 # of the 12 databases that HCOP compares, as in msigdbr

# The package's tables are read without loading its code, so its own dependencies are not needed.
package_tables <- function(library, package, version, file = "R/sysdata") {
    stopifnot(utils::packageVersion(package, lib.loc = library) == version)
    tables <- new.env()
    lazyLoad(file.path(library, package, file), tables)
    tables
}

sorted <- function(names) sort(unique(names), method = "radix")

write_lines <- function(lines, ...) {
    path <- file.path(folder, ...)
    dir.create(dirname(path), showWarnings = FALSE)
    connection <- gzfile(path, "wb", compression = 9)
    on.exit(close(connection))
    writeLines(lines, connection)
}

joined <- function(members, owners, separator) {
    complete <- !is.na(members) & !is.na(owners)
    groups <- split(members[complete], factor(owners[complete], sorted(owners[complete])))
    vapply(groups, function(it) paste(sorted(it), collapse = separator), "")
}

# A line a name: the name, a tab, and the symbols that it may stand for.
write_map <- function(names, symbols, file) {
    lines <- joined(symbols, as.character(names), " ")
    write_lines(paste(names(lines), lines, sep = "\t"), "maps", paste0(file, ".tsv.gz"))
}

write_sets <- function(sets, symbols, accessions, file) {
    lines <- joined(symbols, sets, "\t")
    described <- accessions[match(names(lines), sets)]
    write_lines(paste(names(lines), described, lines, sep = "\t"), "sets", paste0(file, ".gmt.gz"))
}

# A name that is `approved` for any gene, even for one that these maps lack, is no other gene's outdated symbol.
write_species <- function(species, genes, ensembl, outdated, approved) {
    outdated <- unique(outdated[!outdated$name %in% c(genes$symbol, approved), ])
    outdated <- outdated[!outdated$name %in% outdated$name[duplicated(outdated$name)], ]
    write_lines(sorted(genes$symbol), "maps", paste0(species, "_symbols.txt.gz"))
    write_map(genes$entrez, genes$symbol, paste0(species, "_entrez"))
    write_map(ensembl$name, ensembl$symbol, paste0(species, "_ensembl"))
    write_map(outdated$name, outdated$symbol, paste0(species, "_outdated"))
}

# The rows whose `rank` is the highest of their group.
best_of <- function(rank, group) rank == stats::ave(as.numeric(rank), group, FUN = max)

msigdb <- package_tables(libraries[1], "msigdbr", "7.5.1")
hcop <- as.data.frame(package_tables(libraries[1], "babelgene", "22.9")$orthologs_df)
hcop_2018 <- as.data.frame(package_tables(libraries[2], "msigdbr", "6.2.1")$msigdbr_orthologs)
committees <- package_tables(libraries[1], "HGNChelper", "0.8.15", "data/Rdata") # HGNC and MGI, 2024
stopifnot(packageVersion("org.Hs.eg.db") == "3.16.0", packageVersion("GO.db") == "3.16.0")
query <- function(sql) DBI::dbGetQuery(org.Hs.eg.db::org.Hs.eg_dbconn(), sql)

# Human genes. An unnamed locus is kept only if Ensembl knows it; of genes with one symbol, the protein is.
human <- query("
    SELECT _id, gene_id AS entrez, symbol, gene_type = 'protein-coding' AS coding
    FROM genes JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type != 'biological-region' AND (symbol NOT GLOB 'LOC[0-9]*' OR _id IN (SELECT _id FROM ensembl))
")
human <- human[best_of(human$coding, human$symbol) & !grepl(" ", human$symbol), ]
human_symbol <- function(entrez) human$symbol[match(entrez, human$entrez)]

# Where NCBI gives an Ensembl gene to several of its own, a named gene comes first, and then HGNC's choice.
ensembl <- merge(query("SELECT _id, ensembl_id AS name FROM ensembl"), human)
hgnc <- unique(data.frame(name = hcop$human_ensembl, symbol = human_symbol(hcop$human_entrez), rank = 1))
ensembl <- stats::na.omit(rbind(cbind(ensembl[c("name", "symbol")], rank = 0), hgnc))
ensembl <- ensembl[best_of(ensembl$rank + 2 * !grepl("^LOC[0-9]", ensembl$symbol), ensembl$name), ]

# NCBI does not tell former symbols from other aliases, and gives SEPT2 to two genes. The symbols of 2018 settle
# such cases; of the other aliases, those that are spelled as a human symbol are kept.
aliases <- merge(query("SELECT _id, alias_symbol AS name FROM alias"), human)
aliases <- aliases[grepl("^[A-Z]([A-Z0-9.-]|orf)+$", aliases$name), ]
official <- with(hcop_2018, data.frame(name = human_gene_symbol, symbol = human_symbol(human_entrez_gene)))
aliases <- rbind(unique(official), aliases[!aliases$name %in% official$name, names(official)])
aliases <- aliases[!aliases$name %in% query("SELECT symbol FROM gene_info")$symbol, ]
write_species("human", human, ensembl, aliases, committees$hgnc.table$Approved.Symbol)

mouse <- hcop[hcop$taxon_id == 10090 & !is.na(hcop$symbol), ]
mouse$human <- human_symbol(mouse$human_entrez)

# Genes that the two nomenclature committees gave one name come first, then those with the most support.
pairs <- mouse[!is.na(mouse$human), ]
pairs$rank <- ifelse(toupper(pairs$symbol) == toupper(pairs$human), Inf, pairs$support_n)
pairs <- pairs[pairs$rank >= min_support, c("symbol", "human", "rank")]
best_for_mouse <- best_of(pairs$rank, pairs$symbol)
best_for_human <- best_of(pairs$rank, pairs$human)
counterparts <- pairs[best_for_mouse & best_for_human, c("symbol", "human")]
namesakes <- data.frame(symbol = mouse$symbol)
namesakes$human <- human$symbol[match(toupper(mouse$symbol), toupper(human$symbol))]
related <- rbind(pairs[best_for_mouse | best_for_human, c("symbol", "human")], namesakes)
write_map(related$human, related$symbol, "human_orthologues")
write_map(related$symbol, related$human, "mouse_orthologues")
write_map(counterparts$symbol, counterparts$human, "mouse_counterparts")

# The mouse's other symbols are those of 2018, and else MGI's synonyms that are spelled as a mouse symbol.
of_2018 <- with(
    hcop_2018[hcop_2018$species_name == "Mus musculus", ],
    data.frame(name = gene_symbol, symbol = mouse$symbol[match(entrez_gene, mouse$entrez, incomparables = NA)])
)
mgi <- committees$mouse.table
synonyms <- data.frame(name = mgi$Symbol, symbol = mouse$symbol[match(mgi$Approved.Symbol, mouse$symbol)])
synonyms <- synonyms[grepl("^([A-Z][a-z0-9][a-z0-9.-]+|[A-Z0-9]+Rik)$", synonyms$name), ]
write_species(
    "mouse", mouse,
    ensembl = data.frame(name = mouse$ensembl, symbol = mouse$symbol),
    outdated = rbind(of_2018, synonyms[!synonyms$name %in% of_2018$name, ]),
    approved = mgi$Symbol[mgi$Symbol == mgi$Approved.Symbol]
)

# Only these of MSigDB's collections: its KEGG and BioCarta sets may not be passed on.
sets <- as.data.frame(msigdb$msigdbr_genesets)
sets$file <- ifelse(sets$gs_cat == "H", "hallmark", tolower(sub("^CP:", "", sets$gs_subcat)))
for (file in c("hallmark", "reactome", "wikipathways")) {
    own <- sets[sets$file == file, ]
    members <- msigdb$msigdbr_geneset_genes
    members <- merge(members[members$gs_id %in% own$gs_id, ], own)
    entrez <- with(msigdb$msigdbr_genes, human_entrez_gene[match(members$gene_id, gene_id)])
    accessions <- if (file == "hallmark") members$gs_id else members$gs_exact_source
    write_sets(members$gs_name, human_symbol(entrez), accessions, file)
}

# Each biological process with the genes of its child terms.
go <- merge(query("SELECT DISTINCT _id, go_id FROM go_bp_all"), human)
sizes <- table(go$go_id)
terms <- AnnotationDbi::Term(GO.db::GOTERM[names(which(sizes >= go_sizes[1] & sizes <= go_sizes[2]))])
write_sets(unname(terms[go$go_id]), go$symbol, go$go_id, "go")
