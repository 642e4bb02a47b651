library(testthat)
library(pydes)

test_check("pydes")
