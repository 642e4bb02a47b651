"""Which samples a study uses, and how they become observations: as they are, averaged, or as pairs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from pydes.designs.contrasts import Groups
from pydes.designs.request import Model
from pydes.designs.sheet import covariate_columns
from pydes.errors import InputError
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
class Observations:
    """Turns a study's samples into the rows that are fitted.

    Two groups give a log-ratio a pair, or else a value a donor and group. Differencing a pair is the same as
    fitting a term for its donor, at a small part of the cost. In any other model, each sample is a row.

    Attributes
    ----------
    samples
        The roles of the samples used, in an order that does not depend on the sheet's.
    slots
        For each sample, the index of the samples that are averaged with it.
        In a paired design, slot 2i is pair i's reference and slot 2i + 1 its test.
    donors
        For each observation, its donor, or its sample where the donor is unknown.
    """

    samples: pd.DataFrame
    paired: bool
    slots: np.ndarray
    donors: np.ndarray

    def of(self, values: np.ndarray) -> np.ndarray:
        """From samples x anything to observations x anything."""
        by_slot = _slot_rows(values, self.slots)
        if not self.paired:
            return np.array(by_slot)
        differences = np.empty((len(self.donors), values.shape[1]))
        for difference, reference, test in zip(differences, by_slot[::2], by_slot[1::2], strict=True):
            np.subtract(test, reference, out=difference)
        return differences

    def weights(self, weights: np.ndarray) -> np.ndarray:
        """From samples x genes to observations x genes. The variances of a pair's two samples add."""
        by_slot = np.array(_slot_rows(np.where(weights > 0, weights, np.nan), self.slots))
        return 1 / (1 / by_slot[1::2] + 1 / by_slot[::2]) if self.paired else by_slot

    def pair_means(self, values: np.ndarray) -> np.ndarray:
        return np.array(_slot_rows(values, self.slots // 2))


def _slot_rows(values: np.ndarray, slots: np.ndarray) -> list[np.ndarray]:
    """The mean of each slot's samples, which for a lone sample is its row and no copy."""
    if slots.max() + 1 == len(slots):
        return [values[sample] for sample in np.argsort(slots)]
    members = sparse.csr_array((np.ones(len(slots)), (slots, np.arange(len(slots)))))
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return list((members @ np.where(present, values, 0)) / (members @ present))


def _donor_column(roles: pd.DataFrame) -> pd.Series | None:
    return next((roles[role] for role in ("pair", "block", "replicate") if role in roles), None)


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
    donors = column.array.codes
    seen = np.zeros((2, len(column.array.categories) + 1), bool)
    for in_group, side in zip(seen, ("test", "reference"), strict=True):
        in_group[donors[roles[side].to_numpy()]] = True
    return (donors >= 0) & seen[0, donors] & seen[1, donors]


def observe(roles: pd.DataFrame, model: Model, paired: bool, study: str, notes: Notes) -> Observations:
    """Leave out and name the samples that cannot be used, and refuse groups that cannot be tested."""
    if not roles.index.is_monotonic_increasing:
        roles = roles.sort_index(kind="stable")
    roles = _with_covariates(roles, study, notes)
    if paired or ("pair" in roles and not model.two_groups):
        mated = has_mate(roles) if paired else pd.Index(donor_names(roles)).duplicated(keep=False)
        if not mated.all():
            shared = roles["study"].isna() if "study" in roles else False
            unmated = roles.index[~(mated | shared)]
            notes.add_if_any("warning", "Samples with no mate were left out.", unmated, study=study)
            roles = roles[mated]
    donors, test = donor_names(roles), roles["test"].to_numpy()
    if paired:
        pairs, observed = pd.factorize(donors, sort=True)
        slots = 2 * pairs + test
    elif model.two_groups and "block" not in roles:
        slots = pd.factorize(2 * pd.factorize(donors)[0] + test)[0]
        observed = donors[np.unique(slots, return_index=True)[1]]
    else:
        slots, observed = np.arange(len(roles)), donors
    repeats = roles.index[np.bincount(slots)[slots] > 1]
    notes.add_if_any("merged", "Samples of one donor in one group were averaged.", repeats, study=study)
    observations = Observations(roles, paired, slots, observed)
    if isinstance(model.contrast, Groups):
        _require_replicates(observations, model, study, notes)
    elif len(roles) < 2:
        raise thin_study(study, f"has {len(roles)} samples that can be used.", "Leave the study out.")
    return observations


def _with_covariates(roles: pd.DataFrame, study: str, notes: Notes) -> pd.DataFrame:
    for name in covariate_columns(roles):
        blank = roles[name].isna()
        if blank.any() and not blank.all():
            message = f"Samples with no value for the {name} were left out."
            notes.add("warning", message, roles.index[blank], study=study)
            roles = roles[~blank]
    return roles


def _require_replicates(observations: Observations, model: Model, study: str, notes: Notes) -> None:
    test, reference = (observations.samples[side].to_numpy() for side in ("test", "reference"))
    n_test, n_reference = (len(set(observations.slots[side])) for side in (test, reference))
    if min(n_test, n_reference) >= 2:
        return
    advice = "Add samples, or leave the study out."
    if observations.paired:
        reason = (
            f"has {n_test} complete {'pair' if n_test == 1 else 'pairs'}, and needs at least 2 replicates."
        )
        raise thin_study(study, reason, advice)
    has_lenders = max(n_test, n_reference) >= _ENOUGH_TO_LEND_NOISE or not model.two_groups
    if min(n_test, n_reference) == 1 and has_lenders:
        lone = observations.samples.index[test if n_test == 1 else reference]
        message = (
            "One group has a single replicate, so every effect rests on it. Noise comes from the others."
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
