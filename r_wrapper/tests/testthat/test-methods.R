test_that("an enrichment stands for its table of sets", {
    table <- setResults(result)
    expect_identical(dim(result), dim(table))
    expect_identical(rownames(result), table$set)
    expect_identical(head(result, 2), table[1:2, ])
    expect_identical(result[result$qvalue < 0.05, "set"], "planted")
    expect_identical(as.data.frame(result)$pvalue, table$pvalue)
    expect_output(summary(result), "planted.*Notes:")
})

test_that("names survive as_tibble(), and mcols() describes every column", {
    expect_identical(tibble::as_tibble(result)$set, rownames(result))
    expect_identical(tibble::as_tibble(geneResults(result))$gene, genes)
    accessors <- c(findings, setResults, byStudy, overall, geneResults, drivers, studyResults, collections)
    for (accessor in accessors) {
        table <- accessor(result)
        expect_identical(names(table)[is.na(S4Vectors::mcols(table)$description)], character())
    }
})

test_that("scores are genes x studies, and a long data frame", {
    expect_identical(dimnames(scores), list(genes, c("A", "B", "C")))
    expect_identical(head(scores), as.matrix(scores)[1:6, ])
    row <- subset(as.data.frame(scores), gene == "g7" & study == "B")
    expect_identical(c(row$z, row$error), c(zScores(scores)["g7", "B"], standardErrors(scores)["g7", "B"]))
    expect_identical(levels(plot(scores)$data$panel), colnames(scores))
})

test_that("modules and processes are tables by gene", {
    modules <- clusterProfiles(ratios, k = 2)
    expect_identical(as.data.frame(modules)$module, unname(moduleLabels(modules)))
    processes <- decomposeProfiles(ratios, k = 2)
    expect_identical(processes["g1", "P1"], processLoadings(processes)["g1", "P1"])
})

test_that("subset(), [[ and names() work as on the main table", {
    smallest <- min(result$qvalue)
    expect_identical(subset(result, qvalue == smallest, c(set, n_genes))$set, "planted")
    expect_identical(lapply(0.05, function(level) subset(result, qvalue < level)$set), list("planted"))
    expect_identical(result[["verdict"]], setResults(result)$verdict)
    expect_identical(names(result), names(setResults(result)))
    expect_identical(names(scores), c("A", "B", "C"))
    expect_identical(unname(scores[["B"]]), unname(zScores(scores)[, "B"]))
    expect_identical(subset(scores, study == "B")$effect, unname(effectSizes(scores)[, "B"]))
})

test_that("colnames<- renames the studies of scores, and the columns of other results", {
    colnames(scores) <- c("B", "A", "liver")
    expect_identical(studyDesign(scores)$study, c("B", "A", "liver"))
    again <- enrichSets(scores, sets)
    expect_identical(unique(byStudy(again)$study), c("B", "A", "liver"))
    expect_identical(byStudy(again)$pvalue, byStudy(result)$pvalue)
    expect_error(colnames(scores) <- c("A", "A", "C"), "name of its own", class = "pydesInputError")
    expect_error(rownames(scores) <- rev(genes), "idMap", class = "pydesInputError")

    names(again)[1] <- "pathway"
    expect_identical(again$pathway, result$set)
    expect_identical(verdict(again), verdict(result))
})

test_that("a DGEList is annotated, with or without gene data of its own", {
    counts <- edgeR::DGEList(round(2^values[400:1, ]))
    expected <- geneResults(result)[rownames(counts), "probability"]
    expect_identical(annotateGenes(counts, result)$genes$pydes_probability, expected)
    counts$genes <- data.frame(length = 1:400)
    annotated <- annotateGenes(counts, result)
    expect_s4_class(annotated, "DGEList")
    expect_identical(annotated[1:2, ]$genes$length, 1:2)
    expect_identical(annotated$genes$pydes_probability, expected)
    expect_error(annotateGenes(values, result), "DGEList", class = "pydesInputError")
})
