"""Small studies drawn at random from cohorts of one condition: real noise, and no true effect."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

import pydes
from benchmarks.harness import DATA
from benchmarks.reversal_cases import CASES, CONTRAST

NULL_COHORTS = ("all_bcell", "gtex_salivary", "carcinosarcoma", "children_blood")
SHIFT = 0.15
N_PLANTED_GENES = 40


@cache
def pathways() -> dict[str, list[str]]:
    return pydes.gene_sets("hallmark") | pydes.gene_sets("reactome")


@cache
def null_cohort(name: str) -> pd.DataFrame:
    """Log2 values of the expressed genes."""
    values = pd.read_csv(DATA / "null" / name / "expression.tsv.gz", sep="\t", index_col=0)
    if name in ("gtex_salivary", "carcinosarcoma"):
        values = values[values.median(axis=1) >= 10]
        typical = np.log2(values + 1).mean(axis=1)
        depths = 2 ** np.log2(values + 1).sub(typical, axis=0).median()
        values = np.log2(values / depths + 2)
    return values


@cache
def real_studies() -> list[pydes.Scores]:
    cases = [case.scores() for case in CASES if case.name in ("hypoxia", "proliferation", "kidney")]
    return [scores[[study]] for scores in cases for study in scores.z.columns]


class Draw:
    """One run's random groups, of which no two share a sample."""

    def __init__(self, run: int, size: int, cohorts: tuple[str, ...] = NULL_COHORTS) -> None:
        self.run, self.size = run, size
        self.rng = np.random.default_rng([run, size])
        self.cohort = null_cohort(cohorts[run % len(cohorts)])
        self.unused = list(self.rng.permutation(self.cohort.columns))

    def group(self, effect: np.ndarray | float = 0.0) -> pd.DataFrame:
        return self.cohort[[self.unused.pop() for _ in range(self.size)]].add(effect, axis=0)

    def real_study(self) -> pydes.Scores:
        return real_studies()[self.run // len(NULL_COHORTS) % len(real_studies())]

    def real_effect(self) -> np.ndarray:
        return self.real_study().effects.iloc[:, 0].reindex(self.cohort.index).fillna(0).to_numpy()

    def studies(self, *effects: np.ndarray | float) -> pydes.Scores:
        return compare(
            {f"study {n}": (self.group(effect), self.group()) for n, effect in enumerate(effects, start=1)}
        )


def compare(studies: dict[str, tuple[pd.DataFrame, pd.DataFrame]]) -> pydes.Scores:
    """Each study is a data set of its own: its test samples, and its reference samples."""
    data = {name: pd.concat(groups, axis=1) for name, groups in studies.items()}
    sheets = {
        name: pd.DataFrame(
            {"group": np.repeat(CONTRAST[1:], [own.shape[1] for own in groups])}, data[name].columns
        )
        for name, groups in studies.items()
    }
    return pydes.score(data, CONTRAST, samples=sheets, scale="log")


def inert_drug(draw: Draw) -> pydes.Scores:
    well, ill, treated = draw.group(), draw.group(draw.real_effect()), draw.group(draw.real_effect())
    return compare({"disease": (ill, well), "drug": (treated, ill)})


def planted_genes(draw: Draw, n_studies: int, sds: float) -> tuple[pydes.Scores, pd.Index]:
    """Up and down in turn, by so many of each gene's standard deviations."""
    chosen = draw.rng.choice(len(draw.cohort), N_PLANTED_GENES, replace=False)
    effect = np.zeros(len(draw.cohort))
    effect[chosen] = sds * draw.cohort.iloc[chosen].std(axis=1)
    return draw.studies(*(effect * (-1) ** study for study in range(n_studies))), draw.cohort.index[chosen]


def drug_at_random(draw: Draw) -> tuple[pydes.Scores, str]:
    """A disease raises a Hallmark set, and a drug then moves each of its genes up or down by a coin toss."""
    name = draw.rng.choice(list(pydes.gene_sets("hallmark")))
    disease = 1.5 * draw.cohort.index.isin(pathways()[name])
    drug = disease * draw.rng.choice([-1, 1], len(disease))
    well, ill, treated = draw.group(), draw.group(disease), draw.group(disease + drug)
    return compare({"disease": (ill, well), "drug": (treated, ill)}), name


@dataclass(frozen=True)
class NullDesign:
    """Studies in which nothing reverses. `idle` names a study with no effect at all."""

    scores: Callable[[Draw], pydes.Scores]
    idle: str | None = None
    one_effect: bool = False


NULL_DESIGNS = {
    "two null studies": NullDesign(lambda draw: draw.studies(0, 0), "study 1", one_effect=True),
    "a real study beside a null one": NullDesign(
        lambda draw: pydes.combine(draw.real_study(), draw.studies(0)), "study 1"
    ),
    "opposite shifts of all genes": NullDesign(
        lambda draw: draw.studies(SHIFT, -SHIFT), "study 1", one_effect=True
    ),
    "an inert drug, with shared samples": NullDesign(inert_drug, "drug"),
    "one real effect in three studies": NullDesign(
        lambda draw: draw.studies(*[draw.real_effect()] * 3), one_effect=True
    ),
}
