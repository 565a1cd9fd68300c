import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import ExifTags, Image

from eigenlens.data.load import load
from eigenlens.data.preparation import Preparation, prepare
from eigenlens.errors import InputError

GREY = (np.arange(24).reshape(4, 6) * 11).astype(np.uint8)


def save(folder, name, pixels=GREY, **options):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


@pytest.mark.parametrize("suffix", ["png", "pgm", "tif", "bmp", "gif"])
def test_each_format_gives_the_same_pixels(tmp_path, suffix):
    np.testing.assert_allclose(load(save(tmp_path, f"a.{suffix}")).values, GREY / 255, atol=1e-6)


@pytest.mark.parametrize("suffix", ["png", "pgm", "tif"])
def test_sixteen_bits_are_kept(tmp_path, suffix):
    deep = GREY.astype(np.uint16) * 200 + 1
    np.testing.assert_allclose(load(save(tmp_path, f"a.{suffix}", deep)).values, deep / 65535, atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
def test_the_pages_of_a_tiff_share_one_range(tmp_path, dtype):
    stack = np.stack([GREY, GREY // 2]).astype(dtype) - 20
    tifffile.imwrite(tmp_path / "a.tif", stack, photometric="minisblack")
    data = load(tmp_path / "a.tif")
    assert data.row_ids.tolist() == ["a.tif #1", "a.tif #2"]
    np.testing.assert_allclose(data.values, (stack.reshape(2, -1) + 20) / 253, atol=1e-6)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_a_turned_photo_is_set_upright(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = save(
        tmp_path, f"a.{suffix}", np.rot90(GREY), exif=exif, **({"quality": 100} if suffix == "jpg" else {})
    )
    np.testing.assert_allclose(load(path).values, GREY / 255, atol=0.01)


def test_colour_and_transparency(tmp_path):
    save(tmp_path, "a.png", np.array([[[255, 0, 0, 255], [0, 0, 0, 0]]], np.uint8))
    save(tmp_path, "b.png", np.array([[0, 255]], np.uint8))
    data = load(tmp_path, colour=True)
    assert data.image_shape == (1, 2, 3)
    assert data.values.tolist() == [[1, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 1]]
    np.testing.assert_allclose(load(tmp_path).values[0], [0.2125, 1], atol=1e-6)


def test_folders_sizes_and_unreadable_files(tmp_path):
    save(tmp_path, "set/cat/10.png")
    save(tmp_path, "set/cat/9.png", GREY.repeat(2, axis=0).repeat(2, axis=1))
    whole = save(tmp_path, "set/dog/1.png").read_bytes()
    (tmp_path / "set/dog/cut.png").write_bytes(whole[:50])
    (tmp_path / "set/dog/fake.jpg").write_text("no picture")
    data = load(tmp_path)
    assert data.row_ids.tolist() == ["set/cat/9.png", "set/cat/10.png", "set/dog/1.png"]
    assert data.annotations.folder.tolist() == ["cat", "cat", "dog"]
    assert (data.kind, data.image_shape, data.values.dtype) == ("images", (4, 6), np.float32)
    np.testing.assert_allclose(data.values, [GREY.ravel() / 255] * 3, atol=1e-6)
    assert all(part in " ".join(data.notes) for part in ("cut.png", "fake.jpg", "Resized 1 image"))


def test_large_images_shrink_but_a_single_photo_does_not(tmp_path):
    paths = [save(tmp_path, name, np.tile(GREY, (75, 100))) for name in ("a.png", "b.png")]
    assert load(paths).image_shape == (64, 128)
    assert load(paths, image_size=20).image_shape == (10, 20)
    photo = load(paths[0])
    assert (photo.values.shape, photo.photo_shape, load(paths).photo_shape) == ((300, 600), (300, 600), None)
    assert load(paths[0], image_shape=(64, 128)).values.shape == (1, 64 * 128)


@pytest.mark.parametrize("limit", ["PIXELS", "CELLS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setenv(f"EIGENLENS_MAX_{limit}", "23")
    with pytest.raises(InputError, match=limit):
        load(save(tmp_path, "a.png"))


def test_a_file_that_is_no_image_is_named(tmp_path):
    (tmp_path / "a.tif").write_bytes(b"II*\0 and nothing more")
    with pytest.raises(InputError, match=r"a\.tif"):
        load(tmp_path / "a.tif")


def test_a_table_of_pixels_keeps_its_blank_border():
    pixels = np.random.default_rng(0).integers(0, 255, (8, 12)).astype(float)
    pixels[:, [0, 10]] = 0
    table = pd.DataFrame(pixels).add_prefix("pixel").assign(label=[0, 1] * 4)
    for source in (table, load(table)):
        data = load(source, image_shape=(3, 4))
        np.testing.assert_array_equal(prepare(data).values, pixels)
        assert list(data.annotations) == ["label"]
    assert prepare(data).image_shape == (3, 4)
    assert prepare(data, Preparation(top_columns=5)).image_shape is None
    with pytest.raises(InputError, match="need 16 columns"):
        load(table, image_shape=(4, 4))


def test_a_shrunk_photo_knows_its_original_size(tmp_path):
    Image.linear_gradient("L").resize((1500, 1200)).save(tmp_path / "large.png")
    shrunk = load(tmp_path / "large.png")
    assert (shrunk.photo_shape, shrunk.original_size) == ((819, 1024), (1200, 1500))
    assert load(tmp_path / "large.png", image_size=1500).original_size is None
