"""Reads the roles that the user named out of a sample sheet: group, study, donor and the model's columns."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.contrasts import Groups, how_to_write
from pydes.designs.factors import as_covariate, as_factor, as_numbers, in_model_order, lookalikes
from pydes.designs.formula import sheet_column, sheet_columns
from pydes.designs.request import GROUP, Model, Request
from pydes.designs.variables import Values
from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.spelling import column_key

COVARIATE = "covariate "  # begins the name of each of the model's columns in a table of roles
_MATRIX_PART = "\0"  # parts the name of a matrix from the number of its column, there
_CELL_COUNTS = ["ncells", "n_cells"]


def covariate_columns(roles: pd.DataFrame) -> list[str]:
    return [name for name in roles.columns.tolist() if name.startswith(COVARIATE)]


def model_columns(roles: pd.DataFrame) -> dict[str, Values]:
    """The columns that a model's variables are made from, by the names that they have there."""
    found: dict[str, list[Values]] = {GROUP: [roles["test"].to_numpy() - 0.5]}
    for label in covariate_columns(roles):
        name, column = label.removeprefix(COVARIATE).partition(_MATRIX_PART)[0], roles[label]
        is_factor = isinstance(column.dtype, pd.CategoricalDtype)
        found.setdefault(name, []).append(column.array if is_factor else column.to_numpy())
    return {
        name: parts[0] if len(parts) == 1 else np.column_stack(list(map(as_numbers, parts)))
        for name, parts in found.items()
    }


def require_columns(sheets: Mapping[str, pd.DataFrame], request: Request, notes: Notes) -> None:
    """Every sheet needs the contrast and the design. Other columns, and listed levels, must be in one."""
    for role, name in dict.fromkeys(request.columns()):
        lacking = [source for source, sheet in sheets.items() if not sheet_columns(sheet, name)]
        if len(lacking) == len(sheets) or (lacking and role not in (*request.roles, "covariate")):
            columns = sheets[lacking[0]].columns
            has = f"Its columns are {listing(columns, 20)}."
            has = has if len(columns) else f"Give a sheet as {hints.argument('samples')}."
            raise InputError(f"{lacking[0]}: the sample sheet has no column {name!r}, named as {role}. {has}")
        message = f"Some data sets have no {role} column {name!r}, and were analysed without it."
        notes.add_if_any("warning", message, lacking)
    for contrast in request.contrasts:
        if not isinstance(contrast, Groups):
            continue
        found = {level for sheet in sheets.values() for level in _groups(sheet, contrast, Notes()).categories}
        for level in contrast.test + contrast.reference:
            if not contrast.matches(found, [level]).any():
                raise InputError(
                    f"No sample has {level!r} in the column {contrast.column!r}. "
                    f"Its levels are {listing(sorted(found), 20)}."
                )


def _groups(sheet: pd.DataFrame, contrast: Groups, notes: Notes) -> pd.Categorical:
    column = sheet_column(sheet, contrast.column)
    assert column is not None
    return as_factor(column, notes, keep_case=contrast.keep_case, literal=contrast.test + contrast.reference)


def read_roles(sheet: pd.DataFrame, model: Model, source: str, label: str, notes: Notes) -> pd.DataFrame:
    """One row a sample (or cell) of the model.

    The columns are `row` (in the matrix), `level`, `test`, `reference`, and whichever of `study`, `pair`,
    `replicate`, `block`, `n_cells` and the covariates the sheet has. Without two groups to compare, no sample
    is test or reference. Refusals name the `source`, and notes carry the `label`.
    """
    parts = {"row": np.arange(len(sheet)), **_sides(sheet, model, source, notes)}
    for role, name in model.roles.items():
        if (column := sheet_column(sheet, name)) is not None:
            parts[role] = as_factor(column, notes)
    for name in sheet.columns.intersection(_CELL_COUNTS):
        if pd.api.types.is_numeric_dtype(sheet[name]) and sheet[name].notna().all():
            parts["n_cells"] = sheet[name].to_numpy(float)
    for name in model.formula.columns:
        columns = [] if name == GROUP else sheet_columns(sheet, name)
        for number, column in enumerate(columns, 1):
            part = f"{_MATRIX_PART}{number}" if len(columns) > 1 else ""
            parts[COVARIATE + name + part] = _model_column(column, name, model, notes)
    _warn_of_lookalikes(parts.values(), model, label, notes)
    roles = pd.DataFrame(parts, index=sheet.index)
    for variable in model.formula.variables:
        if variable.makes_levels:  # from the whole sheet, so that every study has the same reference level
            roles[COVARIATE + variable.name] = variable.values(model_columns(roles))
    roles = _usable(roles, model, label, notes)
    if roles.empty or (isinstance(model.contrast, Groups) and not roles["test"].any()):
        raise InputError(f"{source}: every test sample has a blank study or replicate. Fill in the sheet.")
    return roles


def _warn_of_lookalikes(columns: Iterable[Values], model: Model, label: str, notes: Notes) -> None:
    """They are not merged, since R's make.names turns CD4+ into "CD4.". The contrast may list them."""
    contrast, found = model.contrast, []
    for column in columns:
        if isinstance(column, pd.Categorical) and (alike := lookalikes(column.categories)):
            is_meant = isinstance(contrast, Groups) and (
                contrast.keep_case or contrast.matches(alike, contrast.test + contrast.reference).all()
            )
            found += [] if is_meant else alike
    message = (
        "Labels that differ only in punctuation are separate levels. If they are one, correct the sheet."
    )
    notes.add_if_any("warning", message, dict.fromkeys(found), study=label)


def _sides(sheet: pd.DataFrame, model: Model, source: str, notes: Notes) -> dict[str, Values]:
    if not isinstance(contrast := model.contrast, Groups):
        neither = np.zeros(len(sheet), bool)
        return {
            "level": pd.Categorical([None] * len(sheet)),
            "test": neither,
            "reference": neither,
        }
    levels = _groups(sheet, contrast, notes)
    sides: dict[str, Values] = {"level": levels}
    for side, listed in {"test": contrast.test, "reference": contrast.reference}.items():
        sides[side] = np.append(contrast.matches(levels.categories, listed), False)[levels.codes]
        if not np.any(sides[side]):
            raise InputError(
                f"{source}: no sample has {listing(listed)} in the column {contrast.column!r}. "
                f"Its levels are {listing(levels.categories, 20)}. "
                "List each spelling of a group in the contrast."
            )
    return sides


def _model_column(column: pd.Series, name: str, model: Model, notes: Notes) -> Values:
    contrast = model.contrast
    if isinstance(contrast, Groups) and column_key(name) == column_key(contrast.column):
        is_number = pd.api.types.is_numeric_dtype(column)
        values = as_covariate(column, notes) if is_number else _groups(column.to_frame(), contrast, Notes())
    else:
        values = as_covariate(column, notes)
    if not isinstance(values, pd.Categorical):
        return values
    if model.origin == "covariates" and not isinstance(contrast, Groups) and name == contrast.written:
        if np.isnan(as_numbers(values)[~values.isna()]).any():
            raise InputError(f"{how_to_write(name)} That column has the levels {listing(values.categories)}.")
        return as_numbers(values)
    return values if isinstance(column.dtype, pd.CategoricalDtype) else in_model_order(values)


def _usable(roles: pd.DataFrame, model: Model, label: str, notes: Notes) -> pd.DataFrame:
    """Without the samples that the contrast passes over, and those that a blank leaves with no place."""
    test, reference, levels = roles["test"].to_numpy(), roles["reference"].to_numpy(), roles["level"].array
    wanted, lost = np.ones(len(roles), bool), {}
    if isinstance(model.contrast, Groups) and model.two_groups:
        column, wanted = model.contrast.column, test | reference
        others = listing(levels[~wanted].remove_unused_categories().categories, 20)
        message = f"Samples at other levels of {column!r} ({others}) were left out."
        notes.add_if_any("dropped", message, roles.index[~wanted & ~levels.isna()], study=label)
        lost[f"with no {column!r}"] = levels.isna()
        if "study" in roles and column_key(model.roles["study"]) == column_key(column):
            # Each test level is a study, as with several drugs against one vehicle.
            roles["study"] = roles["study"].where(~reference)
    if "study" in roles:
        blank = roles["study"].isna().to_numpy()
        where = "in the test group but in no study" if model.two_groups else "in no study"
        lost[where] = wanted & ~reference & blank
        # Blanks in both groups, beside references with a study, are unannotated cells and not controls.
        if np.any(test & blank) and np.any(reference & ~blank):
            lost["in the reference group, with no study like some test samples,"] = reference & blank
    if "replicate" in roles:
        lost["with no replicate"] = wanted & roles["replicate"].isna().to_numpy()
    for reason, left_out in lost.items():
        notes.add_if_any("warning", f"Samples {reason} were left out.", roles.index[left_out], study=label)
        wanted = wanted & ~left_out
    return roles if wanted.all() else roles[wanted]


def study_members(roles: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each study's rows. Reference samples with no study are controls that every study shares."""
    if "study" not in roles:
        return {"": roles}
    roles = roles.sort_index(kind="stable")  # as each design would, but only once
    codes, names = roles["study"].array.codes, roles["study"].array.categories
    return {
        names[code]: roles.take(np.flatnonzero((codes == code) | (codes < 0)))
        for code in np.unique(codes[codes >= 0])
    }
