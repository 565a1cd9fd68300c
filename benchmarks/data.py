"""The benchmarks' data, by name. Nothing is downloaded.

Never used for tuning: "fashion held out", "docstrings", "term vectors" and "wide".
"""

import gzip
import importlib
import inspect
import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

import eigenlens as el
from eigenlens.arrays import Array, Matrix
from eigenlens.data.preparation import prepare

FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
LIBRARIES = (
    "numpy numpy.ma pandas scipy.integrate scipy.interpolate scipy.linalg scipy.ndimage scipy.optimize "
    "scipy.signal scipy.sparse.linalg scipy.spatial scipy.special "
    "scipy.stats skimage.filters skimage.measure "
    "skimage.morphology sklearn.cluster sklearn.ensemble sklearn.linear_model sklearn.metrics"
)


@cache
def fashion() -> Array:
    """Fashion-MNIST (Xiao, Rasul and Vollgraf 2017), 70,000 x 784."""
    if not FASHION.is_dir():
        raise SystemExit(
            "Install Debian's dataset-fashion-mnist, or set FASHION_MNIST to a folder with its files."
        )
    parts = [
        gzip.decompress((FASHION / f"{part}-images-idx3-ubyte.gz").read_bytes()) for part in ("train", "t10k")
    ]
    return np.frombuffer(b"".join(part[16:] for part in parts), np.uint8).reshape(-1, 784) / np.float32(255)


@cache
def fashion_components() -> Array:
    return el.fit(fashion(), "pca", rank=50).scores.astype(np.float32)


def fashion_tenfold() -> Array:
    """700,000 x 50: each image at ten shifts of up to two pixels, so rows are distinct but realistic."""
    model, images = el.fit(fashion(), "pca", rank=50), fashion().reshape(-1, 28, 28)
    shifts = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)] + [(0, 2)]
    moved = (np.roll(images, shift, axis=(1, 2)).reshape(-1, 784) for shift in shifts)
    return np.vstack([model.transform(each).astype(np.float32) for each in moved])


@cache
def docstrings() -> Matrix:
    """TF-IDF of the installed libraries' documentation."""
    members = [
        member
        for name in LIBRARIES.split()
        for _, member in inspect.getmembers(importlib.import_module(name))
    ]
    members += [each for member in members if inspect.isclass(member) for each in vars(member).values()]
    texts = sorted(
        {text for member in members if isinstance(text := inspect.getdoc(member), str) and len(text) > 300}
    )
    return prepare(el.load(pd.DataFrame({"text": texts}), text_column="text")).values


def named(name: str) -> Matrix:
    """One of the names below, or the path of any file that Eigenlens reads."""
    rng = np.random.default_rng(0)
    match name.split():
        case ["digits"]:
            return load_digits().data
        case ["fashion", "held", "out"]:
            return fashion()[rng.choice(70_000, 10_000, replace=False)]
        case ["fashion", "offset"]:
            return fashion() + np.float32(1000)
        case ["fashion", rows]:
            return fashion()[: int(rows)]
        case ["fashion", "700000", "x", "50"]:
            return fashion_tenfold()
        case ["fashion", rows, "x", "50"]:
            return fashion_components()[: int(rows)]
        case ["docstrings"]:
            return docstrings()
        case ["term", "vectors"]:
            vectors = el.fit(docstrings().T, "pca", rank=50).scores.astype(np.float32)
            return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        case ["wide"]:
            signal = rng.standard_normal((500, 30)) * 0.9 ** np.arange(30) @ rng.standard_normal((30, 20_000))
            return (signal + rng.standard_normal((500, 20_000))).astype(np.float32)
    return prepare(el.load(name)).values
