"""A sample sheet's column as the levels of a factor, or as numbers."""

import re
from collections.abc import Collection, Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd
from natsort import natsorted

from pydes import hints
from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.spelling import clean_label

_BLANKS = {"", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "<NA>"}
_QUOTES = "'\""
_STRAY_MARKS = ".,;:_ " + _QUOTES  # a plus or minus has a meaning, as in CD4+


def as_level(value: object) -> str:
    """A factor's level has single spaces, and not the ".0" that a gap gives a column of whole numbers."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(normalize("NFKC", clean_label(value)).split()))


def same_number(label: str, others: Iterable[str]) -> list[str]:
    """Those of `others` that spell the number that `label` does."""
    texts = pd.Series([label, *others], dtype=object)
    numbers = pd.to_numeric(texts, errors="coerce")
    return texts[numbers == numbers[0]].tolist()[1:]


def as_factor(
    column: pd.Series, notes: Notes, *, keep_case: bool = False, literal: Collection[str] = ()
) -> pd.Categorical:
    """One level for all spellings of a label, in an order that does not depend on the rows' order.

    A blank or "NA" is missing, unless it is listed as `literal`.
    """
    codes, values = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))
    texts = [as_level(value) for value in values]
    keys = texts if keep_case else [text.casefold() for text in texts]
    spellings: dict[str, set[str]] = {}
    for key, text in zip(keys, texts, strict=True):
        if text not in _BLANKS or text in literal:
            spellings.setdefault(key, set()).add(text)
    ordered = (
        list(spellings) if isinstance(column.dtype, pd.CategoricalDtype) else natsorted(sorted(spellings))
    )
    merged = [" = ".join(sorted(spellings[key])) for key in ordered if len(spellings[key]) > 1]
    notes.add_if_any(
        "merged", f"Labels in {column.name!r} that differ only in letter case are one level.", merged
    )
    position_of = {key: position for position, key in enumerate(ordered)}
    positions = np.array([*(position_of.get(key, -1) for key in keys), -1])
    levels = pd.Index([min(spellings[key]) for key in ordered], dtype=object)
    return pd.Categorical.from_codes(positions[codes], levels, getattr(column.dtype, "ordered", False))


def lookalikes(labels: Iterable[str]) -> list[str]:
    """Those that differ from another only in letter case, or in stray marks at their ends, as "ill." does."""
    distinct = pd.Index(list(dict.fromkeys(labels)), dtype=object)
    bare = distinct.map(lambda label: as_level(label).casefold().rstrip(_STRAY_MARKS).lstrip(_QUOTES))
    return distinct[bare.duplicated(keep=False)].tolist()


def as_covariate(column: pd.Series, notes: Notes) -> np.ndarray | pd.Categorical:
    """Numbers where every value is one, and else levels. A categorical column always gives levels."""
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        numbers = column.to_numpy(float, na_value=np.nan)
    else:
        labels = as_factor(column, notes)
        parsed = as_numbers(pd.Categorical(labels.categories))
        if isinstance(column.dtype, pd.CategoricalDtype) or np.isnan(parsed).mean() > 0.5:
            return labels
        if np.isnan(parsed).any():
            raise InputError(
                f"The covariate {column.name!r} mixes numbers with text, such as "
                f"{listing(labels.categories[np.isnan(parsed)])}. Leave unknown values blank."
            )
        numbers = as_numbers(labels)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def as_numbers(values: object) -> np.ndarray:
    """Levels that spell numbers are those numbers, and any other is NaN."""
    if not isinstance(values, pd.Categorical):
        return np.asarray(values, float)
    numbers = pd.to_numeric(values.categories.to_series(), errors="coerce").to_numpy(float)
    return np.append(numbers, np.nan)[values.codes]


def in_model_order(factor: pd.Categorical) -> pd.Categorical:
    """With the levels of text sorted as formulaic or R's factor() would, since the first is the reference."""
    return factor.reorder_categories(sorted(factor.categories, key=str.casefold if hints.in_r() else str))
