test_that("sample scores are weighted means, and can be stored beside the samples", {
    signed <- list(signed = setNames(rep(c(2, -1), 15), genes[1:30]))
    centred <- values[1:30, ] - rowMeans(values[1:30, ])
    expected <- colSums(centred * signed$signed) / sum(abs(signed$signed))
    expect_equal(sampleScores(values, signed)[, "signed"], expected)
    stored <- addSampleScores(se, c(signed, sets), name = "activity")
    expect_equal(stored$activity[, "signed"], expected)
    expect_equal(zScores(suppressMessages(scoreOf(stored))), zScores(scores))
    expressionSet <- addSampleScores(Biobase::ExpressionSet(values), signed)
    expect_equal(unname(expressionSet$scores[, 1]), unname(expected))
})

test_that("a study that undoes another's change ranks first", {
    reversal <- signatureReversal(scores, "A")
    expect_identical(reversal$study, c("B", "C"))
    expect_lt(reversal["C", "high"], 0)
    expect_true(all(S4Vectors::metadata(reversal)$signature[genes[1:30]] > 0))
    expect_error(signatureReversal(scores, "D"), "no study 'D'", class = "pydesInputError")
})
