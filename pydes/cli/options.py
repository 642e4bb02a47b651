"""The options that several commands share. Each field has the name of the verb's argument.

An option whose default is None is passed on only if the user gives it.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from pydes import defaults
from pydes.cli import words
from pydes.cli.groups import given
from pydes.errors import InputError


def column(text: str, *names: str) -> Any:
    return Option(*names, metavar="COLUMN", help=text)


def count(text: str) -> Any:
    return Option(metavar="N", help=text)


def with_default(text: str, default: object) -> str:
    """For an option that stays None unless it is given, so that a clash with another can be told."""
    shown = ("on" if default else "off") if isinstance(default, bool) else default
    return f"{text}  [default: {shown}]"


Out = Annotated[Path, Option(metavar="DIR", help="The result folder. An earlier result in it is replaced.")]
OutFile = Annotated[Path, Option(metavar="FILE", help="The table to write, with tabs.")]
MinSize = Annotated[int, count("The fewest measured genes in a set.")]
MaxSize = Annotated[int, count("The most measured genes in a set.")]
Seed = Annotated[int, count("The seed of all random draws.")]
Jobs = Annotated[int | None, count(with_default("How many threads to use.", "one a core"))]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS|FILE", help="Run on the Dask cluster with this scheduler.")
]
Paper = Annotated[
    bool, Option("--paper", help="As in Lai et al. 2017: --test permutation --no-constrain --no-center.")
]
MinStudies = Annotated[
    int | None, count(with_default("Consistent means the same direction in N studies or more.", "most"))
]
Center = Annotated[
    bool | None, Option(help=with_default("Allow for a shift of all genes in a study.", defaults.CENTER))
]
Independent = Annotated[
    bool, Option("--independent", help="The result tables are known to share no samples.")
]
MinCells = Annotated[
    int | None, count(with_default("With --replicate: the fewest cells in a sum.", defaults.MIN_CELLS))
]
MinCount = Annotated[
    float | None,
    Option(
        metavar="X",
        help=with_default("Counts: the filter's min.count, as in edgeR. 0 keeps all.", defaults.MIN_COUNT),
    ),
]
SETS = Option(
    "--sets",
    "--gene-sets",
    metavar="NAME|FILE",
    callback=words.names_or_paths,
    help="Gene sets: hallmark, reactome, wikipathways, go or progeny; or a GMT, GMX, long table or .rds. "
    "Repeatable.",
)


@dataclass(frozen=True)
class Reading:
    """Expression data."""

    contrast: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]COLUMN [TEST REFERENCE]",
            help="The groups to compare. Join several levels with commas. Positive is higher in TEST. "
            "One word is a column of numbers, or coefficients of --design: 'group[B] - group[A]'. "
            "Repeat it for a study each.",
        ),
    ] = None
    samples: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="A sample sheet: one for all the data, or one for each, in order."),
    ] = None
    pair: Annotated[str | None, column("Names the donor of paired samples.")] = None
    layer: Annotated[str | None, Option(metavar="NAME", help="The AnnData layer or R assay to use.")] = None
    gene_id: Annotated[str | None, column("Holds the gene identifiers.")] = None
    id_map: Annotated[
        str | None, Option(metavar="FILE", help="A table that translates the gene identifiers.")
    ] = None
    scale: Annotated[
        defaults.Scale | None, Option(help=with_default("What the values are.", "told from them"))
    ] = None

    def arguments(self) -> dict[str, Any]:
        arguments = given(self)
        if self.contrast:
            arguments["contrast"] = words.contrasts(self.contrast)
        if self.samples:
            arguments["samples"] = words.one_or_list(self.samples)
        return arguments


@dataclass(frozen=True)
class Design:
    """Studies and their design."""

    study: Annotated[str | None, column(with_default("Names the studies.", "one a data set"))] = None
    split_by: Annotated[
        str | None, Option(metavar="GENE", help="Make studies by this gene's paired log-ratio.")
    ] = None
    splits: Annotated[int | None, count("With --split-by: how many subsets of near-equal size.")] = None
    cuts: Annotated[
        list[str] | None, Option(metavar="X,Y", help="With --split-by: cut points on the log2 ratio.")
    ] = None
    covariates: Annotated[
        list[str] | None,
        column("Adjust for it. Repeatable, or a formula: '~ batch + sex'.", "--covariate", "--covariates"),
    ] = None
    design: Annotated[
        str | None,
        Option(
            metavar="FORMULA|FILE", help="The whole model: '~ 0 + group + batch', or samples x coefficients."
        ),
    ] = None
    block: Annotated[str | None, column("Names the donor of repeated samples that are not simple pairs.")] = (
        None
    )
    replicate: Annotated[str | None, column("Single cells: sum the counts of each of its values.")] = None
    min_cells: MinCells = None
    min_count: MinCount = None
    test: Annotated[defaults.Test | None, Option(help=with_default("Of each gene.", defaults.TEST))] = None

    def arguments(self) -> dict[str, Any]:
        return given(self) | ({"cuts": words.numbers("--cuts", self.cuts, float)} if self.cuts else {})


@dataclass(frozen=True)
class Search:
    """The tests of gene sets."""

    event: Annotated[defaults.EventName, Option(help="The kind of gene to count.")] = defaults.EVENT
    min_each: Annotated[int, count("Discordant means up in N studies or more, and down in as many.")] = (
        defaults.MIN_EACH
    )
    min_effect: Annotated[float, Option(metavar="X", help="The least log2 change that counts.")] = (
        defaults.MIN_EFFECT
    )
    min_studies: MinStudies = None
    correlation: Annotated[
        float | None, Option(metavar="X", help="For tables: the correlation between the genes of a set.")
    ] = None
    center: Center = None
    min_size: MinSize = defaults.MIN_SIZE
    max_size: MaxSize = defaults.MAX_SIZE
    constrain: Annotated[
        bool | None,
        Option(help=with_default("Keep the model's up and down apart from its null.", defaults.CONSTRAIN)),
    ] = None
    independent: Independent = False

    def arguments(self, paper: bool) -> dict[str, Any]:
        off_in_paper = {"constrain": False, "center": False} if paper else {}
        for name in off_in_paper:
            if getattr(self, name):
                raise InputError(f"--paper means --no-{name}. Leave out one of --paper and --{name}.")
        if self.min_size > self.max_size:
            raise InputError(f"--min-size {self.min_size} is above --max-size {self.max_size}.")
        from pydes.api.preparing import Settings

        arguments: dict[str, Any] = given(self) | off_in_paper
        Settings(**arguments)  # refuses a wrong value before the data are read
        return arguments
