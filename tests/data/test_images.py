import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage import color, exposure, transform

from labrun.data.images import decoding, pixels
from labrun.data.images.config import FolderConfig, Preparation
from labrun.data.images.folder import read_folder
from labrun.data.images.prepared import prepare_images

SETTINGS = Preparation(16, equalize=True)
GREY = np.random.default_rng(0).integers(256, size=(20, 30), dtype=np.uint8)


def noise(file, seed):
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(256, size=(9, 9, 3), dtype=np.uint8)).save(
        file
    )


def load(folder, settings=SETTINGS):
    return prepare_images(read_folder(FolderConfig(path=str(folder))), settings, lambda: None)


def prepared(raster):
    return pixels.prepare(raster.on_white(raster.sample_range({})), SETTINGS)


@given(st.integers(0, 1000), st.integers(5, 60), st.integers(5, 60))
def test_preparation_equals_the_notebooks_steps(seed, height, width):
    rgba = np.random.default_rng(seed).integers(256, size=(height, width, 4), dtype=np.uint8)
    rgba[height // 2, width // 2] = 0, 0, 0, 255
    hsv = color.rgb2hsv(color.rgba2rgb(rgba))
    hsv[..., 2] = exposure.equalize_hist(hsv[..., 2])
    side = min(height, width)
    top, left = (height - side) // 2, (width - side) // 2
    expected = transform.resize(color.hsv2rgb(hsv)[top : top + side, left : left + side], (16, 16))
    np.testing.assert_allclose(prepared(pixels.Raster(rgba)), expected, atol=1e-6)


def test_one_picture_in_every_form_is_one_picture(tmp_path):
    grey = Image.fromarray(GREY)
    for name, mode in {
        "a1.PNG": "L",
        "a2.bmp": "RGB",
        "a3.png": "P",
        "a4.tif": "RGBA",
        "a5.png": "LA",
    }.items():
        grey.convert(mode).save(tmp_path / name)
    for name in ("a6.png", "a7.TIFF"):
        Image.fromarray(GREY.astype(np.uint16) * 257).save(tmp_path / name)
    grey.save(tmp_path / "a8.webp", lossless=True)
    turned = Image.Exif()
    turned[0x0112] = 6
    grey.rotate(90, expand=True).save(tmp_path / "a9.png", exif=turned)
    noise(tmp_path / "b1.JPG", 1)
    images = load(tmp_path)
    assert images.rows.groups.tolist() == [0] * 9 + [1]
    np.testing.assert_allclose(images.pixels[:9], images.pixels[[0] * 9], atol=1e-6)


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["cat/1.png", "cat/old/2.png", "dog/1.png"], ["cat", "dog"]),
        (["all/train/cat/1.png", "all/test/cat/1.png", "all/train/dog/1.png"], ["cat", "dog"]),
        (["cat.1.png", "Cat (2).png", "cat3.png", "dog_1.png", "dog-2.png"], ["cat", "dog"]),
        (
            ["red_fox_1.png", "red_fox_2.png", "red_deer_1.png", "red_deer_2.png"],
            ["red_deer", "red_fox"],
        ),
        (["g1-top.png", "g1-side.png", "g2-top.png", "g2-side.png"], ["g1", "g2"]),
    ],
)
def test_labels(tmp_path, names, classes):
    for seed, name in enumerate(names):
        noise(tmp_path / name, seed)
    assert load(tmp_path).class_names == classes


def test_stray_files_are_ignored_and_broken_pictures_listed(tmp_path):
    for seed, name in enumerate(["a/1.png", "a/2.png", "b/1.png", "loose.png"]):
        noise(tmp_path / name, seed)
    for name in (".DS_Store", "a/Thumbs.db", "a/._1.png", "notes.txt", "b/0.png"):
        (tmp_path / name).write_text("junk")
    (tmp_path / "a/1.png").write_bytes((tmp_path / "a/1.png").read_bytes()[:100])
    images = load(tmp_path)
    assert [picture.name for picture in images.pictures] == ["a/2.png", "b/1.png"]
    np.testing.assert_array_equal(images.pixels[1], prepared(decoding.decode(tmp_path / "b/1.png")))
    reasons = {name: reason for _, name, reason in images.rejections}
    assert set(reasons) == {"a/1.png", "b/0.png", "loose.png"}
    assert "truncated" in reasons["a/1.png"] and "not a picture" in reasons["b/0.png"]


def test_only_new_content_is_prepared_again(tmp_path, monkeypatch):
    noise(tmp_path / "a1.png", 101)
    noise(tmp_path / "b1.png", 102)
    load(tmp_path)
    (tmp_path / "a1.png").rename(tmp_path / "a2.png")
    noise(tmp_path / "b1.png", 103)
    decoded, decode = [], decoding.decode
    monkeypatch.setattr(decoding, "decode", lambda file: decoded.append(file.name) or decode(file))
    load(tmp_path)
    assert decoded == ["b1.png"]


@pytest.mark.parametrize("dtype", ["u2", "i4", "f8"])
def test_deep_pictures_share_one_scale_unless_equalised(tmp_path, dtype):
    bright = np.linspace(0, 4095, 256).round().reshape(16, 16)
    for name, values in {"bright1.tif": bright, "dark1.tif": bright // 8}.items():
        tifffile.imwrite(tmp_path / name, values.astype(dtype))
    images = load(tmp_path, Preparation(16, equalize=False))
    np.testing.assert_allclose(images.pixels[..., 0] * 4095, [bright, bright // 8], atol=1e-3)
    assert list(images.ranges.values()) == [(0, 4095)] and not load(tmp_path).ranges
