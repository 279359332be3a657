import io
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from realitybench.core.io import images
from realitybench.core.io.images import UnreadableImage, check_image, open_image
from realitybench.models import attachments
from realitybench.models.attachments import clean_content, data_urls

NOISE = Image.frombytes("RGB", (320, 96), random.Random(0).randbytes(320 * 96 * 3))
VIDEO = b"\0\0\0\x18ftypmp42" + random.Random(1).randbytes(20_000) + b"SEFT"
KINDS = [{}, {"progressive": True}, {"restart_marker_rows": 1}]


def jpeg(image=NOISE, kind="JPEG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("options", KINDS)
@pytest.mark.parametrize("trailer", [b"", VIDEO], ids=["bare", "video"])
def test_a_jpeg_needs_no_end_marker(options, trailer):
    whole = jpeg(**options)
    assert np.array_equal(open_image(whole[:-2] + trailer), open_image(whole))


@pytest.mark.parametrize("options", KINDS)
def test_a_jpeg_that_lacks_pixels_is_refused(options):
    whole = jpeg(**options)
    at_restart = [whole.index(b"\xff\xd2")] if "restart_marker_rows" in options else []
    for length in [*range(len(whole) // 10, len(whole) - 300, len(whole) // 10), *at_restart]:
        with pytest.raises(UnreadableImage):
            check_image(whole[:length])


def test_only_the_main_picture_is_sent(tmp_path):
    red = Image.new("RGB", (64, 48), "red")
    for content in (jpeg(red) + VIDEO, jpeg(red, "MPO", save_all=True, append_images=[NOISE])):
        (path := tmp_path / "a.jpg").write_bytes(content)
        sent = clean_content(path)
        assert (sent.count(b"\xff\xd8"), sent[-2:]) == (1, b"\xff\xd9")
        assert np.allclose(open_image(sent), red, atol=2)


def test_a_photo_of_200_mp_is_read_at_half_its_sides(tmp_path):
    content = bytearray(jpeg(Image.new("L", (16, 16), 128)))
    place = content.index(b"\xff\xc0") + 5  # the decoder fills in the rest with the same grey
    content[place : place + 4] = (12240).to_bytes(2) + (16320).to_bytes(2)
    assert open_image(bytes(content)).size == (8160, 6120)
    assert open_image(bytes(content), side=1024).size == (2040, 1530)
    content[place : place + 4] = (30000).to_bytes(2) * 2
    with pytest.raises(UnreadableImage, match="past the limit of 268,435,456 pixels"):
        open_image(bytes(content))


@pytest.mark.parametrize("kind", ["jpg", "heic"])
def test_a_large_photo_is_sent_upright_and_its_scale_is_recorded(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(images, "MAX_PIXELS", 100_000)
    shown = Image.new("RGB", (400, 600), "white")
    shown.paste("red", (0, 0, 200, 400))
    (exif := Image.Exif())[0x0112] = 6
    stored, path = shown.transpose(Image.Transpose.ROTATE_90), tmp_path / f"a.{kind}"
    if kind == "heic":
        pillow_heif.from_pillow(stored).save(path, exif=exif.tobytes())
    else:
        stored.save(path, exif=exif)
    difference = np.asarray(open_image(clean_content(path)), int) - np.asarray(shown.reduce(2))
    assert np.abs(difference).mean() < 3
    assert data_urls([path])[1] == {"image size": f"a.{kind} scaled by 0.50"}


def test_few_threads_decode_however_many_ask(tmp_path, monkeypatch):
    NOISE.save(path := tmp_path / "a.jpg")
    decoders = set()

    def noting(*arguments):
        decoders.add(threading.get_ident())
        return open_image(*arguments)

    monkeypatch.setattr(attachments, "open_image", noting)
    with ThreadPoolExecutor(16) as askers:
        assert set(askers.map(clean_content, [path] * 64)) == {path.read_bytes()}
    assert 0 < len(decoders) <= attachments.DECODERS
