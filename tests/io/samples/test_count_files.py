"""A count file a sample gives what the joined matrix gives. Each writer follows its tool's layout."""

import gzip

import numpy as np
import pandas as pd
import pytest

import pydes
from pydes import InputError, PydesWarning
from pydes.io.samples.data_sets import as_expressions
from pydes.notes import Notes

NAMES = ["s1", "s2", "s10", "s1_b"]
GENES = [f"ENSG{number:011}" for number in range(1, 41)]
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(200, (40, 4)), GENES, NAMES)
SHEET = pd.DataFrame({"sample": NAMES, "replicate": [1, 2, 1, 2], "group": list("aabb")})[::-1]
TRANSCRIPTS = {f"ENST{2 * at + half:011}.3": gene for at, gene in enumerate(GENES) for half in (0, 1)}


def lines(header, row, counts, footer=""):
    return header + "".join(row.format(name, count) + "\n" for name, count in counts.items()) + footer


def in_transcripts(counts, name=str):
    return pd.Series(np.outer(counts, [0.25, 0.75]).ravel(), map(name, TRANSCRIPTS))


def star(counts, row="{0}\t{1}9\t2\t{1}"):
    totals = "N_unmapped\t9\t9\t9\nN_multimapping\t7\t7\t7\nN_noFeature\t5\t999999\t6\nN_ambiguous\t1\t1\t1\n"
    return lines(totals, row, counts)


def feature_counts(counts):
    header = '# Program:featureCounts v2.0.6; Command:"featureCounts" "-a" "genes.gtf" "-o" "x"\n'
    exons = "\t".join(";".join([cell] * 6) for cell in ("chr1", "100", "900", "+"))
    rows = [
        f"{gene}\t{exons if at % 3 else 'chr1	100	900	+'}\t801\t{count}\n"
        for at, (gene, count) in enumerate(counts.items())
    ]
    return header + "Geneid\tChr\tStart\tEnd\tStrand\tLength\t/runs/my reads.bam\n" + "".join(rows)


def htseq(counts):
    return lines("", "{}\t{}", counts, "__no_feature\t5000\n__ambiguous\t7\n")


def salmon(counts, name=str):
    header = "Name\tLength\tEffectiveLength\tTPM\tNumReads\n"
    return lines(header, "{}\t900\t750.5\t1.5\t{:.3f}", in_transcripts(counts, name))


WRITERS = {
    "HTSeq": ("{}.htseq.txt", htseq),
    "HTSeq with gene names": ("{}.counts", lambda it: lines("", "{}\tTP53\t{}", it, "__no_feature\t\t5\n")),
    "HTSeq with a header": ("{}.tsv", lambda it: "\tx.bam\n" + htseq(it)),
    "GEO": ("GSM4711_{}_raw.csv.gz", lambda it: lines('"","x"\r\n', '"{}",{}\r', it)),
    "counts beside TPM": ("{}.txt", lambda it: lines("gene\tTPM\traw_count\n", "{}\t1.5\t{}", it)),
    "featureCounts": ("{}.featureCounts.txt", feature_counts),
    "STAR, reverse": ("{}ReadsPerGene.out.tab", star),
    "STAR, forward": ("{}/ReadsPerGene.out.tab", lambda it: star(it, "{0}\t{1}9\t{1}\t2")),
    "STAR, unstranded": ("{}_ReadsPerGene.out.tab", lambda it: star(it, "{0}\t{1}\t99\t101")),
    "GDC": (
        "{}/a1-b2.star_gene_counts.tsv",
        lambda it: lines(
            "# gene-model: GENCODE v36\ngene_id\tgene_name\tunstranded\tstranded_first\tstranded_second\t"
            "tpm_unstranded\nN_noFeature\t\t5\t999999\t6\t\n",
            "{}.7\tTP53\t{}\t99\t101\t0.5",
            it,
        ),
    ),
    "RSEM": (
        "{}.genes.results",
        lambda it: lines(
            "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n",
            "{}\tT1,T2,T3\t900.00\t750.50\t{:.2f}\t1.50\t1.10",
            it,
        ),
    ),
    "salmon": ("{}_quant/quant.sf", salmon),
    "salmon with GENCODE": ("{}/quant.sf", lambda it: salmon(it, lambda tx: f"{tx}|{TRANSCRIPTS[tx]}.5|-|")),
    "kallisto": (
        "{}/abundance.tsv",
        lambda it: lines(
            "target_id\tlength\teff_length\test_counts\ttpm\n", "{}\t900\t750.5\t{}\t1.5", in_transcripts(it)
        ),
    ),
}


def written(folder, tool):
    pattern, writer = WRITERS[tool]
    paths = [folder / pattern.format(name) for name in NAMES]
    for path, (_, counts) in zip(paths, COUNTS.items(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        data = writer(counts).encode()
        path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return paths


def read(data, samples=SHEET, notes=None, **options):
    (found,) = as_expressions(data, samples=samples, notes=notes or Notes(), **options).values()
    return pd.DataFrame(found.values.T, found.genes, found.samples.index).drop(index="", errors="ignore")


def assert_joined(found):
    pd.testing.assert_frame_equal(found[NAMES], COUNTS.astype(float), check_names=False)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tool", WRITERS)
def test_a_folder_of_count_files_among_the_tools_other_output(tmp_path, tool):
    for name, path in zip(NAMES, written(tmp_path, tool), strict=True):
        path.with_name(f"{name}_summary.txt").write_text("Status\tx.bam\nAssigned\t900\nUnassigned\t3\n")
        path.with_name(f"{name}.bam").write_bytes(gzip.compress(b"BAM\1" + bytes(range(256))))
        path.with_name(f"{name}Log.final.out").write_text(
            " Reads |\t900\n Mapped % |\t72.21%\n Length |\t98\n"
        )
    id_map = TRANSCRIPTS if tool.startswith(("salmon", "kallisto")) else None
    assert_joined(read(tmp_path, id_map=id_map))


def test_the_files_or_their_folders_may_be_listed_or_named(tmp_path):
    paths = written(tmp_path, "STAR, forward")
    folders = [path.parent for path in paths]
    for data in (paths, folders, dict(zip(NAMES, paths, strict=True)), {"lab": paths}, iter(paths)):
        assert_joined(read(data))
    assert_joined(read(tmp_path, samples=None))


def test_a_sheet_may_name_the_files(tmp_path):
    paths = written(tmp_path, "HTSeq")
    for files in ([path.name for path in paths], list(map(str, paths))):
        found = read(tmp_path, pd.DataFrame({"file": files, "group": list("aabb")}))
        assert_joined(found.rename(columns=dict(zip(files, NAMES, strict=True))))


def test_each_folder_of_count_files_is_a_study(tmp_path):
    folders = [written(tmp_path / lab, tool)[0].parent for lab, tool in {"A": "HTSeq", "B": "HTSeq"}.items()]
    (folders[1] / "s1.htseq.txt").write_text(htseq(COUNTS["s1"][::-1] * 2))
    doubled = COUNTS.assign(s1=2 * COUNTS["s1"])
    found, expected = (
        pydes.score(data, ("group", "a", "b"), samples=SHEET, scale="counts").z
        for data in (folders, {"A": COUNTS, "B": doubled})
    )
    pd.testing.assert_frame_equal(found.loc[GENES], expected)


def test_transcripts_are_summed_only_where_their_genes_are_known(tmp_path):
    written(tmp_path / "gencode", "salmon with GENCODE")
    assert_joined(read(tmp_path / "gencode"))
    written(tmp_path / "plain", "salmon")
    notes = Notes()
    assert len(read(tmp_path / "plain", notes=notes)) == len(TRANSCRIPTS)
    assert notes.table()["message"].str.contains("To sum them.*id_map=").any()


def test_libraries_of_both_strands_use_the_unstranded_counts(tmp_path):
    first, *_ = written(tmp_path, "STAR, reverse")
    first.write_text(star(COUNTS["s1"], "{0}\t{1}9\t{1}\t2"))
    assert_joined((read(tmp_path) - 9) / 10)


def test_a_file_that_was_cut_short_is_named(tmp_path):
    written(tmp_path, "HTSeq")[1].write_text(htseq(COUNTS["s2"][:30]))
    with pytest.warns(PydesWarning, match=r"s2\.htseq\.txt is whole"):
        assert read(tmp_path).index.tolist() == GENES[:30]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("Error\nout of memory\n", "is not laid out"),
        ("TP53\t1\nMYC\t2\n", "cannot be joined"),
    ],
)
def test_a_sample_whose_counting_failed_is_not_passed_over(tmp_path, text, cause):
    written(tmp_path, "HTSeq")[1].write_text(text)
    with pytest.raises(InputError, match=rf"s2\.htseq\.txt {cause}"):
        read(tmp_path)


def test_a_folder_of_matrices_is_refused(tmp_path):
    for name in "ab":
        COUNTS.to_csv(tmp_path / f"{name}.csv")
    with pytest.raises(InputError, match="If it holds matrices, name those files"):
        read(tmp_path)


def test_genes_with_hundreds_of_exons(tmp_path):
    for path in written(tmp_path, "featureCounts"):
        path.write_text(path.read_text().replace("100;", "1234567;" * 300).replace("chr1;", "chr1;" * 300))
    assert_joined(read(tmp_path))


def test_a_map_of_transcripts_genes_and_symbols_needs_no_header(tmp_path):
    written(tmp_path / "counts", "kallisto")
    (tmp_path / "t2g.txt").write_text(lines("", "{}\t{}.2\tTP53", TRANSCRIPTS))
    assert_joined(read(tmp_path / "counts", id_map=tmp_path / "t2g.txt"))


def test_several_files_for_each_sample_are_named_as_a_cause(tmp_path):
    for path in written(tmp_path, "HTSeq"):
        path.with_name(path.name.replace("htseq", "fpkm")).write_text(path.read_text())
    with pytest.raises(InputError, match="If a sample has several files"):
        read(tmp_path)


@pytest.mark.parametrize("first", ["s1.htseq.txt", "s1_L001.htseq.txt"])
def test_no_lane_stands_for_its_whole_sample_unless_the_sheet_names_it(tmp_path, first):
    written(tmp_path, "HTSeq")[0].rename(tmp_path / first)
    (tmp_path / "s1_L002.htseq.txt").write_text(htseq(COUNTS["s2"]))
    with pytest.raises(InputError, match=r"a file for each lane.*s1_L002"):
        read(tmp_path)
    chosen = read(tmp_path, SHEET.replace({"s1": first}))
    assert_joined(chosen.rename(columns={first: "s1"}))
    assert set(read(tmp_path, SHEET[SHEET["sample"] != "s1"])) == set(NAMES[1:])


def test_a_switch_to_a_longer_transcript_is_no_change_of_the_gene(tmp_path):
    rng, names = np.random.default_rng(0), [f"s{number}" for number in range(6)]
    genes = pd.Series([f"gene{at // 2}" for at in range(600)], [f"tx{at}" for at in range(600)])
    length, molecules = np.resize([1000, 4000], 600), rng.lognormal(0, 1, 300).repeat(2)
    for at, name in enumerate(names):
        share = np.where(
            (np.arange(600) < 60) & (at < 3), np.resize([0.1, 0.9], 600), np.resize([0.9, 0.1], 600)
        )
        reads = rng.poisson(molecules * share * length) * ((np.arange(600) < 598) | (at > 0))
        table = {"Length": length + 200, "EffectiveLength": length, "TPM": 1, "NumReads": reads}
        (tmp_path / name).mkdir()
        pd.DataFrame(table, genes.index.rename("Name")).to_csv(tmp_path / name / "quant.sf", sep="\t")
    sheet = pd.DataFrame({"sample": names, "group": list("aaabbb")})
    (found,) = as_expressions(tmp_path, samples=sheet, id_map=genes, notes=Notes()).values()
    lengths = found.layers["avgTxLength"]
    quant = pd.read_csv(tmp_path / "s0" / "quant.sf", sep="\t")[:2]
    abundance = quant["NumReads"] / quant["EffectiveLength"]
    assert lengths[0, 0] == pytest.approx(np.average(quant["EffectiveLength"], weights=abundance))
    assert lengths[0, -1] == pytest.approx(np.exp(np.log(lengths[1:, -1]).mean()))
    effects = pydes.score(tmp_path, ("group", "a", "b"), samples=sheet, id_map=genes).effects
    assert effects[:30].abs().max().item() < 0.3  # by their reads alone, 1.5
