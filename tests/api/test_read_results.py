import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pydes import InputError, PydesWarning, Scores, read_results
from pydes.store.folder import read_folder
from tests.io.results.tables import GENES, assert_z, deseq2, noted, z_scores


@pytest.mark.parametrize(
    ("effect", "pvalue", "adjusted"),
    [
        ("log2FoldChange", "pvalue", "padj"),
        ("logFC", "P.Value", "adj.P.Val"),
        ("logFC", "PValue", "FDR"),
        ("Effect", "P", "q"),
    ],
)
def test_z_comes_from_the_raw_p_and_the_sign_of_the_effect(effect, pvalue, adjusted):
    z = z_scores()
    table = deseq2(z)
    shrunken = table["log2FoldChange"] * 0.1
    scores = read_results(pd.DataFrame({adjusted: table["padj"], pvalue: table["pvalue"], effect: shrunken}))
    assert_z(scores, z)
    np.testing.assert_array_equal(scores.effects.iloc[:, 0], shrunken)
    assert scores.design["z_from"].tolist() == [f"{pvalue}, signed by {effect}"]


@pytest.mark.parametrize("ratio", [lambda x: 2**x, lambda x: np.sign(x) * 2 ** x.abs(), lambda x: x])
def test_a_plain_fold_change_is_put_on_the_log_scale(ratio):
    table = deseq2(z_scores())
    scores = read_results(pd.DataFrame({"Fold change": ratio(table["log2FoldChange"]), "p": table["pvalue"]}))
    np.testing.assert_allclose(scores.effects.iloc[:, 0], table["log2FoldChange"])


@pytest.mark.parametrize(
    ("name", "power", "df"), [("stat", 1, np.inf), ("LR", 2, np.inf), ("t", 1, 40), ("F", 2, 40)]
)
def test_where_p_is_zero_z_comes_from_the_statistic(name, power, df):
    t = z_scores()
    t.iloc[:2] = [-25, 30]
    p = 2 * stats.t.sf(t.abs(), df)
    expected = np.sign(t) * stats.norm.isf(p / 2)
    p[:2] = 0
    assert_z(read_results(pd.DataFrame({"logFC": t / 3, name: t**power, "PValue": p})), expected)


def test_a_zero_p_with_no_statistic_is_capped_and_counted():
    z = z_scores()
    z.iloc[0] = -50
    scores = read_results(deseq2(z).drop(columns="stat"))
    assert z.iloc[1:].abs().max() < -scores.z.iloc[0, 0] < 40
    assert noted(scores, "capped") == 1


def test_missing_results_and_absent_genes_are_not_measured():
    first = deseq2(z_scores(1))
    first.loc["G0", "pvalue"] = np.nan
    scores = read_results({"a": first, "b": deseq2(z_scores(2)).iloc[:500]})
    assert scores.z.isna().sum().to_dict() == scores.effects.isna().sum().to_dict() == {"a": 1, "b": 500}
    assert scores.design["overlap"].tolist() == [499 / 999, 499 / 500]


@pytest.mark.parametrize(("count", "mean", "z"), [(20, 50, 0), (20, 0, np.nan), (80, 50, np.nan)])
def test_no_effect_with_p_of_one_is_zero_unless_unexpressed_or_a_spike(count, mean, z):
    table = deseq2(z_scores())
    table.loc[GENES[:count], ["baseMean", "log2FoldChange", "stat", "pvalue"]] = [mean, 0, 0, 1]
    assert_z(read_results(table), pd.Series(z, GENES[:count]))


def test_probes_merge_by_expression_or_median_and_never_by_size():
    z = z_scores()
    z.iloc[:3] = [9, 0.5, -1]
    table = deseq2(z).rename(index={"G1": "G0", "G2": "G0"})
    table.iloc[:3, 0] = [1, 2, 3]
    assert read_results(table).z.loc["G0"].item() == pytest.approx(-1)
    assert read_results(table.drop(columns="baseMean")).z.loc["G0"].item() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("keep", "cause"),
    [
        ("padj < 0.05", "significant genes"),
        ("pvalue < 0.05", "significant genes"),
        ("pvalue < 0.5", "significant genes"),
        ("abs(log2FoldChange) > 1", "was cut"),
        ("abs(log2FoldChange) > 0.1", "was cut"),
        ("log2FoldChange > 0", "one direction"),
    ],
)
def test_a_cut_table_is_refused(keep, cause):
    with pytest.raises(InputError, match=cause):
        read_results(deseq2(z_scores(spread=2)).query(keep))


@given(
    seed=st.integers(0, 999), spread=st.floats(0.5, 12), size=st.integers(60, 1000), digits=st.integers(2, 8)
)
def test_a_whole_table_is_accepted_however_strong_its_signal(seed, spread, size, digits):
    table = deseq2(z_scores(seed, spread)[:size]).round({"log2FoldChange": digits})
    assert_z(read_results(table), table["stat"][lambda z: z.abs() < 37])


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda it: it.assign(stat=-it["stat"]), {}, "opposite signs"),
        (
            lambda it: it.assign(stat=it["stat"].where(np.arange(1000) % 5 > 0, -it["stat"])),
            {},
            "opposite signs",
        ),
        (lambda it: it.drop(columns="pvalue"), {}, "adjusted p-values"),
        (lambda it: it, {"columns": {"pvalue": "padj"}}, "adjusted p-value"),
        (lambda it: it[["pvalue"]], {}, "direction"),
        (lambda it: it.assign(pvalue=-np.log10(it["pvalue"])), {}, "should hold p-values"),
        (lambda it: it.reset_index(drop=True).reset_index(), {}, "no column of gene identifiers"),
        (lambda it: it[["stat"]], {}, "never guessed"),
        (lambda it: it.drop(columns="pvalue"), {"columns": "z"}, "not all scores"),
        (lambda it: it, {"columns": {"effect": "log2FC"}}, "No table has a column 'log2FC'"),
        (lambda it: it, {"columns": {"p": "pvalue"}}, "key of columns"),
        (lambda it: it, {"flip": ["b"]}, "study in flip"),
    ],
)
def test_a_misleading_table_or_request_is_refused(change, options, cause):
    with pytest.raises(InputError, match=cause):
        read_results({"a": change(deseq2(z_scores()))}, **options)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_same_table_twice_is_refused_even_in_disguise(sign):
    z = z_scores()
    with pytest.raises(InputError, match="a and c are the same table"):
        read_results({"a": deseq2(z), "b": deseq2(z_scores(5)), "c": deseq2(sign * z.round(2))[:100:-1]})


def test_p_values_from_cells_are_refused_if_inflated_and_else_doubted():
    names = {"log2FoldChange": "logfoldchanges", "stat": "scores", "pvalue": "pvals"}
    with pytest.raises(InputError, match=r"inflated.*replicate="):
        read_results(deseq2(z_scores(spread=2)).rename(columns=names))
    with pytest.warns(PydesWarning, match="replicate="):
        assert_z(read_results(deseq2(z_scores(spread=1)).rename(columns=names)), z_scores(spread=1))


@pytest.mark.parametrize("header", [False, ["gene", "rank"]])
def test_a_ranked_list_needs_its_scale(tmp_path, header):
    z = z_scores()
    signed = np.sign(z) * -np.log10(2 * stats.norm.sf(z.abs()))
    signed.reset_index().to_csv(tmp_path / "a.rnk", sep="\t", header=header, index=False)
    with pytest.raises(InputError, match="columns='signed_log10p'"):
        read_results(tmp_path / "a.rnk")
    assert_z(read_results(tmp_path / "a.rnk", columns="signed_log10p"), z)
    assert_z(read_results(tmp_path / "a.rnk", columns={"signed_log10p": "rank"}), z)


def test_a_folder_a_workbook_a_long_and_a_wide_table_give_the_same_studies(tmp_path):
    z = pd.DataFrame({"B": z_scores(1), "T": z_scores(2)})
    tables = {study: deseq2(column) for study, column in z.items()}
    (tmp_path / "README.txt").write_text("Two cell types.")
    tables["B"].to_csv(tmp_path / "B.tsv.gz", sep="\t", index_label=False)
    tables["T"].to_csv(tmp_path / "T.csv", sep=";", decimal=",", index_label="")
    found = [read_results(tmp_path), read_results(z, columns="z")]
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Legend": ["baseMean", "stat"], "": ["mean", "Wald"]}).to_excel(
            book, sheet_name="Legend"
        )
        for study, table in tables.items():
            table.to_excel(book, sheet_name=study)
    found.append(read_results(tmp_path / "book.xlsx"))
    for column in ("cluster", "anything"):
        long = pd.concat(tables, names=[column]).reset_index()
        found.append(read_results(long.set_axis(long["gene"] + long.index.astype(str)).rename_axis(None)))
    for scores in found:
        pd.testing.assert_frame_equal(scores.z, z, atol=1e-8)


def test_labs_meet_on_the_identifiers_that_all_have_or_through_a_map():
    ensembl = pd.Index([f"ENSG{number:011}.2" for number in range(1000)])
    first, second = deseq2(z_scores(1)), deseq2(z_scores(2)).set_axis(ensembl)
    with pytest.raises(InputError, match="id_map="):
        read_results([first, second])
    assert_z(read_results([first, second.assign(symbol=GENES)]), z_scores(2), study=1)
    assert_z(
        read_results([first, second], id_map=dict(zip(ensembl, GENES, strict=True))), z_scores(2), study=1
    )


def test_columns_can_be_named_for_each_study():
    table = pd.concat([deseq2(z_scores(seed)).add_suffix(f"_{seed}") for seed in (1, 2)], axis="columns")
    columns = {
        f"s{seed}": {"effect": f"log2FoldChange_{seed}", "pvalue": f"pvalue_{seed}"} for seed in (1, 2)
    }
    assert_z(read_results({"s1": table, "s2": table}, columns=columns), z_scores(2), study=1)


def test_flip_reverses_one_study_says_so_and_changes_no_input(tmp_path):
    tables = {"a": deseq2(z_scores(1)), "b": deseq2(z_scores(2))}
    scores = Scores.from_record(read_folder(read_results(tables, flip="b").write(tmp_path)))
    assert_z(scores, z_scores(1), study=0)
    assert_z(scores, -z_scores(2), study=1)
    np.testing.assert_array_equal(scores.effects["b"], -tables["b"]["log2FoldChange"])
    np.testing.assert_allclose(scores.expression, np.log2(tables["a"]["baseMean"] + 1))
    assert scores.design["flipped"].tolist() == [False, True]
    pd.testing.assert_frame_equal(tables["b"], deseq2(z_scores(2)))


def test_a_test_of_several_groups_has_no_direction():
    chi_square = pd.Series(np.random.default_rng(0).chisquare(2, len(GENES)), GENES)
    table = deseq2(z_scores()).assign(stat=chi_square, pvalue=stats.chi2.sf(chi_square, 2))
    with pytest.raises(InputError, match="no one direction"):
        read_results(table)


def test_a_likelihood_ratio_that_did_not_converge_gives_the_test_no_sign():
    z = z_scores()
    table = deseq2(z).assign(stat=z**2)
    table.loc["G0", ["stat", "pvalue"]] = [-6, 1]
    table.loc[z.abs() < 0.1, ["stat", "pvalue"]] = [-0.05, 1]
    assert_z(read_results(table), z.mask(z.abs() < 0.1, 0)[1:])


def test_p_values_rounded_to_zero_are_recovered_but_not_from_a_rank_sum():
    z = z_scores(spread=2)
    rounded = deseq2(z).round({"pvalue": 2})
    assert_z(read_results(rounded), z[rounded["pvalue"] == 0])
    assert read_results(rounded.assign(stat=5000 + 100 * z)).z.abs().max().item() < 3


def test_studies_named_like_statistics_are_still_studies():
    z = pd.DataFrame({name: z_scores(seed) for seed, name in enumerate("BPTZ")})
    pd.testing.assert_frame_equal(read_results(z, columns="z").z, z)


def test_row_numbers_left_by_filtering_do_not_name_the_genes(tmp_path):
    z = z_scores()
    table = deseq2(z).sort_values("pvalue").reset_index(names="Protein").query("baseMean > 20")
    table.to_csv(tmp_path / "lab.csv")
    for source in (table, tmp_path / "lab.csv"):
        assert_z(read_results(source), z[table["Protein"]])


def test_small_entrez_ids_are_not_given_up_for_descriptions():
    z = z_scores().set_axis(np.arange(len(GENES)) * 3 + 1)
    table = deseq2(z).assign(title=[f"kinase {number}" for number in z.index])
    assert_z(read_results(table), z.rename(str))


@pytest.mark.parametrize("names", [("liver", "lung"), (6, 24)])
def test_tables_stacked_by_pandas_are_one_study_each(names):
    first, second = z_scores(0).rename_axis(None), z_scores(1).rename_axis(None)
    scores = read_results(pd.concat([deseq2(first), deseq2(second)], keys=names))
    assert list(scores.z) == list(map(str, names))
    assert_z(scores, second, study=1)


@pytest.mark.parametrize("bound", ["<0.0001", "< 1e-04", "<.0001"])
def test_p_values_given_as_a_bound_keep_their_genes(bound):
    z = z_scores()
    table = deseq2(z)
    table["pvalue"] = table["pvalue"].astype(object).mask(table["pvalue"] < 1e-4, bound)
    scores = read_results(table)
    assert_z(scores, z)
    assert noted(scores, "as a bound") == (table["pvalue"] == bound).sum() > 0


def test_a_loose_bound_is_no_p_value():
    table = deseq2(z_scores())
    table["pvalue"] = table["pvalue"].astype(object).mask(table["pvalue"] < 0.05, "<0.05")
    with pytest.raises(InputError, match="should hold numbers"):
        read_results(table)


def test_a_gap_in_the_effects_is_no_cut_when_the_unchanged_genes_are_there():
    z = z_scores(spread=1.2)
    table = pd.DataFrame({"logFC": np.sign(z) * (0.1 + z.abs() / 3), "p": 2 * stats.norm.sf(z.abs())})
    assert_z(read_results(table), z)


def test_a_series_is_a_ranked_list():
    assert_z(read_results({"a": z_scores(0), "b": z_scores(1)}, columns="z"), z_scores(1), study=1)


@pytest.mark.parametrize("name", ["group", "direction"])
def test_calls_of_up_and_down_are_not_studies(name):
    probes = pd.concat([deseq2(z_scores(0)), deseq2(z_scores(1))[:300]])
    calls = np.select([probes["stat"] > 1, probes["stat"] < -1], ["Up", "Down-regulated"], "NS")
    pd.testing.assert_frame_equal(read_results(probes.assign(**{name: calls})).z, read_results(probes).z)


@pytest.mark.parametrize("spread", [1, 1.1, 1.3, 1.5, 3])
def test_adjusted_p_values_under_the_name_of_raw_ones_show_as_a_narrow_null(spread):
    table = deseq2(z_scores(spread=spread))
    with pytest.warns(PydesWarning, match="null is too narrow.*Adjusted"):
        read_results(table[["log2FoldChange", "stat", "padj"]].rename(columns={"padj": "pvalue"}))


@pytest.mark.parametrize("steps", [100, 499, 1000, 5000])
def test_rounded_and_permutation_p_values_are_raw(steps):
    table = deseq2(z_scores())
    table["pvalue"] = np.ceil(table["pvalue"] * steps) / steps
    np.testing.assert_allclose(read_results(table).z.iloc[:, 0].abs(), stats.norm.isf(table["pvalue"] / 2))


def test_repeated_columns_of_z_are_each_a_study():
    assert_z(read_results(pd.DataFrame({"z": z_scores(1), "z.1": z_scores(2)}), columns="z"), z_scores(2), 1)


@pytest.mark.parametrize("first", ["NA", "", "Inf"])
def test_a_ranked_list_may_start_with_a_gap_or_an_infinity(tmp_path, first):
    (tmp_path / "a.rnk").write_text(f"TOP\t{first}\n" + z_scores().to_csv(sep="\t", header=False))
    scores = read_results(tmp_path / "a.rnk", columns="z")
    assert_z(scores, z_scores())
    assert ("TOP" in scores.z.index) == (first == "Inf")
    assert noted(scores, "no test result") == (first == "NA")


def test_without_a_statistic_adjusted_p_values_are_told_from_those_of_a_rank_test():
    rng = np.random.default_rng(0)
    means = rng.lognormal(2, 2, (8000, 1))
    reference = rng.poisson(means * rng.gamma(3, 1 / 3, (8000, 8)))
    test = rng.poisson(means * rng.lognormal(0, 0.4, means.shape) * rng.gamma(3, 1 / 3, (8000, 8)))
    effect = np.log2((test.mean(axis=1) + 1) / (reference.mean(axis=1) + 1))
    p = stats.mannwhitneyu(test, reference, axis=1, method="asymptotic").pvalue
    table = pd.DataFrame({"logFC": effect, "pvalue": p}).rename(index="G{}".format)
    assert len(read_results(table).z) > 7500
    p = stats.ttest_ind(
        np.log1p(test + rng.random(test.shape)), np.log1p(reference + rng.random(test.shape)), axis=1
    ).pvalue
    with pytest.warns(PydesWarning, match="null is too narrow"):
        read_results(table.assign(pvalue=stats.false_discovery_control(p)))


def test_p_values_that_do_not_follow_the_statistic_are_refused():
    table = deseq2(z_scores())
    for p in (stats.norm.sf(table["stat"]), np.sort(table["pvalue"])):
        with pytest.raises(InputError, match="one-sided, or one column was sorted alone"):
            read_results(table.assign(pvalue=p))


def test_tables_pasted_end_to_end_are_not_taken_for_probes():
    stacked = pd.concat([deseq2(z_scores(0)), deseq2(z_scores(1))[100:]])
    with pytest.raises(InputError, match="end to end"):
        read_results({"both": stacked})
    assert read_results(stacked.assign(study=["a"] * 1000 + ["b"] * 900)).z.count().tolist() == [1000, 900]
    assert noted(read_results({"probes": stacked.sort_values("pvalue")}), "several rows") == 900
