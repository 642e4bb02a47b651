import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pydes
from pydes import InputError, PydesWarning, tails
from pydes.checks.opposition import require_unopposed
from pydes.checks.studies import agreement

NO_DESIGN = pd.DataFrame()


@pytest.fixture(scope="module")
def simulated():
    return pydes.simulate.z_scores(n_genes=6000, concordant_share=0.25, discordant_share=0, n_enriched=0)


def doubts(z):
    z = z.rename(index=str, columns=str)
    return pydes.enrich(z, {"any": z.index[:20]}, independent=True).studies["doubt"]


def test_agreement_is_the_correlation_over_shared_genes(simulated):
    z = simulated.data.mask(np.random.default_rng(0).random(simulated.data.shape) < 0.3)
    np.testing.assert_allclose(agreement(z), z.corr())


def test_sound_studies_raise_no_doubt(simulated):
    assert not any(doubts(simulated.data))


@pytest.mark.parametrize(
    ("change", "doubt"),
    [
        (lambda z: -z, "anti-correlated with every other study.*A real reversal looks the same"),
        (lambda z: z.to_numpy()[::-1], "does not agree"),
        (lambda z: z / 3, "null is too narrow"),
    ],
)
def test_a_doubtful_study_leads_the_notes(simulated, change, doubt):
    z = simulated.data.assign(study_3=change(simulated.data["study_3"]))
    with pytest.warns(PydesWarning, match=f"study_3: .*{doubt}"):
        result = pydes.enrich(z, simulated.gene_sets)
    assert result.notes.loc[0, ["action", "study"]].tolist() == ["warning", "study_3"]
    assert result.studies.query("doubt != ''").index.tolist() == ["study_3"]


def test_noise_that_opposes_a_study_is_not_called_a_reversed_contrast(simulated):
    real = simulated.data["study_1"]
    noise = -0.4 * real / real.std() + 0.9 * np.random.default_rng(0).standard_normal(len(real))
    assert not any(doubts(pd.DataFrame({"real": real, "noise": noise})))


@pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
def test_random_groups_of_a_real_cohort_are_seldom_called_anti_correlated(shared_data):
    values = pd.read_csv(shared_data / "null/all_bcell/expression.tsv.gz", sep="\t", index_col=0).to_numpy()
    rng, said = np.random.default_rng(0), 0
    for _ in range(40):
        samples = values[:, rng.permutation(values.shape[1])[:24]].reshape(len(values), 2, 2, 6)
        t = stats.ttest_ind(samples[:, :, 0], samples[:, :, 1], axis=2).statistic
        said += doubts(pd.DataFrame(tails.t_to_z(t, 10))).str.contains("anti-correlated").any()
    assert said <= 2


def test_z_scores_cut_to_the_genes_significant_anywhere_are_named(simulated):
    with pytest.warns(PydesWarning, match="significant in any"):
        doubts(simulated.data[(simulated.data.abs() > 2.5).any(axis="columns")])


def test_a_doubt_raised_on_reading_is_not_raised_again(simulated):
    with pytest.warns(PydesWarning, match="too narrow"):
        scores = pydes.read_results(simulated.data.assign(study_3=lambda z: z["study_3"] / 3), columns="z")
    result = pydes.enrich(scores, simulated.gene_sets)
    assert "too narrow" in result.studies.loc["study_3", "doubt"]
    assert result.notes["message"].str.contains("too narrow").sum() == 1


@pytest.mark.parametrize(("n_groups", "n_given"), [(2, 2), (3, 3), (4, 3), (8, 8), (20, 20)])
@pytest.mark.parametrize("spread", [2.5, 4])
def test_groups_against_the_rest_are_refused(n_groups, n_given, spread):
    means = np.random.default_rng(0).normal(0, spread, (3000, n_groups))
    z = pd.DataFrame(means - means.mean(axis=1, keepdims=True)).iloc[:, :n_given].add_prefix("type")
    with pytest.raises(InputError, match=r"discordant by construction.*independent=True"):
        require_unopposed(z, NO_DESIGN)


def test_groups_against_the_rest_are_refused_though_they_form_two_families():
    rng = np.random.default_rng(0)
    means = rng.normal(0, 4, (3000, 1)) * [1, 1, -1, -1, -1] + rng.standard_normal((3000, 5))
    with pytest.raises(InputError, match="cancel each other out"):
        require_unopposed(pd.DataFrame(means - means.mean(axis=1, keepdims=True)), NO_DESIGN)


@pytest.mark.parametrize("n_studies", [3, 4, 20])
def test_effects_that_sum_to_zero_pass_if_the_noise_does_not(n_studies):
    rng = np.random.default_rng(0)
    effects = rng.normal(0, 8, (3000, n_studies)) * (rng.random((3000, 1)) < 0.3)
    z = effects - effects.mean(axis=1, keepdims=True) + rng.standard_normal(effects.shape)
    require_unopposed(pd.DataFrame(z), NO_DESIGN)


@pytest.mark.parametrize("signs", [(1, -1), (1, 1, -1), (1, 1, -1, -1), (1, -1, 0), (1, 1, 1, -1, -1, -1, 0)])
@pytest.mark.parametrize("strength", [0.5, 2, 8])
def test_a_reversal_of_any_strength_passes_under_any_name(signs, strength):
    rng = np.random.default_rng(0)
    z = rng.normal(0, strength, (3000, 1)) * signs + rng.standard_normal((3000, len(signs)))
    assert require_unopposed(pd.DataFrame(z).add_suffix("_exercise_vs_rest"), NO_DESIGN) is None


@pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
def test_public_tables_that_oppose_by_construction_are_refused_and_a_real_reversal_is_not(shared_data):
    ranked = pydes.read_results(sorted(shared_data.glob("userfiles/*.rnk.gz")), columns="signed_log10p")
    chained = pydes.read_results(sorted(shared_data.glob("multistudy/mitch/*HG*.tsv.gz")))
    for scores in (ranked, chained):
        with pytest.raises(InputError, match="discordant by construction"):
            pydes.enrich(scores, {"any": scores.z.index[:50]})
    real = pydes.read_results(shared_data / "reversals" / "hypoxia_tables")
    require_unopposed(real.z, real.design)


@pytest.mark.filterwarnings("error::pydes.PydesWarning")
def test_contrasts_that_share_a_group_on_opposite_sides_are_not_in_doubt():
    flu = pydes.datasets.influenza()
    contrasts = {"onset": ("hour", 60, 0), "recovery": ("hour", 108, 60)}
    scores = pydes.score(flu[flu.obs["condition"] == "symptomatic"], contrasts, pair="subject")
    studies = pydes.enrich(scores, "hallmark").studies
    assert studies["agreement"].max() < -0.3
    assert set(studies["doubt"]) == {""}


@pytest.mark.parametrize("n_studies", [2, 3, 8, 20])
def test_noise_that_cancels_over_the_studies_is_no_reason_to_refuse(n_studies):
    z = np.random.default_rng(0).standard_normal((3000, n_studies))
    z = pd.DataFrame(z - z.mean(axis=1, keepdims=True)).add_prefix("G", axis="index")
    result = pydes.enrich(z, {"some": z.index[:30]})
    assert not result.beyond_noise.found
