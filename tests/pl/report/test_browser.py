"""The report as a reader meets it, in real Chromium."""

import io
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect, sync_playwright

import pydes
from pydes.pl import labels
from pydes.pl.report import render
from pydes.spreadsheets import guarded

pytestmark = pytest.mark.filterwarnings("ignore::pydes.PydesWarning")


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Open a result's report with no network. Any error, or request for another file, fails the test."""
    file, problems, pages = tmp_path / "report.html", [], []

    def open_report(result, width=1366, scripts=True, **state):
        file.write_text(render(result), encoding="utf-8")
        page = browser.new_page(
            viewport={"width": width, "height": 768}, offline=True, java_script_enabled=scripts
        )
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "request", lambda sent: sent.url.startswith((file.as_uri(), "blob:")) or problems.append(sent.url)
        )
        page.goto(f"{file.as_uri()}#{urlencode(state)}")
        pages.append(page)
        if scripts:
            page.wait_for_selector("body.drawn")
        return page

    yield open_report
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture(scope="module")
def nested(sized):
    """UP_A and UP_B repeat EVERYWHERE_UP. Of THIN, study_3 measured 4 genes, which rise there."""
    scores, up = sized.scores, list(sized.members["EVERYWHERE_UP"])
    thin = [*up[:4], *scores.z.index[1300:1326]]
    gaps = pd.DataFrame(False, scores.z.index, scores.z.columns)
    gaps.loc[thin[4:], "study_3"] = True
    scores = replace(scores, **{name: table.mask(gaps) for name, table in scores.by_gene.items()})
    return pydes.enrich(scores, sized.members | {"UP_A": up[:25], "UP_B": up[10:], "THIN": thin})


@pytest.fixture(scope="module")
def alone(sized):
    return pydes.enrich(sized.scores[["study_2"]], sized.members)


@pytest.fixture(scope="module")
def format_2():
    return pydes.load(Path(__file__).parents[2] / "formats" / "version_2" / "enrichment")


def listed(page):
    return page.locator("#set-table tbody th > a").all_text_contents()


def printed(figure):
    """Effect, low and high, as each row of a forest plot prints them."""
    texts = " ".join(figure.locator("text").all_text_contents()).replace("−", "-")
    return re.findall(r"(\S+) \[(\S+), (\S+)\]", texts)


def as_printed(table, decimals=2):
    rows = table[["effect", "low", "high"]].dropna().to_numpy()
    return [tuple(f"{value:z.{decimals}f}" for value in row) for row in rows]


def saved(page, button):
    with page.expect_download() as download:
        button.dispatch_event("click")
    assert re.fullmatch(r"[\w-]+\.(svg|png|tsv)", download.value.suggested_filename)
    return download.value.path().read_bytes()


def saved_table(page):
    text = saved(page, page.get_by_role("button", name="as TSV"))
    return pd.read_csv(io.BytesIO(text), sep="\t", dtype=str, keep_default_na=False, index_col="set")


def tiles(rows):
    """Rows x studies of each tile's mark, its red less its blue, and its width."""
    found = rows.evaluate_all("""rows => rows.map(row => [...row.querySelectorAll('.tile')].map(tile => {
        const [red, , blue] = getComputedStyle(tile).backgroundColor.match(/\\d+/g);
        return [tile.textContent.length, red - blue, tile.offsetWidth];
    }))""")
    return np.moveaxis(np.array(found), 2, 0)


def focused(page):
    return page.evaluate("document.activeElement.textContent")


def test_the_first_screen_is_the_findings_and_its_picture_agrees_with_their_words(visit, nested):
    page, findings = visit(nested), nested.findings
    rows = page.locator("#findings tr[data-set]")
    assert rows.locator("th > a:first-child").all_text_contents() == list(findings.index)
    expect(rows.last).to_be_in_viewport(ratio=1)
    expect(page.locator("#findings-key svg")).to_be_in_viewport(ratio=1)
    directions = nested.by_study.pivot(index="set", columns="study", values="direction").loc[findings.index]
    dots, redness, _ = tiles(rows)
    np.testing.assert_array_equal(dots * np.sign(redness), directions)
    assert rows.locator(".leading").all_text_contents() == list(findings["genes"])
    assert "up in study_1, study_2; down in study_3, study_4" in page.inner_text("#findings .reverses")
    assert "rests on study_2" in rows.filter(has_text="ONCE_DOWN").inner_text()
    assert "theta" not in page.content().partition("<script")[0]


def test_a_finding_leads_to_its_sets_and_the_table_folds_them_under_it(visit, nested):
    page, groups = visit(nested), nested.sets["group"]
    leader = groups["UP_A"]
    related = list(groups.index[groups == leader])
    page.locator("#findings tr", has_text=leader).get_by_text("related set").click()
    assert listed(page) == related != [leader]
    page.get_by_role("button", name="Clear the filters").click()
    assert listed(page) == [*nested.findings.index, *nested.sets.index[nested.sets["verdict"] == ""]]
    page.locator("#set-table tr", has_text=leader).get_by_role("button").click()
    assert listed(page)[listed(page).index(leader) :][: len(related)] == related


def test_every_set_opens_with_the_digits_of_the_tables_and_its_genes(visit, sized):
    page = visit(sized, flat="yes")
    for name, rows in sized.by_study.groupby("set"):
        page.locator("#set-table").get_by_text(name, exact=True).first.dispatch_event("click")
        forest = page.locator("dialog figure").first
        assert printed(forest) == as_printed(pd.concat([rows, sized.overall.loc[[name]]]))
        qvalues = [text for text in forest.locator("text").all_text_contents() if text.startswith("q ")]
        assert qvalues[:-1] == [f"q = {labels.probability(q)}" for q in rows["qvalue"]]
        assert page.inner_text("dialog h3").startswith(f"Its {sized.sets['n_genes'][name]} genes")
        drivers = sized.drivers.loc[sized.drivers["set"] == name, "gene"]
        assert set(page.locator("dialog .driver").all_text_contents()) == set(drivers)
    page.goto(f"{page.url.partition('#')[0]}#set=ONCE_DOWN")
    expect(page.locator("dialog h3")).to_contain_text("39 genes, and 1 more that too few studies measured")


def test_a_study_that_measures_few_of_a_sets_genes_is_not_set_beside_the_others(visit, nested):
    page, rows = visit(nested, search="thin"), nested.by_study.query("set == 'THIN'")
    (widths,) = tiles(page.locator("#set-table tbody tr"))[2]
    assert list(widths < widths.max() / 2) == list(rows["thin"]) == [False, False, True, False]
    assert saved_table(page).loc["THIN", "thin in study_3"] == "1"
    assert "Small tile" in page.inner_text("#set-table .key")
    page.click("#set-table tbody a")
    texts = page.locator("dialog figure").first.locator("text").all_text_contents()
    assert {"4 genes", "30 genes", *(labels.number(value, ".2f") for value in rows["shared_effect"])} <= set(
        texts
    )


def test_any_measured_gene_is_found_with_its_numbers(visit, sized):
    page, scores = visit(sized), sized.scores
    estimates, pooled = scores.estimates, scores.meta_analysis()
    for at in (1, 700, -1):
        gene = scores.z.index[at]
        page.fill("[name=search]", gene.upper())
        own = pd.DataFrame({part: getattr(estimates, part)[at] for part in ("effect", "low", "high")})
        together = as_printed(pooled.loc[[gene]]) if own["effect"].count() > 1 else []
        assert printed(page.locator("#gene-matches")) == as_printed(own) + together
        assert (
            page.locator("#gene-matches text", has_text="not measured").count() == own["effect"].isna().sum()
        )
    assert gene not in sized.genes.index
    assert (listed(page), page.inner_text("#set-table mark")) == (["ONCE_DOWN"], f"holds {gene}")
    page.click("#gene-matches h3 a")
    assert page.locator("dialog tbody th a").all_text_contents() == ["ONCE_DOWN"]


def test_a_whole_word_and_a_gene_come_before_part_of_a_word(visit, found):
    z = found.scores.z.rename(index={"gene_1500": "EGFR"})
    sets = {
        "VEGFR2_signalling": found.members["set_1"],
        "Growth": z.index[1490:1510],
        "By-EGFR": z.index[900:920],
    }
    page = visit(pydes.enrich(z, sets | {"Other": z.index[800:820]}), search="egfr", flat="yes")
    assert listed(page) == ["By-EGFR", "Growth", "VEGFR2_signalling"]
    assert page.locator("#set-table mark").all_text_contents() == ["EGFR", "holds EGFR", "EGFR"]
    page.fill("[name=search]", "(.*")
    assert page.inner_text("#count") == "No tested set or measured gene matches."


@pytest.mark.parametrize(
    ("kind", "own"),
    [("symbols", "CXCL8"), ("symbols", "IL8"), ("entrez", "3576"), ("ensembl", "ENSG00000169429")],
)
def test_a_gene_is_found_by_any_of_its_names(kind, own, visit, found):
    reference = pydes.datasets.reference
    known = reference.symbols("human") if kind == "symbols" else reference.gene_map("human", kind)
    others = sorted(set(known) - {own, "CXCL8"})[::7][: len(found.scores.z) - 1]
    z = found.scores.z.set_axis([*others, own])
    page = visit(
        pydes.enrich(z, {"HALLMARK_INTERFERON_GAMMA_RESPONSE": z.index[-20:], "TLR_10": z.index[:20]})
    )
    for name in ("cxcl8", "IL8", "3576", "ENSG00000169429.11"):
        page.fill("[name=search]", name)
        assert page.locator("#gene-matches h3 a").all_text_contents() == ["IL8" if own == "IL8" else "CXCL8"]
        assert listed(page) == ["Interferon gamma response"]
    assert "HALLMARK_INTERFERON_GAMMA_RESPONSE" in page.inner_text("#set-table small")


def test_a_search_says_when_a_filter_hides_a_match(visit, sized):
    page = visit(sized, verdict="reverses", search="once")
    assert (listed(page), page.inner_text("#count mark").strip()) == ([], "The filters hide 1 matching set.")
    page.get_by_role("button", name="Clear the filters").click()
    assert (listed(page), focused(page)) == (["ONCE_DOWN"], "All sets")


def test_the_filters_keep_the_sets_of_a_verdict_and_those_that_go_one_way_in_a_study(visit, sized):
    page, verdicts = visit(sized, flat="yes"), sized.sets["verdict"]
    for verdict in verdicts.unique():
        page.select_option("[name=verdict]", verdict or "none")
        assert set(listed(page)) == set(verdicts.index[verdicts == verdict])
    page.select_option("[name=verdict]", "")
    page.select_option("[name=study]", "study_2")
    for direction, sign in {"up": 1, "down": -1}.items():
        page.select_option("[name=direction]", direction)
        expected = sized.by_study.query(f"study == 'study_2' and direction == {sign}")["set"]
        assert set(listed(page)) == set(expected) != set()


def test_the_table_sorts_by_its_headings_and_saves_what_it_shows(visit, nested):
    page, effects = visit(nested, flat="yes"), nested.effects["study_2"]
    heading, unsorted = page.locator("#set-table thead").get_by_role("button", name="study_2"), listed(page)
    heading.press("Enter")
    assert effects[listed(page)].round(2).is_monotonic_decreasing
    page.keyboard.press("Enter")
    assert effects[listed(page)].round(2).is_monotonic_increasing

    table = saved_table(page)
    assert list(table.index) == listed(page)
    assert list(table["effect in study_2"]) == [f"{value:z.2f}" for value in effects[table.index]]
    assert list(table["verdict"]) == list(nested.sets["verdict"][table.index])
    heading.click()
    assert listed(page) == unsorted
    page.get_by_role("button", name="Gene set", exact=True).click()
    assert [name for name in listed(page) if name.startswith("set_")] == [f"set_{n}" for n in range(1, 21)]


def test_a_long_table_shows_more_and_saves_names_that_no_spreadsheet_runs(visit, found):
    names = ["=1+1", "+A", "-B", "@C", '"=D', "'E", 'F "G"', *(f"plain_{n}" for n in range(60))]
    sets = {name: found.scores.z.index[700 + 15 * n :][:15] for n, name in enumerate(names)}
    page = visit(pydes.enrich(found.scores.z.add_prefix("="), sets), flat="yes")
    assert sorted(saved_table(page).index) == sorted(map(guarded, names))
    assert len(listed(page)) == 50
    page.get_by_role("button", name="Show more").click()
    assert (len(listed(page)), focused(page)) == (len(names), listed(page)[50])


def test_a_link_opens_on_its_view_and_the_focus_follows(visit, sized):
    page = visit(sized, methods="")
    assert page.locator("section:visible > h2").all_text_contents() == [focused(page)] == ["Methods"]
    page.get_by_role("link", name="Findings").press("Enter")
    assert page.locator("section:visible > h2").all_text_contents() == [focused(page)] == ["Findings"]
    page.locator("#findings").get_by_role("link", name="ONCE_DOWN").press("Enter")
    assert focused(page) == "ONCE_DOWN"
    gene = page.locator("dialog .genes a").first.inner_text()
    page.locator("dialog .genes a").first.press("Enter")
    assert focused(page) == gene
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("#findings$"))
    expect(page.locator("#findings").get_by_role("link", name="ONCE_DOWN")).to_be_focused()


def test_back_undoes_each_step(visit, sized):
    page, search = visit(sized), "[name=search]"
    page.type(search, "once")
    page.click("#set-table tbody a")
    page.locator("dialog .genes a").first.click()
    page.go_back()
    expect(page.locator("dialog h2")).to_have_text("ONCE_DOWN")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    page.reload()
    expect(page.locator("#set-table tbody th > a")).to_have_text(["ONCE_DOWN"])
    page.go_back()
    expect(page.locator(search)).to_have_value("")
    expect(page.locator("#findings")).to_be_visible()


def test_each_figure_saves_with_its_title_key_and_axis_labels(visit, awkward, odd):
    page = visit(awkward, 390)
    page.get_by_role("link", name="Studies", exact=True).click()
    page.fill("[name=search]", f"g{odd}")
    page.click("#set-table tbody a")
    expected = [
        ["Findings", "z-score", "Dot: up or down"],
        [f"g{odd}", "z-score", "Filled: p"],
        ["Gene sets", odd, "z-score"],
        ["Agreement between studies", "Correlation of z-scores"],
        ["The genes' z-scores", "Density"],
        ["Sets rich in discordant genes", "Expected −log10 p", "Observed −log10 p", "q ≤ 0.05"],
        [odd, "Verdict: ", "z-score", "Filled: up or down"],
        [f"Genes of {odd}", f"g{odd}", "z-score", "Grey: not measured"],
    ]
    for buttons, phrases in zip(page.locator(".saving").all(), expected, strict=True):
        drawing = ElementTree.fromstring(saved(page, buttons.get_by_text("Save SVG")))
        assert (drawing.tag, drawing.findall(".//{*}a")) == ("{http://www.w3.org/2000/svg}svg", [])
        text = " ".join("".join(line.itertext()) for line in drawing.findall(".//{*}text"))
        assert [phrase for phrase in phrases if phrase not in text] == []
    pixels = imread(io.BytesIO(saved(page, buttons.get_by_text("Save PNG"))))
    assert pixels.shape[:2] == (3 * float(drawing.get("height")), 3 * float(drawing.get("width")))
    assert pixels[..., 3].min() == 1
    assert np.ptp(pixels[..., 0] - pixels[..., 2]) > 0.8, "it has both red and blue"


def test_the_colours_of_a_picture_match_the_scores_of_the_genes_named_beside_them(visit, awkward):
    name = next(name for name in awkward.sets.index if name.startswith("Regulation"))
    picture = visit(awkward, set=name).locator("dialog figure").last
    z = awkward.scores.z.loc[picture.locator("svg a").all_text_contents()].to_numpy()
    fills = (
        picture.locator("[aria-label=rect]")
        .first.locator("rect")
        .evaluate_all("cells => cells.map(cell => getComputedStyle(cell).fill.match(/\\d+/g).map(Number))")
    )
    red, _, blue = np.moveaxis(np.reshape(fills, (*z.shape, 3)), 2, 0)
    clear = np.abs(z) > 1
    np.testing.assert_array_equal(np.sign(red - blue)[clear], np.sign(z[clear]))
    assert set(red[np.isnan(z)]) == {0xA6}


def test_names_with_markup_stay_text(visit, awkward, odd):
    page = visit(awkward, search=f"g{odd}")
    assert listed(page) == [odd]
    page.click("#set-table tbody a")
    assert page.locator("#odd, i").count() == 0
    assert odd in page.text_content("#findings")
    assert page.inner_text("dialog h2") == odd
    assert {f"g{odd}", "$\\s_$<i>é"} <= set(page.locator("dialog text").all_text_contents())


def test_with_nothing_found_it_says_so_and_draws_nothing(visit, nothing):
    page = visit(nothing)
    assert page.inner_text("#remarks").startswith("No set was called.")
    assert "rest on an assumed correlation" in page.inner_text("#remarks")
    assert page.locator("#warnings, #findings table, #findings svg").count() == 0
    page.click("#remarks a")
    assert listed(page)[0] == nothing.sets.index[0]


def test_what_rests_on_a_doubtful_study_is_marked_and_can_be_hidden(visit, nested):
    doubts = nested.studies["doubt"].mask(nested.studies.index == "study_2", "It is odd.")
    doubtful = nested.findings["rests_on"].str.contains("study_2")
    result = replace(
        nested,
        studies=nested.studies.assign(doubt=doubts),
        findings=nested.findings.assign(doubtful=doubtful),
    )
    page = visit(result)
    assert page.locator("#findings .doubtful").count() == doubtful.sum() > 0
    assert "study_2 *" in page.locator("#findings thead .strip > *").all_text_contents()
    page.click("#remarks a")
    expect(page.get_by_label("Hide what rests on a study in doubt")).to_be_checked()
    hidden = result.sets.index[result.sets["group"].isin(doubtful.index[doubtful])]
    assert set(saved_table(page).index) == set(result.sets.index) - set(hidden)


def test_warnings_come_first_and_every_note_is_there(visit, reversed_study):
    page = visit(reversed_study)
    assert "study_3: It is anti-correlated" in page.inner_text("#warnings")
    assert page.locator("#studies th:has(.warning)").all_text_contents() == ["study_3 in doubt"]
    notes = page.locator("#notes").text_content()
    assert all(message in notes for message in reversed_study.notes["message"])


def test_one_study_has_a_volcano_whose_genes_open(visit, alone):
    page = visit(alone)
    volcano = page.locator("[data-figure=volcano]")
    expect(volcano).to_be_in_viewport()
    assert volcano.locator("[aria-label=dot]").first.locator("circle").count() == len(alone.genes)
    gene = volcano.locator("svg a").first.text_content()
    volcano.locator("svg a").first.dispatch_event("click")
    assert page.inner_text("dialog h2") == gene
    assert "Pooled" not in page.inner_text("dialog")


def test_a_weighted_set_shows_its_weights(visit, sized):
    weights = dict.fromkeys(sized.members["EVERYWHERE_UP"], -0.5)
    page = visit(pydes.enrich(sized.scores, {"Repressor": weights}), set="Repressor")
    assert "for a weighted set, more active" in page.text_content(".scope")
    assert "down in all 4 studies" in page.text_content("#findings")
    assert "driver, weight −0.5" in page.locator("dialog text").all_text_contents()


def test_a_continuous_contrast_keeps_the_digits_of_its_small_effects(visit):
    simulated = pydes.simulate.expression(n_studies=2, n_genes=600, n_sets=10, paired=False)
    simulated.data.obs["dose"] = 1000.0 * (simulated.data.obs["group"] == "test") + np.arange(
        simulated.data.n_obs
    )
    result = pydes.enrich(pydes.score(simulated.data, "dose", study="study"), simulated.gene_sets)
    name = result.sets.index[0]
    page = visit(result, set=name)
    numbers = printed(page.locator("dialog figure").first)[:2]
    decimals = len(numbers[0][0].partition(".")[2])
    assert numbers == as_printed(result.by_study.query("set == @name"), decimals)
    assert float(numbers[0][0]) == pytest.approx(result.effects.iloc[0, 0], rel=0.05)
    assert "Up means rising with dose" in page.text_content(".scope")
    assert "Mean log2 change per unit of dose" in page.text_content("#findings-key")


def test_the_papers_numbers_come_only_when_they_were_asked_for(visit, found):
    assert "DES" not in visit(found, set="set_1").inner_text("dialog")
    page = visit(pydes.enrich(found.scores, found.members, constrain=False), set="set_1")
    assert "false discovery rate of DES" in page.inner_text("dialog")
    assert "theta" in page.text_content("#remarks")


def test_a_result_of_format_1_shows_what_it_has_and_no_more(visit, format_1):
    page = visit(format_1, sets="", set=format_1.sets.index[0])
    assert page.text_content("#remarks").startswith("An earlier release")
    assert page.locator("[name=direction]").is_hidden()
    assert printed(page.locator("dialog figure").first) == []
    assert page.locator("dialog .genes a").count() == format_1.sets["n_genes"].iloc[0]


ILLEGIBLE = """texts => texts.filter(text => {
    const box = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
    const zoom = frame.width / text.ownerSVGElement.viewBox.baseVal.width;
    const size = parseFloat(getComputedStyle(text).fontSize) * zoom;
    return frame.width > 0 && (size < 11 ||
        box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1);
}).map(text => text.textContent)"""


OVERFLOWING = """all => all.filter(box => box.clientWidth && box.scrollWidth > box.clientWidth + 1)
    .map(box => box.outerHTML.slice(0, 200))"""


@pytest.mark.parametrize("case", ["awkward", "crowded", "nested", "alone", "format_1", "format_2"])
def test_nothing_is_cut_off_tiny_or_missing(case, request, visit):
    result = request.getfixturevalue(case)
    page = visit(result, 390)
    views = [{"findings": ""}, {"studies": ""}, {"search": result.genes.index[1]}, {"sets": ""}]
    for width in (390, 1366):
        page.set_viewport_size({"width": width, "height": 768})
        for state in [*views, {"set": result.sets.index[0]}, {"gene": result.genes.index[1]}]:
            page.goto(f"{page.url.partition('#')[0]}#{urlencode(state)}")
            assert page.eval_on_selector_all("svg text", ILLEGIBLE) == []
            assert page.eval_on_selector_all("html, dialog, .rows td, .rows th.number", OVERFLOWING) == []
            words = " ".join(page.locator("main, dialog").all_text_contents())
            assert (
                re.findall(r"\b(?:nan|NaN|inf|Infinity|None|undefined|false|object Object)\b(?! disc)", words)
                == []
            )


def test_without_scripts_the_findings_and_methods_are_in_sight(visit, sized):
    text = visit(sized, scripts=False).inner_text("main")
    assert [
        phrase for phrase in ("EVERYWHERE_UP", "need JavaScript", "We analysed") if phrase not in text
    ] == []
