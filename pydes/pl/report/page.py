"""Writes the report's words, and joins them with its contents and its scripts."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import pandas as pd
from markupsafe import Markup

from pydes import notes
from pydes.pl import labels, methods, palette, summary, words
from pydes.pl.pages import fill
from pydes.pl.report.contents import contents
from pydes.pl.report.packing import pack
from pydes.results.enrichment import EnrichmentTables
from pydes.version import __version__

# In this order, each uses only those before it.
_SCRIPTS = ("libraries", "result", "figures", "chart", "saving", "search", "table", "details", "page")


def render(result: EnrichmentTables) -> str:
    """The text of report.html. The same result always gives the same text."""
    sections = summary.sections(result)
    first_screen = pd.Index([name for section in sections for name in section.findings.index])
    text, references = methods.text_and_references(result)
    script = "\n".join(files(__package__).joinpath(f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    return fill(
        "report.html",
        result=result,
        version=__version__,
        palette=palette,
        scope=words.scope(result),
        comparison=methods.meaning_of_up(result),
        event=words.event_name(result),
        warnings=words.warnings(result),
        sections=sections,
        names=dict(zip(first_screen, labels.readable_names(first_screen), strict=True)),
        remarks=[*words.remarks(result, labels.readable), *methods.caveats(result)],
        studies=_study_table(result),
        notes=notes.summary(result.notes),
        methods=text,
        references=references,
        contents=Markup(pack(contents(result, first_screen))),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _study_table(result: EnrichmentTables) -> pd.DataFrame:
    """What was compared in each study and how it behaves, as text under plain headings."""
    known = result.scores.design.reindex(result.studies.index).assign(**result.studies)
    if "test" in known and known["test"].fillna("").ne("").all():
        known = known.drop(columns=["contrast", "n_samples"], errors="ignore")
    columns = {
        "contrast": ("Contrast", "{}"),
        "test": ("Test group", "{}"),
        "reference": ("Reference", "{}"),
        "n_samples": ("Samples", "{:,.0f}"),
        "n_test": ("In test", "{:,.0f}"),
        "n_reference": ("In reference", "{:,.0f}"),
        "n_pairs": ("Pairs", "{:,.0f}"),
        "marker_from": ("Marker from", "{:.2f}"),
        "marker_to": ("Marker to", "{:.2f}"),
        "n_genes": ("Genes", "{:,.0f}"),
        "share_up": ("Genes up", "{:.0%}"),
        "shift": ("Shift", f"{{:z.{words.decimals(result)}f}}"),
        "null_width": ("Null width", "{:.2f}"),
        "agreement": ("Agreement", "{:z.2f}"),
    }
    texts = {
        title: known[column].map(style.format, na_action="ignore")
        for column, (title, style) in columns.items()
        if column in known and known[column].any()
    }
    return pd.DataFrame(texts, known.index, dtype=object).fillna("")
