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
from pydes.stats.constants import LEVEL
from pydes.stats.membership import membership_matrix
from pydes.stats.verdicts import Rules
from pydes.store.annotate import annotate
from pydes.store.record import Record

if TYPE_CHECKING:
    from anndata import AnnData


@dataclass(frozen=True)
class BeyondNoise:
    """The test, over all genes, of whether any shows the event more clearly than noise could."""

    pvalue: float
    adjective: str

    @property
    def found(self) -> bool:
        return self.pvalue <= LEVEL

    @property
    def sentence(self) -> str:
        verdict = "More genes" if self.found else "No more genes"
        pvalue = f"p = {self.pvalue:.2g}" if self.pvalue >= 1e-16 else "p < 1e-16"
        return f"{verdict} look {self.adjective} than noise alone would give ({pvalue})."


@dataclass(frozen=True, eq=False, repr=False)
class EnrichmentTables(Result):
    """What each gene set does in each study, and whether it reverses, differs or replicates.

    Attributes
    ----------
    findings
        One row for each distinct finding, by its leading set: verdict, qvalue, pattern, effect (pooled),
        n_sets, genes (the leading ones), rests_on (the studies that it cannot do without) and doubtful
        (whether one of those is in doubt).
    sets
        One row a set, by verdict and then best first: verdict, verdict_qvalue, pattern, group (the leading
        set of its finding), n_genes and source. For the `event`: observed, expected, fold, pvalue, qvalue
        and des.
    by_study
        One row a set and study: set, study, n_genes, effect (the weighted mean log2 fold change of its
        genes), low and high (a 95% interval), pvalue, qvalue, z, direction (+1, −1 or 0), shared_effect (on
        the genes that all studies measured) and thin (whether it measured few of the set's genes).
    overall
        One row a set, over all studies: effect, low, high, i2, pooled_qvalue, consistent_qvalue,
        differs_qvalue, pooled_pvalue and z.
    genes
        One row a gene that can show the event: probability, fdr, pattern, n_studies and pvalue. Genes that go
        by other identifiers have a symbol too.
    drivers
        The genes that carry each set's verdict, the clearest first: set, gene, probability and z.
    directions
        Sets x studies: the share of the set's genes that go up, less the share that go down.
    model
        The mixture of Lai et al. (2017), from which `des` comes.
    notes
        Everything dropped, merged, transformed or assumed, warnings first.
    studies
        One row a study: n_genes, null_width, agreement (its mean correlation with the others), doubt,
        share_up (of its genes) and shift (their typical effect).
    collections
        One row a source of gene sets, with its release, its licence and how well it matched.
    beyond_noise
        Whether the data as a whole hold more of the event than noise gives.
    states
        Genes x studies, from −1 (clearly down) to 1 (clearly up). NaN is "not measured".
    measured_membership
        A sparse matrix of `sets` x all genes that any study measured, which holds each member's weight.
    scores, options
        What was analysed, and the arguments of both steps.

    A result stored in format 1 has None for `by_study`, `overall` and `collections`.
    """

    findings: pd.DataFrame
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
    measured_membership: sparse.csr_array
    scores: Scores
    options: dict[str, Any]

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Sets x studies: the `effect` of :attr:`by_study`."""
        shape = len(self.sets), self.scores.z.shape[1]
        values = np.full(shape, np.nan) if self.by_study is None else self.by_study["effect"].to_numpy()
        return pd.DataFrame(values.reshape(shape), self.sets.index, self.scores.z.columns)

    @cached_property
    def membership(self) -> sparse.csr_array:
        """`sets` x `genes`: each member's weight. :attr:`members` has them by name."""
        return self.measured_membership[:, self.scores.z.dropna(how="all").index.isin(self.genes.index)]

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
            "findings": self.findings,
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
            "weights": self.measured_membership.data,
            "set_sizes": np.diff(self.measured_membership.indptr).astype(np.int32),
        }
        details = {
            "options": self.options,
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
        membership.data = record.arrays["weights"].astype(float)
        event = Rules(event=details["options"]["event"]).event_among(scores.z.shape[1])
        return cls(
            findings=tables["findings"],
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
            beyond_noise=BeyondNoise(details["beyond_noise"]["pvalue"], event.adjective),
            states=pd.DataFrame(record.arrays["states"], genes.index, scores.z.columns),
            measured_membership=membership,
            scores=scores,
            options=details["options"],
        )
