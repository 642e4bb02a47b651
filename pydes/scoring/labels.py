"""Sample-sheet columns as people type them: any letter case, stray spaces, 60 for "60"."""

import re
import unicodedata
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from pydes.errors import InputError, listing
from pydes.notes import Notes

_BLANKS = {"", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>"}


def as_text(value: object) -> str:
    """A label without stray spaces, and without the ".0" that a gap gives a column of whole numbers."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(unicodedata.normalize("NFKC", str(value)).split()))


def same_number(label: str, others: Iterable[str]) -> list[str]:
    """Those of `others` that spell the number that `label` does."""
    texts = pd.Series([label, *others], dtype=object)
    numbers = pd.to_numeric(texts, errors="coerce")
    return texts[numbers == numbers[0]].tolist()[1:]


def find_column(sheet: pd.DataFrame, name: str) -> pd.Series | None:
    """The column of that name, or else the one that differs from it only in letter case or spaces."""
    matches = [column == name for column in sheet.columns]
    if not any(matches):
        matches = [as_text(column).casefold() == as_text(name).casefold() for column in sheet.columns]
    if sum(matches) > 1:
        raise InputError(f"The sample sheet has several columns named {name!r}. Rename all but one.")
    return sheet.iloc[:, matches.index(True)] if any(matches) else None


def as_labels(
    column: pd.Series, notes: Notes, *, keep_case: bool = False, literal: Collection[str] = ()
) -> pd.Categorical:
    """One level for all spellings of a label, in an order that does not depend on the rows' order.

    A blank or "NA" is missing, unless it is listed as `literal`.
    """
    codes, values = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))
    texts = [as_text(value) for value in values]
    keys = texts if keep_case else [text.casefold() for text in texts]
    spellings: dict[str, set[str]] = {}
    for key, text in zip(keys, texts, strict=True):
        if text not in _BLANKS or text in literal:
            spellings.setdefault(key, set()).add(text)
    ordered = list(spellings) if isinstance(column.dtype, pd.CategoricalDtype) else natural_order(spellings)
    merged = [" = ".join(sorted(spellings[key])) for key in ordered if len(spellings[key]) > 1]
    notes.add_if_any(
        "merged", f"Labels in {column.name!r} that differ only in letter case are one level.", merged
    )
    positions = np.append(pd.Index(ordered, dtype=object).get_indexer(pd.Index(keys, dtype=object)), -1)
    return pd.Categorical.from_codes(
        positions[codes], pd.Index([min(spellings[key]) for key in ordered], dtype=object)
    )


def as_covariate(column: pd.Series, notes: Notes) -> np.ndarray | pd.Categorical:
    """Numbers where every value is one, and else levels. A categorical column always gives levels."""
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(float, na_value=np.nan)
    else:
        labels = as_labels(column, notes)
        parsed = pd.to_numeric(labels.categories.to_series(), errors="coerce").to_numpy(float)
        if isinstance(column.dtype, pd.CategoricalDtype) or np.isnan(parsed).mean() > 0.5:
            return labels
        if np.isnan(parsed).any():
            raise InputError(
                f"The covariate {column.name!r} mixes numbers with text, such as "
                f"{listing(labels.categories[np.isnan(parsed)])}. Leave unknown values blank."
            )
        numbers = np.append(parsed, np.nan)[labels.codes]
    return np.where(np.isfinite(numbers), numbers, np.nan)


def natural_order(texts: Iterable[str]) -> list[str]:
    """Sort "day 2" before "day 10"."""
    return sorted(texts, key=lambda text: (re.sub(r"\d+", lambda run: run[0].zfill(20), text), text))
