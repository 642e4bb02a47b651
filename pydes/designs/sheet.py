"""Reads the roles that the user named out of a sample sheet: group, study, donor and covariates."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs.factors import as_factor
from pydes.designs.formula import term_values
from pydes.designs.request import Contrast, Request, sheet_column
from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.spelling import column_key

COVARIATE = "covariate "  # begins the name of each covariate's column in a table of roles


def covariate_columns(roles: pd.DataFrame) -> list[str]:
    return [name for name in roles.columns.tolist() if name.startswith(COVARIATE)]


def require_columns(sheets: Mapping[str, pd.DataFrame], request: Request, notes: Notes) -> None:
    """Every sheet needs the contrast. Any other column, and any listed level, must be in at least one."""
    for role, name in dict.fromkeys(request.columns()):
        lacking = [source for source, sheet in sheets.items() if sheet_column(sheet, name) is None]
        if len(lacking) == len(sheets) or (lacking and role == "contrast"):
            columns = sheets[lacking[0]].columns
            has = f"Its columns are {listing(columns, 20)}."
            has = has if len(columns) else f"Give a sheet as {hints.argument('samples')}."
            raise InputError(f"{lacking[0]}: the sample sheet has no column {name!r}, named as {role}. {has}")
        message = f"Some data sets have no {role} column {name!r}, and were analysed without it."
        notes.add_if_any("warning", message, lacking)
    for contrast in request.contrasts:
        found = {level for it in sheets.values() for level in _groups(it, contrast, Notes()).categories}
        for level in contrast.test + contrast.reference:
            if not contrast.matches(found, [level]).any():
                raise InputError(
                    f"No sample has {level!r} in the column {contrast.column!r}. "
                    f"Its levels are {listing(sorted(found), 20)}."
                )


def _groups(sheet: pd.DataFrame, contrast: Contrast, notes: Notes) -> pd.Categorical:
    column = sheet_column(sheet, contrast.column)
    assert column is not None
    return as_factor(column, notes, keep_case=contrast.keep_case, literal=contrast.test + contrast.reference)


def read_roles(
    sheet: pd.DataFrame, request: Request, contrast: Contrast, source: str, label: str, notes: Notes
) -> pd.DataFrame:
    """One row a sample (or cell) of the contrast.

    The columns are `row` (in the matrix), `level`, `test`, and whichever of `study`, `pair`, `replicate`
    and the covariates the sheet has. Refusals name the `source`, and notes carry the `label`.
    """
    levels = _groups(sheet, contrast, notes)
    test, reference = (
        np.append(contrast.matches(levels.categories, listed), False)[levels.codes]
        for listed in (contrast.test, contrast.reference)
    )
    for members, listed in ((test, contrast.test), (reference, contrast.reference)):
        if not members.any():
            raise InputError(
                f"{source}: no sample has {listing(listed)} in the column {contrast.column!r}. "
                f"Its levels are {listing(levels.categories, 20)}. "
                "List each spelling of a group in the contrast."
            )
    parts = {"row": np.arange(len(sheet)), "level": levels, "test": test}
    for role, name in request.roles().items():
        if (column := sheet_column(sheet, name)) is not None:
            parts[role] = as_factor(column, notes)
    for term in request.terms_for(contrast, label, notes):
        columns = [it for part in term if (it := sheet_column(sheet, part.column)) is not None]
        if len(columns) == len(term):
            parts |= {COVARIATE + name: it for name, it in term_values(term, columns, notes).items()}
    roles = pd.DataFrame(parts, index=sheet.index)
    if "study" in roles and column_key(request.study) == column_key(contrast.column):
        # Each test level is a study, as with several drugs against one vehicle.
        roles["study"] = roles["study"].where(~reference)
    others = levels[~(test | reference)].remove_unused_categories().categories
    unlisted = f"at other levels of {contrast.column!r} ({listing(others, 20)})"
    reasons = {unlisted: ~(test | reference | levels.isna()), f"with no {contrast.column!r}": levels.isna()}
    if "study" in roles:
        blank = roles["study"].isna().to_numpy()
        reasons["in the test group but in no study"] = test & blank
        # Blanks in both groups, beside references with a study, are unannotated cells and not controls.
        if np.any(test & blank) and np.any(reference & ~blank):
            reasons["in the reference group, with no study like some test samples,"] = reference & blank
    if "replicate" in roles:
        reasons["with no replicate"] = (test | reference) & roles["replicate"].isna().to_numpy()
    for reason, left_out in reasons.items():
        notes.add_if_any("dropped", f"Samples {reason} were left out.", sheet.index[left_out], study=label)
    kept = ~np.any(list(reasons.values()), axis=0)
    if not np.any(test & kept):
        raise InputError(f"{source}: every test sample has a blank study or replicate. Fill in the sheet.")
    return roles if kept.all() else roles[kept]


def study_members(roles: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each study's rows. Reference samples with no study are controls that every study shares."""
    if "study" not in roles:
        return {"": roles}
    roles = roles.sort_index(kind="stable")  # as each design would, but only once
    codes, names = roles["study"].array.codes, roles["study"].array.categories
    return {
        names[it]: roles.take(np.flatnonzero((codes == it) | (codes < 0)))
        for it in np.unique(codes[codes >= 0])
    }
