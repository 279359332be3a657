"""An item's images as every service takes them: upright, opaque, small, and with no metadata."""

import base64
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from realitybench.core.io.images import encode_png, open_image, upright

MAX_BYTES = 3_750_000  # 5 MB as base64
MAX_SIDE = 8000
JPEG_QUALITY = 92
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
            kind, content, _ = _encoded(open_image(path), path)
            if content != path.read_bytes():
                path = Path(folder, f"{number}.{kind}")
                path.write_bytes(content)
            files.append(path)
        yield files


def clean_content(path: Path) -> bytes:
    return _encoded(open_image(path), path)[1]


def data_urls(paths: Sequence[Path]) -> tuple[list[str], dict[str, str]]:
    """The URLs, and the adjustments to record."""
    urls, resized = [], []
    for path in paths:
        image = open_image(path)
        kind, content, scale = _encoded(image, path)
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


def _encoded(image: Image.Image, path: Path) -> tuple[str, bytes, float]:
    scale = min(1.0, MAX_SIDE / max(image.size))
    fits = scale == 1 and path.stat().st_size <= MAX_BYTES
    if fits and _holds_only_pixels(image, content := path.read_bytes()):
        return str(image.format).lower(), content, scale
    full = upright(image)
    if image.format == "PNG" and scale == 1 and len(lossless := encode_png(full)) <= MAX_BYTES:
        return "png", lossless, scale
    while True:
        encoded = io.BytesIO()
        size = (max(1, round(full.width * scale)), max(1, round(full.height * scale)))
        full.resize(size, Image.Resampling.LANCZOS).save(encoded, "JPEG", quality=JPEG_QUALITY)
        if encoded.tell() <= MAX_BYTES:
            return "jpeg", encoded.getvalue(), scale
        scale *= 0.95 * (MAX_BYTES / encoded.tell()) ** 0.5
