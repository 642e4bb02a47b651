"""``pydes sets``: gene sets as a table."""

from typing import Annotated, Literal

from typer import Argument, Option

from pydes.cli.options import OutFile
from pydes.cli.terminal import say, write_table


def sets(
    name: Annotated[
        str, Argument(metavar="NAME|FILE", help="A collection that comes with pydes, or a file.")
    ],
    out: OutFile,
    species: Annotated[Literal["human", "mouse"], Option(help="Of a collection.")] = "human",
    join_halves: Annotated[
        bool, Option("--join-halves", help="Make one signed set of each NAME_UP and NAME_DN.")
    ] = False,
) -> None:
    """Write gene sets as a table of source, target and weight, which --sets reads."""
    import pandas as pd

    import pydes
    from pydes.io.genes.set_weights import weights_of

    found = pydes.gene_sets(name, species, join_halves=join_halves)
    rows = [(source, *member) for source, genes in found.items() for member in weights_of(genes).items()]
    write_table(pd.DataFrame(rows, columns=["source", "target", "weight"]).set_index("source"), out, [name])
    say(f"The {len(found):,} sets are in {out}.")
