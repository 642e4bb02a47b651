"""The calls that the R package can make, by name."""

from collections.abc import Callable
from dataclasses import replace
from inspect import signature
from typing import Any

import pandas as pd

import pydes
from pydes import hints
from pydes.bridge.arguments import read_arguments, refuse_flag
from pydes.bridge.plots import for_ggplot
from pydes.bridge.views import AnyResult, views
from pydes.errors import InputError
from pydes.notes import Notes
from pydes.pl import figures
from pydes.pl.figures.kinds import Figure
from pydes.r.replies import reply
from pydes.r.values import Value
from pydes.results.enrichment import EnrichmentTables
from pydes.results.modules import Modules
from pydes.results.processes import Processes
from pydes.results.scores import Scores
from pydes.store.r_object import to_r


def call(name: str, arguments: Value) -> Value:
    keywords = read_arguments(arguments)
    verb = _verb(name, keywords)
    for parameter in signature(verb).parameters.values():
        is_required = parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
        if is_required and parameter.name not in keywords:
            raise InputError(f"{hints.parameter(parameter.name)} must not be NULL.")
        if parameter.name in keywords and "bool" not in str(parameter.annotation):
            refuse_flag(parameter.name, keywords[parameter.name])
    return reply(_described(verb(**keywords)))


def _verb(name: str, keywords: dict[str, Any]) -> Callable[..., object]:
    """A figure, a call of the bridge's own, a method of the result among `keywords`, or a public verb."""
    if name.startswith("pl."):
        figure = getattr(figures, name.removeprefix("pl."))
        keywords[next(iter(signature(figure).parameters))] = keywords.pop("result")
        return figure
    return _OWN.get(name) or getattr(keywords.pop("result", pydes), name)


def _described(returned: object) -> object:
    if isinstance(returned, Figure):
        return {"plain": for_ggplot(returned)}
    if isinstance(returned, AnyResult):
        return {"record": to_r(returned.whole_record()), "views": views(returned)}
    if not isinstance(returned, pd.DataFrame):
        return {"plain": returned}
    about = dict(returned.attrs)
    if "notes" in about:
        about["notes"] = Notes.from_rows(about["notes"]).table()
    return {"table": returned, "about": about}


def _write(result: AnyResult, folder: str) -> str:
    return str(result.write(folder))


def _renamed(result: Scores, studies: list[str]) -> Scores:
    names = dict(zip(result.z.columns, studies, strict=True))
    stated = result.noise_correlation
    return replace(
        result,
        **{name: table.rename(columns=names) for name, table in result.by_gene.items()},
        design=result.design.rename(index=names),
        notes=result.notes.replace({"study": names}),
        noise_correlation=None if stated is None else stated.rename(index=names, columns=names),
    )


def _gene_columns(
    result: EnrichmentTables | Modules | Processes, genes: pd.DataFrame, prefix: str
) -> pd.DataFrame:
    """The columns that ``annotate`` adds to ``var``, for the rows of a container with this gene table."""
    from anndata import AnnData

    own = genes.loc[:, ~genes.columns.str.startswith(f"{prefix}_")] if genes.shape[1] else genes
    adata = AnnData(var=own.set_axis(own.index.astype(str)))
    result.annotate(adata, key_added=prefix)
    return adata.var.iloc[:, own.shape[1] :].reset_index(drop=True)


_OWN: dict[str, Callable[..., object]] = {
    "combine": lambda parts, **options: pydes.combine(*parts, **options),
    "gene_columns": _gene_columns,
    "gene_ontology": lambda: pydes.datasets.gene_ontology(),
    "gene_sets": lambda gene_sets, **options: pydes.gene_sets(gene_sets, **options),
    "rename": _renamed,
    "reopen": lambda result: result,
    "select": lambda result, studies: result[studies],
    "write": _write,
}
