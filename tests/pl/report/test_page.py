import re
from dataclasses import replace

import numpy as np
import pytest

import pydes
from pydes.pl.report import render


def test_a_result_gives_the_same_report_after_writing_and_loading(awkward, tmp_path):
    folder = awkward.write(tmp_path / "result")
    written = (folder / "report.html").read_text(encoding="utf-8")
    assert written == render(awkward) == render(pydes.load(folder))


@pytest.mark.parametrize("case", ["found", "nothing", "awkward", "crowded"])
def test_no_missing_number_reaches_the_page(case, request):
    assert re.findall(r"\b(?:nan|inf|None)\b", render(request.getfixturevalue(case))) == []


@pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
@pytest.mark.parametrize(("n_studies", "n_sets"), [(20, 4100), (150, 100)])
def test_a_large_result_gives_a_small_report_that_says_what_it_left_out(n_studies, n_sets):
    z = pydes.simulate.z_scores(n_studies=n_studies, n_genes=400, n_sets=10).data
    rng = np.random.default_rng(0)
    sets = {f"{'REACTOME_A_LONG_NAME_' * 3}{n}": rng.choice(z.index[:200], 40, False) for n in range(n_sets)}
    result = pydes.enrich(z, sets)
    page = render(replace(result, sets=result.sets.assign(qvalue=0.01)))
    assert len(page.encode()) < 2_000_000
    assert ("sets.tsv has all 4,100" if n_sets > 4000 else "60 studies, doubtful ones first") in page
