"""The steps that score, log_ratios and scan share: from the user's data to studies on the log scale."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from pydes import defaults, hints, progress
from pydes.designs.design import Design, make_design
from pydes.designs.formula import sheet_column
from pydes.designs.observations import ThinStudyError, has_mate, thin_study
from pydes.designs.request import Model, Request
from pydes.designs.sheet import read_roles, require_columns, study_members
from pydes.errors import InputError, listing, require_choice, require_count
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.scoring import cells
from pydes.scoring.counts import nearly_empty
from pydes.scoring.expression import Expression
from pydes.scoring.fingerprints import Fingerprints
from pydes.scoring.loading import Cohort, load_cohort
from pydes.scoring.scales import SCALES, LogValues, from_scale, require_possible, tell_scales


class Study(NamedTuple):
    """`logs` has a row for each of the design's samples, and a column for each of `genes`.

    The fingerprints are those of the whole data set, with donors' names for units.
    """

    name: str
    data_set: str
    genes: pd.Index
    design: Design
    logs: LogValues
    fingerprints: Fingerprints


def read_studies(
    data: Mapping[str, Expression],
    request: Request,
    scale: str | None,
    min_cells: int,
    notes: Notes,
    *,
    min_count: float = defaults.MIN_COUNT,
    n_jobs: int | None = None,
) -> Iterator[Study]:
    """Yield each study that can be scored, so that only one data set is in memory at a time."""
    _require_options(scale, min_cells, min_count, n_jobs)
    labels = {name: name if len(data) > 1 else "" for name in data}
    models, roles = _models(data, request, labels, notes)
    methods: dict[str, list[str]] = {}
    thin: list[ThinStudyError] = []
    for data_set, expression in data.items():
        label, stated = labels[data_set], scale or expression.scale
        if expression.matrix is None and min_cells == defaults.MIN_CELLS:
            # A container records its sums of cells. A sheet's column counts only if the user sets the limit.
            roles[data_set] = [own.drop(columns="n_cells", errors="ignore") for own in roles[data_set]]
        cohort = load_cohort(expression, roles[data_set], models[data_set], stated, n_jobs, label, notes)
        members = _members(cohort, models[data_set], data_set, label)
        scales = _scales(cohort, {name: rows for name, (_, rows) in members.items()}, stated, data_set)
        fewest = cells.fewest_cells(cohort.roles[0], min_cells, label, notes)
        with progress.step(f"Scoring the studies of {data_set}", len(members)) as advance:
            for name, (model, samples) in members.items():
                try:
                    design = _design(cohort, model, samples, scales[name], fewest, name, notes)
                    logs = _logs(cohort, design, scales[name], min_count, name)
                except ThinStudyError as error:
                    # Donors, and a contrast's groups, are seldom present in every cell type or site.
                    has_donors = {"pair", "replicate"} & model.roles.keys() or "n_cells" in samples
                    if not (has_donors or ("study" in model.roles and len(request.contrasts) > 1)):
                        raise
                    message = f"The study was left out, since it {error.reason}"
                    notes.add("warning", message, [name], study=name)
                    thin.append(error)
                else:
                    methods.setdefault(logs.method, []).append(name)
                    yield Study(name, data_set, cohort.genes, design, logs, cohort.fingerprints)
                advance()
    if not methods:
        raise thin[0]
    for method, studies in methods.items():
        notes.add("transformed" if scale else "assumed", method, studies)


def _require_options(scale: str | None, min_cells: int, min_count: float, n_jobs: int | None) -> None:
    if scale is not None:
        require_choice("scale", scale, SCALES)
    require_count("min_cells", min_cells)
    if n_jobs not in (None, -1):
        require_count("n_jobs", n_jobs)
    if isinstance(min_count, bool) or not isinstance(min_count, Real) or not 0 <= float(min_count) < np.inf:
        raise InputError(
            f"{hints.parameter('min_count')} must be a number of at least 0, not {hints.literal(min_count)}."
        )


def _models(
    data: Mapping[str, Expression], request: Request, labels: Mapping[str, str], notes: Notes
) -> tuple[dict[str, list[Model]], dict[str, list[pd.DataFrame]]]:
    """Each data set's model and samples for each contrast. What the sheets get wrong is refused here."""
    sheets = {
        name: request.formula.joined(one.samples, one.source, notes, in_order=one.in_sheet_order)
        for name, one in data.items()
    }
    require_columns({data[name].source: sheet for name, sheet in sheets.items()}, request, notes)
    models, roles = {}, {}
    for name, expression in data.items():
        sheet, label = _with_own_studies(sheets[name], expression, request), labels[name]
        models[name] = request.models(sheet, expression.design, expression.roles, label, notes)
        roles[name] = [
            read_roles(sheet, model, expression.source, _joined(label, model.contrast.name), notes)
            for model in models[name]
        ]
    tables = [table for some in roles.values() for table in some]
    require_within("studies", sum(table["study"].nunique() if "study" in table else 1 for table in tables))
    are_groups = all(model.two_groups for some in models.values() for model in some)
    pair = request.roles.get("pair")
    if pair and are_groups and not any("pair" in table and has_mate(table).any() for table in tables):
        raise InputError(
            f"No value of {pair!r} occurs in both groups, so there are no pairs. "
            f"Name the column of donors, or leave out {hints.argument('pair')}."
        )
    return models, roles


def _with_own_studies(sheet: pd.DataFrame, expression: Expression, request: Request) -> pd.DataFrame:
    """Where a data set has studies of its own, those of the call divide them further."""
    own, asked = expression.roles.get("study"), request.roles.get("study")
    if own is None or asked is None or (column := sheet_column(sheet, asked)) is None or column.name == own:
        return sheet
    return sheet.assign(**{str(column.name): sheet[own].astype(str) + ": " + column.astype("string")})


def _joined(*names: str) -> str:
    return ": ".join(filter(None, names))


def _members(
    cohort: Cohort, models: list[Model], data_set: str, label: str
) -> dict[str, tuple[Model, pd.DataFrame]]:
    """Each study's model and samples by its name, which joins those of its data set, level and contrast."""
    by_level: dict[str, dict[str, tuple[Model, pd.DataFrame]]] = {}
    for model, roles in zip(models, cohort.roles, strict=True):
        for level, members in study_members(roles).items():
            name = _joined(label if label != level else "", level, model.contrast.name) or data_set
            by_level.setdefault(level, {})[name] = model, members
    return {name: members for studies in by_level.values() for name, members in studies.items()}


def _scales(
    cohort: Cohort, members: Mapping[str, pd.DataFrame], stated: str | None, source: str
) -> dict[str, str]:
    if stated := "counts" if cohort.summed else stated:
        require_possible(cohort.values, stated, source)
        return dict.fromkeys(members, stated)
    return tell_scales(cohort.values, {name: it["row"].to_numpy() for name, it in members.items()}, source)


def _design(
    cohort: Cohort, model: Model, members: pd.DataFrame, scale: str, min_cells: int, study: str, notes: Notes
) -> Design:
    paired = model.two_groups and "block" not in members and _is_paired(members, study, notes)
    failed = members.index[:0]
    message = "Samples with under 1% of the median number of reads were left out"
    if scale == "counts" and not cohort.summed:  # sums of cells answer to `min_cells` instead
        empty = nearly_empty(cohort.values[members["row"].to_numpy()])
        failed, members = members.index[empty], members[~empty]
        notes.add_if_any("warning", f"{message}.", failed, study=study)
    if "n_cells" in members:
        members = cells.with_enough_cells(members, paired, min_cells, study, notes)
    try:
        return make_design(members, model, paired, study, notes)
    except InputError as error:
        if len(failed):
            error.args = (f"{message}: {listing(failed)}. {error}",)
        raise


def _logs(cohort: Cohort, design: Design, scale: str, min_count: float, study: str) -> LogValues:
    rows = design.samples["row"].to_numpy()
    sizes = None if cohort.sizes is None else cohort.sizes[rows]
    logs = from_scale(cohort.values[rows], scale, design.smallest_group, min_count, sizes)
    if scale == "counts" and np.isnan(logs.values).all():
        advice = f"Check the data and {hints.argument('scale')}, or lower {hints.parameter('min_count')}."
        raise thin_study(study, "has too few reads: no gene has enough counts.", advice)
    if cohort.weights is None:
        return logs
    weights = cohort.weights[rows]
    method = f"{logs.method} The object's observation weights were used."
    return logs._replace(values=np.where(weights > 0, logs.values, np.nan), method=method, weights=weights)


def _is_paired(members: pd.DataFrame, study: str, notes: Notes) -> bool:
    mated = members["mated"].to_numpy()
    if "pair" in members:
        if not mated.any() and members["test"].nunique() > 1:
            notes.add(
                "warning", "No donor is in both groups, so the study was analysed as unpaired.", study=study
            )
        return bool(mated.any())
    if mated.mean() >= 0.5:
        return True
    message = "Few replicates are in both groups, so the study was analysed as unpaired."
    notes.add_if_any("assumed", message, members.index[mated], study=study)
    return False


def only_paired_study(studies: Iterator[Study], purpose: str) -> Study:
    """The one paired cohort that a split needs."""
    first = next(studies)
    if next(studies, None) is not None:
        raise InputError(
            f"{purpose} cuts one cohort into studies. Give one data set, one contrast, and no "
            f"{hints.argument('study')}."
        )
    if not first.design.observations.paired:
        raise InputError(
            f"{purpose} orders pairs by a gene's log-ratio. "
            f"Name the column of donors as {hints.argument('pair')}."
        )
    return first


def some_pairs(study: Study, pairs: np.ndarray, name: str, notes: Notes) -> Study:
    """A subset of a paired study's pairs, given as a mask, keeping the whole cohort's normalisation."""
    chosen = pairs[study.design.observations.slots // 2]
    design = make_design(study.design.samples[chosen], study.design.model, True, name, notes)
    return study._replace(name=name, design=design, logs=study.logs.compress(chosen, axis=0))
