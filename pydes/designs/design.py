"""One study's design matrix and contrast vector: the one thing that is fitted, however it was written."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from pydes import hints
from pydes.designs import vectors
from pydes.designs.contrasts import Groups
from pydes.designs.formula import Formula, Term, is_from_matrix, term_name
from pydes.designs.matrix import ModelMatrix, independent, model_matrix, orthonormal
from pydes.designs.observations import Observations, observe, thin_study
from pydes.designs.request import Model, is_made_from
from pydes.designs.sheet import model_columns
from pydes.designs.variables import Variable
from pydes.errors import InputError, listing
from pydes.notes import Notes


@dataclass(frozen=True)
class Design:
    """The model, turned so that the contrast is one of its coefficients.

    Attributes
    ----------
    columns
        Observations x coefficients, of full rank. The last coefficient is the contrast.
    cells
        For each sample, which of the compared groups it is in. An interaction has one for each combination.
    words
        The model and the contrast as `Scores.design` shows them.
    """

    model: Model
    observations: Observations
    columns: np.ndarray
    cells: np.ndarray
    words: dict[str, str]

    @property
    def samples(self) -> pd.DataFrame:
        return self.observations.samples

    @cached_property
    def basis(self) -> np.ndarray:
        """Orthonormal columns. The last is in proportion to each observation's weight in the contrast."""
        return orthonormal(self.columns.T[None])[0].T

    @property
    def block(self) -> str:
        """The column of donors whose observations are correlated, if the model does not hold the donors."""
        role = "block" if "block" in self.samples else "replicate"
        is_free = role == "block" or not (self.model.two_groups or "pair" in self.samples)
        donors = self.observations.donors
        return self.model.roles.get(role, "") if is_free and len(set(donors)) < len(donors) else ""

    @property
    def smallest_group(self) -> float:
        """In how many samples a gene has to be expressed, as edgeR's filterByExpr counts them."""
        if isinstance(self.model.contrast, Groups):
            return float(min(self.samples["test"].sum(), self.samples["reference"].sum()))
        return float(1 / np.sum(self.basis**2, axis=1).max())


def make_design(roles: pd.DataFrame, model: Model, paired: bool, study: str, notes: Notes) -> Design:
    """Name the samples and terms that cannot be used, and refuse a contrast that cannot be tested."""
    observations = observe(roles, model, paired, study, notes)
    samples = observations.samples
    matrix = _matrix(model.formula, samples)
    try:
        if isinstance(model.contrast, Groups):
            vector = vectors.between_groups(matrix, samples, model.compared)
        else:
            vector = vectors.of_combination(matrix, model.contrast)
    except vectors.NoSuchContrastError as error:
        raise _not_in_model(str(error), model, matrix, study) from None

    columns, terms = _with_contrast_last(observations, matrix, vector.weights)
    donors: Term = ()
    if paired or ("pair" in samples and not model.two_groups):
        donors = (Variable.of_column(model.roles["pair" if "pair" in samples else "replicate"]),)
    if donors and not paired:
        members = pd.get_dummies(observations.donors).to_numpy(float)
        columns, terms = np.hstack([members, columns]), [donors] * members.shape[1] + terms
    needed = independent(columns)

    contrasted = {matrix.coefficients[position].term for position in np.flatnonzero(vector.weights)}
    fitted = {(), *contrasted, *compress(terms, needed)}
    adjusted = [term for term in model.formula.terms if term in fitted - contrasted - {(), donors}]
    _require_testable(needed, len(columns), [donors] * bool(donors and not paired) + adjusted, model, study)
    _note_idle([term for term in model.formula.terms if term not in fitted], model, donors, study, notes)
    shown = [donors] * bool(donors) + [term for term in model.formula.terms if term in fitted]
    words = {
        "model": str(model.formula.with_terms(shown)),
        **_contrast_words(model, samples, matrix, vector, study, notes),
        "covariates": ", ".join(map(term_name, adjusted)),
    }
    return Design(model, observations, columns[:, needed], _cells(model, samples, matrix, contrasted), words)


def _matrix(formula: Formula, samples: pd.DataFrame) -> ModelMatrix:
    """Of the terms that have values in this study."""
    columns = model_columns(samples)
    values = {
        variable: columns[variable.name] if variable.makes_levels else variable.values(columns)
        for variable in formula.variables
        if not any(np.all(pd.isna(columns[name])) for name in variable.columns)
    }
    known = Formula(tuple(term for term in formula.terms if values.keys() >= set(term)))
    return model_matrix(known, values, len(samples))


def _with_contrast_last(
    observations: Observations, matrix: ModelMatrix, weights: np.ndarray
) -> tuple[np.ndarray, list[Term]]:
    """Columns with the same span, in which the contrast takes the place of its heaviest coefficient."""
    observed, replaced = observations.of(matrix.values), np.abs(weights).argmax()
    tested = observed[:, replaced] / weights[replaced]
    columns = observed - np.outer(tested, weights)
    columns[np.abs(columns) < 1e-12 * np.abs(matrix.values).max(axis=0)] = 0  # left where values cancel
    columns[:, replaced] = tested
    is_one = np.all(columns == 1, axis=0)
    if np.delete(is_one, replaced).any():  # centring keeps the digits of large numbers, such as dates
        columns[:, ~is_one] -= (columns.max(axis=0) + columns.min(axis=0))[~is_one] / 2
    order = np.argsort(np.arange(len(weights)) == replaced, kind="stable")
    return columns[:, order], [matrix.coefficients[position].term for position in order]


def _cells(model: Model, samples: pd.DataFrame, matrix: ModelMatrix, contrasted: set[Term]) -> np.ndarray:
    if isinstance(model.contrast, Groups):
        return np.asarray(samples["test"].to_numpy() + 2 * samples["reference"].to_numpy())
    variables = {variable for term in contrasted for variable in term}
    indicators = [
        part.values
        for coefficient in matrix.coefficients
        for part in coefficient.parts
        if part.variable in variables and len(set(part.values)) == 2
        if not is_from_matrix(part.variable.columns[0])  # a bare column may lump several groups together
    ]
    return np.unique(np.column_stack([np.zeros(len(samples)), *indicators]), axis=0, return_inverse=True)[
        1
    ].ravel()


def _not_in_model(why: str, model: Model, matrix: ModelMatrix, study: str) -> InputError:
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


def _require_testable(
    needed: np.ndarray, n_rows: int, adjusted: list[Term], model: Model, study: str
) -> None:
    names = listing(map(term_name, adjusted))
    argument = hints.argument("covariates" if model.origin == "covariates" else "design")
    if not needed[-1] and model.origin == "covariates" and not adjusted:
        raise thin_study(study, "has only one value of the contrast.", "Leave the study out.")
    if not needed[-1]:
        others = (
            f"the covariates {names}" if model.origin == "covariates" else "the model's other coefficients"
        )
        raise InputError(
            f"In study {study!r}, the contrast is confounded with {others}: their effects cannot be told "
            f"apart. Leave out the study, or name other terms in {argument}."
            + f" To compare between donors, name them as {hints.argument('block')}."
            * ("pair" in model.roles and not model.two_groups)
        )
    if needed.sum() >= n_rows:
        purpose = f"to adjust for {names}" if adjusted else "for its model"
        raise InputError(
            f"Study {study!r} has too few samples {purpose}: none is left to show noise. "
            f"Name fewer terms in {argument}."
        )


def _note_idle(terms: list[Term], model: Model, donors: Term, study: str, notes: Notes) -> None:
    """A term that adds nothing to the others. That is expected of the column of studies, or of donors."""
    roles = [model.roles.get("study"), *(variable.name for variable in donors)]
    names = [
        term_name(term)
        for term in terms
        if not any(is_made_from(variable, column) for variable in term for column in roles)
    ]
    if donors:
        notes.add_if_any(
            "dropped", "Terms that the pairs already account for were left out.", names, study=study
        )
    else:
        message = "Terms that do not vary in this study, or that repeat other terms, were left out."
        notes.add_if_any("warning", message, names, study=study)


def _contrast_words(
    model: Model, samples: pd.DataFrame, matrix: ModelMatrix, vector: vectors.Vector, study: str, notes: Notes
) -> dict[str, str]:
    written = vectors.in_words(matrix, vector.weights)
    if not isinstance(model.contrast, Groups):
        _note_conditional(matrix, vector.weights, study, notes)
        return {
            "contrast": written,
            "per": vectors.unit_of(matrix, vector.weights),
            "test": "",
            "reference": "",
        }
    levels = samples["level"].to_numpy()
    test, reference = (
        ", ".join(sorted(set(levels[samples[side].to_numpy()]))) for side in ("test", "reference")
    )
    words = f"{model.contrast.column}: {test} vs {reference}"
    if vector.interactions:
        others = {
            part.variable.name: None
            for coefficient in vector.interactions
            for part in coefficient.parts
            if part.variable not in model.compared
        }
        words += (
            f", averaged over {', '.join(others)}" if model.compared else ", averaged over its interactions"
        )
        stated = "" if model.origin != "covariates" else f" with the model as {hints.argument('design')}"
        example = hints.argument("contrast", vector.interactions[0].name) if not stated else "its coefficient"
        message = (
            f"The effect is the average over all samples. To test the interaction, give {example}{stated}."
        )
        notes.add("assumed", message, study=study)
    elif not model.compared:
        words += f", as {written}"
    return {"contrast": words, "per": "", "test": test, "reference": reference}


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
