from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.linalg import orthogonal_procrustes
from sklearn.datasets import load_digits
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score

import eigenlens as el
from eigenlens.analysis.axes.group_means import group_means
from eigenlens.analysis.axes.lineage import lineage
from eigenlens.analysis.comparison import which_method
from eigenlens.analysis.groups import contrast
from eigenlens.data.preparation import prepare


@pytest.fixture(scope="module")
def samples():
    rows = np.random.default_rng(1)
    hidden, batch = rows.standard_normal(300), rows.integers(2, size=300)
    table = pd.DataFrame(0.3 * rows.standard_normal((300, 6)), columns=list("abcdef"))
    table[["a", "b", "c"]] += np.outer(hidden, [1, 1, -1])
    table[["d", "e"]] += 2 * batch[:, None]
    return table.assign(
        batch=np.where(batch, "late", "early"),
        coin=rows.choice(["x", "y"], 300),
        income=3 * hidden + rows.standard_normal(300),
    )


def test_a_group_is_described_by_effect_size_and_over_represented_labels(samples):
    data, late = el.load(samples), (samples["batch"] == "late").to_numpy()
    found = contrast(data, prepare(data), np.flatnonzero(late), np.flatnonzero(~late))
    ours, theirs = samples["d"][late], samples["d"][~late]
    pooled = np.sqrt((ours.var() * (len(ours) - 1) + theirs.var() * (len(theirs) - 1)) / 298)
    assert set(found.columns.index[:2]) == {"d", "e"} and list(found.labels.index) == ["batch late"]
    assert found.columns.loc["d"].tolist() == pytest.approx(
        [(ours.mean() - theirs.mean()) / pooled, ours.mean(), theirs.mean()]
    )
    assert "higher in" in found.sentence and "100% are batch late" in found.sentence


def test_axes_are_named_tied_to_annotations_and_explain_a_target(samples):
    result = el.fit(samples, "pca", rank=2, drop_columns=["income"])
    found = el.explain_axes(result, target="income")
    assert set(found.names["PC2"].split(", ")) == {"d", "e"} and " vs " in found.names["PC1"]
    ties = found.relations.table
    assert ties.loc["batch", "PC2"] > 0.9 and ties.loc["coin"].max() < 0.02
    r2, each = found.target.r_squared, found.target.table
    assert r2 == pytest.approx(
        cross_val_score(LinearRegression(), result.scores, samples["income"]).mean(), abs=0.01
    )
    assert each["R² alone"].idxmax() == "PC1"


def test_parts_have_heirs_at_the_next_rank():
    low, high = (el.fit(load_digits().data, "nmf", rank=rank) for rank in (9, 10))
    heirs = (low.components @ high.components.T).argmax(axis=1)
    moved = next(
        index
        for index, heir in enumerate(heirs)
        if heir != index and low.components[index] @ high.components[heir] > 0.95
    )
    flows = lineage([low, high]).flows
    assert flows.query(f"child == {heirs[moved]}").nlargest(1, "weight")["parent"].item() == moved


def test_odd_rows_come_first_with_the_columns_that_cause_it(samples):
    table = samples.drop(columns="income")
    table.loc[7, "c"] += 9
    table.loc[8, ["a", "b", "c"]] = [9, 9, -9]
    odd = el.odd_rows(el.fit(table, "pca", rank=2, scale="none"))
    assert set(odd.index[:2]) == {"7", "8"} and odd.loc["7", "because of"].startswith("c high")
    assert odd.loc["8", "within the model"] > 6 and odd.loc["8", "from the model"] < 1


@pytest.mark.parametrize("method", ["pca", "nmf", "vq", "tsne", "kpca"])
def test_new_rows_land_alone_as_in_a_batch_and_strangers_are_flagged(samples, method):
    result, new = el.fit(samples[:220], method), samples[220:].copy()
    new.loc[299, "f"] = 12
    placed = el.place(result, new[new.columns[::-1]])
    assert placed.loc["299", "fits badly"] and "f high" in placed.loc["299", "because of"]
    assert placed["fits badly"].sum() <= 4
    np.testing.assert_allclose(result.transform(new.iloc[[3]]), placed.iloc[[3], :2], atol=1e-8)


def test_new_digits_land_among_their_own_kind_on_a_frozen_map():
    digits = load_digits()
    result = el.fit(digits.data[:1400], "tsne")
    nearest = np.linalg.norm(result.transform(digits.data[1400:])[:, None] - result.scores, axis=2).argmin(
        axis=1
    )
    assert np.mean(digits.target[nearest] == digits.target[1400:]) > 0.93


def test_maps_face_the_same_way_as_pca_and_equal_rows_are_counted():
    X = np.vstack([load_digits().data[:500], load_digits().data[:3]])
    reference = el.fit(X, "pca").scores
    for perplexity in (10, 40):
        result = el.fit(X, "tsne", perplexity=perplexity)
        np.testing.assert_allclose(orthogonal_procrustes(result.scores, reference)[0], np.eye(2), atol=0.01)
        np.testing.assert_array_equal(result.scores[500:], result.scores[:3])
        assert "3 of the rows repeat" in result.notes[0]
    for method in ("nmf", "vq"):
        picture = el.fit(X, method, rank=5).picture()
        np.testing.assert_allclose(orthogonal_procrustes(picture, reference)[0], np.eye(2), atol=1e-6)


def test_the_verdict_on_methods_names_the_best_at_each_thing():
    X = load_digits().data[:600]
    said = which_method(el.compare([el.fit(X, "pca", rank=3), el.fit(X, "nmf"), el.fit(X, "tsne")]))
    assert said.startswith("t-SNE, perplexity 30 keeps neighbours best")
    assert "PCA, rank 3 keeps distances best" in said and said.endswith("PCA, rank 3 rebuilds the data best.")


def test_group_means_and_margins_match_scipys_intervals():
    scores, codes = np.random.default_rng(0).normal(5, 3, (40, 2)), np.arange(40) % 3
    found = group_means(replace(el.fit(scores, "pca"), scores=scores), codes, "thirds")
    means, margins = found.means, found.margins
    low, high = stats.ttest_1samp(stats.zscore(scores, ddof=1)[codes == 2], 0).confidence_interval()
    np.testing.assert_allclose([(means - margins).loc[2], (means + margins).loc[2]], [low, high])


def test_word_vectors_are_described_by_words_not_by_column_numbers(tmp_path):
    rows, beasts = np.random.default_rng(0), np.arange(60) < 30
    vectors = rows.normal(0, 0.2, (60, 12)) + np.where(beasts[:, None], 1, -1) * rows.standard_normal(12)
    words = [f"{'beast' if beast else 'tool'}{row}" for row, beast in enumerate(beasts)]
    pd.DataFrame(vectors, words).to_csv(tmp_path / "words.vec", sep=" ", header=False)
    result = el.fit(tmp_path / "words.vec", "pca")
    found = contrast(result.dataset, result.prepared, np.flatnonzero(beasts), np.flatnonzero(~beasts))
    assert found.sentence.count("beast") == 5 and "tool" not in found.sentence
    poles = el.explain_axes(result).names["PC1"].split(" vs ")
    assert {pole[:4] for pole in poles} == {"beas", "tool"}
