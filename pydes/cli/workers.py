"""Connects to the Dask cluster that ``--scheduler`` names."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from pydes.errors import InputError

_PATIENCE_SECONDS = 10


def executor_at(scheduler: str | None) -> AbstractContextManager[Any]:
    """A Dask client for an address or a scheduler file. With neither it gives None, which means threads."""
    if scheduler is None:
        return nullcontext()
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'dask[distributed]'") from None
    where = "scheduler_file" if Path(scheduler).is_file() else "address"
    try:
        return Client(**{where: scheduler}, timeout=_PATIENCE_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
