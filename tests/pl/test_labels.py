import pytest
from hypothesis import given
from hypothesis import strategies as st

from pydes.pl import labels


@given(st.text(max_size=200), st.integers(8, 80))
def test_a_shortened_name_is_one_line_that_fits(name, width):
    text = labels.shorten(name, width)
    assert len(text) == min(len(name), width)
    assert "\n" not in text
    assert "\x1b" not in text


def test_related_names_stay_apart():
    stem = "Regulation-of-gene-expression-in-late-stage-pancreatic-precursor-"
    assert labels.shorten(f"{stem}alpha", 40) != labels.shorten(f"{stem}beta", 40)


@pytest.mark.parametrize("joint", "_-")
def test_a_long_name_breaks_between_words(joint):
    name = joint.join(["KEGG", "ANTIGEN", "PROCESSING", "AND", "PRESENTATION"])
    assert labels.two_lines(name, 25).split("\n") == [name[:24], name[24:]]


@given(st.integers(1, 60), st.integers(1, 60), st.integers(50, 120))
def test_a_short_pattern_keeps_both_directions(n_up, n_down, width):
    up, down = (", ".join(f"study {number}" for number in range(n)) for n in (n_up, n_down))
    text = labels.short_pattern(f"up: {up}; down: {down}", width)
    assert len(text) <= width
    assert text.startswith("up: study 0")
    assert "; down: study 0" in text


@given(st.floats(1e-299, 1))
def test_a_printed_probability_is_close(value):
    assert float(labels.probability(value)) == pytest.approx(value, rel=0.05)


def test_a_miss_is_not_rounded_to_the_threshold():
    assert labels.probability(0.0504) == "0.0504"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("HALLMARK_INTERFERON_GAMMA_RESPONSE", "Interferon gamma response"),
        ("HALLMARK_DNA_REPAIR", "DNA repair"),
        ("HALLMARK_E2F_TARGETS", "E2F targets"),
        ("HALLMARK_P53_PATHWAY", "p53 pathway"),
        ("HALLMARK_UV_RESPONSE_DN", "UV response down"),
        ("REACTOME_MRNA_SPLICING", "mRNA splicing"),
        ("KEGG_ABC_TRANSPORTERS", "ABC transporters"),
        ("MY_OWN_SET", "MY_OWN_SET"),
        ("HALLMARK_like set of mine", "HALLMARK_like set of mine"),
    ],
)
def test_only_msigdb_names_are_made_readable(name, expected):
    assert labels.readable(name) == expected


def test_sets_that_read_the_same_name_their_collection():
    names = ["HALLMARK_DNA_REPAIR", "REACTOME_DNA_REPAIR", "DNA repair", "HALLMARK_HYPOXIA"]
    assert labels.readable_names(names) == [
        "DNA repair (Hallmark)",
        "DNA repair (Reactome)",
        "DNA repair",
        "Hypoxia",
    ]
