"""The options that several commands share. Each field has the name of the verb's argument."""

import csv
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Option
from typer.core import TyperCommand

from pydes.cli.groups import given
from pydes.errors import InputError, listing

Item = TypeVar("Item")

_ONLY_ONCE = {
    "sets": "--sets takes one file. Join GMT files into one, as with cat, or run each.",
    "contrast": "--contrast is given once. For one study a test level, list the levels in it, and name its "
    "column as --study too.",
}


class Command(TyperCommand):
    """A repeated option keeps its last value. Where a user would mean both, that is refused."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        names = [parameter.name for parameter in self.make_parser(ctx).parse_args(list(args))[2]]
        for name, message in _ONLY_ONCE.items():
            if names.count(name) > 1:
                ctx.fail(message)
        return super().parse_args(ctx, args)


def column(text: str, *names: str) -> Any:
    return Option(*names, metavar="COLUMN", help=text)


def count(text: str, minimum: int = 1) -> Any:
    return Option(metavar="N", min=minimum, help=text)


Out = Annotated[Path, Option(metavar="DIR", help="The result folder. An earlier result in it is replaced.")]
Seed = Annotated[int, count("The seed of all random draws.", minimum=0)]
Jobs = Annotated[int | None, count("How many threads to use. Default: one a core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS|FILE", help="Run on the Dask cluster with this scheduler.")
]
Paper = Annotated[
    bool, Option("--paper", help="As in Lai et al. 2017: --test permutation and --no-constrain.")
]
SETS = Option("--sets", "--gene-sets", metavar="FILE", help="Gene sets: GMT, GMX, a long table or .rds.")


@dataclass(frozen=True)
class Reading:
    """How expression data are read and compared."""

    contrast: Annotated[
        tuple[str, str, str] | None,
        Option(
            metavar="COLUMN TEST REFERENCE",
            help="The groups to compare. Join several levels with commas. Positive is higher in TEST.",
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
        str | None, Option(metavar="FILE", help="Two columns that translate the data's gene identifiers.")
    ] = None
    scale: Annotated[
        Literal["counts", "linear", "log"] | None, Option(help="Default: told from the values.")
    ] = None

    def arguments(self) -> dict[str, Any]:
        arguments = given(self)
        if self.contrast:
            name, *groups = self.contrast
            levels = [split([group]) for group in groups]
            arguments["contrast"] = (name, *(each[0] if len(each) == 1 else each for each in levels))
        if self.samples and len(self.samples) == 1:
            arguments["samples"] = self.samples[0]
        return arguments


@dataclass(frozen=True)
class Design:
    """What makes a study, and how its genes are tested."""

    study: Annotated[str | None, column("Names the studies. Default: each data set is one.")] = None
    split_by: Annotated[
        str | None, Option(metavar="GENE", help="Make studies by this gene's paired log-ratio.")
    ] = None
    splits: Annotated[int | None, count("With --split-by: how many subsets of near-equal size.", 2)] = None
    cuts: Annotated[
        list[str] | None, Option(metavar="X,Y", help="With --split-by: cut points on the log2 ratio.")
    ] = None
    covariates: Annotated[
        list[str] | None, column("Adjust for it. Repeatable.", "--covariate", "--covariates")
    ] = None
    replicate: Annotated[str | None, column("Single cells: sum the counts of each of its values.")] = None
    min_cells: Annotated[int | None, count("With --replicate: the fewest cells in a sum. Default: 10.")] = (
        None
    )
    test: Annotated[Literal["moderated", "permutation"] | None, Option(help="Default: moderated.")] = None

    def arguments(self) -> dict[str, Any]:
        return given(self) | ({"cuts": numbers("--cuts", self.cuts, float)} if self.cuts else {})


@dataclass(frozen=True)
class Search:
    """What the sets are tested for."""

    event: Annotated[
        Literal["discordant", "concordant", "up", "down"], Option(help="The kind of gene to count.")
    ] = "discordant"
    min_each: Annotated[int, count("Discordant means up in N studies or more, and down in as many.")] = 1
    min_size: Annotated[int, count("The fewest measured genes in a set.")] = 10
    max_size: Annotated[int, count("The most measured genes in a set.")] = 500
    constrain: Annotated[
        bool | None, Option(help="Keep the model's up and down apart from its null. Default: on.")
    ] = None
    independent: Annotated[
        bool, Option("--independent", help="The result tables are known to share no samples.")
    ] = False

    def arguments(self, paper: bool) -> dict[str, Any]:
        if paper and self.constrain:
            raise InputError("--paper means --no-constrain. Leave out one of --paper and --constrain.")
        if self.min_size > self.max_size:
            raise InputError(f"--min-size {self.min_size} is above --max-size {self.max_size}.")
        return given(self) | ({"constrain": False} if paper else {})


def split(lists: Iterable[str]) -> list[str]:
    """The items of comma-separated lists. An item in double quotes may hold a comma."""
    rows = csv.reader((text.replace("\n", ",") for text in lists), skipinitialspace=True)
    return [item for row in rows for item in row if item]


def numbers(flag: str, lists: list[str], kind: Callable[[str], Item]) -> list[Item]:
    try:
        return [kind(item) for item in split(lists)]
    except ValueError:
        raise InputError(f"{flag} takes numbers joined by commas, not {','.join(lists)!r}.") from None


def data_sets(paths: list[str]) -> str | list[str] | dict[str, str]:
    """The data arguments as the verbs take them. ``NAME=PATH`` names a study, unless a file is so called."""
    named = [path.split("=", 1) for path in paths if "=" in path and not os.path.lexists(path)]
    if not named:
        return paths[0] if len(paths) == 1 else paths
    if len(dict(named)) < len(paths):
        raise InputError(f"Give every file a name of its own, as NAME=FILE, or none: {listing(paths)}.")
    return dict(named)
