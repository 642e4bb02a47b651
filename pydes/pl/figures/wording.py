"""How figures name a result's studies, genes and units."""

import numpy as np
import pandas as pd

from pydes.io.genes.translation import gene_symbols
from pydes.pl import labels
from pydes.results.enrichment import EnrichmentTables
from pydes.results.scores import Scores

THIN = "the study measures too few of the set's genes to be compared with the others"


def units(scores: Scores) -> pd.Series:
    """By study, what a continuous contrast's change is per. It is blank for two groups."""
    per = scores.design["per"] if "per" in scores.design else pd.Series("", scores.design.index)
    return per.reindex(scores.z.columns).fillna("").astype(str)


def effect_name(scores: Scores) -> str:
    first, *others = units(scores).unique()
    if others:
        return "log2 change"
    return f"log2 change per unit of {first}" if first else "log2 fold change"


def study_names(result: EnrichmentTables) -> pd.Series:
    """A doubtful study has a star. Where the studies' units differ, each states its own."""
    per = units(result.scores)
    own_unit = (" (per unit of " + per + ")").where((per != "") & (per.nunique() > 1), "")
    stars = result.studies["doubt"].map(lambda doubt: " *" if doubt else "")
    return per.index.to_series() + own_unit + stars.reindex(per.index)


def doubt_note(result: EnrichmentTables) -> str:
    return "* In doubt: see the warnings." if (result.studies["doubt"] != "").any() else ""


def gene_names(scores: Scores) -> pd.Series:
    """Each gene's symbol, by whatever the studies called it."""
    symbols = gene_symbols(scores.z.index)
    return scores.z.index.to_series() if symbols is None else symbols


def capitalised(text: str) -> str:
    """A label's first letter, unless it starts with a symbol."""
    return text if text.startswith(("log", "z-")) else text[:1].upper() + text[1:]


def at_most(max_q: float | None) -> str:
    return "" if max_q is None else f", at q ≤ {max_q:g}"


def verdict(result: EnrichmentTables, name: str) -> str:
    return f"Verdict: {result.sets['verdict'][name] or 'none'}"


def genes(n: float) -> str:
    return labels.count(int(n), "gene") if n > 0 else ""


def evidence(value: float, letter: str = "q") -> str:
    if np.isnan(value):
        return "not measured" if letter == "p" else "too few genes"
    return f"{letter} = {labels.probability(value)}".replace("= <", "< ")
