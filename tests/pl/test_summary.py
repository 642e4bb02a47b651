import re
import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

import pydes
from pydes.pl.report import render
from pydes.pl.summary import for_notebook, for_terminal


def words(text):
    return " ".join(text.split())


def under(headline, text):
    """The sets that a printed result lists beneath a headline."""
    (block,) = (
        block for block in text.split("\n\n") if headline in block.partition(":")[0] and "\n  " in block
    )
    return {line.split()[0].rstrip(",") for line in block.splitlines() if re.match(r"  (?!\.\.\.)\S", line)}


def test_it_lists_each_finding_under_its_verdict(sized):
    text, verdicts = repr(sized), sized.findings["verdict"]
    assert under("reverse", text) == set(verdicts.index[verdicts == "reverses"]) >= {"set_1", "set_2"}
    assert "ONCE_DOWN" in under("between studies", text) <= set(verdicts.index[verdicts == "differs"])
    assert "EVERYWHERE_UP" in under("consistent", text) <= set(verdicts.index[verdicts == "consistent"])
    assert "up in study_1, study_2; down in study_3, study_4" in text
    assert re.search(r"from -\d\.\d\d in study_2 to .*; rests on study_2", words(text))
    assert text.isascii(), "any terminal can print it"


@pytest.mark.parametrize("summary", [for_terminal, for_notebook])
def test_it_says_what_replicates_and_differs_when_nothing_reverses(summary, sized):
    result = pydes.enrich(
        sized.scores, {name: sized.members[name] for name in ("ONCE_DOWN", "EVERYWHERE_UP")}
    )
    phrases = [
        "No set reverses.",
        "1 set differs between studies",
        "1 set is consistent",
        "up in all 4 studies",
    ]
    assert [phrase for phrase in phrases if phrase not in words(summary(result))] == []


def test_another_event_has_its_sentence(sized):
    up = words(repr(pydes.enrich(sized.scores, sized.members, event="up")))
    assert "More consistently up genes than chance gives are in 1 set: EVERYWHERE_UP." in up


def test_format_1_claims_only_what_it_tested(format_1):
    text = words(repr(format_1))
    assert "more discordant genes than chance" in text
    assert "reverse" not in text


@pytest.mark.parametrize("summary", [for_terminal, for_notebook])
def test_theta_comes_with_the_test_against_noise(summary, nothing):
    text = words(summary(replace(nothing, options=nothing.options | {"constrain": False})))
    assert "No set was called." in text
    assert f"{nothing.beyond_noise.sentence} The model puts their share of all genes (theta) at" in text
    assert "which noise can explain" in text


@pytest.mark.parametrize("summary", [for_terminal, for_notebook])
def test_a_warning_comes_before_the_finding(summary, reversed_study):
    text = words(summary(reversed_study))
    assert text.index("study_3: It is anti-correlated") < text.index("Tested ")


@pytest.mark.parametrize("show", [for_terminal, for_notebook, render])
def test_a_split_is_no_evidence_about_its_marker(show, found):
    split = replace(found, options=found.options | {"split_by": "TP53"})
    assert "no evidence about TP53" in words(show(split))
    assert "no evidence about" not in words(show(found))


def test_a_warning_about_many_studies_is_given_once(crowded):
    rows = [
        ("warning", name, f"Width {number}.5.", 0, "") for number, name in enumerate(crowded.studies.index)
    ]
    rows.append(("warning", "last", "It is reversed.", 0, ""))
    text = words(for_terminal(replace(crowded, notes=pd.DataFrame(rows, columns=crowded.notes.columns))))
    assert text.count("Warning:") == 2
    assert "Likewise 43 more" in text
    assert "last: It is reversed." in text


def test_sets_that_repeat_a_better_one_are_only_counted(sized):
    copies = {
        f"{name}_{n}": sized.members[name][n:] for name in ("set_1", "EVERYWHERE_UP") for n in range(11)
    }
    text = repr(pydes.enrich(sized.scores, copies))
    assert len(under("11 sets reverse", text)) == len(under("11 sets are consistent", text)) == 1
    assert text.count("and 10 related") == 2


def test_a_doubtful_study_stands_beside_the_reversal_that_it_could_cause(found):
    doubted = replace(found, findings=found.findings.assign(rests_on="study_3", doubtful=True))
    assert "rests on study_3, so on a study in doubt" in words(repr(doubted))


def test_terminal_escapes_in_names_stay_text(found):
    z = found.scores.z.rename(columns={"study_1": "a\x1b]0;title\x07\nb"})
    text = repr(pydes.enrich(z, {"\x1b[2J\x9b31m\u202e": found.members["set_1"]}))
    assert "[2J" in text
    assert "title" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("width", [60, 80, 132])
@pytest.mark.parametrize("case", ["awkward", "crowded", "reversed_study"])
def test_it_fits_the_terminal(case, width, request, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(width))
    assert min(width - 20, 80) < max(map(len, repr(request.getfixturevalue(case)).splitlines())) <= width


def test_names_stay_text(awkward, odd):
    assert odd in for_terminal(awkward, 100)
    assert "&lt;b id=" in awkward._repr_html_()
    assert "<b id=" not in awkward._repr_html_()
    assert "<i>" not in awkward._repr_html_()


def test_summaries_and_reports_do_not_wait_for_matplotlib():
    code = "import sys, pydes.pl.summary, pydes.pl.report; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
