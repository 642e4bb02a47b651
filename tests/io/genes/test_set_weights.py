import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import pydes
from pydes import InputError, PydesWarning
from pydes.cli import app
from pydes.datasets.reference import gene_map
from pydes.io.genes import collections
from pydes.notes import Notes

GENES = pd.Index(["TP53", "MYC", "MDM2", "7157"])
EXPECTED = {"a": {"TP53": 1.5, "MYC": -1}, "b": {"MDM2": -0.25}}


def weights(gene_sets, genes=GENES, notes=None):
    genes = pd.Index(genes)
    sets = collections.tested_sets(gene_sets, genes, 1, 500, notes or Notes())
    assert sets.membership.has_sorted_indices
    rows = sets.membership.tolil()
    return {
        name: dict(zip(genes[at], values, strict=True))
        for name, at, values in zip(sets.names, rows.rows, rows.data, strict=True)
    }


@pytest.mark.parametrize(
    "text",
    [
        "source,target,weight\na,MYC,-1\na,TP53,1.5\nb,MDM2,-0.25\nb,absent,3\nb,MYC,0\n",
        "tf;confidence;target;mor\na;A;MYC;-1\na;B;TP53;1,5\nb;A;MDM2;−0,25\n",
        "gene\tpathway\tWeight\tp.value\nMYC\ta\t-1\t0.1\nTP53\ta\t+1.5\t0.1\nMDM2\tb\t-.25\t0.1\n",
        "source,target,mor,weight\na,MYC,-1,1\na,TP53,1,1.5\nb,MDM2,-1,-0.25\n",
        "source,target,weight\na,MYC,-1\na,TP53,1\na,TP53,2\nb,MDM2,-0.25\nb,MYC,1\nb,MYC,-1\n,,\n",
    ],
)
def test_a_table_gives_its_weights(tmp_path, text):
    (tmp_path / "network.txt").write_text(text)
    assert weights(tmp_path / "network.txt") == EXPECTED


def test_mappings_series_and_frames_give_their_weights():
    rows = [(name, *member) for name in EXPECTED for member in EXPECTED[name].items()]
    frame = pd.DataFrame(rows, columns=["source", "target", "weight"], index=[7, 3, 5])
    series = {name: pd.Series(members) for name, members in EXPECTED.items()}
    assert weights(EXPECTED) == weights(series) == weights(frame) == EXPECTED


def test_two_columns_of_genes_and_weights_are_one_set(tmp_path):
    (tmp_path / "mine.csv").write_text("gene,weight\nTP53,1.5\nMYC,-1\n")
    assert weights(tmp_path / "mine.csv") == {"mine": EXPECTED["a"]}


def test_plain_sets_stand_beside_weighted_ones():
    table = pd.DataFrame({"source": ["a", "b"], "target": "MYC", "weight": [-2, None]})
    assert weights(table) == weights({"a": {"MYC": -2}, "b": ["MYC"]}) == {"a": {"MYC": -2}, "b": {"MYC": 1}}


def test_a_series_of_entrez_identifiers_is_no_weights():
    assert weights({"a": pd.Series([7157], index=["TP53"])}) == {"a": {"7157": 1}}


def test_collections_that_differ_only_in_weights_are_both_kept():
    assert list(weights([{"a": {"MYC": 1}}, {"a": {"MYC": -1}}]).values()) == [{"MYC": 1}, {"MYC": -1}]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from([*GENES, "X"]), st.integers(-2, 2))))
def test_a_gene_gets_its_mean_weight_and_counts_if_that_is_not_zero(rows):
    table = pd.DataFrame([*rows, ("c", "MYC", 1)], columns=["source", "target", "weight"])
    found = weights(table)
    for name in "ab":
        for gene in GENES:
            own = [row[2] for row in rows if row[:2] == (name, gene)]
            assert found.get(name, {}).get(gene) == (np.mean(own) if sum(own) else None)


def test_members_that_are_one_gene_of_the_data_share_their_weights():
    mouse = {"a": {"Oas1a": 1, "Oas1g": 2, "Trp53": -1}, "b": {"Oas1a": 1, "Oas1g": -1, "Trp53": 3}}
    assert weights(mouse, ["TP53", "OAS1"]) == {"a": {"TP53": -1, "OAS1": 1.5}, "b": {"TP53": 3}}
    assert weights({"a": {"OAS1": -2}}, ["Oas1a", "Oas1g"]) == {"a": {"Oas1a": -2, "Oas1g": -2}}


def test_sizes_count_genes_and_not_weights():
    sets = {"a": {"TP53": -3, "MYC": 0.1, "MDM2": 1}}
    tested = collections.tested_sets(sets, GENES, 2, 2, Notes(), counted=np.array([True, True, False, False]))
    assert tested.names.tolist() == ["a"]


@pytest.mark.parametrize("weight", [np.nan, None, np.inf, "up", True])
def test_a_weight_that_is_no_number_is_refused_with_its_place(weight):
    with pytest.raises(InputError, match="MYC in a"):
        weights({"a": {"TP53": 1, "MYC": weight}})


def test_signed_numbers_under_another_name_are_pointed_out():
    with pytest.warns(PydesWarning, match="name their column 'weight'"):
        weights(pd.DataFrame({"source": "a", "target": ["TP53", "MYC"], "logFC": [1, -1]}))


def test_named_numbers_from_r_are_weights(tmp_path, rscript):
    sets = "list(a = c(TP53 = 1.5, MYC = -1L), b = c(MDM2 = -0.25), c = c(TP53 = 7157))"
    rscript(f"saveRDS({sets}, commandArgs(TRUE))", tmp_path / "sets.rds")
    assert weights(tmp_path / "sets.rds") == EXPECTED | {"c": {"7157": 1}}


@pytest.mark.parametrize(("species", "gene"), [("human", "EGLN3"), ("mouse", "Egln3")])
def test_progeny_has_a_model_for_each_species_in_any_identifiers(species, gene):
    model = pydes.gene_sets("progeny", species)
    assert [len(genes) for genes in model.values()] == [100] * 14
    assert model["Hypoxia"][gene] > 0
    assert weights("progeny", sorted(set().union(*model.values()))) == model
    ensembl = gene_map(species, "ensembl")
    found = weights("progeny", list(ensembl))["Hypoxia"]
    assert {ensembl[name]: weight for name, weight in found.items()}[gene] == model["Hypoxia"][gene]


def test_halves_are_joined_and_written_with_their_signs(tmp_path):
    halves = "a_UP\tna\tTP53\t7157\nb_UP\tna\tMDM2\na_dn\tna\tMYC\t7157\n"
    (tmp_path / "halves.gmt").write_text(halves)
    words = ["sets", str(tmp_path / "halves.gmt"), "--join-halves", "--out"]
    assert CliRunner().invoke(app, [*words, str(tmp_path / "signed.tsv")]).exit_code == 0
    assert weights(tmp_path / "signed.tsv") == {"a": {"TP53": 1, "MYC": -1}, "b_UP": {"MDM2": 1}}
    assert "one of the inputs" in CliRunner().invoke(app, [*words, words[1]]).output
    with pytest.raises(InputError, match="no halves"):
        pydes.gene_sets("progeny", join_halves=True)
