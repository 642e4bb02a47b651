from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pandas as pd

from pydes.caching import cached_by_identity, cached_property


def test_two_instances_work_out_a_property_at_the_same_time_and_once():
    both = Barrier(2, timeout=30)

    class Meeting:
        @cached_property
        def place(self):
            return both.wait()

    meetings = Meeting(), Meeting()
    with ThreadPoolExecutor(2) as threads:
        places = list(threads.map(lambda meeting: meeting.place, meetings))
    assert sorted(places) == [0, 1]
    assert [meeting.place for meeting in meetings] == places


def test_only_the_same_index_with_the_same_options_is_remembered():
    suffixed = cached_by_identity(lambda genes, suffix: genes + suffix)
    genes = pd.Index(["A", "B"])
    assert suffixed(genes, "1") is suffixed(genes, "1")
    assert list(suffixed(genes, "2")) == ["A2", "B2"]
    assert list(suffixed(pd.Index(["C"]), "1")) == ["C1"]
