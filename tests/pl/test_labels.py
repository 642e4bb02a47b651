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
