"""Whether the samples are the table's columns, as an assay's usually are. A tall shape alone says nothing."""

import re

import numpy as np
import pandas as pd

from eigenlens.analysis.offers.evidence import Evidence
from eigenlens.analysis.offers.offer import Offer
from eigenlens.data.tables.table import listed

FEWEST_COLUMNS = 3
MANY_ROWS, TALL = 500, 4  # for rows that only their values give away: so many, and so many times the columns
ALIKE_SPREADS = 3  # between the columns' ranges, without the outermost tenth of the columns at each end
ALIKE_RANKS = 0.6  # samples of one assay agree on which features are abundant
MOST_LABELS = 3  # such as a gene's symbol and description
MOST = 0.6  # of the names
_COMPARED_COLUMNS, _READ_NAMES = 40, 200

_FEATURE_HEADING = re.compile(
    r"(?i)#?(gene|probe|probe_?set|transcript|protein|peptide|metabolite|compound|lipid|feature|otu|asv|taxon"
    r"|taxa|mirna|cpg|snp|peak|ensembl|entrez|analyte|wavelength|wavenumber)s?([\W_]*(id|name|symbol)s?)?"
    r"|id_ref"
)
_FEATURE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d{6,}.*|.+_at|ILMN_\d+|cg\d{8}|rs\d{3,}|[NX][MRP]_\d+.*|FBgn\d+|AT\dG\d{5}"
    r"|(?i:(gene|probe|otu|asv|protein|feature|peak)[\W_]?\d+|(hsa|mmu)-(mir|let).+)"
)
_SAMPLE_NAME = re.compile(r"(?i)(GSM|[SED]RR|TCGA-)\d.*|(.*[\W_])?(sample|patient|rep|replicate)[\W_]?\d+.*")
_TIME_NAME = re.compile(
    r"(?i)\D{0,6}(1[89]|20)\d\d(\D.*)?|(.*[\W_])?(wk|week|day|month|year|t|time)[\W_]?\d+"
)


def samples_in_columns(evidence: Evidence) -> Offer | None:
    dataset = evidence.dataset
    rows, columns = dataset.values.shape
    known = dataset.turned or dataset.measures is not None
    if known or not evidence.is_table or not FEWEST_COLUMNS <= len(evidence.names) < rows:
        return None
    if len(evidence.unused_labels.columns) > MOST_LABELS or not _have_one_scale(evidence):
        return None
    if dataset.id_name and _FEATURE_HEADING.fullmatch(dataset.id_name) and rows >= TALL * columns:
        sign = f"each row is a {listed([dataset.id_name])}"
    elif _mostly(dataset.row_ids, _FEATURE_ID):
        sign = f"the rows have names like {listed(dataset.row_ids[:1])}"
    elif _mostly(evidence.names, _SAMPLE_NAME) and rows >= TALL * columns and dataset.id_name:
        sign = f"the columns have names like {listed(evidence.names[:1])}"
    elif _may_be_an_assay(evidence) and (agreement := _agreement(evidence)) >= ALIKE_RANKS:
        sign = f"the columns correlate at {agreement:.2f}, as samples do"
    else:
        return None
    return Offer(
        "transpose",
        f"{rows:,} rows and {columns:,} columns, and {sign}. Are the columns your samples?",
        "Transpose",
        {"transpose": True},
    )


def _mostly(names: pd.Index, pattern: re.Pattern[str]) -> bool:
    some = names[:: max(len(names) // _READ_NAMES, 1)]
    return sum(1 for name in some if pattern.fullmatch(name)) >= MOST * len(some)


def _have_one_scale(evidence: Evidence) -> bool:
    spreads = evidence.quantile(0.99) - evidence.quantile(0.01)
    low, high = np.quantile(np.nan_to_num(spreads), [0.1, 0.9])
    depths = ALIKE_SPREADS**2 if evidence.whole.all() else ALIKE_SPREADS  # counts differ in depth too
    return bool(0 < high <= depths * low)


def _may_be_an_assay(evidence: Evidence) -> bool:
    """Many named rows with no groups among them, and columns that are neither ratings nor points in time."""
    dataset = evidence.dataset
    rows, columns = dataset.values.shape
    if rows < max(MANY_ROWS, TALL * columns) or columns < 2 * FEWEST_COLUMNS or evidence.label:
        return False
    numbered = dataset.row_ids[:_READ_NAMES].str.fullmatch(r"\D{0,12}[\d.:/ -]+").all()  # people, or times
    return not (numbered or _mostly(evidence.names, _TIME_NAME) or np.median(evidence.levels) < 50)


def _agreement(evidence: Evidence) -> float:
    """The median rank correlation between columns."""
    some = evidence.sample[:, :: -(-len(evidence.names) // _COMPARED_COLUMNS)]
    correlations = np.corrcoef(pd.DataFrame(some).fillna(0).rank(), rowvar=False)
    return float(np.median(np.nan_to_num(correlations[np.triu_indices(len(correlations), 1)])))
