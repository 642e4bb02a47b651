"""The result of an enrichment analysis."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from pydes.checks.studies import agreement
from pydes.notes import Notes
from pydes.results.model import Model
from pydes.results.result import Result
from pydes.results.scores import Scores
from pydes.stats.events import Event
from pydes.stats.membership import membership_matrix
from pydes.stats.multiplicity import LEVEL
from pydes.store.annotate import annotate
from pydes.store.record import Record

if TYPE_CHECKING:
    from anndata import AnnData


@dataclass(frozen=True)
class BeyondNoise:
    """The test, over all genes, of whether any shows the event more clearly than noise could."""

    pvalue: float
    event: str

    @property
    def found(self) -> bool:
        return self.pvalue <= LEVEL

    @property
    def sentence(self) -> str:
        verdict = "More genes" if self.found else "No more genes"
        pvalue = f"p = {self.pvalue:.2g}" if self.pvalue >= 1e-16 else "p < 1e-16"
        return f"{verdict} look {Event(self.event).adjective} than noise alone would give ({pvalue})."


@dataclass(frozen=True, eq=False, repr=False)
class EnrichmentTables(Result):
    """What each gene set does in each study, and whether it reverses, differs or replicates.

    Attributes
    ----------
    sets
        One row a set, best first: n_genes, observed, expected, fold, pvalue, qvalue, des, des_fdr, pattern,
        group (the best set that holds at least half of its drivers), verdict and source.
    by_study
        One row a set and study: set, study, n_genes, effect (the mean log2 fold change of its genes), low and
        high (a 95% interval), pvalue, qvalue and z.
    overall
        One row a set, over all studies: effect, low, high, i2, pooled_qvalue, consistent_qvalue and
        differs_qvalue.
    genes
        One row a gene that can show the event: probability, fdr, pattern, n_studies and pvalue.
    drivers
        A long table of the genes behind each set's result: set, gene, probability.
    directions
        Sets x studies: the share of the set's genes that go up, less the share that go down.
    model
        The mixture of Lai et al. (2017), from which `des` comes.
    notes
        Everything dropped, merged, transformed or assumed, warnings first.
    studies
        One row a study: n_genes, null_width, agreement (its mean correlation with the others), doubt, and the
        shift of all its genes that was removed.
    collections
        One row a source of gene sets, with its release, its licence and how well it matched.
    beyond_noise
        Whether the data as a whole hold more of the event than noise gives.
    states
        Genes x studies, from −1 (clearly down) to 1 (clearly up). NaN is "not measured".
    membership, measured_membership
        Sparse matrices of `sets` x `genes`, and of `sets` x all genes that any study measured.
        :attr:`members` has the first by name.
    scores, options
        What was analysed, and the arguments of both steps.

    A result stored in format 1 has None for `by_study`, `overall` and `collections`, and no verdicts.
    """

    sets: pd.DataFrame
    by_study: pd.DataFrame | None
    overall: pd.DataFrame | None
    genes: pd.DataFrame
    drivers: pd.DataFrame
    directions: pd.DataFrame
    model: Model
    notes: pd.DataFrame
    studies: pd.DataFrame
    collections: pd.DataFrame | None
    beyond_noise: BeyondNoise
    states: pd.DataFrame
    membership: sparse.csr_array
    measured_membership: sparse.csr_array
    scores: Scores
    options: dict[str, Any]

    @cached_property
    def members(self) -> dict[str, pd.Index]:
        """Each tested set's genes."""
        positions = np.split(self.membership.indices, self.membership.indptr[1:-1])
        return {name: self.genes.index[genes] for name, genes in zip(self.sets.index, positions, strict=True)}

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """Studies x studies: the correlation of their z-scores."""
        return agreement(self.scores.z)

    def annotate(self, adata: "AnnData", key_added: str = "pydes") -> None:
        """Write this result to `adata`, from which :func:`pydes.load` reads it back.

        It fills ``var["KEY_probability"]`` and likewise the other columns of :attr:`genes`;
        ``varm["KEY_z"]``, ``varm["KEY_effects"]`` and ``varm["KEY_states"]``; and ``uns["KEY"]``.
        """
        matrices = {"z": self.scores.z, "effects": self.scores.effects, "states": self.states}
        annotate(adata, key_added, genes=self.genes, matrices=matrices, record=self.to_record())

    def to_record(self) -> Record:
        scores = self.scores.to_record()
        optional = {
            "sets": self.sets,
            "by_study": None if self.by_study is None else self.by_study.set_index("set"),
            "overall": self.overall,
            "genes": self.genes,
            "drivers": self.drivers.set_index("set"),
            "studies": self.studies,
            "collections": self.collections,
        }
        tables = {name: table for name, table in optional.items() if table is not None}
        arrays = {
            "states": self.states.to_numpy(),
            "directions": self.directions.to_numpy(),
            "members": self.measured_membership.indices.astype(np.int32),
            "set_sizes": np.diff(self.measured_membership.indptr).astype(np.int32),
        }
        details = {
            "options": self.options,
            "seed": self.options["rng"],
            "model": self.model.to_json(),
            "beyond_noise": {"pvalue": self.beyond_noise.pvalue, "sentence": self.beyond_noise.sentence},
            "notes": self.notes.to_dict("records"),
            "scoring": scores.details,
        }
        return Record("enrichment", tables | scores.tables, arrays | scores.arrays, details)

    @classmethod
    def from_record(cls, record: Record) -> Self:
        tables, details = record.tables, record.details
        scores = Scores.from_record(record)
        sets, genes = tables["sets"], tables["genes"]
        measured = scores.z.dropna(how="all").index
        members = np.split(record.arrays["members"], np.cumsum(record.arrays["set_sizes"])[:-1])
        membership = membership_matrix(members, len(measured))
        return cls(
            sets=sets,
            by_study=tables["by_study"].reset_index() if "by_study" in tables else None,
            overall=tables.get("overall"),
            genes=genes,
            directions=pd.DataFrame(record.arrays["directions"], sets.index, scores.z.columns),
            collections=tables.get("collections"),
            drivers=tables["drivers"].reset_index(),
            model=Model.from_json(details["model"]),
            notes=Notes.from_rows(details["notes"]).table(),
            studies=tables["studies"],
            beyond_noise=BeyondNoise(details["beyond_noise"]["pvalue"], details["options"]["event"]),
            states=pd.DataFrame(record.arrays["states"], genes.index, scores.z.columns),
            membership=membership[:, measured.isin(genes.index)],
            measured_membership=membership,
            scores=scores,
            options=details["options"],
        )
