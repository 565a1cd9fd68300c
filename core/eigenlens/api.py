"""The Python interface. Everything runs in this process, and nothing is stored."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import pandas as pd
from tqdm import tqdm

from eigenlens.analysis.comparison import quality_table
from eigenlens.analysis.held_out import held_out_error
from eigenlens.analysis.measures import assess
from eigenlens.analysis.rank import Advice, advise
from eigenlens.data.dataset import Dataset
from eigenlens.data.labels import default_label
from eigenlens.data.load import load
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.data.reading import Reading
from eigenlens.errors import InputError
from eigenlens.methods import method_named
from eigenlens.methods.method import OnStep, Step, no_stage
from eigenlens.methods.result import Result
from eigenlens.methods.settings import SEED, Shape
from eigenlens.numerics.parallel import serial_blas

READING_KEYWORDS = {"annotations", *(each.name for each in fields(Reading))}
_PREPARING = {each.name for each in fields(Preparation)}


def fit(data: Any, method: str, *, seed: int = 0, progress: bool | None = None, **keywords: Any) -> Result:
    """Fit a method to anything that `load` takes.

    Keywords are the method's settings (`rank`, `perplexity`, ...), those of `Preparation` (`scale`,
    `missing`, ...) and those of `load`. A fit that lasts over a second shows a progress bar if standard
    error is a terminal; `progress` forces that on or off.
    """
    chosen = method_named(method)
    dataset, preparation, given = _sorted_out(data, keywords)
    with serial_blas(), progress_bar(chosen.title, progress) as on_step:
        prepared = prepare(dataset, preparation)
        shape = Shape.of(dataset, prepared)
        params, seed = chosen.resolve(given, shape), SEED.checked("seed", seed, shape)
        found = chosen.run(dataset, prepared, params, seed=seed, on_step=on_step, stage=no_stage)
    return Result.of(found, chosen, params, seed, dataset, prepared)


def compare(results: Iterable[Result], *, label: str | None = None, held_out: bool = False) -> pd.DataFrame:
    """A row of quality measures for each result, taken on all its scores.

    `label` is the annotation to measure agreement with; by default, the one the dashboard would colour by.
    `held_out` adds the error on unseen cells, which fits each factorisation once more.
    """
    results = [results] if isinstance(results, Result) else list(results)
    if not results or not all(isinstance(result, Result) for result in results):
        raise InputError("compare takes a list of results. Make them with eigenlens.fit.")
    dataset = results[0].dataset
    if label is not None and dataset.column(label) is None:
        raise InputError(
            f"There is no column {label!r}. The labels are: {', '.join(dataset.annotations) or 'none'}."
        )
    with serial_blas():
        scored = list(zip(results, assess([(result, result.scores) for result in results]), strict=True))
        unseen = [held_out_error(result) for result in results] if held_out else None
    return quality_table(scored, label or default_label(dataset.annotations, dataset.ignored), unseen)


def suggest_rank(data: Any, method: str = "pca", *, seed: int = 0, **keywords: Any) -> Advice:
    """How many components the data support. Takes the data and keywords that `fit` takes, but no settings."""
    chosen = method_named(method)
    dataset, preparation, given = _sorted_out(data, keywords)
    if not chosen.advice or given:
        cause = f"has no keyword {next(iter(given))!r}" if given else f"cannot advise on {chosen.title}"
        raise InputError(f"suggest_rank {cause}. Give it data, a method with a rank, and any preparation.")
    with serial_blas(), progress_bar("Rank") as on_step:
        return advise(prepare(dataset, preparation).values, chosen.advice, seed=seed, on_step=on_step)


def _sorted_out(data: Any, keywords: dict[str, Any]) -> tuple[Dataset, Preparation, dict[str, Any]]:
    """The data set, its preparation, and the keywords that belong to neither."""
    dataset = load(data, **{name: value for name, value in keywords.items() if name in READING_KEYWORDS})
    preparation = Preparation(**{name: value for name, value in keywords.items() if name in _PREPARING})
    return (
        dataset,
        preparation,
        {name: value for name, value in keywords.items() if name not in READING_KEYWORDS | _PREPARING},
    )


@contextmanager
def progress_bar(title: str, shown: bool | None = None) -> Iterator[OnStep]:
    if not (sys.stderr.isatty() if shown is None else shown):
        yield lambda step: None
        return
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
    with tqdm(desc=title, total=1.0, delay=1, leave=False, bar_format=layout, miniters=0) as bar:

        def on_step(step: Step) -> None:
            bar.set_postfix_str(step.text, refresh=False)
            bar.update((bar.n if step.share is None else step.share) - bar.n)

        yield on_step
