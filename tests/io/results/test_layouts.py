"""However studies are laid out in files, they are the same studies."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pydes import InputError, PydesWarning, hints, read_results
from tests.io.results.tables import GENES, assert_z, deseq2, noted, z_scores

Z = pd.DataFrame({"A": z_scores(1), "B": z_scores(2)})
TABLES = {study: deseq2(z) for study, z in Z.items()}
NAMES = ["B", "t", "ORF", "start", "beta", "adjacent", "6 h", "AML_vs_ALL", "A__vs__B", "exercise_vs_rest"]


def side_by_side(form, labels="AB"):
    blocks = zip(labels, TABLES.values(), strict=True)
    return pd.concat(
        [it.rename(columns=lambda name, label=label: form.format(name, label)) for label, it in blocks],
        axis="columns",
    )


@settings(max_examples=25)
@given(
    form=st.sampled_from(["{0}_{1}", "{1}_{0}", "{0}.{1}", "{0} ({1})", "{1}: {0}"]),
    labels=st.lists(st.sampled_from(NAMES), min_size=2, max_size=2, unique=True),
)
def test_contrasts_side_by_side_are_a_study_each(form, labels):
    pd.testing.assert_frame_equal(
        read_results(side_by_side(form, labels)).z, Z.set_axis(labels, axis="columns")
    )


def test_a_second_contrast_may_be_the_only_one_with_a_label():
    wide = TABLES["A"].join(TABLES["B"].add_suffix(".1"))
    pd.testing.assert_frame_equal(read_results({"x": wide}).z, Z.set_axis(["x", "1"], axis="columns"))


def test_one_named_column_chooses_its_contrast_whole():
    scores = read_results({"B": side_by_side("{0}_{1}")}, columns={"pvalue": "pvalue_B"})
    pd.testing.assert_frame_equal(scores.effects, TABLES["B"]["log2FoldChange"].to_frame("B"))


def test_numbered_samples_and_a_second_effect_are_no_contrast():
    assert list(read_results({"A": TABLES["A"].assign(P_1=5.0, P_2=7.0, log2FoldChange_shrunk=0.1)}).z) == [
        "A"
    ]


def test_names_above_blocks_of_columns_are_their_studies(tmp_path):
    table = pd.concat(TABLES.values(), axis="columns").to_csv()
    (tmp_path / "named.csv").write_text(",A,,,,,,B,,,,,\n" + table)
    pd.testing.assert_frame_equal(read_results(tmp_path / "named.csv").z, Z)
    for above in ("", ",,,A,,,,,,B,,,\n"):
        (tmp_path / "unclear.csv").write_text(above + table)
        with pytest.raises(InputError, match="several columns named"):
            read_results(tmp_path / "unclear.csv")


@pytest.mark.parametrize(
    "names", [["ORF", "CRISPR", "compound"], ["start", "end", "beta"], ["z", "mean", "p"]]
)
@pytest.mark.parametrize("genes", [GENES, pd.Index(np.arange(len(GENES)) ** 2 + 7)])
def test_a_study_is_kept_whatever_its_name(tmp_path, names, genes):
    z = pd.DataFrame({name: z_scores(seed) for seed, name in enumerate(names)}).set_axis(genes)
    z.to_csv(tmp_path / "z.csv")
    for source in (z, tmp_path / "z.csv"):
        pd.testing.assert_frame_equal(read_results(source, columns="z").z, z.rename(str).rename_axis("gene"))


@pytest.fixture
def workbook(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        TABLES["A"].assign(about="in root, leaf, stem, seed, bud, bark,\nand more, or, less").to_excel(
            book, sheet_name="A"
        )
        TABLES["B"].to_excel(book, sheet_name="B")
        Z.head().abs().to_excel(book, sheet_name="TPM")
    return tmp_path / "book.xlsx"


def test_sheets_can_be_chosen(workbook):
    pd.testing.assert_frame_equal(read_results(workbook, sheets=["B", "A"]).z, Z[["B", "A"]])
    with pytest.warns(PydesWarning, match="'TPM' had no effects or p-values"):
        pd.testing.assert_frame_equal(read_results(workbook).z, Z)
    with pytest.raises(InputError, match=r"\(TPM\) has no p-values"):
        read_results(workbook, sheets=["A", "TPM"])
    with pytest.raises(InputError, match="No workbook has the sheet 'C'"):
        read_results(workbook, sheets=["A", "C"])


def test_a_sheet_may_declare_far_more_cells_than_it_fills(workbook, tmp_path):
    book = openpyxl.load_workbook(workbook)
    book["B"]["XFD1048576"].number_format = "0.0"
    book.save(tmp_path / "wide.xlsx")
    assert b"A1:XFD1048576" in zipfile.ZipFile(tmp_path / "wide.xlsx").read("xl/worksheets/sheet2.xml")
    assert_z(read_results(tmp_path / "wide.xlsx", sheets="B"), Z["B"])


def test_a_table_with_no_header_is_told_so(tmp_path):
    TABLES["A"].to_csv(tmp_path / "a.tsv", sep="\t", header=False)
    with pytest.raises(InputError, match="no header line"):
        read_results(tmp_path / "a.tsv")


def test_gene_names_are_taken_before_protein_accessions():
    accessions = [f"P{10000 + number}" for number in range(len(GENES))]
    table = (
        TABLES["A"].assign(**{"Gene.names": GENES}).set_axis(accessions).rename_axis("Majority.protein.IDs")
    )
    assert_z(read_results(table), Z["A"])


def test_genes_that_differ_in_case_stay_two_though_each_table_tested_one():
    tables = {study: it.rename(index={"G0": "dl", "G1": "Dl"}) for study, it in TABLES.items()}
    tables["A"].loc["Dl"] = tables["B"].loc["dl"] = np.nan
    assert read_results(tables).z.loc[["dl", "Dl"]].count(axis="columns").tolist() == [1, 1]


@pytest.mark.filterwarnings("error")
def test_effects_rounded_to_zero_keep_their_genes():
    rounded = TABLES["A"][["log2FoldChange", "pvalue"]].round({"log2FoldChange": 1})
    assert_z(read_results(rounded), Z["A"])
    zero = rounded["log2FoldChange"] == 0
    scores = read_results(rounded + 0.0)  # no longer -0.0
    assert_z(scores, Z["A"].mask(zero, 0))
    assert noted(scores, "no direction") == zero.sum() > 50


def test_tables_cut_to_the_genes_significant_in_any_are_refused():
    keep = (Z.abs() > 2).any(axis="columns")
    with pytest.raises(InputError, match="significant in any"):
        read_results({study: it[keep] for study, it in TABLES.items()})
    with pytest.raises(InputError, match="significant in any"):
        read_results(Z[keep], columns="z")


@pytest.mark.parametrize(
    "change",
    [
        lambda it: it.query("pvalue < 0.2"),
        lambda it: it.assign(stat=-it["stat"]),
        lambda it: it.assign(
            stat=it["stat"].abs().sample(frac=1, random_state=0).to_numpy() * np.sign(it["stat"])
        ),
        lambda it: pd.concat([it, it]),
        lambda it: TABLES["B"],
    ],
)
def test_trust_turns_a_refusal_into_a_warning(change):
    tables = {"A": change(TABLES["A"]), "B": TABLES["B"]}
    with pytest.raises(InputError, match="trust='A'"):
        read_results(tables)
    with pytest.warns(PydesWarning):
        assert read_results(tables, trust="A").z["A"].count() == tables["A"].index.nunique()


@pytest.mark.parametrize(
    ("language", "hint"),
    [("shell", "--columns effect=slope --columns pvalue=p"), ("r", r'columns = list\(effect = "slope"')],
)
def test_a_hint_names_the_tables_own_columns_as_they_are_typed(language, hint):
    with hints.speaking(language), pytest.raises(InputError, match=hint):
        read_results(pd.DataFrame({"p": TABLES["A"]["pvalue"], "slope": Z["A"]}))


def test_a_result_written_beside_the_tables_is_not_read_as_one(tmp_path):
    for study, table in TABLES.items():
        table.to_csv(tmp_path / f"{study}.tsv", sep="\t")
    first = read_results(tmp_path)
    first.write(tmp_path)
    second = read_results(tmp_path)
    pd.testing.assert_frame_equal(second.z, first.z)
    pd.testing.assert_frame_equal(second.notes, first.notes)


def test_a_row_of_totals_is_no_gene():
    assert_z(read_results(pd.concat([TABLES["A"], TABLES["A"].sum().to_frame("Total").T])), Z["A"])
