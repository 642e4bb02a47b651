"""Every row, value, limit and label that the report draws. Its scripts only choose among them."""

import numpy as np
import pandas as pd
from scipy import sparse

from pydes.datasets.reference import packed_gene_map
from pydes.io.genes.translation import current_symbols, recognise
from pydes.pl import data, figures, labels, palette, words
from pydes.pl.figures import wording
from pydes.pl.figures.kinds import Figure, Scale, colour_limit
from pydes.pl.figures.sets import effects_limit
from pydes.pl.report.packing import Rounded, Texts, probabilities
from pydes.results.enrichment import EnrichmentTables
from pydes.results.pattern_texts import pattern_texts
from pydes.stats.constants import LEVEL

Contents = dict[str, object]

_PATTERN_WIDTH = 200
_NEAREST = 10  # sets, which set the colours where there is no finding


def contents(result: EnrichmentTables, first_screen: pd.Index) -> Contents:
    """`first_screen` names the findings with which the report opens."""
    studies, genes = result.studies, result.scores.z.dropna(how="all").index
    return {
        "palette": {name.lower(): value for name, value in vars(palette).items() if name.isupper()},
        "studies": {
            "names": studies.index,
            "labels": wording.study_names(result),
            "doubts": studies["doubt"],
        },
        "notes": {"thin": wording.THIN, "doubt": wording.doubt_note(result), "level": LEVEL},
        "event": words.event_name(result),
        "verdicts": [[name, words.meaning(result, name)] for name in result.findings["verdict"].unique()],
        "findings": {
            "sets": result.sets.index.get_indexer(result.findings.index),
            "reliance": [words.reliance(result, row) for _, row in result.findings.iterrows()],
            "doubtful": result.findings["doubtful"],
            "genes": result.findings["genes"],
        },
        "sets": _sets(result, first_screen) | _members(result, genes),
        "genes": _genes(result, genes),
        "figures": _figures(result),
    }


def _sets(result: EnrichmentTables, first_screen: pd.Index) -> Contents:
    sets, effects = result.sets, data.set_effects(result)
    values, label = effects.values, wording.capitalised(effects.scale)
    is_sized = effects.low.notna().any(axis=None)
    decimals = words.decimals(result) if is_sized else 2
    shown = first_screen if len(first_screen) else sets.index[:_NEAREST]
    dots = data.directions(effects, None).loc[shown]
    limit = effects_limit(values.mask(effects.thin).loc[shown], dots, sets["verdict"][shown])
    patterns = sets["pattern"].tolist()
    if result.by_study is not None:
        patterns = pattern_texts(effects.calls > 0, effects.calls < 0, list(values.columns))
    as_published = [name for name in ("des", "des_fdr") if name in sets and not result.options["constrain"]]
    return {
        "identifiers": sets.index,
        "names": labels.readable_names(sets.index),
        "sources": Texts(sets["source"]) if "source" in sets else None,
        "verdicts": Texts(sets["verdict"]),
        "verdictQ": probabilities(sets["verdict_qvalue"].where(sets["verdict"] != "")),
        "findings": _findings_of(result),
        "patterns": Texts(
            np.array(patterns, object), lambda text: labels.short_pattern(text, _PATTERN_WIDTH)
        ),
        "sizes": sets["n_genes"].to_numpy(),
        "eventQ": probabilities(sets["qvalue"]),
        **{column: Rounded(sets[column], 1) for column in ("observed", "expected")},
        **{column: probabilities(sets[column]) for column in as_published},
        "overall": _overall(result, result.overall if is_sized else None, decimals),
        "scale": Scale.of_change(label, values.to_numpy(), limit),
        "findingsScale": Scale.of_change(label, values.loc[shown].to_numpy(), limit),
        "effectName": "effect" if is_sized else effects.scale,
        "hasDirections": result.by_study is not None,
        "effects": Rounded(values, decimals),
        "low": Rounded(effects.low, decimals),
        "high": Rounded(effects.high, decimals),
        "shared": Rounded(effects.shared, decimals),
        "showsShared": data.telling_shared(effects).notna().any(axis="columns").to_numpy(),
        "directions": effects.calls,
        "thin": effects.thin.to_numpy(),
        "nGenes": effects.n_genes.fillna(0).to_numpy(),
        "qvalues": probabilities(effects.qvalue),
    }


def _findings_of(result: EnrichmentTables) -> np.ndarray:
    """The position of each set's finding, or −1. In formats 1 and 2, a group could hold several verdicts."""
    keys = pd.MultiIndex.from_frame(result.sets[["verdict", "group"]])
    return keys[result.sets.index.get_indexer(result.findings.index)].get_indexer(keys)


def _members(result: EnrichmentTables, genes: pd.Index) -> Contents:
    """Each set's genes: its drivers in their own order, and then the others, the clearest first."""
    members = result.measured_membership.tocoo()
    owners, drivers = (pd.Index(result.drivers[column]) for column in ("set", "gene"))
    cells = result.sets.index.get_indexer(owners), genes.get_indexer(drivers)
    precedence = sparse.csr_array((np.arange(len(drivers), 0, -1), cells), members.shape)
    clarity = result.scores.z.loc[genes].abs().sum(axis="columns").rank(method="first").to_numpy(int)
    rank = precedence[members.row, members.col] * len(genes) + clarity[members.col]
    order = np.argsort(members.row.astype(np.int64) * (rank.max() + 1) - rank)
    weights = Texts(members.data[order], lambda weight: f"{weight:+.2g}".replace("-", "−"))
    return {
        "starts": result.measured_membership.indptr,
        "members": members.col[order],
        "nDrivers": np.diff(precedence.indptr),
        "weights": weights if words.is_weighted(result) else None,
    }


def _genes(result: EnrichmentTables, genes: pd.Index) -> Contents:
    scores, is_sized = result.scores, data.has_fold_changes(result)
    z, decimals = scores.z.loc[genes], words.decimals(result) if is_sized else 2
    values = scores.effects.loc[genes] if is_sized else z
    margins = data.gene_margins(result).loc[genes] if is_sized else np.nan
    drivers = values[genes.isin(result.drivers["gene"])]
    limit = colour_limit((drivers if len(drivers) else values).to_numpy())
    pooled = data.pooled_genes(result) if is_sized and len(result.studies) > 1 else None
    return {
        "identifiers": genes,
        "names": wording.gene_names(scores)[genes],
        **_other_names(genes, scores.renamed),
        "scale": Scale.of_change(
            wording.effect_name(scores) if is_sized else "z-score", values.to_numpy(), limit
        ),
        "effects": Rounded(values, decimals),
        "low": Rounded(values - margins, decimals),
        "high": Rounded(values + margins, decimals),
        "z": Rounded(z, 1) if is_sized else None,
        "directions": data.gene_directions(z, LEVEL),
        "eventQ": probabilities(result.genes["fdr"].reindex(genes)),
        "overall": _overall(result, None if pooled is None else pooled.loc[genes], decimals),
    }


def _other_names(genes: pd.Index, renamed: pd.Series | None) -> Contents:
    """What else a reader may call a gene. The maps go in as they ship, since cutting them down is slow."""
    aliases, maps = [] if renamed is None else list(renamed.items()), []
    if naming := recognise(genes):
        aliases += sorted(
            (today, gene) for gene, today in current_symbols(genes.tolist(), naming.species).items()
        )
        maps = [packed_gene_map(naming.species, kind) for kind in ("ensembl", "entrez", "outdated")]
    return {"aliases": aliases, "maps": maps}


def _overall(result: EnrichmentTables, table: pd.DataFrame | None, decimals: int) -> Contents | None:
    if table is None or len(result.studies) == 1:
        return None
    return {
        **{column: Rounded(table[column], decimals) for column in ("effect", "low", "high")},
        **{test: probabilities(table[f"{test}_qvalue"]) for test in ("pooled", "consistent", "differs")},
        "i2": Rounded(100 * table["i2"], 0),
    }


def _figures(result: EnrichmentTables) -> dict[str, Figure]:
    """No p-value rests on the paper's mixture, so it is drawn only where it was asked for."""
    drawn: dict[str, Figure] = {
        "qq": figures.qq(result),
        "z_histograms": figures.z_histograms(result.scores if result.options["constrain"] else result),
    }
    if len(result.studies) > 1:
        drawn["agreement"] = figures.agreement(result)
    elif data.has_fold_changes(result):
        drawn["volcano"] = figures.volcano(result)
    return drawn
