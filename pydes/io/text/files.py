"""From a path to lines of text: compression and encodings."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TypeGuard

import numpy as np

from pydes.errors import InputError
from pydes.limits import require_within

R_FILES = (".rds", ".rda", ".rdata")
_COMPRESSED = (".gz", ".bgz", ".bz2", ".xz", ".zst")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHEET_OF_WORKBOOK = re.compile(r"(.+?\.(?:xls[xmb]?|ods|rda|rdata))#(.+)", re.IGNORECASE)
_ROOM_FOR_HEADERS = 1000


def is_path(value: object) -> TypeGuard[str | PathLike[str]]:
    return isinstance(value, str | PathLike)


def existing(path: str | PathLike[str]) -> Path:
    with reading(path):
        if not str(path) or not split_sheet(Path(path).expanduser())[0].exists():
            raise InputError(f"There is no file {str(path)!r}. Check the name and the working folder.")
    return Path(path).expanduser()


def split_sheet(path: Path) -> tuple[Path, str]:
    """The file and the sheet of "book.xlsx#Counts", or an R workspace and its object."""
    named = _SHEET_OF_WORKBOOK.fullmatch(str(path))
    return (Path(named[1]), named[2]) if named and not path.exists() else (path, "")


def suffix(path: Path) -> str:
    """The lower-case extension that tells the format: ".gct" for a.GCT.gz, and for a browser's a.gct.txt."""
    found = [part for part in map(str.lower, split_sheet(path)[0].suffixes) if part not in _COMPRESSED] or [
        ""
    ]
    return found[-2] if found[-2:-1] in ([".gct"], [".cls"], [".gmt"], [".gmx"]) else found[-1]


def stem(path: Path) -> str:
    """The file's name without its extensions, or the sheet's, as the name of a study."""
    return split_sheet(path)[1] or Path(path.stem if path.suffix.lower() in _COMPRESSED else path.name).stem


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Turn whatever a library raises on a damaged file, which is of no fixed type, into a refusal."""
    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"There is not enough memory to read {source}. Keep only what is needed.") from error
    except Exception as error:
        cause = str(getattr(error, "strerror", None) or error).strip().rstrip(".")
        raise InputError(f"Could not read {source}: {cause}. Check the file, or export it again.") from error


def is_workbook(path: Path) -> bool:
    """By content, since many a text table is named .xls."""
    path, _ = split_sheet(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if not path.is_file():
        raise InputError(f"{path} is a pipe or a device, which can be read only once. Save it to a file.")
    with reading(path), path.open("rb") as file:
        return file.read(4) in _WORKBOOK_SIGNATURES


def read_lines(path: Path, line_limit: str = "lines") -> list[str]:
    """The lines of a text file. `line_limit` says what a line counts as."""
    import chardet

    if is_workbook(path):
        raise InputError(f"{path} is a workbook, but this kind of file must be plain text. Save it so.")
    with reading(path):
        data = _decompressed(path, line_limit)
    guess = chardet.detect(data, max_bytes=max(len(data), 1), include_encodings=_ENCODINGS)
    text = data.decode(guess["encoding"] or "utf-8", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not plain text: it has NUL bytes. Save it as CSV, TSV or xlsx.")
    if not text or text.isspace():
        raise InputError(f"{path} is empty. Export or download it again.")
    return (re.sub(r"\r{1,2}\n|\r", "\n", text) if "\r" in text else text).split("\n")


def _decompressed(path: Path, line_limit: str) -> bytes:
    """Measure first, holding nothing, so that a file past the limits costs no memory."""
    from xopen import xopen

    require_within("bytes", path.stat().st_size, str(path))
    size, marks = 0, dict.fromkeys(b"\n\r\t,; ", 0)
    with xopen(path, "rb", threads=0) as file:
        while block := file.read(1 << 18):
            size, codes = size + len(block), np.frombuffer(block, np.uint8)
            marks = {mark: count + int(np.count_nonzero(codes == mark)) for mark, count in marks.items()}
            line_feeds, returns, *separators = marks.values()
            lines = max(line_feeds, returns)
            require_within("bytes", size, f"{path}, decompressed,")
            require_within("values", max(separators), str(path))
            require_within(line_limit, lines - _ROOM_FOR_HEADERS, str(path))
            require_within("bytes a line", size // (lines + 1), str(path))
    with xopen(path, "rb", threads=0) as file:
        return file.read(size)
