import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from imagecodecs import png_encode
from PIL import Image, ImageOps

from labrun.data.images.decoding import decode
from labrun.errors import DataError

RGB = np.random.default_rng(0).integers(4096, size=(20, 32, 3)) / 4095
RGB[0, 0], RGB[0, 1] = 0, 1
GREY = RGB[..., 0]


def seen(file):
    raster = decode(file)
    return raster.on_white(raster.sample_range({})).squeeze()


def samples(picture, white, dtype, black=0):
    return np.rint(black + picture * (white - black)).astype(dtype)


@pytest.mark.parametrize("picture", [GREY, RGB], ids=["grey", "rgb"])
@pytest.mark.parametrize(
    ("black", "white", "dtype", "options"),
    [
        (0, 255, "u1", {"compression": "zstd"}),
        (0, 1023, "u2", {}),
        (0, 4095, "u2", {"compression": "lzw", "predictor": True}),
        (0, 4095, "u2", {"bitspersample": 12}),
        (0, 16383, "u2", {"byteorder": ">", "bigtiff": True}),
        (0, 65535, "u2", {"tile": (16, 16)}),
        (-1000, 3095, "i2", {}),
        (0, 2**32 - 1, "u4", {}),
        (-(2**31), 2**31 - 1, "i4", {}),
        (290, 4385, "f4", {}),
        (0, 4095, "f8", {"compression": "zlib"}),
    ],
)
def test_a_tiff_keeps_every_level(tmp_path, picture, black, white, dtype, options):
    tifffile.imwrite(
        tmp_path / "a.tif",
        samples(picture, white, dtype, black),
        photometric="rgb" if picture.ndim == 3 else "minisblack",
        **options,
    )
    np.testing.assert_allclose(seen(tmp_path / "a.tif"), picture, atol=0.51 / (white - black))


@pytest.mark.parametrize(("white", "dtype"), [(255, "u1"), (4095, "u2"), (4095, "f4")])
def test_white_is_zero(tmp_path, white, dtype):
    tifffile.imwrite(tmp_path / "a.tif", samples(1 - GREY, white, dtype), photometric="miniswhite")
    np.testing.assert_allclose(seen(tmp_path / "a.tif"), GREY, atol=0.51 / white)


def test_colour_planes_alpha_palettes_and_16_bit_png(tmp_path):
    deep = samples(RGB, 4095, "u2")
    tifffile.imwrite(tmp_path / "planes.tif", deep.transpose(2, 0, 1), photometric="rgb")
    opaque = np.dstack([deep, np.full(GREY.shape, 65535, "u2")])
    tifffile.imwrite(tmp_path / "alpha.tif", opaque, photometric="rgb")
    palette = np.zeros((3, 65536), "u2")
    palette[:, : GREY.size] = deep.reshape(-1, 3).T
    indices = np.arange(GREY.size, dtype="u2").reshape(GREY.shape)
    tifffile.imwrite(tmp_path / "palette.tif", indices, photometric="palette", colormap=palette)
    (tmp_path / "deep.png").write_bytes(png_encode(deep))
    for file in tmp_path.iterdir():
        np.testing.assert_allclose(seen(file), RGB, err_msg=file.name)


def test_a_missing_value_is_black_and_costs_no_contrast(tmp_path):
    kelvin = 290 + GREY
    kelvin[0, 2] = np.nan
    tifffile.imwrite(tmp_path / "a.tif", kelvin)
    np.testing.assert_allclose(seen(tmp_path / "a.tif"), np.nan_to_num(kelvin - 290))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("name", "mode"), [("a.tif", "RGB"), ("a.tif", "CMYK"), ("a.tif", "P"), ("a.jpg", "RGB")]
)
def test_orientation_is_as_in_pillow(tmp_path, orientation, name, mode):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(samples(RGB, 255, "u1")).convert(mode).save(tmp_path / name, exif=exif)
    with (tmp_path / name).open("rb") as stream, Image.open(stream) as stored:
        expected = np.asarray(ImageOps.exif_transpose(stored).convert("RGB"))
    assert expected.shape[0] == (32 if orientation > 4 else 20)
    np.testing.assert_array_equal(decode(tmp_path / name).samples, expected)


def test_stacks_and_animations_are_refused(tmp_path):
    stack = samples(np.stack([GREY, 1 - GREY]), 255, "u1")
    tifffile.imwrite(tmp_path / "pages.tif", stack)
    tifffile.imwrite(tmp_path / "one_page.tif", stack, imagej=True, truncate=True)
    tifffile.imwrite(tmp_path / "channels.tif", stack, planarconfig="separate")
    first, second = map(Image.fromarray, stack)
    first.save(tmp_path / "sizes.tif", save_all=True, append_images=[second.resize((16, 10))])
    for name in ("a.gif", "a.png", "a.webp"):
        first.save(tmp_path / name, save_all=True, append_images=[second])
    for file in tmp_path.iterdir():
        with pytest.raises(DataError, match="it is a stack"):
            decode(file)


@pytest.mark.parametrize(("step", "subfiletype"), [(2, 1), (4, 0)])
def test_a_preview_makes_no_stack(tmp_path, step, subfiletype):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(samples(RGB[::step, ::step], 255, "u1"), subfiletype=subfiletype)
        tiff.write(samples(GREY, 4095, "u2"))
    np.testing.assert_allclose(seen(tmp_path / "a.tif"), GREY)


@given(st.integers(0, 1500))
def test_a_truncated_tiff_gives_a_reason(tmp_path_factory, length):
    file = tmp_path_factory.getbasetemp() / "truncated.tif"
    tifffile.imwrite(file, samples(RGB, 4095, "u2"), photometric="rgb")
    file.write_bytes(file.read_bytes()[:length])
    with pytest.raises(DataError, match=r"cannot be read|not a picture"):
        decode(file)


def test_a_picture_past_the_limit_is_refused_before_decoding(tmp_path):
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    tifffile.imwrite(tmp_path / "huge.tif", shape=(9000, 9000), dtype="u1")
    for file in tmp_path.iterdir():
        with pytest.raises(DataError, match="more than 80,000,000 pixels"):
            decode(file)
