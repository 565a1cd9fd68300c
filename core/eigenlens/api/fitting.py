"""Fitting a method."""

from collections.abc import Mapping
from typing import Any

from eigenlens.api.arguments import load_and_prepare, method_settings
from eigenlens.api.progress import progress_bar
from eigenlens.data.dataset import Dataset
from eigenlens.data.preparation import Prepared
from eigenlens.methods import method_named
from eigenlens.methods.method import Method, OnStep, no_stage
from eigenlens.methods.result import Result
from eigenlens.methods.settings import SEED, Shape
from eigenlens.numerics.parallel import serial_blas


def fit(data: Any, method: str, *, seed: int = 0, progress: bool | None = None, **keywords: Any) -> Result:
    """Fit a method to data.

    Parameters
    ----------
    data : Dataset, path, DataFrame, array or sparse matrix
        Anything that `load` takes.
    method : str
        "pca", "nmf", "tsne", "sne", "umap", "kpca", "svd", "lsa", "vq", "ica", "fa" or "keyfeatures".
    seed : int, default 0
        Fixes every random choice.
    progress : bool, optional
        Whether a fit that lasts over a second shows a progress bar. By default it does in a terminal.
    **keywords
        The method's settings, the preparation, and how to read the data: see Other Parameters.

    Returns
    -------
    Result
        With `scores` (rows x rank), `components` (rank x features, or None for a map), `tables`, and `notes`
        on what was set aside, filled, scaled or sampled.

    Other Parameters
    ----------------
    rank : int, default 2
        How many components, for every method but the maps and key features.
    loss, sparsity
        NMF: "frobenius" or "kl"; and an L1 penalty on the scores, from 0 to 90.
    origin, parts, start
        NMF: measure from "zero" or each column's "minimum"; prefer the "closest" fit or "distinct" parts;
        start by the "seed" or always from the "svd".
    perplexity, steps, exaggeration, variant
        t-SNE and SNE: about how many neighbours a row attends to, and how long the map settles. t-SNE's
        early pull between neighbours; SNE's "original" or "symmetric" form.
    neighbours, min_dist
        UMAP: how many neighbours count, and how tightly points pack.
    metric, dimensions
        Every map: "euclidean" or "cosine"; 2 or 3.
    kernel, width, degree
        Kernel PCA: "rbf" with its width, or "polynomial" with its degree.
    estimator, rotation, correlation, gaps
        Factor analysis: "minres" or "ml"; "oblimin", "promax", "varimax" or "none"; "pearson" or
        "polychoric"; whether correlations leave filled cells out.
    label, cut
        Key features: the annotation whose groups to tell apart; "median", "mean" or "midrange".
    scale : {"auto", "standard", "none"}
        Whether to divide each column by its standard deviation.
    drop_columns, add_columns, top_columns
        Features to leave out; annotations to use as features; how many of the most variable to keep.
    keep_labels, exclude_rows
        Rows to keep, as in ``{"species": ["setosa"]}``; ids of rows to leave out.
    missing, missing_codes
        Fill gaps by "model" or "median", or "drop" their rows; numbers that stand for a gap, such as 99.
    extremes, square
        Whether to "limit" or "keep" absurdly large cells; whether a correlation, covariance or distance
        matrix is used as one ("auto") or as "rows".
    column_codes
        Numbers that stand for a gap in one column only, as in ``{"income": [99]}``.
    extremes, square
        "limit" or "keep" cells that are absurdly far out; "auto" uses a correlation or distance matrix as
        one, and "rows" takes its rows for observations.
    reverse_columns
        Rating items whose scale is turned round.
    normalise : {"none", "total", "length", "clr", "snv"}
        Bring each row to one size; or to centred log-ratios, for compositions; or to standard normal
        variates, for spectra.
    log, log_columns
        Take log(1 + x) of every column; or of these.
    counts : {"auto", "normalise", "raw"}
        Size factors, logarithms and the 2,000 most variable columns. "auto" does that if the file's format
        is known to hold counts.
    adjust_for, protect
        Labels or covariates whose linear effect is taken out, such as ``["batch"]``; those whose effect
        must stay, such as the treatment.
    weighting, stop_words, min_documents, max_share, phrases
        Text: "tfidf" or "counts"; more words to leave out; the fewest documents, and the largest share of
        them, that a term may occur in; whether two-word phrases count.
    transpose, header, id_column, text_column, sheet, encoding, decimal, annotations
        How to read a table, and a second table of labels to join to it: see `load`.
    recognise, answer_order, day_first, name_features_by
        Whether to recognise exports and the like; how to read answers and dates; what names the features.
    pivot, pivot_rows, pivot_columns, pivot_values, pivot_repeats
        How to make a long table wide: see `load`.
    image_size, image_shape, colour
        Images: the longer side in pixels; the shape of a row of pixels; whether to keep colour.

    Raises
    ------
    InputError
        For data or settings that cannot work. The message names the cause and the remedy.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_wine
    >>> el.fit(load_wine(as_frame=True).data, "pca", rank=3, log=True).scores.shape
    (178, 3)
    """
    chosen = method_named(method)
    with serial_blas(), progress_bar(chosen.title, progress) as on_step:
        dataset, prepared = load_and_prepare(data, keywords)
        return fit_prepared(dataset, prepared, chosen, method_settings(keywords), seed, on_step)


def fit_prepared(
    dataset: Dataset,
    prepared: Prepared,
    method: Method,
    settings: Mapping[str, Any],
    seed: int,
    on_step: OnStep,
) -> Result:
    shape = Shape.of(dataset, prepared)
    params, seed = method.resolve(settings, shape), SEED.checked("seed", seed, shape)
    found = method.run(dataset, prepared, params, seed=seed, on_step=on_step, stage=no_stage)
    return Result.of(found, method, params, seed, dataset, prepared)
