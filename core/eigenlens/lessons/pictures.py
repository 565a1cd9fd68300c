"""Lessons on images: compression, eigenfaces, and parts against wholes."""

import numpy as np

from eigenlens.analysis.factorisations import photo_fidelity, sparsity
from eigenlens.api import fit
from eigenlens.data.load import load
from eigenlens.figures import markup
from eigenlens.figures.equations import equation
from eigenlens.lessons.lesson import Lesson, Part, Screen, example

FACE = 3


def _photo(rank: int) -> Screen:
    result = fit(example("photo"), "svd", rank=rank)
    original, rebuilt, psnr, _ = photo_fidelity(result)
    pair = markup.pair((markup.data_uri(original), "Original"), (markup.data_uri(rebuilt), f"Rank {rank}"))
    storage = result.tables["singular_values"]["storage"][rank]
    return Screen(
        [f'<div class="el-lesson">{pair}</div>'],
        f"Rank {rank} takes {storage:.1%} of the numbers, for a PSNR of {psnr:.1f} dB.",
    )


def _eigenfaces(rank: int) -> Screen:
    faces = example("faces")
    result = fit(faces, "pca", rank=rank)
    assert faces.image_shape and result.shares is not None
    rows = zip(faces.values[:8], result.reconstruct(range(8)), strict=True)
    tiles = [
        (markup.png(pixels, faces.image_shape, 0, 1), text)
        for pair in rows
        for pixels, text in zip(pair, ("Original", "Rebuilt"), strict=True)
    ]
    gallery = f'<div style="max-width: 400px">{markup.gallery(tiles, 90)}</div>'
    return Screen(
        [equation(result, FACE), gallery],
        f"The mean face and {rank} eigenfaces hold {result.shares.sum():.0%} of the variance.",
    )


def _four(rank: int) -> Screen:
    results = [fit(example("faces"), method, rank=rank) for method in ("vq", "pca", "ica", "nmf")]
    return Screen(
        [equation(result, FACE) for result in results],
        "VQ picks one whole face. PCA and ICA add and subtract patterns. "
        "NMF may only add, so it finds parts: "
        f"{sparsity(results[-1].basis):.0%} of its basis is empty.",
    )


def _shifted(reach: int) -> Screen:
    faces = example("faces")
    moves = np.random.default_rng(0).integers(-reach, reach + 1, (len(faces.row_ids), 2))
    images = np.asarray(faces.values).reshape(-1, 25, 25)
    moved = np.stack([np.roll(image, move, axis=(0, 1)) for image, move in zip(images, moves, strict=True)])
    results = [
        fit(data, "nmf", rank=16)
        for data in (faces, load(moved.reshape(len(moved), -1), image_shape=(25, 25)))
    ]
    return Screen(
        [equation(result, FACE) for result in results],
        f"Left: aligned faces. Right: each moved by up to {reach} pixels. A part is a fixed set of pixels, "
        "so once the eyes wander, the parts become mere places.",
    )


COMPRESSION = Lesson(
    "Compressing a photo, and eigenfaces",
    "svd",
    (
        Part(
            "One photo",
            "A photo is a matrix. Its first few singular values carry most of it.",
            "Rank",
            (1, 2, 3, 5, 8, 12, 20, 30, 50, 75, 100),
            12,
            _photo,
        ),
        Part(
            "Many faces",
            "Every face is the mean face plus a mix of shared patterns.",
            "Eigenfaces",
            (1, 2, 4, 9, 16, 25, 36, 49, 64, 81),
            16,
            _eigenfaces,
        ),
    ),
)
PARTS_OR_WHOLES = Lesson(
    "Parts or wholes",
    "nmf",
    (
        Part(
            "Four bases",
            "The same faces and the same rank. Only the rules on the factors differ.",
            "Rank",
            (4, 9, 16, 25, 36, 49),
            25,
            _four,
        ),
        Part(
            "Where NMF fails",
            "NMF finds parts only where the images are aligned.",
            "Shift, in pixels",
            range(9),
            5,
            _shifted,
        ),
    ),
)
