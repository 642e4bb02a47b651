"""Packs the numbers that the report draws. result.js unpacks them."""

import json
from base64 import b64encode

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pydes.io.genes.identifiers import identifier_type
from pydes.io.genes.translation import as_symbols, recognise
from pydes.pl import data, findings, labels, palette
from pydes.pl.figures.kinds import colour_limit
from pydes.pl.report.sections import Section
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL

_OVERVIEW_SETS = 20
_PATTERN_WIDTH = 100
_LARGEST_HALF = float(np.finfo(np.float16).max)

Packed = dict[str, object]


def as_json(
    result: EnrichmentTables, effects: data.SetEffects, patterns: pd.Series, sections: list[Section]
) -> str:
    """JSON that is safe inside a script element."""
    rows = result.sets.index.get_indexer
    overview = findings.overview(result, [section.finding for section in sections], _OVERVIEW_SETS)
    limit = 1 if result.by_study is None else colour_limit(effects.values.loc[overview].to_numpy())
    numbers = {
        "maxQ": LEVEL,
        "event": findings.event_name(result.options),
        "palette": {name.lower(): value for name, value in vars(palette).items() if name.isupper()},
        "studies": {
            "names": list(result.scores.z.columns),
            "doubts": findings.doubtful(result).to_dict(),
            "wereShifted": "shift" in result.studies and bool(result.studies["shift"].any()),
        },
        "findings": [
            {
                "verdict": finding.verdict,
                "predicate": finding.of_one,
                "meaning": finding.meaning,
                "caveat": caveat,
                "sets": _indices(rows(finding.qvalues.index)),
                "qvalues": _exact(finding.qvalues),
            }
            for finding, _, caveat, _ in sections
        ],
        "overview": _indices(rows(pd.Index(overview))),
        "sets": _sets(result, effects, patterns) | {"limit": limit},
        "genes": _genes(result),
        "checks": _checks(result),
    }
    return json.dumps(numbers, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")


def _sets(result: EnrichmentTables, effects: data.SetEffects, patterns: pd.Series) -> Packed:
    sets, genes, members = result.sets, _measured_genes(result), result.measured_membership
    driven = sets.index.get_indexer(pd.Index(result.drivers["set"]))
    order = np.argsort(driven, kind="stable")
    return {
        "names": sets.index.tolist(),
        "patterns": [labels.short_pattern(pattern, _PATTERN_WIDTH) for pattern in patterns.tolist()],
        "sources": sets["source"].tolist() if "source" in sets else None,
        "sizes": _indices(sets["n_genes"].to_numpy()),
        "groups": _indices(sets.index.get_indexer(pd.Index(sets["group"]))),
        **{column: _exact(sets[column]) for column in ("pvalue", "qvalue", "observed", "expected", "des")},
        "overall": _overall(result.overall, sets.index),
        "scale": effects.scale,
        "effects": _rounded(effects.values),
        "calls": _packed(effects.calls, "int8"),
        "low": _rounded(effects.low),
        "high": _rounded(effects.high),
        "qvalues": None if result.by_study is None else _exact(effects.qvalue),
        "members": {
            "starts": _indices(members.indptr),
            "genes": _indices(members.indices),
        },
        "drivers": {
            "starts": _indices(np.searchsorted(driven[order], np.arange(len(sets) + 1))),
            "genes": _indices(genes.get_indexer(pd.Index(result.drivers["gene"]))[order]),
        },
    }


def _measured_genes(result: EnrichmentTables) -> pd.Index:
    """Every gene that any study measured, tested or not."""
    return result.scores.z.dropna(how="all").index


def _genes(result: EnrichmentTables) -> Packed:
    genes, has_effects = _measured_genes(result), data.has_fold_changes(result)
    tested = result.genes.reindex(genes)
    return {
        "identifiers": genes.tolist(),
        "symbols": _symbols(genes),
        "z": _rounded(result.scores.z.loc[genes]),
        "effects": _rounded(result.scores.effects.loc[genes]) if has_effects else None,
        "margins": _rounded(data.gene_margins(result).loc[genes]) if has_effects else None,
        "probability": _rounded(tested["probability"]),
        "fdr": _exact(tested["fdr"]),
        "overall": _overall(data.pooled_genes(result), genes),
    }


def _symbols(genes: pd.Index) -> list[str] | None:
    """Readers know genes by their symbols, whatever the studies called them."""
    if identifier_type(genes) in ("Entrez", "Ensembl gene") and (naming := recognise(genes)):
        return as_symbols(genes, naming, naming.species).tolist()
    return None


def _overall(table: pd.DataFrame | None, rows: pd.Index) -> Packed | None:
    if table is None:
        return None
    table = table.reindex(rows)
    sizes = {column: _rounded(table[column]) for column in ("effect", "low", "high", "i2")}
    return sizes | {test: _exact(table[f"{test}_qvalue"]) for test in ("pooled", "consistent", "differs")}


def _checks(result: EnrichmentTables) -> Packed:
    studies, correlations = result.scores.z.columns, data.correlations(result)
    histograms = list(data.histograms(result, list(studies)).values())
    return {
        "order": _indices(studies.get_indexer(correlations.index)),
        "correlations": _rounded(correlations),
        "edges": histograms[0].edges.tolist(),
        "grid": histograms[0].grid.tolist(),
        "histograms": [
            {name: _rounded(curve) for name, curve in {"observed": it.density, **it.states}.items()}
            for it in histograms
        ],
    }


def _rounded(values: ArrayLike) -> Packed:
    """Three digits, in two bytes: the page shows no more."""
    return _packed(np.clip(np.asarray(values, float), -_LARGEST_HALF, _LARGEST_HALF), "float16")


def _exact(values: ArrayLike) -> Packed:
    return _packed(values, "float64")


def _indices(values: np.ndarray) -> Packed:
    return _packed(values, np.min_scalar_type(values.max(initial=0)).name)


def _packed(values: ArrayLike, dtype: str) -> Packed:
    """Row after row, as base64. NaN has many bit patterns, which would make equal reports differ."""
    array = np.array(values, np.dtype(dtype).newbyteorder("<"))
    if array.dtype.kind == "f":
        array[np.isnan(array)] = np.nan
    return {"dtype": dtype, "base64": b64encode(array.tobytes()).decode()}
