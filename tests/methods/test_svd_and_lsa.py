import numpy as np
import pandas as pd
import pytest
from PIL import Image
from skimage import data as pictures

import eigenlens as el
from eigenlens.analysis.factorisations import photo_fidelity
from eigenlens.data.classics import nine_titles
from eigenlens.data.examples import EXAMPLES
from eigenlens.methods import lsa

# Deerwester et al. 1990: terms x documents at rank 2, in hundredths.
PUBLISHED = {
    "human": [16, 40, 38, 47, 18, -5, -12, -16, -9],
    "interface": [14, 37, 33, 40, 16, -3, -7, -10, -4],
    "computer": [15, 51, 36, 41, 24, 2, 6, 9, 12],
    "user": [26, 84, 61, 70, 39, 3, 8, 12, 19],
    "system": [45, 123, 105, 127, 56, -7, -15, -21, -5],
    "response": [16, 58, 38, 42, 28, 6, 13, 19, 22],
    "time": [16, 58, 38, 42, 28, 6, 13, 19, 22],
    "eps": [22, 55, 51, 63, 24, -7, -14, -20, -11],
    "survey": [10, 53, 23, 21, 27, 14, 31, 44, 42],
    "trees": [-6, 23, -14, -27, 14, 24, 55, 77, 66],
    "graph": [-6, 34, -15, -30, 20, 31, 69, 98, 85],
    "minors": [-4, 25, -10, -21, 15, 22, 50, 71, 62],
}


@pytest.fixture(scope="module")
def nine():
    return el.fit(nine_titles(), "lsa", rank=2, weighting="counts", min_documents=2)


def test_svd_is_lapacks_cut_to_rank_with_the_error_it_states():
    X = np.random.default_rng(0).random((40, 12)) + 2
    U, values, Vt = np.linalg.svd(X, full_matrices=False)
    result = el.fit(X, "svd", rank=3)
    table = result.tables["singular_values"]
    np.testing.assert_allclose(result.reconstruct(), U[:, :3] * values[:3] @ Vt[:3])
    np.testing.assert_allclose(table["singular value"], values)
    np.testing.assert_allclose(
        result.tables["left_vectors"].T @ result.tables["left_vectors"], np.eye(3), atol=1e-12
    )
    assert table["relative error"][3] == pytest.approx(
        np.linalg.norm(X - result.reconstruct()) / np.linalg.norm(X)
    )
    assert table["storage"][3] == 3 * 53 / 480


@pytest.mark.parametrize("colour", [False, True])
def test_a_photo_is_compressed_and_scored(tmp_path, colour):
    Image.fromarray(pictures.astronaut()[:90, 150:270]).save(tmp_path / "photo.png")
    photo = el.load(tmp_path / "photo.png", colour=colour)
    original, rebuilt, psnr, ssim = photo_fidelity(el.fit(photo, "svd", rank=8))
    assert rebuilt.shape == (90, 120, 3)[: 2 + colour]
    if colour:
        np.testing.assert_allclose(255 * original, pictures.astronaut()[:90, 150:270], atol=1e-3)
    assert psnr == pytest.approx(-10 * np.log10(np.mean((original - rebuilt) ** 2)), rel=1e-4)
    assert 0.3 < ssim < photo_fidelity(el.fit(photo, "svd", rank=40))[3] <= 1


def test_lsa_reproduces_the_papers_singular_values_and_matrix(nine):
    values = nine.tables["singular_values"]["singular value"].round(2).tolist()
    assert values == [3.34, 2.54, 2.35, 1.64, 1.5, 1.31, 0.85, 0.56, 0.36]
    rebuilt = pd.DataFrame(100 * nine.reconstruct(), columns=nine.feature_names)
    assert set(rebuilt) == set(PUBLISHED)
    np.testing.assert_allclose(rebuilt[list(PUBLISHED)], pd.DataFrame(PUBLISHED), atol=0.5)
    assert nine.shares is None and "average document" in nine.notes[-1]


def test_a_query_finds_documents_that_share_no_word_with_it(nine):
    found = lsa.search(nine, "Human computer interaction")
    assert set(found.index[found > 0.9]) == {"c1", "c2", "c3", "c4", "c5"}
    assert found["c3"] == pytest.approx(0.998445, abs=1e-5)
    assert found["c5"] == pytest.approx(0.907559, abs=1e-5)
    with pytest.raises(el.InputError, match="No word"):
        lsa.search(nine, "zebra")


def test_similar_terms_keep_the_same_company(nine):
    assert set(lsa.similar_terms(nine, " Trees").index[:2]) == {"graph", "minors"}


def test_nmf_topics_follow_the_subjects_of_real_text():
    from sklearn.metrics import normalized_mutual_info_score

    text = EXAMPLES["scipy"].load()
    result = el.fit(text, "nmf", rank=7)
    subjects = text.annotations["subpackage"][result.row_ids]
    assert normalized_mutual_info_score(subjects, result.scores.argmax(axis=1)) > 0.35
    assert result.tables["shares"]["rows led"].sum() == result.scores.any(axis=1).sum()


def test_a_sparsity_penalty_thins_the_codes_of_tfidf_without_emptying_them():
    text = EXAMPLES["scipy"].load()
    plain, thin = (el.fit(text, "nmf", rank=7, sparsity=percent) for percent in (0, 25))
    assert 0 < np.count_nonzero(thin.scores) < 0.7 * np.count_nonzero(plain.scores)
    assert thin.scores.any(axis=0).all()
    assert (np.diff(thin.history[:, 1]) <= 1e-4).all()
    residual = thin.prepared.values - thin.scores @ thin.components
    penalty = thin.details["penalty"].item()
    assert thin.objective == pytest.approx((residual**2).sum() + 2 * penalty * thin.scores.sum(), rel=1e-5)
    np.testing.assert_allclose(thin.transform(text)[thin.prepared.rows], thin.scores, atol=1e-6)
