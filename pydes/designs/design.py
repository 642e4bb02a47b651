"""One study's design matrix and contrast vector: the one thing that is fitted, however it was written."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from pydes.designs import remarks, vectors
from pydes.designs.contrasts import Groups
from pydes.designs.formula import Formula, Term, is_from_matrix, term_name
from pydes.designs.matrix import ModelMatrix, independent, model_matrix, orthonormal
from pydes.designs.observations import Observations, observe
from pydes.designs.request import Model
from pydes.designs.sheet import model_columns
from pydes.designs.variables import Variable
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
        raise remarks.not_in_model(str(error), model, matrix, study) from None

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
    remarks.require_testable(needed, len(columns), adjusted, model, study)
    idle = [term for term in model.formula.terms if term not in fitted]
    remarks.note_idle(idle, model, matrix, donors, study, notes)
    if "block" in samples and len(set(observations.donors)) == len(samples):
        notes.add("warning", "No two samples share a block, so all were taken as independent.", study=study)
    shown = ([donors] if donors else []) + [term for term in model.formula.terms if term in fitted]
    words = {
        "model": str(model.formula.with_terms(shown)),
        **remarks.contrast_in_words(model, samples, matrix, vector, study, notes),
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
