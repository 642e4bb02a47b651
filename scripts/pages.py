"""Runs the code blocks of the README, docs/ and the vignettes.

A page's blocks run in order in one empty folder, with one live process a language. A block under the line
``<!-- not run: REASON -->`` is only parsed. A page with the line ``<!-- data: reversals/hypoxia -->`` finds a
copy of that folder of the public data, as ``hypoxia``. Where the data are absent, that page is only parsed.

A page shows its output in a ``text`` block straight after a code block, and its pictures from ``figures/``.
The tests compare that output with what the code prints, and ``make vignettes`` renews both.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
PAGES = [
    page
    for pattern in ("README.md", "docs/*.md", "vignettes/*.md", "r_wrapper/vignettes/*.Rmd")
    for page in sorted(ROOT.glob(pattern))
]

_DONE = "-- block done --"
# Each reads file names from stdin, runs each file, and stops at the first error.
_INTERPRETERS = {
    "python": [
        sys.executable,
        "-c",
        "for _file in __import__('sys').stdin:\n"
        "    exec(compile(open(_file.strip(), 'rb').read(), _file.strip(), 'exec'))\n"
        f"    print({_DONE!r}, flush=True)",
    ],
    "r": [
        "Rscript",
        "-e",
        "options(width = 110); local({ input <- file('stdin', 'r');"
        " while (length(name <- readLines(input, 1))) {"
        f" source(name, print.eval = TRUE); cat('{_DONE}', fill = TRUE); flush(stdout()) }} }})",
    ],
    "sh": ["bash", "-eo", "pipefail", "-c", f'while read -r f; do . "$f" </dev/null; echo "{_DONE}"; done'],
}
_PARSERS = {
    "python": [sys.executable, "-m", "ast"],
    "r": ["Rscript", "-e", "parse(file('stdin'))"],
    "sh": ["bash", "-n"],
}


class Block(NamedTuple):
    language: str
    code: str
    line: int
    runs: bool
    output_lines: slice | None


def data_folders(page: Path) -> list[Path]:
    return [DATA / name for name in re.findall(r"^<!-- data: (\S+) -->$", page.read_text("utf-8"), re.M)]


def has_its_data(page: Path) -> bool:
    """A misspelt folder counts as present, so that it fails where the data are."""
    return DATA.is_dir() or not data_folders(page)


def blocks(page: Path) -> list[Block]:
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    found = []
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
        if token.type != "fence" or token.info == "text":
            continue
        if token.info not in _INTERPRETERS:
            raise ValueError(f"{page.name}:{token.map[0] + 1}: mark the block python, r, sh or text.")
        runs = has_its_data(page) and not (before and before.content.startswith("<!-- not run: "))
        shown = slice(after.map[0] + 1, after.map[1] - 1) if after and after.info == "text" else None
        found.append(Block(token.info, token.content, token.map[0] + 1, runs, shown))
    return found


def links(page: Path) -> list[str]:
    """The targets of the page's links and pictures."""
    tokens = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    inline = (child.attrs for token in tokens for child in token.children or ())
    return [str(attrs[key]) for attrs in inline for key in ("href", "src") if key in attrs]


def figures(page: Path) -> list[Path]:
    """The pictures that the page's own code must draw, under the same file names."""
    return [page.parent / link for link in links(page) if re.fullmatch(r"(vignettes/)?figures/.*\.png", link)]


def run(page: Path, folder: Path) -> list[tuple[Block, str]]:
    """Each block that was run, with what it printed. Raises if one fails."""
    printed, processes = [], {}
    if has_its_data(page):
        for data in data_folders(page):
            shutil.copytree(data, folder / data.name)
    with ExitStack() as stack:
        scripts = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for block in blocks(page):
            if not block.runs:
                subprocess.run(_PARSERS[block.language], input=block.code, text=True, check=True)
                continue
            if block.language not in processes:
                processes[block.language] = stack.enter_context(_start(block.language, folder))
            script = scripts / f"{page.name}-line-{block.line}"
            script.write_text(block.code, encoding="utf-8")
            printed.append((block, _execute(processes[block.language], script)))
    return printed


def with_output(page: Path, printed: list[tuple[Block, str]]) -> str:
    """The page's text, with what its blocks printed in the place of the output that it shows."""
    lines = page.read_text(encoding="utf-8").splitlines()
    for block, output in reversed(printed):
        if block.output_lines:
            lines[block.output_lines] = [line.rstrip() for line in output.strip("\n").splitlines()]
    return "\n".join(lines) + "\n"


def shows_results(page: Path) -> bool:
    return bool(figures(page)) or any(block.output_lines for block in blocks(page))


def renew(page: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        text = with_output(page, run(page, Path(folder)))
        for figure in figures(page):
            figure.parent.mkdir(exist_ok=True)
            shutil.copyfile(Path(folder) / figure.name, figure)
    page.write_text(text, encoding="utf-8")


def _start(language: str, folder: Path) -> subprocess.Popen[str]:
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = os.environ | {"PATH": path, "MPLBACKEND": "agg", "COLUMNS": "110"}
    pipe = subprocess.PIPE
    return subprocess.Popen(
        _INTERPRETERS[language], cwd=folder, env=settings, stdin=pipe, stdout=pipe, encoding="utf-8"
    )


def _execute(process: subprocess.Popen[str], script: Path) -> str:
    print(script, file=process.stdin, flush=True)
    output = ""
    for line in process.stdout:
        output += line
        if line.endswith(f"{_DONE}\n"):
            return output.removesuffix(f"{_DONE}\n")
    raise RuntimeError(f"The block at {script.name} failed; its error is on stderr.\n{output}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as library:
        chosen = [Path(name) for name in sys.argv[1:]] or list(filter(shows_results, PAGES))
        if any(block.language == "r" for page in chosen for block in blocks(page)):
            install = ["R", "CMD", "INSTALL", f"--library={library}", ROOT / "r_wrapper"]
            subprocess.run(install, check=True, capture_output=True)
            os.environ |= {"R_LIBS": library, "RETICULATE_PYTHON": sys.executable}
        for page in chosen:
            if has_its_data(page):
                print(page)
                renew(page)
            else:
                print(f"{page} stays as it is: the public data are not at {DATA}")
