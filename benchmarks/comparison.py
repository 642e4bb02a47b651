"""pydes beside camera, fry and decoupler, on Hallmark: what each finds of known answers, and in noise."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

import pydes
from benchmarks import peers
from benchmarks.harness import Figure
from benchmarks.null_studies import NULL_COHORTS, Draw, compare
from benchmarks.reversal_cases import CASES, CONTRAST, REPLICATIONS, Case
from benchmarks.trials import RUNS, most_false, quietly
from pydes.io.genes.set_files import read_gene_sets

SIZES = (2, 3, 6)
N_RANDOM_SETS = 200
WITH_SAMPLES = [case for case in CASES + REPLICATIONS if case.name != "hypoxia_tables"]
"""fry, and camera with a measured correlation, cannot test result tables."""


@dataclass(frozen=True)
class Calls:
    """One tool's answer: sets x studies directions, and which sets reverse or replicate."""

    directions: pd.DataFrame
    reverses: pd.Series
    replicates: pd.Series

    @classmethod
    def of_pydes(cls, result: pydes.Enrichment) -> "Calls":
        directions = result.by_study.pivot(index="set", columns="study", values="direction")
        return cls(directions, result.sets["verdict"] == "reverses", result.sets["verdict"] == "consistent")

    @classmethod
    def of_peer(cls, directions: pd.DataFrame) -> "Calls":
        up, down = (directions > 0).mean(axis=1), (directions < 0).mean(axis=1)
        return cls(directions, (up > 0) & (down > 0), (up > 0.5) | (down > 0.5))


def run() -> Iterator[Figure]:
    with quietly():
        known = pd.concat(map(known_answers, WITH_SAMPLES)).groupby(level=0, sort=False).sum()
        studies = {study: case for case in WITH_SAMPLES for study in _distinct(case)}
        random = pd.concat(random_sets(case, study) for (study, _), case in studies.items())
        null = pd.concat(null_run(number) for number in range(len(SIZES) * RUNS // 2))
    for counted, row in known.iterrows():
        for tool, found in row.drop("of").items():
            yield Figure(counted, tool, found, detail=f"of {row['of']}")
    for counted, rows in pd.concat([null, random]).groupby(level=0, sort=False):
        for tool, share in rows.mean().items():
            most = most_false(len(rows)) if tool == "pydes" else None
            yield Figure(counted, tool, share, at_most=most, detail=f"{len(rows)} studies")


def _distinct(case: Case) -> list[tuple[str, str]]:
    """Cases share studies, and names of studies. A name with its first sample tells them apart."""
    return [(study, sheet.index[0]) for study, (_, sheet) in case.studies().items()]


@cache
def _by_peers(case: Case) -> pd.DataFrame:
    """Sets x (study, peer)."""
    gene_sets = read_gene_sets(case.gene_sets)
    return pd.concat(
        {name: peers.directions(*own, gene_sets) for name, own in case.studies().items()}, axis=1
    )


def _calls(result: pydes.Enrichment, by_peers: pd.DataFrame) -> dict[str, Calls]:
    others = {peer: Calls.of_peer(by_peers.xs(peer, axis=1, level=1)) for peer in by_peers.columns.unique(1)}
    return {"pydes": Calls.of_pydes(result)} | others


def known_answers(case: Case) -> pd.DataFrame:
    """What is counted x tools, with the most that a tool could reach in the column "of"."""
    result = pydes.enrich(case.scores(), case.gene_sets)
    twins = [other for other in WITH_SAMPLES if other.name == case.name]
    labelled = [name for twin in twins for name in twin.expected]
    others = result.sets.index.difference(labelled) if case == twins[0] else []
    kind = "reversals" if case.down else "replications"
    counts = {}
    for tool, calls in _calls(result, _by_peers(case)).items():
        signs = np.where(calls.directions.columns.isin(case.up), 1, -1)
        right = calls.directions.loc[case.expected] == signs
        verdicts = calls.reverses if case.down else calls.replicates
        sides = [right[list(side)].any(axis=1) for side in (case.up, case.down) if side]
        marks = {
            f"Known {kind} found": pd.concat([verdicts[case.expected], *sides], axis=1).all(axis=1),
            "Expected set-study pairs found": right,
            f"Other sets called as {kind}": verdicts[others],
            "Other set-study pairs called": calls.directions.loc[others] != 0,
        }
        counts[tool] = {counted: own.to_numpy().sum() for counted, own in marks.items()}
    return pd.DataFrame(counts | {"of": {counted: own.size for counted, own in marks.items()}})


def random_sets(case: Case, study: str) -> pd.DataFrame:
    """Sets of 15 to 200 genes, drawn from those that a real study expresses."""
    scores, rng = case.scores()[[study]], np.random.default_rng(list(study.encode()))
    values, sheet = case.studies()[study]
    genes = values.index.intersection(scores.z.dropna().index)
    sizes = np.geomspace(15, 200, N_RANDOM_SETS).astype(int)
    sets = {f"set {n}": rng.choice(genes, size, replace=False).tolist() for n, size in enumerate(sizes)}
    by_peers = pd.concat({study: peers.directions(values, sheet, sets)}, axis=1)
    calls = _calls(pydes.enrich(scores, sets), by_peers)
    called = pd.DataFrame({tool: own.directions[study] != 0 for tool, own in calls.items()})
    return pd.DataFrame(
        {"Real studies with a random set called": called.any(), "Random sets called": called.mean()}
    ).T.astype(float)


def null_run(number: int) -> pd.DataFrame:
    """A null study, alone and then beside a real one."""
    turn = number // len(NULL_COHORTS)
    draw = Draw(number, SIZES[turn % len(SIZES)])
    human = [case for case in WITH_SAMPLES if not case.is_mouse]
    case = human[draw.rng.integers(len(human))]
    real, groups = case.up[draw.rng.integers(len(case.up))], (draw.group(), draw.group())
    scores, sheet = compare({"null": groups}), pd.DataFrame({"group": np.repeat(CONTRAST[1:], draw.size)})
    null = peers.directions(pd.concat(groups, axis=1), sheet, read_gene_sets(case.gene_sets))
    by_peers = pd.concat({"null": null, real: _by_peers(case)[real]}, axis=1)
    alone = _calls(pydes.enrich(scores, case.gene_sets), by_peers[["null"]])
    beside = _calls(pydes.enrich(pydes.combine(case.scores()[[real]], scores), case.gene_sets), by_peers)
    found = {
        "Null studies with a call": {tool: own.directions.any(axis=None) for tool, own in alone.items()},
        "Null studies that reverse a set of a real one": {
            tool: own.reverses.any() for tool, own in beside.items()
        },
    }
    return pd.DataFrame(found).T.astype(float)
