"""What an enrichment found, in the plain words that the summaries and the report share."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from pydes import hints, notes
from pydes.pl import labels
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL

_MOST_NAMED = 4  # studies in one list; more are counted
_LOPSIDED = 2 / 3  # of a study's genes that go one way, from which its shift is worth a sentence
_VERBS = {
    "reverses": ("reverses", "reverse"),
    "consistent": ("is consistent", "are consistent"),
    "discordant": ("is discordant gene by gene", "are discordant gene by gene"),
    "pooled": ("shows only when pooled", "show only when pooled"),
    "differs": ("differs between studies", "differ between studies"),
    "changes": ("changes", "change"),
}


def scope(result: EnrichmentTables) -> str:
    genes, sets = labels.count(len(result.genes), "gene"), labels.count(len(result.sets), "gene set")
    studies = result.studies.index[0] if len(result.studies) == 1 else f"{len(result.studies)} studies"
    return f"{sets} and {genes} in {studies}, at a false discovery rate of {LEVEL:.0%}"


def event_name(result: EnrichmentTables) -> str:
    """The adjective for genes that show the event."""
    return result.beyond_noise.adjective


def is_weighted(result: EnrichmentTables) -> bool:
    return bool((result.measured_membership.data != 1).any())


def decimals(result: EnrichmentTables) -> int:
    """Of an effect. A change per year or per nanomole can be tiny, and needs more than a fold change."""
    per = result.scores.design.reindex(result.studies.index, columns=["per"])["per"].fillna("")
    typical = result.scores.effects.loc[:, per != ""].abs().median().min()
    return max(2, 1 - int(np.floor(np.log10(typical)))) if typical > 0 else 2


def overview(result: EnrichmentTables, n: int) -> pd.DataFrame:
    """Up to `n` findings in their own order, with the best of every verdict, and most of the first."""
    findings = result.findings
    verdicts = pd.factorize(findings["verdict"])[0]
    turns = findings.groupby("verdict").cumcount().to_numpy() * (1 + verdicts)
    return findings.iloc[np.sort(np.argsort(turns, kind="stable")[:n])]


def headline(result: EnrichmentTables, verdict: str) -> str:
    n_sets, n_findings = ((table["verdict"] == verdict).sum() for table in (result.sets, result.findings))
    grouped = f", as {labels.count(n_findings, 'finding')}" if n_findings < n_sets else ""
    return f"{labels.count(n_sets, 'set')} {_VERBS[verdict][int(n_sets != 1)]}{grouped}"


def meaning(result: EnrichmentTables, verdict: str) -> str:
    if result.by_study is None:
        return "more discordant genes than chance gives, which is all that this early result tested"
    enough = result.options.get("min_studies")
    return {
        "reverses": "up in some studies and down in others",
        "consistent": f"{f'at least {enough}' if enough else 'most'} studies go one way, and none the other",
        "discordant": "genes go opposite ways between studies"
        + ", though the whole does not" * (result.by_study is not None),
        "pooled": "too few studies show it alone",
        "differs": "the effect is not the same in all",
        "changes": "by more than noise, and more than other genes"
        if len(result.studies) == 1
        else "in some study",
    }[verdict]


def courses(result: EnrichmentTables, findings: pd.DataFrame) -> list[str]:
    """What each finding does: where it goes up and down, and where that says too little, by how much."""
    if result.by_study is None:
        return findings["pattern"].tolist()
    by_set = result.by_study[result.by_study["set"].isin(findings.index)].groupby("set")
    digits = decimals(result)
    return [
        _course(by_set.get_group(name).set_index("study"), row, digits) for name, row in findings.iterrows()
    ]


def _course(rows: pd.DataFrame, finding: pd.Series, digits: int) -> str:
    style = f"+z.{digits}f"
    # A pooled effect leaves out studies of bare z-scores, so it must not stand beside their names.
    has_bare_z = finding["verdict"] != "pooled" and (rows["effect"].isna() & rows["z"].notna()).any()
    size = "" if np.isnan(finding["effect"]) or has_bare_z else f" ({finding['effect']:{style}})"
    sides = [
        side if len(rows) == 1 else f"{side} in {_some_of(rows.index[own], len(rows))}"
        for side, own in {"up": rows["direction"] > 0, "down": rows["direction"] < 0}.items()
        if own.any()
    ]
    shared = rows["shared_effect"].dropna()
    if finding["verdict"] == "differs" and len(shared):
        ends = (f"{value:{style}} in {study}" for study, value in shared.sort_values().iloc[[0, -1]].items())
        same = np.allclose(shared, rows["effect"][shared.index], atol=0.5 * 10.0**-digits)
        return "from {} to {}".format(*ends) + ("" if same else ", on shared genes")
    if finding["verdict"] == "pooled":
        side = "up" if (finding["effect"] if size else rows["z"].sum()) > 0 else "down"
        return "; ".join([f"{side} when pooled{size}", *sides])
    if len(sides) == 1 and (finding["verdict"] == "consistent" or len(rows) == 1):
        return sides[0] + size
    return "; ".join(sides) or finding["pattern"]


def _some_of(studies: pd.Index, n_studies: int) -> str:
    if len(studies) == n_studies:
        return "both studies" if n_studies == 2 else f"all {n_studies} studies"
    return f"{len(studies)} of {n_studies} studies" if len(studies) > _MOST_NAMED else ", ".join(studies)


def reliance(result: EnrichmentTables, finding: pd.Series) -> str:
    """What a finding rests on. That a lone study or two studies are all needed goes without saying."""
    studies = finding["rests_on"]
    if not studies or (studies == ", ".join(result.studies.index) and not finding["doubtful"]):
        return "needs every study" if studies and len(result.studies) > 2 else ""
    return f"rests on {studies}" + (", so on a study in doubt" if finding["doubtful"] else "")


def warnings(result: EnrichmentTables) -> list[str]:
    return [remark.text for remark in notes.summary(result.notes, warnings=True)]


def remarks(result: EnrichmentTables, named: Callable[[str], str] = str) -> Iterator[str]:
    """What a reader should know beside the findings: what was not found, and what could mislead."""
    verdicts, options = set(result.findings["verdict"]), result.options
    if result.findings.empty:
        nearest = result.sets["verdict_qvalue"].nsmallest(1)
        yield "No set was called."
        yield from (
            f"The nearest is {named(str(name))} (q = {labels.probability(q)})."
            for name, q in nearest.items()
            if q < 1
        )
        yield "Small studies can miss a real change, so this does not prove that there is none."
    elif len(result.studies) > 1 and result.by_study is not None:
        yield from (
            f"No set {_VERBS[kind][0]}." for kind in ("reverses", "consistent") if kind not in verdicts
        )
    if options["event"] != "discordant" and len(result.studies) > 1:
        rich = result.sets["qvalue"].loc[lambda qvalues: qvalues <= LEVEL].sort_values(kind="stable").index
        examples = f": {', '.join(map(named, rich[:3]))}{', ...' * (len(rich) > 3)}" if len(rich) else ""
        adjective = event_name(result)
        yield f"More {adjective} genes than chance gives are in {labels.count(len(rich), 'set')}{examples}."
    if (marker := options.get("split_by")) and verdicts & {"reverses", "discordant", "differs"}:
        yield (
            f"The studies are subsets made by {marker}. Whatever varies with that gene differs between them "
            f"by design, so these q-values are no evidence about {marker} in particular."
        )
    yield from shifts(result)
    if not options["constrain"]:
        yield theta(result)


def shifts(result: EnrichmentTables) -> Iterator[str]:
    shares = result.studies.get("share_up", pd.Series(dtype=float))
    if len(shifted := shares[(shares > _LOPSIDED) | (shares < 1 - _LOPSIDED)]):
        told = [
            f"{max(share, 1 - share):.0%} go {'up' if share > 0.5 else 'down'} in {study}"
            for study, share in shifted.head(_MOST_NAMED).items()
        ]
        more = [f"likewise in {len(shifted) - _MOST_NAMED} more"] * (len(shifted) > _MOST_NAMED)
        yield f"All genes share a large shift: {labels.joined(told + more)}."
        if result.options["center"]:
            yield (
                "That may be technical, so only changes beyond it count. If it is real, use "
                f"{hints.argument('center', False)}."
            )


def theta(result: EnrichmentTables) -> str:
    """θ, which noise alone can make large, and so always with the test against noise."""
    share = "under 0.1%" if result.model.theta < 0.001 else f"{result.model.theta:.1%}"
    caveat = "" if result.beyond_noise.found else ", which noise can explain"
    return (
        f"{result.beyond_noise.sentence} The model puts their share of all genes (theta) at {share}{caveat}."
    )
