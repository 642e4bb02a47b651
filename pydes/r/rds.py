"""Reads an .rds or .RData file as data, without R.

``readRDS`` would not be safe: before R 4.4 it hands back promises that run on first use, and in any version a
file can hold active bindings and functions, and can name packages to load.
"""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from rdata import parser
from rdata.parser import CharFlags, RObject, RObjectInfo
from rdata.parser import RObjectType as Type
from xopen import xopen

from pydes.errors import InputError, listing, require_choice
from pydes.limits import LIMITS, require_within
from pydes.r.parser import FORMATS, parse
from pydes.r.values import ENVIRONMENT_SLOTS, NA_INTEGER, NULL, Value, named_list, numbers, text

Converted = TypeVar("Converted")

_NUMBERS = {Type.LGL: "logical", Type.INT: "integer", Type.REAL: "double"}
_OWN_BINDINGS = (".self", ".refClassDef")  # of a reference class: the first leads round in a circle
_SYNTACTIC = re.compile(r"(?![\d_])[\w.]+")


def read_converted(path: Path, converter: Callable[[Value], Converted]) -> Converted:
    """Read and convert in one step, since nothing has checked that the file's object is well formed."""
    file, _, chosen = (path, "", "") if path.exists() else str(path).partition("#")
    choice = ""
    try:
        parsed = parse(_content(Path(file)), _COMPACT_FORMS)
        reader = _Reader(parsed.extra.encoding)
        if not (objects := reader.workspace(parsed.object)):
            return converter(reader.read(parsed.object))
        if chosen:
            require_choice("The object", chosen, objects)
            return converter(objects[chosen])
        # Functions and plain vectors are what any session leaves behind.
        data = {name: own for name, own in objects.items() if own.type in ("list", "S4") or own.has("dim")}
        if len(data := data or objects) == 1:
            return converter(*data.values())
        choice = f" It holds {listing(data)}. Name one, as in '{path}#{next(iter(data))}'."
        return converter(named_list(data.items()))
    except InputError as error:
        raise InputError(f"{path}: {error}{choice}") from error
    except FileNotFoundError as error:
        raise InputError(f"{path} does not exist.") from error
    except Exception as error:
        raise InputError(
            f"{path} is damaged, or holds an object that only R can read ({type(error).__name__}: {error}). "
            "readRDS() can run code from a file: only if you trust this one, open it so and pass the object."
        ) from error


def _content(path: Path) -> bytes:
    with xopen(path, "rb", threads=0) as file:
        content = bytearray(file.read(2))
        if content == b"RD":  # as in "RDX3", the line with which save() starts
            content = bytearray(file.read(5)[3:])
        if bytes(content) not in FORMATS:
            raise InputError("This is not a file of R's. In R, write it with saveRDS() or save().")
        while len(content) <= LIMITS["bytes"] and (block := file.read(2**24)):
            content += block
    require_within("bytes", len(content), "Its content")
    return bytes(content)


class _Reader:
    def __init__(self, native_encoding: str | None) -> None:
        self.encoding = "cp1252" if native_encoding in ("CP1252", "ISO-8859-1") else "utf-8"

    def read(self, node: RObject, slot: str = "") -> Value:
        node = node.referenced_object or node
        type = node.info.type
        if type in _NUMBERS:
            values = (
                node.value if type is Type.REAL else np.ma.filled(node.value.astype(np.int32), NA_INTEGER)
            )
            value = numbers(_NUMBERS[type], values)
        elif type is Type.STR:
            value = text(map(self._string, node.value))
        elif type is Type.CHAR:
            value = Value("raw", node.value)
        elif type is Type.LANG:
            value = text([self._spelled(node)]) if self._is_formula(node) else Value("language")
        elif type is Type.VEC:
            value = Value("list", [self.read(element) for element in node.value])
        elif type is Type.S4:
            value = Value("S4")
        elif type is Type.ENV and slot in ENVIRONMENT_SLOTS:
            return self._bindings(node)
        elif type is Type.NILVALUE or (type is Type.SYM and slot):  # a NULL slot is stored as a symbol
            return NULL
        else:
            return Value({Type.CLO: "function", Type.PROM: "promise"}.get(type, type.name.lower()))
        return value.having({name: self.read(part, name) for name, part in self._pairs(node.attributes)})

    def workspace(self, node: RObject) -> dict[str, Value]:
        return {name: self.read(part) for name, part in self._pairs(node)}

    def _bindings(self, environment: RObject) -> Value:
        chains = [environment.value.frame, *(environment.value.hash_table.value or ())]
        bound = (pair for chain in chains for pair in self._pairs(chain))
        return named_list((name, self.read(part)) for name, part in bound if name not in _OWN_BINDINGS)

    def _is_formula(self, call: RObject) -> bool:
        return any(
            name == "class" and "formula" in self.read(it).data for name, it in self._pairs(call.attributes)
        )

    def _spelled(self, node: RObject) -> str:
        """A formula, or a part of one, as R's ``deparse`` writes it."""
        node = node.referenced_object or node
        if node.info.type is Type.SYM:
            name = self._string(node.value) or ""
            return name if _SYNTACTIC.fullmatch(name) else f"`{name}`"
        if node.info.type is not Type.LANG:
            constants = (it if isinstance(it, str) else float(it) for it in self.read(node).data)
            return ", ".join(json.dumps(it, ensure_ascii=False).removesuffix(".0") for it in constants)
        head, cell = node.value
        function, arguments = self._spelled(head), []
        while cell.info.type is Type.LIST:
            label = "" if cell.tag is None else f"{self._spelled(cell.tag)} = "
            argument, cell = cell.value
            arguments.append(label + self._spelled(argument))
        operator = function.strip("`")
        if operator in (function, "("):
            return f"{operator.strip('(')}({', '.join(arguments)})"
        if len(arguments) == 1:
            return operator + arguments[0]
        return (operator if operator in (":", "::", "^", "/", "$") else f" {operator} ").join(arguments)

    def _pairs(self, pairlist: RObject | None) -> Iterator[tuple[str, RObject]]:
        while pairlist is not None and pairlist.info.type is Type.LIST and pairlist.tag is not None:
            symbol = pairlist.tag.referenced_object or pairlist.tag
            element, pairlist = pairlist.value
            yield self._string(symbol.value) or "", element

    def _string(self, node: RObject) -> str | None:
        if node.value is None:
            return None
        flags = node.info.gp
        encoding = (
            "cp1252" if flags & CharFlags.LATIN1 else "utf-8" if flags & CharFlags.UTF8 else self.encoding
        )
        return str(node.value, encoding, "backslashreplace")


def _plain(type: Type) -> RObjectInfo:
    return RObjectInfo(type, object=False, attributes=False, tag=False, gp=0, reference=0)


def _sequence(type: Type) -> Callable[[RObject], tuple[RObjectInfo, Any]]:
    def expand(state: RObject) -> tuple[RObjectInfo, Any]:
        count, start, step = state.value
        require_within("lines", count, "A vector in it")
        return _plain(type), start + step * np.arange(count)

    return expand


def _deferred_text(state: RObject) -> tuple[RObjectInfo, Any]:
    """The result of ``as.character`` on numbers. rdata's version spells the integer 100000 as 1e+05."""
    source = state.value[0].value.tolist()
    spelled = [None if number is None or number != number else b"%.15g" % number for number in source]
    return _plain(Type.STR), [RObject(_plain(Type.CHAR), string, None) for string in spelled]


_COMPACT_FORMS = {
    **parser.DEFAULT_ALTREP_MAP,
    b"compact_intseq": _sequence(Type.INT),
    b"compact_realseq": _sequence(Type.REAL),
    b"deferred_string": _deferred_text,
    b"wrap_list": parser.DEFAULT_ALTREP_MAP[b"wrap_real"],
}
