"""Data sets that come with the installed libraries, so that they need no network."""

import importlib
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.resources import as_file, files

import numpy as np
import pandas as pd

from eigenlens.data.dataset import Dataset
from eigenlens.data.load import load

_SUBPACKAGES = ("integrate", "interpolate", "linalg", "ndimage", "optimize", "signal", "stats")


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    credit: str
    load: Callable[[], Dataset]


def _wine() -> Dataset:
    from sklearn.datasets import load_wine

    wine = load_wine(as_frame=True)
    frame = wine.data.assign(cultivar=[f"cultivar {target + 1}" for target in wine.target])
    return replace(load(frame), name="wine")


def _digits() -> Dataset:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return _images("digits", digits.images / 16, pd.DataFrame({"digit": digits.target.astype(str)}))


def _gapminder() -> Dataset:
    from plotly.data import gapminder

    frame = gapminder()
    frame["log10 income"], frame["log10 population"] = np.log10(frame["gdpPercap"]), np.log10(frame["pop"])
    measures = ["life expectancy", "log10 income", "log10 population"]
    wide = frame.rename(columns={"lifeExp": measures[0]}).pivot(
        index=["country", "continent"], columns="year", values=measures
    )
    wide.columns = [f"{measure} {year}" for measure, year in wide.columns]
    return replace(load(wide.reset_index()), name="gapminder")


def _faces() -> Dataset:
    with as_file(files("skimage") / "data" / "lfw_subset.npy") as path:
        return _images("faces", np.load(path)[:100], None)  # the other hundred are backgrounds


def _photo() -> Dataset:
    with as_file(files("skimage") / "data" / "camera.png") as path:
        return replace(load(path), name="photo")


def _images(name: str, images: np.ndarray, labels: pd.DataFrame | None) -> Dataset:
    data = load(images.reshape(len(images), -1), annotations=labels, image_shape=images.shape[1:])
    return replace(data, name=name, notes=())


def _scipy_functions() -> Dataset:
    rows = []
    for subpackage in _SUBPACKAGES:
        module = importlib.import_module(f"scipy.{subpackage}")
        for name in sorted(module.__all__):
            function = vars(module).get(name)
            if inspect.isfunction(function):
                description = re.split(r"\n\w[\w ]*\n-{3,}", inspect.getdoc(function) or "")[0]
                description = re.sub(r"(?m)^\.\. .*(\n+ +.*)*|:\w+:|`", "", description)  # markup
                if len(words := description.split()) >= 10:
                    rows.append((f"{subpackage}.{name}", subpackage, " ".join(words)))
    frame = pd.DataFrame(rows, columns=["function", "subpackage", "description"])
    return replace(load(frame, id_column="function", text_column="description"), name="SciPy functions")


EXAMPLES: dict[str, Example] = {
    "wine": Example(
        "Wine",
        "178 Italian wines of three cultivars, with 13 chemical measurements each.",
        "Forina and others, UCI Machine Learning Repository; from scikit-learn.",
        _wine,
    ),
    "digits": Example(
        "Handwritten digits",
        "1,797 images of the digits 0 to 9, each 8 × 8 pixels.",
        "Alpaydin and Kaynak, UCI Machine Learning Repository; from scikit-learn.",
        _digits,
    ),
    "gapminder": Example(
        "Countries",
        "Life expectancy, income and population of 142 countries, from 1952 to 2007.",
        "Gapminder Foundation; from Plotly.",
        _gapminder,
    ),
    "faces": Example(
        "Faces",
        "100 faces of 25 × 25 pixels, to take apart into eigenfaces or parts.",
        "Labeled Faces in the Wild, by Huang and others; from scikit-image.",
        _faces,
    ),
    "photo": Example(
        "Photo",
        "One grey photograph as a matrix, to compress to a low rank.",
        "Lav Varshney, CC0; from scikit-image.",
        _photo,
    ),
    "scipy": Example(
        "SciPy's functions",
        "Descriptions of several hundred functions, labelled by subpackage.",
        "The SciPy developers, BSD licence; from the installed package.",
        _scipy_functions,
    ),
}
