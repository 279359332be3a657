"""Read images, refusing what is broken or too large."""

import io
import os
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from realitybench.core.errors import InputError

MAX_PIXELS = 8192 * 8192

# Pillow knows more, but hands some of them (EPS) to outside programs.
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "PPM")

_TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

ImageFile = str | os.PathLike[str] | bytes
ImageLike = ImageFile | Image.Image | NDArray[Any]


class UnreadableImage(InputError):
    """The file is missing, broken, no image, or past the pixel limit."""


def open_image(source: ImageFile) -> Image.Image:
    """Decode a file in full. Its size is checked from the header, before any pixel is read."""
    return _read(source, "pixels")


def check_image(source: ImageFile) -> None:
    """Raises UnreadableImage for a damaged file. A PNG's checksums tell that without decoding."""
    _read(source, "checksums")


def check_header(source: ImageFile) -> None:
    """Raises UnreadableImage for what is no image or too large. Damage further in may pass."""
    _read(source, "header")


def _read(source: ImageFile, depth: Literal["header", "checksums", "pixels"]) -> Image.Image:
    name = "the image" if isinstance(source, bytes) else os.fspath(source)
    try:
        with _opened(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
            _check_size(*image.size, name)
            if depth == "checksums" and image.format == "PNG":
                image.verify()
            elif depth != "header":
                image.load()
            return image
    except UnreadableImage:
        raise
    except Image.DecompressionBombError:
        raise UnreadableImage(f"{name} is past the limit of {MAX_PIXELS:,} pixels") from None
    except FileNotFoundError:
        raise UnreadableImage(f"{name} does not exist") from None
    except UnidentifiedImageError:
        raise UnreadableImage(f"{name} is not an image file") from None
    except Exception as error:  # decoders report damage with all kinds of exceptions
        raise UnreadableImage(f"{name} cannot be read: {error}") from None


def _opened(file: str | os.PathLike[str] | io.BytesIO) -> Image.Image:
    try:
        return Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        from pillow_heif import register_heif_opener

        register_heif_opener()
        return Image.open(file, formats=["HEIF"])


def as_rgb(image: ImageLike) -> NDArray[np.uint8]:
    """An H×W×3 array, as Pillow converts: alpha is dropped, and EXIF and profiles are ignored."""
    if isinstance(image, str | os.PathLike | bytes):
        image = open_image(image)
    if not isinstance(image, Image.Image):
        return _array_as_rgb(np.asarray(image))
    _check_size(*image.size, "the image")
    if image.mode == "P":
        image = image.convert("RGBA")  # straight to RGB, a palette with alpha draws a warning
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def upright(image: Image.Image) -> Image.Image:
    """Servers disagree on whether EXIF rotation applies, and on what lies behind transparency."""
    turned = _turned(image)
    if turned.mode.startswith("I;16"):
        turned = turned.point(lambda level: level / 256).convert("L")
    rgba = turned.convert("RGBA")
    opaque = Image.new("RGB", rgba.size, "white")
    opaque.paste(rgba, mask=rgba)
    return opaque


def _turned(image: Image.Image) -> Image.Image:
    """Pillow's own way writes the EXIF back, and fails on the odd tags of some cameras."""
    try:
        turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged EXIF says nothing of which way is up
        turn = None
    return image if turn is None else image.transpose(turn)


def file_ending(content: bytes) -> str:
    """By the first bytes, since the type that a server declares may be wrong."""
    endings = {b"\x89PNG": ".png", b"\xff\xd8": ".jpg", b"RIFF": ".webp", b"GIF8": ".gif"}
    return next((ending for magic, ending in endings.items() if content.startswith(magic)), ".img")


def encode_png(image: Image.Image) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, "PNG")
    return encoded.getvalue()


def _array_as_rgb(array: NDArray[Any]) -> NDArray[np.uint8]:
    given = array.shape
    if array.ndim == 2:
        array = array[:, :, None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4) or array.dtype.kind not in "buif":
        raise UnreadableImage(
            f"an image must be height × width × 3 numbers, not {given} of {array.dtype}"
        )
    _check_size(array.shape[1], array.shape[0], "the image")
    array = array.repeat(3, axis=2) if array.shape[2] == 1 else array[:, :, :3]
    if array.dtype != np.uint8:
        if np.isnan(array).any():
            raise UnreadableImage("the image has NaN pixels")
        array = np.clip(np.rint(array), 0, 255).astype(np.uint8)
    return array


def _check_size(width: int, height: int, name: str) -> None:
    if not width or not height:
        raise UnreadableImage(f"{name} has no pixels")
    if width * height > MAX_PIXELS:
        raise UnreadableImage(
            f"{name} is {width}×{height}, past the limit of {MAX_PIXELS:,} pixels"
        )
