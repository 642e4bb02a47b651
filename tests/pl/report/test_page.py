import numpy as np
import pytest

import pydes
from pydes.pl.report import render
from pydes.pl.report.packing import Rounded

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")


@pytest.mark.parametrize("case", ["awkward", "sized"])
def test_a_result_gives_the_same_report_after_writing_and_loading(case, request, tmp_path):
    result = request.getfixturevalue(case)
    folder = result.write(tmp_path / "result")
    written = (folder / "report.html").read_text(encoding="utf-8")
    assert len({written, render(result), render(pydes.load(folder))}) == 1


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_numbers_round_as_they_print_even_halfway(decimals):
    values = np.r_[
        np.arange(-3000, 3000) / 10 ** (decimals + 1), np.random.default_rng(0).normal(0, 50, 1000)
    ]
    units = Rounded(values, decimals).parts()["units"]
    assert units.tolist() == [int(f"{value:.{decimals}f}".replace(".", "")) for value in values]


def test_a_large_result_gives_a_report_that_can_be_emailed():
    simulated = pydes.simulate.expression(n_genes=20_000, n_studies=7, n_donors=3)
    scores = pydes.score(simulated.data, ("group", "test", "reference"), study="study", pair="donor")
    rng, genes = np.random.default_rng(0), scores.z.index.to_numpy()
    sets = {f"{'REACTOME_A_LONG_NAME_' * 3}{n}": rng.choice(genes, 100, False) for n in range(3000)}
    assert len(render(pydes.enrich(scores, sets)).encode()) < 3_000_000
