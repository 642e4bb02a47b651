"""The shipped maps, between studies and between sets and studies."""

import subprocess
import sys

import anndata
import numpy as np
import pandas as pd
import pytest

import pydes
from pydes import InputError
from pydes.datasets.reference import COLLECTIONS, gene_map
from pydes.io.genes import collections
from pydes.io.genes.across_studies import harmonise
from pydes.io.genes.identifiers import find_gene
from pydes.io.genes.translation import Naming, gene_symbols, recognise
from pydes.notes import Notes

# Four genes in each naming.
NAMINGS = {
    Naming("human", "symbols"): ["TP53", "OAS1", "ACTB", "MYC"],
    Naming("human", "entrez"): ["7157", "4938", "60", "4609"],
    Naming("human", "ensembl"): [f"ENSG00000{it}" for it in ("141510", "089127", "075624", "136997")],
    Naming("mouse", "symbols"): ["Trp53", "Oas1a", "Actb", "Myc"],
    Naming("mouse", "entrez"): ["22059", "246730", "11461", "17869"],
    Naming("mouse", "ensembl"): [f"ENSMUSG000000{it}" for it in ("59552", "52776", "29580", "22346")],
}
# Each begins with symbols that human or mouse has too.
YEAST = ["CDC42", "RPL3", "CDC2", "ACT1", "TUB1", "CLN2", "GAL4", "YAL001C"]
FLY = ["Myc", "Egfr", "dl", "Dl", "Act5C", "wg", "CG1234", "eve"]


def harmonised(notes=None, **studies):
    genes = harmonise({study: pd.Index(it) for study, it in studies.items()}, notes or Notes())
    return {study: it.tolist() for study, it in genes.items()}


def members(gene_sets, genes, notes=None):
    genes = pd.Index(genes)
    sets = collections.tested_sets(gene_sets, genes, 1, 5000, notes or Notes())
    return {
        name: genes[it].tolist() for name, it in zip(sets.names, sets.membership.tolil().rows, strict=True)
    }


def table(genes, seed):
    z = np.random.default_rng(seed).normal(0, 1.2, len(genes))
    return pd.DataFrame({"z": z}, pd.Index(genes, name="gene"))


@pytest.mark.parametrize("first", NAMINGS, ids=str)
@pytest.mark.parametrize("second", NAMINGS, ids=str)
def test_any_naming_meets_any_other(first, second):
    species = "human" if "human" in (first.species, second.species) else "mouse"
    common = NAMINGS[first if first == second else Naming(species, "symbols")]
    assert harmonised(a=NAMINGS[first], b=NAMINGS[second][::-1]) == {"a": common, "b": common[::-1]}
    sets = {"one": NAMINGS[first][:2], "two": NAMINGS[first][2:]}
    assert members(sets, NAMINGS[second]) == {"one": NAMINGS[second][:2], "two": NAMINGS[second][2:]}
    assert find_gene(pd.Index(NAMINGS[second]), NAMINGS[first][1]) == 1


def test_a_translation_is_counted_and_leaves_the_uncertain_alone():
    notes = Notes()
    mouse = ["Trp53", "Actb", "Oas1a", "Oas1g", "Oas1b", "Gm12345", "Gbp3"]
    genes = harmonised(notes, mouse=mouse, human=["TP53", "ACTB", "OAS1", "GBP3"])
    assert genes["mouse"] == ["TP53", "ACTB", "OAS1", "OAS1", "Oas1b", "Gm12345", "GBP3"]
    counts = notes.table().set_index("action")["count"]
    assert counts.to_dict() == {"transformed": 4, "assumed": 3, "merged": 1}


def test_an_identifier_of_several_genes_is_not_translated():
    twofold = next(name for name, genes in gene_map("human", "ensembl").items() if " " in genes)
    ensembl, symbols = (NAMINGS[Naming("human", kind)] for kind in ("ensembl", "symbols"))
    assert harmonised(a=[*ensembl, twofold], b=symbols)["a"] == [*symbols, twofold]


def test_symbols_are_renewed_only_where_the_studies_differ():
    shared = ["TP53", "MYC", "ACTB", "EGFR", "MARCH1"]
    genes = harmonised(old=[*shared, "IL8", "SEPT2", "SEPT6"], new=[*shared, "CXCL8", "SEPTIN2"])
    assert genes["old"] == [*shared, "CXCL8", "SEPTIN2", "SEPT6"]
    mouse = ["Actb", "Myc", "Egfr"]
    assert harmonised(old=[*mouse, "Sept2"], new=[*mouse, "Septin2"])["old"] == [*mouse, "Septin2"]


@pytest.mark.parametrize("uncertain", [["NAP1"], ["IL8", "CXCL8"], ["IL8", "MDNCF"]])
def test_an_outdated_symbol_that_may_be_another_gene_stays(uncertain):
    shared = ["TP53", "MYC", "ACTB", "EGFR"]
    assert harmonised(old=shared + uncertain, new=[*shared, "CXCL8", "SEPTIN2"])["old"] == shared + uncertain


def test_old_mouse_and_old_human_symbols_meet():
    genes = harmonised(mouse=["Actb", "Myc", "Ptrf"], human=["ACTB", "MYC", "PTRF"])
    assert genes["mouse"] == genes["human"] == ["ACTB", "MYC", "CAVIN1"]


def test_sets_and_data_of_different_years_meet():
    old, new = (["TP53", "MYC", it] for it in ("IL8", "CXCL8"))
    assert members({"a": new}, old) == {"a": old}
    assert members({"a": old}, new) == {"a": new}


@pytest.mark.parametrize("genes", [YEAST, FLY])
def test_other_species_pass_untouched(genes):
    notes = Notes()
    assert harmonised(notes, a=genes, b=[*genes[1:], "CDK1"]) == {"a": genes, "b": [*genes[1:], "CDK1"]}
    assert notes.table().empty
    assert members({"a": [*genes[3:], "CDK1"]}, genes) == {"a": genes[3:]}
    with pytest.raises(InputError, match="for human and mouse"):
        members("hallmark", genes)


@pytest.mark.parametrize("n_rows", [50, 3000, 20_000, 100_000])
def test_row_numbers_are_not_translated(n_rows):
    rows = pd.Index(map(str, range(1, n_rows)))
    assert recognise(rows) is recognise(rows[::3]) is None


def test_the_small_entrez_identifiers_of_an_old_array_are_no_row_numbers():
    genes = [name for name in gene_map("human", "entrez") if int(name) < 12_000]
    assert len(members({"a": [*genes[:30], "100287102", "653635"]}, genes)["a"]) == 30


def test_matching_data_read_no_map():
    program = """
import pandas as pd
from pydes.datasets.reference import gene_map
from pydes.io.genes import across_studies, collections
from pydes.notes import Notes
for genes in (pd.Index(["7157", "4938", "60", "4609", "653635"]), pd.Index(["a", "b", "c", "d", "e"])):
    across_studies.harmonise({"a": genes[1:], "b": genes[:-1]}, Notes())
    collections.tested_sets({"set": genes[1:]}, genes[:-1], 1, 9, Notes())
collections.tested_sets({"set": ["TP53"]}, pd.Index(["MYC", "TP53"]), 1, 9, Notes())
print(gene_map.cache_info().misses)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "0"


def test_the_human_maps_agree_with_bioconductor(rscript):
    printed = rscript(
        "suppressMessages(library(org.Hs.eg.db)); ids <- keys(org.Hs.eg.db)[seq(1, 9000, 30)];"
        "x <- suppressMessages(select(org.Hs.eg.db, ids, c('SYMBOL', 'ENSEMBL')));"
        "write.table(na.omit(x), quote = FALSE, row.names = FALSE, col.names = FALSE)"
    )
    entrez, symbols, ensembl = np.array([line.split() for line in printed.strip().splitlines()]).T
    assert [gene_map("human", "entrez")[it] for it in entrez] == symbols.tolist()
    assert np.mean(np.array([gene_map("human", "ensembl")[it] for it in ensembl]) == symbols) > 0.98


@pytest.mark.parametrize(
    ("name", "n_sets", "example"),
    [
        ("hallmark", 50, "HALLMARK_P53_PATHWAY"),
        ("reactome", 1615, "REACTOME_APOPTOSIS"),
        ("wikipathways", 664, "WP_APOPTOSIS"),
        ("go", 9373, "cellular senescence"),
    ],
)
def test_each_collection_has_its_sets_for_both_species(name, n_sets, example):
    human, mouse = pydes.gene_sets(name), pydes.gene_sets(name, species="mouse")
    assert len(human) == n_sets
    assert "TP53" in human[example]
    assert "Trp53" in mouse[example]
    assert not [it for it in human if it.startswith(("KEGG", "BIOCARTA"))]
    assert all(COLLECTIONS[name])


def test_mouse_data_get_the_sets_that_gene_sets_shows():
    sets = pydes.gene_sets("hallmark", "mouse")
    assert {"Oas1a", "Oas1g"} <= set(sets["HALLMARK_INTERFERON_ALPHA_RESPONSE"])
    assert members("hallmark", sorted(set().union(*sets.values()))) == sets


@pytest.mark.parametrize(("arguments", "cause"), [(["kegg"], "'hallmark'"), (["go", "rat"], "'mouse'")])
def test_an_unknown_collection_or_species_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        pydes.gene_sets(*arguments)


def test_several_sources_keep_their_names_and_citations(tmp_path):
    (tmp_path / "lab.gmt").write_text(
        "HALLMARK_HYPOXIA\tna\tTP53\nmine\tna\tMYC\tabsent\nempty\tna\tabsent\n"
    )
    genes = pd.Index(["TP53", "MYC", "VEGFA"])
    sources = ["Hallmark", tmp_path / "lab.gmt", {"typed": ["MYC"]}, pydes.gene_sets("hallmark")]
    sets = collections.tested_sets(sources, genes, 1, 9, Notes())
    assert sets.source[
        ["HALLMARK_HYPOXIA (hallmark)", "HALLMARK_HYPOXIA (lab.gmt)", "mine", "typed"]
    ].tolist() == [
        "hallmark",
        "lab.gmt",
        "lab.gmt",
        "custom",
    ]
    assert sets.collections["release"].to_dict() == {"hallmark": "MSigDB 7.5.1", "lab.gmt": "", "custom": ""}
    assert sets.collections.loc["lab.gmt", ["n_sets", "n_tested", "matched"]].tolist() == [3, 2, 2 / 3]


def test_a_file_wins_over_a_collection_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "go").write_text("mine\tna\tTP53\n")
    (tmp_path / "hallmark").mkdir()
    assert members("go", ["TP53"]) == {"mine": ["TP53"]}
    assert "HALLMARK_P53_PATHWAY" in members("hallmark", ["TP53"])


@pytest.fixture(scope="module")
def mouse_and_human():
    """800 genes as mouse Ensembl identifiers, and as human Entrez identifiers."""
    hallmark = set().union(*list(pydes.gene_sets("hallmark").values())[:8])
    entrez = {symbol: name for name, symbol in gene_map("human", "entrez").items() if symbol in hallmark}
    human = {
        it: gene_map("mouse", "counterparts").get(symbol)
        for it, symbol in gene_map("mouse", "ensembl").items()
    }
    pairs = pd.Series({it: entrez[symbol] for it, symbol in human.items() if symbol in entrez})
    return pairs.drop_duplicates(keep=False)[:800]


def test_annotate_finds_the_genes_in_each_study_after_translation(mouse_and_human):
    tables = {"mouse": table(mouse_and_human.index, 0), "human": table(mouse_and_human, 1)}
    result = pydes.enrich(pydes.read_results(tables), "hallmark")
    for study, given in tables.items():
        adata = anndata.AnnData(var=given[::-1].rename_axis(None))
        result.annotate(adata)
        np.testing.assert_allclose(adata.varm["pydes_z"][study], adata.var["z"])


def test_modules_are_named_by_collections_and_not_tested_on_their_own_data(mouse_and_human):
    z = pd.concat({f"s{seed}": table(mouse_and_human, seed)["z"] for seed in range(4)}, axis="columns")
    modules = pydes.cluster(z, "hierarchical", k=3)
    overlap = modules.overlap(["hallmark", "wikipathways"])
    assert set(overlap["source"]) == {"hallmark", "wikipathways"}
    genes, symbols = overlap.loc[0, ["genes", "symbols"]].str.split(", ")
    assert symbols == modules.symbols[genes].tolist() == [gene_map("human", "entrez")[gene] for gene in genes]
    with pytest.raises(InputError, match="same data"):
        pydes.enrich(z.set_axis(mouse_and_human.index), ["hallmark", modules])


def test_annotate_finds_probes_again_after_the_users_map(tmp_path):
    adata = pydes.datasets.influenza()[:, :600].copy()
    probes = {f"{number}_at": gene for number, gene in enumerate(adata.var_names)}
    adata.var_names = list(probes)
    scores = pydes.score(adata, ("hour", 60, 0), study="condition", pair="subject", id_map=probes)
    pydes.load(pydes.enrich(scores, "hallmark").write(tmp_path / "result")).annotate(adata)
    np.testing.assert_array_equal(adata.varm["pydes_z"], scores.z.reindex(probes.values()))


def test_the_notes_name_a_lone_collection():
    genes, notes = pd.Index(pydes.gene_sets("hallmark", "mouse")["HALLMARK_HYPOXIA"]), Notes()
    collections.tested_sets("hallmark", genes, 10, 500, notes)
    messages = " ".join(notes.table()["message"])
    assert "symbols of 'hallmark' were translated" in messages
    assert "genes in 'hallmark'" in messages


@pytest.mark.parametrize("naming", NAMINGS, ids=str)
def test_identifiers_have_symbols_and_symbols_need_none(naming):
    genes = pd.Index([*NAMINGS[naming], "spike-in"])
    if naming.kind == "symbols":
        assert gene_symbols(genes) is gene_symbols(pd.Index(FLY)) is None
    else:
        symbols = [*NAMINGS[Naming(naming.species, "symbols")], "spike-in"]
        assert gene_symbols(genes).to_dict() == dict(zip(genes, symbols, strict=True))


def test_a_genes_own_symbol_is_no_alias_of_another():
    mouse = ["Actb", "Myc", "Egfr", "Trp53", "Cd4", "Mcpt1", "Gucy2d", "Cfhr3", "Amy2b"]
    others = [*mouse[:5], "Cpt1b", "Gucy2e", "Cfhr2", "Amy2a5"]
    assert harmonised(a=mouse, b=others) == {"a": mouse, "b": others}
    human = ["ACTB", "MYC", "EGFR", "CFAP90", "ZNF475"]
    assert harmonised(a=human, b=[*human[:3], "WBP11", "ZFP1"])["a"] == human
    assert members({"set": ["MYC", "CPT1B"]}, mouse) == {"set": ["Myc"]}
