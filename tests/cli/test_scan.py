import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import pydes

SCAN = (
    "scan data.tsv --samples samples.tsv --contrast tissue tumor normal --pair patient --splits 3 --out out"
)


def ranking(**options):
    contrast = ("tissue", "tumor", "normal")
    return pydes.scan("data.tsv", contrast, samples="samples.tsv", pair="patient", splits=3, **options)


def test_markers_come_from_a_list_or_a_file(shell):
    Path("markers.txt").write_bytes(b"\xef\xbb\xbfG1\r\nG500\r\n")
    for markers in ("G1,G500", "markers.txt"):
        shell(f"{SCAN} --markers {markers} --background 5")
        pd.testing.assert_frame_equal(pydes.load("out"), ranking(markers=["G1", "G500"], background=5))
    assert not Path("out.checkpoint").exists()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupted_scan_exits_cleanly_and_resumes(shell, stop, status):
    shell(f"{SCAN} --markers G1 --background 0")
    earlier, checkpoint = Path("out/markers.tsv").read_text(), Path("out.checkpoint")
    command = [sys.executable, "-m", "pydes", *SCAN.split(), "--n-jobs", "1"]
    # A test run in the background inherits "ignore Ctrl-C".
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=restore) as process:
        while process.poll() is None and not (checkpoint.exists() and checkpoint.read_text().count("\n") > 5):
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert Path("out/markers.tsv").read_text() == earlier
    assert checkpoint.exists()
    if stop == signal.SIGINT:
        shell(SCAN)
        pd.testing.assert_frame_equal(pydes.load("out"), ranking())


def test_a_scheduler_gives_the_same_ranking(shell):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        shell(f"{SCAN} --markers G1,G500 --background 5 --scheduler {cluster.scheduler_address}")
        assert cluster.scheduler.n_tasks > 0
    pd.testing.assert_frame_equal(pydes.load("out"), ranking(markers=["G1", "G500"], background=5))
