"""What a group of rows is, and whether it is real."""

from typing import Any

import numpy as np

from eigenlens.analysis.group_test import GroupTest, group_test
from eigenlens.analysis.groups import Contrast, contrast
from eigenlens.api.arguments import chosen_rows, load_and_prepare, refuse_settings
from eigenlens.api.progress import progress_bar
from eigenlens.errors import InputError
from eigenlens.numerics.parallel import serial_blas


def describe_group(data: Any, rows: Any, against: Any = None, **keywords: Any) -> Contrast:
    """Say what sets a group of rows apart.

    Parameters
    ----------
    data : Dataset, path, DataFrame, array or sparse matrix
        Anything that `load` takes.
    rows : sequence
        The group's row ids, or a boolean for each row of the data.
    against : sequence, optional
        The rows to compare with, given in the same way. By default, all the others.
    **keywords
        The loading and preparation keywords of `fit`.

    Returns
    -------
    Contrast
        With `sentence`; the most telling `columns`, each with Cohen's d and both means in the data's own
        units; and the `labels` that are over-represented in the group.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_iris
    >>> el.describe_group(load_iris(as_frame=True).data, range(50)).columns.index[0]
    'petal length (cm)'
    """
    refuse_settings("describe_group", keywords)
    with serial_blas():
        dataset, prepared = load_and_prepare(data, keywords)
        group = chosen_rows("rows", rows, dataset, prepared)
        others = ~group if against is None else chosen_rows("against", against, dataset, prepared) & ~group
        return contrast(dataset, prepared, np.flatnonzero(group), np.flatnonzero(others))


def test_group(data: Any, rows: Any, *, known_beforehand: bool | None = None, **keywords: Any) -> GroupTest:
    """Say whether a group of rows is more than a clump of noise.

    Parameters
    ----------
    data : Dataset, path, DataFrame, array or sparse matrix
        Anything that `load` takes.
    rows : sequence
        The group's row ids, or a boolean for each row of the data.
    known_beforehand : bool, optional
        True for a group that was defined without looking at these columns, such as a diagnosis: it gets a
        permutation test. False for one picked from a picture or by clustering: it must be more separate
        than the best clump of data without groups. By default, True if the rows, or all the others, are
        exactly one level of an annotation.
    **keywords
        The loading and preparation keywords of `fit`.

    Returns
    -------
    GroupTest
        With `verdict` ("real", "not real", or "cannot tell" from so few rows), `sentence`, the evidence as
        `detail`, and the permutation test's `p_value`.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_iris
    >>> el.test_group(load_iris().data, range(50)).verdict
    'real'
    """
    refuse_settings("test_group", keywords)
    if known_beforehand is not None and not isinstance(known_beforehand, bool):
        raise InputError(f"known_beforehand is {known_beforehand!r}. Use True, False or None.")
    with serial_blas(), progress_bar("Group") as on_step:
        dataset, prepared = load_and_prepare(data, keywords)
        return group_test(
            dataset, prepared, chosen_rows("rows", rows, dataset, prepared), on_step, known_beforehand
        )


test_group.__test__ = False  # type: ignore[attr-defined]  # or pytest runs it in any module that imports it
