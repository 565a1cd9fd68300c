"""Images as rows of pixels. A single photo is a matrix of its own rows."""

import math
from collections import Counter
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from eigenlens.arrays import Array
from eigenlens.data.dataset import Dataset
from eigenlens.data.kinds import kind_of
from eigenlens.data.limits import check, check_shape
from eigenlens.data.readers.folders import describe, natural, skipped_note
from eigenlens.data.readers.pictures import Picture, open_picture
from eigenlens.data.reading import Reading
from eigenlens.data.sources import File
from eigenlens.data.tables.table import counted, positions
from eigenlens.errors import InputError

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".avif", ".jp2", ".tga"}
    | {".pgm", ".ppm", ".pbm", ".pnm"}
)

_PHOTO_ID = "pixel row"
_PHOTO_SIDE = 1024
_SIDE, _SIDE_OF_MANY, _MANY = 128, 64, 3000


def read_images(files: list[File], reading: Reading) -> Dataset:
    """Float32 in 0..1, all at one size. Subfolders become the annotation "folder"."""
    failures: dict[str, InputError] = {}
    pictures = _open_all([file for file in files if file.suffix in SUFFIXES], failures)
    sizes = Counter(size for picture in pictures for size in picture.sizes)
    if not pictures:
        raise _nothing_read(failures)
    photo = sizes.total() == 1 and reading.image_shape is None
    shape = _working_shape(sizes, reading, photo)
    names, values, range_notes = _decode_all(pictures, shape, failures)
    if not names:
        raise _nothing_read(failures)

    colours = "colour" if len(shape) == 3 else "grey"
    notes = [f"Read {counted(len(names), 'image')} in {colours}, {_spelled(shape)}."]
    if resized := sizes.total() - sizes[shape[0], shape[1]]:
        usual = _spelled(sizes.most_common(1)[0][0])
        origin = usual if len(sizes) == 1 else f"{len(sizes):,} different sizes, stretching where needed"
        notes.append(f"Resized {counted(resized, 'image')} from {origin}.")
    original = sizes.most_common(1)[0][0] if resized and len(sizes) == 1 else None
    notes += range_notes + skipped_note(list(failures), "that could not be read")
    notes += skipped_note([file.name for file in files if file.suffix not in SUFFIXES], "other than images")
    if photo:
        return replace(_photo(values.reshape(shape), names[0], notes), original_size=original)
    annotations, name = describe(names, "images")
    ids, pixels = annotations.index, _pixel_names(shape)
    return Dataset(
        values,
        ids,
        pixels,
        annotations,
        "images",
        tuple(notes),
        name,
        "file",
        image_shape=shape,
        original_size=original,
    )


def as_images(dataset: Dataset, shape: tuple[int, ...]) -> Dataset:
    """Declare that each row holds the pixels of one image, in C order. The values keep their units."""
    shape = _checked(shape)
    kind = kind_of(dataset)
    if kind.words:
        raise InputError(f"{dataset.name} holds text, not pixels. Leave the image size empty.")
    pixels = math.prod(shape)
    if dataset.values.shape[1] < pixels:
        dataset = _with_blank_pixels(dataset, pixels)
    values = dataset.values
    if values.shape[1] != pixels:
        raise InputError(
            f"Images of shape {shape} need {pixels:,} columns, and {dataset.name} has {values.shape[1]:,} "
            "features. Correct the shape, or remove the columns of numbers that are not pixels."
        )
    if isinstance(values, csr_array):
        check_shape(values.shape[0], pixels, dataset.name)
        values = values.toarray()
    notes = (*dataset.notes, f"Each row is an image, {_spelled(shape)}.")
    names = _pixel_names(shape) if kind.positional_columns and not kind.pixels else dataset.feature_names
    return replace(
        dataset,
        values=values,
        feature_names=names,
        kind="images",
        image_shape=shape,
        photo_shape=None,
        notes=notes,
    )


def _with_blank_pixels(dataset: Dataset, pixels: int) -> Dataset:
    """Bring back the constant columns that were set aside, if numbered names tell where they belong."""
    aside = dataset.annotations[list(dataset.ignored)].select_dtypes("number")
    blank = aside.loc[:, aside.nunique() <= 1]
    names = dataset.feature_names.append(blank.columns)
    keys = [natural(name) for name in names]
    known = keys[: len(dataset.feature_names)]
    if len(names) != pixels or known != sorted(known) or any(len(key) == 1 for key in keys):
        return dataset
    order = sorted(range(pixels), key=keys.__getitem__)
    return replace(
        dataset,
        values=np.hstack([dataset.values, blank.to_numpy(dataset.values.dtype)]).take(order, axis=1),
        feature_names=names[order],
        annotations=dataset.annotations.drop(columns=blank.columns),
        ignored=tuple(name for name in dataset.ignored if name not in blank),
        notes=(*dataset.notes, f"Brought back {counted(blank.shape[1], 'constant column')} as pixels."),
    )


def _open_all(files: list[File], failures: dict[str, InputError]) -> list[Picture]:
    pictures = []
    for file in sorted(files, key=lambda file: natural(file.name)):
        try:
            pictures.append(open_picture(file))
        except InputError as error:
            failures[file.name] = error
        else:
            check("pixels", max(map(math.prod, pictures[-1].sizes)), file.name)
    return pictures


def _nothing_read(failures: dict[str, InputError]) -> InputError:
    cause = next(iter(failures.values()), "Give PNG, JPEG, TIFF or PGM files.")
    return InputError(f"No image could be read. {cause}")


def _working_shape(sizes: Counter[tuple[int, int]], reading: Reading, photo: bool) -> tuple[int, ...]:
    """The most common size, brought down if it is large."""
    if reading.image_shape is not None:
        return _checked(reading.image_shape)
    usual = sizes.most_common(1)[0][0]
    side = reading.image_size
    if side is None:
        side = min(max(usual), _PHOTO_SIDE if photo else _SIDE if sizes.total() <= _MANY else _SIDE_OF_MANY)
    elif not isinstance(side, Integral) or side < 2:
        raise InputError(f"The image size is {side!r}. Use a whole number of pixels, 2 or more.")
    height, width = (max(1, round(length * side / max(usual))) for length in usual)
    shape = (height, width, 3) if reading.colour else (height, width)
    check("pixels" if photo else "columns", height * width, f"An image of size {side}")
    return shape


def _decode_all(
    pictures: list[Picture], shape: tuple[int, ...], failures: dict[str, InputError]
) -> tuple[list[str], Array, list[str]]:
    """Row names, rows and notes."""
    rows = sum(len(picture.sizes) for picture in pictures)
    check("cells", rows * math.prod(shape), f"At {_spelled(shape)}, the set of images")
    values, bounded = np.empty((rows, *shape), np.float32), np.ones(rows, bool)
    names: list[str] = []
    for picture in pictures:
        name, pages = picture.file.name, len(picture.sizes)
        try:
            for row, page in enumerate(picture.pixels(shape), len(names)):
                values[row], bounded[row] = page
        except InputError as error:
            failures[name] = error
        else:
            names += [name] if pages == 1 else [f"{name} #{page}" for page in range(1, pages + 1)]
    values = values.reshape(rows, -1)[: len(names)]
    return names, values, _bring_to_range(values, ~bounded[: len(names)])


def _bring_to_range(values: Array, unbounded: Array) -> list[str]:
    """Scales images of floats or wide integers in place, all by one rule so that they stay comparable."""
    rows = unbounded[:, None]
    low, high = values.min(where=rows, initial=0), values.max(where=rows, initial=1)
    if (low, high) == (0, 1):
        return []
    values[unbounded] = (values[unbounded] - low) / (high - low)
    return [f"Mapped pixel values from {low:.6g} to {high:.6g} onto 0 to 1."]


def _photo(pixels: Array, name: str, notes: list[str]) -> Dataset:
    notes.append("A single image is a matrix: its rows of pixels are the samples.")
    shape = pixels.shape
    if pixels.ndim == 3:
        pixels = np.hstack(list(np.moveaxis(pixels, 2, 0)))
        notes.append("Its red, green and blue parts lie side by side.")
    ids, columns = positions(pixels.shape[0]), positions(pixels.shape[1])
    values = np.ascontiguousarray(pixels)
    return Dataset(
        values,
        ids,
        columns,
        pd.DataFrame(index=ids),
        "vectors",
        tuple(notes),
        name,
        _PHOTO_ID,
        photo_shape=shape,
    )


def _checked(shape: tuple[int, ...]) -> tuple[int, ...]:
    whole = all(isinstance(side, Integral) and side > 0 for side in shape)
    if not whole or len(shape) < 2 or tuple(shape[2:]) not in ((), (1,), (3,)):
        raise InputError(f"The image shape is {shape!r}. Use (height, width) or (height, width, 3).")
    return tuple(map(int, shape if shape[-1] == 3 else shape[:2]))


def _pixel_names(shape: tuple[int, ...]) -> pd.Index:
    channels = (" red", " green", " blue") if len(shape) == 3 else ("",)
    return pd.Index([f"y{y} x{x}{channel}" for y, x in np.ndindex(shape[:2]) for channel in channels])


def _spelled(shape: tuple[int, ...]) -> str:
    return f"{shape[0]} pixels high and {shape[1]} wide"
