"""What an enrichment found, in the plain words that the summaries and the report share."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pydes.pl import data, labels
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL
from pydes.stats.events import Event

_MOST_NAMED = 6  # studies on one side of a pattern; more are counted
_SHARED_GENES = 0.5  # with this share of its genes in a better set, a set adds little to a short list


class Finding(NamedTuple):
    """The sets with one verdict."""

    verdict: str
    qvalues: pd.Series  # of the test behind the verdict, by set, best first
    of_one: str
    of_several: str
    meaning: str
    outranked: bool = False  # whether sets with an earlier verdict pass its test too

    @property
    def headline(self) -> str:
        n = len(self.qvalues)
        none = "No other" if self.outranked else "No"
        return f"{n:,} sets {self.of_several}" if n > 1 else f"{n or none} set {self.of_one}"


def of(result: EnrichmentTables) -> list[Finding]:
    """A finding for each verdict, even if no set has it."""
    sets, overall = result.sets, result.overall
    significant = sets.loc[sets["qvalue"] <= LEVEL, "qvalue"]
    if overall is None:
        return [_rich_in_event(result, significant)]

    def ranked(verdict: str) -> pd.Series:
        return overall.loc[sets.index[sets["verdict"] == verdict], f"{verdict}_qvalue"].sort_values(
            kind="stable"
        )

    reverses, discordant = (sets.loc[sets["verdict"] == it, "qvalue"] for it in ("reverses", "discordant"))
    opposed = [
        Finding(
            "reverses",
            reverses,
            "reverses",
            "reverse",
            "Genes go up in some studies and down in others, in a shared pattern.",
        ),
        Finding(
            "discordant",
            discordant,
            "is discordant gene by gene",
            "are discordant gene by gene",
            "Genes go up in some studies and down in others, with no shared pattern.",
        ),
    ]
    differs, consistent = ranked("differs"), ranked("consistent")
    n_also = (overall.loc[differs.index, "consistent_qvalue"] <= LEVEL).sum()
    return [
        *(opposed if result.options["event"] == "discordant" else [_rich_in_event(result, significant)]),
        Finding(
            "differs",
            differs,
            "differs between studies",
            "differ between studies",
            "The effect is not the same in all studies."
            + (f" For {n_also:,} the direction replicates, and only the size differs." if n_also else ""),
            bool(overall["differs_qvalue"].min() <= LEVEL),
        ),
        Finding(
            "consistent",
            consistent,
            "is consistent",
            "are consistent",
            f"The effect replicates: {enough_studies(result.options)} go one way, and none the other.",
            bool(overall["consistent_qvalue"].min() <= LEVEL),
        ),
    ]


def _rich_in_event(result: EnrichmentTables, qvalues: pd.Series) -> Finding:
    """What stands in for the verdicts on reversal, for another event or in a result of format 1."""
    claim = f"more {event_name(result.options)} genes than chance would give"
    meaning = f"Such a gene is {event_meaning(result.options)}."
    return Finding("enriched", qvalues, f"holds {claim}", f"hold {claim}", meaning)


def enough_studies(options: dict[str, Any]) -> str:
    return f"at least {options['min_studies']} studies" if options.get("min_studies") else "most studies"


def distinct(result: EnrichmentTables, finding: Finding) -> Iterator[str]:
    """A finding's sets, best first, without those that repeat a better one's drivers or genes."""
    names = finding.qvalues.index
    if finding.verdict not in ("differs", "consistent"):
        yield from result.sets.loc[names].drop_duplicates("group").index
        return
    members, seen = result.membership, np.zeros(len(result.genes), bool)
    for name, row in zip(names, result.sets.index.get_indexer(names), strict=True):
        genes = members.indices[members.indptr[row] : members.indptr[row + 1]]
        if seen[genes].mean() < _SHARED_GENES:
            seen[genes] = True
            yield name


def overview(result: EnrichmentTables, found: list[Finding], n: int) -> list[str]:
    """Up to `n` sets, taken from each finding in turn and listed by finding. With none, the nearest."""
    best = [list(islice(distinct(result, finding), n)) for finding in found]
    in_turn = dict.fromkeys(name for names in zip_longest(*best) for name in names if name is not None)
    chosen = set(islice(in_turn, n))
    return [name for name in dict.fromkeys(chain(*best)) if name in chosen] or list(result.sets.index[:n])


def patterns(result: EnrichmentTables, effects: data.SetEffects) -> pd.Series:
    """Where each set goes up and where down: by its drivers if it is significant, and else by its effects."""
    sets, studies = result.sets, list(effects.values.columns)
    kinds, kind_of = np.unique(effects.calls, axis=0, return_inverse=True)
    by_effect = np.array([_pattern(studies, calls) for calls in kinds.tolist()], object)[kind_of.ravel()]
    by_drivers = (sets["qvalue"] <= LEVEL) & ~sets["pattern"].isin(["", "mixed"])
    return sets["pattern"].where(by_drivers, by_effect)


def _pattern(studies: list[str], calls: list[int]) -> str:
    sides = []
    for side, sign in (("up", 1), ("down", -1)):
        names = [study for study, call in zip(studies, calls, strict=True) if call == sign]
        if len(names) == len(studies):
            sides.append(f"{side}: every study")
        elif len(names) > _MOST_NAMED:
            sides.append(f"{side}: {len(names)} of {len(studies)} studies")
        elif names:
            sides.append(f"{side}: {', '.join(names)}")
    return "; ".join(sides)


def highlights(
    result: EnrichmentTables, finding: Finding, effects: data.SetEffects, patterns: pd.Series, n: int
) -> pd.DataFrame:
    """A finding's sets, or of more than `n`, the first distinct ones: n_genes, qvalue and pattern."""
    names = list(finding.qvalues.index if len(finding.qvalues) <= n else islice(distinct(result, finding), n))
    table = pd.DataFrame({"n_genes": result.sets["n_genes"][names], "qvalue": finding.qvalues[names]})
    if finding.verdict == "discordant":
        n_drivers = result.drivers["set"].value_counts().reindex(names, fill_value=0)
        return table.assign(pattern=[f"mixed, with {labels.count(it, 'driver')}" for it in n_drivers])
    texts = patterns[names].to_dict()
    if finding.verdict == "differs":  # where no study opposes another, the sizes are the difference
        texts |= {name: _span(effects, name) for name in names if "; down: " not in texts[name]}
    return table.assign(pattern=list(texts.values()))


def _span(effects: data.SetEffects, name: str) -> str:
    own = effects.values.T[name]
    unit = "z = " if effects.scale == "z-score" else ""
    return f"from {unit}{own.min():+z.2f} in {own.idxmin()} to {own.max():+z.2f} in {own.idxmax()}"


def event_name(options: dict[str, Any]) -> str:
    """The adjective for genes that show the event."""
    return Event(options["event"]).adjective


def event_meaning(options: dict[str, Any]) -> str:
    studies = "one study" if options["min_each"] == 1 else f"{options['min_each']} studies"
    return {
        "discordant": f"up in at least {studies} and down in at least {studies}",
        "concordant": "up in every study that measured it, or down in every one",
        "up": "up in every study that measured it",
        "down": "down in every study that measured it",
    }[options["event"]]


def scope(result: EnrichmentTables) -> str:
    genes, sets = labels.count(len(result.genes), "gene"), labels.count(len(result.sets), "gene set")
    return f"{sets} and {genes} in {len(result.studies)} studies, at a false discovery rate of {LEVEL:.0%}"


def in_its_absence(result: EnrichmentTables, finding: Finding) -> str:
    """What is worth knowing where no set has a verdict."""
    if finding.verdict in ("reverses", "enriched") and (qvalue := result.sets["qvalue"].iloc[0]) > LEVEL:
        nearest = f"The nearest is {result.sets.index[0]} (q = {labels.probability(qvalue)}). "
        caution = "Small studies can miss a real one, so this does not prove that there is none."
        return nearest + caution if qvalue < 1 else caution
    if finding.verdict == "consistent" and result.overall is not None:
        n_pooled = (result.overall["pooled_qvalue"] <= LEVEL).sum()
        return f"Pooling the studies shows a change in {labels.count(n_pooled, 'set')}." if n_pooled else ""
    return ""


def all_genes(result: EnrichmentTables) -> str:
    """θ, which noise alone can make large, and so always with the test against noise."""
    theta = result.model.theta
    share = "under 0.1%" if theta < 0.001 else f"{theta:.1%}"
    caveat = "" if result.beyond_noise.found else ", which noise can explain"
    return (
        f"{result.beyond_noise.sentence} The model puts their share of all genes (theta) at {share}{caveat}."
    )


def doubtful(result: EnrichmentTables) -> pd.Series:
    """The doubt about each study that has one."""
    return result.studies.loc[result.studies["doubt"] != "", "doubt"]


def caveat(result: EnrichmentTables, finding: Finding) -> str:
    """What could make this finding, other than the biology that it seems to show."""
    options, in_doubt = result.options, doubtful(result).index
    is_contrast = finding.verdict in ("reverses", "discordant", "differs") or (
        finding.verdict == "enriched" and options["event"] == "discordant"
    )
    if finding.qvalues.empty or not is_contrast:
        return ""
    texts = []
    if len(in_doubt):
        texts.append(f"{_are(in_doubt)} in doubt, and a faulty study can look like this.")
    if marker := options.get("split_by"):
        texts.append(
            f"The studies are subsets made by {marker}. Whatever varies with that gene differs between them "
            f"by design, so these q-values are no evidence about {marker} in particular."
        )
    return " ".join(texts)


def have_residuals(result: EnrichmentTables) -> pd.Series:
    """For each study, whether it came with the samples that show how its genes are correlated."""
    studies = result.scores.z.columns
    return pd.Series([noise is not None for noise in result.scores.noise or [None] * len(studies)], studies)


def assumption(result: EnrichmentTables) -> str:
    known = have_residuals(result)
    if known.all():
        return ""
    subject = _are(known.index[~known]) if known.any() else "The studies are"
    return f"{subject} given without samples, so the q-values rest on an assumed correlation between genes."


def doubts(result: EnrichmentTables) -> str:
    in_doubt = doubtful(result).index
    if len(in_doubt):
        return f"{_are(in_doubt)} in doubt."
    return "No study is in doubt: none failed the checks on its agreement with the others and on its noise."


def _are(studies: Iterable[str]) -> str:
    names = list(studies)
    if len(names) > _MOST_NAMED:
        return f"{len(names)} studies are"
    return f"{labels.joined(names)} {'is' if len(names) == 1 else 'are'}"
