"""What every method must do."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import eigenlens as el
from eigenlens.data.preparation import prepare
from eigenlens.methods import METHODS
from eigenlens.methods.method import Fit, no_stage
from eigenlens.methods.settings import Shape
from eigenlens.numerics import parallel
from eigenlens.workspace.storage import archive

every_method = pytest.mark.parametrize("method", METHODS)
with_transform = pytest.mark.parametrize("method", [key for key, each in METHODS.items() if each.transform])


def blobs(rows=90, columns=7, seed=0):
    rng = np.random.default_rng(seed)
    return 3 * rng.random((3, columns))[np.arange(rows) % 3] + rng.random((rows, columns))


DATA = el.load(blobs())


@every_method
def test_repeatable_and_leaves_its_input_alone(method):
    X = blobs()
    before = X.copy()
    first, second = el.fit(X, method), el.fit(X, method)
    np.testing.assert_array_equal(first.scores, second.scores)
    np.testing.assert_array_equal(X, before)
    assert X.flags.writeable
    assert np.isfinite(first.scores).all() and len(first.scores) == len(first.row_ids) == 90
    assert all(isinstance(table, pd.DataFrame) for table in first.tables.values())


@pytest.mark.parametrize("method", ["pca", "nmf", "tsne", "svd", "ica", "fa", "kpca"])
def test_the_number_of_threads_does_not_change_a_bit(method):
    X = blobs(3000, 300).astype(np.float32)
    try:
        parallel.use_threads(1)
        alone = el.fit(X, method)
    finally:
        parallel.use_threads(parallel.CORES)
    np.testing.assert_array_equal(el.fit(X, method).scores, alone.scores)


@every_method
def test_survives_the_store(method, tmp_path):
    chosen = METHODS[method]
    params = chosen.resolve({}, Shape(90, 7))
    fit = chosen.run(DATA, prepare(DATA), params, seed=0, on_step=lambda step: None, stage=no_stage)
    archive.write(fit, tmp_path / "fit", scratch=tmp_path)
    stored = archive.read(tmp_path / "fit")
    assert isinstance(stored, Fit)
    np.testing.assert_equal(vars(stored), vars(fit))


@every_method
def test_the_listener_can_cancel(method):
    def cancel(step):
        raise InterruptedError

    chosen = METHODS[method]
    with pytest.raises(InterruptedError):
        chosen.run(
            DATA, prepare(DATA), chosen.resolve({}, Shape(90, 7)), seed=0, on_step=cancel, stage=no_stage
        )


@every_method
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.ones((12, 3)), "rows are equal"),
        (np.column_stack([np.arange(12) ** 2.5, np.ones(12)]), "one column"),
        (np.array([[1.0, 2.0, 3.0]]), "2 rows are needed, and there is one"),
        (np.where(np.eye(12, 3), np.inf, blobs(12, 3)), "infinite"),
    ],
)
def test_data_with_nothing_to_find_gets_a_message_that_names_the_cause(method, values, cause):
    with pytest.raises(el.InputError, match=cause):
        el.fit(values, method)


@every_method
def test_bad_settings_are_refused_by_name(method):
    main = next(iter(METHODS[method].settings))
    for value in (-1, "many", float("nan"), True):
        with pytest.raises(el.InputError, match=main):
            el.fit(blobs(), method, **{main: value})
    with pytest.raises(el.InputError, match=r"or less|Use one of"):
        el.fit(blobs(), method, **{main: 5000})
    with pytest.raises(el.InputError, match="no setting 'rnak'"):
        el.fit(blobs(), method, rnak=2)


@every_method
@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_units_do_not_matter(method, unit):
    plain, scaled = (el.compare([el.fit((blobs() * each).astype(np.float32), method)]) for each in (1, unit))
    assert scaled["trustworthiness"].item() == pytest.approx(plain["trustworthiness"].item(), abs=0.02)


@every_method
def test_sparse_and_dense_agree(method):
    X = blobs() * (blobs(seed=1) > 1.5)
    dense, thin = (el.compare([el.fit(each, method)]) for each in (X, sparse.csr_matrix(X)))
    pd.testing.assert_frame_equal(dense, thin, atol=0.03)


@every_method
def test_a_file_sorted_by_class_is_used_to_its_end(method):
    X = np.random.default_rng(0).random((2400, 6)) + np.repeat(2 * np.eye(2, 6), 1200, axis=0)
    result = el.fit(
        pd.DataFrame(X).add_prefix("x").assign(kind=np.repeat(["a", "b"], 1200)), method, scale="none"
    )
    assert set(result.dataset.annotations["kind"][result.row_ids]) == {"a", "b"}
    assert el.compare([result])["label_agreement"].item() > 0.99


@with_transform
def test_training_rows_get_their_own_scores_back_through_the_frozen_preparation(method):
    frame = pd.DataFrame(blobs() - 1).add_prefix("x").assign(kind=list("abc") * 30)
    frame.iloc[[3, 40], [1, 5]] = np.nan
    result = el.fit(frame, method, add_columns=["kind"])
    np.testing.assert_allclose(result.transform(frame), result.scores, atol=1e-6)
    np.testing.assert_allclose(result.transform(frame.iloc[2:4, ::-1]), result.scores[2:4], atol=1e-6)


def test_three_mixed_rows_then_two():
    frame = pd.DataFrame({"size": [1.5, 2.5, 7.0], "weight": [3.5, 1.0, 2.0], "kind": ["a", "b", "a"]})
    result = el.fit(frame, "pca", add_columns=["kind"])
    np.testing.assert_allclose(result.transform(frame[:2]), result.scores[:2], atol=1e-10)


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(el.InputError, match="pca, nmf, tsne"):
        el.fit(blobs(), "pcaa")


@pytest.mark.parametrize("method", METHODS)
def test_a_fit_that_would_exhaust_memory_is_refused_beforehand_with_a_remedy(method, monkeypatch):
    monkeypatch.setenv("EIGENLENS_MAX_MEMORY", "1000")
    with pytest.raises(el.InputError, match=r"would need about .* (Lower|Keep|Use)"):
        el.fit(blobs(), method)
