"""The gene sets and the identifier maps that ship with pydes. Each file is read when it is first needed."""

import gzip
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydes.gmt import read_shipped_gmt

Species = Literal["human", "mouse"]
SPECIES: tuple[Species, ...] = ("human", "mouse")

_FOLDER = Path(__file__).parent / "data"


class Citation(NamedTuple):
    release: str = ""
    licence: str = ""
    reference: str = ""


COLLECTIONS = {
    "hallmark": Citation(
        "MSigDB 7.5.1",
        "CC BY 4.0",
        "Liberzon A, Birger C, Thorvaldsdóttir H, Ghandi M, Mesirov JP, Tamayo P (2015). The Molecular "
        "Signatures Database hallmark gene set collection. Cell Systems 1(6):417–425. "
        "doi:10.1016/j.cels.2015.12.004",
    ),
    "reactome": Citation(
        "MSigDB 7.5.1",
        "CC BY 4.0",
        "Gillespie M, Jassal B, Stephan R, et al. (2022). The Reactome pathway knowledgebase 2022. "
        "Nucleic Acids Research 50(D1):D687–D692. doi:10.1093/nar/gkab1028",
    ),
    "wikipathways": Citation(
        "MSigDB 7.5.1",
        "CC BY 4.0",
        "Martens M, et al. (2021). WikiPathways: connecting communities. "
        "Nucleic Acids Research 49(D1):D613–D621. doi:10.1093/nar/gkaa1024",
    ),
    "go": Citation(
        "GO biological process 2022-07-01, from org.Hs.eg.db 3.16.0",
        "CC BY 4.0",
        "The Gene Ontology Consortium (2021). The Gene Ontology resource: enriching a GOld mine. "
        "Nucleic Acids Research 49(D1):D325–D334. doi:10.1093/nar/gkaa1113",
    ),
    "progeny": Citation(
        "progeny 1.20.0, the 100 best genes a pathway",
        "Apache-2.0",
        "Schubert M, Klinger B, Klünemann M, et al. (2018). Perturbation-response genes reveal signaling "
        "footprints in cancer gene expression. Nature Communications 9:20. doi:10.1038/s41467-017-02391-6",
    ),
}


def has_own_sets(collection: str, species: Species) -> bool:
    return species == "human" or collection == "progeny"


def shipped_sets(collection: str, species: Species) -> dict[str, Any]:
    """The species' own sets if the collection has such, and else the human ones."""
    if collection != "progeny":
        return read_shipped_gmt(_FOLDER / "sets" / f"{collection}.gmt.gz")
    sets: dict[str, dict[str, float]] = {}
    for line in _text(f"progeny_{species}.tsv.gz", "sets").splitlines():
        pathway, gene, weight = line.split("\t")
        sets.setdefault(pathway, {})[gene] = float(weight)
    return sets


def set_names(collection: str) -> list[str]:
    with gzip.open(_FOLDER / "sets" / f"{collection}.gmt.gz", "rt", encoding="utf-8") as lines:
        return [line.partition("\t")[0] for line in lines]


@cache
def symbols(species: Species) -> frozenset[str]:
    return frozenset(_text(f"{species}_symbols.txt.gz").split())


@cache
def gene_map(species: Species, names: str) -> dict[str, str]:
    """For each of a species' `names`, the current symbols that it may stand for, with spaces between them.

    `names` is "ensembl", "entrez" or "outdated". "orthologues" leads to the other species, and for the mouse
    "counterparts" leads to the human gene whose own closest orthologue it is.
    """
    cells = _text(f"{species}_{names}.tsv.gz").replace("\n", "\t").split("\t")[:-1]
    return dict(zip(cells[::2], cells[1::2], strict=True))


def packed_gene_map(species: Species, names: str) -> bytes:
    """A :func:`gene_map` as it ships: gzip of a line for each name, with a tab before its symbols."""
    return (_FOLDER / "maps" / f"{species}_{names}.tsv.gz").read_bytes()


def _text(file: str, folder: str = "maps") -> str:
    return gzip.decompress((_FOLDER / folder / file).read_bytes()).decode()
