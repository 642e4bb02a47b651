"""Writes the methods paragraph from the options and the design that a result records."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from pydes.pl import words
from pydes.pl.labels import count, joined
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import GENE_CORRELATION, LEVEL
from pydes.stats.verdicts import Rules
from pydes.version import __version__

_SCALES = {
    "counts": "Counts{} were filtered by expression, normalised by TMM (Robinson and Oshlack 2010) and "
    "converted to log2 CPM.",
    "normalised counts": "Counts{} were filtered by expression, normalised by the factors that came with "
    "them and converted to log2 CPM.",
    "linear": "Normalised expression values{} were converted to log2 after adding an offset.",
    "log": "Expression values{} were taken to be normalised and on the log scale.",
}
_REFERENCES = {
    "Benjamini and Bogomolov 2014": "Benjamini Y, Bogomolov M (2014). Selective inference on multiple "
    "families of hypotheses. Journal of the Royal Statistical Society B 76:297-318.",
    "Benjamini and Heller 2008": "Benjamini Y, Heller R (2008). Screening for partial conjunction "
    "hypotheses. Biometrics 64:1215-1222.",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B "
    "57:289-300.",
    "Brown 1975": "Brown MB (1975). A method for combining non-independent, one-sided tests of significance. "
    "Biometrics 31:987-992.",
    "Cochran 1954": "Cochran WG (1954). The combination of estimates from different experiments. Biometrics "
    "10:101-129.",
    "DerSimonian and Laird 1986": "DerSimonian R, Laird N (1986). Meta-analysis in clinical trials. "
    "Controlled Clinical Trials 7:177-188.",
    "Gail and Simon 1985": "Gail M, Simon R (1985). Testing for qualitative interactions between treatment "
    "effects and patient subsets. Biometrics 41:361-372.",
    "Lai et al. 2017": "Lai Y, Zhang F, Nayak TK, Modarres R, Lee NH, McCaffrey TA (2017). Detecting "
    "discordance enrichment among a series of two-sample genome-wide expression data sets. BMC Genomics "
    "18(Suppl 1):1050. doi:10.1186/s12864-016-3265-2",
    "Ritchie et al. 2015": "Ritchie ME, Phipson B, Wu D, Hu Y, Law CW, Shi W, Smyth GK (2015). limma powers "
    "differential expression analyses for RNA-sequencing and microarray studies. Nucleic Acids Research "
    "43:e47.",
    "Robinson and Oshlack 2010": "Robinson MD, Oshlack A (2010). A scaling normalization method for "
    "differential expression analysis of RNA-seq data. Genome Biology 11:R25.",
    "Satterthwaite 1946": "Satterthwaite FE (1946). An approximate distribution of estimates of variance "
    "components. Biometrics Bulletin 2:110-114.",
    "Simes 1986": "Simes RJ (1986). An improved Bonferroni procedure for multiple tests of significance. "
    "Biometrika 73:751-754.",
    "Smyth et al. 2005": "Smyth GK, Michaud J, Scott HS (2005). Use of within-array replicate spots for "
    "assessing differential expression in microarray experiments. Bioinformatics 21:2067-2075.",
    "Welch 1947": "Welch BL (1947). The generalization of “Student's” problem when several different "
    "population variances are involved. Biometrika 34:28-35.",
}
_ADJUSTED = (
    f"P-values were adjusted over the sets (Benjamini and Hochberg 1995), and a q-value of at most "
    f"{LEVEL} was called significant."
)
_FINDINGS = "Sets that owe one verdict to the same genes were grouped as a finding, under the best of them."
_FORMAT_1_TESTS = (
    "A set's sum of the mixture's probabilities was compared with that of random sets of like genes, its "
    "signs were compared with what the noise that genes share would give, and the larger p-value was kept."
)
_FORMAT_2_TESTS = (
    "In each study, the mean z-score of a set's genes was tested against no change and against the other "
    "genes, allowing for their correlation, and the weaker result was kept. Any fold changes were pooled "
    "(DerSimonian and Laird 1986) and compared (Cochran 1954), and replication was tested by partial "
    "conjunction (Benjamini and Heller 2008). Reversal and discordance were tested gene by gene and on the "
    "set's mean (Simes 1986), apart from the tests in each study."
)


def paragraph(result: EnrichmentTables) -> str:
    """What was done, in words that can go in a paper, and then its references."""
    text, references = text_and_references(result)
    return "\n".join([text, "", *references])


def text_and_references(result: EnrichmentTables) -> tuple[str, list[str]]:
    design, is_current = _design(result), _is_current(result)
    release = f"pydes {__version__}" if is_current else "an earlier release of pydes"
    sentences = [
        f"We analysed {'one study' if len(design) == 1 else f'{len(design)} studies'} with {release}."
    ]
    sentences += [*_from_samples(result), *_from_tables(design)]
    if groups := [f"{name} ({', '.join(its)})" for name, its in result.options.get("pool", {}).items()]:
        sentences.append(f"Studies were first pooled, weighted by their precision, into {joined(groups)}.")
    sentences += _gene_sets(result)
    if not is_current:
        sentences += [_FORMAT_1_TESTS if result.by_study is None else _FORMAT_2_TESTS, _ADJUSTED]
    elif len(design) == 1:
        sentences += [*_in_each_study(result), _ADJUSTED, _FINDINGS]
    else:
        sentences += [*_in_each_study(result), *_across_studies(result), _ADJUSTED, *_verdicts(result)]
    if not (is_current and result.options["constrain"]):
        sentences += _mixture(result)
    sentences += _doubts(result)
    text = " ".join(sentences)
    references = [full for short, full in _REFERENCES.items() if short in text]
    if result.collections is not None:
        references += filter(None, result.collections["reference"].dropna().unique())
    return text, sorted(references)


def meaning_of_up(result: EnrichmentTables) -> str:
    compared = result.scores.design.reindex(columns=["test", "reference", "contrast", "per"]).fillna("")
    test, reference, contrast, per = (compared[column].unique() for column in compared)
    if all(test) and len(test) == len(reference) == 1:
        meaning = f"higher in “{test[0]}” than in “{reference[0]}”"
    elif all(test) or not any(contrast):
        meaning = "higher in the study's test group"
    elif len(contrast) > 1:
        meaning = "that the study's own contrast is positive"
    else:
        meaning = f"rising with {per[0]}" if per[0] == contrast[0] else f"that “{contrast[0]}” is positive"
    return f"Up means {meaning}" + (
        ", and for a weighted set, more active." if words.is_weighted(result) else "."
    )


def caveats(result: EnrichmentTables) -> Iterator[str]:
    """What of the method a reader of the findings alone must know."""
    if not _is_current(result):
        yield "An earlier release made this result, so its verdicts follow older rules: see Methods."
    if not (measured := _has_residuals(result)).all():
        yield f"With no samples{_where(~measured)}, q-values rest on an assumed correlation between genes."


def _is_current(result: EnrichmentTables) -> bool:
    """Formats 1 and 2 had other tests, and did not record the share of genes that go up."""
    return "share_up" in result.studies


def _has_residuals(result: EnrichmentTables) -> pd.Series:
    studies = result.studies.index
    return pd.Series([noise is not None for noise in result.scores.noise or [None] * len(studies)], studies)


def _design(result: EnrichmentTables) -> pd.DataFrame:
    """With NaN for what does not apply to a study, as where tables stand beside samples."""
    design = result.scores.design.astype(object)
    return design.mask(design == "")


def _where(chosen: pd.Series) -> str:
    """Name the studies that a statement is about, unless it is about all of them."""
    return "" if chosen.all() else f" in {joined(list(chosen.index[chosen]))}"


def _each(design: pd.DataFrame, column: str) -> Iterator[tuple[Any, str]]:
    """Each value of a column that is not blank, and where it holds."""
    values = design.reindex(columns=[column])[column]
    return ((value, _where(values.isin([value]))) for value in values.dropna().unique() if value)


def _used_own(design: pd.DataFrame, what: str) -> pd.Series:
    """For each study, whether its object's own "factors" or "weights" were used."""
    return design.reindex(columns=["from_object"])["from_object"].map(lambda used: what in str(used))


def _from_samples(result: EnrichmentTables) -> Iterator[str]:
    options, design = result.options, _design(result)
    if "scale" not in design or design["scale"].isna().all():
        return
    if "n_cells" in design and (summed := design["n_cells"] > 0).any():
        least = f", and sums of fewer than {n} cells were left out" if (n := options.get("min_cells")) else ""
        unit = options.get("replicate") or "replicate"
        yield f"Cells{_where(summed)} were summed for each {unit} and group{least}."
    scales = design["scale"].mask(_used_own(design, "factors"), "normalised counts")
    yield from (
        _SCALES[scale].format(where) for scale, where in _each(scales.to_frame(), "scale") if scale in _SCALES
    )
    if (weighted := _used_own(design, "weights")).any():
        yield f"Observation weights were used{_where(weighted)}."
    if marker := options.get("split_by"):
        cuts = joined([f"{cut:g}" for cut in options["cuts"] or ()])
        how = f"cut at {cuts}" if cuts else f"cut into {options['splits']} subsets of near-equal size"
        yield (
            f"The studies are subsets of one cohort: its pairs were ordered by the log-ratio of {marker} and "
            f"{how}, and {marker} was then left out."
        )
    yield from _comparison(options, design)
    where = _where(design["scale"].notna())
    if options.get("test") == "permutation":
        yield (
            f"Each gene's t-statistic{where} was converted to a z-score by its rank among permuted "
            "t-statistics, pooled over genes."
        )
    else:
        yield (
            f"Each gene's t-statistic{where}, from a linear model with empirical-Bayes variances as in limma "
            "(Ritchie et al. 2015), was converted to a z-score."
        )
        sizes = design.reindex(columns=["n_test", "n_reference"])[design["scale"].notna()]
        if _is_current(result) and (sizes["n_test"] != sizes["n_reference"]).any():
            yield (
                "Where few samples carried one side of the contrast, the degrees of freedom were Welch's "
                "(Welch 1947), and the variances were scaled up if those samples were the noisier."
            )


def _comparison(options: dict[str, Any], design: pd.DataFrame) -> Iterator[str]:
    columns = ["test", "reference", "contrast", "per", "model", "block", "covariates"]
    design = design.assign(**design.reindex(columns=columns).astype("string"))
    has_groups = design["test"].notna()
    design = design.assign(
        groups="“" + design["test"] + "” with “" + design["reference"] + "”",
        covariates=design["covariates"].where(has_groups),
        estimated=("“" + design["contrast"] + "”").mask(has_groups),
    )
    if has_groups.any():
        text = "We compared " + "; ".join(groups + where for groups, where in _each(design, "groups"))
        if (paired := design["n_pairs"] > 0).any():
            text += (
                f", paired by {options.get('pair') or options.get('replicate') or 'donor'}{_where(paired)}"
            )
        adjusted = (f", adjusting for {names}{where}" for names, where in _each(design, "covariates"))
        yield f"{text}{''.join(adjusted)}."
    if estimated := [contrast + where for contrast, where in _each(design, "estimated")]:
        yield f"We estimated the contrast {'; '.join(estimated)}."
    for unit, where in _each(design, "per"):
        yield f"It is continuous{where}, so an effect is the log2 change per unit of {unit}."
    if estimated or options.get("design") or design["block"].notna().any():
        yield from (f"The model{where} was {model}." for model, where in _each(design, "model"))
    for block, where in _each(design, "block"):
        found = design.loc[design["block"].isin([block]), "correlation"].dropna().astype(float)
        ends = " to ".join(dict.fromkeys(f"{value:.2f}" for value in found.agg(["min", "max"]).dropna()))
        yield (
            f"Samples of one {block}{where} were taken to be correlated, by one estimate for all genes"
            f"{ends and f' ({ends})'}, as in limma's duplicateCorrelation (Smyth et al. 2005)."
        )


def _from_tables(design: pd.DataFrame) -> Iterator[str]:
    if sources := [source + where for source, where in _each(design, "z_from")]:
        yield f"Each gene's z-score was derived from the study's table of results ({'; '.join(sources)})."
        yield from (f"The signs were reversed{where}." for _, where in _each(design, "flipped"))
    if (bare := design.reindex(columns=["scale", "z_from"]).isna().all(axis="columns")).any():
        yield f"The input{_where(bare)} was a table of z-scores, one for each gene in each study."


def _gene_sets(result: EnrichmentTables) -> Iterator[str]:
    options = result.options
    yield (
        f"We tested the {count(len(result.sets), 'gene set')} with {options['min_size']} to "
        f"{options['max_size']} of the {len(result.genes):,} genes analysed."
    )
    if result.collections is None:
        return
    for source, row in result.collections.fillna({"release": "", "licence": ""}).iterrows():
        terms = "; ".join(filter(None, [row["release"], row["licence"] and f"licence: {row['licence']}"]))
        yield (
            f"Of the {count(row['n_sets'], 'set')} of {source}{f' ({terms})' if terms else ''}, "
            f"{row['n_tested']:,} were tested; {row['matched']:.0%} of its genes were measured."
        )


def _in_each_study(result: EnrichmentTables) -> Iterator[str]:
    options, is_sized = result.options, result.scores.effects.notna().any()
    for chosen, values in ((is_sized, "log2 changes"), (~is_sized, "z-scores")):
        if chosen.any():
            yield f"A set's effect{_where(chosen)} is the mean of its genes' {values}."
    if words.is_weighted(result):
        yield (
            "Where members have signed weights, the mean is their weighted sum over the sum of the absolute "
            "weights, so that a positive effect means activity."
        )
    null = f"a log2 change of {options['min_effect']:g}" if options["min_effect"] else "zero"
    yield (
        f"It was tested against {null} by a t-test (Satterthwaite 1946) whose variance is that of the set's "
        "noise plus that of drawing as many genes at random."
    )
    measured, stated = _has_residuals(result), options["correlation"]
    assumed = f"assumed to be about {GENE_CORRELATION:g}" if stated is None else f"taken to be {stated:g}"
    ways = [f"measured from the residuals{_where(measured)} and shrunk toward {GENE_CORRELATION:g}"]
    ways = ways * int(measured.any())
    ways += [f"{assumed}{_where(~measured)}, as there were no samples to measure it"] * (not measured.all())
    yield f"The noise allows for the correlation between genes, which was {', and '.join(ways)}."
    yield (
        "A change counted only if it held both with and without the shift that all of a study's genes share."
        if options["center"]
        else "Any shift that all of a study's genes share was taken to be real."
    )


def _across_studies(result: EnrichmentTables) -> Iterator[str]:
    options, measured = result.options, _has_residuals(result)
    if measured.sum() > 1:
        yield "Tests across studies allow for any donors and samples that they share."
    if (~measured).sum() > 1:
        yield (
            "The tables were taken to share no samples."
            if options["independent"]
            else "Noise that tables may share, as through common samples, was allowed for."
        )
    yield "Studies were pooled by a random-effects model (DerSimonian and Laird 1986)."
    yield (
        "Differences between them were tested by Cochran's Q (Cochran 1954), on the genes that they share."
        if result.scores.effects.notna().any(axis=None)
        else "As z-scores grow with a study's size, studies were taken to differ only where their signs did."
    )
    yield "Replication was tested by a partial conjunction test (Benjamini and Heller 2008; Brown 1975)."
    each = _studies(options["min_each"])
    meaning = {
        "discordant": f"up in at least {each} and down in at least {each}",
        "concordant": "up in every study that measured it, or down in every one",
    }.get(options["event"], f"{options['event']} in every study that measured it")
    evidence = (
        "opposed evidence (Gail and Simon 1985)" if options["event"] == "discordant" else "such evidence"
    )
    yield (
        f"A gene is {words.event_name(result)} if it is {meaning}. Each set's genes were tested for more "
        f"{evidence} than random sets of like genes and shared noise would give, and this was combined with "
        "the same question about the set's mean (Simes 1986)."
    )


def _verdicts(result: EnrichmentTables) -> Iterator[str]:
    options, n_studies = result.options, len(result.studies)
    needed, is_discordant = (
        Rules(options["min_studies"]).needed_of(n_studies),
        options["event"] == "discordant",
    )
    yield (
        "A set has a direction in a study where it is significant and the study stands out among the studies "
        "(Benjamini and Bogomolov 2014); once it was found to replicate"
        f"{' or to be discordant' * is_discordant}, its p-values were adjusted over its own studies alone. "
        "Opposite directions counted only where they held on the same genes."
    )
    yield (
        "Its verdict is the first that holds: it reverses if it goes each way in at least "
        f"{_studies(options['min_each'])}; it is consistent if at least {needed} of the {n_studies} studies "
        f"go one way and none the other; {'it is discordant gene by gene; ' * is_discordant}it shows when "
        "pooled; it differs between studies; or it changes in some study."
    )
    yield _FINDINGS
    yield "A finding rests on a study if its leading set loses its verdict without that study."


def _studies(n: int) -> str:
    return "one study" if n == 1 else f"{n} studies"


def _doubts(result: EnrichmentTables) -> Iterator[str]:
    doubts = result.studies["doubt"]
    for study, doubt in doubts[doubts != ""].items():
        yield f"{study} was kept, but is in doubt. {doubt.partition('. ')[0].rstrip('.')}."
    if n := result.findings["doubtful"].sum():
        yield f"{n:,} of the {count(len(result.findings), 'finding')} would be lost without a study in doubt."


def _mixture(result: EnrichmentTables) -> Iterator[str]:
    bounds = (
        "with the up and down components constrained to an absolute mean of at least 1"
        if result.options["constrain"]
        else "without constraints on its components"
    )
    yield (
        "The enrichment score DES comes from a two-level normal mixture (Lai et al. 2017), which was fitted "
        f"to the z-scores by expectation-maximisation, {bounds}."
    )
    if not result.model.converged:
        yield f"The fit had not converged after {result.model.n_iter:,} passes."
