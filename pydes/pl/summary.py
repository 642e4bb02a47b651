"""How an enrichment prints in a terminal and in a notebook: its findings, on one screen."""

import shutil
import textwrap
from typing import NamedTuple

import pandas as pd

from pydes.pl import labels, words
from pydes.pl.pages import fill
from pydes.results.enrichment import EnrichmentTables

_FEWEST_FINDINGS, _MOST_FINDINGS, _LINES = 6, 10, 40
_NARROWEST, _WIDEST = 60, 140


class Section(NamedTuple):
    """The findings that are shown of one verdict, each with its `course` and `reliance` in words."""

    headline: str
    findings: pd.DataFrame
    n_more: int


def sections(result: EnrichmentTables, n: int = _MOST_FINDINGS) -> list[Section]:
    shown, counts = words.overview(result, n), result.findings["verdict"].value_counts()
    reliance = [words.reliance(result, row) for _, row in shown.iterrows()]
    shown = shown.assign(course=words.courses(result, shown), reliance=reliance)
    return [
        Section(
            f"{words.headline(result, verdict)}: {words.meaning(result, verdict)}.",
            own,
            counts[verdict] - len(own),
        )
        for verdict in shown["verdict"].unique()
        for own in [shown[shown["verdict"] == verdict]]
    ]


def for_terminal(result: EnrichmentTables, width: int | None = None) -> str:
    """Warnings and as many findings as fit a screen, within `width` columns: by default, the terminal's."""
    columns = min(max(width or shutil.get_terminal_size((100, 24)).columns, _NARROWEST), _WIDEST)
    for n_findings in range(_MOST_FINDINGS, _FEWEST_FINDINGS - 1, -1):
        if (text := _as_text(result, n_findings, columns)).count("\n") < _LINES:
            break
    return text


def _as_text(result: EnrichmentTables, n_findings: int, columns: int) -> str:
    def wrapped(text: str, indent: str = "") -> str:
        indents = {"initial_indent": indent, "subsequent_indent": indent}
        return textwrap.fill(labels.one_line(text), columns, break_on_hyphens=False, **indents)  # type: ignore[arg-type]

    blocks = [wrapped(f"Warning: {warning}") for warning in words.warnings(result)]
    blocks.append(wrapped(f"Tested {words.scope(result)}."))
    for section in sections(result, n_findings):
        lines = [wrapped(section.headline)]
        for name, row in section.findings.iterrows():
            numbers = f" and {row['n_sets'] - 1:,} related" * (row["n_sets"] > 1)
            numbers += f", q = {labels.probability(row['qvalue'])}"
            lines.append(f"  {labels.shorten(name, columns - 2 - len(numbers))}{numbers}")
            genes = ", ".join(row["genes"].split(", ")[:3])
            parts = [row["course"], row["reliance"], genes and f"led by {genes}"]
            lines.append(wrapped("; ".join(filter(None, parts)), " " * 6))
        if section.n_more:
            lines.append(f"  ... and {labels.count(section.n_more, 'more finding')}")
        blocks.append("\n".join(lines))
    return "\n\n".join(filter(None, [*blocks, wrapped(" ".join(words.remarks(result)))]))


def for_notebook(result: EnrichmentTables) -> str:
    return fill(
        "summary.html",
        warnings=words.warnings(result),
        scope=words.scope(result),
        sections=sections(result),
        remarks=" ".join(words.remarks(result)),
        readable=labels.readable,
    )
