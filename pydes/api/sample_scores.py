"""`pydes.sample_scores`: how active each gene set is in each sample."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from pydes import defaults, hints
from pydes.designs.request import Contrasts, Request
from pydes.errors import InputError
from pydes.io.genes.collections import GeneSets, tested_sets
from pydes.io.genes.id_map import IdMap
from pydes.io.samples.accepted import DataSets, SampleSheets
from pydes.io.samples.data_sets import as_expressions
from pydes.notes import Notes
from pydes.scoring.cohort import Study, read_studies
from pydes.scoring.expression import Expression
from pydes.store.annotate import annotate_samples

_HALVES = ("half of the samples", "first", "second")


def sample_scores(
    data: DataSets,
    gene_sets: GeneSets,
    *,
    contrast: "Contrasts | None" = None,
    samples: "SampleSheets | None" = None,
    study: str | None = None,
    pair: str | None = None,
    replicate: str | None = None,
    min_cells: int = defaults.MIN_CELLS,
    min_count: float = defaults.MIN_COUNT,
    layer: str | None = None,
    gene_id: str | None = None,
    id_map: "IdMap | None" = None,
    scale: defaults.Scale | None = None,
    min_size: int = defaults.MIN_SIZE,
    max_size: int = defaults.MAX_SIZE,
    key_added: str | None = None,
) -> pd.DataFrame:
    """Score each gene set in each sample, as the weighted mean of its genes' log2 values.

    Each gene is first centred on its mean over the study's samples, so 0 is the average sample. With complete
    data, the difference between two groups' mean scores is the set's effect in :func:`enrich`.

    The arguments that are not listed are those of :func:`score` and :func:`enrich`.

    Parameters
    ----------
    contrast
        Score only this contrast's samples, filtered and normalised just as :func:`score` does. `study`,
        `pair` and `replicate` need it. Without it, counts are filtered as for two groups of equal size.
    key_added
        Also store the scores in ``data.obsm[key_added]``, if `data` is an AnnData.

    Returns
    -------
    DataFrame
        Samples x sets. A row is named after its sample, or "study: sample" if samples recur.
        ``attrs["notes"]`` holds the notes as a list of rows.

    Examples
    --------
    >>> import pydes
    >>> flu = pydes.datasets.influenza()
    >>> activity = pydes.sample_scores(flu, "progeny")
    >>> activity["JAK-STAT"].groupby(flu.obs["condition"], observed=True).mean().idxmax()
    'symptomatic'
    """
    if contrast is None and (study or pair or replicate):
        needing = hints.argument("study" if study else "pair" if pair else "replicate")
        raise InputError(f"With {needing}, say which groups are compared, as {hints.argument('contrast')}.")
    request = Request.parse(contrast or _HALVES, None, study=study, pair=pair, replicate=replicate)
    used, notes = request.column_names() if contrast else [], Notes()
    with as_expressions(
        data, samples=samples, layer=layer, gene_id=gene_id, id_map=id_map, used=used, notes=notes
    ) as data_sets:
        grouped = data_sets if contrast else {name: _in_halves(own) for name, own in data_sets.items()}
        studies = read_studies(grouped, request, scale, min_cells, notes, min_count=min_count)
        values = _stacked({study.name: _centred(study) for study in studies})
    sets = tested_sets(gene_sets, values.columns, min_size, max_size, notes)
    table = pd.DataFrame(
        _weighted_means(values.to_numpy(), sets.membership.tocsc()), values.index, sets.names
    )
    if key_added is not None:
        annotate_samples(data, key_added, table)
    table.attrs["notes"] = notes.table().to_dict("records")
    return table


def _in_halves(expression: Expression) -> Expression:
    """Which sample is in which half changes nothing: the filter on counts asks only for the groups' sizes."""
    if len(expression.samples) < 4:
        raise InputError(f"{expression.source}: scores compare samples, and need at least 4 of them.")
    column, *halves = _HALVES
    added: dict[str, Any] = {column: np.resize(halves, len(expression.samples))}
    return replace(expression, samples=expression.samples.assign(**added), design=None, roles={})


def _centred(study: Study) -> pd.DataFrame:
    """Samples, in the data's order, x the genes that scoring measures. A gap then moves no score."""
    samples = study.design.samples
    logs = pd.DataFrame(study.logs.values, samples.index, study.genes).iloc[np.argsort(samples["row"].array)]
    logs = logs.loc[:, logs.max() > logs.min()]
    return logs - logs.mean()


def _stacked(studies: dict[str, pd.DataFrame]) -> pd.DataFrame:
    values = pd.concat(studies, sort=False)
    names = values.index.get_level_values(1)
    return values.set_axis(names if names.is_unique else values.index.map(": ".join)).rename_axis("sample")


def _weighted_means(values: np.ndarray, weights: sparse.csc_array) -> np.ndarray:
    totals = ~np.isnan(values) @ abs(weights).T
    return np.nan_to_num(values) @ weights.T / np.where(totals > 0, totals, np.nan)
