hypoxia <- geneSets("hallmark")$HALLMARK_HYPOXIA[1:30]
symbols <- c(hypoxia, setdiff(unlist(geneSets("hallmark")), geneSets("hallmark")$HALLMARK_HYPOXIA)[1:370])

test_that("collections are taken by name, beside the user's own sets", {
    named <- scoreOf(`rownames<-`(se, symbols))
    found <- enrichSets(named, list("hallmark", list(mine = symbols[31:60])))
    expect_identical(verdict(found)[1], c(HALLMARK_HYPOXIA = "reverses"))
    expect_setequal(setMembers(found)$mine, symbols[31:60])
    expect_length(unique(found$source), 2)
    expect_identical(nrow(collections(enrichSets(named, c("hallmark", "wikipathways")))), 2L)
    expect_true("Vegfa" %in% geneSets("hallmark", "mouse")$HALLMARK_HYPOXIA)
    expect_gt(geneSets("progeny")$Hypoxia[["EGLN3"]], 0)
    halves <- list(a_UP = c("TP53", "MYC"), a_DN = "MDM2", b = c(TP53 = -0.5))
    joined <- list(b = c(TP53 = -0.5), a = c(TP53 = 1, MYC = 1, MDM2 = -1))
    expect_identical(geneSets(halves, joinHalves = TRUE), joined)
})

test_that("a named vector with NAs translates identifiers", {
    probes <- paste0(seq_along(genes), "_at")
    z <- zScores(scoreOf(`rownames<-`(se, probes), idMap = setNames(replace(symbols, 2, NA), probes)))
    expect_identical(rownames(z), symbols[-2])
    expect_equal(z[symbols[1], ], zScores(scores)["g1", ], tolerance = 0.05)
})

test_that("an OrgDb translates identifiers", {
    db <- org.Hs.eg.db::org.Hs.eg.db
    entrez <- suppressMessages(AnnotationDbi::mapIds(db, symbols, "ENTREZID", "SYMBOL"))
    coded <- `rownames<-`(se, unname(entrez))[!is.na(entrez), ]
    expect_setequal(rownames(scoreOf(coded, idMap = "org.Hs.eg.db")), symbols[!is.na(entrez)])
})

test_that("of a msigdbr table, the column that matches the data is used", {
    table <- tibble::tibble(
        gs_cat = "H", gs_name = rep(names(sets), lengths(sets)),
        gene_symbol = symbols[match(unlist(sets), genes)], entrez_gene = 1000L + match(unlist(sets), genes)
    )
    for (ids in list(symbols, 1000 + seq_along(genes))) {
        found <- enrichSets(scoreOf(`rownames<-`(se, ids)), table)
        expect_equal(found$pvalue, result$pvalue)
    }
})
