"""The one rule for stored results: every earlier format opens, through migrations, and no later one does."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import sparse, special

from pydes.errors import InputError
from pydes.stats.constants import LEVEL
from pydes.stats.verdicts import VERDICTS
from pydes.store.record import FORMAT_VERSION, Record


def _from_format_1(record: Record) -> Record:
    """Format 2 added standard errors, each set's effect in each study, verdicts and the sets' sources.

    None of them can be had from what format 1 kept, so they stay absent. What it derived on opening, the
    sets' directions, is now stored; and a set's members are counted among all the measured genes.
    """
    if record.kind != "enrichment":
        return record
    genes, sizes = record.tables["genes"], record.tables["sets"]["n_genes"].to_numpy()
    members, states = record.arrays["members"], record.arrays["states"]
    entries = (genes["probability"].to_numpy()[members], members, np.cumsum([0, *sizes]))
    weights = sparse.csr_array(entries, shape=(len(sizes), len(genes)))
    totals = weights @ (1.0 - np.isnan(states))
    measured = record.tables["scores"].dropna(how="all").index
    arrays = {
        "directions": weights @ np.nan_to_num(states) / np.where(totals > 0, totals, np.nan),
        "members": measured.get_indexer(genes.index)[members],
        "set_sizes": sizes,
    }
    return replace(record, arrays=record.arrays | arrays)


def _from_format_2(record: Record) -> Record:
    """Format 3 keeps each gene's degrees of freedom, which its t and z imply, and its level in each study.

    An enrichment gains weights of 1, directions and findings, all read off its own numbers.
    """
    if "scores" not in record.tables:
        return record
    z, arrays = record.tables["scores"], dict(record.arrays)
    t = record.tables["effects"] / record.tables.get("errors", np.nan)
    unmeasured = 0 * z.to_numpy(float)
    arrays["df"] = unmeasured + [_implied_df(z[study].abs(), t[study].abs()) for study in z]
    arrays["levels"] = unmeasured + np.reshape(arrays.pop("expression", np.nan), (-1, 1))
    if record.kind != "enrichment":
        return replace(record, arrays=arrays)
    arrays["weights"] = np.ones(len(arrays["members"]))
    return replace(record, tables=record.tables | _with_findings(record), arrays=arrays)


def _implied_df(z: pd.Series, t: pd.Series) -> float:
    clearest = z[z < 30].nlargest(20).index
    df = special.stdtridf(special.ndtr(-z[clearest]), -t[clearest])
    return float(np.median(np.where(t[clearest] > z[clearest], df, np.inf))) if len(clearest) else np.inf


def _with_findings(record: Record) -> dict[str, pd.DataFrame]:
    """The verdicts stay those of its day. What a finding rests on was not worked out then."""
    sets, overall, tables = record.tables["sets"], record.tables.get("overall", pd.DataFrame()), {}
    if "verdict" not in sets:
        is_called = (sets["qvalue"] <= LEVEL) & (record.details["options"]["event"] == "discordant")
        sets = sets.assign(verdict=np.where(is_called, "discordant", "").tolist())
    qvalues = sets["qvalue"]
    for verdict in set(sets["verdict"]) & {"differs", "consistent"}:
        qvalues = qvalues.mask(sets["verdict"] == verdict, overall[f"{verdict}_qvalue"])
    tables["sets"] = sets = sets.assign(verdict_qvalue=qvalues)
    if (rows := record.tables.get("by_study")) is not None:
        directions = np.where(rows["qvalue"] <= LEVEL, np.sign(rows["z"]), 0).astype(np.int64)
        tables["by_study"] = rows.assign(direction=directions, shared_effect=np.nan, thin=False)

    called = sets.assign(qvalue=qvalues, effect=overall.get("effect", np.nan))[sets["verdict"] != ""]
    called = called.iloc[
        np.lexsort((called["qvalue"], pd.Index(VERDICTS).get_indexer(pd.Index(called["verdict"]))))
    ]
    groups = called.groupby(["verdict", "group"])
    genes = record.tables["drivers"].groupby("set")["gene"].agg(lambda names: ", ".join(names[:5]))
    findings = called.assign(n_sets=groups["qvalue"].transform("size"), rests_on="", doubtful=False)
    findings = findings.assign(genes=genes.reindex(called.index, fill_value=""))[groups.cumcount() == 0]
    columns = ["verdict", "qvalue", "pattern", "effect", "n_sets", "genes", "rests_on", "doubtful"]
    return tables | {"findings": findings[columns]}


_MIGRATIONS: dict[int, Callable[[Record], Record]] = {1: _from_format_1, 2: _from_format_2}
"""For each earlier format, the step to the next."""


def read_stored(version: object, read: Callable[[], Record], source: str) -> Record:
    """The record that `read` returns, in today's format. A format that is not known is never read."""
    if not isinstance(version, Integral) or int(version) < 1:
        raise InputError(f"{source} is damaged: it does not state its format. Run the analysis again.")
    if int(version) > FORMAT_VERSION:
        raise InputError(
            f"{source} was written by a newer pydes, in format {version}. "
            f"This one reads formats up to {FORMAT_VERSION}: upgrade pydes."
        )
    record = read()
    for earlier in range(int(version), FORMAT_VERSION):
        record = _MIGRATIONS[earlier](record)
    return record
