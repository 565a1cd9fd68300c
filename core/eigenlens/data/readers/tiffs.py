"""Scientific TIFFs. Pillow garbles or flattens all but the plainest, so tifffile reads them."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.arrays import Array
from eigenlens.data.sources import File

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")

_MOST_CHANNELS = 4


@dataclass(frozen=True)
class Contents:
    sizes: tuple[tuple[int, int], ...]
    """Height and width of each image."""
    pages: tuple[int, ...]
    """The positions of the pages that are no overviews of others."""
    for_pillow: bool
    """It has 8 bits a channel, or a compression such as LZW that only Pillow can undo."""


def contents(file: File) -> Contents:
    """Reads the directories only."""
    from tifffile import TIFF

    with _opened(file) as tiff:
        pages = _pages(tiff)
        first, stacked = pages[0], _stacked(tiff)
        if stacked * first.nbytes > file.size and stacked > 1:
            raise ValueError("it is cut short")
        decodable = first.compression in TIFF.DECOMPRESSORS and first.predictor in TIFF.UNPREDICTORS
        decodable = decodable and first.bitspersample in (8, 16, 32, 64)
        if not decodable and tiff.byteorder == ">" and first.dtype.kind != "u" and first.dtype.itemsize > 1:
            raise ValueError(f"its pixels are big-endian and compressed with {first.compression.name}")
        return Contents(
            tuple((page.imagelength, page.imagewidth) for page in pages) * stacked,
            tuple(page.index for page in pages),
            stacked == 1 and (not decodable or first.dtype == np.uint8),
        )


def planes(file: File) -> Iterator[Array]:
    """Each image, with any channels last."""
    with _opened(file) as tiff:
        for page in _pages(tiff):
            images = tiff.series[0].asarray() if _stacked(tiff) > 1 else page.asarray()
            for image in images.reshape(-1, *page.shape):
                yield np.moveaxis(image, 0, -1) if page.axes[0] == "S" else image


def _opened(file: File) -> Any:
    from tifffile import TiffFile

    return TiffFile(file.path or io.BytesIO(file.read()))


def _pages(tiff: Any) -> list[Any]:
    pages = [page for page in tiff.pages if not (page.is_reduced or page.is_mask)] or list(tiff.pages)
    if not pages or not all(page.imagelength and page.imagewidth for page in pages):
        raise ValueError("it holds no image")
    if any(
        len(page.shape) > 3 or page.samplesperpixel > _MOST_CHANNELS or page.imagedepth > 1 for page in pages
    ):
        raise ValueError(f"it has more than {_MOST_CHANNELS} channels")
    return pages


def _stacked(tiff: Any) -> int:
    """ImageJ and MetaMorph may put a whole stack behind one directory."""
    return math.prod(tiff.series[0].shape) // tiff.pages[0].size if len(tiff.pages) == 1 else 1
