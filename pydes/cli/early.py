"""What can be refused before the long steps begin."""

from collections.abc import Sequence
from pathlib import Path

_SCORES = ("scores.tsv", "effects.tsv", "errors.tsv", "design.tsv", "arrays.npz", "tables.npz")
_SET_TABLES = ("findings", "sets", "by_study", "overall", "collections", "genes", "drivers", "studies")
FILES = {
    "scores": _SCORES,
    "enrichment": (*_SCORES, *(f"{table}.tsv" for table in _SET_TABLES), "report.html"),
    "modules": ("modules.tsv", "modules.gmt"),
    "processes": ("processes.tsv", "processes.gmt"),
    "scan": ("markers.tsv",),
}


def require_out(out: Path, kind: str, inputs: Sequence[str] = ()) -> None:
    from pydes.store.folder import require_replaceable

    require_replaceable(out, kind, FILES[kind], inputs)


def require_gene_sets(sets: list[str] | None) -> None:
    from pydes.io.genes.collections import read_collections

    if sets:
        read_collections(sets)
