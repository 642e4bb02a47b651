"""How long the command takes to answer, and what the first run after installing costs."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, against, output_of, seconds

PYDES = Path(sys.executable).with_name("pydes")


def run() -> Iterator[Figure]:
    ours = seconds(lambda: output_of(PYDES, "--help"), repeats=10)
    peer = seconds(lambda: output_of(sys.executable, "-c", "import pandas"), repeats=10)
    detail = against(ours, peer)
    yield Figure(
        "`pydes --help`", "time over that of importing pandas", ours / peer, at_most=1, detail=detail
    )

    with tempfile.TemporaryDirectory() as folder:
        first = seconds(lambda: _example(folder), repeats=1)
        later = seconds(lambda: _example(folder))
    detail = f"{first:.1f} s, then {later:.1f} s"
    yield Figure(
        "the first `pydes example`", "seconds more than later runs", first - later, at_most=20, detail=detail
    )


def _example(folder: str) -> None:
    """Run the example with its compiled kernels and matplotlib's font list kept in `folder`."""
    settings = os.environ | {"NUMBA_CACHE_DIR": folder, "MPLCONFIGDIR": folder}
    subprocess.run([PYDES, "example"], cwd=folder, env=settings, capture_output=True, check=True)
