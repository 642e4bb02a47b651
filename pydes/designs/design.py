"""One study's design: which samples are compared, who is paired with whom, and what is adjusted for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from pydes import hints
from pydes.designs.sheet import COVARIATE, covariate_columns
from pydes.errors import InputError, listing
from pydes.notes import Notes

_ENOUGH_TO_LEND_NOISE = 7  # replicates in one group that let the other have only one


class ThinStudyError(InputError):
    """A study has too little to be scored. Beside studies that have enough, it may be left out instead."""

    reason = ""


def thin_study(study: str, reason: str, advice: str) -> ThinStudyError:
    """`reason` continues "The study ..."."""
    error = ThinStudyError(f"Study {study!r} {reason} {advice}")
    error.reason = reason
    return error


@dataclass(frozen=True)
class Design:
    """Turns a study's samples into observations: a log-ratio a pair, or else a value a donor and group.

    Attributes
    ----------
    samples
        The roles of the samples used, in an order that does not depend on the sheet's.
    slots
        For each sample, its donor and group as one index. Samples that share a slot are averaged.
        In a paired design, slot 2i is pair i's reference and slot 2i + 1 its test.
    donors
        For each observation, its donor, or its sample where the donor is unknown.
    """

    samples: pd.DataFrame
    paired: bool
    slots: np.ndarray
    donors: np.ndarray

    @cached_property
    def is_test(self) -> np.ndarray:
        return self.samples["test"].to_numpy()

    def observations(self, values: np.ndarray) -> np.ndarray:
        """From samples x anything to observations x anything."""
        by_slot = _slot_rows(values, self.slots)
        if not self.paired:
            return np.array(by_slot)
        differences = np.empty((len(self.donors), values.shape[1]))
        for difference, reference, test in zip(differences, by_slot[::2], by_slot[1::2], strict=True):
            np.subtract(test, reference, out=difference)
        return differences

    def observation_weights(self, weights: np.ndarray) -> np.ndarray:
        """From samples x genes to observations x genes. The variances of a pair's two samples add."""
        by_slot = np.array(_slot_rows(np.where(weights > 0, weights, np.nan), self.slots))
        return 1 / (1 / by_slot[1::2] + 1 / by_slot[::2]) if self.paired else by_slot

    def pair_means(self, values: np.ndarray) -> np.ndarray:
        return np.array(_slot_rows(values, self.slots // 2))

    def contrast(self) -> np.ndarray:
        """The model's column whose coefficient is test minus reference."""
        return self.observations(self.is_test[:, None] - 0.5)[:, 0]

    @cached_property
    def covariates(self) -> dict[str, np.ndarray]:
        """Each covariate's columns, observations x levels, unless it has no effect on this study."""
        columns = {}
        for name in covariate_columns(self.samples):
            values = self.samples[name]
            if values.nunique() > 1:
                numeric = pd.api.types.is_numeric_dtype(values)
                coded = values.to_frame() - values.mean() if numeric else pd.get_dummies(values)
                observed = self.observations(coded.to_numpy(float))
                varies = np.abs(observed).max(axis=0) > 1e-12 * np.abs(coded.to_numpy(float)).max()
                if varies.any():
                    columns[name.removeprefix(COVARIATE)] = observed[:, varies]
        return columns

    def without_covariates(self) -> Self:
        return replace(self, samples=self.samples.drop(columns=covariate_columns(self.samples)))

    def nuisance(self) -> np.ndarray:
        """The model's other columns. Differencing has already removed a paired design's baseline."""
        baseline = np.ones((len(self.donors), 0 if self.paired else 1))
        return np.hstack([baseline, *self.covariates.values()])


def _slot_rows(values: np.ndarray, slots: np.ndarray) -> list[np.ndarray]:
    """The mean of each slot's samples, which for a lone sample is its row and no copy."""
    if slots.max() + 1 == len(slots):
        return [values[sample] for sample in np.argsort(slots)]
    members = sparse.csr_array((np.ones(len(slots)), (slots, np.arange(len(slots)))))
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return list((members @ np.where(present, values, 0)) / (members @ present))


def _donor_column(roles: pd.DataFrame) -> pd.Series | None:
    return roles.get("pair", roles.get("replicate"))


def donor_names(roles: pd.DataFrame) -> np.ndarray:
    """Each sample's donor. One whose donor is unknown stands alone, under a name that no donor can have."""
    donors = _donor_column(roles)
    known = [None] * len(roles) if donors is None else donors.tolist()
    names = [
        donor if isinstance(donor, str) else f" {sample}"
        for donor, sample in zip(known, roles.index, strict=True)
    ]
    return np.array(names, object)


def has_mate(roles: pd.DataFrame) -> np.ndarray:
    """Whether each sample's donor is seen in both groups."""
    if (column := _donor_column(roles)) is None:
        return np.zeros(len(roles), bool)
    donors, test = column.array.codes, roles["test"].to_numpy()
    seen = np.zeros((2, len(column.array.categories) + 1), bool)
    seen[test.astype(int), donors] = True
    return (donors >= 0) & seen[0, donors] & seen[1, donors]


def make_design(roles: pd.DataFrame, paired: bool, study: str, notes: Notes) -> Design:
    """Leave out and name the samples that cannot be used, and refuse a design that cannot be tested."""
    if not roles.index.is_monotonic_increasing:
        roles = roles.sort_index(kind="stable")
    roles = _with_covariates(roles, study, notes)
    if paired and not (mated := has_mate(roles)).all():
        shared = roles["study"].isna() if "study" in roles else False
        unmated = roles.index[~(mated | shared)]
        notes.add_if_any("dropped", "Samples with no mate were left out.", unmated, study=study)
        roles = roles[mated]
    donors, test = donor_names(roles), roles["test"].to_numpy()
    if paired:
        pairs, observed = pd.factorize(donors, sort=True)
        slots = 2 * pairs + test
    else:
        slots = pd.factorize(2 * pd.factorize(donors)[0] + test)[0]
        observed = donors[np.unique(slots, return_index=True)[1]]
    repeats = roles.index[np.bincount(slots)[slots] > 1]
    notes.add_if_any("merged", "Samples of one donor in one group were averaged.", repeats, study=study)
    design = Design(roles, paired, slots, observed)
    _require_replicates(design, study, notes)
    _require_separable(design, study, notes)
    return design


def without_contrast_terms(roles: pd.DataFrame, study: str, notes: Notes) -> pd.DataFrame:
    """Drop the terms of an object's own design that hold the contrast under another name, as `~ group` does.

    Such a factor has no level in both groups, and such a column of a design matrix is constant in one.
    """
    restating = []
    for name in covariate_columns(roles):
        test, reference = (set(roles[name][side].dropna()) for side in (roles["test"], ~roles["test"]))
        numeric = pd.api.types.is_numeric_dtype(roles[name])
        if min(len(test), len(reference)) == 1 if numeric else not test & reference:
            restating.append(name)
    if not restating:
        return roles
    message = "Terms of the object's design that follow the contrast's groups were not adjusted for."
    lost = [
        it.removeprefix(COVARIATE) for it in restating if roles[it].groupby(roles["test"]).nunique().max() > 1
    ]
    notes.add_if_any("dropped", message, lost, study=study)
    return roles.drop(columns=restating)


def _with_covariates(roles: pd.DataFrame, study: str, notes: Notes) -> pd.DataFrame:
    for name in covariate_columns(roles):
        blank = roles[name].isna()
        if blank.any() and not blank.all():
            notes.add(
                "dropped",
                f"Samples with no value for the {name} were left out.",
                roles.index[blank],
                study=study,
            )
            roles = roles[~blank]
    return roles


def _require_replicates(design: Design, study: str, notes: Notes) -> None:
    n_test, n_reference = (len(set(design.slots[side])) for side in (design.is_test, ~design.is_test))
    if min(n_test, n_reference) >= 2:
        return
    advice = "Add samples, or leave the study out."
    if design.paired:
        reason = (
            f"has {n_test} complete {'pair' if n_test == 1 else 'pairs'}, and needs at least 2 replicates."
        )
        raise thin_study(study, reason, advice)
    if min(n_test, n_reference) == 1 and max(n_test, n_reference) >= _ENOUGH_TO_LEND_NOISE:
        lone = design.samples.index[design.is_test == (n_test == 1)]
        message = (
            "One group has a single replicate, so every effect rests on it. Noise comes from the other group."
        )
        notes.add("warning", message, lone, study=study)
        return
    if n_test == 0:
        advice = "If these are controls for all the other studies, leave their study blank."
    reason = (
        f"has {n_test} test and {n_reference} reference samples, "
        "and needs at least 2 replicates in each group."
    )
    raise thin_study(study, reason, advice)


def _require_separable(design: Design, study: str, notes: Notes) -> None:
    covariates = design.covariates
    named = [name.removeprefix(COVARIATE) for name in covariate_columns(design.samples)]
    where = "within pairs" if design.paired else "in this study"
    idle = [name for name in named if name not in covariates]
    notes.add_if_any("dropped", f"Covariates that do not vary {where} need no adjustment.", idle, study=study)
    if not covariates:
        return
    columns = np.column_stack([design.nuisance(), design.contrast()])
    columns /= np.linalg.norm(columns, axis=0)
    rank = np.linalg.matrix_rank(columns, tol=1e-6)
    if rank == np.linalg.matrix_rank(columns[:, :-1], tol=1e-6):
        raise InputError(
            f"In study {study!r}, the contrast is confounded with the covariates {listing(covariates)}: "
            f"their effects cannot be told apart. Leave out the study, "
            f"or name others in {hints.argument('covariates')}."
        )
    if rank >= len(columns):
        raise InputError(
            f"Study {study!r} has too few samples to adjust for {listing(covariates)}: none is left to "
            f"show noise. Name fewer in {hints.argument('covariates')}."
        )
