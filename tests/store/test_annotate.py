import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pydes
from pydes import InputError
from pydes.io.genes.across_studies import renamed
from pydes.store.annotate import annotate, stored_record
from pydes.store.record import FORMAT_VERSION, Record
from pydes.store.uns import storable_names

STUDIES = ["CD4/CD8", "CD4-CD8", "cd4-cd8", "gene", "_index", "..", "zarr.json", "Zellen β" * 40]


def put(adata, names=("A", "B", "C"), key="pydes", matrix="z"):
    index = pd.Index(names, name="gene")
    genes = pd.DataFrame(
        {
            "probability": [0.1, 0.2, 0.3],
            "pattern": ["", "up: CD4/CD8", "NA"],
            "n_studies": [2, 3, 4],
            "called": [False, True, True],
        },
        index,
    )
    z = pd.DataFrame(np.arange(24.0).reshape(3, 8), index, pd.Index(STUDIES, name="study")).mask(
        lambda z: z == 5
    )
    record = Record(
        "enrichment",
        {"genes": genes, "scores": z, "drivers": genes.iloc[:0]},
        {"residuals": np.ones((3, 2), np.float32)},
        {"options": {"event": "discordant", "n_jobs": None, "contrast": ["a", ["b/c"], 0]}, "notes": []},
    )
    annotate(adata, key, genes=genes, matrices={matrix: z}, record=record)
    return record


def container(names, **columns):
    return anndata.AnnData(np.zeros((2, len(names))), var=pd.DataFrame(columns, index=list(names)))


def test_genes_are_matched_by_name_and_the_rest_are_missing():
    adata = container(["C", "other", "A"])
    put(adata)
    np.testing.assert_array_equal(adata.var["pydes_probability"], [0.3, np.nan, 0.1])
    assert adata.var["pydes_n_studies"].tolist() == [4, pd.NA, 2]
    assert adata.var["pydes_pattern"].isna().tolist() == [False, True, False]
    np.testing.assert_array_equal(adata.varm["pydes_z"].iloc[:, 0], [16, np.nan, 0])
    assert adata.uns["pydes"]["params"]["event"] == "discordant"


@pytest.mark.filterwarnings("ignore:Writing zarr v2")
@pytest.mark.parametrize("form", ["h5ad", "zarr"])
def test_the_whole_record_survives_a_file(tmp_path, form):
    adata = container(["C", "other", "A"])
    record = put(adata)
    pd.testing.assert_frame_equal(stored_record(adata, "pydes").tables["genes"], record.tables["genes"])
    getattr(adata, f"write_{form}")(tmp_path / f"a.{form}")
    reread = getattr(anndata, f"read_{form}")(tmp_path / f"a.{form}")
    restored = stored_record(reread, "pydes")
    assert (restored.kind, restored.details) == (record.kind, record.details)
    for name, table in record.tables.items():
        pd.testing.assert_frame_equal(restored.tables[name], table)
    np.testing.assert_array_equal(restored.arrays["residuals"], record.arrays["residuals"], strict=True)
    np.testing.assert_array_equal(reread.varm["pydes_z"], adata.varm["pydes_z"])
    assert reread.uns["pydes"]["format_version"] == FORMAT_VERSION
    put(reread)
    getattr(reread, f"write_{form}")(tmp_path / f"b.{form}")


def test_a_second_result_replaces_the_first_and_spares_the_rest():
    adata = container("ABC", pydes_mine=[1, 2, 3])
    put(adata, key="pydes_other")
    put(adata)
    put(adata, names=["C", "B", "A"], matrix="states")
    assert set(adata.varm) == {"pydes_other_z", "pydes_states"}
    assert adata.var["pydes_probability"].tolist() == [0.3, 0.2, 0.1]
    assert adata.var["pydes_other_probability"].tolist() == [0.1, 0.2, 0.3]
    assert adata.var["pydes_mine"].tolist() == [1, 2, 3]


def test_the_users_own_entries_are_not_overwritten():
    adata = container("ABC", pydes_pattern=list("xyz"))
    with pytest.raises(InputError, match=r"var\[pydes_pattern\]"):
        put(adata)
    assert adata.var.to_dict("list") == {"pydes_pattern": list("xyz")}
    assert not adata.uns


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
@pytest.mark.parametrize(
    ("adata", "names", "expected"),
    [
        (lambda: container(["ENSG00000000002.7", "x"]), [f"ENSG0000000000{n}" for n in "123"], [0.2, np.nan]),
        (lambda: container(["p1", "p2", "p3"], symbol=["C", "A", "C"]), "ABC", [0.3, 0.1, 0.3]),
        (lambda: container("xy", n_cells=[1, 2], entrez=[3, 1]), "123", [0.3, 0.1]),
        (lambda: container(["Dl", "dl", "b"]), ["dl", "B", "C"], [np.nan, 0.1, 0.2]),
        (lambda: container("AAB"), "ABC", [0.1, 0.1, 0.2]),
    ],
)
def test_genes_are_found_however_the_container_names_them(adata, names, expected):
    adata = adata()
    put(adata, list(names))
    np.testing.assert_array_equal(adata.var["pydes_probability"], expected)


def test_a_view_is_annotated_without_touching_its_parent():
    parent = container("ABC")
    view = parent[:, ["B", "A"]]
    put(view)
    assert view.var["pydes_probability"].tolist() == [0.2, 0.1]
    assert parent.var.columns.empty
    assert not parent.uns


def test_refusals_name_their_cause():
    with pytest.raises(InputError, match="Only 0 of the result's 3 genes"):
        put(container("xyz", n_cells=[1, 2, 3]), list("123"))
    with pytest.raises(InputError, match="no slash"):
        put(container("ABC"), key="a/b")
    with pytest.raises(InputError, match="not in a DataFrame"):
        put(pd.DataFrame())
    adata = container("ABC")
    put(adata)
    with pytest.raises(InputError, match="results under 'pydes'"):
        stored_record(adata, "other")
    adata.uns["pydes"]["format_version"] += 1
    with pytest.raises(InputError, match="format"):
        stored_record(adata, "pydes")


@given(st.lists(st.text("aA/\\._-2", max_size=4)))
def test_storable_names_are_distinct_plain_file_names(names):
    stored = storable_names(names)
    assert len({name.lower() for name in stored}) == len(names)
    assert all(name and name[0] not in "._" and not set(name) & set("/\\") for name in stored)


def test_genes_are_found_after_the_users_own_map():
    genes = pd.DataFrame({"probability": [0.1, 0.2]}, ["A", "B"])
    given, final = {"a": pd.Index(["1_at", "2_at", "3_at"])}, {"a": pd.Index(["B", "", "A"])}
    record = Record("enrichment", {"renamed": renamed(given, final).to_frame()}, {}, {"options": {}})
    adata = container(given["a"])
    annotate(adata, "pydes", genes=genes, matrices={}, record=record)
    np.testing.assert_array_equal(adata.var["pydes_probability"], [0.2, np.nan, 0.1])


@pytest.mark.parametrize("verb", ["cluster", "decompose"])
def test_groups_of_genes_are_found_after_the_users_own_map(verb, tmp_path):
    z = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 5))).rename(index="{}_at".format)
    tables = {f"s{study}": pd.DataFrame({"logFC": it / 2, "z": it}) for study, it in z.items()}
    names = {probe: f"G{number}" for number, probe in enumerate(z.index[::-1])}
    result = getattr(pydes, verb)(pydes.read_results(tables, id_map=names), k=1, standardize=False)
    for found in (result, pydes.load(result.write(tmp_path))):
        adata = container(z.index)
        found.annotate(adata, "found")
        if verb == "cluster":
            assert adata.var["found_module"].notna().all()
        else:
            np.testing.assert_allclose(
                adata.var["found_baseline"], result.baseline[list(map(names.get, z.index))]
            )


def test_modules_of_log_ratios_are_annotated_after_the_users_own_map(tmp_path):
    adata = pydes.simulate.expression(n_genes=60, n_sets=0, n_enriched=0).data
    adata.var_names = [f"{number}_at" for number in range(adata.n_vars)]
    names = {probe: f"G{number}" for number, probe in enumerate(adata.var_names[::-1])}
    ratios = pydes.log_ratios(adata, ("group", "test", "reference"), pair="donor", id_map=names)
    modules = pydes.cluster(ratios.iloc[:, :12], "hierarchical", k=3)
    pydes.load(modules.write(tmp_path)).annotate(adata, "found")
    assert adata.var["found_module"].tolist() == modules.labels[adata.var_names.map(names)].tolist()
