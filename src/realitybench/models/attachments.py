"""An item's images as every service takes them: upright, opaque, small, and with no metadata."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps

from realitybench.core.images import encode_png, open_image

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


def upright(image: Image.Image) -> Image.Image:
    """Servers disagree on whether EXIF rotation applies, and on what lies behind transparency."""
    turned = ImageOps.exif_transpose(image)
    if turned.mode.startswith("I;16"):
        turned = turned.point(lambda level: level / 256).convert("L")
    rgba = turned.convert("RGBA")
    opaque = Image.new("RGB", rgba.size, "white")
    opaque.paste(rgba, mask=rgba)
    return opaque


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


def _encoded(image: Image.Image, path: Path) -> tuple[str, bytes, float]:
    scale = min(1.0, MAX_SIDE / max(image.size))
    plain = (
        image.format in ("PNG", "JPEG") and image.mode == "RGB" and image.info.keys() <= _HARMLESS
    )
    if plain and scale == 1 and path.stat().st_size <= MAX_BYTES:
        return str(image.format).lower(), path.read_bytes(), scale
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
