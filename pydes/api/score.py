"""`pydes.score`: from expression and a design to a z-score for each gene in each study."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pydes import defaults, hints
from pydes.designs.contrasts import Contrasts, Groups
from pydes.designs.design import make_design
from pydes.designs.formula import is_formula
from pydes.designs.request import Request
from pydes.designs.splits import Split
from pydes.errors import InputError, listing, require_choice
from pydes.io.genes.id_map import IdMap
from pydes.io.genes.identifiers import described_type, find_gene
from pydes.io.samples.accepted import DataSets, NumberTable, SampleSheets
from pydes.io.samples.data_sets import as_expressions, as_table
from pydes.io.sources import is_r
from pydes.io.text.files import is_path
from pydes.limits import require_within
from pydes.noise import StudyNoise
from pydes.notes import Notes
from pydes.r.convert import to_table
from pydes.results.scores import Scores
from pydes.results.study_tables import all_renamed, coverage
from pydes.scoring.cohort import Study, only_paired_study, read_studies, some_pairs
from pydes.scoring.fingerprints import Fingerprints, share_units
from pydes.scoring.study import TESTS, StudyScores, score_study, spread_rows
from pydes.seeds import Rng, as_seed


def score(
    data: DataSets,
    contrast: Contrasts,
    *,
    samples: "SampleSheets | None" = None,
    study: str | None = None,
    split_by: str | int | None = None,
    splits: int | None = None,
    cuts: Sequence[float] | float | None = None,
    pair: str | None = None,
    covariates: "Sequence[str] | str | NumberTable | None" = None,
    design: "str | NumberTable | None" = None,
    block: str | None = None,
    replicate: str | None = None,
    min_cells: int = defaults.MIN_CELLS,
    min_count: float = defaults.MIN_COUNT,
    layer: str | None = None,
    gene_id: str | None = None,
    id_map: "IdMap | None" = None,
    scale: defaults.Scale | None = None,
    test: defaults.Test = defaults.TEST,
    rng: Rng = defaults.SEED,
    n_jobs: int | None = None,
) -> Scores:
    """Fit a linear model in each study, and give each gene a z-score: positive is higher in the test group.

    Parameters
    ----------
    data
        An AnnData, SummarizedExperiment, ExpressionSet, genes x samples DataFrame or path, or
        ``{study name: any of these}``.
    contrast
        A column, its test level and its reference level: ``("tissue", "tumor", "normal")``.
        Either level may be a list. Letter case and stray spaces are ignored.
        Or a column of numbers, such as ``"dose"``, for the log2 change a unit. Or coefficients of the design:
        ``"group[B] - group[A]"``, a list of weights, or a Series of them by name.
        ``{name: contrast}`` makes a study of each contrast, or of each contrast in each `study`.
    samples
        The sample sheet, or one for each data set, where the data carry none.
    study
        The column that names the studies. Reference samples with no study are controls shared by all.
    split_by, splits, cuts
        Instead of `study`: a gene whose paired log-ratio orders the pairs, and either a number of
        near-equal subsets or cut points on that log-ratio. The gene itself is left out.
    pair
        The column of donors. Samples are compared only within a donor.
    covariates
        Columns to adjust for: numbers as a straight line, and anything else as levels. Or a formula, such
        as ``"~ batch + ns(age, 3)"``, or a table of numbers with a row a sample.
    design
        The whole model, in place of `covariates`: a formula such as ``"~ 0 + group + batch"``, or a table of
        samples x coefficients. With neither, an object's own design is used.
    block
        The column of donors, for repeated samples that are not simple pairs. They get one correlation for
        all genes, as from limma's ``duplicateCorrelation``.
    replicate, min_cells
        For single cells: the column of donors or samples. Counts are summed for each replicate, study and
        group, and sums of fewer than `min_cells` cells are left out. A replicate in both groups is a pair.
    min_count
        For counts: a gene needs about this many reads in as many samples as the smaller group has, as in
        edgeR's ``filterByExpr``. 0 keeps every gene with a read.
    layer, gene_id, id_map
        The matrix to use, the column that names the genes, and a two-column table that translates them.
    scale
        ``"counts"``, ``"linear"`` or ``"log"``. By default it is told from the values.
    test
        ``"moderated"``, limma's empirical-Bayes t, or ``"permutation"``, the t of Lai et al. (2017).
    rng
        The seed of the permutation test, for studies too large to try every arrangement.
    n_jobs
        The threads that sum single cells: two by default, and one a core for -1.

    Returns
    -------
    Scores
        With `z`, `effects` and `errors` by gene and study, the `design` that was understood, and `notes`.

    Examples
    --------
    >>> import pydes
    >>> flu = pydes.datasets.influenza()
    >>> scores = pydes.score(flu, ("hour", 60, 0), study="condition", pair="subject")
    >>> scores.z.columns.tolist()
    ['asymptomatic', 'symptomatic']
    >>> model = {"design": "~ condition * hour", "block": "subject"}
    >>> pydes.score(flu, "condition[symptomatic]:hour", **model).design["per"].item()
    'hour'
    """
    require_choice("test", test, TESTS)
    seed, notes = as_seed(rng), Notes()
    design = _as_design(design, notes)
    limited = "The permutation test" if test == "permutation" else "" if split_by is None else "A split"
    roles = {"study": study, "pair": pair, "replicate": replicate, "block": block}
    request = Request.parse(contrast, covariates, design, two_groups_for=limited, **roles)
    if split_by is None and (splits is not None or cuts is not None):
        raise InputError(
            f"{hints.argument('splits')} and {hints.argument('cuts')} need {hints.argument('split_by')}, "
            "the gene that orders the pairs."
        )
    split = None if split_by is None else Split.parse(splits, cuts)

    ranges: dict[str, Any] = {}
    used = request.column_names()
    with as_expressions(
        data, samples=samples, layer=layer, gene_id=gene_id, id_map=id_map, used=used, notes=notes
    ) as data_sets:
        studies = read_studies(
            data_sets, request, scale, min_cells, notes, min_count=min_count, n_jobs=n_jobs
        )
        if split is not None:
            cohort = only_paired_study(studies, hints.argument("split_by"))
            studies = _subsets(cohort, split_by, split, ranges, notes)
        if test == "permutation":
            studies = (_unadjusted(one, notes) for one in studies)
        scored = list(_score_each(studies, test, seed, notes))

    options = request.options() | (split.options() if split else {"splits": None, "cuts": None})
    options |= {"split_by": None if split_by is None else str(split_by), "min_cells": int(min_cells)}
    options |= {"min_count": float(min_count), "layer": layer, "gene_id": gene_id}
    options |= {"scale": scale, "test": test, "rng": seed}
    renamed = all_renamed(it.renamed for it in data_sets.values())
    return replace(_assemble(scored, ranges, notes), options=options, renamed=renamed)


class _Scored(NamedTuple):
    name: str
    data_set: str
    genes: pd.Index
    scores: StudyScores
    summary: dict[str, Any]
    fingerprints: Fingerprints


def _as_design(design: Any, notes: Notes) -> Any:
    """A table, where it was given as a file or as an R object."""
    if is_formula(design):
        return design
    if isinstance(design, str) and not Path(design).expanduser().exists():
        raise InputError(
            f"{hints.parameter('design')} is a formula, which begins with ~, or a table of samples x "
            f"coefficients. There is no file {design!r}."
        )
    if is_r(design):
        return to_table(design)
    try:
        return as_table(design, notes) if is_path(design) else design
    except InputError as error:
        raise InputError(
            f"The file of {hints.parameter('design')} is read like a table of expression, with samples in "
            f"place of genes: their names first, then a column of numbers for each coefficient. {error}"
        ) from None


def _subsets(
    cohort: Study, marker: object, split: Split, ranges: dict[str, Any], notes: Notes
) -> Iterator[Study]:
    """Yield the subsets from the lowest log-ratios up, and record each one's range of them in `ranges`."""
    position = find_gene(cohort.genes, marker, cohort.name)
    marker, pairs = cohort.genes[position], cohort.design.observations.donors
    ratios = cohort.design.observations.of(cohort.logs.values[:, [position]])[:, 0]
    split.require_marker(ratios, marker)
    require_within("studies", split.n_subsets)
    subsets = split.subsets(ratios)
    notes.add_if_any("dropped", f"Pairs with no value for {marker} were left out.", pairs[subsets < 0])
    message = (
        f"The pairs were split by {marker}, which is itself left out. Whatever varies with the marker is "
        f"discordant by design, so a q-value is no evidence about {marker} in particular. "
        "A scan ranks it among other genes."
    )
    notes.add("assumed", message, [marker])
    others = np.arange(len(cohort.genes)) != position
    cohort = cohort._replace(genes=cohort.genes[others], logs=cohort.logs.compress(others, axis=1))
    for subset in range(split.n_subsets):
        name, chosen = f"{marker}_{subset + 1}", subsets == subset
        ranges[name] = {"marker_from": ratios[chosen].min(), "marker_to": ratios[chosen].max()}
        yield some_pairs(cohort, chosen, name, notes)


def _unadjusted(study: Study, notes: Notes) -> Study:
    """The permutation test can use neither the weights nor the design that an object brings along."""
    design, unused = study.design, [] if study.logs.weights is None else ["weights"]
    if design.model.origin == "object":
        unused += filter(None, design.words["covariates"].split(", "))
        plain = make_design(
            design.samples, design.model.unadjusted(), design.observations.paired, study.name, Notes()
        )
        study = study._replace(design=plain)
    message = "The permutation test makes no use of the object's own weights and covariates."
    notes.add_if_any("warning", message, unused, study=study.name)
    return study._replace(logs=study.logs._replace(weights=None))


def _score_each(studies: Iterable[Study], test: str, seed: int, notes: Notes) -> Iterator[_Scored]:
    for study in studies:
        scores = score_study(study.logs, study.design, test, seed, study.name, notes)
        why = "too few counts" if study.logs.scale == "counts" else "constant values, or too many gaps,"
        untested = study.genes[np.isnan(scores.z)]
        notes.add_if_any("dropped", f"Genes with {why} are not measured here.", untested, study=study.name)
        yield _Scored(
            study.name, study.data_set, study.genes, scores, _summary(study, scores), study.fingerprints
        )


def _summary(study: Study, scores: StudyScores) -> dict[str, Any]:
    design, samples = study.design, study.design.samples
    n_cells = int(samples["n_cells"].sum()) if "n_cells" in samples else 0
    own = {"factors": study.logs.has_own_factors, "weights": study.logs.weights is not None}
    sides = ("test", "reference") if isinstance(design.model.contrast, Groups) else ()
    return {
        "source": study.data_set,
        "scale": study.logs.scale,
        **design.words,
        "n_samples": len(samples),
        **{f"n_{side}": int(samples[side].sum()) for side in sides},
        "n_pairs": len(scores.donors) if design.observations.paired else 0,
        "block": design.block,
        **({"correlation": scores.correlation} if design.block else {}),
        "from_object": ", ".join(name for name, was_used in own.items() if was_used),
        **({} if np.isnan(study.logs.depth) else {"depth": study.logs.depth}),
        **({"n_cells": n_cells} if n_cells > len(samples) else {}),
    }


def _assemble(scored: list[_Scored], ranges: dict[str, Any], notes: Notes) -> Scores:
    """Align the studies on the union of their genes, and number the donors across studies."""
    names = pd.Index([it.name for it in scored], name="study")
    if names.has_duplicates:
        raise InputError(f"Several studies are named {listing(names[names.duplicated()])}. Rename them.")
    own_genes = {it.data_set: it.genes for it in scored}
    first, *others = own_genes.values()
    genes = (first.append(others).unique() if others else first).rename("gene")
    rows = {data_set: genes.get_indexer(it) for data_set, it in own_genes.items()}

    def aligned(part: str) -> np.ndarray:
        return np.array(
            [spread_rows(getattr(it.scores, part), rows[it.data_set], len(genes), np.nan) for it in scored]
        )

    z, effects, errors, df, levels = (
        pd.DataFrame(aligned(part).T, genes, names) for part in ("z", "effects", "errors", "df", "means")
    )
    noise, fingerprints = share_units(*_numbered_noise(scored, genes, rows), names, notes)
    identifiers = {data_set: described_type(it) for data_set, it in own_genes.items()}
    design = pd.DataFrame([it.summary | ranges.get(it.name, {}) for it in scored], names)
    for column in ("block", "from_object"):
        if not any(study.summary[column] for study in scored):
            del design[column]
    inserted: dict[str, Any] = {"identifiers": [identifiers[it.data_set] for it in scored], **coverage(z)}
    for position, (column, values) in enumerate(inserted.items(), 2):
        design.insert(position, column, values)
    return Scores(
        z=z,
        effects=effects,
        design=design,
        notes=notes.table().drop_duplicates(ignore_index=True),  # each contrast reads the sheet anew
        noise=noise,
        errors=errors,
        df=df,
        levels=levels,
        fingerprints=fingerprints,
    )


def _numbered_noise(
    scored: list[_Scored], genes: pd.Index, rows: dict[str, np.ndarray]
) -> tuple[list[StudyNoise], list[Fingerprints]]:
    """A donor has one number in all the studies of its data set."""
    donors = sorted({(it.data_set, donor) for it in scored for donor in it.scores.donors})
    numbers = {donor: number for number, donor in enumerate(donors)}

    def units(data_set: str, names: np.ndarray) -> np.ndarray:
        return np.array([numbers.get((data_set, name), -1) for name in names])

    noise = [
        StudyNoise(
            spread_rows(it.scores.residuals, rows[it.data_set], len(genes), 0),
            units(it.data_set, it.scores.donors),
            it.scores.noise_df,
        )
        for it in scored
    ]
    fingerprints = []
    for data_set, samples in {it.data_set: it.fingerprints for it in scored}.items():
        own = units(data_set, samples.units)
        fingerprints.append(Fingerprints(samples.genes, samples.values[own >= 0], own[own >= 0]).on(genes))
    return noise, fingerprints
