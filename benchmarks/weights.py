"""Weighted sets and signatures on real noise: false calls beside decoupler's, and the share undone."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import pydes
from benchmarks.harness import Figure
from benchmarks.null_studies import Draw, compare
from benchmarks.reversal_cases import CASES
from benchmarks.trials import LEVEL, RUNS, Outcome, most_false, quietly, workers

SIZES = (3, 6)
N_INERT = 48
SCREENS = {"estrogen": ("estradiol_T47D", "siESR1_MCF7"), "nfkb": ("Salmonella", "JQ1_infected")}
TRUE_SHARES = {"an inert drug": 0.0, "a drug that undoes half": 0.5}


def progeny_calls(size: int, run: int) -> Outcome:
    """Whether any pathway is called in a study with no effect. decoupler gets its t statistics."""
    import decoupler

    scores = Draw(run, size).studies(0)
    rows = [(name, *member) for name, genes in pydes.gene_sets("progeny").items() for member in genes.items()]
    network = pd.DataFrame(rows, columns=["source", "target", "weight"])
    _, adjusted = decoupler.mt.ulm((scores.effects / scores.errors).dropna().T, network)
    ours = pydes.enrich(scores, "progeny").by_study["qvalue"]
    return {
        ("call", "pydes"): ours.min() <= LEVEL,
        ("call", "decoupler's ulm"): adjusted.min(axis=None) <= LEVEL,
    }


def as_tables(scores: pydes.Scores) -> pydes.Scores:
    """What is left of the studies in tables with no mean expression, which would betray a shared group."""
    tables = {
        study: pd.DataFrame(
            {"logFC": scores.effects[study], "lfcSE": scores.errors[study], "pvalue": pvalues}
        ).dropna()
        for study, pvalues in zip(scores.z.columns, scores.estimates.pvalue.T, strict=True)
    }
    return pydes.read_results(tables)


def three_groups(draw: Draw, disease: np.ndarray, share: float) -> pydes.Scores:
    well, ill, treated = draw.group(), draw.group(disease), draw.group((1 - share) * disease)
    return compare({"disease": (ill, well), "drug": (treated, ill)})


def shared_group(size: int, share: float, run: int) -> Outcome:
    """Healthy, diseased and treated, where the disease is a real study's change."""
    draw = Draw(run, size)
    scores, outcome = three_groups(draw, draw.real_effect(), share), {}
    for form, given in {"samples": scores, "tables": as_tables(scores)}.items():
        drug = pydes.signature_reversal(given, "disease").loc["drug"]
        outcome["called", form], outcome["undone", form] = drug["qvalue"] <= LEVEL, drug["undone"]
        outcome["covered", form] = drug["low"] <= share <= drug["high"]
    return outcome


def real_case(name: str) -> pydes.Scores:
    return next(case for case in CASES if case.name == name).scores()


def screen(case: str, run: int) -> Outcome:
    """The real treatment among inert studies of 3 against 3, from the cohorts in turn."""
    draws = {f"inert {number}": Draw(run * N_INERT + number, 3) for number in range(N_INERT)}
    inert = compare({name: (draw.group(), draw.group()) for name, draw in draws.items()})
    disease, treatment = SCREENS[case]
    table = pydes.signature_reversal(pydes.combine(real_case(case), inert), disease)
    called = table["qvalue"] <= LEVEL
    return {
        ("real", "first and called"): table.index[0] == treatment and called[treatment],
        ("inert", "called"): called.drop(treatment).any(),
    }


def run() -> Iterator[Figure]:
    with quietly(), workers() as repeat:
        for size in SIZES:
            for method, rate in repeat(progeny_calls, size).mean().items():
                most = most_false() if method[1] == "pydes" else None
                yield Figure(
                    f"PROGENy, null, {size} v {size}",
                    f"{method[1]}: runs with a call",
                    rate,
                    None,
                    most,
                    f"{RUNS} runs",
                )
            for drug, share in TRUE_SHARES.items():
                for (measure, form), value in repeat(shared_group, size, share).mean().items():
                    limits = {
                        "called": {} if share else {"at_most": most_false()},
                        "undone": {"at_least": share - 0.1, "at_most": share + 0.1},
                        "covered": {},
                    }
                    yield Figure(
                        f"{drug}, three groups of {size}, {form}",
                        measure,
                        value,
                        **limits[measure],
                        detail=f"{RUNS} runs",
                    )
        for case in SCREENS:
            real, inert = repeat(screen, case, runs=RUNS // 5).mean()
            work = f"{case} beside {N_INERT} inert studies"
            yield Figure(
                work, "runs with the treatment first and called", real, 1, detail=f"{RUNS // 5} runs"
            )
            yield Figure(
                work,
                "runs with an inert study called",
                inert,
                None,
                most_false(RUNS // 5),
                f"{RUNS // 5} runs",
            )
