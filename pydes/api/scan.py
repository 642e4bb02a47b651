"""`pydes.scan`: split a cohort by each gene in turn, and rank the genes by the discordance that shows."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import closing
from os import PathLike

import numpy as np
import pandas as pd

from pydes import defaults, hints
from pydes.designs.contrasts import ContrastLike
from pydes.designs.request import Request
from pydes.designs.splits import Split
from pydes.errors import InputError, require_count, require_flag
from pydes.io.genes.id_map import IdMap
from pydes.io.genes.identifiers import find_gene, positions
from pydes.io.samples.accepted import DataSets, SampleSheets
from pydes.io.samples.data_sets import as_expressions
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.paper.markers import Job, Row, measure, measure_each, ranked
from pydes.parallel import run_tasks
from pydes.scoring.cohort import Study, only_paired_study, read_studies
from pydes.scoring.subsets import PairedCohort
from pydes.seeds import Rng, as_seed
from pydes.stats.events import Event
from pydes.store.checkpoint import checkpointed
from pydes.store.record import Record
from pydes.version import __version__

_MOST_MARKERS_A_TASK = 16
_UNUSABLE = (
    "Markers that are constant, too thinly measured, or leave a subset under 2 pairs were not scanned."
)


def scan(
    data: DataSets,
    contrast: ContrastLike,
    *,
    pair: str | None = None,
    splits: int | None = None,
    cuts: Sequence[float] | float | None = None,
    markers: Sequence[str | int] | str | None = None,
    background: int = defaults.BACKGROUND,
    samples: "SampleSheets | None" = None,
    layer: str | None = None,
    gene_id: str | None = None,
    id_map: "IdMap | None" = None,
    scale: defaults.Scale | None = None,
    min_count: float = defaults.MIN_COUNT,
    min_each: int = defaults.MIN_EACH,
    constrain: bool = defaults.CONSTRAIN,
    checkpoint: str | PathLike[str] | None = None,
    rng: Rng = defaults.SEED,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Rank genes as markers: split the pairs by each, score the subsets, and fit the mixture to them.

    In real tumours nearly any gene beats a random split, so a marker is ranked among other genes, and
    gets no p-value. The arguments not listed here are those of :func:`pydes.score` and :func:`pydes.enrich`.

    Parameters
    ----------
    markers
        The genes to try. By default, all.
    background, rng
        With `markers`: how many random genes to scan as well, so that the percentile is among genes at
        large, and the seed that picks them. With 0, it is among the markers.
    checkpoint
        A file that records each finished marker. The same call resumes from it.
    n_jobs, executor
        The number of threads (by default one a core), or any executor or Dask client to use instead.

    Returns
    -------
    DataFrame
        Indexed by marker, best first. ``attrs`` holds the `options` and `notes`.

        - `discordance`: the mean over the other genes of the probability of being discordant, times the
          sum of z² in the gene's weaker direction. It grows with the number and the clarity of reversals.
        - `percentile`: the share of genes, from 0 to 100, whose split reveals no more.
        - `theta`, `n_discordant`: the model's share of discordant genes, and their expected number.
        - `separation`: the share of the marker's own variance that lies between its subsets. It orders
          markers that make the same split.
        - `n_pairs`, `converged`: the pairs in which the marker is known, and whether EM converged.

    Examples
    --------
    >>> import pydes
    >>> flu, design = pydes.datasets.influenza(), {"pair": "subject", "splits": 2, "background": 0}
    >>> sorted(pydes.scan(flu, ("hour", 60, 0), markers=["IFI27", "CD19"], **design).index)
    ['CD19', 'IFI27']
    """
    request, split, notes = (
        Request.parse(contrast, two_groups_for="A scan", pair=pair),
        Split.parse(splits, cuts),
        Notes(),
    )
    event, seed = Event("discordant", min_each), as_seed(rng)
    require_flag("constrain", constrain)
    require_count("background", background, minimum=0)
    require_within("studies", split.n_subsets)
    if split.n_subsets < event.min_studies:
        raise InputError(
            f"{hints.argument('min_each', min_each)} needs at least {event.min_studies} subsets."
        )
    used = request.column_names()
    with as_expressions(
        data, samples=samples, layer=layer, gene_id=gene_id, id_map=id_map, used=used, notes=notes
    ) as data_sets:
        study = only_paired_study(
            read_studies(data_sets, request, scale, 1, notes, min_count=min_count), "A scan"
        )
    split.require_room(len(study.design.observations.donors))

    genes, cohort = _paired_cohort(study)
    job = Job(cohort, split, event, bool(constrain))
    usable = genes[split.can_split(cohort.ratios)]
    asked = study.genes if markers is None else _named(study, markers)
    notes.add_if_any("dropped", _UNUSABLE, asked.difference(usable))
    wanted = asked.intersection(usable)
    if wanted.empty or len(genes) < 2:
        raise InputError(
            "No marker can split the pairs: each is constant, too thinly measured, or misses the cuts."
        )
    reference = wanted
    if markers is not None and background:
        reference = usable[np.random.default_rng(seed).permutation(len(usable))[:background]]

    rows = _measure_all(job, genes, wanted.union(reference), checkpoint, n_jobs, executor)
    table = ranked(rows, wanted, reference)
    notes.add_if_any(
        "warning", "The mixture did not converge for some markers.", table.index[~table["converged"]]
    )
    options = request.options() | split.options()
    options |= {"background": 0 if markers is None else int(background), "layer": layer, "gene_id": gene_id}
    options |= {"scale": scale, "min_count": float(min_count)}
    options |= {"min_each": int(min_each), "constrain": job.constrain, "rng": seed}
    table.attrs = {"options": options, "notes": notes.table().to_dict("records")}
    return table


def scan_record(table: pd.DataFrame) -> Record:
    """A scan's result in the form that is written to a folder or handed to R."""
    markers = table.copy()
    markers.attrs = {}
    return Record("scan", {"markers": markers}, details={str(key): it for key, it in table.attrs.items()})


def scan_table(record: Record) -> pd.DataFrame:
    table = record.tables["markers"].copy()
    table.attrs = {key: record.details[key] for key in ("options", "notes")}
    return table


def _paired_cohort(study: Study) -> tuple[pd.Index, PairedCohort]:
    """The measured genes, in the order of their names, so that the input's order changes nothing."""
    ratios = study.design.observations.of(study.logs.values)
    order = study.genes.argsort()
    order = order[~np.isnan(ratios).all(axis=0)[order]]
    levels = (
        study.design.observations.pair_means(study.logs.values).take(order, axis=1)
        if study.logs.has_trend
        else None
    )
    return study.genes[order], PairedCohort(ratios.take(order, axis=1), levels)


def _named(study: Study, markers: Sequence[str | int] | str) -> pd.Index:
    names = list(markers) if pd.api.types.is_list_like(markers) else [markers]
    if not names:
        raise InputError(f"{hints.parameter('markers')} is empty. Leave it out to scan every gene.")
    found = positions(study.genes, names)
    if found.min() < 0:
        find_gene(study.genes, names[found.argmin()], study.name)
    return study.genes[np.unique(found)]


def _measure_all(
    job: Job,
    genes: pd.Index,
    markers: pd.Index,
    checkpoint: str | PathLike[str] | None,
    n_jobs: int | None,
    executor: Executor | None,
) -> pd.DataFrame:
    with checkpointed(checkpoint, _fingerprint(job, genes)) as (finished, add):
        left = genes.get_indexer(markers.difference(list(finished))).tolist()
        if left and executor is None:
            # The first runs here, so that any compiling happens once and is announced.
            first = left.pop(0)
            add({genes[first]: measure(job, first)})
        size = int(np.clip(len(left) // 64, 1, _MOST_MARKERS_A_TASK))
        tasks = [left[start : start + size] for start in range(0, len(left), size)]
        label = f"Scanning {len(left):,} markers, in batches"
        with closing(
            run_tasks(measure_each, job, tasks, label=label, n_jobs=n_jobs, executor=executor)
        ) as batches:
            for position, rows in enumerate(batches):
                add(dict(zip(genes[tasks[position]], rows, strict=True)))
    return pd.DataFrame([Row(*finished[marker]) for marker in markers], markers)


def _fingerprint(job: Job, genes: pd.Index) -> str:
    digest = hashlib.sha256(repr((__version__, job[1:], genes.tolist())).encode())
    for matrix in job.cohort:
        # Single precision lets a scan resume on a processor whose logarithms differ in the last bit.
        digest.update(b"" if matrix is None else matrix.astype(np.float32).tobytes())
    return digest.hexdigest()
