"""An item's images as every service takes them: upright, opaque, small, and with no metadata."""

import base64
import io
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from realitybench.core.io.images import check_header, encode_png, open_image, upright

MAX_BYTES = 3_750_000  # 5 MB as base64
MAX_SIDE = 8000
MAX_AREA = 30_000_000  # pixels; OpenAI refuses over 30,000 patches of 32 by 32
JPEG_QUALITY = 92
DECODERS = 3  # each takes 150 MB for a photo of 12 MP
LARGE_PIXELS = 25_000_000  # past this, one photo is prepared at a time
_HARMLESS = {
    "jfif",
    "jfif_version",
    "jfif_unit",
    "jfif_density",
    "dpi",
    "progressive",
    "progression",
}


@contextmanager
def clean_files(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """The images as files, for a model that takes paths. Those that had to change are temporary."""
    with TemporaryDirectory() as folder:
        files = []
        for number, path in enumerate(paths):
            kind, content, _ = _prepared(path)
            if content != path.read_bytes():
                path = Path(folder, f"{number}.{kind}")
                path.write_bytes(content)
            files.append(path)
        yield files


def clean_content(path: Path) -> bytes:
    return _prepared(path)[1]


def data_urls(paths: Sequence[Path]) -> tuple[list[str], dict[str, str]]:
    """The URLs, and the adjustments to record."""
    urls, resized = [], []
    for path in paths:
        kind, content, scale = _prepared(path)
        urls.append(f"data:image/{kind};base64,{base64.b64encode(content).decode()}")
        if scale < 1:
            resized.append(f"{path.name} scaled by {scale:.2f}")
    return urls, {"image size": "; ".join(resized)} if resized else {}


def _holds_only_pixels(image: Image.Image, content: bytes) -> bool:
    """Phones also put a place into segments of their own, and into a video after the picture."""
    if image.mode != "RGB" or not image.info.keys() <= _HARMLESS:
        return False
    if image.format == "JPEG":
        segments = {name for name, _ in getattr(image, "applist", [])}
        return segments <= {"APP0"} and content.find(b"\xff\xd9") == len(content) - 2
    is_whole = content.find(b"IEND") == len(content) - 8
    return image.format == "PNG" and is_whole and not getattr(image, "private_chunks", None)


def _prepared(path: Path) -> tuple[str, bytes, float]:
    """The kind of file, its content, and its scale against the stored picture."""
    width, height = check_header(path)
    decoders = _decoders(1 if width * height > LARGE_PIXELS else DECODERS, os.getpid())
    return decoders.submit(_encoded, path, max(width, height)).result()


@cache
def _decoders(count: int, process: int) -> ThreadPoolExecutor:
    """Threads and not a semaphore, because the allocator keeps for each thread what it has freed.

    A forked process has none of its parent's threads, and so gets its own.
    """
    return ThreadPoolExecutor(count, "photo decoder")


def _encoded(path: Path, stored_side: int) -> tuple[str, bytes, float]:
    image = open_image(path, MAX_SIDE)
    kind, read_at = image.format, max(image.size) / stored_side
    scale = min(1.0, MAX_SIDE / max(image.size), (MAX_AREA / (image.width * image.height)) ** 0.5)
    fits = scale == read_at == 1 and path.stat().st_size <= MAX_BYTES
    if fits and _holds_only_pixels(image, content := path.read_bytes()):
        return str(kind).lower(), content, scale
    image = upright(image)
    if kind == "PNG" and scale == 1 and len(lossless := encode_png(image)) <= MAX_BYTES:
        return "png", lossless, scale
    while True:
        encoded = io.BytesIO()
        size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
        image.resize(size, Image.Resampling.LANCZOS).save(encoded, "JPEG", quality=JPEG_QUALITY)
        if encoded.tell() <= MAX_BYTES:
            return "jpeg", encoded.getvalue(), scale * read_at
        scale *= 0.95 * (MAX_BYTES / encoded.tell()) ** 0.5
