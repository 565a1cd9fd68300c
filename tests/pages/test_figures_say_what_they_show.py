import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.pages.conftest import opened, samples
from tests.pages.driving import Window


@pytest.mark.parametrize("code", [99, 9999999])
def test_the_data_page_leaves_declared_codes_out(code):
    table = samples().assign(item=np.resize([1, 2, 4, 5, code], 30))
    window = opened(table).go("data").set("Numbers that mean missing", str(code)).set("Take logarithms", True)
    assert window.widget("Numbers that mean missing").value == str(code)
    columns = window.set("Show", "columns").app.dataframe[0].value
    assert (columns.loc["item", "mean"], columns.loc["item", "missing"]) == pytest.approx((3, 0.2))
    expected = table.select_dtypes("number").replace(code, np.nan)
    for tab, pairs in (("correlation", expected.corr()), ("covariance", expected.cov())):
        figure = next(
            each["figure"]
            for each in window.set("Show", tab).elements("chart")
            if each["figure"]["data"][0]["type"] == "heatmap"
        )
        np.testing.assert_allclose(figure["data"][0]["z"], pairs, rtol=1e-6)


def test_a_shrunk_photo_is_not_called_the_original():
    pixels = np.add.outer(np.arange(2250) // 20, np.arange(3000) // 25).astype(np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "png")
    window = Window().upload("Upload your data", "large.png", file.getvalue())
    assert "The file has 3,000 x 2,250 pixels" in window.text and "Original" not in window.text
    assert "Original" in Window().click("Photo").text


def test_a_correlation_matrix_gets_no_verdict_that_needs_observations():
    matrix = samples(60).select_dtypes("number").corr().rename_axis("variable").reset_index()
    window = opened(pd.DataFrame(matrix)).go("pca").set("Ask", "rank")
    assert "correlation matrix" in window.text + window.errors and not window.has("Use it")
