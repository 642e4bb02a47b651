import numpy as np
import pandas as pd
import pytest

import pydes
from pydes import InputError

PATTERNS = {
    "up: A, B; down: C, D": [1, 1, -1, -1],
    "up: C; down: A": [-1, 0, 1, 0],
    "up: A, B, C; down: D": [1, 1, 1, -1],
}
SIZES = [120, 80, 40]


@pytest.fixture(scope="module")
def result():
    rng = np.random.default_rng(0)
    signs = np.repeat([*PATTERNS.values(), [1, 1, 1, 1], [0, 0, 0, 0]], [*SIZES, 200, 1200], axis=0)
    genes = [f"g{number}" for number in range(len(signs))]
    z = pd.DataFrame(rng.normal(signs * rng.uniform(4, 8, (len(signs), 1))), genes, list("ABCD"))
    z.iloc[:10, 1] = np.nan
    return pydes.enrich(z, {"first": genes[:50], "last": genes[-50:]}, independent=True)


def test_each_way_of_disagreeing_is_one_named_module(result):
    patterns = result.patterns()
    assert patterns.summary["pattern"].tolist()[:3] == list(PATTERNS)
    assert patterns.summary["size"].tolist()[:3] == pytest.approx(SIZES, abs=8)
    assert patterns.labels.index.equals(result.genes.index[result.genes["fdr"] <= 0.05])
    members = patterns.gene_sets()["M2"]
    np.testing.assert_allclose(patterns.centers.loc["M2"], result.scores.z.loc[members].mean())


def test_patterns_are_written_and_read_like_any_modules(result, tmp_path):
    patterns = result.patterns(k=2)
    assert repr(pydes.load(patterns.write(tmp_path))) == repr(patterns)
    assert patterns.k == 2


def test_the_options_keep_the_candidates_for_k(result):
    assert result.patterns(k=range(2, 5)).options["k"] == [2, 3, 4]


def test_patterns_cannot_be_tested_on_their_own_scores(result):
    with pytest.raises(InputError, match="same data"):
        pydes.enrich(result.scores, result.patterns())


@pytest.mark.parametrize(("max_fdr", "message"), [(0, "above 0"), ("low", "above 0")])
def test_a_bad_threshold_is_refused(result, max_fdr, message):
    with pytest.raises(InputError, match=message):
        result.patterns(max_fdr=max_fdr)


@pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
def test_with_no_discordant_gene_the_message_says_so():
    z = pd.DataFrame(np.random.default_rng(0).standard_normal((600, 3)), [f"g{it}" for it in range(600)])
    with pytest.raises(InputError, match="there are 0"):
        pydes.enrich(z, {"some": list(z.index[:30])}).patterns()
