import subprocess
import sys

SWALLOWS_THE_FIRST = """
import signal, time
from pydes.cli.stopping import stoppable

with stoppable():
    try:
        signal.raise_signal(signal.SIGTERM)
    except KeyboardInterrupt:
        print("swallowed")
    try:
        for _ in range(600):
            time.sleep(0.05)
        print("went on")
    finally:
        time.sleep(0.7)
        print("tidied up")
"""


def test_a_swallowed_signal_is_repeated_but_spares_the_tidying_up():
    finished = subprocess.run(
        [sys.executable, "-c", SWALLOWS_THE_FIRST], capture_output=True, text=True, check=False
    )
    assert finished.stdout == "swallowed\ntidied up\n"
    assert (finished.returncode, finished.stderr) == (143, "Interrupted.\n")
