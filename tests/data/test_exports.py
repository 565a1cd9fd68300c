"""What instruments, pipelines, survey tools and statistics offices write, read with no options."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from eigenlens.data.load import load
from eigenlens.errors import InputError
from eigenlens.figures.colours import colouring
from eigenlens.workspace.format_1 import defaults

SAMPLES = ["wt1", "wt2", "ko1", "ko2"]
GENES = [f"g{number}" for number in range(12)]
COUNTS = np.random.default_rng(0).integers(5, 900, (12, 4))
COUNTS[3] = 0  # a gene that is not expressed stays a gene


def lines(*rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def matrix(*leading, samples=SAMPLES, ids=GENES, counts=COUNTS):
    """`leading` names the id column, then columns that describe the genes."""
    details = [[1000 + 37 * row**2 + place for place in range(len(leading) - 1)] for row in range(len(ids))]
    return lines(
        [*leading, *samples],
        *([name, *about, *row] for name, about, row in zip(ids, details, counts, strict=True)),
    )


@pytest.fixture
def read(tmp_path):
    def read(text, name="export.txt", **choices):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(tmp_path / name, **choices)

    return read


TALLIES = lines(["__no_feature", 9, 8, 7, 6], ["__ambiguous", 1, 2, 3, 4])
GEO = lines(
    ["!Series_title", '"A study"'],
    [],
    ["!Sample_title", "a", "b", "c", "d"],
    ["!Sample_organism_ch1", *["Mus musculus"] * 4],
    ["!Sample_characteristics_ch1", '"diet: fat"', '"diet: fat"', '"age: 9"', '"diet: lean"'],
    ["!Sample_characteristics_ch1", '"age: 7"', '"age: 8"', '"diet: lean"', '"age: 6"'],
    ["!series_matrix_table_begin"],
)
GEO_END = "!series_matrix_table_end\n"
MATRICES = {
    "featureCounts": (
        "# Program:featureCounts v2\n" + matrix("Geneid", "Chr", "Start", "End", "Length"),
        "counts",
    ),
    "HTSeq": (matrix("") + TALLIES, "counts"),
    "STAR": (matrix("gene").replace("g0", "N_unmapped\t1\t2\t3\t4\ng0"), "counts"),
    "BIOM": ("# Constructed from biom file\n" + matrix("#OTU ID"), "abundances"),
    "DIA-NN": (
        matrix("Protein.Group", "Protein.Names", "First.Protein.Description", "N.Sequences"),
        "intensities",
    ),
    "GEO": (GEO + matrix('"ID_REF"') + GEO_END, "expression"),
    "GCT": ("#1.2\n12\t4\n" + matrix("Name", "Description"), "expression"),
    "GCT 1.3": (
        "#1.3\n12\t4\t2\t1\n" + matrix("id", "a", "b").replace("g0", "dose\tna\tna\t1\t1\t5\t5\ng0"),
        "expression",
    ),
}


@pytest.mark.parametrize("transpose", [None, True])
@pytest.mark.parametrize("program", MATRICES)
def test_a_matrix_has_its_samples_in_rows(read, program, transpose):
    text, measures = MATRICES[program]
    data = read(text, transpose=transpose)
    kept = [row for row in range(12) if row != 3 or measures != "intensities"]
    assert (data.row_ids.tolist(), data.measures, data.turned) == (SAMPLES, measures, True)
    assert data.feature_names.tolist() == [GENES[row] for row in kept]
    assert_array_equal(data.values, COUNTS[kept].T)


@pytest.mark.parametrize("program", ["featureCounts", "GEO", "GCT"])
def test_a_matrix_that_a_spreadsheet_saved_again_reads_the_same(read, program):
    text = MATRICES[program][0]
    assert_array_equal(read(text.replace("\n", "\r\n").encode("utf-16")).values, COUNTS.T)
    assert_array_equal(read(text.replace("\t", ",").encode("utf-8-sig"), "export.csv").values, COUNTS.T)


def test_an_export_can_be_read_the_other_way_or_as_a_plain_table(read):
    text = MATRICES["featureCounts"][0]
    assert_array_equal(read(text, transpose=False).values, COUNTS)
    assert read(text, recognise=False).feature_names.tolist() == ["Chr", "Start", "End", "Length", *SAMPLES]


def test_normalised_values_are_not_called_counts(read):
    assert read(matrix("Geneid", "Chr", "Start", "Length", counts=COUNTS / 7)).measures == "expression"


def test_the_sample_lines_of_geo_become_labels(read):
    assert read(MATRICES["GEO"][0]).annotations.to_dict("list") == {
        "title": list("abcd"),
        "diet": ["fat", "fat", "lean", "lean"],
        "age": [7, 8, 9, 6],
    }
    with pytest.raises(InputError, match="holds no values"):
        read(GEO + lines(["ID_REF", *SAMPLES]) + GEO_END)


def test_maxquant_gives_its_lfq_columns_without_decoys(read):
    table = pd.DataFrame(
        {"Protein IDs": [*GENES[:11], "REV__x"], "Majority protein IDs": GENES, "Score": range(12)}
    )
    for kind, factor in (("Peptides", 1), ("Intensity", 7), ("LFQ intensity", 10)):
        table[[f"{kind} {sample}" for sample in SAMPLES]] = COUNTS * factor
    table.loc[0, "LFQ intensity wt2"] = 0
    table["Potential contaminant"] = ["+" if row == 3 else "" for row in range(12)]
    data = read(table.to_csv(sep="\t", index=False))
    expected = np.delete(COUNTS * 10.0, [3, 11], axis=0).T
    expected[1, 0] = np.nan
    assert data.row_ids.tolist() == SAMPLES
    assert_array_equal(data.values, expected)
    typed = table.map(lambda cell: f"{cell:,}" if isinstance(cell, int) else cell).iloc[:, ::-1]
    assert_array_equal(
        read(typed.rename(columns=str.upper).to_csv(sep="\t", index=False)).values[::-1], expected
    )


@pytest.mark.parametrize(
    ("leading", "pattern"),
    [
        (["Protein ID", "Entry Name", "Protein Probability", "wt1 Spectral Count"], "{} MaxLFQ Intensity"),
        (["PG.ProteinGroups", "PG.Qvalue"], "[1] {}.PG.Quantity"),
        (["Accession", "# Peptides", "MW [kDa]"], "Abundance: {}"),
        (["row ID", "row m/z", "row retention time"], "{} Peak area"),
    ],
)
def test_other_spectrometry_programs_give_their_samples(read, leading, pattern):
    data = read(matrix(*leading, samples=map(pattern.format, SAMPLES), counts=COUNTS + 1))
    assert data.row_ids.tolist() == SAMPLES
    assert_array_equal(data.values, COUNTS.T + 1)


def test_a_catalogue_of_mutations_is_known_by_its_channels(read):
    channels = [f"{before}[C>A]{after}" for before in "ACG" for after in "ACGT"]
    assert read(matrix("Type", ids=channels, counts=COUNTS + 1)).feature_names.tolist() == channels


def test_probes_are_not_dates_and_neither_are_steps_per_day(read):
    probes = [f"{1000 + number}_s_at" for number in range(12)]
    assert read(
        matrix("probe", ids=probes, counts=COUNTS + 40_000 + np.arange(4)), transpose=True
    ).values.shape == (4, 12)
    data = read(
        "steps per day,joined,seen,x,y\n"
        "25100,45355,45001,1,3\n24800,45429,45900,2,1\n26000,45260,44000,4,2\n",
        "a.csv",
    )
    assert data.feature_names.tolist() == ["steps per day", "seen", "x", "y"]
    assert data.annotations["joined"].tolist() == ["2024-03-04", "2024-05-17", "2023-11-30"]
    assert data.possible_dates == ("seen",)


def test_columns_that_describe_the_features_are_not_samples_in_any_table(read):
    data = read(matrix("peak", "m/z", "RT (min)", "Start", counts=COUNTS + np.arange(4)), transpose=True)
    assert data.row_ids.tolist() == SAMPLES
    named = load(data, name_features_by="m/z")
    assert named.feature_names[:2].tolist() == ["1000", "1037"]
    with pytest.raises(InputError, match='Choose one of "m/z"'):
        load(data, name_features_by="mass")


@pytest.mark.parametrize(("axis", "measures"), [("Wavelength (nm)", "spectra"), ("x", None)])
@pytest.mark.parametrize("counter", [True, False])
def test_an_axis_names_the_features(read, axis, measures, counter):
    table = pd.DataFrame(COUNTS + np.arange(4), columns=SAMPLES)
    table.insert(0, axis, 400 + 2.5 * np.arange(12))
    data = read(table.to_csv(index=counter), "spectra.csv", transpose=True)
    assert (data.row_ids.tolist(), data.feature_names[1], data.measures) == (SAMPLES, "402.5", measures)


def test_paths_are_shortened_on_screen_and_match_a_sheet_either_way(read):
    paths = [rf"D:\run 4\{sample}.sorted.bam" for sample in SAMPLES]
    for ids in (paths, SAMPLES):
        sheet = pd.DataFrame({"sample": ids, "line": list("wwkk")})
        data = read(matrix("Geneid", "Chr", "Start", "Length", samples=paths), annotations=sheet)
        assert (data.row_ids.tolist(), data.row_names.tolist()) == (paths, SAMPLES)
        assert data.annotations["line"].tolist() == list("wwkk")


def test_the_phenotype_of_plink_is_a_label(read):
    header = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE", "rs1_A", "rs2_C"]
    data = read(
        lines(header, *([7, f"i{n}", 0, 0, 1, 1 + n % 2, n % 3, n // 3] for n in range(9)), separator=" "),
        "a.raw",
    )
    assert data.feature_names.tolist() == ["rs1_A", "rs2_C"]
    assert "PHENOTYPE" in data.annotations and "PHENOTYPE" not in data.ignored


def test_flags_and_shared_units_come_off(read):
    data = read(
        "unit,geo\\time\t2019 \t2020 \nNR,AT\t12 \t2168 p\nNR,BE\t: c\t30 ep\nNR,CZ\t14 b\t31 \n", "a.tsv"
    )
    assert_array_equal(data.values, [[12, 2168], [np.nan, 30], [14, 31]])
    data = read(
        "mass,yield,mixed,x\n12 kg,3.5*,1 kg,1\n13.5kg,4,2 lb,5\n9 kg,5,3 kg,2\nNA,7 p,9 lb,3\n", "a.csv"
    )
    assert_array_equal(data.values[:, :2], [[12, 3.5], [13.5, 4], [9, 5], [np.nan, 7]])
    assert data.feature_names.tolist() == ["mass", "yield", "x"]


def test_ids_are_known_by_their_values_and_a_class_is_pointed_out(read):
    rng = np.random.default_rng(1)
    scores, kinds = rng.integers(1, 11, (40, 3)), rng.choice([2, 4], 40)
    data = read(
        lines(*np.column_stack([rng.integers(10**6, 10**7, 40), scores, kinds]), separator=","), "a.data"
    )
    assert (data.id_name, data.likely_labels) == ("column 1", ("column 5",))
    table, rising = (
        pd.DataFrame(scores, columns=list("abc")),
        np.sort(rng.choice(9000, 40, replace=False)) + 70_000,
    )
    for name, ids in (("SEQN", rising), ("PID", rising[::-1]), ("Teilnehmer", rising)):
        assert load(pd.concat([pd.Series(ids, name=name), table], axis=1)).id_name == name
    assert load(pd.concat([pd.DataFrame({"rownames": range(40), "PID": rising}), table], axis=1)).ignored == (
        "PID",
    )
    assert "bid" in load(pd.concat([pd.Series(rising[::-1], name="bid"), table], axis=1)).feature_names
    priced = pd.concat(
        [pd.Series(rising, name="price"), table.assign(size=rising / 900 + scores[:, 0] / 9)], axis=1
    )
    assert "price" in load(priced).feature_names


@pytest.mark.parametrize(
    ("last", "rows"), [("average,9,1.5", 4), ("Total,50,1", 4), ("Total,7,60.3", 3), ("Mean,2.33,20.1", 3)]
)
def test_a_total_is_the_sum_or_mean_of_the_rows_above(read, last, rows):
    assert len(read(f"rating,a,b\ngood,1,10.1\npoor,2,20.1\ngood,4,30.1\n{last}\n", "a.csv").row_ids) == rows


@pytest.mark.parametrize("gap", ["", "\n", ",,,,\n"])
def test_the_rows_of_a_header_combine(read, gap):
    body = "2031-01-01,1.5,2.5,30,40\n2031-01-02,1.7,2.1,35,20\n2031-01-03,1.1,2.2,31,25\n"
    data = read(f"Price,Close,Close,Volume,Volume\n{gap}Ticker,A,B,A,B\n{gap}Date,,,,\n{body}", "a.csv")
    assert data.feature_names.tolist() == ["Close A", "Close B", "Volume A", "Volume B"]
    assert (len(data.row_ids), data.dates) == (3, ("Date",))
    assert data.feature_annotations["Ticker"].tolist() == list("ABAB")


@pytest.mark.parametrize(
    ("cells", "choices", "first", "doubt"),
    [
        (["01/02/2024", "13/02/2024"], {}, "2024-02-01", False),
        (["01/02/2024", "01/13/2024"], {}, "2024-01-02", False),
        (["01/02/2024", "03/02/2024"], {}, "2024-01-02", True),
        (["01/02/2024", "03/02/2024"], {"day_first": True}, "2024-02-01", False),
        (["2024-01-02", "2024-02-03"], {"day_first": True}, "2024-01-02", False),
        (["2 Jan 2024 10:30", "5 Mar 2024 09:00"], {}, "2024-01-02 10:30:00", False),
    ],
)
def test_dates_are_kept_in_the_order_of_time(cells, choices, first, doubt):
    data = load(pd.DataFrame({"when": cells, "a": [1.5, 2], "b": [3, 1.5]}), **choices)
    assert (data.dates, data.annotations["when"].iloc[0]) == (("when",), first)
    assert ("ambiguous" in " ".join(data.notes)) == doubt


def test_many_dates_colour_as_a_scale():
    days = pd.date_range("2024-01-20", periods=30)[::-1]
    data = load(
        pd.DataFrame({"when": days.strftime("%d.%m.%Y"), "a": np.arange(30) ** 2, "b": np.arange(30) % 7})
    )
    colours = colouring(data.annotations["when"], np.arange(30))
    assert (
        colours.ramp
        and colours.groups[0].name == "2024-01-20"
        and (np.diff(colours.codes.astype(int)) < 0).all()
    )


def test_what_only_resembles_an_export_or_a_header_is_an_ordinary_table(read):
    assert not read(matrix("gene_id", "gene_name", samples=["baseMean", "stat", "pvalue", "padj"])).turned
    assert read(matrix("id").replace("g0", "blank\t<LOD\tn.q.\t<LOD\t<LOQ\ng0")).row_ids[0] == "blank"


def test_a_view_of_format_1_reads_an_export_as_the_plain_table_that_it_saw(read):
    data = read(MATRICES["HTSeq"][0], **defaults.reading({"transpose": False}))
    assert (data.values.shape, data.measures) == ((14, 4), None)
