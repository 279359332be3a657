"""Decode JPEG and HEIC as phones write them: very large, or without their end marker."""

import io
import re
import threading
from typing import BinaryIO

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

_MARKER = re.compile(rb"\xff([^\x00\xff\xd0-\xd7])")  # the others are part of a scan's data
_END, _SCAN, _RESTARTS = b"\xff\xd9", b"\xda", b"\xff\xdd\x00\x04"
_BETWEEN_SCANS = b"\xc4\xda\xdb\xdd"
_STRIP = 128  # rows of the result
_ONE_HEIC = threading.Lock()  # its decoder holds the whole picture, and uses several cores


def decode_jpeg(image: Image.Image, file: BinaryIO, factor: int) -> Image.Image:
    """With sides that are up to `factor` times shorter."""
    try:
        return _loaded(image, factor)
    except OSError:
        file.seek(0)
        is_progressive = "progressive" in image.info
        content = _up_to_last_scan(file.read(), is_progressive)
        # Later scans hold only fine detail, which does not show at an eighth of the size.
        if not _has_every_pixel(content, 2 if is_progressive else 8):
            raise
        return _loaded(JpegImageFile(io.BytesIO(content + _END)), factor)


def decode_heic(image: Image.Image, file: BinaryIO, factor: int) -> Image.Image:
    """With sides that are `factor` times shorter."""
    from pillow_heif import open_heif

    with _ONE_HEIC:
        if factor == 1:
            image.load()
            return image
        file.seek(0)
        pixels = np.asarray(open_heif(file))
        height, width = (-(-side // factor) for side in pixels.shape[:2])
        reduced = Image.new(image.mode, (width, height))
        for top in range(0, height, _STRIP):  # a whole copy of 200 MP would take 800 MB
            strip = Image.fromarray(pixels[top * factor : (top + _STRIP) * factor])
            reduced.paste(strip.reduce(factor), (0, top))
    reduced.info = dict(image.info)
    return reduced


def _loaded(image: Image.Image, factor: int) -> Image.Image:
    if factor > 1:
        image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    image.load()
    return image


def _up_to_last_scan(content: bytes, is_progressive: bool) -> bytes:
    """Without the video or the maker's own data that may follow it."""
    place, in_scan = 2, False
    while marker := _MARKER.search(content, place):
        if in_scan and not (is_progressive and marker[1] in _BETWEEN_SCANS):
            return content[: marker.start()]
        in_scan |= marker[1] == _SCAN
        place = marker.end() + int.from_bytes(content[marker.end() : marker.end() + 2])
    return content


def _has_every_pixel(content: bytes, factor: int) -> bool:
    """If the file is cut short, what is put after it changes the picture."""
    first, second = (
        np.asarray(_loaded(JpegImageFile(io.BytesIO(content + filler * 64 + _END)), factor))
        for filler in (b"\x00", b"\xa5\x5a\xc3")
    )
    # At a restart marker's place the decoder skips the filler, and paints the rest grey.
    is_grey = _RESTARTS in content and (first[-1, -1] == 128).all()
    return np.array_equal(first, second) and not is_grey
