"""Two tiny data sets from the literature, small enough to check by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.load import load

_TITLES = {
    "c1": "Human machine interface for Lab ABC computer applications",
    "c2": "A survey of user opinion of computer system response time",
    "c3": "The EPS user interface management system",
    "c4": "System and human system engineering testing of EPS",
    "c5": "Relation of user-perceived response time to error measurement",
    "m1": "The generation of random, binary, unordered trees",
    "m2": "The intersection graph of paths in trees",
    "m3": "Graph minors IV: Widths of trees and well-quasi-ordering",
    "m4": "Graph minors: A survey",
}
# A byte for each column of pixels, with the top row in the lowest bit.
_GLYPHS = (
    "3e4141413e 00427f4000 4261514946 2141454b31 1814127f10 "
    "2745454539 3c4a494930 0171090503 3649494936 064949291e"
)


def nine_titles() -> Dataset:
    """The example of Deerwester, Dumais, Furnas, Landauer and Harshman 1990."""
    topics = ["computers"] * 5 + ["graphs"] * 4
    frame = pd.DataFrame({"id": list(_TITLES), "topic": topics, "title": list(_TITLES.values())})
    return replace(load(frame, text_column="title"), name="nine titles")


def lcd_digits() -> Dataset:
    """The ten 5 x 7 digits of the PCD8544 display font, with a plain zero."""
    columns = np.frombuffer(bytes.fromhex(_GLYPHS), np.uint8).reshape(10, 1, 5)
    pixels = np.unpackbits(columns, axis=1, count=7, bitorder="little")
    return replace(load(pixels.reshape(10, 35), image_shape=(7, 5)), name="LCD digits", notes=())
