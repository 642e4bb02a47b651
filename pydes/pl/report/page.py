"""Writes the report's words, and joins them with its numbers and its scripts."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import pandas as pd
from markupsafe import Markup

from pydes import notes
from pydes.pl import data, findings, methods, palette
from pydes.pl.pages import fill
from pydes.pl.report import sections as summary
from pydes.pl.report.numbers import as_json
from pydes.results.enrichment import EnrichmentTables
from pydes.version import __version__

# In this order, each uses only those before it.
_SCRIPTS = ("libraries", "result", "figures", "saving", "search", "table", "details", "page")


def render(result: EnrichmentTables) -> str:
    """The text of report.html. The same result always gives the same text."""
    effects = data.set_effects(result)
    patterns = findings.patterns(result, effects)
    sections = summary.sections(result, effects, patterns)
    text, references = methods.text_and_references(result)
    script = "\n".join(files(__package__).joinpath(f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return fill(
        "report.html",
        result=result,
        version=__version__,
        palette=palette,
        scale=effects.scale,
        scope=findings.scope(result),
        event=findings.event_name(result.options),
        event_meaning=findings.event_meaning(result.options),
        comparison=methods.meaning_of_up(result.scores.design),
        warnings=summary.warnings(result),
        sections=sections,
        doubts=findings.doubts(result),
        assumption=findings.assumption(result),
        all_genes=findings.all_genes(result),
        studies=_study_table(result),
        remarks=notes.summary(result.notes),
        methods=text,
        references=references,
        numbers=Markup(as_json(result, effects, patterns, sections)),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _study_table(result: EnrichmentTables) -> pd.DataFrame:
    """What was compared in each study and how it behaves, as text under plain headings."""
    known = result.scores.design.reindex(result.studies.index).assign(**result.studies)
    known = known.assign(**result.model.parameters[["up_share", "down_share"]])
    columns = {
        "test": ("Test group", "{}"),
        "reference": ("Reference", "{}"),
        "n_test": ("In test", "{:,.0f}"),
        "n_reference": ("In reference", "{:,.0f}"),
        "n_pairs": ("Pairs", "{:,.0f}"),
        "marker_from": ("Marker from", "{:.2f}"),
        "marker_to": ("Marker to", "{:.2f}"),
        "n_genes": ("Genes", "{:,.0f}"),
        "up_share": ("Up", "{:.0%}"),
        "down_share": ("Down", "{:.0%}"),
        "null_width": ("Null width", "{:.2f}"),
        "agreement": ("Agreement", "{:z.2f}"),
        "shift": ("Shift removed", "{:z.2f}"),
    }
    texts = {
        title: known[column].map(style.format, na_action="ignore")
        for column, (title, style) in columns.items()
        if column in known and known[column].any()
    }
    return pd.DataFrame(texts, known.index, dtype=object).fillna("")
