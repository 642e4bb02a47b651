"""Result folders: TSV tables for people; for pydes, an exact copy of them, the arrays and run.json."""

import csv
import json
import os
import platform
import shutil
import warnings
import zipfile
import zlib
from collections.abc import Collection, Iterable, Mapping
from importlib.metadata import version
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pydes.errors import InputError, PydesWarning, listing
from pydes.io.genes.translation import gene_symbols
from pydes.store.exact_copy import as_arrays, from_arrays, has_same_rows
from pydes.store.layout import layout_of
from pydes.store.record import FORMAT_VERSION, Record
from pydes.store.row_order import in_written_order
from pydes.store.staging import MANIFEST, located, locked, replacing
from pydes.store.tsv import read_tsv, tsv_bytes
from pydes.store.versions import read_stored
from pydes.version import __version__

_ARRAYS, _TABLES, _SCORES = "arrays.npz", "tables.npz", "scores.tsv"
_OWN_KEYS = ("format_version", "kind", "versions", "files", "tables", "checksums")
_COPYING_SECONDS = 2  # by which the dates of a copied folder's files may differ
_PACKAGES = ("numpy", "scipy", "pandas", "numba", "anndata", "scikit-learn")
_DAMAGE = (OSError, EOFError, ValueError, LookupError, TypeError, csv.Error, zipfile.BadZipFile, zlib.error)


def write_folder(record: Record, folder: str | PathLike[str], documents: Mapping[str, str]) -> Path:
    """Write `record` and the text `documents`, in place of an earlier result there. Other files stay."""
    folder = Path(folder).expanduser()
    names = [
        *(f"{name}.tsv" for name in record.tables),
        _TABLES,
        *[_ARRAYS] * bool(record.arrays),
        *documents,
    ]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder, to_write=True):
            require_replaceable(folder, record.kind, names)
            with replacing(folder, written_files(folder)) as scratch:
                _write_files(record, documents, names, scratch)
                kept = {name: _keep(folder, name, scratch) for name in _edited_files(folder)}
    except OSError as error:
        require_writable(folder)
        raise InputError(f"Could not write to {folder}: {error.strerror or error}.") from error
    for name, copy in kept.items():
        message = f"{name} in {folder} changed after pydes wrote it, and is kept as {copy}."
        warnings.warn(message, PydesWarning, stacklevel=2)
    return folder


def _edited_files(folder: Path) -> list[str]:
    """Going by their checksums. Earlier formats lack some, and there a file's date has to tell."""
    manifest = _manifest(folder)
    checksums = {f"{name}.tsv": layout.get("crc32") for name, layout in manifest.get("tables", {}).items()}
    checksums |= manifest.get("checksums", {})

    def is_edited(path: Path) -> bool:
        if checksums.get(path.name) is None:
            return path.stat().st_mtime > located(folder, MANIFEST).stat().st_mtime + _COPYING_SECONDS
        return zlib.crc32(path.read_bytes()) != checksums[path.name]

    for_people = [name for name in written_files(folder) if name not in (MANIFEST, _TABLES, _ARRAYS)]
    return [name for name in for_people if is_edited(located(folder, name))]


def _keep(folder: Path, name: str, scratch: Path) -> str:
    """Copy a file in among the new ones, as sets.edited.tsv, or as sets.edited2.tsv if that is taken."""
    path = Path(name)
    copies = (f"{path.stem}.edited{number if number > 1 else ''}{path.suffix}" for number in count(1))
    copy = next(copy for copy in copies if not os.path.lexists(folder / copy))
    shutil.copy2(located(folder, name), scratch / copy)
    return copy


def require_writable(folder: str | PathLike[str], names: Collection[str] = ()) -> None:
    """Refuse a folder that cannot be written, or in which `names` would replace files that are not ours."""
    folder = Path(folder).expanduser()
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"Cannot write to {folder}: {nearest} is not a folder. Choose another name.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {folder}: no permission. Choose another folder.")
    ours = written_files(folder)
    if foreign := [it for it in (*names, MANIFEST) if it not in ours and os.path.lexists(folder / it)]:
        raise InputError(
            f"{folder} holds {listing(foreign)}, which pydes did not write and will not replace. "
            "Choose another folder."
        )


def require_replaceable(
    folder: str | PathLike[str], kind: str, names: Collection[str], inputs: Iterable[str | PathLike[str]] = ()
) -> None:
    """Refuse a folder in which a result of this kind, made from the files `inputs`, would lose something."""
    folder = Path(folder).expanduser()
    require_writable(folder, names)
    earlier, earlier_kind = written_files(folder), _manifest(folder).get("kind", kind)
    if earlier_kind != kind and not set(earlier) <= {MANIFEST, _TABLES, *names}:
        raise InputError(
            f"{folder} holds a result of another kind ({earlier_kind}), which would be lost. "
            "Choose another folder."
        )
    for path in (Path(it).expanduser() for it in inputs):
        if path.name in earlier and path.parent.resolve() == folder.resolve():
            raise InputError(
                f"{path} belongs to the result in {folder}, which this run would replace. "
                "Choose another folder for the output."
            )


def is_result_folder(folder: str | PathLike[str]) -> bool:
    return bool(_manifest(Path(folder).expanduser()))


def scores_folder(source: str | PathLike[str]) -> Path | None:
    """`source` if it is a result folder; or the folder whose scores.tsv it is, unless that was edited."""
    path = Path(source).expanduser()
    if path.name != _SCORES or not path.is_file():
        return path if is_result_folder(path) else None
    folder = path.parent
    layout = _manifest(folder).get("tables", {}).get("scores")
    if layout is None:
        return None
    with warnings.catch_warnings(action="ignore", category=PydesWarning):
        is_whole = _is_as_written(path, layout, read_folder(folder).tables["scores"])
    return folder if is_whole else None


def read_folder(folder: str | PathLike[str]) -> Record:
    """Read what :func:`write_folder` wrote, in this format or an earlier one."""
    folder = Path(folder).expanduser()
    with locked(folder, to_write=False):
        if not (manifest := _manifest(folder)):
            raise InputError(f"{folder} is not a pydes result: it has no {MANIFEST} that pydes wrote.")
        return read_stored(manifest["format_version"], lambda: _read_files(folder, manifest), str(folder))


def _read_files(folder: Path, manifest: dict[str, Any]) -> Record:
    details = {key: value for key, value in manifest.items() if key not in _OWN_KEYS}
    try:
        layouts = manifest["tables"]
        paths = {name: located(folder, f"{name}.tsv") for name in layouts}
        arrays = _read_arrays(located(folder, _ARRAYS)) if _ARRAYS in manifest["files"] else {}
        if _TABLES not in manifest["files"]:  # format 1
            tables = {name: read_tsv(paths[name], layout) for name, layout in layouts.items()}
            return in_written_order(Record(manifest["kind"], tables, arrays, details))
        copies = _read_arrays(located(folder, _TABLES))
        tables = {name: from_arrays(name, copies, layout) for name, layout in layouts.items()}
    except _DAMAGE as error:
        cause = str(error).rstrip(".")
        raise InputError(f"The result in {folder} is damaged: {cause}. Run the analysis again.") from error
    if edited := [paths[it].name for it in tables if not _is_as_written(paths[it], layouts[it], tables[it])]:
        message = f"{listing(edited)} in {folder} changed after pydes wrote it."
        warnings.warn(f"{message} The result opens as it was written.", PydesWarning, stacklevel=2)
    return Record(manifest["kind"], tables, arrays, details)


def _is_as_written(path: Path, layout: Any, table: pd.DataFrame) -> bool:
    """Or only sorted and saved again."""
    try:
        return zlib.crc32(path.read_bytes()) == layout.get("crc32") or has_same_rows(
            read_tsv(path, layout), table
        )
    except _DAMAGE:
        return False


def _manifest(folder: Path) -> dict[str, Any]:
    """The folder's run.json, or nothing if it is absent or another program's."""
    try:
        manifest = json.loads(located(folder, MANIFEST).read_bytes())
    except (OSError, ValueError):
        return {}
    ours = (
        isinstance(manifest, dict) and "kind" in manifest and isinstance(manifest.get("format_version"), int)
    )
    return manifest if ours else {}


def written_files(folder: Path) -> list[str]:
    """The files of the result in `folder`, if any. An edited manifest cannot name files elsewhere."""
    manifest = _manifest(folder)
    names = [*manifest.get("files", []), MANIFEST] if manifest else []
    return [name for name in names if Path(name).name == name and located(folder, name).is_file()]


def _write_files(record: Record, documents: Mapping[str, str], names: list[str], scratch: Path) -> None:
    layouts, copies = {}, {}
    for name, table in record.tables.items():
        layout, text = layout_of(table), tsv_bytes(_with_symbols(table))
        (scratch / f"{name}.tsv").write_bytes(text)
        layouts[name] = {**layout, "crc32": zlib.crc32(text)}
        copies.update(as_arrays(name, table, layout))
    _write_arrays(scratch / _TABLES, copies)
    if record.arrays:
        _write_arrays(scratch / _ARRAYS, record.arrays)
    versions = {"pydes": __version__, "python": platform.python_version()}
    manifest = {
        "format_version": FORMAT_VERSION,
        "kind": record.kind,
        "versions": versions | {package: version(package) for package in _PACKAGES},
        **record.details,
        "files": names,
        "tables": layouts,
        "checksums": {name: zlib.crc32(document.encode()) for name, document in documents.items()},
    }
    run = json.dumps(manifest, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
    for name, document in {**documents, MANIFEST: run}.items():
        (scratch / name).write_text(document, encoding="utf-8", newline="\n")


def _with_symbols(table: pd.DataFrame) -> pd.DataFrame:
    """For people, after the columns that pydes reads back."""
    symbols = gene_symbols(table.index) if table.index.name == "gene" and "symbol" not in table else None
    return table if symbols is None else table.assign(symbol=symbols.to_numpy())


def _write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    np.savez(path, **arrays)


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return dict(arrays)
