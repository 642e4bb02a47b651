"""``pydes cluster`` and ``pydes decompose``: group genes by their profiles."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import pydes
from pydes import defaults
from pydes.cli.early import require_gene_sets, require_out
from pydes.cli.groups import flags, without_unset
from pydes.cli.options import SETS, Jobs, MinCells, MinCount, Out, Reading, Seed, column, count
from pydes.cli.terminal import say, say_notes, say_table
from pydes.cli.words import data_sets, named_path, numbers, one_or_list
from pydes.errors import InputError

if TYPE_CHECKING:
    from pydes.results.modules import Modules
    from pydes.results.processes import Processes

_SHOWN = 20

Counts = Annotated[
    list[str] | None,
    Option("--k", "-k", metavar="N[,N]", help="How many, or the candidates. Default: chosen from the data."),
]
Standardize = Annotated[bool | None, Option(help="Give each profile mean 0 and standard deviation 1.")]
Sets = Annotated[list[str] | None, SETS]


@dataclass(frozen=True)
class Profiles:
    """Log-ratios, with --contrast."""

    data: Annotated[
        list[str],
        Argument(
            metavar="DATA",
            help="A genes x experiments table, an AnnData, or a run's folder (for its effects). "
            "With --contrast: expression data, for each pair's log-ratios.",
        ),
    ]
    reading: Reading
    study: Annotated[str | None, column("Names the studies.")] = None
    replicate: Annotated[str | None, column("Single cells: names the donors.")] = None
    min_cells: MinCells = None
    min_count: MinCount = None

    @property
    def paths(self) -> list[str]:
        return [named_path(item)[1] for item in self.data]

    def arguments(self, n_jobs: int | None) -> dict[str, Any]:
        """The profiles and, if they are still in a file, how to read it."""
        options = self.reading.arguments() | without_unset(
            study=self.study, replicate=self.replicate, min_cells=self.min_cells, min_count=self.min_count
        )
        if self.reading.contrast:
            return {"profiles": pydes.log_ratios(data_sets(self.data), **options, n_jobs=n_jobs)}
        reading: dict[str, Any] = {name: options.pop(name) for name in ("layer", "scale") if name in options}
        if options or len(self.data) > 1:
            raise InputError(
                f"With {flags(options) or 'several files'}, say which groups give the log-ratios: "
                "--contrast COLUMN TEST REFERENCE."
            )
        from pydes.api.as_scores import written_scores

        scores = written_scores(self.data[0])
        return {"profiles": self.data[0] if scores is None else scores, **reading}


def cluster(
    out: Out,
    profiles: Profiles,
    method: Annotated[defaults.Method, Option(help="How to cluster.")] = defaults.METHOD,
    k: Counts = None,
    standardize: Standardize = None,
    axis: Annotated[defaults.Axis, Option(help="What to cluster.")] = defaults.AXIS,
    linkage: Annotated[
        str, Option(metavar="NAME", help="Hierarchical: as average, complete or ward.")
    ] = defaults.LINKAGE,
    distance: Annotated[
        str, Option(metavar="NAME", help="Hierarchical: as correlation or euclidean.")
    ] = defaults.DISTANCE,
    restarts: Annotated[int | None, count("How many random starts a mixture gets.")] = None,
    sets: Sets = None,
    seed: Seed = defaults.SEED,
    n_jobs: Jobs = None,
) -> None:
    """Cluster genes by their profiles. With --sets, name the modules by their overlap."""
    options = without_unset(
        k=_counts(k), standardize=standardize, linkage=linkage, distance=distance, restarts=restarts
    )
    if sets and axis != "genes":
        raise InputError("--sets names modules of genes, so it does not go with --axis experiments.")
    require_out(out, "modules", profiles.paths)
    require_gene_sets(sets)
    options |= profiles.arguments(n_jobs)
    _finish(pydes.cluster(**options, method=method, axis=axis, rng=seed, n_jobs=n_jobs), "modules", sets, out)


def decompose(
    out: Out,
    profiles: Profiles,
    k: Counts = None,
    sparse: Annotated[
        bool, Option(help="Let each gene use only some processes. Without it, this is the SVD.")
    ] = defaults.SPARSE,
    standardize: Standardize = None,
    sets: Sets = None,
    seed: Seed = defaults.SEED,
    n_jobs: Jobs = None,
) -> None:
    """Explain profiles as sums of latent processes. With --sets, name them by their overlap."""
    options = without_unset(k=_counts(k), standardize=standardize)
    require_out(out, "processes", profiles.paths)
    require_gene_sets(sets)
    options |= profiles.arguments(n_jobs)
    _finish(pydes.decompose(**options, sparse=sparse, rng=seed), "processes", sets, out)


def _counts(k: list[str] | None) -> int | list[int] | None:
    return one_or_list(numbers("--k", k, int)) if k else None


def _finish(result: "Modules | Processes", kind: str, sets: list[str] | None, out: Path) -> None:
    from pydes.stats.constants import LEVEL

    summary = result.summary.drop(columns="pattern", errors="ignore")
    if sets:
        overlap = result.overlap(sets).set_index("module")
        result = result.keeping({"overlap": overlap})
        found = overlap[overlap["qvalue"] <= LEVEL].sort_values("pvalue")
        best = found["set"].groupby(found.index.str.replace("_(up|down)$", "", regex=True)).first()
        summary = summary.assign(best_set=best)
    folder = result.write(out)
    say_table(
        f"{result.k} {kind}" + (f"; the first {_SHOWN}" if result.k > _SHOWN else ""), summary.head(_SHOWN)
    )
    say_notes(result.notes)
    say(f"The tables are in {folder}.")
