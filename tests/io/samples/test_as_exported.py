"""Matrices whose samples, rows and genes are named as other programs and people name them."""

import anndata
import numpy as np
import pandas as pd
import pytest

import pydes
from pydes import InputError, PydesWarning
from pydes.datasets.reference import gene_map
from pydes.io.samples.data_sets import as_expressions
from pydes.notes import Notes
from tests.io.results.tables import deseq2, z_scores

ENSEMBL = pd.Series(gene_map("human", "ensembl"))[lambda names: names.str.isalnum()].drop_duplicates()[:200]
SYMBOLS = ENSEMBL.tolist()
ENTREZ = pd.Series({symbol: name for name, symbol in gene_map("human", "entrez").items()})[SYMBOLS].tolist()
SHEET = pd.DataFrame({"sample": ["m1", "m2", "m10", "m1_b"], "diet": ["fat", "fat", "lean", "lean"]})
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(80, (200, 4)), SYMBOLS, SHEET["sample"].tolist())
DOG = [f"ENSCAFG{number:011}" for number in range(200)]


def read(data, samples=SHEET, notes=None, **options):
    (found,) = as_expressions(data, samples=samples, notes=notes or Notes(), **options).values()
    return found


def results(genes, seed=0):
    return deseq2(z_scores(seed))[: len(genes)].set_axis(genes)


@pytest.mark.parametrize("form", ["{}.raw", "{}_count", "raw_{}", "LFQ intensity {}", "{} (reads)"])
def test_words_that_all_samples_share_are_looked_past(form):
    found = read(COUNTS.rename(columns=form.format).iloc[:, ::-1].reset_index(names="gene_id"))
    assert found.samples["sample"].tolist() == SHEET["sample"].tolist()[::-1]


@pytest.mark.parametrize("forms", [("{}.raw", "{}.log.tpm"), ("Peptides {}", "LFQ intensity {}")])
def test_of_two_measures_of_each_sample_neither_is_guessed(forms):
    with pytest.raises(InputError, match="names the samples"):
        read(pd.concat([COUNTS.rename(columns=form.format) for form in forms], axis="columns"))


def test_whole_names_come_before_a_column_that_holds_their_parts():
    names = [f"{mouse}_{time}" for mouse in "abcd" for time in ("early", "late")]
    sheet = pd.DataFrame({"mouse": [name[0] for name in names], "library": names})
    chosen = ["a_early", "b_late", "c_early", "d_late"]
    assert read(COUNTS.set_axis(chosen, axis="columns"), sheet).samples["library"].tolist() == chosen


def test_a_longer_name_among_matching_ones_is_another_sample():
    with pytest.warns(PydesWarning, match="does not name"):
        found = read(COUNTS.set_axis(["m1", "m2", "drug_m10", "drug_m1_b"], axis="columns"))
    assert found.samples.index.tolist() == ["m1", "m2"]


@pytest.mark.filterwarnings("ignore::pydes.PydesWarning")
def test_a_group_that_is_lost_to_its_names_is_refused_with_them():
    with pytest.raises(InputError, match=r"left out: 'x', 'y'.*not in the data: 'm10', 'm1_b'"):
        pydes.score(COUNTS.set_axis(["m1", "m2", "x", "y"], axis=1), ("diet", "fat", "lean"), samples=SHEET)


@pytest.mark.parametrize("in_rows", [False, True])
@pytest.mark.parametrize("name", ["table.csv", "table.xlsx"])
def test_rows_of_annotation_under_the_header_are_left_out_and_named(tmp_path, in_rows, name):
    values, notes = (COUNTS.T if in_rows else COUNTS) + 0.5, Notes()
    labels = [[f"{kind}{at}" for at in range(values.shape[1])] for kind in ("Q9Y", "lot")]
    table = pd.concat([pd.DataFrame(labels, ["accession", "lot"], values.columns), values]).rename_axis(
        "name"
    )
    (table.to_csv if name.endswith("csv") else table.to_excel)(tmp_path / name)
    found = read(tmp_path / name, notes=notes)
    np.testing.assert_array_equal(found.values, COUNTS.T + 0.5)
    assert found.genes.tolist() == SYMBOLS
    assert "'accession', 'lot'" in notes.table()["examples"].tolist()


def test_a_row_of_units_under_the_header_of_results_is_left_out():
    table = results(SYMBOLS)
    units = pd.DataFrame("log2", ["unit"], table.columns)
    np.testing.assert_allclose(pydes.read_results(pd.concat([units, table])).z, table[["stat"]])


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("{ensembl}|{symbol}", ENSEMBL.index),
        ("{ensembl}.12_{symbol}", ENSEMBL.index),
        ("{symbol}-{ensembl}", ENSEMBL.index),
        ("gene:{ensembl}.3", ENSEMBL.index),
        ("gene-{symbol}|{symbol}", SYMBOLS),
        ("MSTRG.{entrez}|{symbol}", SYMBOLS),
        ("{dog}_{symbol}", SYMBOLS),
        ("{dog}|locus{entrez}", DOG),
        ("{symbol}|{entrez}", ENTREZ),
        ("{symbol} ({entrez})", ENTREZ),
        ("{ensembl}_1_99_A_C", ENSEMBL.index + "_1_99_A_C"),
        ("{symbol}_S15", [f"{symbol}_S15" for symbol in SYMBOLS]),
    ],
)
def test_joined_identifiers_are_split(form, expected):
    names = pd.DataFrame({"ensembl": ENSEMBL.index, "symbol": SYMBOLS, "entrez": ENTREZ, "dog": DOG})
    joined = [form.format(**row) for row in names.to_dict("records")]
    assert read(COUNTS.set_axis(joined)).genes.tolist() == list(expected)
    assert pydes.read_results(results(joined)).z.index.tolist() == list(expected)


def test_a_part_that_many_rows_lack_does_not_name_them():
    assembled = [f"MSTRG.{at}" if at % 3 == 0 else gene for at, gene in enumerate(ENSEMBL.index)]
    assert read(COUNTS.set_axis(pd.Index(assembled) + "|" + SYMBOLS)).genes.tolist() == SYMBOLS
    unnamed = ENSEMBL.index + "_" + ENSEMBL.mask(np.arange(200) % 3 > 0, "NA")
    assert read(COUNTS.set_axis(unnamed)).genes.tolist() == ENSEMBL.index.tolist()


def test_samples_in_rows_may_be_named_after_their_values():
    table = (COUNTS.T + 0.5).reset_index(names="mouse").iloc[:, ::-1]
    np.testing.assert_array_equal(read(table).values[:, ::-1], COUNTS.T + 0.5)


def test_another_species_is_named_by_the_column_that_sets_can_match():
    table = COUNTS.set_axis(DOG).assign(gene_name=SYMBOLS)
    adata = anndata.AnnData(COUNTS.T.to_numpy(float), SHEET.set_index("sample"), table[["gene_name"]])
    assert read(table).genes.tolist() == read(adata).genes.tolist() == SYMBOLS
    assert pydes.read_results(results(DOG).assign(gene_name=SYMBOLS)).z.index.tolist() == SYMBOLS
    assert read(table, id_map=dict(zip(DOG, ENTREZ, strict=True))).genes.tolist() == ENTREZ
    both = as_expressions([table, COUNTS.set_axis(DOG)], samples=SHEET, notes=Notes())
    assert [found.genes.tolist() for found in both.values()] == [DOG, DOG]


@pytest.mark.parametrize("own_names", [str.lower, str.upper])
@pytest.mark.parametrize(
    ("column", "human"), [("Human gene name", SYMBOLS), ("Human gene stable ID", ENSEMBL.index)]
)
def test_a_table_of_orthologues_leads_to_the_human_column(own_names, column, human):
    mart = pd.DataFrame(
        {"Gene stable ID": DOG, "Gene name": list(map(own_names, SYMBOLS[::-1])), column: human}
    )
    scores = pydes.read_results({"dog": results(DOG), "human": results(human, 1)}, id_map=mart)
    assert scores.z.dropna().index.tolist() == list(human)


def test_studies_with_few_symbols_in_common_are_not_told_to_translate():
    with pytest.warns(PydesWarning, match=r"other studies have 15 \(15%\)"):
        assert len(pydes.read_results([results(SYMBOLS[:100]), results(SYMBOLS[85:185], 1)]).z) == 185
    unknown = [f"CG{number}" for number in range(185)]
    with pytest.raises(InputError, match="of one species") as refusal:
        pydes.read_results([results(unknown[:100]), results(unknown[85:], 1)])
    assert "id_map" not in str(refusal.value)


def test_an_arrays_numbered_probes_are_not_called_entrez():
    for genes, kind in ((np.arange(7_900_000, 7_900_200).astype(str), "numeric"), (ENTREZ, "Entrez")):
        assert pydes.read_results(results(genes)).design["identifiers"].item() == kind
        scores = pydes.score(COUNTS.set_axis(genes), ("diet", "fat", "lean"), samples=SHEET)
        assert scores.design["identifiers"].item() == kind


@pytest.mark.parametrize("corner", ["", "\t"])
@pytest.mark.parametrize("genes", [SYMBOLS, ENTREZ], ids=["symbols", "entrez"])
def test_an_unnamed_column_of_genes_may_come_last(tmp_path, corner, genes):
    table = results(genes)
    rows = table.assign(gene=genes).to_csv(sep="\t", index=False, header=False)
    (tmp_path / "a.tsv").write_text("\t".join(table.columns) + f"{corner}\n{rows}")
    np.testing.assert_allclose(pydes.read_results(tmp_path / "a.tsv").z.loc[genes], table[["stat"]])


@pytest.mark.parametrize("ending", ["raw", ".1", "_2"])
def test_any_ending_that_all_samples_share_is_looked_past(ending):
    sheet = pd.DataFrame({"sample": [f"s{number}" for number in range(1, 13)], "group": ["ill", "well"] * 6})
    values = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (50, 12)), columns=sheet["sample"])
    values, contrast = values.rename(index="g{}".format), ("group", "ill", "well")
    renamed = values.add_suffix(ending).iloc[:, ::-1]
    expected = pydes.score(values, contrast, samples=sheet).z
    pd.testing.assert_frame_equal(pydes.score(renamed, contrast, samples=sheet).z, expected)
    with pytest.raises(pydes.InputError, match="No column of the sample sheet names the samples"):
        pydes.score(
            renamed.join(values.add_suffix("tpm" if ending == "raw" else ".9")), contrast, samples=sheet
        )
