"""Public studies in which a Hallmark set must reverse or replicate. The expected sets are model-labelled."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import pydes
from benchmarks.cohorts import cohort
from benchmarks.harness import DATA

CONTRAST = ("group", "test", "reference")
_MOUSE = ("colitis", "ifnar", "p53", "kidney_injury")


@dataclass(frozen=True)
class Case:
    """With no study `down`, the sets must replicate."""

    name: str
    up: tuple[str, ...]
    down: tuple[str, ...]
    hallmarks: tuple[str, ...]

    @property
    def expected(self) -> list[str]:
        return [f"HALLMARK_{name}" for name in self.hallmarks]

    @property
    def is_mouse(self) -> bool:
        return self.name in _MOUSE

    @property
    def gene_sets(self) -> Path:
        mouse, human = "hallmark_v2023.2_mouse_by_orthology", "h.all.v2023.2.Hs.symbols"
        return DATA / "genesets" / f"{mouse if self.is_mouse else human}.gmt.gz"

    @property
    def folder(self) -> Path:
        return DATA / ("reversals" if self.down else "replications") / self.name

    def scores(self) -> pydes.Scores:
        return _scores(self.folder)

    def studies(self) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
        """Each study's values as published, and its sheet."""
        return _studies(self.folder)

    def agreeing(self) -> pydes.Scores:
        """The same scores, with the studies that go down turned round."""
        scores = self.scores()
        signs = np.where(scores.z.columns.isin(self.down), -1, 1)
        return replace(scores, z=scores.z * signs, effects=scores.effects * signs)


_INHIBITOR = ("PT2399_OSRC2", "PT2399_TUHR4TKB")
_INFLAMMATION = ("INFLAMMATORY_RESPONSE", "TNFA_SIGNALING_VIA_NFKB")
_INTERFERON = ("INTERFERON_ALPHA_RESPONSE", "INTERFERON_GAMMA_RESPONSE")
_CELL_CYCLE = ("E2F_TARGETS", "G2M_CHECKPOINT")
_ESTROGEN = ("ESTROGEN_RESPONSE_EARLY", "ESTROGEN_RESPONSE_LATE")
CASES = [
    Case("hypoxia", ("hypoxia_LNCaP", "hypoxia_PC3"), _INHIBITOR, ("HYPOXIA",)),
    Case("hypoxia_tables", ("hypoxia_HUVEC",), _INHIBITOR, ("HYPOXIA",)),
    Case("proliferation", ("T_cell_activation", "estradiol_T47D"), ("senescence_HFF",), _CELL_CYCLE),
    Case("estrogen", ("estradiol_T47D",), ("siESR1_MCF7",), _ESTROGEN),
    Case("kidney", ("chromophobe",), ("clear_cell",), ("OXIDATIVE_PHOSPHORYLATION",)),
    Case("colitis", ("onset",), ("recovery",), (*_INFLAMMATION, "IL6_JAK_STAT3_SIGNALING")),
    Case("ifnar", ("IFNB_BMDM",), ("Ifnar_null",), _INTERFERON),
    Case("p53", ("doxorubicin",), ("p53_null",), ("P53_PATHWAY",)),
    Case("nfkb", ("Salmonella",), ("JQ1_infected",), _INFLAMMATION),
    Case("kidney_injury", ("obstruction",), ("recovery",), _CELL_CYCLE),
    Case(
        "kidney_injury",
        ("recovery",),
        ("obstruction",),
        ("OXIDATIVE_PHOSPHORYLATION", "FATTY_ACID_METABOLISM"),
    ),
    Case("patient_blood", ("lupus_GSE49454", "lupus_GSE65391"), ("TB_treatment",), _INTERFERON),
    Case("tumour_arrest", ("CRC_TCGA_READ",), ("irradiation",), _CELL_CYCLE),
    Case("prostate_weak", ("prostate_GSE6956",), ("metastasis_GSE3325",), ("ANDROGEN_RESPONSE",)),
]
REPLICATIONS = [
    Case(
        "colorectal",
        ("CRC_GSE136630", "CRC_GSE4183", "CRC_GSE89393", "CRC_TCGA_READ"),
        (),
        (*_CELL_CYCLE, "MYC_TARGETS_V1", "MYC_TARGETS_V2"),
    ),
    Case(
        "sars2", ("SARS2_Calu3_Blanco", "SARS2_Calu3_Goffinet", "SARS2_NHBE"), (), _INFLAMMATION + _INTERFERON
    ),
]


@cache
def _studies(folder: Path) -> dict[str, tuple[pd.DataFrame, pd.DataFrame]]:
    studies, common = {}, folder / "expression.tsv.gz"
    for study, sheet in pd.read_csv(folder / "samples.tsv", sep="\t", index_col=0).groupby("study"):
        file = common if common.exists() else folder / f"expression_{study}.tsv.gz"
        values = pd.read_csv(file, sep="\t", index_col=0)[sheet.index].dropna()
        studies[study] = values, sheet.dropna(axis="columns")
    return studies


@cache
def _scores(folder: Path) -> pydes.Scores:
    if not (folder / "samples.tsv").exists():
        return pydes.read_results(folder)
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t", index_col=0)
    pair = "pair" if "pair" in sheet else None
    if (folder / "expression.tsv.gz").exists():
        return pydes.score(folder / "expression.tsv.gz", CONTRAST, samples=sheet, study="study", pair=pair)
    data = {study: folder / f"expression_{study}.tsv.gz" for study in sheet["study"].unique()}
    sheets = {study: rows.dropna(axis="columns") for study, rows in sheet.groupby("study")}
    return pydes.score(data, CONTRAST, samples=sheets, pair=pair)


def lone_reversal(run: int, n_studies: int) -> tuple[pydes.Scores, list[str]]:
    """BRCA's pairs dealt into studies. In one, the 30 most raised genes have their tissues exchanged."""
    brca = cohort("BRCA")
    studies = np.random.default_rng([run, n_studies]).permutation(brca.n_pairs) % n_studies
    raised = np.argsort(-brca.effect[:, 0])[:30]
    test, reference, block = brca.test.copy(), brca.reference.copy(), np.ix_(raised, studies == 0)
    test[block], reference[block] = brca.reference[block], brca.test[block]
    values = pd.DataFrame(np.hstack([test, reference]), brca.genes).add_prefix("sample ")
    roles = {"study": np.tile(studies, 2), "pair": np.tile(np.arange(brca.n_pairs), 2)}
    sheet = pd.DataFrame(roles | {"group": np.repeat(CONTRAST[1:], brca.n_pairs)}, values.columns)
    return pydes.score(values, CONTRAST, samples=sheet, study="study", pair="pair"), list(brca.genes[raised])
