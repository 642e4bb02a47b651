"""The report as a reader meets it, in real Chromium."""

import io
import os
import shutil

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import sync_playwright

from pydes.pl.report import render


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

    def open_report(result, width=1200, **options):
        file.write_text(render(result), encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))
        page.goto(file.as_uri())
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert problems == []


def column(page, position):
    cells = page.locator(f"#set-table tbody:visible > tr:first-child > :nth-child({position})")
    return cells.all_inner_texts()


def test_the_table_starts_with_the_best_sets_and_shows_more(visit, found):
    page = visit(found)
    assert "go up in study_1, study_2, and down in study_3, study_4." in page.inner_text("#finding")
    assert column(page, 1) == list(found.sets.index[:20])
    assert page.locator("#set-table .found").count() == (found.sets["qvalue"] <= 0.05).sum()
    page.get_by_role("button", name="Show more").click()
    assert column(page, 1) == list(found.sets.index)
    np.testing.assert_allclose(np.array(column(page, 2), float), found.sets["qvalue"], rtol=0.05)
    assert page.locator("#more").is_hidden()


def test_headings_sort_all_sets_as_numbers_or_as_text(visit, awkward):
    page = visit(awkward)
    heading = page.locator("#set-table thead")
    heading.get_by_role("button", name="Genes").click()
    assert list(map(int, column(page, 5))) == sorted(awkward.sets["n_genes"], reverse=True)[:20]
    heading.get_by_role("button", name="Genes").click()
    assert list(map(int, column(page, 5))) == sorted(awkward.sets["n_genes"])[:20]
    heading.get_by_role("button", name="Set").click()
    assert column(page, 1)[3:12] == [f"set_{number}" for number in range(2, 11)]
    heading.get_by_role("button", name="p-value").press("Enter")
    assert column(page, 1) == list(awkward.sets.index[:20])


def test_search_finds_names_and_drivers(visit, awkward, odd):
    page = visit(awkward)
    page.fill("#search", "LONG pathway")
    assert [name[:13] for name in column(page, 1)] == ["Regulation-of"]
    page.fill("#search", f"g{odd}")
    assert column(page, 1) == [odd]
    page.fill("#search", "(.*")
    assert column(page, 1) == []
    assert page.inner_text("#count") == "No set matches"


def test_a_set_opens_to_its_picture_and_drivers(visit, found):
    page, name = visit(found), found.sets.index[1]
    assert page.locator(".detail:visible").count() == 0
    page.get_by_role("button", name=name, exact=True).click()
    detail = page.locator(".detail:visible")
    drivers = found.drivers.loc[found.drivers["set"] == name, "gene"]
    assert detail.locator(".drivers").inner_text().split(", ") == list(drivers)

    page.get_by_role("button", name=name, exact=True).click()
    assert detail.count() == 0


def test_the_pixels_of_a_picture_match_the_scores_of_the_genes_named_beside_them(visit, awkward):
    page = visit(awkward)
    page.get_by_role("button", name="Regulation-of").click()
    picture = page.locator(".detail:visible .scroll > svg")
    pixels = imread(io.BytesIO(picture.screenshot()))
    grid = picture.locator("svg").first
    left, top, width, height = (float(grid.get_attribute(name)) for name in ("x", "y", "width", "height"))
    z = awkward.scores.z.loc[picture.locator("text").all_text_contents()[:30]].to_numpy()

    rows, columns = top + (np.arange(30) + 0.5) * height / 30, left + (np.arange(4) + 0.5) * width / 4
    red, _, blue = np.moveaxis(pixels[np.ix_(rows.astype(int), columns.astype(int))][..., :3], 2, 0)
    clear = np.abs(z) > 0.5
    np.testing.assert_array_equal(np.sign(red - blue)[clear], np.sign(z[clear]))
    assert np.isnan(z).any()
    np.testing.assert_allclose(red[np.isnan(z)], 0.65, atol=0.01)


def test_names_with_markup_stay_text(visit, awkward, odd):
    page = visit(awkward)
    page.locator("#set-table tbody button").first.click()
    assert page.locator("#odd, i").count() == 0
    assert column(page, 1)[0] == odd
    assert odd in page.inner_text("#finding")
    assert {f"g{odd}", "$\\s_$<i>é"} <= set(page.locator(".detail:visible svg text").all_text_contents())


def test_with_nothing_found_it_says_so(visit, nothing):
    page = visit(nothing)
    assert page.inner_text(".lead").startswith("No gene set holds more discordant genes")
    assert nothing.beyond_noise.sentence in page.inner_text("#finding")
    assert page.locator("#warnings, #finding svg, .found").count() == 0
    page.locator("#set-table tbody button").first.click()
    assert "Not significant" in page.locator(".detail:visible").inner_text()


def test_a_doubtful_study_leads_the_page(visit, reversed_study):
    page = visit(reversed_study)
    assert "study_3: It is anti-correlated" in page.locator("main > section").first.inner_text()
    assert page.locator("#studies th:has(.warning)").all_inner_texts() == ["study_3 doubt"]
    notes = page.locator("#notes").text_content()
    assert all(message in notes for message in reversed_study.notes["message"])


@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize("case", ["awkward", "crowded"])
def test_nothing_is_cut_off(case, width, request, visit):
    page = visit(request.getfixturevalue(case), width)
    page.locator("#set-table tbody button").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    clipped = """texts => texts.filter(text => {
        const box = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
        return box.left < frame.left - 1 || box.right > frame.right + 1 || box.top < frame.top - 1;
    }).map(text => text.textContent)"""
    assert page.eval_on_selector_all("svg text", clipped) == []


def test_without_scripts_everything_is_in_sight(visit, found):
    page = visit(found, java_script_enabled=False)
    assert len(column(page, 1)) == len(found.sets)
    assert page.locator(".detail").first.is_visible()
    assert page.locator("#search").is_hidden()
