"""Key features: the fewest original columns that still tell every row, or every class, apart.

Each column is cut at a threshold into off and on. Scores are each row's code on the chosen columns.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.arrays import Array, Matrix, dense
from eigenlens.data.tables.table import counted, listed
from eigenlens.errors import InputError
from eigenlens.methods.method import Fit, Method, OnStep, Stage, Step
from eigenlens.methods.result import Result
from eigenlens.methods.settings import Setting, option, setting
from eigenlens.numerics.parallel import map_blocks
from eigenlens.numerics.separating import MOST_COLUMNS, colliding, patterns, separate
from eigenlens.numerics.svd import principal_scores

NEARLY_ALL = 0.9
CUTS: dict[str, Callable[..., Array]] = {
    "median": np.median,
    "mean": np.mean,
    "midrange": lambda cells, axis: (cells.min(axis) + cells.max(axis)) / 2,
}


@dataclass(frozen=True)
class Parameters:
    label: str = setting(
        Setting(
            "Tell apart",
            "Every row from every other, or only the classes of a label.",
            default="",
            kind=str,
            choices=lambda shape: {"": "every row"} | {name: f"each {name}" for name in shape.labels},
        )
    )
    cut: str = option(
        "Cut at",
        "A value above this counts as on. A column with only two values is cut between them.",
        {name: name for name in CUTS},
    )


def fit(
    X: Matrix, params: Parameters, *, seed: int, on_step: OnStep, stage: Stage, classes: Array | None
) -> Fit:
    on_step(Step("Cutting the columns"))
    thresholds, bits = _cut(X, params.cut)
    classes = np.arange(len(bits)) if classes is None else classes
    known = classes >= 0
    if len(np.unique(classes[known])) < 2:
        raise InputError(f'"{params.label}" has fewer than two classes in these rows. Choose another label.')
    found = separate(bits[known], classes[known], lambda text: on_step(Step(text)))
    scores = bits[:, found.columns].astype(np.float64)
    inseparable = np.flatnonzero(known)[colliding(patterns(bits[known]), classes[known])]
    return Fit(
        scores=scores,
        axis_columns=found.columns,
        view=principal_scores(scores, 2),
        view_caption=(
            f"The codes of {len(found.columns)} columns, in their best flat view. Equal codes overlap."
        ),
        converged=found.complete,
        details={
            "thresholds": thresholds,
            "on_shares": bits.mean(axis=0),
            "classes": classes,
            "inseparable": inseparable,
            "search": np.array([found.lower_bound, found.exact]),
        },
    )


def _cut(X: Matrix, cut: str) -> tuple[Array, Array]:
    columns = X if isinstance(X, np.ndarray) else X.tocsc()
    thresholds, bits = np.empty(X.shape[1]), np.empty(X.shape, bool)

    def fill(part: slice) -> None:
        block = columns[:, part]
        cells = np.ascontiguousarray((block if isinstance(block, np.ndarray) else block.toarray()).T)
        at, top = CUTS[cut](cells, axis=1), cells.max(axis=1)
        # If most cells hold the top value, nothing lies above the median: cut just under the top instead.
        under = np.where(cells < top[:, None], cells, -np.inf).max(axis=1)
        thresholds[part] = np.where((at >= top) & np.isfinite(under), under, at)
        bits[:, part] = (cells > thresholds[part, None]).T

    map_blocks(fill, X.shape[1], max(16, 500_000 // X.shape[0]))
    return thresholds, bits


def _bits(result: Result, X: Matrix, columns: Array | slice) -> Array:
    return dense(X[:, columns]) > result.details["thresholds"][columns]


def transform(result: Result, X: Matrix) -> Array:
    assert result.axis_columns is not None
    return _bits(result, X, result.axis_columns).astype(np.float64)


def decoder(result: Result, names: Sequence[str] | None = None) -> pd.DataFrame:
    """What each code on these columns stands for; by default on the chosen ones. Collisions come first."""
    columns = result.feature_names.get_indexer(result.axis_names if names is None else names)
    if (columns < 0).any() or not len(columns):
        raise InputError("Name at least one column, and only columns that were analysed.")
    bits = _bits(result, result.prepared.values, columns)
    label = result.params.label
    meanings = result.dataset.annotations[label].iloc[result.prepared.rows] if label else result.row_ids
    codes = np.ascontiguousarray(bits + np.uint8(ord("0"))).view(f"S{len(columns)}").ravel().astype(str)
    rows = pd.DataFrame({"code": codes, "means": meanings.astype("str").to_numpy()}).dropna()
    distinct = rows.drop_duplicates()
    table = distinct.drop_duplicates("code").set_index("code")
    shared = distinct[distinct.duplicated("code", keep=False)]
    table["collides"] = table.index.isin(shared["code"])
    table.update(shared.groupby("code").head(6).groupby("code")["means"].agg(", ".join))
    table["rows"] = rows["code"].value_counts()
    return table.sort_index().sort_values("collides", ascending=False, kind="stable")


def signatures(result: Result, groups: pd.Series) -> pd.DataFrame:
    """For each group, the columns that nearly all its rows have on, those rarest elsewhere first."""
    found, overall = {}, result.details["on_shares"]
    for group, rows in groups.groupby(groups.to_numpy()).indices.items():
        blocks = np.array_split(rows, -(-len(rows) // 2000))
        shares = sum(
            _bits(result, result.prepared.values[block], slice(None)).sum(axis=0) for block in blocks
        ) / len(rows)
        shared = np.flatnonzero(shares >= NEARLY_ALL)
        names = result.feature_names[shared[np.argsort(overall[shared], kind="stable")]]
        found[str(group)] = (len(rows), len(names), ", ".join(names[:12]))
    return pd.DataFrame.from_dict(found, "index", columns=["rows", "columns shared", "the most telling"])


def _features(result: Result) -> pd.DataFrame:
    details, prepared = result.details, result.prepared
    means = prepared.own_means(np.ones((len(prepared.rows), 1)))[0]
    thresholds = details["thresholds"] if prepared.matrix else prepared.recipe.invert(details["thresholds"])
    columns = {"mean": means, "on above": thresholds, "share on": details["on_shares"]}
    return pd.DataFrame(columns, result.feature_names.rename("feature"))


def _signature(result: Result) -> pd.DataFrame:
    table = _features(result)
    lopsided = (table["share on"] - 0.5).abs().round(12)
    return table.iloc[np.argsort(-lopsided, kind="stable")[: (lopsided >= NEARLY_ALL - 0.5 - 1e-9).sum()]]


def _splitters(result: Result) -> pd.DataFrame:
    table = _features(result)
    return table.iloc[np.argsort((table["share on"] - 0.5).abs().round(12), kind="stable")]


def told_apart(result: Result) -> tuple[int, int]:
    """How many rows share their code with no row of another class, and how many rows have a class."""
    classes = result.details["classes"]
    known = classes >= 0
    confused = colliding(patterns(result.scores[known] > 0), classes[known])
    return int(known.sum() - len(classes[known][confused])), int(known.sum())


def _notes(result: Result) -> Iterator[str]:
    bound, exact = result.details["search"]
    (apart, total), rows = told_apart(result), result.details["inseparable"]
    others = f'those of every other "{result.params.label}"' if result.params.label else "every other row"
    columns = counted(result.rank, "column")
    lead = (
        f"{apart:,} of {total:,} rows {'is' if apart == 1 else 'are'} told apart from {others} by {columns}."
    )
    if not result.converged:
        yield f"{lead} The greedy search stopped at {MOST_COLUMNS} columns, with some rows still confused."
    else:
        reach = (
            "More columns would do no better"
            if len(rows)
            else f"{columns} {'is' if result.rank == 1 else 'are'} enough"
        )
        how = "No smaller set exists." if exact else "The search was greedy: a smaller set may exist."
        yield f"{lead} {reach}, and none could do as well with fewer than {bound}. {how}"
    if len(rows):
        yield (
            f"No set can separate these rows, as each equals another once cut: "
            f"{listed(result.row_ids[rows])}."
        )


METHOD = Method(
    key="keyfeatures",
    title="Key features",
    summary="The fewest original columns that still tell the rows apart.",
    version=1,
    parameters=Parameters,
    fit=fit,
    transform=transform,
    cost=lambda shape, params: 0.5 + 3e-8 * shape.rows * shape.columns,
    memory=lambda shape, params: 4 * shape.rows * shape.columns,
    memory_remedy="Keep only the most variable columns.",
    notes=_notes,
    seeded=False,
    units={
        "scores": "1 for on, 0 for off",
        "decoder": "rows",
        **dict.fromkeys(
            ("selected", "features", "signature", "splitters"),
            "mean: {restored}; on above: {own}; share on: shares of 1",
        ),
    },
    tables={
        "selected": lambda result: _features(result).loc[result.axis_names],
        "features": _features,
        "signature": _signature,
        "splitters": _splitters,
        "decoder": decoder,
    },
)
