"""``python -m benchmarks [NAME...]`` reruns the benchmarks and renews their tables in docs/benchmarks.md."""

import re
import sys
from importlib import import_module

from benchmarks.harness import ROOT, Figure

PAGE = ROOT / "docs" / "benchmarks.md"
_TABLE = re.compile(r"(?<=<!-- table: )(\w+) -->\n(?:\|.*\n)*")


def main(names: list[str]) -> int:
    known = _TABLE.findall(PAGE.read_text())
    if unknown := set(names) - set(known):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from {', '.join(known)}.")
    missed = 0
    for name in names or known:
        module, figures = import_module(f"benchmarks.{name}"), []
        for figure in module.run():
            print(f"{name}: {figure.work}: {figure.measure}: {_value(figure)} {figure.detail}", flush=True)
            figures.append(figure)
        missed += sum(not figure.met for figure in figures)
        _renew(name, _grid(figures) if getattr(module, "AS_GRID", False) else _listing(figures))
    print(f"Targets missed: {missed}")
    return 1 if missed else 0


def _renew(name: str, rows: list[list[str]]) -> None:
    header, *body = rows
    table = "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *body])
    page = _TABLE.sub(lambda old: f"{name} -->\n{table}" if old[1] == name else old[0], PAGE.read_text())
    PAGE.write_text(page)


def _listing(figures: list[Figure]) -> list[list[str]]:
    rows = [[it.work, it.measure, _value(it), _target(it), it.detail] for it in figures]
    return [["work", "measure", "value", "target", "detail"], *rows]


def _grid(figures: list[Figure]) -> list[list[str]]:
    """One row a work, and one column a measure."""
    cells = {(it.work, it.measure): _value(it, "{:.2f}") for it in figures}
    works, measures = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    return [["", *measures], *([work, *(cells.get((work, it), "") for it in measures)] for work in works)]


def _value(figure: Figure, form: str = "{:.3g}") -> str:
    text = f"{figure.value:,.0f}" if abs(figure.value) >= 100 else form.format(figure.value)
    return text if figure.met else f"**{text} (missed)**"


def _target(figure: Figure) -> str:
    bounds = {"≥": figure.at_least, "≤": figure.at_most}
    return ", ".join(f"{sign} {bound:,.4g}" for sign, bound in bounds.items() if bound is not None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
