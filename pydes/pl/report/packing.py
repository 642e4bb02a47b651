"""Packs what the report draws into one compressed text. result.js unpacks it."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pydes.pl import labels
from pydes.pl.figures.kinds import Figure, Scale

_EFFORT = 4  # zlib's usual 6 takes twice as long, and saves a few percent
_LARGEST = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Rounded:
    """Numbers, row after row. They are rounded here and once, so the page shows the tables' own digits."""

    values: ArrayLike
    decimals: int

    def parts(self) -> dict[str, object]:
        # The wider type keeps the product exact, so that 1.005 rounds as it prints.
        values = np.asarray(self.values, float).ravel()
        is_known = ~np.isnan(values)
        scaled = np.rint(values[is_known].astype(np.longdouble) * 10**self.decimals).astype(float)
        units = np.full(len(values), -_LARGEST - 1)
        units[is_known] = scaled.clip(-_LARGEST, _LARGEST)
        return {"units": units, "decimals": self.decimals}


@dataclass(frozen=True)
class Texts:
    """Values, row after row, as `write` gives them. NaN is blank."""

    values: ArrayLike
    write: Callable[[Any], str] = str

    def parts(self) -> dict[str, object]:
        positions, distinct = pd.factorize(np.ravel(self.values))
        codes, texts = pd.factorize(np.array([*map(self.write, distinct.tolist()), ""], object))
        return {"codes": codes[positions], "texts": texts.tolist()}


def probabilities(values: ArrayLike) -> Texts:
    return Texts(values, labels.probability)


def pack(contents: object) -> str:
    """Base64 of the compressed bytes: a line of JSON, and then the arrays to which it points."""
    arrays = bytearray()

    def plain(value: object) -> object:
        match value:
            case Rounded() | Texts():
                return value.parts()
            case Figure():
                return _attributes(value) | {"caption": value.caption}
            case Scale():
                return _attributes(value)
            case pd.DataFrame():
                return {
                    "table": [[str(name), _column(column)] for name, column in value.reset_index().items()]
                }
            case pd.Index() | pd.Series() | np.generic():
                return value.tolist()
            case bytes():
                arrays.extend(value)
                return {"bytes": [len(arrays) - len(value), len(value)]}
            case np.ndarray():
                # Like bytes side by side compress better: all the lowest, and then the next.
                start, planes = len(arrays), value.astype("<i4").reshape(-1, 1).view(np.uint8).T
                arrays.extend(planes.tobytes())
                return {"integers": [start, value.size]}
        raise TypeError(f"A {type(value).__name__} cannot be packed.")

    line = json.dumps(contents, separators=(",", ":"), allow_nan=False, default=plain)
    return b64encode(zlib.compress(f"{line}\n".encode() + arrays, _EFFORT)).decode()


def _attributes(description: Figure | Scale) -> dict[str, object]:
    return {field.name: getattr(description, field.name) for field in fields(description)}


def _column(column: pd.Series) -> object:
    """Of a figure's table, whose numbers are drawn and not printed."""
    if column.dtype.kind in "bi":
        return column.to_numpy()
    if column.dtype.kind == "f":
        largest = np.nanmax(column.abs().to_numpy(), initial=1e-9)
        return Rounded(column, max(4 - int(np.floor(np.log10(largest))), 0))
    return Texts(column.to_numpy(object))
