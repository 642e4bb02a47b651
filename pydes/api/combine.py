"""`pydes.combine`: the studies of several Scores, side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.genes.across_studies import harmonise, renamed
from pydes.io.genes.id_map import IdMap, as_id_table, translate
from pydes.io.genes.identifiers import described_type
from pydes.limits import require_within
from pydes.noise import StudyNoise
from pydes.notes import Notes
from pydes.results.scores import Scores
from pydes.results.study_tables import all_renamed, coverage, stacked
from pydes.scoring.expression import best_rows
from pydes.scoring.fingerprints import Fingerprints, share_units
from pydes.scoring.study import spread_rows
from pydes.spelling import clean_label


def combine(
    *scores: Scores | Sequence[Scores] | Mapping[str, Scores], id_map: "IdMap | None" = None
) -> Scores:
    """Put the studies of several Scores side by side, whether they came from samples or from tables.

    Genes are matched across identifier types and between human and mouse. A sample that several of them
    hold is recognised by its raw values, and its noise is shared.

    Parameters
    ----------
    *scores
        From :func:`score`, :func:`read_results` or :func:`load`. With ``{name: scores}``, a lone study takes
        that name, and several take it as a prefix.
    id_map
        A table that translates other identifiers.

    Examples
    --------
    >>> import pydes
    >>> flu = pydes.datasets.influenza()
    >>> early, late = (pydes.score(flu, ("hour", hour, 0), pair="subject") for hour in (12, 60))
    >>> pydes.combine({"early": early, "late": late}).z.columns.tolist()
    ['early', 'late']
    """
    parts = list(_parts(scores))
    studies = _study_names(parts)
    notes = Notes(pd.concat([it.notes for it in parts]).drop_duplicates())
    given = {it.z.columns[0]: it.z.index for it in parts}
    names = harmonise(given if id_map is None else translate(given, as_id_table(id_map), notes), notes)
    parts = [_with_genes(it, own, notes) for it, own in zip(parts, names.values(), strict=True)]
    genes = parts[0].z.index.append([it.z.index for it in parts[1:]]).unique().rename("gene")
    require_within("genes", len(genes), "The combined scores")

    tables = {
        name: pd.concat([it.by_gene[name].reindex(genes) for it in parts], axis=1).set_axis(studies, axis=1)
        for name in parts[0].by_gene
    }
    noise, fingerprints = share_units(*_noise_apart(parts, genes), studies, notes)
    message = (
        "Scores stored by an early release cannot show that they share samples, and are taken to share none."
    )
    notes.add_if_any(
        "assumed", message, [name for it in parts if it.noise and not it.fingerprints for name in it.z]
    )
    stated = [it.noise_correlation for it in parts if it.noise_correlation is not None]
    common = {
        name: value
        for name, value in parts[0].options.items()
        if all(name in it.options and it.options[name] == value for it in parts)
    }
    return Scores(
        **tables,
        design=stacked([it.design for it in parts]).assign(**coverage(tables["z"])),
        notes=notes.table(),
        options=common | {"combined": [it.options for it in parts]},
        noise=noise,
        noise_correlation=pd.concat(stated).reindex(index=studies, columns=studies) if stated else None,
        renamed=all_renamed([*(it.renamed for it in parts), renamed(given, names)]),
        fingerprints=fingerprints,
    )


def _parts(given: Sequence[object]) -> Iterator[Scores]:
    for item in given:
        if isinstance(item, Scores):
            yield item
        elif isinstance(item, list | tuple):
            yield from _parts(item)
        elif isinstance(item, Mapping):
            yield from (_named(it, clean_label(name)) for name, some in item.items() for it in _parts([some]))
        else:
            raise InputError(
                f"{hints.name('pydes.combine')} takes what {hints.name('pydes.score')} and "
                f"{hints.name('pydes.read_results')} return, not a {type(item).__name__}."
            )


def _named(scores: Scores, name: str) -> Scores:
    if not name:
        return scores
    studies, stated = scores.z.columns, scores.noise_correlation
    names = {study: f"{name}: {study}" if len(studies) > 1 else name for study in studies}
    return replace(
        scores,
        **{part: it.rename(columns=names) for part, it in scores.by_gene.items()},
        design=scores.design.rename(index=names).replace({"reference_is_test_of": names}),
        noise_correlation=None if stated is None else stated.rename(index=names, columns=names),
        notes=scores.notes.assign(study=[names.get(it, it or name) for it in scores.notes["study"]]),
    )


def _study_names(parts: list[Scores]) -> pd.Index:
    studies = pd.Index([study for it in parts for study in it.z.columns], name="study")
    if studies.empty:
        raise InputError(f"{hints.name('pydes.combine')} needs scores to combine.")
    if studies.has_duplicates:
        raise InputError(
            f"Several studies are named {listing(studies[studies.duplicated()].unique())}. Give each of the "
            f"scores a name of its own, as in {hints.name('{name: scores}')}."
        )
    require_within("studies", len(studies), "The combined scores")
    return studies


def _with_genes(scores: Scores, names: pd.Index, notes: Notes) -> Scores:
    """Under new names, one a row. Of the rows that now share a name, a measured one is kept."""
    old = scores.z.index
    if names.equals(old):
        return scores
    levels = 0 if scores.expression is None else scores.expression.to_numpy()
    rows = best_rows(
        names, np.where(scores.z.notna().any(axis=1), levels, np.nan), notes, study=scores.z.columns[0]
    )
    genes = names[rows]
    new_name = pd.Series(genes, old[rows])
    fingerprints = [it.on(old[rows]) for it in scores.fingerprints]
    return replace(
        scores,
        **{part: it.iloc[rows].set_axis(genes) for part, it in scores.by_gene.items()},
        design=scores.design.assign(identifiers=described_type(genes)),
        noise=scores.noise and tuple(it and replace(it, residuals=it.residuals[rows]) for it in scores.noise),
        renamed=None if scores.renamed is None else scores.renamed.map(new_name).dropna(),
        fingerprints=tuple(it._replace(genes=pd.Index(new_name[it.genes])) for it in fingerprints),
    )


def _noise_apart(parts: list[Scores], genes: pd.Index) -> tuple[list[StudyNoise | None], list[Fingerprints]]:
    """Every study's noise on all the genes, with no unit number in two of the parts."""
    noise: list[StudyNoise | None] = []
    fingerprints: list[Fingerprints] = []
    first = 0
    for part in parts:
        rows, own = genes.get_indexer(part.z.index), part.noise or (None,) * part.z.shape[1]
        noise += [
            it and StudyNoise(spread_rows(it.residuals, rows, len(genes), 0), first + it.units, it.df)
            for it in own
        ]
        fingerprints += [it._replace(units=first + it.units) for it in part.fingerprints]
        first += 1 + max((it.units.max() for it in (*own, *part.fingerprints) if it is not None), default=-1)
    return noise, fingerprints
