"""Python and the dashboard's tasks give the same answers, and each answer survives the store."""

import doctest
from dataclasses import asdict, fields

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data as pictures
from sklearn.datasets import load_wine

import eigenlens as el
from eigenlens.analysis.axes.lineage import lineage_ranks
from eigenlens.analysis.comparison import comparison
from eigenlens.analysis.compression import compression
from eigenlens.analysis.factorability import factorability
from eigenlens.data.preparation import Preparation
from eigenlens.data.reading import Reading
from eigenlens.methods import METHODS
from eigenlens.methods.settings import Shape
from eigenlens.numerics.parallel import serial_blas
from eigenlens.workspace.selection import pack
from eigenlens.workspace.storage.cache import Cache
from eigenlens.workspace.storage.store import Store
from eigenlens.workspace.tasks import advice, axes, groups, neighbours, outliers, quality
from eigenlens.workspace.tasks.fitting import Job, Prepare, Source, Work

FIRST = np.arange(178) < 50


class Dashboard:
    """The wine example, with logarithms, as the pages reach it."""

    def __init__(self, home):
        self.work = Work(Cache(Store(home)), lambda step: None)
        self.data = Prepare(Source("example-wine"), Preparation(log=True))
        self.wine = self.ask(self.data.of)
        self.shape = Shape.of(self.wine, self.ask(self.data))

    def ask(self, task):
        with serial_blas():
            self.work.obtain(task)
        return self.work.cache.get(task.key)

    def job(self, method, **settings):
        return Job(self.data, method, asdict(METHODS[method].resolve(settings, self.shape)))

    def fit(self, method, **settings):
        return el.fit(self.wine, method, log=True, **settings)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return Dashboard(tmp_path_factory.mktemp("home"))


def test_compare_on_pictures_is_the_dashboards_table(page):
    panels = [("pca", {"rank": 4}, (0, 2)), ("nmf", {"rank": 4}, None), ("tsne", {}, None)]
    jobs = [(page.job(method, **settings), shown) for method, settings, shown in panels]
    qualities = [page.ask(quality.Assess(job, shown)) for job, shown in jobs]
    scored = [(page.work.result(job), each) for (job, _), each in zip(jobs, qualities, strict=True)]
    unseen = [page.ask(quality.MeasureHeldOut(job)).error for job, _ in jobs]
    results = [page.fit(method, **settings) for method, settings, _ in panels]
    table = el.compare(results, on="picture", axes=[shown for *_, shown in panels])
    pd.testing.assert_frame_equal(table, comparison(scored, page.wine.annotations.columns[0], unseen).table)
    assert table["neighbours_kept"].iloc[0] < el.compare(results)["neighbours_kept"].iloc[0]


def test_questions_about_groups(page):
    ids, others = page.wine.row_ids[FIRST], np.arange(178) >= 130
    asked = page.ask(groups.DescribeGroup(page.data, pack(FIRST), pack(others)))
    direct = el.describe_group(page.wine, ids, against=others, log=True)
    assert asked.sentence == direct.sentence
    pd.testing.assert_frame_equal(asked.columns, direct.columns)
    assert page.ask(groups.JudgeGroup(page.data, pack(FIRST))) == el.test_group(page.wine, ids, log=True)
    assert page.ask(groups.FindClusters(page.data)).count == 3
    cultivar, anyone = (pack(rows) for rows in (np.arange(178) >= 130, np.arange(178) % 3 == 0))
    assert [page.ask(groups.MeasureCohesion(page.data, rows)).together for rows in (cultivar, anyone)] == [
        4,
        0,
    ]
    label = page.wine.annotations.columns[0]
    assert len(page.ask(groups.FindSignatures(page.job("keyfeatures"), label)).table) == 3


def test_questions_about_settings(page):
    asked = page.ask(advice.SuggestRank.of(page.data, "pca", {"rank": 7}))
    assert asked.sentence == el.suggest_rank(page.wine, log=True).sentence
    asked = page.ask(advice.SuggestPerplexity.of(page.job("tsne", steps=250), page.shape))
    direct = el.suggest_perplexity(page.wine, log=True, steps=250)
    assert (asked.perplexity, asked.sentence) == (direct.perplexity, direct.sentence)
    pd.testing.assert_frame_equal(asked.evidence, direct.evidence)
    assert page.ask(advice.FindNumericalRank(page.data)).rank == 13
    curve = page.ask(quality.TraceError.of(page.job("pca", rank=4), page.shape))
    missed = 1 - page.fit("pca").tables["variance"]["cumulative"].to_numpy()
    np.testing.assert_allclose(curve.errors, missed[curve.ranks - 1])


def test_questions_about_a_result(page):
    job, result = page.job("nmf", rank=3), page.fit("nmf", rank=3)
    asked = page.ask(neighbours.MeasureReliability(job, (0, 2)))
    pd.testing.assert_series_equal(asked.shares, el.reliability(result, (0, 2)).shares)
    everyones = page.ask(neighbours.FindNeighbours(page.data)).rows
    assert page.ask(neighbours.FindNearest(page.data, 5)).rows.tolist() == everyones[5].tolist()
    target = page.wine.feature_names[0]
    explained = el.explain_axes(result, target=target)
    assert page.ask(axes.RelateAxes(job, tuple(page.wine.annotations))).sentence in explained.sentence
    assert page.ask(axes.ExplainTarget(job, target)).r_squared == explained.target.r_squared
    lineage = page.ask(axes.TraceLineage(job, lineage_ranks(result, page.shape)))
    assert lineage.names["3"] == tuple(explained.names.values())
    pd.testing.assert_frame_equal(page.ask(outliers.FindOutliers(job)).table, el.odd_rows(result))
    placed = page.ask(outliers.PlaceRows(job, page.data.of))
    pd.testing.assert_frame_equal(placed.table, el.place(result, page.wine))


def test_a_photos_compression(tmp_path):
    Image.fromarray(pictures.camera()[100:164, 200:248]).save(tmp_path / "photo.png")
    found = compression(el.fit(tmp_path / "photo.png", "svd", rank=4), lambda image: str(image.shape))
    assert found.rebuilt == "(64, 48)" and found.storage == pytest.approx(4 * (64 + 48 + 1) / (64 * 48))
    assert f"{found.psnr:.1f} dB" in found.sentence


def test_related_columns_suit_factoring_and_noise_does_not():
    wine = factorability(el.fit(load_wine().data, "fa", rank=3))
    assert wine.sentence == "These data suit factoring well enough (KMO 0.78)."
    assert [each.title for each in wine.statistics][:3] == ["KMO", "Bartlett's test", "RMSR"]
    noise = np.random.default_rng(0).standard_normal((200, 6))
    assert "do not suit" in factorability(el.fit(noise, "fa", rank=1)).sentence


def test_rows_are_ids_or_booleans_and_a_series_matches_by_id():
    table = load_wine(as_frame=True).data.set_axis([f"w{row}" for row in range(178)])
    flags = pd.Series(FIRST, table.index)
    said = {el.describe_group(table, rows).sentence for rows in (table.index[FIRST], FIRST, flags[::-1])}
    assert len(said) == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: el.describe_group(X, ["nobody"]), 'ids that the data do not: "nobody"'),
        (lambda X: el.describe_group(X, []), "none of the rows"),
        (lambda X: el.describe_group(X, range(178)), "No other rows"),
        (lambda X: el.test_group(X, [True, False]), "2 booleans for 178 rows"),
        (lambda X: el.test_group(X, range(20), rank=3), "no keyword 'rank'"),
        (lambda X: el.suggest_perplexity(X, "pca"), "no perplexity"),
        (lambda X: el.reliability(X), "takes a result"),
        (lambda X: el.reliability(el.fit(X, "pca"), (0, 5)), "from 0 to 1"),
        (lambda X: el.compare([el.fit(X, "pca")], on="plot"), "on is 'plot'"),
        (lambda X: el.compare([el.fit(X, "pca")], on="picture", axes=[None, None]), "for each result"),
        (lambda X: el.explain_axes(el.fit(X, "pca"), target="price"), 'no numeric column "price"'),
    ],
)
def test_bad_arguments_are_refused_with_the_remedy(call, message):
    with pytest.raises(el.InputError, match=message):
        call(load_wine().data)


@pytest.mark.parametrize("name", sorted(set(el.__all__) - {"Dataset", "InputError", "Result", "load"}))
def test_the_example_in_help_is_true(name):
    (example,) = doctest.DocTestFinder().find(getattr(el, name), globs={})
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def test_help_on_fit_names_every_keyword():
    keywords = [each.name for kind in (Reading, Preparation) for each in fields(kind)]
    keywords += [name for method in METHODS.values() for name in method.settings]
    assert [name for name in keywords if name not in el.fit.__doc__] == []
