"""What result tables state about the samples that they share."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from pydes.checks.shared_groups import shown_by_means
from pydes.io.results.studies import ResultTable


def stated_correlation(results: Mapping[str, ResultTable], flipped: Collection[str]) -> pd.DataFrame | None:
    """The correlation of studies' noise, which a limma fit knows for its own contrasts. NaN elsewhere."""
    fits: dict[str, list[str]] = {}
    for study, result in results.items():
        if result.level in result.table.attrs.get("correlation", {}):
            fits.setdefault(result.whole_source, []).append(study)
    if not fits:
        return None
    correlation = pd.DataFrame(np.where(np.eye(len(results)), 1, np.nan), list(results), list(results))
    for studies in fits.values():
        levels, signs = [results[it].level for it in studies], [-1 if it in flipped else 1 for it in studies]
        known = pd.DataFrame(results[studies[0]].table.attrs["correlation"]).loc[levels, levels]
        correlation.loc[studies, studies] = known.to_numpy() * np.outer(signs, signs)
    return correlation.rename_axis("study")


def reference_is_test_of(
    results: Mapping[str, ResultTable], flipped: Collection[str], means: pd.DataFrame, effects: pd.DataFrame
) -> pd.Series:
    """For each study, the one whose test group is its reference, or "". Means and effects are in log2."""
    tests, references = {}, {}
    for study, result in results.items():
        if result.contrast.tool.groups and " vs " in result.level:  # one run, which names its groups
            test, reference = result.level.split(" vs ", 1)[:: -1 if study in flipped else 1]
            tests[result.whole_source, test], references[study] = study, (result.whole_source, reference)
    found = shown_by_means(means, effects)
    found.update(
        pd.Series({it: tests[group] for it, group in references.items() if group in tests}, dtype=str)
    )
    return found
