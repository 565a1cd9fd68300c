"""How many components, and which perplexity."""

from typing import Any

from eigenlens.analysis.measures import assess
from eigenlens.analysis.perplexity import PerplexityAdvice, best_perplexity, perplexities_to_try
from eigenlens.analysis.rank import Advice, advise, relevant_settings
from eigenlens.api.arguments import load_and_prepare, method_settings
from eigenlens.api.fitting import fit_prepared
from eigenlens.api.progress import progress_bar
from eigenlens.errors import InputError
from eigenlens.methods import method_named
from eigenlens.methods.settings import SEED, Shape
from eigenlens.numerics.parallel import serial_blas


def suggest_rank(data: Any, method: str = "pca", *, seed: int = 0, **keywords: Any) -> Advice:
    """Say how many components the data support.

    Parameters
    ----------
    data : Dataset, path, DataFrame, array or sparse matrix
        Anything that `load` takes.
    method : str, default "pca"
        A method with a rank: "pca", "nmf", "svd", "lsa", "ica", "fa" or "vq".
    seed : int, default 0
        Fixes the shuffles and samples.
    **keywords
        The keywords of `fit`, except `rank`. NMF's `loss`, `sparsity` and `origin` change the advice, and
        so does factor analysis's `correlation`.

    Returns
    -------
    Advice
        With `rank`, how many to read (0 for no structure); `predictive_rank`, how many to keep for predicting
        or rebuilding; `weak`; `sentence` and `detail`; the rank that each of the `criteria` would choose; and
        their `evidence` by rank.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_wine
    >>> el.suggest_rank(load_wine(as_frame=True).data, "pca").rank
    3
    """
    chosen = method_named(method)
    if not chosen.advice:
        raise InputError(f"suggest_rank cannot advise on {chosen.title}. Give it a method with a rank.")
    settings = method_settings(keywords)
    if "rank" in settings:
        raise InputError("suggest_rank chooses the rank itself. Leave that keyword out.")
    with serial_blas(), progress_bar("Rank") as on_step:
        dataset, prepared = load_and_prepare(data, keywords)
        shape = Shape.of(dataset, prepared)
        chosen.resolve(settings, shape)  # refuses bad settings
        settings, seed = relevant_settings(chosen.advice, settings), SEED.checked("seed", seed, shape)
        return advise(dataset, prepared, chosen.advice, settings, seed=seed, on_step=on_step)


def suggest_perplexity(
    data: Any, method: str = "tsne", *, seed: int = 0, **keywords: Any
) -> PerplexityAdvice:
    """Fit up to five maps, and say which perplexity keeps neighbours and distances best.

    Parameters
    ----------
    data : Dataset, path, DataFrame, array or sparse matrix
        Anything that `load` takes.
    method : {"tsne", "sne"}, default "tsne"
        The kind of map.
    seed : int, default 0
        The seed of every map.
    **keywords
        The keywords of `fit`, except `perplexity`.

    Returns
    -------
    PerplexityAdvice
        With `perplexity`, `sentence`, and each map's measures as `evidence`.

    Examples
    --------
    >>> import eigenlens as el
    >>> from sklearn.datasets import load_wine
    >>> el.suggest_perplexity(load_wine(as_frame=True).data).evidence.index.tolist()
    [5.0, 15.0, 30.0, 55.0]
    """
    chosen, settings = method_named(method), method_settings(keywords)
    if "perplexity" not in chosen.settings:
        raise InputError(f'{chosen.title} has no perplexity. Use "tsne" or "sne".')
    if "perplexity" in settings:
        raise InputError("suggest_perplexity chooses the perplexity itself. Leave that keyword out.")
    qualities = {}
    with serial_blas(), progress_bar("Perplexity") as on_step:
        dataset, prepared = load_and_prepare(data, keywords)
        for value in perplexities_to_try(Shape.of(dataset, prepared)):
            result = fit_prepared(dataset, prepared, chosen, settings | {"perplexity": value}, seed, on_step)
            qualities[value] = assess([(result, result.picture())])[0]
    return best_perplexity(qualities)
