"""A record as the R package keeps it in a result object: from R itself, through rpy2, or in an .rds file."""

import io
import json

import numpy as np
import pandas as pd

from pydes.errors import InputError, listing
from pydes.r.columns import to_column
from pydes.r.convert import RSource, converted
from pydes.r.replies import reply
from pydes.r.values import Value, named_list, text
from pydes.store.record import FORMAT_VERSION, Record
from pydes.store.versions import read_stored

_CLASS = "pydesRecord"


def to_r(record: Record) -> Value:
    """R reads the tables. The arrays and details it only keeps, so they return exactly."""
    parts = {
        "kind": record.kind,
        "formatVersion": FORMAT_VERSION,
        "tables": record.tables,
        "arrays": named_list((name, _saved(array)) for name, array in record.arrays.items()),
        "details": json.dumps(record.details),
    }
    return reply(parts).having({"class": text([_CLASS])})


def is_record(value: Value) -> bool:
    return _CLASS in value.classes


def from_r(value: Value) -> Record:
    return read_stored(value.element("formatVersion").data[0], lambda: _record(value), "This R result")


def read_r_result(source: RSource, key: str) -> Record:
    """The record of a result that R made. Of a named list of results, that of the element `key`."""

    def read(value: Value) -> Record:
        if is_record(value["record"]):
            return from_r(value["record"])
        listed = {name: it["record"] for name, it in value.items() if is_record(it["record"])}
        if not listed:
            raise InputError(f"An R {value.description} is not a result of pydes.")
        if key not in listed:
            raise InputError(f"This is a list of the results {listing(listed, 10)}. Choose one as the key.")
        return from_r(listed[key])

    return converted(source, read)


def _record(value: Value) -> Record:
    return Record(
        value.element("kind").data[0],
        {name: _table(table) for name, table in value.element("tables").items()},
        {
            name: np.load(io.BytesIO(raw.data), allow_pickle=False)
            for name, raw in value.element("arrays").items()
        },
        json.loads(value.element("details").data[0]),
    )


def _saved(array: np.ndarray) -> Value:
    stream = io.BytesIO()
    np.save(stream, array, allow_pickle=False)
    return Value("raw", stream.getbuffer())


def _table(table: Value) -> pd.DataFrame:
    columns = {name: to_column(column) for name, column in table.items()}
    index_name, columns_name = table["axes"].data
    frame = pd.DataFrame(columns, pd.Index(table["rows"].data, dtype=str, name=index_name))
    frame.columns.name = columns_name
    return frame.astype(dict.fromkeys(frame.columns[frame.dtypes == np.int32], np.int64))
