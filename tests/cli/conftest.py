import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from pydes.cli import app


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Run a command line in a folder that holds a small paired cohort and its gene sets."""
    monkeypatch.chdir(tmp_path)
    write_cohort()

    def run(line, status=0):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def write_cohort():
    """Three sites of six patients. The first 30 genes rise in tumours at one site and fall at the others."""
    rng = np.random.default_rng(0)
    genes = pd.Index([f"G{number}" for number in range(600)], name="gene")
    sheet = pd.DataFrame(
        [
            (f"s{patient}{tissue[0]}", f"p{patient}", tissue, ["[red]A", "B", "C"][patient // 6])
            for patient in range(18)
            for tissue in ("tumor", "normal")
        ],
        columns=["sample", "patient", "tissue", "site"],
    ).set_index("sample")
    values = pd.DataFrame(rng.normal(8, 0.5, (len(genes), len(sheet))), genes, sheet.index)
    tumor = (sheet["tissue"] == "tumor").to_numpy()
    values.iloc[:30] += 1.5 * tumor * np.where(sheet["site"] == "B", 1, -1)
    values.iloc[30:300] += tumor * rng.normal(0, 1, (270, 1))
    values.to_csv("data.tsv", sep="\t")
    sheet.assign(age=rng.integers(30, 70, len(sheet))).to_csv("samples.tsv", sep="\t")
    sets = {"[/bold]planted": genes[:30]} | {f"set{n}": rng.choice(genes[30:], 25, False) for n in range(20)}
    with Path("sets.gmt").open("w") as file:
        file.writelines("\t".join([name, "", *members]) + "\n" for name, members in sets.items())
