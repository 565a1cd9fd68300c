"""The tables that programs export. Each is known by its signature, and needs no code of its own."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from eigenlens.data.dataset import Measure
from eigenlens.data.reading import Reading
from eigenlens.data.tables.numbers import with_numbers
from eigenlens.data.tables.table import Table, counted, is_number, listed, made_unique, text_column


@dataclass(frozen=True)
class Export:
    """Every pattern must match a whole name or id, in any letter case."""

    name: str
    measures: Measure | None = None
    header: tuple[str, ...] = ()
    """The signature: each pattern matches some column."""
    unless: str | None = None
    """A column that refutes the signature."""
    some_id: str | None = None
    """Another kind of signature: a cell near either end of the first column."""
    turned: bool = True
    """The samples are in columns."""
    id_column: str | None = None
    """By default, of samples in columns, the first of the signature."""
    samples: tuple[str, ...] = ()
    """The first of these that matches any column picks the samples, and its group names them."""
    aside: str | None = None
    """Columns that are not measurements."""
    labels: str | None = None
    skipped_ids: str | None = None
    """Rows that are not measurements."""
    skipped_marks: tuple[str, ...] = ()
    """Columns in which "+" marks such a row."""
    zero_is_missing: bool = False
    flags: str | None = None
    """What to strip from the cells."""


_CHANNEL = r"[ACGT]\[[ACGT]>[ACGT]\][ACGT]"
_TALLIES = (
    "__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    "|N_(unmapped|multimapping|noFeature|ambiguous)"
)

EXPORTS = (
    Export(
        "featureCounts", "counts", ("Geneid", "Chr", "Start", "Length"), aside="Chr|Start|End|Strand|Length"
    ),
    Export("HTSeq or STAR", "counts", some_id=_TALLIES, skipped_ids=_TALLIES),
    Export(
        "tximport or RSEM",
        "counts",
        ("gene_id", r"gene_name|transcript_id\(s\)"),
        unless=r"padj|fdr|p\W?value|tpm",
    ),
    Export(
        "MaxQuant",
        "intensities",
        ("Protein IDs", "Majority protein IDs"),
        id_column="Protein IDs",
        samples=(
            "LFQ intensity (.+)",
            r"Reporter intensity corrected (\d+ .+)",
            r"Reporter intensity corrected (\d+)",
            "Intensity (.+)",
        ),
        skipped_ids="(REV|CON)__.*",
        skipped_marks=("Reverse", "Potential contaminant", "Contaminant", "Only identified by site"),
        zero_is_missing=True,
    ),
    Export(
        "DIA-NN",
        "intensities",
        (r"Protein\.Group", r"Protein\.Names", r"First\.Protein\.Description"),
        id_column=r"Precursor\.Id",
        aside=r".*Protein\..+|Genes|N\..*Sequences|Proteotypic|Precursor\.Charge",
        zero_is_missing=True,
    ),
    Export(
        "FragPipe",
        "intensities",
        ("Protein ID", "Entry Name", "Protein Probability"),
        id_column="Protein ID",
        samples=("(.+) MaxLFQ Intensity", "(.+?)(?<! Unique)(?<! Total) Intensity"),
        zero_is_missing=True,
    ),
    Export("Spectronaut", "intensities", (r"PG\.\w+",), samples=(r"(?:\[\d+\] )?(.+)\.PG\.Quantity",)),
    Export(
        "Proteome Discoverer",
        "intensities",
        ("Accession", "# Peptides"),
        id_column="Accession",
        samples=(r"Abundances \(Normalized\): (.+)", "Abundance: (.+)"),
    ),
    Export(
        "MZmine",
        "intensities",
        ("row ID", "row m/z"),
        id_column="row ID",
        samples=("(.+) Peak area", "(.+) Peak height"),
        zero_is_missing=True,
    ),
    Export("BIOM", "abundances", ("#OTU ?ID",)),
    Export(
        "MetaPhlAn", "abundances", ("#?clade_name",), aside="NCBI_tax_id", skipped_ids=r"(?!.*\|s__[^|]*$).*"
    ),
    Export(
        "mothur",
        "abundances",
        ("label", "Group", "numOtus"),
        turned=False,
        id_column="Group",
        aside="label|numOtus",
    ),
    Export("a catalogue of mutations", some_id=_CHANNEL),
    Export("GEO", "expression", ("ID_REF",)),
    Export(
        "PLINK",
        "genotypes",
        ("#?FID", "IID", "PAT", "MAT", "PHENOTYPE"),
        turned=False,
        id_column="IID",
        aside="#?FID|PAT|MAT|.+_HET",
        labels="SEX|PHENOTYPE",
    ),
    Export(
        "Qualtrics",
        header=("Response ?Id", r"Start ?Date|Duration \(in seconds\)"),
        turned=False,
        id_column="Response ?Id",
        aside=r"Status|IP ?Address|Progress|Duration ?\Win seconds\W|Finished|Recipient.+|External.*Reference"
        r"|Location ?(Latitude|Longitude|Accuracy)|Distribution ?Channel|User ?Language"
        r"|Q_(Recaptcha|Relevant|Total|Ballot|Straight|Unanswered|Duplicate|Terminate|URL|Lang).*"
        r"|.+_(First Click|Last Click|Page Submit|Click Count)",
    ),
    Export(
        "LimeSurvey",
        header=("submitdate", "lastpage"),
        turned=False,
        aside=r"lastpage|seed|startlanguage|interviewtime|groupTime\d+|.+(?-i:Time)",
    ),
    Export("Eurostat", header=(r".+\\(time|TIME_PERIOD)",), turned=False, flags=r"^:.*| [a-z]+$"),
)

_ENDS = 8  # of the first column, where a signature's id is sought


def as_exported(table: Table, reading: Reading) -> Table:
    """The table as its program means it, if a signature fits. Otherwise as it is."""
    names = table.frame.columns.tolist()
    first = table.frame.iloc[:, 0]
    ids = text_column(pd.concat([first.head(_ENDS), first.tail(_ENDS)])).dropna().tolist()
    lines = "\n".join(names)
    for export in EXPORTS:
        by_header = export.header and all(
            re.search(f"^(?:{each})$", lines, re.M | re.I) for each in export.header
        )
        has_samples = not export.samples or any(
            _matching(each, names) for each in export.samples if by_header
        )
        if (by_header and has_samples and not _matching(export.unless, names)) or _matching(
            export.some_id, ids
        ):
            return _applied(export, table, reading)
    return table


def _matching(pattern: str | None, names: list[str]) -> list[str]:
    return [] if pattern is None else list(filter(re.compile(pattern, re.I).fullmatch, names))


def _applied(export: Export, table: Table, reading: Reading) -> Table:
    names = table.frame.columns.tolist()
    ids = _matching(export.id_column, names)
    if export.turned:
        ids += [*_matching(export.header[0] if export.header else None, names), names[0]]
    id_name = ids[0] if ids else table.row_names
    table = table.noting(
        f"Recognised as {export.name}.",
        row_names=id_name,
        measures=export.measures,
        samples_in_columns=export.turned,
        aside=(*table.aside, *(name for name in _matching(export.aside, names) if name != id_name)),
        labels=tuple(_matching(export.labels, names)),
    )
    table = _with_samples(export, _without_skipped_rows(export, table))
    if export.zero_is_missing:
        table = with_numbers(table, reading)
    frame = table.frame.copy(deep=False)
    if export.zero_is_missing:
        measured = frame.columns[is_number(frame) & ~frame.columns.isin([*table.aside, id_name])]
        if (zero := frame[measured] == 0).any(axis=None):
            frame[measured] = frame[measured].mask(zero)
            table = table.noting("An intensity of 0 means not detected, and was read as missing.")
    if export.flags:
        for name in frame.columns[1:][~is_number(frame)[1:]]:
            frame[name] = text_column(frame[name]).str.replace(export.flags, "", regex=True)
        table = table.noting("Flags after the numbers were dropped.")
    return replace(table, frame=frame)


def _without_skipped_rows(export: Export, table: Table) -> Table:
    if not export.skipped_ids or table.row_names is None:
        return table
    ids = text_column(table.frame[table.row_names]).fillna("")
    skipped = ids.isin(_matching(export.skipped_ids, ids.tolist()))
    for name in table.frame.columns.intersection(list(export.skipped_marks)):
        skipped |= text_column(table.frame[name]) == "+"
    if not skipped.any() or skipped.all():
        return table
    rows = counted(int(skipped.sum()), "row")
    note = f"Skipped {rows} of tallies, decoys or the like: {listed(ids[skipped], 5)}."
    return table.noting(note, frame=table.frame[~skipped].reset_index(drop=True))


def _with_samples(export: Export, table: Table) -> Table:
    """Of the other columns, those that are about one sample are dropped, and the rest set aside."""
    names = table.frame.columns.tolist()
    for pattern in export.samples:
        samples = {name: found[1] for name in names if (found := re.fullmatch(pattern, name, re.I))}
        if not samples:
            continue
        of_one = re.compile(rf"(^| )({'|'.join(map(re.escape, samples.values()))})($|[ .])")
        others = [name for name in names if name not in samples and not of_one.search(name)]
        others = list(dict.fromkeys([table.row_names or names[0], *others]))
        frame = table.frame[[*others, *samples]].set_axis(
            made_unique([*others, *samples.values()])[0], axis=1
        )
        return table.noting(
            f"The values are those of {listed(samples, 2)}.", frame=frame, aside=tuple(others[1:])
        )
    return table
