"""What `Scores` show when they are printed: the model, the studies, and whatever was left out."""

import textwrap
from html import escape
from typing import NamedTuple

import pandas as pd

from pydes import notes
from pydes.errors import printable

_WIDTH = 100
_LONGEST_FACT = 300  # the design of a paired cohort, given as a matrix, has a name for each donor
_REPEATED = ["test", "reference", "covariates"]  # the model and the contrast say the same
_HEADINGS = {"warning": "Warnings", "dropped": "Left out", "assumed": "Assumed"}


class Printout(NamedTuple):
    """`facts` are the words that hold for every study, and `studies` has the rest of the design table."""

    title: str
    facts: dict[str, str]
    studies: pd.DataFrame
    remarks: dict[str, list[str]]

    def text(self) -> str:
        indent = max(map(len, self.facts), default=0) + 2
        lines = [self.title, *(_wrapped(f"{name}:".ljust(indent), fact) for name, fact in self.facts.items())]
        lines += ["", self.studies.to_string(index_names=False, max_colwidth=_WIDTH)]
        for heading, remarks in self.remarks.items():
            lines += ["", f"{heading}:", *(_wrapped("- ", remark) for remark in remarks)]
        return "\n".join(lines)

    def html(self) -> str:
        facts = "".join(
            f"<br>{escape(name)}: <code>{escape(fact)}</code>" for name, fact in self.facts.items()
        )
        parts = [f"<p><b>{self.title}</b>{facts}</p>", self.studies.to_html(index_names=False)]
        for heading, remarks in self.remarks.items():
            parts.append(
                f"<p>{heading}:</p><ul>{''.join(f'<li>{escape(text)}</li>' for text in remarks)}</ul>"
            )
        return "".join(parts)


def printout(n_genes: int, design: pd.DataFrame, all_notes: pd.DataFrame) -> Printout:
    title = f"Scores: {n_genes:,} genes x {len(design)} {'study' if len(design) == 1 else 'studies'}"
    if "model" in design and (design["model"].ne("") | design["test"].eq("")).all():
        design = design.drop(columns=_REPEATED, errors="ignore")
    if "per" in design:
        per_unit = "log2 change per unit of " + design["per"]
        slopes = per_unit.where(design["contrast"] == design["per"], design["contrast"] + ", as " + per_unit)
        design = design.assign(contrast=slopes.where(design["per"] != "", design["contrast"])).drop(
            columns="per"
        )
    if len(design) == 1:
        design = design.drop(columns="overlap", errors="ignore")
    cells = design.map(_cell).rename(index=printable)
    cells = cells.loc[:, ~cells.isin(["", "0", "False"]).all() | (cells.columns == "n_genes")]
    is_fact = (cells.nunique() == 1) & design.map(lambda value: isinstance(value, str)).all()
    shared = sorted(
        cells.columns.intersection(is_fact.index[is_fact]), key=lambda name: name not in ("model", "contrast")
    )
    facts = {
        name: textwrap.shorten(cells[name].iloc[0], _LONGEST_FACT, placeholder=" ...") for name in shared
    }
    remarks = notes.summary(all_notes)
    by_heading = {
        heading: texts
        for action, heading in _HEADINGS.items()
        if (texts := [remark.text for remark in remarks if remark.action == action])
    }
    return Printout(title, facts, cells.drop(columns=shared), by_heading)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return printable(f"{value:,}" if type(value) is int else str(value))


def _wrapped(first: str, text: str) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=first, subsequent_indent=" " * len(first), break_on_hyphens=False
    )
