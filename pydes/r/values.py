"""R's objects as inert data: the one form in which they arrive from rpy2, an .rds file or the R package."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

NA_INTEGER = np.int32(-(2**31))
NA_DOUBLE = np.uint64(0x7FF8_0000_0000_07A2).view(np.float64)
NUMBER_TYPES = {"logical": np.int32, "integer": np.int32, "double": np.float64}
VECTOR_TYPES = {*NUMBER_TYPES, "character"}

# An ExpressionSet, and a SummarizedExperiment from before 2020, keep their matrices in an environment.
# No other environment is opened.
ENVIRONMENT_SLOTS = {"assayData", ".xData"}

_OWN_CLASSES = {"pydesExperiment": "data set", "pydesRecord": "result of pydes"}
_QUIET_NAN = np.uint64(1 << 51)


@dataclass(frozen=True, slots=True)
class Value:
    """An R object. An S4 object's slots are its attributes. A formula is its text, with the class
    "formula". Other code has a type, but no data.

    Attributes
    ----------
    type
        As R's ``typeof`` names it.
    data
        A flat array (NA is `NA_INTEGER`, or a NaN), a list of text (NA is None), or a list of values.
    """

    type: str
    data: Any = ()
    attributes: Mapping[str, "Value"] = field(default_factory=dict)

    def __getitem__(self, name: str) -> "Value":
        """The attribute or slot of that name, or NULL."""
        return self.attributes.get(name, NULL)

    def __len__(self) -> int:
        return len(self.data)

    @property
    def classes(self) -> list[str]:
        return list(self["class"].data)

    @property
    def description(self) -> str:
        """What messages call it."""
        return _OWN_CLASSES.get(self.classes[0], self.classes[0]) if self.classes else self.type

    def has(self, *names: str) -> bool:
        return self.attributes.keys() >= set(names)

    def items(self) -> list[tuple[str, "Value"]]:
        """The elements of a list, with "" where one has no name."""
        if self.has("listData"):  # SimpleList and DataFrame
            return self["listData"].items()
        if self.type != "list":
            return []
        names = self["names"].data or [""] * len(self)
        return [(name or "", element) for name, element in zip(names, self.data, strict=True)]

    def element(self, name: str) -> "Value":
        return dict(self.items()).get(name, NULL)

    def having(self, attributes: Mapping[str, "Value"]) -> "Value":
        return Value(self.type, self.data, {**self.attributes, **attributes})


NULL = Value("NULL")


def numbers(type: str, data: Any) -> Value:
    """A vector that takes ownership of `data`, if that is an array of R's own type."""
    flat = np.asarray(data, NUMBER_TYPES[type]).ravel()
    if type == "double" and (missing := np.isnan(flat)).any():
        # R's NA is a signalling NaN, on which NumPy warns. Its quiet form is still NA to R.
        flat = flat.copy()
        flat.view(np.uint64)[missing] |= _QUIET_NAN
    return Value(type, flat)


def text(strings: Iterable[str | None]) -> Value:
    return Value("character", list(strings))


def named_list(items: Iterable[tuple[str, Value]]) -> Value:
    pairs = list(items)
    return Value("list", [value for _, value in pairs], {"names": text(name for name, _ in pairs)})
