"""The one rule for stored results: every earlier format opens, through migrations, and no later one does."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral

import numpy as np
from scipy import sparse

from pydes.errors import InputError
from pydes.stats.student import implied_df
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
    """Format 3 keeps each gene's degrees of freedom, which its t and z imply, and its level in each study."""
    if "scores" not in record.tables:
        return record
    z, arrays = record.tables["scores"], dict(record.arrays)
    t = record.tables["effects"] / record.tables.get("errors", np.nan)
    unmeasured = 0 * z.to_numpy(float)
    arrays["df"] = unmeasured + implied_df(z.to_numpy(float), t.to_numpy(float))
    arrays["levels"] = unmeasured + np.reshape(arrays.pop("expression", np.nan), (-1, 1))
    return replace(record, arrays=arrays)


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
