"""Writes the methods paragraph from the options and the design that a result records."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from pydes.pl import findings
from pydes.pl.labels import count, joined
from pydes.results.enrichment import EnrichmentTables
from pydes.stats.constants import LEVEL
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
    "Benjamini and Heller 2008": "Benjamini Y, Heller R (2008). Screening for partial conjunction "
    "hypotheses. Biometrics 64:1215-1222.",
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B "
    "57:289-300.",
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
}


def paragraph(result: EnrichmentTables) -> str:
    """What was done, in words that can go in a paper, and then its references."""
    text, references = text_and_references(result)
    return "\n".join([text, "", *references])


def text_and_references(result: EnrichmentTables) -> tuple[str, list[str]]:
    design, is_current = _design(result), result.by_study is not None
    release = f"pydes {__version__}" if is_current else "an earlier release of pydes"
    sentences = [f"We analysed {len(design)} studies with {release}."]
    sentences += [*_from_samples(result), *_from_tables(design)]
    if groups := [f"{name} ({', '.join(its)})" for name, its in result.options.get("pool", {}).items()]:
        sentences.append(f"Studies were first pooled, weighted by their precision, into {joined(groups)}.")
    sentences += _gene_sets(result)
    sentences += [*_by_study(result), *_event_test(result)] if is_current else [_FORMAT_1_TEST]
    sentences += _mixture(result)
    sentences.append(
        f"P-values were adjusted over the sets (Benjamini and Hochberg 1995), and a q-value of at most "
        f"{LEVEL} was called significant."
    )
    text = " ".join(sentences)
    references = [full for short, full in _REFERENCES.items() if short in text]
    if result.collections is not None:
        references += filter(None, result.collections["reference"].dropna().unique())
    return text, sorted(references)


def meaning_of_up(design: pd.DataFrame) -> str:
    groups = design.reindex(columns=["test", "reference"]).drop_duplicates()
    if "contrast" in design and (groups["test"] == "").all() and design["contrast"].nunique() == 1:
        return f"Up means a positive coefficient of “{design['contrast'].iloc[0]}”."
    if len(groups) > 1 or (groups.isna() | (groups == "")).any(axis=None):
        return "Up means higher in each study's test group."
    return "Up means higher in “{}” than in “{}”.".format(*groups.iloc[0])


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
    return ((value, _where(values == value)) for value in values.dropna().unique() if value)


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
    yield _comparison(options, design)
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


def _comparison(options: dict[str, Any], design: pd.DataFrame) -> str:
    design = design.assign(groups="“" + design["test"] + "” with “" + design["reference"] + "”")
    text = "We compared " + "; ".join(groups + where for groups, where in _each(design, "groups"))
    if "model" in design and (design["model"].notna() & design["groups"].isna()).any():
        design["fit"] = "“" + design["contrast"] + "” in the model " + design["model"]
        return "We estimated " + "; ".join(fit + where for fit, where in _each(design, "fit")) + "."
    if (paired := design["n_pairs"] > 0).any():
        text += f", paired by {options.get('pair') or options.get('replicate') or 'donor'}{_where(paired)}"
    return (
        text
        + "".join(f", adjusting for {names}{where}" for names, where in _each(design, "covariates"))
        + "."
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


def _by_study(result: EnrichmentTables) -> Iterator[str]:
    options = result.options
    has_effects = result.by_study is not None and result.by_study["effect"].notna().any()
    if options["center"]:
        yield "Any shift that all of a study's genes shared was subtracted."
    if has_effects:
        yield "A set's effect in a study is the mean log2 fold change of its genes."
    null = f"a log2 fold change of {options['min_effect']:g}" if options["min_effect"] else "zero"
    yield (
        f"In each study, the mean z-score of a set's genes was tested against {null} and against the other "
        "genes, and the weaker result was kept."
    )
    yield _correlation(result)
    if (~findings.have_residuals(result)).sum() > 1:
        yield (
            "The tables were taken to share no samples."
            if options["independent"]
            else "Noise that tables may share, as through common samples, was allowed for."
        )
    if has_effects:
        yield (
            "Studies were pooled by a random-effects model (DerSimonian and Laird 1986), and differences "
            "between them were tested by Cochran's Q."
        )
    yield (
        f"A set was called consistent if {findings.enough_studies(options)} showed one direction, by a "
        "partial conjunction test (Benjamini and Heller 2008), and none showed the other."
    )


def _correlation(result: EnrichmentTables) -> str:
    measured = findings.have_residuals(result)
    stated = result.options["correlation"]
    ways = [f"measured from the residuals{_where(measured)}"] * int(measured.any())
    assumed = "assumed" if stated is None else f"taken to be {stated:g}"
    ways += [f"{assumed}{_where(~measured)}, as there were no samples to measure it"] * (not measured.all())
    return f"The tests allow for the correlation between genes, which was {', and '.join(ways)}."


def _event_test(result: EnrichmentTables) -> Iterator[str]:
    options = result.options
    is_discordant = options["event"] == "discordant"
    yield f"A gene is {findings.event_name(options)} if it is {findings.event_meaning(options)}."
    evidence = "opposed evidence (Gail and Simon 1985)" if is_discordant else "evidence of that"
    yield (
        f"Each set's genes were tested for more {evidence} than random sets of like genes and shared noise "
        "would give, and this was combined by Simes's method with the same question about the set's mean."
    )


_FORMAT_1_TEST = (
    "A set's sum of the mixture's probabilities was compared with that of random sets of like genes, its "
    "signs were compared with what the noise that genes share would give, and the larger p-value was kept."
)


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
