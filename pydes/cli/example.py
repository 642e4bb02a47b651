"""``pydes example``: an analysis of the influenza challenge that ships with pydes."""

from pathlib import Path
from typing import Annotated

from typer import Option

import pydes
from pydes.cli.early import require_out
from pydes.cli.options import Out, count, with_default
from pydes.cli.run import write_and_say
from pydes.cli.terminal import say

HOURS = (5, 12, 21, 29, 36, 45, 53, 60, 69, 77, 84, 93, 101, 108)
# The second half of the follow-up: a rule that looks at no result.
LATE_HOURS = [hour for hour in HOURS if hour > max(HOURS) / 2]
_SETS = "hallmark"
_ILL_SHEET = "influenza_ill.tsv"


def example(
    out: Out = Path("example-results"),
    hour: Annotated[
        int | None, count(with_default("Compare only this hour with hour 0.", "all late hours"))
    ] = None,
    inputs: Annotated[
        Path | None,
        Option(metavar="DIR", help="Only copy the example's input files here, to try `pydes run`."),
    ] = None,
) -> None:
    """Analyse an influenza challenge that ships with pydes.

    Of the volunteers who fell ill, the women are one study and the men are the other. In each, blood from the
    second half of the follow-up is compared with the same person's blood before exposure.

    Data: GSE30550 (Huang et al. 2011).
    """
    hours = LATE_HOURS if hour is None else [hour]
    if inputs is not None:
        _copy_inputs(inputs, hours)
        return
    require_out(out, "enrichment")
    when = f"hours {hours[0]} to {hours[-1]}" if hour is None else f"hour {hour}"
    say(f"Influenza challenge (GSE30550): {when} against hour 0, in the women and men who fell ill.\n")
    flu = pydes.datasets.influenza()
    ill = flu[flu.obs["condition"] == "symptomatic"]
    scores = pydes.score(ill, ("hour", hours, 0), study="sex", pair="subject")
    write_and_say(pydes.enrich(scores, _SETS), out)


def _copy_inputs(folder: Path, hours: list[int]) -> None:
    from pydes.store.folder import require_writable

    files = pydes.datasets.files()
    contents = {folder / file.name: file.read_bytes() for file in files}
    rows = files.samples.read_bytes().splitlines(keepends=True)
    contents[folder / _ILL_SHEET] = b"".join(row for row in rows if b"asymptomatic" not in row)
    missing = [path for path in contents if not (path.is_file() and path.read_bytes() == contents[path])]
    require_writable(folder, [path.name for path in missing])
    folder.mkdir(parents=True, exist_ok=True)
    for path in missing:
        path.write_bytes(contents[path])
    say(
        f"Copied the example to {folder}. Run it there with:\n\n"
        f"pydes run {files.expression.name} --samples {_ILL_SHEET} --sets {_SETS} \\\n"
        f"    --contrast hour {','.join(map(str, hours))} 0 --study sex --pair subject --out results"
    )
