"""``python -m benchmarks [NAME...]`` reruns the benchmarks and renews their tables in benchmarks/results.

A name is that of a module, such as ``speed``, or of a folder of them, such as ``timing``.
"""

import sys
from importlib import import_module

from benchmarks.harness import RESULTS


def main(names: list[str]) -> int:
    files = sorted(file for file in RESULTS.parent.rglob("[!_]*.py") if "\ndef run(" in file.read_text())
    modules = [file.relative_to(RESULTS.parent).with_suffix("") for file in files]
    known = sorted({part for module in modules for part in module.parts})
    if unknown := set(names) - set(known):
        sys.exit(f"No benchmark is called {', '.join(unknown)}. Choose from {', '.join(known)}.")
    missed = 0
    for module in modules:
        if names and set(names).isdisjoint(module.parts):
            continue
        rows = ["work\tmeasure\tvalue\tdetail"]
        for figure in import_module(".".join(["benchmarks", *module.parts])).run():
            rows.append(f"{figure.work}\t{figure.measure}\t{figure.value:.4g}\t{figure.detail}")
            print(f"{module}\t{rows[-1]}" + ("" if figure.met else "\tMISSED"), flush=True)
            missed += not figure.met
        (RESULTS / f"{module}.tsv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    print(f"Targets missed: {missed}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
