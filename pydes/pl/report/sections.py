"""How an enrichment prints in a terminal and in a notebook."""

from typing import NamedTuple

import pandas as pd

from pydes import notes
from pydes.pl import data, findings
from pydes.pl.findings import Finding
from pydes.results.enrichment import EnrichmentTables

_MOST_OF_FIRST, _MOST_OF_OTHERS = 10, 5  # sets of a finding
_NARROWEST, _WIDEST = 60, 140
_NUMBERS = "{:>5}  {:>8}"


class Section(NamedTuple):
    """One finding as it is shown: what to say of it, and its best sets."""

    finding: Finding
    text: str
    caveat: str
    sets: pd.DataFrame

    @property
    def n_more(self) -> int:
        return len(self.finding.qvalues) - len(self.sets)


def sections(result: EnrichmentTables, effects: data.SetEffects, patterns: pd.Series) -> list[Section]:
    found = []
    for position, finding in enumerate(findings.of(result)):
        most = _MOST_OF_FIRST if position == 0 else _MOST_OF_OTHERS
        sets = findings.highlights(result, finding, effects, patterns, most)
        text = finding.meaning if len(sets) else findings.in_its_absence(result, finding)
        found.append(Section(finding, text, findings.caveat(result, finding), sets))
    return found


def warnings(result: EnrichmentTables) -> list[str]:
    return [remark.text for remark in notes.summary(result.notes, warnings=True)]
