"""Formulas, matrices and blocks beside real limma, on random unbalanced designs with weights and gaps."""

import json

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pydes
from pydes import hints

# Each is a formula, a contrast in R's spelling, and a block.
CASES = [
    ("~ dose", "dose", None),
    ("~ 0 + group + batch", "groupB - groupA", None),
    ("~ 0 + group + dose", "(groupB + groupC) / 2 - groupA", None),
    ("~ group * sex + age", "groupC:sexM - groupB:sexM", None),
    ("~ sex * dose + batch", "dose + 0.5 * sexM:dose", None),
    ("~ sex / batch + group", "groupC", None),
    ("~ sex + sex:group", "sexM:groupB - sexF:groupB", None),
    ("~ donor + sex * dose", "sexM:dose", None),
    ("~ group + splines::ns(age, df = 3)", "splines::ns(age, df = 3)2", None),
    ("~ splines::bs(age, df = 4) + poly(dose, 2)", "poly(dose, 2)2 + splines::bs(age, df = 4)3", None),
    ("~ I((dose + 1)^2) + log2(age) + scale(age)", "I((dose + 1)^2) - 2 * scale(age)", None),
    ("~ relevel(factor(group), 'B') + factor(dose)", "factor(dose)4 - relevel(factor(group), 'B')A", None),
    ("~ (group + sex + dose)^2 - group:dose", "sexM:dose", None),
    ("~ stage + I(age > 50)", "stage.L + I(age > 50)TRUE", None),
    ("~ sex + group", "sexM", "donor"),
    ("~ sex * dose", "sexM:dose", "donor"),
    ("~ 0 + group + age", "groupC - groupA", "donor"),
]
KINDS = ["plain", "gaps", "weights"]

# The contrast is made a coefficient, since contrasts.fit() only approximates it under weights or gaps.
SCRIPT = """
setwd(commandArgs(TRUE)); sheet <- read.csv('sheet.csv'); sheet$stage <- ordered(sheet$stage)
read <- function(name) as.matrix(read.csv(name, row.names = 1))
cases <- jsonlite::read_json('cases.json')
for (case in seq_along(cases)) for (kind in c('plain', 'gaps', 'weights')) {
  x <- read(if (kind == 'plain') 'plain' else 'gaps'); weights <- if (kind == 'weights') read('weights')
  design <- model.matrix(as.formula(cases[[case]][[1]]), sheet)
  design <- design[, sort(qr(design)$pivot[seq_len(qr(design)$rank)])]
  text <- chartr("'", '"', cases[[case]][[2]])
  for (at in order(-nchar(colnames(design))))
    text <- gsub(colnames(design)[at], sprintf('U[,%d]', at), text, fixed = TRUE)
  vector <- eval(parse(text = text), list(U = diag(ncol(design))))
  design <- limma::contrastAsCoef(design, vector, first = FALSE)$design
  block <- if (!is.null(cases[[case]][[3]])) sheet$donor
  rho <- if (!is.null(block)) limma::duplicateCorrelation(x, design, block = block, weights = weights)$cor
  fit <- limma::eBayes(limma::lmFit(x, design, weights = weights, block = block, correlation = rho))
  last <- ncol(design)
  error <- fit$stdev.unscaled[, last] * sqrt(fit$s2.post)
  write.csv(cbind(effect = fit$coefficients[, last], error, rho), paste(case, kind))
}
"""


@pytest.fixture(scope="module")
def trial(rscript, tmp_path_factory):
    rng, folder, shape = np.random.default_rng(0), tmp_path_factory.mktemp("designs"), (44, 120)
    donors = rng.integers(12, size=shape[0])
    sheet = pd.DataFrame(
        {
            "donor": [f"d{donor}" for donor in donors],
            "sex": np.where(donors < 4, "M", "F"),
            "group": rng.choice(list("ABC"), shape[0], p=[0.5, 0.2, 0.3]),
            "batch": rng.choice(list("xyz"), shape[0]),
            "stage": pd.Categorical(rng.choice(["I", "II", "III"], shape[0]), ordered=True),
            "dose": rng.choice([0, 1, 4, 10], shape[0]),
            "age": rng.uniform(20, 80, shape[0]),
        }
    ).rename(index="S{}".format)
    spread = rng.lognormal(-0.7, 0.4, shape[1])
    plain = 8 + spread * (rng.normal(size=shape) + rng.normal(0, 0.8, (12, shape[1]))[donors])
    gaps = np.where(rng.random(shape) < np.resize([0, 0.08], shape[1]), np.nan, plain)
    layers = {"plain": plain, "gaps": gaps, "weights": rng.lognormal(0, 0.5, shape)}
    for name, layer in layers.items():
        pd.DataFrame(layer.T).to_csv(folder / name)
    sheet.to_csv(folder / "sheet.csv")
    (folder / "cases.json").write_text(json.dumps(CASES))
    rscript(SCRIPT, folder)
    genes = pd.DataFrame(index=[f"G{gene}" for gene in range(shape[1])])
    data = {kind: anndata.AnnData(plain if kind == "plain" else gaps, sheet, genes) for kind in KINDS}
    data["weights"].layers["weights"] = layers["weights"]
    return data, folder


@pytest.mark.filterwarnings("ignore:.*repeat other terms")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_effects_and_errors_are_limma_s(trial, case, kind):
    (data, folder), (formula, contrast, block) = trial, case
    with hints.speaking("r"):
        scores = pydes.score(data[kind], contrast, design=formula, block=block)
    expected = pd.read_csv(folder / f"{CASES.index(case) + 1} {kind}")
    assert_allclose(scores.effects["data"], expected["effect"], atol=1e-8, rtol=0)
    assert_allclose(scores.errors["data"], expected["error"], atol=1e-8, rtol=0)
    if block:
        assert scores.design["correlation"].item() == pytest.approx(expected["rho"][0], abs=1e-8)
