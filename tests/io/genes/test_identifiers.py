import numpy as np
import pandas as pd
import pytest

from pydes import InputError
from pydes.io.genes.across_studies import harmonise
from pydes.io.genes.identifiers import find_gene, identifier_type, positions, tidy, undecorated
from pydes.io.samples.data_sets import as_expressions
from pydes.notes import Notes
from pydes.scoring.expression import best_rows

ENSEMBL = [f"ENSG{number:011}" for number in range(4)]


def translated(id_map, **studies):
    data = {name: pd.DataFrame({"sample": 1.0}, genes) for name, genes in studies.items()}
    return {
        name: it.genes.tolist() for name, it in as_expressions(data, id_map=id_map, notes=Notes()).items()
    }


def test_suffixes_go_only_where_they_are_versions():
    written = [
        "ENSG00000223972.5",
        "ENSG00000182378.14_PAR_Y",
        "AL627309.1",
        7157.0,
        "1956.0",
        " NA ",
        "SEPT2",
    ]
    bare = ["ENSG00000223972", "ENSG00000182378", "AL627309.1", "7157", "1956", "NA", "SEPT2"]
    assert tidy(written, Notes()).tolist() == bare


def test_dates_are_listed_and_not_guessed():
    notes = Notes()
    genes = tidy(["2-Mar", "Sep-02", "2006-09-02", "MARCH2", "DEC1", "OCT4"], notes)
    assert genes.tolist() == ["", "", "", "MARCH2", "DEC1", "OCT4"]
    assert notes.table().loc[0, ["count", "examples"]].tolist() == [3, "'2-Mar', 'Sep-02', '2006-09-02'"]


def test_many_rows_named_na_are_gaps():
    assert tidy(["NA", "TP53", "NA", None], Notes()).tolist() == ["", "TP53", "", ""]


def test_case_is_ignored_only_where_one_gene_fits():
    genes = ["Actb", "dl", "Dl", "7157", "ENSG00000223972.5"]
    assert positions(genes, ["ACTB", "Dl", "DL", 7157.0, "ENSG00000223972", "", "X"]).tolist() == [
        0,
        2,
        -1,
        3,
        4,
        -1,
        -1,
    ]
    both = harmonise({"a": pd.Index(["ACTB", "dl", "Dl"]), "b": pd.Index(["Actb", "DL", "dl"])}, Notes())
    assert both["b"].tolist() == ["ACTB", "DL", "dl"]


def test_studies_with_other_identifiers_are_refused_with_examples_of_both():
    with pytest.raises(InputError, match=r"b.* \(0%\).*symbol.*'TP53'.*Ensembl gene.*'ENSG.*id_map="):
        harmonise({"a": pd.Index(ENSEMBL), "b": pd.Index(["TP53", "MYC"])}, Notes())


def test_the_most_expressed_row_stands_for_a_gene():
    genes = pd.Index(["A", "B", "A", "", "B"])
    assert best_rows(genes, np.array([1, np.nan, 5, 9, -3]), Notes()).tolist() == [2, 4]


def test_an_unknown_gene_gets_a_suggestion():
    assert find_gene(pd.Index(["MYC", "TP53"]), "tp53") == 1
    with pytest.raises(InputError, match="Did you mean 'TP53'"):
        find_gene(pd.Index(["MYC", "TP53"]), "TP35")


@pytest.mark.parametrize(
    ("gene", "kind"),
    [("HLA-A", "symbol"), ("7157", "Entrez"), (ENSEMBL[0], "Ensembl gene"), ("1007_s_at", "probe")],
)
def test_identifier_types(gene, kind):
    assert identifier_type(pd.Index([gene])) == kind


@pytest.mark.parametrize("header", ["", "ensembl,symbol\n"])
@pytest.mark.parametrize("step", [1, -1])
def test_id_map_translates_only_the_studies_that_need_it(tmp_path, header, step):
    pairs = [(ENSEMBL[0] + ".3", "TP53"), (ENSEMBL[1], "NA"), (ENSEMBL[2], "A"), (ENSEMBL[2], "B")]
    (tmp_path / "map.csv").write_text(header + "".join(",".join(pair[::step]) + "\n" for pair in pairs))
    studies = {"a": ENSEMBL, "b": ["TP53", "MYC"]} if step == 1 else {"a": ENSEMBL}
    assert translated(tmp_path / "map.csv", **studies) == studies | {"a": ["TP53", "NA", "", ""]}


def test_a_map_of_old_symbols_keeps_the_genes_that_it_omits():
    assert translated({"SEPT2": "SEPTIN2"}, a=["SEPT2", "MYC"]) == {"a": ["SEPTIN2", "MYC"]}


def test_a_map_that_fits_nothing_is_refused():
    with pytest.raises(InputError, match="none of the genes"):
        translated({"1007_s_at": "DDR1"}, a=ENSEMBL)
    with pytest.raises(InputError, match="A map has two"):
        translated(pd.DataFrame({"a": ["x"], "b": ["y"], "c": ["z"]}), a=ENSEMBL)


def test_the_flys_dl_and_delta_stay_two_genes():
    genes = harmonise({"a": pd.Index(["dl", "wg", "eve"]), "b": pd.Index(["Dl", "wg", "eve"])}, Notes())
    assert (genes["a"][0], genes["b"][0]) == ("dl", "Dl")


def test_rows_of_totals_are_left_out():
    totals = ["no_feature", "ambiguous", "__too_low_aQual", "N_unmapped", "Grand Total", "TOTAL:"]
    assert tidy(["TOT1", *totals], Notes()).tolist() == ["TOT1", *[""] * len(totals)]


BIOMART = """Gene stable ID,Transcript stable ID,Gene type,Gene start (bp),Gene Synonym,Gene name,NCBI gene ID
ENSDARG00000000001,ENSDART00000000011,protein_coding,12,old1,shha,30269
ENSDARG00000000001,ENSDART00000000012,protein_coding,12,old2,shha,30269
ENSDARG00000000002,ENSDART00000000021,protein_coding,30269,,tp53,30590
ENSDARG00000000003,ENSDART00000000031,lncRNA,56,,,
"""


def test_a_biomart_table_brings_each_study_to_its_gene_names(tmp_path):
    (tmp_path / "mart_export.txt").write_text(BIOMART)
    studies = {
        "genes": [f"ENSDARG0000000000{it}" for it in "123"],
        "transcripts": [f"ENSDART000000000{it}.1" for it in (11, 12, 21)],
        "entrez": ["30590", "30269"],
        "names": ["tp53", "shha", "myca"],
    }
    assert translated(tmp_path / "mart_export.txt", **studies) == {
        "genes": ["shha", "tp53", ""],
        "transcripts": ["shha", "shha", "tp53"],
        "entrez": ["tp53", "shha"],
        "names": studies["names"],
    }
    assert translated(tmp_path / "mart_export.txt", a=studies["names"]) == {"a": studies["names"]}


def test_a_table_of_orthologues_leads_to_the_other_species():
    table = pd.DataFrame(
        {"Gene stable ID": ["FBgn1", "FBgn2"], "Gene name": ["dl", "wg"], "Human gene name": ["RELA", "WNT1"]}
    )
    assert translated(table, a=["wg", "dl"]) == {"a": ["WNT1", "RELA"]}


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, "", "---"])
def test_a_vector_with_gaps_is_a_map(gap):
    id_map = pd.Series([7157.0, gap, 60], ["1_at", "2_at", "3_at"])
    assert translated(id_map, a=["3_at", "2_at", "1_at"]) == {"a": ["60", "", "7157"]}


def test_a_genes_variants_keep_their_own_names():
    pairs = ["ENSG00000000001.5_12_345_C_T", "ENSG00000000001.5_12_678_G_A"]
    assert tidy(pairs, Notes()).tolist() == pairs


@pytest.mark.parametrize(
    ("written", "bare"),
    [
        (["GENE_2"], ["GENE_2"]),
        (["gene_2", "other_9"], ["gene_2", "other_9"]),
        (["NKX2-1", "NKX3-2"], ["NKX2-1", "NKX3-2"]),
        (["TP53|7157", "MYC|4609"], ["7157", "4609"]),
        (["ENSG00000141510.TP53", "ENSG00000136997.MYC"], ["ENSG00000141510", "ENSG00000136997"]),
        (["AC008993.1", "AL627309.5"], ["AC008993.1", "AL627309.5"]),
    ],
)
def test_a_name_is_split_only_where_its_parts_name_one_gene(written, bare):
    assert undecorated(pd.Index(written)).tolist() == bare
