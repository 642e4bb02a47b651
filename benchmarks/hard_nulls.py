"""Designs in which nothing is to be found, and which tempt a test to find something. All noise is real."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

import pydes
from benchmarks import cohorts
from benchmarks.harness import Figure
from benchmarks.null_studies import Draw, compare, pathways
from benchmarks.reversal_cases import CONTRAST
from benchmarks.trials import LEVEL, RUNS, Outcome, most_false, reversals, workers

CALL, COVERAGE = "runs with a call", "intervals that cover"


def most_genes_rise(run: int) -> Outcome:
    """A set stays as it is while three genes in four rise, and it rises in a second study."""
    draw, hallmark = Draw(run, 6), pydes.gene_sets("hallmark")
    name = draw.rng.choice(list(hallmark))
    inside = draw.cohort.index.isin(hallmark[name])
    scores = draw.studies(1.0 * ~inside * (draw.rng.random(len(inside)) < 0.75), 1.0 * inside)
    return {(CALL, "pydes"): pydes.enrich(scores, hallmark).sets["verdict"].get(name) == "reverses"}


def damped_shifts(run: int) -> Outcome:
    """Samples that were scaled wrongly before an offset and a logarithm, which spare the faint genes."""
    draw = Draw(run, 10)
    offset = 2 ** np.quantile(draw.cohort, 0.25)
    studies = {f"study {shift}": (draw.group(shift), draw.group()) for shift in (0.6, -0.6)}
    scores = compare({name: [np.log2(2**group + offset) for group in own] for name, own in studies.items()})
    result = pydes.enrich(scores, pathways())
    return {
        ("runs with a set called", "pydes"): not result.findings.empty,
        ("runs with a discordant gene", "pydes"): result.genes["fdr"].min() <= LEVEL,
    }


def unequal_groups(few: int, many: int, spread: float, run: int) -> Outcome:
    draw = Draw(run, few + many)
    samples = draw.group()
    means = draw.cohort.mean(axis=1)
    small = (spread * samples.iloc[:, :few].sub(means, axis=0)).add(means, axis=0)
    result = pydes.enrich(compare({"study": (small, samples.iloc[:, few:])}), pathways())
    return {
        ("runs with a set called", "pydes"): not result.findings.empty,
        ("runs with a gene called", "pydes"): result.genes["fdr"].min() <= LEVEL,
    }


def low_values_missing(run: int) -> Outcome:
    draw = Draw(run, 4)
    limit = np.quantile(draw.cohort, 0.3)
    studies = {f"study {n}": [draw.group().where(lambda own: own > limit) for _ in "ab"] for n in range(4)}
    return _called_genes(compare(studies))


def tables_that_share_a_control(run: int) -> Outcome:
    draw = Draw(run, 4)
    control = draw.group()
    return _called_genes(
        replace(compare({f"drug {n}": (draw.group(), control) for n in range(4)}), noise=None)
    )


def _called_genes(scores: pydes.Scores) -> Outcome:
    least = scores.meta_analysis().filter(like="qvalue").min()
    return {(f"runs with a gene called by {name}", "pydes"): q <= LEVEL for name, q in least.items()}


def studies_vary_around_zero(n_studies: int, spread: float, run: int) -> Outcome:
    """Each set has an effect of its own in each study, with a mean of zero."""
    draw = Draw(run, 4)
    sets = np.array_split(draw.rng.permutation(len(draw.cohort))[:4000], 40)
    effects = np.zeros((n_studies, len(draw.cohort)))
    for genes in sets:
        effects[:, genes] = draw.rng.normal(0, spread, (n_studies, 1))
    named = {f"set {number}": draw.cohort.index[genes] for number, genes in enumerate(sets)}
    overall = pydes.enrich(draw.studies(*effects), named).overall
    return {(COVERAGE, "pydes"): ((overall["low"] <= 0) & (overall["high"] >= 0)).mean()}


@cache
def _monocytes() -> tuple[pd.DataFrame, pd.DataFrame]:
    counts, sheet = cohorts.kang()
    sheet = sheet[sheet["cell_type"] == "CD14Mono"]
    return counts[sheet.index], sheet


def depth_alone(run: int) -> Outcome:
    """The reads of Kang's monocytes, dealt nine to one into two studies."""
    counts, sheet = _monocytes()
    shallow = 0 * counts + np.random.default_rng(run).binomial(counts, 0.1)
    data = {"deep": counts - shallow, "shallow": shallow}
    scores = pydes.score(data, ("group", "stim", "ctrl"), samples=sheet, pair="donor")
    return {(CALL, "pydes"): pydes.enrich(scores, "hallmark").overall["differs_qvalue"].min() <= LEVEL}


def other_genes(run: int) -> Outcome:
    """One real effect in two studies. One measures mostly the genes that rise, and one the others."""
    draw = Draw(run, 6)
    effect = draw.real_effect()
    shared = draw.rng.random(len(effect)) < 0.3
    studies = {
        name: (draw.group(effect)[kept], draw.group()[kept])
        for name, kept in {"rising": shared | (effect > 0), "falling": shared | (effect < 0)}.items()
    }
    result = pydes.enrich(compare(studies), "hallmark")
    found = {"runs with a set that differs": result.overall["differs_qvalue"].min() <= LEVEL}
    return {(counted, "pydes"): value for counted, value in (found | reversals(result)).items()}


def among_48_null_studies(run: int) -> Outcome:
    """On Hallmark's genes and a third of the rest. The null studies share a cohort, and so some samples."""
    draws = [Draw(run + 1000 * number, 3) for number in range(1, 49)]
    genes = draws[0].cohort.index
    kept = genes.isin(set().union(*pydes.gene_sets("hallmark").values())) | (np.arange(len(genes)) % 3 == 0)
    null = compare({f"null {n}": (draw.group()[kept], draw.group()[kept]) for n, draw in enumerate(draws)})
    result = pydes.enrich(pydes.combine(Draw(run, 3).real_study(), null), "hallmark")
    return {(counted, "pydes"): found for counted, found in reversals(result).items()}


def three_null_studies(run: int) -> Outcome:
    result = pydes.enrich(Draw(run, 3 + run // 4 % 4).studies(0, 0, 0), pathways())
    return {
        ("runs with a doubt", "pydes"): (result.studies["doubt"] != "").any(),
        ("runs with any finding", "pydes"): not result.findings.empty,
    }


def random_sets_in_one_cohort(run: int) -> Outcome:
    """BRCA's pairs dealt into three studies, which agree on every gene."""
    brca, rng = cohorts.cohort("BRCA"), np.random.default_rng(run)
    values = pd.DataFrame(np.hstack([brca.test, brca.reference]), brca.genes).add_prefix("sample ")
    roles = {"study": np.tile(rng.permutation(brca.n_pairs) % 3, 2), "pair": np.tile(range(brca.n_pairs), 2)}
    sheet = pd.DataFrame(roles | {"group": np.repeat(CONTRAST[1:], brca.n_pairs)}, values.columns)
    scores = pydes.score(values, CONTRAST, samples=sheet, study="study", pair="pair")
    sets = {f"set {n}": rng.choice(brca.genes, rng.integers(30, 200), replace=False) for n in range(200)}
    return {
        ("runs with a consistent set", "pydes"): (
            pydes.enrich(scores, sets).sets["verdict"] == "consistent"
        ).any()
    }


HARD_NULLS: dict[str, Callable[[int], Outcome]] = {
    "three genes in four rise": most_genes_rise,
    "opposite shifts that spare faint genes": damped_shifts,
    "2 against 20": partial(unequal_groups, 2, 20, 1),
    "3 against 40": partial(unequal_groups, 3, 40, 1),
    "3 against 12, at twice the spread": partial(unequal_groups, 3, 12, 2),
    "low values are missing": low_values_missing,
    "four tables share a control": tables_that_share_a_control,
    **{
        f"{n_studies} studies vary by {spread} around zero": partial(
            studies_vary_around_zero, n_studies, spread
        )
        for n_studies in (2, 3, 5)
        for spread in (0.2, 0.6)
    },
    "reads split nine to one": depth_alone,
    "studies measure other genes": other_genes,
    "a real study beside 48 null ones": among_48_null_studies,
    "three null studies": three_null_studies,
    "random sets in one cohort split in three": random_sets_in_one_cohort,
}


def run() -> Iterator[Figure]:
    with workers() as repeat:
        for name, design in HARD_NULLS.items():
            coverage = None if name.startswith("2 studies") else 0.9  # two cannot measure their own spread
            for (counted, method), value in repeat(design).mean().items():
                target = (coverage, None) if counted == COVERAGE else (None, most_false())
                yield Figure(f"{name}: {counted}", method, value, *target, f"{RUNS} runs")
