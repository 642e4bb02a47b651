"""Studies with known truth, built on the noise of real cohorts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cohorts import Cohort

GeneSets = dict[str, list[str]]

SPIKED, SIZE_ONLY = "spiked", "sets differ in size, never in sign"
N_SPECIAL_SETS = 8
DISCORDANT_SIZE = 1.2  # in standard deviations of the gene's paired differences


@dataclass(frozen=True)
class Scenario:
    truth: str
    design: str = "paired"
    n_studies: int = 6
    event: str = "discordant"

    @property
    def name(self) -> str:
        event = "" if self.event == "discordant" else f", {self.event}"
        return f"{self.n_studies} studies{event}"

    @property
    def group_size(self) -> int:
        return 7 if self.n_studies <= 6 else 5

    @property
    def halves(self) -> np.ndarray:
        """The directions, by study, of a gene that shows the event."""
        if self.event != "discordant":
            return np.ones(self.n_studies)
        return np.where(np.arange(self.n_studies) < self.n_studies / 2, 1.0, -1.0)


@dataclass(frozen=True)
class Trial:
    """The arguments of `pydes.score`, and the sets and genes that were given a special pattern."""

    values: pd.DataFrame
    arguments: dict[str, Any]
    special: list[str]
    special_genes: pd.Index


def draw(scenario: Scenario, run: int, cohorts: list[Cohort], gene_sets: GeneSets) -> Trial:
    """Runs take turns among the cohorts that have enough pairs."""
    rng = np.random.default_rng([run, scenario.n_studies, *f"{scenario.truth}{scenario.design}".encode()])
    needed = scenario.group_size * (scenario.n_studies + (scenario.design == "shared donors"))
    sources = [cohort for cohort in cohorts if cohort.n_pairs >= needed]
    source = sources[run % len(sources)]

    effects = _background(scenario, source, rng)
    special, special_genes = _add_special_sets(effects, scenario, source, gene_sets, rng)
    values, sheet = _noise(scenario, source, rng)
    is_test = (sheet["group"] == "test").to_numpy()
    values[:, is_test] += effects[:, sheet["study"][is_test].astype(int)]
    if scenario.design == "counts":
        values = rng.poisson(50 * 2 ** (values - np.median(values)).clip(max=14)).astype(float)
    if scenario.design == "uneven coverage":
        left_out = (sheet["study"] >= min(2, scenario.n_studies - 1)).to_numpy()
        values[np.ix_(_poorly_covered(source.genes, gene_sets, rng), left_out)] = np.nan

    sheet.index = pd.Index([f"sample{position}" for position in range(len(sheet))])
    sheet["study"] = sheet["study"].map(lambda study: f"study{int(study):02}", na_action="ignore")
    arguments = {"samples": sheet, "contrast": ("group", "test", "reference"), "study": "study"}
    arguments |= {"pair": "donor" if "donor" in sheet else None}
    arguments |= {"scale": "counts" if scenario.design == "counts" else "log"}
    return Trial(pd.DataFrame(values, source.genes, sheet.index), arguments, special, special_genes)


def _background(scenario: Scenario, source: Cohort, rng: np.random.Generator) -> np.ndarray:
    """Genes x studies log2 fold changes that favour no set."""
    n_genes, n_studies = len(source.genes), scenario.n_studies
    if scenario.truth == "no effect":
        return np.zeros((n_genes, n_studies))
    if scenario.truth == "one effect in all studies":
        return np.tile(source.effect, n_studies)
    if scenario.truth == "same sign, size differs by study":
        changed = rng.choice([0, 1, -1], (n_genes, 1), p=[0.6, 0.2, 0.2])
        return changed * source.spread * rng.permutation(np.linspace(0, 2, n_studies))
    both_ways = rng.permuted(np.tile(scenario.halves, (n_genes, 1)), axis=1)
    return DISCORDANT_SIZE * source.spread * both_ways * (rng.random((n_genes, 1)) < 0.1)


def _add_special_sets(
    effects: np.ndarray, scenario: Scenario, source: Cohort, gene_sets: GeneSets, rng: np.random.Generator
) -> tuple[list[str], pd.Index]:
    if scenario.truth not in (SPIKED, SIZE_ONLY):
        return [], source.genes[:0]
    members = {name: np.flatnonzero(source.genes.isin(genes)) for name, genes in gene_sets.items()}
    candidates = [name for name, genes in members.items() if 20 <= len(genes) <= 200]
    names = rng.choice(candidates, N_SPECIAL_SETS, replace=False).tolist()
    special = np.zeros(len(effects), bool)
    for genes in (members[name] for name in names):
        if scenario.truth == SPIKED:
            genes = rng.choice(genes, round(0.4 * len(genes)), replace=False)
            sizes = DISCORDANT_SIZE * scenario.halves
        else:
            sizes = np.where(scenario.halves > 0, rng.choice([1.2, 2.0]), rng.choice([0.0, 0.4]))
        effects[genes], special[genes] = sizes * source.spread[genes], True
    return names, source.genes[special]


def _noise(scenario: Scenario, source: Cohort, rng: np.random.Generator) -> tuple[np.ndarray, pd.DataFrame]:
    """Genes x samples with the cohort's own effect removed, and their sheet."""
    size, n_studies = scenario.group_size, scenario.n_studies
    studies = np.repeat(np.arange(n_studies), size)
    groups = np.repeat(["test", "reference"], len(studies))
    sheet = pd.DataFrame({"study": np.tile(studies, 2), "group": groups})
    test = source.test - source.effect

    if scenario.design == "shared control":
        sheet = sheet[: len(studies) + size].assign(study=lambda rows: rows["study"][: len(studies)])
        pool = np.hstack([test, source.reference])
        return pool[:, rng.permutation(pool.shape[1])[: len(sheet)]], sheet

    order = rng.permutation(source.n_pairs)
    reference, donors = source.reference[:, order[: len(studies)]], np.arange(len(studies))
    differences = test[:, order[: len(studies)]] - reference
    if scenario.design != "shared donors":  # centred noise would else sum to zero over the studies
        differences *= rng.permutation(np.resize([1, -1], n_studies))[studies]
    else:  # half of the variance is the donor's own, in every study
        donors %= size
        differences = (differences + (test - source.reference)[:, order[-size:]][:, donors]) / np.sqrt(2)
    return np.hstack([reference + differences, reference]), sheet.assign(donor=np.tile(donors, 2))


def _poorly_covered(genes: pd.Index, gene_sets: GeneSets, rng: np.random.Generator) -> np.ndarray:
    """Four genes in ten, but none from a fifth of the sets, which are so measured better than the rest."""
    names = rng.choice(list(gene_sets), len(gene_sets) // 5, replace=False)
    protected = genes.isin([gene for name in names for gene in gene_sets[name]])
    return ~protected & (rng.random(len(genes)) < 0.4 / (1 - protected.mean()))
