import ast
import shlex
from pathlib import Path

import pytest
import typer

import pydes
from pydes import hints
from pydes.cli import app, words

COMMANDS = typer.main.get_command(app).commands
# Arguments of functions that no command calls.
NOT_IN_THE_SHELL = {
    "key_added": "annotate",
    "max_fdr": "patterns",
} | dict.fromkeys(["values", "x", "by", "sample_scores"], "plots")


def first_arguments(*functions):
    """Each text that the package hands to one of these functions of `hints`."""
    called = {f"hints.{function}" for function in functions}
    for path in Path(pydes.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Call(function, [ast.Constant(text), *_]) if ast.unparse(function) in called:
                    yield text


def test_every_argument_in_a_hint_is_a_flag():
    flags = {flag for command in COMMANDS.values() for option in command.params for flag in option.opts}
    with hints.speaking("shell"):
        without = {it for it in first_arguments("argument", "parameter") if hints.parameter(it) not in flags}
    assert without <= set(NOT_IN_THE_SHELL)


@pytest.mark.parametrize("language", ["r", "shell"])
def test_every_name_in_a_hint_is_translated(language):
    with hints.speaking(language):
        assert all(map(hints.name, first_arguments("name")))


@pytest.mark.parametrize(
    ("name", "value", "read"),
    [
        ("scale", "counts", str),
        ("center", False, bool),
        ("independent", True, bool),
        ("min_effect", 0.5, float),
        ("layer", "it's $(raw)", str),
        ("flip", ["lab 1", "a,b"], list),
        ("columns", {"effect": "log FC", "pvalue": "P"}, words.columns),
        ("columns", {"lab1": {"effect": "b"}}, words.columns),
        ("contrast", ("tissue", ["tumor, primary", "met"], "not, ill"), words.contrasts),
        ("contrast", {"ill": ("group", "a", "b"), "drug": ("group", "c", "a")}, words.contrasts),
    ],
)
def test_a_hint_typed_into_the_shell_gives_its_value(name, value, read):
    with hints.speaking("shell"):
        line = f"data --sets go --out out {hints.argument(name, value)}"
    assert read(COMMANDS["run"].make_context("run", shlex.split(line)).params[name]) == value


def test_a_hint_is_spelled_for_python_and_for_r():
    contrast = {"the drug": ("group", ["a", "b"], "c")}
    assert hints.argument("min_each", 2) == "min_each=2"
    with hints.speaking("r"):
        assert hints.argument("min_each") == "minEach="
        assert hints.argument("center", False) == "center = FALSE"
        assert (
            hints.argument("contrast", contrast)
            == 'contrast = list("the drug" = list("group", c("a", "b"), "c"))'
        )
