"""`pydes.log_ratios`: each gene's change in each pair, as profiles to cluster or decompose."""

import json

import pandas as pd
from natsort import natsorted

from pydes import defaults, hints
from pydes.designs.contrasts import Contrasts
from pydes.designs.request import Request
from pydes.errors import InputError
from pydes.io.genes.id_map import IdMap
from pydes.io.samples.accepted import DataSets, SampleSheets
from pydes.io.samples.data_sets import as_expressions
from pydes.notes import Notes
from pydes.results.study_tables import all_renamed
from pydes.scoring.cohort import Study, read_studies


def log_ratios(
    data: DataSets,
    contrast: Contrasts,
    *,
    pair: str | None = None,
    samples: "SampleSheets | None" = None,
    study: str | None = None,
    replicate: str | None = None,
    min_cells: int = defaults.MIN_CELLS,
    min_count: float = defaults.MIN_COUNT,
    layer: str | None = None,
    gene_id: str | None = None,
    id_map: "IdMap | None" = None,
    scale: defaults.Scale | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Each gene's log2 ratio of test to reference in each pair.

    The arguments are those of :func:`pydes.score`.

    Returns
    -------
    DataFrame
        Genes x pairs, with NaN for missing values. Genes with too few counts everywhere are left out. A
        column is named after its donor, or "study: donor" if donors recur. ``attrs["notes"]`` holds the
        notes as a list of rows.

    Examples
    --------
    >>> import pydes
    >>> pydes.log_ratios(pydes.datasets.influenza(), ("hour", 60, 0), pair="subject").shape[1]
    17
    """
    if pair is None and replicate is None:
        raise InputError(
            f"Log-ratios compare each donor's two samples. "
            f"Name the column of donors as {hints.argument('pair')}."
        )
    request, notes = (
        Request.parse(contrast, two_groups_for="A log-ratio", study=study, pair=pair, replicate=replicate),
        Notes(),
    )
    used = request.column_names()
    with as_expressions(
        data, samples=samples, layer=layer, gene_id=gene_id, id_map=id_map, used=used, notes=notes
    ) as data_sets:
        studies = read_studies(
            data_sets, request, scale, min_cells, notes, min_count=min_count, n_jobs=n_jobs
        )
        tables = {study.name: _ratios(study) for study in studies}
    ratios = pd.concat(tables, axis=1, sort=False)
    names = [donor for table in tables.values() for donor in table.columns]
    if len(set(names)) < len(names):
        names = [f"{name}: {donor}" for name, table in tables.items() for donor in table.columns]
    ratios = ratios.set_axis(pd.Index(names, name="pair"), axis=1).rename_axis("gene")
    unmeasured = ratios.isna().all(axis=1)
    notes.add_if_any(
        "dropped", "Genes with too few counts or no values were left out.", ratios.index[unmeasured]
    )
    ratios = ratios[~unmeasured]
    ratios.attrs["notes"] = notes.table().to_dict("records")
    if (renamed := all_renamed(it.renamed for it in data_sets.values())) is not None:
        ratios.attrs["renamed"] = json.dumps(
            renamed.to_dict()
        )  # as text, since pandas copies attrs at every step
    return ratios


def _ratios(study: Study) -> pd.DataFrame:
    pairs = study.design.observations
    if not pairs.paired:
        raise InputError(
            f"Study {study.name!r} has no pairs. "
            f"Use the effects of {hints.name('pydes.score')} as profiles instead."
        )
    return pd.DataFrame(pairs.of(study.logs.values).T, study.genes, pairs.donors)[natsorted(pairs.donors)]
