"""Replaces the files of a folder all at once, as far as a reader can tell, even if the process is killed.

The new files are written to a hidden folder inside it. Once they are all there, a subfolder is made for the
earlier files: from then on the new ones count, wherever each of them is. The manifest moves in last.
"""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

MANIFEST = "run.json"
_HIDDEN, _EARLIER, _OBSOLETE = ".pydes-", "earlier", "obsolete"


@contextmanager
def locked(folder: Path, *, to_write: bool) -> Iterator[None]:
    """Wait for the folder's writer, and to write, for its readers too. The lock dies with its process."""
    with ExitStack() as release:
        with suppress(ImportError, OSError):  # Windows and some network drives cannot lock a folder
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            release.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX if to_write else fcntl.LOCK_SH)
        yield


@contextmanager
def replacing(folder: Path, earlier: Collection[str]) -> Iterator[Path]:
    """Yield a place for new files, which then replace the `earlier` ones. An error leaves these whole."""
    _clear_up(folder)
    scratch = Path(tempfile.mkdtemp(prefix=_HIDDEN, dir=folder))
    try:
        yield scratch
        _swap_in(scratch, folder, earlier)
    finally:
        if scratch not in _unfinished(folder):  # else the exchange could not even be undone
            _remove(scratch)


def located(folder: Path, name: str) -> Path:
    """Where the folder's file is: in place, unless a writer was killed before it had moved it there."""
    waiting = (scratch / name for scratch in _unfinished(folder))
    return next(filter(Path.exists, waiting), folder / name)


def _unfinished(folder: Path) -> list[Path]:
    return [
        path.parent for path in folder.glob(f"{_HIDDEN}*/{_EARLIER}") if path.with_name(MANIFEST).exists()
    ]


def _clear_up(folder: Path) -> None:
    """Finish the exchange that a killed writer began, and remove whatever else it left."""
    for scratch in _unfinished(folder):
        for marker in scratch.glob(f"{_OBSOLETE}/*"):
            (folder / marker.name).unlink(missing_ok=True)
        for name in _new_files(scratch):
            (scratch / name).replace(folder / name)
    for scratch in folder.glob(f"{_HIDDEN}*"):
        _remove(scratch)


def _remove(scratch: Path) -> None:
    """The manifest first, so that what is left never counts as the new result."""
    if scratch.is_dir() and not scratch.is_symlink():
        (scratch / MANIFEST).unlink(missing_ok=True)
        shutil.rmtree(scratch, ignore_errors=True)


def _new_files(scratch: Path) -> list[str]:
    return sorted(
        (path.name for path in scratch.iterdir() if path.is_file()), key=lambda it: (it == MANIFEST, it)
    )


def _swap_in(scratch: Path, folder: Path, earlier: Collection[str]) -> None:
    aside, new = scratch / _EARLIER, _new_files(scratch)
    for name in set(earlier) - set(new):
        (scratch / _OBSOLETE / name).mkdir(parents=True)
    moves = [(folder / name, aside / name) for name in earlier if (folder / name).exists()]
    moves += [(scratch / name, folder / name) for name in new]
    with ExitStack() as undo:
        aside.mkdir()
        undo.callback(aside.rmdir)
        for source, target in moves:
            undo.callback(_move_back, source, target)
            source.replace(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not source.exists():
        target.replace(source)
