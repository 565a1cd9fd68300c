"""A small picture to know a project by."""

import io

import numpy as np
from PIL import Image, ImageDraw

from eigenlens.arrays import Array
from eigenlens.figures.colours import Colouring

WIDTH, HEIGHT, MARGIN = 240, 180, 10
MOST_POINTS, MOST_LARGE_POINTS = 1500, 400


def thumbnail(points: Array, colours: Colouring) -> bytes:
    """A PNG of these points (rows x 2), on a clear ground so that it suits both themes."""
    drawn = np.flatnonzero(np.isfinite(points).all(axis=1))
    rows = np.random.default_rng(0).permutation(drawn)[:MOST_POINTS]
    low, high = points[rows].min(axis=0), points[rows].max(axis=0)
    unit = ((high - low) / (WIDTH - 2 * MARGIN, HEIGHT - 2 * MARGIN)).max() or 1
    places = (points[rows] - (low + high) / 2) / unit * (1, -1) + (WIDTH / 2, HEIGHT / 2)
    image = Image.new("RGBA", (WIDTH, HEIGHT))
    pen, radius = ImageDraw.Draw(image), 3 if len(rows) <= MOST_LARGE_POINTS else 1.5
    for place, code in zip(places.tolist(), colours.codes[rows].tolist(), strict=True):
        pen.circle(place, radius, colours.groups[code].colour)
    image.save(file := io.BytesIO(), "png")
    return file.getvalue()
