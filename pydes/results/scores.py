"""The result of scoring: a z-score, an effect and its error for each gene in each study."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, takewhile
from typing import Any, Self

import numpy as np
import pandas as pd

from pydes import defaults, hints
from pydes.errors import InputError, listing, require_flag
from pydes.io.genes.translation import gene_symbols
from pydes.noise import StudyNoise
from pydes.notes import Notes
from pydes.results.enrichment_tables import meta_table
from pydes.results.printed_scores import printout
from pydes.results.result import Result
from pydes.results.study_tables import coverage, pooled_row
from pydes.scoring.counts import PRIOR_COUNT
from pydes.scoring.fingerprints import Fingerprints
from pydes.spelling import clean_labels
from pydes.stats.analysis import GeneRows
from pydes.stats.estimates import Estimates
from pydes.stats.genes import Genes, common_level, gene_estimates, known_median
from pydes.stats.noise import Noise
from pydes.stats.pooling import pool_studies, pooled_correlation
from pydes.stats.verdicts import Rules
from pydes.store.record import Record


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result):
    """Each gene's evidence of change in each study. Positive is higher in the test group.

    ``scores[["A", "B"]]`` gives the scores of some studies.

    Attributes
    ----------
    z, effects
        Genes x studies: z-scores and log2 fold changes. NaN is "not measured".
    design
        One row a study: what was read, the `model` and the `contrast` in words, and its numbers of samples.
        `per` names the variable of which the effects are slopes, and is empty otherwise.
    notes
        Everything dropped, merged, transformed or assumed.
    options
        The arguments that produced these scores.
    noise
        Each study's residuals, in the order of the columns. None for a study that came without
        samples, and None altogether if all did.
    errors
        Genes x studies: the standard errors of the effects. NaN where a table gives none.
    df
        Genes x studies: the errors' degrees of freedom. Infinite where a z-score comes from no t-test.
    levels
        Genes x studies: mean log expression, where it is known.
    noise_correlation
        Studies x studies: the correlation of their noise where a table's model states it, and else NaN.
    renamed
        The genes' names, indexed by the identifiers that were translated to them.
    fingerprints
        A few raw values of each sample, by which :func:`pydes.combine` knows it again.
    """

    z: pd.DataFrame
    effects: pd.DataFrame
    design: pd.DataFrame
    notes: pd.DataFrame = field(default_factory=lambda: Notes().table())
    options: dict[str, Any] = field(default_factory=dict)
    noise: tuple[StudyNoise | None, ...] | None = None
    errors: pd.DataFrame = field(default_factory=pd.DataFrame)
    noise_correlation: pd.DataFrame | None = None
    renamed: pd.Series | None = None
    fingerprints: tuple[Fingerprints, ...] = ()
    df: pd.DataFrame = field(default_factory=pd.DataFrame)
    levels: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __post_init__(self) -> None:
        for name, unknown in {"errors": np.nan, "df": np.inf, "levels": np.nan}.items():
            if getattr(self, name).shape != self.z.shape:
                object.__setattr__(self, name, pd.DataFrame(unknown, self.z.index, self.z.columns))
        if self.noise is not None and not any(self.noise):
            object.__setattr__(self, "noise", None)

    @property
    def by_gene(self) -> dict[str, Any]:
        """The tables of genes x studies, by the name of their attribute."""
        return {name: getattr(self, name) for name in ("z", "effects", "errors", "df", "levels")}

    @cached_property
    def expression(self) -> pd.Series | None:
        """Each gene's mean log expression, where it is known. Each study is moved to the others' level."""
        level = common_level(self.levels.to_numpy(float))
        return None if level is None else pd.Series(level, self.z.index)

    @cached_property
    def estimates(self) -> Estimates:
        """Genes x studies as arrays. A study without fold changes has its z-scores in their place."""
        return gene_estimates(
            *(table.to_numpy(float) for table in (self.z, self.effects, self.errors, self.df))
        )

    def as_genes(
        self,
        center: bool,
        min_effect: float = 0.0,
        correlation: float | None = None,
        independent: bool = False,
    ) -> Genes:
        """The scores as the tests take them. The arguments are those of :func:`pydes.enrich`."""
        z, levels, n_studies = self.z.to_numpy(float), self.levels.to_numpy(float), self.z.shape[1]
        estimates = replace(self.estimates, min_effect=min_effect)
        noise = Noise.from_studies(
            self.noise or [None] * n_studies,
            z,
            known_median(estimates.df),
            self._stated,
            correlation,
            independent,
        )
        depths = (
            self.design["depth"].to_numpy(float) if "depth" in self.design else np.full(n_studies, np.nan)
        )
        has_effects, floors = (self.effects + self.z).notna().any().to_numpy(), PRIOR_COUNT * 1e6 / depths
        genes = Genes(estimates, noise, levels, has_effects, floors)
        return genes.centred() if center else genes

    @property
    def measured(self) -> Self:
        """Without the genes that no study measured."""
        if (rows := self.z.notna().to_numpy().any(axis=1)).all():
            return self
        noise = self.noise and tuple(
            own and replace(own, residuals=own.residuals[rows]) for own in self.noise
        )
        return replace(self, **{name: table[rows] for name, table in self.by_gene.items()}, noise=noise)

    @property
    def _stated(self) -> np.ndarray:
        unknown = np.full((self.z.shape[1],) * 2, np.nan)
        return unknown if self.noise_correlation is None else self.noise_correlation.to_numpy(float)

    def __getitem__(self, studies: str | Iterable[str]) -> Self:
        chosen = self._positions(studies)
        z, others = self.z.iloc[:, chosen], self.z.columns.delete(chosen)
        stated = self.noise_correlation
        return replace(
            self,
            **{name: it.iloc[:, chosen] for name, it in self.by_gene.items()},
            design=self.design.iloc[chosen].assign(**coverage(z)),
            notes=self.notes[~self.notes["study"].isin(others)].reset_index(drop=True),
            noise=self.noise and tuple(self.noise[study] for study in chosen),
            noise_correlation=None if stated is None else stated.iloc[chosen, chosen],
        )

    def pool(self, groups: Mapping[str, str | Iterable[str]]) -> Self:
        """Scores with one study for each named group of studies. Studies in no group are left out.

        A group's effect is the mean of its studies' effects, weighted by their precision. Its error and
        z-score allow for shared donors and samples, but not for true differences between its studies:
        for those, see :meth:`meta_analysis`.

        Examples
        --------
        >>> import pydes
        >>> data = pydes.simulate.expression(n_studies=4).data
        >>> scores = pydes.score(data, ("group", "test", "reference"), study="study", pair="donor")
        >>> studies = scores.z.columns
        >>> scores.pool({"first": studies[:2], "second": studies[2:]}).z.columns.tolist()
        ['first', 'second']
        """
        names = clean_labels(groups).rename("study") if isinstance(groups, Mapping) else pd.Index([])
        if names.empty or names.has_duplicates or "" in names:
            raise InputError(
                f"To pool, give each group a name of its own and a list of studies, "
                f"not {hints.literal(groups)}."
            )
        members = dict(zip(names, map(self._positions, groups.values()), strict=True))
        notes, pooled, rows = Notes(self.notes), [], []
        for name, chosen in members.items():
            own = self[self.z.columns[chosen]]
            if (bare := own.effects.isna().all()).any():
                own = replace(own, effects=own.effects * np.nan)
            noise = own.noise or [None] * len(chosen)
            pooled.append(pool_studies(own.as_genes(center=False, independent=True), noise))
            units = [unit for study in noise if study is not None for unit in study.units]
            rows.append(pooled_row(self.design.take(chosen), name, len(set(units)) < len(units)))
            notes.add(
                "merged",
                "Studies were pooled, weighted by their precision.",
                self.z.columns[chosen],
                study=name,
            )
            if len(chosen) > 1 and not all(noise) and np.isnan(own._stated).any():
                message = "Studies given as tables were taken to share no samples with any other."
                notes.add("assumed", message, study=name)
            if bare.any() and not bare.all():
                message = "The pool has no fold changes, since some of its studies have only z-scores."
                notes.add("dropped", message, bare.index[bare], study=name)
        unused = self.z.columns.delete(np.concatenate(list(members.values())))
        notes.add_if_any("dropped", "Studies in no group were left out.", unused)
        z, effects, errors, df = (
            pd.DataFrame(
                np.column_stack([getattr(pool.estimates, part) for pool in pooled]), self.z.index, names
            )
            for part in ("z", "effect", "error", "df")
        )
        has_effects = self.effects.notna().any().to_numpy()
        sized = [1 if has_effects[chosen].all() else np.nan for chosen in members.values()]
        return replace(
            self,
            z=z,
            effects=effects * sized,
            errors=errors * sized,
            df=df,
            levels=pd.DataFrame(
                {name: self.levels.take(own, axis=1).mean(axis=1) for name, own in members.items()}
            ),
            design=pd.concat(rows).assign(**coverage(z)),
            notes=notes.table(),
            options=self.options
            | {"pool": {name: self.z.columns[it].tolist() for name, it in members.items()}},
            noise=tuple(it.noise for it in pooled),
            noise_correlation=None
            if self.noise_correlation is None
            else pd.DataFrame(pooled_correlation(self._stated, list(members.values()), pooled), names, names),
        )

    def meta_analysis(
        self, min_studies: int | None = None, *, center: bool = defaults.CENTER, independent: bool = False
    ) -> pd.DataFrame:
        """A random-effects meta-analysis of each gene that any study measured.

        Parameters
        ----------
        min_studies
            How many studies must each show a direction for a gene to be consistent. By default, most.
        center
            Count a change only if it also holds without the shift that all genes of its study share.
            Effects stay as they are, and intervals widen. ``attrs["shifts"]`` has the shifts.
        independent
            For studies that come without samples: True states that no two of them share a sample.

        Returns
        -------
        DataFrame
            By gene: the pooled `effect` with its 95% interval (`low`, `high`), `i2`, and q-values for an
            effect overall (`pooled_qvalue`), in most studies (`consistent_qvalue`), and for effects that
            differ (`differs_qvalue`). `pooled_pvalue` and `z` go with the interval.

        Examples
        --------
        >>> import pydes
        >>> flu, late = pydes.datasets.influenza(), [60, 69, 77, 84, 93, 101, 108]
        >>> scores = pydes.score(flu, ("hour", late, 0), study="condition", pair="subject")
        >>> bool(scores.meta_analysis().loc["IFI27", "differs_qvalue"] < 0.05)
        True
        """
        require_flag("center", center)
        require_flag("independent", independent)
        scores, rules = self.measured, Rules(min_studies)
        rules.require_enough(self.z.shape[1])
        genes = scores.as_genes(center, independent=independent)
        table = meta_table(GeneRows(genes, rules), scores.z.index.rename("gene"))
        if (symbols := gene_symbols(table.index)) is not None:
            table["symbol"] = symbols
        table.attrs["shifts"] = (
            dict(zip(self.z.columns, genes.shifts.tolist(), strict=True)) if center else {}
        )
        return table

    def _positions(self, studies: str | Iterable[str]) -> np.ndarray:
        names = clean_labels(studies if pd.api.types.is_list_like(studies) else [studies])
        positions = clean_labels(self.z.columns).get_indexer(names)
        known = f"The studies are {listing(self.z.columns, 20)}."
        if np.any(positions < 0):
            raise InputError(f"There is no study {listing(names[positions < 0])}. {known}")
        if names.empty or names.has_duplicates:
            raise InputError(f"Name one study or more, and each only once. {known}")
        return positions

    def to_record(self) -> Record:
        tables = {"scores": self.z, "effects": self.effects, "errors": self.errors, "design": self.design}
        if self.noise_correlation is not None:
            tables["noise_correlation"] = self.noise_correlation.rename_axis(index="study")
        if self.renamed is not None:
            tables["renamed"] = self.renamed.rename_axis("identifier").to_frame("gene")
        arrays: dict[str, np.ndarray] = {"df": self.df.to_numpy(), "levels": self.levels.to_numpy()}
        for position, study in enumerate(self.noise or ()):
            if study is not None:
                arrays |= {f"{part}_{position}": np.atleast_1d(it) for part, it in vars(study).items()}
        for position, samples in enumerate(self.fingerprints):
            parts = samples._asdict() | {"genes": self.z.index.get_indexer(samples.genes)}
            arrays |= {f"sample_{part}_{position}": it for part, it in parts.items()}
        return Record(
            "scores", tables, arrays, {"options": self.options, "notes": self.notes.to_dict("records")}
        )

    @classmethod
    def from_record(cls, record: Record) -> Self:
        tables, arrays = record.tables, record.arrays
        z = tables["scores"]
        details = record.details.get("scoring", record.details)  # an enrichment has scores too
        data_sets = takewhile(lambda position: f"sample_genes_{position}" in arrays, count())
        stored = ([arrays[f"sample_{part}_{it}"] for part in Fingerprints._fields] for it in data_sets)
        return cls(
            z=z,
            effects=tables["effects"],
            design=tables["design"],
            notes=Notes.from_rows(details["notes"]).table(),
            options=details["options"],
            noise=tuple(_stored_noise(record, position) for position in range(z.shape[1])),
            df=pd.DataFrame(arrays["df"], z.index, z.columns),
            levels=pd.DataFrame(arrays["levels"], z.index, z.columns),
            errors=tables.get("errors", pd.DataFrame()),
            noise_correlation=tables.get("noise_correlation"),
            renamed=tables["renamed"]["gene"] if "renamed" in tables else None,
            fingerprints=tuple(Fingerprints(z.index[rows], values, units) for rows, values, units in stored),
        )

    def __repr__(self) -> str:
        return printout(len(self.z), self.design, self.notes).text()

    def _repr_html_(self) -> str:
        return printout(len(self.z), self.design, self.notes).html()


def _stored_noise(record: Record, position: int) -> StudyNoise | None:
    residuals, units, df = (record.arrays.get(f"{part}_{position}") for part in ("residuals", "units", "df"))
    if residuals is None or units is None:
        return None
    return StudyNoise(
        residuals, units, _design_df(record.tables["design"].iloc[position]) if df is None else df.item()
    )


def _design_df(study: pd.Series) -> float:
    """Format 1 kept no degrees of freedom. Its design table gives them, taking one for each covariate."""
    free = study["n_pairs"] - 1 if study["n_pairs"] else study["n_test"] + study["n_reference"] - 2
    covariates = study["covariates"].split(", ") if study["covariates"] else []
    return float(max(free - len(covariates), 1))
