"""Real paired cohorts as sources of noise, and the gene sets that are tested on them."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

import pydes
from benchmarks.harness import DATA
from pydes.io.genes.set_files import read_gene_sets

CANCERS = ("BRCA", "COAD", "HNSC", "KIRC", "KIRP", "LIHC", "STAD")
COHORTS = ("influenza", *CANCERS, "GSE183947", "KICH")
SOUND_PANCREATIC = ("GSE130688", "GSE136569", "GSE196009", "GSE211398")
_KANG_FILES = ("pseudobulk_counts.tsv.gz", "samples.tsv")
KEGG = DATA / "genesets" / "c2.cp.kegg.v7.5.1.symbols.gmt.gz"


@dataclass(frozen=True)
class Cohort:
    """Log2 values, genes x pairs, of each pair's two samples."""

    genes: pd.Index
    test: np.ndarray
    reference: np.ndarray

    @property
    def n_pairs(self) -> int:
        return self.test.shape[1]

    @cached_property
    def effect(self) -> np.ndarray:
        return (self.test - self.reference).mean(axis=1, keepdims=True)

    @cached_property
    def spread(self) -> np.ndarray:
        return (self.test - self.reference).std(axis=1, keepdims=True)


@cache
def kegg() -> dict[str, list[str]]:
    return read_gene_sets(KEGG)


def tumours(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A cohort's values as published, and its sheet with the columns patient and tissue."""
    matrix, sheet = {
        "GSE183947": ("GSE183947_fpkm.csv.gz", "GSE183947_samples.tsv"),
        "KICH": ("TCGA_KICH_rsem_counts.tsv.gz", "TCGA_KICH_samples.tsv"),
    }.get(name, (f"tcga/{name}_log2.tsv.gz", "tcga/samples.tsv"))
    values = pd.read_csv(DATA / "paired" / matrix, sep="," if ".csv" in matrix else "\t", index_col=0)
    samples = pd.read_csv(DATA / "paired" / sheet, sep="\t", index_col=0)
    return values, samples.loc[values.columns].rename(columns={"group": "tissue"})


def paired_cancers(names: tuple[str, ...] = CANCERS) -> pydes.Scores:
    values, sheets = ({name: tumours(name)[part] for name in names} for part in (0, 1))
    return pydes.score(values, ("tissue", "tumor", "normal"), samples=sheets, pair="patient")


def pancreatic_cohorts(names: tuple[str, ...] = SOUND_PANCREATIC) -> pydes.Scores:
    folder = DATA / "multistudy" / "pdac"
    data = {name: next(folder.glob(f"{name}_raw_counts.*")) for name in names}
    sheets = {name: folder / f"{name}_metadata.csv" for name in names}
    return pydes.score(data, ("Condition", ["tumor", "cancer"], "normal"), samples=sheets)


def kang() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pseudobulk counts of blood cells with and without interferon, and their sheet."""
    stem = DATA / "multistudy" / "kang" / "kang2018_sub2800"
    return tuple(pd.read_csv(f"{stem}_{part}", sep="\t", index_col=0) for part in _KANG_FILES)


@cache
def cohort(name: str) -> Cohort:
    test, reference = _influenza_pairs() if name == "influenza" else _tumour_pairs(name)
    usable = (test.to_numpy() - reference.to_numpy()).std(axis=1) > 0  # a gap gives NaN, and so False
    usable &= ~test.index.duplicated()
    return Cohort(test.index[usable], test.to_numpy()[usable], reference.to_numpy()[usable])


def _tumour_pairs(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    values, sheet = tumours(name)
    if name not in CANCERS:
        per_million = values / values.sum() * 1e6
        values = np.log2(per_million[per_million.median(axis=1) > 1] + 0.5)
    names = sheet.assign(name=sheet.index).pivot(index="patient", columns="tissue", values="name").dropna()
    return values[names["tumor"]], values[names["normal"]]


def _influenza_pairs() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each volunteer's samples in time order, two by two."""
    flu = pydes.datasets.influenza()
    sheet = flu.obs.sort_values(["subject", "hour"])
    position = sheet.groupby("subject", observed=True).cumcount().to_numpy()
    later = np.flatnonzero(position % 2 == 1)
    values = flu.to_df().T
    return values[sheet.index[later]], values[sheet.index[later - 1]]
