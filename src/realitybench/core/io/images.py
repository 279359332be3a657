"""Read images as they are stored or as a viewer shows them. Refuse the broken and the huge."""

import io
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageChops, ImageCms, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from realitybench.core.errors import InputError
from realitybench.core.io.photos import decode_heic, decode_jpeg

MAX_PIXELS = 8192 * 8192
MAX_PHOTO_PIXELS = 4 * MAX_PIXELS  # a JPEG or HEIC past MAX_PIXELS is read at half its sides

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
_CHANNELS = (1, 3, 4)
_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")

ImageFile = str | os.PathLike[str] | bytes
ImageLike = ImageFile | Image.Image | NDArray[Any]


class UnreadableImage(InputError):
    """The file is missing, broken, no image, or past the pixel limit."""


def open_image(source: ImageFile, side: int | None = None) -> Image.Image:
    """Decode a file in full. Its size is checked from the header, before any pixel is read.

    `side` is the longer side that the caller needs. A JPEG may then be read smaller, down to it.
    """
    return _read(source, "pixels", side)


def check_image(source: ImageFile) -> None:
    """Raises UnreadableImage for a damaged file. A PNG's checksums tell that without decoding."""
    _read(source, "checksums", side=1)


def check_header(source: ImageFile) -> tuple[int, int]:
    """Its size. Raises UnreadableImage for what is no image or too large; damage may pass."""
    return _read(source, "header").size


def _read(
    source: ImageFile, depth: Literal["header", "checksums", "pixels"], side: int | None = None
) -> Image.Image:
    name = "the image" if isinstance(source, bytes) else os.fspath(source)
    try:
        # Given a path, Pillow maps a grey TIFF into memory, and scrambles one that is turned.
        file = io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb")  # noqa: SIM115
        with file, _opened(file) as image:
            size, is_photo = image.size, image.format in ("JPEG", "HEIF")
            _check_size(*size, name, MAX_PHOTO_PIXELS if is_photo else MAX_PIXELS)
            if depth == "header":
                return image
            if is_photo:
                least = 2 if size[0] * size[1] > MAX_PIXELS else 1
                factor = max(least, max(size) // side if side else 1)
                decode = decode_jpeg if image.format == "JPEG" else decode_heic
                return decode(image, file, factor)
            if depth == "checksums" and image.format == "PNG":
                image.verify()
            else:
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


def _opened(file: BinaryIO) -> Image.Image:
    """Photos go round `Image.open`, whose limit on pixels is the whole program's to set."""
    is_jpeg = file.read(3) == b"\xff\xd8\xff"
    file.seek(0)
    if is_jpeg:  # where a file holds several, or a video too, this is the main picture
        return JpegImageFile(file)
    try:
        return Image.open(file, formats=FORMATS)
    except UnidentifiedImageError:
        from pillow_heif import HeifImageFile, is_supported

        file.seek(0)
        if not is_supported(file):
            raise
        return HeifImageFile(file)  # type: ignore[no-untyped-call]


def as_rgb(image: ImageLike) -> NDArray[np.uint8]:
    """An H×W×3 array, as Pillow converts: alpha is dropped, and EXIF and profiles are ignored."""
    if isinstance(image, str | os.PathLike | bytes):
        image = open_image(image)
    if not isinstance(image, Image.Image):
        array = _checked(np.asarray(image))
        return _rounded(array.repeat(3, axis=2) if array.shape[2] == 1 else array[:, :, :3])
    _check_size(*image.size, "the image")
    if image.mode == "P":
        image = image.convert("RGBA")  # straight to RGB, a palette with alpha draws a warning
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def as_shown(image: ImageLike) -> NDArray[np.uint8]:
    """An H×W×3 array of what `upright` gives, from a file, a Pillow image, an array or a tensor."""
    if isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.shape[2:] == (3,):
        return _checked(image)
    image = _as_image(image)
    is_plain = image.mode == "RGB" and not image.info.keys() & {"icc_profile", "transparency"}
    return np.asarray(image if is_plain and _orientation(image) == 1 else upright(image))


def upright(image: Image.Image) -> Image.Image:
    """The picture as a viewer shows it: turned by its EXIF, in 8-bit sRGB, and on white.

    It has no metadata left, on whose meaning servers and libraries would disagree.
    """
    orientation, profile = _orientation(image), image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _grey_in_8_bits(image)
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    shown = _in_srgb(image, profile)
    if alpha and alpha.getextrema() != (255, 255):
        shown.paste("white", mask=ImageChops.invert(alpha))
    shown.info = {}
    return shown if orientation == 1 else shown.transpose(_TURNS[orientation])


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """A new image, made with few copies, since each one of a phone's picture takes 50 MB."""
    if image.mode not in ("RGB", "RGBA", "CMYK", "L"):
        image = image.convert("L" if image.mode == "LA" else "RGBA")
    if profile:
        with suppress(ImageCms.PyCMSError):  # viewers pass over a profile that is damaged
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")  # type: ignore[return-value]
    return image.convert("RGB")


def as_png(image: ImageLike) -> bytes:
    """A file that shows the same picture. It keeps alpha, depth, profile and orientation."""
    image = _as_image(image)
    if image.mode not in _PNG_MODES:
        image = upright(image)
    exif = Image.Exif()
    if (orientation := _orientation(image)) != 1:
        exif[ExifTags.Base.Orientation] = orientation
    return encode_png(image, exif=exif)


def in_8_bits(array: NDArray[Any]) -> NDArray[np.uint8]:
    """White is 1, 255, 65535 or the type's largest number: the first that the values fit.

    They fit up to twice that, since a decoder's output overshoots where it is not clamped.
    """
    if array.dtype == np.uint8:
        return array
    whites = (1, 255) if array.dtype.kind in "bf" else (255, 65535, np.iinfo(array.dtype).max)
    peak = float(array.max(initial=0, where=np.isfinite(array)))
    white = next((white for white in whites if peak <= 2 * white), whites[-1])
    return _rounded(array * (255 / white))


def channels_last(array: NDArray[Any]) -> NDArray[Any]:
    """One image, from Torch's C×H×W or from a batch of one."""
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.ndim == 3 and array.shape[0] in _CHANNELS and array.shape[2] not in _CHANNELS:
        return np.stack(list(array), axis=-1)
    return array


def _as_image(image: Any) -> Image.Image:
    if isinstance(image, str | os.PathLike | bytes):
        return open_image(image)
    if isinstance(image, Image.Image):
        _check_size(*image.size, "the image")
        return image
    if hasattr(image, "detach"):  # a Torch tensor, on any device. NumPy has no bfloat16.
        image = (image.float() if image.is_floating_point() else image).detach().cpu().numpy()
    array = in_8_bits(_checked(channels_last(np.asarray(image))))
    return Image.fromarray(array[:, :, 0] if array.shape[2] == 1 else array)


def _grey_in_8_bits(image: Image.Image) -> Image.Image:
    levels = np.asarray(image)
    grey = _rounded(levels / 257) if image.mode.startswith("I;16") else in_8_bits(levels)
    return Image.fromarray(np.where(levels == image.info.get("transparency", np.nan), 255, grey))


def _orientation(image: Image.Image) -> int:
    """Pillow's own way to turn writes the EXIF back, and fails on the odd tags of some cameras."""
    image.load()  # which turns a TIFF
    with suppress(Exception):  # damaged EXIF says nothing of which way is up
        if (orientation := image.getexif().get(ExifTags.Base.Orientation, 1)) in _TURNS:
            return int(orientation)
    return 1


def file_ending(content: bytes) -> str:
    """By the first bytes, since the type that a server declares may be wrong."""
    endings = {b"\x89PNG": ".png", b"\xff\xd8": ".jpg", b"RIFF": ".webp", b"GIF8": ".gif"}
    return next((ending for magic, ending in endings.items() if content.startswith(magic)), ".img")


def encode_png(image: Image.Image, **options: Any) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, "PNG", **options)
    return encoded.getvalue()


def _checked(array: NDArray[Any]) -> NDArray[Any]:
    """As H×W×C."""
    given = array.shape
    if array.ndim == 2:
        array = array[:, :, None]
    if array.ndim != 3 or array.shape[2] not in _CHANNELS or array.dtype.kind not in "buif":
        raise UnreadableImage(
            f"an image must be height × width × 3 numbers, not {given} of {array.dtype}"
        )
    _check_size(array.shape[1], array.shape[0], "the image")
    return array


def _rounded(array: NDArray[Any]) -> NDArray[np.uint8]:
    if array.dtype != np.uint8:
        if np.isnan(array).any():
            raise UnreadableImage("the image has NaN pixels")
        array = np.clip(np.rint(array), 0, 255).astype(np.uint8)
    return array


def _check_size(width: int, height: int, name: str, most: int = MAX_PIXELS) -> None:
    if not width or not height:
        raise UnreadableImage(f"{name} has no pixels")
    if width * height > most:
        raise UnreadableImage(f"{name} is {width}×{height}, past the limit of {most:,} pixels")
