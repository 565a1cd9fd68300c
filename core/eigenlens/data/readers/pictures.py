"""One image file: its size from the header, and its pixels as floats of a given shape."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from eigenlens.arrays import Array
from eigenlens.data.readers import tiffs
from eigenlens.data.sources import File, refusing

_FORMATS = ("PNG", "JPEG", "TIFF", "PPM", "BMP", "GIF", "WEBP", "JPEG2000", "AVIF", "TGA")
_QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap height and width


@dataclass(frozen=True)
class Picture:
    """An image file that has not been decoded yet."""

    file: File
    sizes: tuple[tuple[int, int], ...]
    """Height and width, once upright, of each page. Only a TIFF has more than one."""
    by_pillow: bool = True
    pages: tuple[int, ...] = (0,)
    """The positions of those pages in the file."""

    def pixels(self, shape: tuple[int, ...]) -> Iterator[tuple[Array, bool]]:
        """Each page as float32 of `shape`, and whether its type told how to bring it to 0..1."""
        with _decoding(self.file):
            if not self.by_pillow:
                yield from (_fitted(plane, shape) for plane in tiffs.planes(self.file))
                return
            with Image.open(io.BytesIO(self.file.read()), formats=_FORMATS) as image:
                for frame in _frames(image, self.pages):
                    yield _fitted(_upright(frame, max(shape[:2])), shape)


def open_picture(file: File) -> Picture:
    """Reads the header only."""
    with _decoding(file):
        pages: tuple[int, ...] = (0,)
        if file.read(4) in tiffs.SIGNATURES:
            contents = tiffs.contents(file)
            if not contents.for_pillow:
                return Picture(file, contents.sizes, by_pillow=False)
            pages = contents.pages
        try:
            with file.open() as stream, Image.open(stream, formats=_FORMATS) as image:
                return Picture(file, tuple(map(_size, _frames(image, pages))), pages=pages)
        except UnidentifiedImageError:
            if file.read(4) not in tiffs.SIGNATURES:
                raise ValueError("it is not an image") from None
            return Picture(file, contents.sizes, by_pillow=False)


@contextmanager
def _decoding(file: File) -> Iterator[None]:
    """Pillow's own limit on pixels gives way to ours, which is checked between header and pixels."""
    its_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        with refusing(file.name), warnings.catch_warnings(action="ignore"):  # of odd metadata
            yield
    finally:
        Image.MAX_IMAGE_PIXELS = its_limit


def _frames(image: Image.Image, pages: tuple[int, ...]) -> Iterator[Image.Image]:
    for page in pages:
        if image.format == "TIFF":
            image.seek(page)
        yield image


def _size(image: Image.Image) -> tuple[int, int]:
    # Pillow turns a TIFF itself. Its PNG class would decode every pixel in search of EXIF.
    turned = image.format != "TIFF" and Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    return image.size if turned in _QUARTER_TURNS else (image.height, image.width)


def _upright(image: Image.Image, longer_side: int) -> Array:
    """Grey, RGB or RGBA. A large photo is shrunk part of the way first, which saves most of the work."""
    deep = image.mode.startswith(("I", "F"))
    sixteen_bits = image.mode == "I" and image.format == "PPM"
    image.draft(None, (4 * longer_side, 4 * longer_side))
    image = ImageOps.exif_transpose(image)
    if deep:
        return np.asarray(image, np.uint16 if sixteen_bits else None)
    image = image.convert(
        "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    )
    return np.asarray(image.reduce(max(1, min(image.size) // (4 * longer_side))))


def _fitted(pixels: Array, shape: tuple[int, ...]) -> tuple[Array, bool]:
    from skimage import color, transform, util

    bounded = pixels.dtype.kind in "bu" and pixels.itemsize <= 2
    pixels = (
        util.img_as_float32(pixels)
        if bounded
        else np.nan_to_num(pixels.astype(np.float32), posinf=0, neginf=0)
    )
    if pixels.ndim == 3 and pixels.shape[2] < 3:
        pixels = pixels[..., 0]
    elif pixels.ndim == 3 and pixels.shape[2] == 4:
        pixels = color.rgba2rgb(pixels) if bounded else pixels[..., :3]
    if pixels.ndim != len(shape):
        pixels = color.rgb2gray(pixels) if pixels.ndim == 3 else color.gray2rgb(pixels)
    if pixels.shape != shape:
        pixels = transform.resize_local_mean(pixels, shape[:2], channel_axis=2 if len(shape) == 3 else None)
    return pixels.clip(0, 1) if bounded else pixels, bounded
