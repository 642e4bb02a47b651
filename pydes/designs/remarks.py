"""What the user is told about a design: its contrast in words, the terms that it lost, and any refusal."""

from itertools import compress

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs import vectors
from pydes.designs.contrasts import Groups
from pydes.designs.formula import Term, term_name
from pydes.designs.matrix import ModelMatrix, independent
from pydes.designs.observations import thin_study
from pydes.designs.request import Model, is_made_from
from pydes.errors import InputError, listing
from pydes.notes import Notes


def not_in_model(why: str, model: Model, matrix: ModelMatrix, study: str) -> InputError:
    if model.origin == "covariates" or not matrix.coefficients:
        return thin_study(study, "has no values for the contrast.", "Fill them in, or leave the study out.")
    names = [coefficient.name for coefficient in matrix.coefficients]
    has_intercept = np.all(matrix.values[:, 0] == 1)
    example = names[-1] if has_intercept else " - ".join(names[1::-1])
    whose, other = "the model", ""
    if model.origin == "object":
        whose = "the object's design"
        other = f" Or state another model, with {hints.argument('design')} or {hints.argument('covariates')}."
    return InputError(
        f"In study {study!r}, the contrast cannot be had from {whose}: {why}. Write it with the "
        f"coefficients {listing(names, 30)}, as in {hints.argument('contrast', example)}.{other}"
    )


def require_testable(needed: np.ndarray, n_rows: int, adjusted: list[Term], model: Model, study: str) -> None:
    """`needed` says of each column, with the contrast's last, whether it adds to those before it."""
    names, is_stated = listing(map(term_name, adjusted)), model.origin != "covariates"
    argument = hints.argument("design" if is_stated else "covariates")
    if not needed[-1]:
        advice = f"Leave out the study, or name other terms in {argument}."
        others = f"the covariates {names}" if adjusted and not is_stated else "the model's other terms"
        if "pair" in model.roles and not model.two_groups:
            advice += f" To compare between donors, name them as {hints.argument('block')}."
        elif not (adjusted or is_stated):
            raise thin_study(study, "has only one value of the contrast.", "Leave the study out.")
        raise InputError(
            f"In study {study!r}, the contrast is confounded with {others}: their effects cannot be told "
            f"apart. {advice}"
        )
    if needed.sum() >= n_rows:
        purpose = f"to adjust for {names}" if adjusted else "for its model"
        raise InputError(
            f"Study {study!r} has too few samples {purpose}: none is left to show noise. "
            f"Name fewer terms in {argument}."
        )


def note_idle(
    terms: list[Term], model: Model, matrix: ModelMatrix, donors: Term, study: str, notes: Notes
) -> None:
    """Terms that add nothing to the others. That is expected of the column of studies, or of donors."""
    roles = [model.roles.get("study"), *(variable.name for variable in donors)]
    terms = [term for term in terms if not any(is_made_from(part, role) for part in term for role in roles)]
    if not terms:
        return
    useful = {coefficient.term for coefficient in compress(matrix.coefficients, independent(matrix.values))}
    absorbed = [term_name(term) for term in terms if donors and term in useful]
    notes.add_if_any(
        "dropped", "Terms that the pairs already account for were left out.", absorbed, study=study
    )
    message = "Terms that do not vary in this study, or that repeat other terms, were left out."
    lost = [name for name in map(term_name, terms) if name not in absorbed]
    notes.add_if_any("warning", message, lost, study=study)


def contrast_in_words(
    model: Model, samples: pd.DataFrame, matrix: ModelMatrix, vector: vectors.Vector, study: str, notes: Notes
) -> dict[str, str]:
    """The columns of `Scores.design` that describe it."""
    written = vectors.in_words(matrix, vector.weights)
    if not isinstance(model.contrast, Groups):
        _note_conditional(matrix, vector.weights, study, notes)
        per = vectors.unit_of(matrix, vector.weights)
        return {"contrast": written, "per": per, "test": "", "reference": ""}
    levels = samples["level"].to_numpy()
    groups = {
        side: ", ".join(sorted(set(levels[samples[side].to_numpy()]))) for side in ("test", "reference")
    }
    words = f"{model.contrast.column}: {groups['test']} vs {groups['reference']}"
    if vector.interactions:
        parts = [part for coefficient in vector.interactions for part in coefficient.parts]
        others = dict.fromkeys(part.variable.name for part in parts if part.variable not in model.compared)
        words += f", averaged over {', '.join(others) if model.compared else 'its interactions'}"
        how = hints.argument("contrast", vector.interactions[0].name)
        if model.origin == "covariates":
            how = f"the model as {hints.argument('design')}, and its coefficient as the contrast"
        message = f"The effect is the average over the samples. To test the interaction, give {how}."
        notes.add("assumed", message, study=study)
    elif not model.compared:
        words += f", as {written}"
    return {"contrast": words, "per": "", **groups}


def _note_conditional(matrix: ModelMatrix, weights: np.ndarray, study: str, notes: Notes) -> None:
    """In ~ a * b, the coefficient of b is easily taken for its effect overall."""
    contrasted = [set(matrix.coefficients[position].term) for position in np.flatnonzero(weights)]
    terms = dict.fromkeys(coefficient.term for coefficient in matrix.coefficients)
    if higher := [term for term in terms if all(own < set(term) for own in contrasted)]:
        message = (
            f"The model has {term_name(higher[0])}, so the effect is that where the other variable is zero, "
            "or at its reference level."
        )
        notes.add("assumed", message, study=study)
