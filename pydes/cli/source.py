"""From a command's arguments to scores, whichever kind of input they name."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import pydes
from pydes.cli import words
from pydes.cli.early import require_out
from pydes.cli.groups import flags, given
from pydes.cli.options import Design, Reading
from pydes.errors import InputError, listing

if TYPE_CHECKING:
    from pydes.results.scores import Scores

_HOW_TO_READ = "For expression data add --contrast, and for result tables add --results."


@dataclass(frozen=True)
class Tables:
    """Result tables, with --results."""

    columns: Annotated[
        list[str] | None,
        Option(
            "--columns",
            metavar="[STUDY:]ROLE=NAME",
            help="Name a column, as in pvalue=P, or the values: z or signed_log10p.",
        ),
    ] = None
    flip: Annotated[list[str] | None, Option(metavar="STUDY", help="Reverse this study. Repeatable.")] = None
    sheets: Annotated[
        list[str] | None, Option(metavar="NAME", help="Read only this sheet of a workbook. Repeatable.")
    ] = None
    trust: Annotated[
        list[str] | None,
        Option(metavar="STUDY", help="Read this study's table in spite of a suspicion. Repeatable."),
    ] = None

    def arguments(self) -> dict[str, Any]:
        return given(self) | ({"columns": words.columns(words.split(self.columns))} if self.columns else {})


@dataclass(frozen=True)
class Choice:
    """Choosing among the studies."""

    select: Annotated[
        list[str] | None, Option(metavar="STUDY,STUDY", help="Keep only these studies, in this order.")
    ] = None
    pool: Annotated[
        list[str] | None,
        Option(metavar="NAME=STUDY,STUDY", help="Pool these studies into one. Repeat it for each group."),
    ] = None


@dataclass(frozen=True)
class Source:
    """Options."""

    data: Annotated[
        list[str],
        Argument(
            metavar="DATA",
            help="Expression data or a folder of count files (with --contrast), result tables or their "
            "folder (with --results), or a table of z-scores. Folders that pydes wrote are set beside "
            "the rest. NAME=FILE names a study.",
        ),
    ]
    reading: Reading
    design: Design
    tables: Tables
    choice: Choice
    results: Annotated[
        bool,
        Option("--results", help="DATA are tables from DESeq2, limma, edgeR or the like, or their folder."),
    ] = False

    @property
    def _is_scored(self) -> bool:
        return not (self.results or self.reading.contrast)

    def require_out(self, out: Path, kind: str) -> None:
        """Refuse an `out` that cannot be written, or whose replacement would lose some of the input."""
        from pydes.store.folder import scores_folder

        paths = [words.named_path(item)[1] for item in self.data]
        if self._is_scored:  # a result's scores.tsv stands for its whole folder
            paths = [str(scores_folder(path) or path) for path in paths]
        require_out(out, kind, paths)
        is_input = out.expanduser().resolve() in {Path(path).expanduser().resolve() for path in paths}
        if is_input and given(self.choice) and (self._is_scored or _holds_only_a_result(str(out))):
            raise InputError(
                f"With {flags(given(self.choice))}, the scores in {out} would be lost. Choose another --out."
            )

    def scores(self, seed: int, n_jobs: int | None, paper: bool = False) -> "Scores":
        pools = words.pools(self.choice.pool or [])
        scores = self._read(seed, n_jobs, paper)
        if self.choice.select:
            scores = scores[words.split(self.choice.select)]
        return scores.pool(pools) if pools else scores

    def _read(self, seed: int, n_jobs: int | None, paper: bool) -> "Scores":
        """Folders of scores are set beside whatever the other DATA give."""
        self._require_fitting_flags(paper)
        written = [item for item in self.data if self._is_scored or _holds_only_a_result(item)]
        parts: list[Scores | dict[str, Scores]] = []
        if raw := [item for item in self.data if item not in written]:
            fresh = self._tables(raw) if self.results else self._expression(raw, seed, n_jobs, paper)
            if not written:
                return fresh
            parts.append(fresh)
        elif not self._is_scored:
            flag = "--results" if self.results else "--contrast"
            raise InputError(f"{listing(written)} is already scored, so leave out {flag}.")
        for name, path in map(words.named_path, written):
            scores = _finished_scores(path, is_alone=len(self.data) == 1)
            if len(self.data) == 1 and not name and self.reading.id_map is None:
                return scores
            parts.append({name: scores} if name else scores)
        return pydes.combine(*parts, id_map=self.reading.id_map)

    def _require_fitting_flags(self, paper: bool) -> None:
        for_samples = given(self.reading) | given(self.design)
        for_samples.pop("id_map", None)
        if self.results:
            _refuse(for_samples, "Result tables are already scored, so leave out {} or --results.")
            return
        _refuse(given(self.tables), "Add --results, or leave out {}.")
        if not self.reading.contrast:
            _refuse(for_samples, "With {}, say which groups to compare: --contrast COLUMN TEST REFERENCE.")
        if paper and self.design.test == "moderated":
            raise InputError("--paper means --test permutation. Leave out one of --paper and --test.")

    def _tables(self, data: list[str]) -> "Scores":
        return pydes.read_results(
            words.data_sets(data), id_map=self.reading.id_map, **self.tables.arguments()
        )

    def _expression(self, data: list[str], seed: int, n_jobs: int | None, paper: bool) -> "Scores":
        arguments = self.reading.arguments() | self.design.arguments()
        arguments |= {"test": "permutation"} if paper else {}
        return pydes.score(words.data_sets(data), **arguments, rng=seed, n_jobs=n_jobs)


def _holds_only_a_result(item: str) -> bool:
    """A folder of the user's tables or counts may hold an earlier result too."""
    from pydes.store.folder import written_files

    folder = Path(words.named_path(item)[1]).expanduser()
    written = written_files(folder)
    return bool(written) and all(it.name in written or it.name.startswith(".") for it in folder.iterdir())


def _finished_scores(path: str, *, is_alone: bool) -> "Scores":
    from pydes.api.as_scores import as_scores, written_scores

    if (scores := written_scores(path)) is not None:
        return scores
    if not is_alone:
        raise InputError(f"{path} is not a folder that pydes wrote. {_HOW_TO_READ}")
    try:
        return as_scores(path)
    except InputError as error:
        if not Path(path).exists():
            raise
        raise InputError(f"{error}\n{path} was read as z-scores. {_HOW_TO_READ}") from None


def _refuse(options: dict[str, Any], message: str) -> None:
    if options:
        raise InputError(message.format(flags(options)))
