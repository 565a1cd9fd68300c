"""A batch that explains a leading component. Only its name tells a batch from what is being studied."""

import re
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from eigenlens.analysis.offers.evidence import Evidence
from eigenlens.analysis.offers.offer import Offer
from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.labels import default_label
from eigenlens.data.preparation import Prepared, covariates, prepare
from eigenlens.data.preparation.adjusting import WHOLLY
from eigenlens.data.preparation.lookup import names_batch
from eigenlens.data.preparation.units import MANY_COLUMNS
from eigenlens.data.tables.table import listed
from eigenlens.errors import InputError
from eigenlens.numerics.svd import principal_scores

EXPLAINED = 0.3  # of a component's variance
CHANCE = 0.005
COMPONENTS = 2  # those of the first picture
FEWEST_FEATURES = 4  # a table of fewer is an experiment's record, whose runs and plates are its design
SAMPLED_CELLS, FEWEST_SAMPLED, MOST_SAMPLED = 2_000_000, 200, 1000
MOST_BATCHES = 100
_PLACE = re.compile(r"(?i)(.*[\W_])?(site|centre|center)([\W_]*id)?")  # a batch in an assay, not in a survey


def batch_effect(evidence: Evidence) -> Offer | None:
    dates = [name for name in evidence.dataset.dates if name not in evidence.choices.adjust_for]
    labels, wide = dict.fromkeys([*evidence.unused_labels, *dates]), len(evidence.names) >= MANY_COLUMNS
    names = [name for name in labels if names_batch(name) or (wide and _PLACE.fullmatch(name))]
    if not names or len(evidence.names) < FEWEST_FEATURES:
        return None
    try:
        dataset, prepared = _prepared_sample(evidence)
    except InputError:  # the page says why these data cannot be prepared
        return None
    scores = principal_scores(prepared.values, COMPONENTS)
    designs = {}
    for name in names:
        column = dataset.annotations[name].iloc[prepared.rows]
        if 2 <= column.nunique() <= min(MOST_BATCHES, len(column) // 2) and covariates.holds_groups(
            name, column
        ):
            designs[name] = covariates.learn_term(name, column).design(column)
    for component in range(COMPONENTS):
        shares = {name: _explained(design, scores[:, component]) for name, design in designs.items()}
        if shares and shares[name := max(shares, key=shares.__getitem__)] >= EXPLAINED:
            reason = f"{listed([name])} explains {shares[name]:.0%} of PC{component + 1}."
            reason += _caution(dataset, prepared, designs[name], names)
            return Offer("batch", reason, "Adjust for it", {"adjust_for": [name]}, (name,))
    return None


def _prepared_sample(evidence: Evidence) -> tuple[Dataset, Prepared]:
    """Gaps get medians, which is quick, and good enough to find the leading components."""
    dataset = evidence.dataset
    most = np.clip(SAMPLED_CELLS * len(dataset.row_ids) // dataset.values.size, FEWEST_SAMPLED, MOST_SAMPLED)
    rows = evidence.draft.rows[evidence.sampled_rows(int(most))]
    some = replace(
        dataset,
        values=dataset.values[rows],
        row_ids=dataset.row_ids[rows],
        annotations=dataset.annotations.iloc[rows],
    )
    choices = replace(evidence.choices, keep_labels=(), exclude_rows=())
    return some, prepare(some, replace(choices, missing="median") if choices.missing == "model" else choices)


def _explained(design: Array, scores: Array) -> float:
    """R², or 0 if an F test puts it down to chance."""
    model = np.column_stack([np.ones(len(design)), design])
    residuals = scores - model @ np.linalg.lstsq(model, scores)[0]
    share = 1 - residuals.var() / scores.var()
    terms, freedom = design.shape[1], len(scores) - model.shape[1]
    chance = fdtrc(terms, freedom, share / terms / ((1 - share) / freedom))
    return float(share) if chance < CHANCE else 0.0


def _caution(dataset: Dataset, prepared: Prepared, design: Array, batches: list[str]) -> str:
    label = default_label(dataset.annotations, [*dataset.ignored, *batches])
    if label is None:
        return ""
    share = covariates.overlap(design, label, dataset.annotations[label].iloc[prepared.rows])
    if share < covariates.CONFOUNDED:
        return ""
    how = "cannot be told from" if share > WHOLLY else "is confounded with"
    return f" But it {how} {listed([label])}."
