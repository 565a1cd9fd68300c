"""A lesson on key features: ten digits told apart by four pixels."""

import warnings
from collections.abc import Sequence
from functools import cache

import numpy as np

from eigenlens.api import fit
from eigenlens.arrays import Array
from eigenlens.data.classics import lcd_digits
from eigenlens.figures import markup
from eigenlens.lessons.lesson import Lesson, Part, Screen
from eigenlens.methods.keyfeatures import decoder
from eigenlens.methods.result import Result

EVEN_PIXELS = ("y1 x0", "y1 x4", "y2 x0", "y3 x2", "y5 x0", "y5 x4")
WORKING_SET = ("y1 x0", "y1 x4", "y3 x2", "y5 x0")


@cache
def _keys() -> Result:
    return fit(lcd_digits(), "keyfeatures")


def _digits(codes: Sequence[str], marked: Array) -> str:
    """The digits with their codes.

    A marked pixel is bright red where it is on, and dark red where it is off.
    """
    pixels = np.asarray(_keys().dataset.values)
    images = np.where(marked, -0.3 - 0.7 * pixels, pixels)
    framed = np.pad(images.reshape(10, 7, 5), ((0, 0), (1, 1), (1, 1)))
    tiles = [(markup.signed_png(image, (9, 7), 1), code) for image, code in zip(framed, codes, strict=True)]
    return f'<div class="el-lesson">{markup.gallery(tiles, 112)}</div>'


def _codes(bits: Array) -> list[str]:
    return ["".join(map(str, row)) for row in bits.astype(int)]


def _pick(names: Sequence[str]) -> Screen:
    result = _keys()
    pixels = np.asarray(result.dataset.values)[:, result.feature_names.get_indexer(list(names))]
    codes, picture = _codes(pixels), result.feature_names.isin(names)
    if not names:
        return Screen([_digits(codes, picture)], "Pick some pixels. Ten digits need at least four.")
    if clashes := list(decoder(result, names).query("collides")["means"]):
        reading = (
            f"These still share a code: {'; '.join(clashes)}. One set that works is {', '.join(WORKING_SET)}."
        )
    else:
        pairs = [
            f"{a} and {b}" for a in range(10) for b in range(a + 1, 10) if (pixels[a] != pixels[b]).all()
        ]
        reading = "Every digit has a code of its own."
        if pairs:
            reading += f" Complementary pairs: {'; '.join(pairs)}."
    return Screen([_digits(codes, picture)], reading)


def _train(steps: int) -> Screen:
    from scipy.special import expit
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    X, digits = np.asarray(_keys().dataset.values), np.arange(10)
    network = MLPClassifier(
        (4,), "logistic", learning_rate_init=0.03, max_iter=steps, n_iter_no_change=steps, random_state=0
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is the point
        network.fit(X, digits)
    codes = _codes(expit(X @ network.coefs_[0] + network.intercepts_[0]) > 0.5)
    units = [
        (markup.signed_png(weights, (7, 5)), f"Unit {number}")
        for number, weights in enumerate(network.coefs_[0].T, 1)
    ]
    return Screen(
        [_digits(codes, np.zeros(35, bool)) + f'<div class="el-lesson">{markup.gallery(units, 112)}</div>'],
        f"After {steps} steps it reads {np.sum(network.predict(X) == digits)} of 10 digits, "
        f"with {len(set(codes))} "
        "different codes. Each unit weighs all the pixels, where we read just one.",
    )


FOUR_PIXELS = Lesson(
    "Ten digits, four pixels",
    "keyfeatures",
    (
        Part(
            "Pick pixels",
            "Six pixels are on in exactly half of the digits. Four of them tell all ten apart.",
            "Pixels, by row and column",
            EVEN_PIXELS,
            EVEN_PIXELS[:3],
            _pick,
            pick=True,
        ),
        Part(
            "Train a network",
            "With four hidden units, a network has to invent a code of its own.",
            "Training steps",
            (1, 5, 10, 20, 50, 100, 200, 500, 1000),
            20,
            _train,
        ),
    ),
)
