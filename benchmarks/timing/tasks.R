# The tasks of tasks.py in R. Each line of input names one, and a line of output says that it is done.
library(pydes)

readData <- function(name) {
    sheet <- read.csv(paste0(name, ".csv"), row.names = 1)
    genes <- readLines(paste0(name, ".genes"))
    values <- readBin(paste0(name, ".bin"), "double", length(genes) * nrow(sheet))
    values <- matrix(values, length(genes), dimnames = list(genes, rownames(sheet)))
    SummarizedExperiment::SummarizedExperiment(list(log = values), colData = sheet)
}

job <- readData("job")
screen <- readData("screen")
rows <- strsplit(readLines("job.gmt"), "\t")
sets <- setNames(lapply(rows, `[`, -(1:2)), vapply(rows, `[`, "", 1))
contrast <- c("group", "test", "reference")

tasks <- list(
    "Findings" = function() enrichSets(scoreStudies(job, contrast, study = "study", pair = "donor"), sets),
    "Tables and report" = function() writeResult(done[["Findings"]], "from_r"),
    "A blocked fit" = function() scoreStudies(job, contrast, block = "donor"),
    "Sample scores" = function() sampleScores(job, sets),
    "A screen of 400 treatments" = function() {
        enrichSets(scoreStudies(screen, contrast, study = "study"), "screen.gmt")
    }
)

done <- list()
requests <- file("stdin", "r")
while (length(name <- readLines(requests, 1))) {
    done[[name]] <- tasks[[name]]()
    writeLines(name)
    flush(stdout())
}
