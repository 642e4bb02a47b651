"""A data set that comes as a count file a sample, or as a folder a sample."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from natsort import natsorted

from pydes import hints, progress
from pydes.errors import InputError, listing
from pydes.io.samples.names import Names
from pydes.io.samples.quantifiers import ONE_COLUMN, QUANTIFIERS, STAR, Quantifier, quantifier_of, read_counts
from pydes.io.samples.sheets import Matcher
from pydes.io.text.files import R_FILES, existing, is_path, reading, suffix
from pydes.limits import require_within
from pydes.notes import Notes
from pydes.scoring.expression import Expression
from pydes.spelling import UNUSABLE, clean_label

_STRANDED = 0.8  # of a sample's reads on one strand; a library has about a half, or nearly all
_LENGTHS = "avgTxLength"  # as tximport calls them, and scoring corrects for them
_STRANDS = ("unstranded", "forward", "reverse")


class CountFiles(NamedTuple):
    """`files` by the names that a sheet can know them by. `lookalikes` are named so, but hold no counts."""

    folder: Path
    quantifier: Quantifier
    files: dict[str, Path]
    lookalikes: dict[str, Path]


def in_folder(folder: Path) -> CountFiles:
    """The count files in `folder` and in its folders."""
    with reading(folder):
        paths = [file for entry in _visible(folder) for file in _files_at(entry)]
    found = _count_files(folder, {path.relative_to(folder).as_posix(): path for path in paths})
    if found is None:
        raise InputError(
            f"{folder} is a folder, but not one with a count file for each sample, as HTSeq, featureCounts, "
            "STAR, RSEM, salmon and kallisto write them. If it holds matrices, name those files."
        )
    return found


def among(sources: object) -> CountFiles | None:
    """The count files of a list or mapping of paths, if each path is one sample."""
    given = list(sources.values()) if isinstance(sources, Mapping) else sources
    if not isinstance(given, list | tuple) or len(given) < 2 or not all(map(is_path, given)):
        return None
    paths = [existing(path).absolute() for path in given]
    folder = next((it for it in paths[0].parents if all(path.is_relative_to(it) for path in paths)), None)
    if folder is None or any(suffix(path) in (".h5ad", ".zarr", *R_FILES) for path in paths):
        return None
    with reading(listing(given, 2)):
        names = (
            sources if isinstance(sources, Mapping) else [it.relative_to(folder).as_posix() for it in paths]
        )
        files = {
            clean_label(name) + ("" if file == path else f"/{file.name}"): file
            for name, path in zip(names, paths, strict=True)
            for file in _files_at(path)
        }
    found = _count_files(folder, files)
    if found is None:
        return None
    parents = [file.parent for file in found.files.values() if file.parent in paths]
    if len(set(parents)) < len(parents):  # each folder is a data set
        return None
    named = {name: file for name, file in files.items() if file in paths and name not in found.files}
    return found._replace(lookalikes=found.lookalikes | named)


def expression_from_count_files(found: CountFiles, gene_id: str | None, matcher: Matcher) -> Expression:
    """The files that the sheet names, joined by gene."""
    if matcher.sheets:
        files = found.files | found.lookalikes
        match = matcher.best(Names(list(files), are_files=True))
        if not match.n_listed:
            raise InputError(
                f"{matcher.no_match(match.sheet, files)} If a sample has several files, list one for each."
            )
        samples, match = matcher.describe(match)
        paths = [files[name] for name in samples.index[match.listed]]
        samples = samples[match.listed].set_axis(match.entries)
    else:
        paths, ending = list(found.files.values()), _shared_ending(list(found.files))
        samples = pd.DataFrame(index=[name.removesuffix(ending) for name in found.files])
    require_within("samples", len(paths), matcher.source)
    genes, counts = _joined(paths, found.quantifier, gene_id, matcher)
    strand = _strand(counts, matcher) if found.quantifier == STAR else 0
    message = f"Count files from {found.quantifier.name} were joined by gene."
    matcher.notes.add("merged", message, samples.index, study=matcher.study)
    scale = None if found.quantifier == ONE_COLUMN else "counts"  # a column alone may hold anything
    layers = {_LENGTHS: counts[:, :, 1]} if counts.shape[2] == 2 else {}
    values = np.ascontiguousarray(counts[:, :, strand])
    joined = Expression(values, genes, samples, matcher.source, layers, "counts" if layers else None)
    return replace(joined, scale=scale, in_sheet_order=not matcher.sheets or match.keeps_order)


def are_transcripts(data: object) -> bool:
    return isinstance(data, CountFiles) and data.quantifier.of_transcripts


def with_plain_names(expression: Expression, as_genes: bool) -> Expression:
    """GENCODE calls a transcript "transcript|gene|...": take the one or the other."""
    fields = [name.split("|") for name in expression.genes]
    if not all(len(it) > 1 and it[1].startswith("ENS") for it in fields):
        return expression
    return replace(expression, genes=pd.Index([it[as_genes] for it in fields], dtype=str))


def summed_by_gene(expression: Expression, notes: Notes, study: str) -> Expression:
    """Each read was shared out among the transcripts, so their counts add up to the gene's."""
    usable = expression.genes != UNUSABLE
    genes = expression.genes[usable]
    if genes.is_unique:
        message = (
            "Each transcript is taken as a gene. To sum them, give a table of transcripts and their genes as "
            f"{hints.argument('id_map')}."
        )
        notes.add("assumed", message, study=study)
        return expression
    several = genes[genes.duplicated()].unique()
    notes.add("merged", "The counts of a gene's transcripts were summed.", several, study=study)

    def by_gene(values: np.ndarray) -> "pd.api.typing.DataFrameGroupBy":
        return pd.DataFrame(values[:, usable].T, genes).groupby(level=0, sort=False)

    sums, layers = by_gene(expression.values).sum(min_count=1), {}
    if (own := expression.layers.get(_LENGTHS)) is not None:
        # The mean of the transcripts' lengths, weighted by abundance. With no reads, the other samples'.
        lengths = sums / by_gene(expression.values / np.where(own > 0, own, np.inf)).sum()
        typical = lengths.transform(np.log).mean(axis="columns").apply(np.exp).fillna(1)
        layers[_LENGTHS] = lengths.T.fillna(typical).to_numpy()
    return replace(expression, values=sums.to_numpy().T, genes=sums.index, layers=layers)


def _visible(folder: Path) -> list[Path]:
    return natsorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=str)


def _files_at(path: Path) -> Iterator[Path]:
    """Without salmon's second table, which is laid out like its first."""
    for file in _visible(path) if path.is_dir() else [path]:
        is_second = file.name == "quant.genes.sf" and file.with_name("quant.sf").exists()
        if file.is_file() and not is_second:
            yield file


def _count_files(folder: Path, files: dict[str, Path]) -> CountFiles | None:
    kinds = {name: quantifier_of(path) for name, path in files.items()}
    for quantifier in QUANTIFIERS:
        chosen = {name: files[name] for name, kind in kinds.items() if kind == quantifier}
        if len(chosen) > 1:
            ending = _shared_ending(list(chosen))
            others = {name: path for name, path in files.items() if name not in chosen}
            alike = {name: path for name, path in others.items() if ending and name.endswith(ending)}
            return CountFiles(folder, quantifier, chosen, alike)
    return None


def _shared_ending(names: list[str]) -> str:
    """Such as ".counts.txt" or "/quant.sf"."""
    endings = (names[0][cut.start() :] for cut in re.finditer(r"_?ReadsPerGene|[/.]", names[0]))
    return next((ending for ending in endings if all(name.endswith(ending) for name in names)), "")


def _joined(
    paths: list[Path], quantifier: Quantifier, gene_id: str | None, matcher: Matcher
) -> tuple[pd.Index, np.ndarray]:
    """The genes that all files have, and samples x genes x strands."""
    read: list[tuple[pd.Index, np.ndarray]] = []
    with progress.step("Reading count files", len(paths)) as advance:
        for path in paths:
            own, counts = read_counts(path, quantifier, gene_id)
            require_within("values", len(own) * len(paths), matcher.source)
            read.append((read[0][0] if read and own.equals(read[0][0]) else own, counts))
            advance()
    shared = every = read[0][0]
    if all(own is shared for own, _ in read):
        return shared, np.stack([counts for _, counts in read])
    for path, (own, _) in zip(paths, read, strict=True):
        if own.has_duplicates or not own.isin(shared).any():
            raise InputError(
                f"{path} cannot be joined to the other count files: their genes differ, and some repeat or "
                f"none is shared. It has {listing(own, 3)}. Count all samples against one annotation."
            )
        shared, every = shared.intersection(own, sort=False), every.union(own, sort=False)
    shortest, _ = min(zip(paths, read, strict=True), key=lambda it: len(it[1][0]))
    message = (
        f"The count files differ in their genes, and only the {len(shared):,} that all have were kept. "
        f"Check that {shortest} is whole, and that all were counted against one annotation."
    )
    matcher.notes.add_if_any("warning", message, every.difference(shared), study=matcher.study)
    return shared, np.stack([counts[own.get_indexer(shared)] for own, counts in read])


def _strand(counts: np.ndarray, matcher: Matcher) -> int:
    """Which of STAR's columns to use. The unstranded one is right for any library, if less sharp."""
    totals = np.nansum(counts[:, :, 1:], axis=1)
    lean = np.all(totals > _STRANDED * totals.sum(axis=1, keepdims=True), axis=0)
    strand = int(np.argmax([False, *lean]))
    message = f"STAR's {_STRANDS[strand]} counts were used, going by the reads on each strand."
    matcher.notes.add("assumed", message, study=matcher.study)
    return strand
