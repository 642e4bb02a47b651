import re
from urllib.parse import urlsplit

import pytest

from scripts import pages

each_page = pytest.mark.parametrize("page", pages.PAGES, ids=lambda page: str(page.relative_to(pages.ROOT)))


@each_page
def test_every_code_block_runs_and_gives_the_output_and_figures_shown(page, tmp_path, request):
    blocks = pages.blocks(page)
    if any(block.language == "r" and block.runs for block in blocks):
        request.getfixturevalue("r_library")
    printed = pages.run(page, tmp_path)
    if not pages.has_its_data(page):
        pytest.skip("its code was only parsed: the public data sets are not at ../shared/data")
    assert len(printed) == sum(block.runs for block in blocks)
    assert [figure.name for figure in pages.figures(page) if not (tmp_path / figure.name).is_file()] == []
    shown, renewed = page.read_text("utf-8"), pages.with_output(page, printed)
    assert shown.splitlines() == renewed.splitlines(), "run `make vignettes`, and check the text around it"


def anchors(page):
    """The page's headings, as GitHub spells them in a link."""
    headings = re.findall(r"^#+ (.*)$", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [*pages.PAGES, pages.ROOT / "CONTRIBUTING.md", pages.ROOT / "CHANGELOG.md"],
    ids=lambda page: page.name,
)
def test_links_lead_to_files_and_headings(page):
    for link in map(urlsplit, pages.links(page)):
        if not link.scheme:
            target = page.parent / (link.path or page.name)
            assert target.exists(), link.geturl()
            assert not link.fragment or link.fragment in anchors(target), link.geturl()


def test_the_readme_lists_every_page():
    listed = {pages.ROOT / link for link in pages.links(pages.PAGES[0])}
    assert set(pages.PAGES[1:]) <= listed


def test_the_command_reference_has_every_flag():
    import typer

    from pydes.cli import app

    commands = typer.main.get_command(app).commands.values()
    flags = {option.opts[0] for command in commands for option in command.params if option.opts[0][0] == "-"}
    assert flags <= set(re.findall(r"--[a-z-]+", (pages.ROOT / "docs" / "commands.md").read_text("utf-8")))


@pytest.mark.parametrize(
    "text",
    ["```python\n1 / 0\n```", "```sh\nfalse | cat\ntrue\n```", "<!-- not run: why -->\n```sh\nif then\n```"],
)
def test_a_broken_block_is_caught(text, tmp_path):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(Exception, match=r"failed|non-zero"):
        pages.run(tmp_path / "page.md", tmp_path)


def test_blocks_share_their_state_and_renew_their_output(tmp_path):
    page = tmp_path / "page.md"
    code = "```python\nx = 6\n```\n```sh\necho 7 > y\n```\n```python\nprint(x * int(open('y').read()))\n```\n"
    page.write_text(f"{code}```text\nstale\nlines\n```\n")
    assert pages.with_output(page, pages.run(page, tmp_path)) != page.read_text()
    pages.renew(page)
    assert page.read_text() == f"{code}```text\n42\n```\n"


def test_a_page_runs_only_where_its_data_are(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "DATA", tmp_path / "data")
    page = tmp_path / "page.md"
    page.write_text("<!-- data: cohorts/liver -->\n\n```sh\ncat liver/genes.txt\n```\n")
    assert pages.run(page, tmp_path) == []
    (pages.DATA / "cohorts" / "liver").mkdir(parents=True)
    (pages.DATA / "cohorts" / "liver" / "genes.txt").write_text("ALB\n")
    assert [output for _, output in pages.run(page, tmp_path)] == ["ALB\n"]
