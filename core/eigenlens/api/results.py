"""Questions about fitted results."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import pandas as pd

from eigenlens.analysis.axes.explanation import AxesExplanation, axes_explanation
from eigenlens.analysis.comparison import quality_table
from eigenlens.analysis.held_out import held_out_error
from eigenlens.analysis.measures import assess
from eigenlens.analysis.outliers import outliers
from eigenlens.analysis.placement import placement
from eigenlens.analysis.reliability import Reliability, observed_neighbours, point_reliability
from eigenlens.api.arguments import checked_axes, checked_label, checked_result
from eigenlens.api.progress import progress_bar
from eigenlens.arrays import Array
from eigenlens.data.load import load
from eigenlens.errors import InputError
from eigenlens.methods.result import Result
from eigenlens.numerics.parallel import serial_blas


def compare(
    results: Iterable[Result],
    *,
    on: Literal["scores", "picture"] = "scores",
    axes: Sequence[Sequence[int] | None] | None = None,
    label: str | None = None,
    held_out: bool | None = None,
) -> pd.DataFrame:
    """Measure results on one scale.

    Parameters
    ----------
    results : list of Result
        From `fit`.
    on : {"scores", "picture"}, default "scores"
        Measure all of a result's scores, or its flat picture as the dashboard draws and measures it.
    axes : list, optional
        With ``on="picture"``, one entry for each result: the positions from 0 of the components that its
        picture shows, or None for its default picture.
    label : str, optional
        The annotation to measure agreement with. By default, the one that the dashboard would colour by.
    held_out : bool, optional
        Add the error on unseen cells, which fits each factorisation once more. By default it is added
        with ``on="picture"``, as in the dashboard.

    Returns
    -------
    DataFrame
        A row for each result and a column for each measure, with NaN where one does not apply.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_wine
    >>> results = [el.fit(load_wine(as_frame=True).data, method) for method in ("pca", "tsne")]
    >>> el.compare(results, on="picture")["neighbours_kept"].idxmax()
    't-SNE, perplexity 30'
    """
    results = list(results) if isinstance(results, Iterable) else [results]
    if not results or not all(isinstance(result, Result) for result in results):
        raise InputError("compare takes a list of results. Make them with eigenlens.fit.")
    label = checked_label(label, results[0].dataset)
    if held_out is None:
        held_out = on == "picture"
    with serial_blas():
        qualities = assess(list(zip(results, _coordinates(results, on, axes), strict=True)))
        unseen = [held_out_error(result).error for result in results] if held_out else None
    return quality_table(list(zip(results, qualities, strict=True)), label, unseen)


def _coordinates(results: list[Result], on: str, axes: Any) -> list[Array]:
    if on not in ("scores", "picture"):
        raise InputError(f'on is {on!r}. Use "scores" or "picture".')
    if axes is None:
        return [result.scores if on == "scores" else result.picture() for result in results]
    if on == "scores":
        raise InputError('axes chooses what a picture shows. Use it with on="picture".')
    if not isinstance(axes, Sequence) or len(axes) != len(results):
        raise InputError(
            f"axes is {axes!r}. Use a list with an entry for each result, such as [(0, 2), None]."
        )
    return [result.picture(checked_axes(each, result)) for result, each in zip(results, axes, strict=True)]


def reliability(result: Result, axes: Sequence[int] | None = None) -> Reliability:
    """Say which points of a picture are drawn among their true neighbours.

    Parameters
    ----------
    result : Result
        From `fit`.
    axes : tuple of int, optional
        The positions from 0 of the components that the picture shows. By default, the dashboard's picture.

    Returns
    -------
    Reliability
        With `sentence`, and `shares`: a Series by row id, of the share of the row's 10 true neighbours that
        are among its 30 nearest in the picture.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_wine
    >>> shares = el.reliability(el.fit(load_wine(as_frame=True).data, "tsne")).shares
    >>> bool(shares.mean() > 0.8)
    True
    """
    axes = checked_axes(axes, checked_result("reliability", result))
    with serial_blas(), progress_bar("Reliability") as on_step:
        return point_reliability(result, axes, observed_neighbours(result, on_step))


def explain_axes(result: Result, *, label: str | None = None, target: str | None = None) -> AxesExplanation:
    """Say what a result's axes stand for.

    Parameters
    ----------
    result : Result
        From `fit`.
    label : str, optional
        The annotation whose groups' mean scores are wanted. By default, the one the dashboard colours by.
    target : str, optional
        A numeric column to predict from the scores. Leave it out of the fit, or the axes just copy it.

    Returns
    -------
    AxesExplanation
        With `sentence`; `names`, by axis; `relations.table`, the share of each axis's variance that each
        annotation explains; `by_group.means` and `.margins`; and `target.r_squared` and `.table`.
        `by_group` and `target` are None where they do not apply.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_iris
    >>> el.explain_axes(el.fit(load_iris(as_frame=True).data, "pca", scale="standard")).names["PC2"]
    'sepal width (cm)'
    """
    label = checked_label(label, checked_result("explain_axes", result).dataset)
    with serial_blas():
        return axes_explanation(result, label, target)


def odd_rows(result: Result) -> pd.DataFrame:
    """List the rows that a model fits worst.

    Parameters
    ----------
    result : Result
        From `fit`.

    Returns
    -------
    DataFrame
        Up to 50 rows by id, the oddest first: their distances, how many "times the usual" distance they lie
        away, the columns that it is "because of", and their "position" in `result.scores`.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_wine
    >>> wine = load_wine(as_frame=True).data
    >>> wine.loc[7, "ash"] = 9
    >>> el.odd_rows(el.fit(wine, "pca"))["because of"].head(1).to_dict()
    {'7': 'ash high'}
    """
    with serial_blas():
        return outliers(checked_result("odd_rows", result)).table


def place(result: Result, new_rows: Any) -> pd.DataFrame:
    """Place new rows on a fitted model, which does not change.

    Parameters
    ----------
    result : Result
        From `fit`.
    new_rows : Dataset, path, DataFrame, array or sparse matrix
        Anything that `load` takes. Columns match by name.

    Returns
    -------
    DataFrame
        By row id: the scores, the distances, whether the model "fits badly", and the columns that it is
        "because of".

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_wine
    >>> wine = load_wine(as_frame=True).data
    >>> el.place(el.fit(wine, "pca"), wine[:2].assign(ash=[2.4, 9]))["fits badly"].tolist()
    [False, True]
    """
    with serial_blas():
        scales = checked_result("place", result).dataset.answer_scales
        return placement(result, load(new_rows, answer_order=scales)).table
