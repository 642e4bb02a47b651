"""``pydes score`` and ``pydes meta``: each gene in each study, and over all studies."""

from pydes import defaults
from pydes.cli.groups import without_unset
from pydes.cli.options import Center, Independent, Jobs, MinStudies, Out, Seed
from pydes.cli.source import Source
from pydes.cli.terminal import say, say_notes, say_studies, say_table

_SHOWN = 10


def score(out: Out, source: Source, seed: Seed = defaults.SEED, n_jobs: Jobs = None) -> None:
    """Score each gene in each study, and keep the scores.

    One study is enough. `pydes run` takes several such folders, so each can have a design of its own.
    """
    source.require_out(out, "scores")
    scores = source.scores(seed, n_jobs)
    folder = scores.write(out)
    say_studies(scores.design)
    say_notes(scores.notes)
    say(f"The scores are in {folder}.")


def meta(
    out: Out,
    source: Source,
    min_studies: MinStudies = None,
    center: Center = None,
    independent: Independent = False,
    seed: Seed = defaults.SEED,
    n_jobs: Jobs = None,
) -> None:
    """Pool each gene over the studies, in a meta-analysis."""
    source.require_out(out, "scores")
    scores = source.scores(seed, n_jobs)
    genes = scores.meta_analysis(
        independent=independent, **without_unset(min_studies=min_studies, center=center)
    )
    genes = genes.sort_values("pooled_qvalue", kind="stable")
    folder = scores.keeping({"meta_analysis": genes}).write(out)
    say_notes(scores.notes)
    say_table(f"The first of {len(genes):,} genes, by pooled q-value", genes.head(_SHOWN))
    say(f"The whole table is in {folder / 'meta_analysis.tsv'}.")
