import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.spatial.distance import pdist
from skimage.color import rgb2lab
from skimage.measure import points_in_poly
from sklearn.datasets import load_digits, load_iris, load_wine

import eigenlens as el
from eigenlens.data.summary import summarise
from eigenlens.figures import blocks, charts, frames
from eigenlens.figures.arrows import LINE, name_places
from eigenlens.figures.colours import colouring
from eigenlens.figures.kinds import presenter
from eigenlens.figures.style import PALETTE

MARKUP = '<a href="x">b</a>'
rng = np.random.default_rng(0)


def test_every_figure_is_valid_plotly_and_shows_users_text_as_text():
    frame = pd.DataFrame(
        rng.random((30, 4)), [f"{MARKUP}{row}" for row in range(30)], [f"{MARKUP}{n}" for n in "wxyz"]
    )
    data = el.load(frame.assign(kind=[MARKUP, "other"] * 15))
    pca, nmf = el.fit(data, "pca", rank=3), el.fit(data, "nmf", rank=3)
    colours, row = colouring(data.column("kind"), np.arange(30)), data.values[0]
    figures = [
        frames.frame(pca, None, [frames.biplot(pca, (0, 1)), frames.ellipses(pca.picture(), colours)]),
        frames.frame(nmf, None, [frames.spokes(nmf.picture(), 0, np.array([1, 2]))]),
        frames.in_three_dimensions(pca, (0, 1, 2), colours, np.arange(30) < 5),
        charts.scree(pca.shares, 2),
        charts.correlation_circle(pca, (0, 1)),
        charts.history(nmf),
        charts.pairs(summarise(data).correlation),
        charts.weights(nmf, colours),
        charts.row_beside_model(data.feature_names, row, row, (row, row), "metres"),
        charts.distances(pca, colours),
    ]
    for figure in figures:
        go.Figure(figure)
    table = blocks.Table(frame.assign(kind=MARKUP))
    parts = [
        presenter(data).components(nmf)[0],
        *blocks.notes([MARKUP]),
        table,
        blocks.Text(MARKUP),
        blocks.Problem(MARKUP),
        blocks.Heading(MARKUP),
    ]
    for shown in [json.dumps(figures, allow_nan=False), *(each["html"] for each in blocks.to_plain(parts))]:
        assert "&lt;a" in shown and not re.search("<a ", shown)


def test_a_label_keeps_its_colour_when_other_rows_are_filtered_out():
    column = pd.Series(["s10", "s2", None, "s1"] * 5, name="person")
    whole, part = colouring(column, np.arange(20)), colouring(column, np.array([0, 4]))
    assert [whole.groups[code].name for code in whole.codes[:4]] == ["s10", "s2", "missing", "s1"]
    assert [group.name for group in whole.groups[:3]] == ["s1", "s2", "s10"]
    assert part.groups[part.codes[0]].colour == whole.groups[whole.codes[0]].colour


def test_forty_labels_look_different_and_the_rarest_of_more_are_pooled():
    column = pd.Series(np.repeat(np.arange(45), np.arange(45, 0, -1)).astype(str))
    found = colouring(column, np.arange(len(column)))
    assert len({(group.colour, group.shape) for group in found.groups if group.count}) == 41
    assert (found.groups[found.codes[-1]].name, found.groups[found.codes[-1]].count) == ("5 others", 15)


@pytest.mark.parametrize(
    "vision",  # Machado, Oliveira and Fernandes 2009: normal, deuteranopia, protanopia
    [
        np.eye(3),
        [[0.3673, 0.8606, -0.228], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
        [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.052]],
    ],
)
def test_the_palette_stays_distinct_for_colour_blind_viewers(vision):
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTE]) / 255) ** 2.2
    assert pdist(rgb2lab(np.clip(linear @ np.transpose(vision), 0, 1) ** (1 / 2.2))).min() > 17


def test_an_ellipse_holds_95_percent_of_a_normal_group():
    points = rng.standard_normal((20_000, 2)) @ [[3, 1], [0, 0.5]]
    (outline,) = frames.ellipses(points, colouring(pd.Series(["a"] * 20_000), np.arange(20_000)))["data"]
    assert points_in_poly(points, np.column_stack([outline["x"], outline["y"]])).mean() == pytest.approx(
        0.95, abs=0.005
    )


def test_a_panel_says_which_components_it_shows():
    X = rng.random((50, 6))
    assert "PC1 and PC2 of 4" in frames.caption(el.fit(X, "pca", rank=4), None)
    assert "NMF3 and NMF1 of 4" in frames.caption(el.fit(X, "nmf", rank=4), (2, 0))
    assert "All 4 components, projected" in frames.caption(el.fit(X, "nmf", rank=4), None)


def test_column_statistics_match_pandas():
    frame = pd.DataFrame(
        {"a": [3.0, 1, np.nan, 3, 10, -2], "b": [0.5, 0.25, 8, 1.5, 2.5, 4], "c": [7.0, 2, 2, 9, 9, 9]}
    )
    summary = summarise(el.load(frame))
    expected = {
        "minimum": frame.min(),
        "maximum": frame.max(),
        "mean": frame.mean(),
        "SD": frame.std(),
        "median": frame.median(),
        "mode": [3, np.nan, 9],
        "midrange": (frame.min() + frame.max()) / 2,
        "variance": frame.var(),
        "missing": frame.isna().mean(),
    }
    pd.testing.assert_frame_equal(summary.statistics, pd.DataFrame(expected))
    pd.testing.assert_frame_equal(summary.correlation, frame.corr())
    pd.testing.assert_frame_equal(summary.covariance, frame.cov())
    assert summary.histograms.tolist() == [
        np.histogram(frame[name].dropna(), 16)[0].tolist() for name in frame
    ]


@pytest.mark.parametrize(
    ("table", "drawn", "note"),
    [(load_iris, 4, []), (load_wine, 13, []), (load_digits, 10, ["The longest 10 of 61 arrows"])],
)
def test_a_small_table_gets_every_arrow_and_a_wide_one_says_how_many(table, drawn, note):
    pca = el.fit(table(as_frame=True).data, "pca")
    for figure in (frames.biplot(pca, (0, 1)), charts.correlation_circle(pca, (0, 1))):
        texts = [each["text"] for each in figure["layout"]["annotations"]]
        (labels,) = [trace for trace in figure["data"] if trace["mode"] == "text"]
        assert texts == [""] * drawn + note and len(set(labels["text"])) == drawn


@pytest.mark.parametrize("spread", [0, 0.05, 1])
def test_the_names_of_arrows_never_overlap(spread):
    tips, width = 0.5 + spread * rng.standard_normal((30, 2)), 0.4
    starts = name_places(tips, np.full(30, width))
    middles = starts[:, 0] + np.where(tips[:, 0] < 0, -width, width) / 2
    assert not np.any((pdist(middles[:, None]) < width) & (pdist(starts[:, 1:]) < 0.999 * LINE))


def test_a_prototypes_numbers_are_its_rows_means_in_their_own_units():
    table = pd.DataFrame({"age": [30.0, 31.4, 32.8, 60, 62], "income": [1000.0, 1200, 1100, 9000, 9400]})
    result = el.fit(table, "vq", rank=2)
    cards, units = presenter(result.dataset).components(result)
    assert sorted(re.findall(r"<b>(.*?)</b>", cards.html)) == ["1,100", "31.4", "61", "9,200"]
    assert "own units" in units.text
