"""Refuses to test modules on the data in which they were found."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path

import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.genes.collections import GeneCollection, GeneSets, HasGeneSets, each_collection
from pydes.io.genes.identifiers import translated_positions
from pydes.io.text.files import is_path
from pydes.profiles.provenance import share_noise
from pydes.results.gene_groups import FoundGenes
from pydes.results.modules import Modules
from pydes.results.processes import Processes
from pydes.results.scores import Scores
from pydes.store.folder import is_result_folder, read_folder

_FILES_OF_SETS = ("modules.gmt", "processes.gmt", "labels.tsv")


def require_independent(gene_sets: GeneSets, scores: Scores) -> None:
    """Refuse modules or processes whose profiles came from the samples behind `scores`.

    Their origin is known for a result, for the lists in its ``gene_sets()``, and for the files in its folder.
    """
    for source in chain.from_iterable(map(_sources, each_collection(gene_sets))):
        rows = translated_positions(scores.z.index, source.index)
        profiles, rows = source.to_numpy()[rows >= 0], rows[rows >= 0]
        reused = [
            study
            for study, z in scores.z.items()
            if share_noise(profiles, rows, z.to_numpy(), scores.effects[study].to_numpy())
        ]
        if reused:
            raise InputError(
                "These gene sets were found in the same data that they would be tested on "
                f"({listing(reused)}), so their p-values would mean nothing. Find them in other samples. "
                f"To describe how these studies disagree, use {hints.name('result.patterns()')}."
            )


def _sources(gene_sets: GeneCollection) -> list[pd.DataFrame]:
    if is_path(gene_sets):
        path = Path(gene_sets).expanduser()
        if path.name in _FILES_OF_SETS and is_result_folder(path.parent):
            record = read_folder(path.parent)
            gene_sets = (Modules if record.kind == "modules" else Processes).from_record(record)
    if isinstance(gene_sets, HasGeneSets):
        gene_sets = gene_sets.gene_sets()
    members = gene_sets.items() if isinstance(gene_sets, Mapping | pd.Series) else ()
    sources = [genes.source for _, genes in members if isinstance(genes, FoundGenes)]
    return list({id(source): source for source in sources if source is not None}.values())
