import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from realitybench.core.io.images import UnreadableImage, as_png, as_rgb, as_shown
from realitybench.shapes import verify
from tests.support.scenes import RED_CIRCLE, RED_CIRCLE_PNG, task


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png(width, height, depth=8, rows=b""):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


DEEP = b"".join(b"\0" + row.tobytes() for row in np.asarray(RED_CIRCLE).repeat(2, axis=2))
CLEAR = RED_CIRCLE.convert("RGBA")
CLEAR.putalpha(0)
KINDS = {
    "palette": (saved(RED_CIRCLE.quantize(4)), True),
    "palette with alpha": (saved(RED_CIRCLE.quantize(4), transparency=b"\x00\x80"), True),
    "16-bit colour": (png(128, 128, 16, DEEP), True),
    "CMYK": (saved(RED_CIRCLE.convert("CMYK"), "JPEG", quality=95), True),
    "transparent": (saved(CLEAR), True),
    "WebP": (saved(RED_CIRCLE, "WEBP"), True),
    "grey": (saved(RED_CIRCLE.convert("L")), False),
    "grey with alpha": (saved(RED_CIRCLE.convert("LA")), False),
    "16-bit grey": (saved(Image.new("I;16", (64, 64), 30000)), False),
    "one bit": (saved(RED_CIRCLE.convert("1")), False),
    "1×1": (saved(Image.new("RGB", (1, 1), "red")), False),
    "one row": (saved(Image.new("RGB", (5000, 1), "red")), False),
}


@pytest.mark.filterwarnings("ignore:Palette images with Transparency")
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_file_gets_a_verdict_on_pillows_pixels(kind):
    content, passed = KINDS[kind]
    assert np.array_equal(as_rgb(content), Image.open(io.BytesIO(content)).convert("RGB"))
    assert verify(content, task(), rules="published").passed == passed


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not an image"),
        (b"<html>rate limited</html>", "not an image"),
        (RED_CIRCLE_PNG[:200], "truncated"),
        (saved(RED_CIRCLE, "JPEG")[:-400], "truncated"),
        (png(9000, 9000), "past the limit"),  # it has no pixels, so the header alone decided
        (png(12000, 12000), "past the limit"),
        (png(100_000, 100_000), "past the limit"),
        (None, "does not exist"),
    ],
    ids=range(8),
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_an_unreadable_file_is_named(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(UnreadableImage, match=rf"bad\.png .*{cause}"):
        as_rgb(tmp_path / "bad.png")


def test_other_number_types_are_rounded_and_clamped():
    assert as_rgb(np.array([[[-3.0, 2.5, 300.0]]])).tolist() == [[[0, 2, 255]]]
    assert as_rgb(np.array([[7]])).tolist() == [[[7, 7, 7]]]


@pytest.mark.parametrize(
    "array", [np.zeros((3, 8, 8)), np.zeros((0, 8, 3)), np.full((8, 8, 3), np.nan), None]
)
def test_arrays_that_are_no_image(array):
    with pytest.raises(UnreadableImage):
        as_rgb(array)


def swapping_red_and_blue():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


def turned(image, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), kind, exif=exif.tobytes())


COLOUR = np.full((6, 8, 3), 255, np.uint8)
COLOUR[:2, :3] = 220, 30, 30
GREY = COLOUR[:, :, [1, 1, 1]]
LEVELS = GREY[:, :, 0].astype(np.uint16)
CUT_OUT = np.dstack([COLOUR * (GREY < 255), np.uint8(255) * (LEVELS < 255)])
SWAPPED = Image.fromarray(np.dstack([CUT_OUT[:, :, 2::-1], CUT_OUT[:, :, 3]]))
SHOWN = {
    "alpha": (saved(Image.fromarray(CUT_OUT)), COLOUR),
    "a clear colour": (saved(Image.fromarray(CUT_OUT[:, :, :3]), transparency=(0, 0, 0)), COLOUR),
    "turned": (turned(Image.fromarray(COLOUR), "PNG"), COLOUR),
    "turned TIFF": (turned(Image.fromarray(COLOUR), "TIFF"), COLOUR),
    "turned grey TIFF": (turned(Image.fromarray(GREY[:, :, 0]), "TIFF"), GREY),
    "profile and alpha": (saved(SWAPPED, icc_profile=swapping_red_and_blue()), COLOUR),
    "damaged profile": (saved(Image.fromarray(COLOUR), icc_profile=b"none"), COLOUR),
    "CMYK": (saved(Image.fromarray(COLOUR).convert("CMYK"), "TIFF"), COLOUR),
    "16 bits": (saved(Image.fromarray(LEVELS * 257)), GREY),
    "16 bits, one clear": (saved(Image.fromarray(LEVELS % 255 * 257), transparency=0), GREY),
    "16-bit PGM": (saved(Image.fromarray(LEVELS * 257), "PPM"), GREY),
    "32 bits": (saved(Image.fromarray(LEVELS.astype(np.int32) * 8421504), "TIFF"), GREY),
    "float file": (saved(Image.fromarray(LEVELS / np.float32(255)), "TIFF"), GREY),
    "floats": (COLOUR / 255, COLOUR),
    "overshoot": (COLOUR / 255 + 0.1 * (COLOUR == 255), COLOUR),
    "floats to 255": (COLOUR.astype(np.float32), COLOUR),
    "integers to 255": (COLOUR.astype(int), COLOUR),
    "16-bit array": (COLOUR.astype(np.uint16) * 257, COLOUR),
    "RGBA array": (CUT_OUT, COLOUR),
    "RGBA floats, channels first": (CUT_OUT.transpose(2, 0, 1)[None] / 255, COLOUR),
}


@pytest.mark.parametrize("kind", SHOWN)
def test_an_image_is_read_and_stored_as_a_viewer_shows_it(kind, tmp_path):
    image, expected = SHOWN[kind]
    if isinstance(image, bytes):
        (tmp_path / "image").write_bytes(image)
        assert as_shown(tmp_path / "image") == pytest.approx(expected.astype(int), abs=1)
        image = Image.open(io.BytesIO(image))
    for form in (image, as_png(image)):
        assert as_shown(form) == pytest.approx(expected.astype(int), abs=1)
