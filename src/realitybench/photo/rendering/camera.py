"""The phone: from sharp, linear light to the JPEG that it would save."""

import io
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import signal

from realitybench.photo.rendering.overlays import Finger, Size, Stamp, drops
from realitybench.photo.rendering.raster.compiled import kernel
from realitybench.photo.rendering.renderer import Render
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.sampling import chance, spread
from realitybench.photo.rendering.scene.variety import Variety

APERTURE = 0.0028  # in metres: a 5 mm lens at f/1.8
NEAREST_FOCUS = 0.09
LENS_SOFTNESS = 0.5  # in pixels
MISSED_FOCUS, SHAKEN, SMUDGED, MISMETERED = 0.12, 0.14, 0.08, 0.1  # shares of photos
FINGERED, STAMPED, FORWARDED = 0.08, 0.25, 0.2  # and in the field
FIELD_BYTES = 116_000  # as an app shrinks what it uploads; 330 such photos are under 40 MB

_LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)
_BLURS = (0.0, 0.8, 1.6, 3.2, 6.4, 12.8)  # the deviations between which defocus is interpolated
_MID_GREY = 0.2


@dataclass(frozen=True)
class Capture:
    """The random faults of one exposure. The defaults give a faultless one."""

    focus_error: float = 0.0  # in dioptres, towards the lens
    shake: float = 0.0  # the length of the smear, as a share of the focal length
    veil: float = 0.0  # the share of light that a smudged lens scatters
    stops: float = 0.0  # by which the meter errs
    sharpening: float = 0.6
    quality: int = 82
    seed: int = 0
    finger: Finger | None = None
    stamp: Stamp | None = None
    drops: int = 0  # of rain, on the lens
    forwarded: float = 1.0  # the share of its width that a messenger has shrunk it to on the way
    most_bytes: int | None = None

    def covers(self, pixels: Array, size: Size) -> Array:
        """Whether a finger or a stamp hides each of these x and y."""
        covers = [one.cover(pixels, size) > 0.5 for one in (self.finger, self.stamp) if one]
        return np.asarray(np.any([np.zeros(len(pixels), bool), *covers], axis=0))

    @classmethod
    def careful(cls, rng: Rng, variety: Variety, is_raining: bool = False) -> "Capture":
        """Steady and well exposed, but with whatever else the field adds."""
        return cls(
            focus_error=rng.normal(0, 0.25),
            shake=spread(rng, 0.0003, 0.002),
            veil=rng.uniform(0.002, variety.between(0.014, 0.05)),
            stops=rng.normal(0, 0.2),
            sharpening=rng.uniform(0.4, 0.9),
            quality=int(rng.integers(72, 88)),
            seed=int(rng.integers(2**32)),
            finger=Finger.sample(rng) if variety.chance(rng, FINGERED) else None,
            stamp=Stamp.sample(rng) if variety.chance(rng, STAMPED) else None,
            drops=int(rng.integers(2, 8)) * is_raining,
            forwarded=rng.uniform(0.65, 0.85) if variety.chance(rng, FORWARDED) else 1.0,
            most_bytes=FIELD_BYTES if variety.mess == 1 else None,
        )

    @classmethod
    def sample(cls, rng: Rng, variety: Variety, is_raining: bool = False) -> "Capture":
        capture = cls.careful(rng, variety, is_raining)
        if chance(rng, MISSED_FOCUS):
            capture = replace(capture, focus_error=spread(rng, 2.5, 12) * rng.choice([-1, 1]))
        if chance(rng, SHAKEN):
            capture = replace(capture, shake=spread(rng, 0.006, 0.035))
        if chance(rng, SMUDGED):
            capture = replace(capture, veil=rng.uniform(0.2, 0.7))
        return replace(capture, stops=rng.normal(0, 1.5)) if chance(rng, MISMETERED) else capture


FAULTLESS = Capture()


class Developed(NamedTuple):
    jpeg: bytes
    grey: Array  # the JPEG's pixels, from 0 to 1
    ideal: Array  # the same exposure with no blur or noise, to measure sharpness against


def develop(render: Render, focal: float, subject_depth: float, capture: Capture) -> Developed:
    """From here on an image is colour × height × width, over which NumPy is much quicker."""
    rng, size = np.random.default_rng(capture.seed), render.depth.shape[::-1]
    # One stray sample of the sun would smear into a disc.
    light = np.minimum(render.light.transpose(2, 0, 1), 20, order="C", dtype=np.float32)
    light = _softened(light, LENS_SOFTNESS)
    focus = 1 / max(subject_depth, NEAREST_FOCUS)
    # A lens cannot focus past infinity, so such an error goes the other way.
    focus += capture.focus_error if focus + capture.focus_error > 0 else abs(capture.focus_error)
    blur = np.abs(1 / np.maximum(render.depth, 0.01) - np.float32(focus))
    blur *= np.float32(APERTURE * focal / 4)
    coarse = np.dstack(np.meshgrid(*(np.linspace(0, side, side // 8 + 2) for side in size)))
    if capture.drops:
        blur += _enlarged(drops(rng, capture.drops, coarse, size), size) * np.float32(focal / 130)
    blurred = _shaken(_defocused(light, blur), capture.shake * focal, rng)

    mean = light[:, ::4, ::4].mean(axis=(1, 2), keepdims=True)
    glow = (_softened(light, 0.08 * focal) * 0.5 + 0.9 * mean) * np.float32(capture.veil)
    sharp, blurred = (x * np.float32(1 - capture.veil) + glow for x in (light, blurred))
    gain, amplification = _exposure(sharp, render.depth, capture.stops)
    exposed = blurred * gain
    if capture.finger:
        skin = np.array(capture.finger.skin, np.float32)[:, None, None] * np.float32(0.5)
        exposed += (skin - exposed) * _enlarged(capture.finger.cover(coarse, size), size)
    # Photon and read noise, which grow as a dim scene is amplified.
    deviation = np.sqrt(amplification * (2.5e-5 * exposed + 3e-7))
    grain = rng.standard_normal(exposed.shape[1:], np.float32)
    exposed += deviation * (grain + 1.4 * (rng.random(exposed.shape, np.float32) - 0.5))

    shown = _toned(exposed)
    luma = _luma(shown)[None]
    shown += np.float32(capture.sharpening) * (luma - _softened(luma, 1.0))
    planes = (np.clip(shown, 0, 1) * 255 + 0.5).astype(np.uint8)
    jpeg = _saved(Image.merge("RGB", [Image.fromarray(plane) for plane in planes]), capture)
    with Image.open(io.BytesIO(jpeg)) as saved:
        grey = np.asarray(saved.convert("L")) / np.float32(255)
    return Developed(jpeg, grey, _toned(_luma(sharp * gain)))


def _saved(photo: Image.Image, capture: Capture) -> bytes:
    def encoded(image: Image.Image, quality: int) -> bytes:
        image.save(file := io.BytesIO(), "JPEG", quality=quality, optimize=True)
        return file.getvalue()

    if capture.stamp:
        capture.stamp.draw(photo)
    if capture.forwarded < 1:
        width, height = (round(side * capture.forwarded) for side in photo.size)
        with Image.open(io.BytesIO(encoded(photo.resize((width, height)), 50))) as sent:
            photo = sent.resize(photo.size)
    for quality in range(capture.quality, 0, -6):
        if len(jpeg := encoded(photo, quality)) <= (capture.most_bytes or len(jpeg)):
            break
    return jpeg


def _luma(image: Array) -> Array:
    luma: Array = _LUMA[0] * image[0] + _LUMA[1] * image[1] + _LUMA[2] * image[2]
    return luma


def _enlarged(plane: Array, size: Size) -> Array:
    small = Image.fromarray(plane.astype(np.float32))
    return np.asarray(small.resize(size, Image.Resampling.BILINEAR))


def _defocused(light: Array, blur: Array) -> Array:
    """Each level of blur draws only on pixels as blurred, or a sharp subject would get a halo."""
    result = light.copy()
    for lower, level in pairwise(_BLURS):
        share = np.clip((blur - lower) / (level - lower), 0, 1)
        if share.max() < 0.3:
            break
        weight = np.minimum(share * 4, 1)[None] + 1e-4
        result += (_softened(light * weight, level) / _softened(weight, level) - result) * share
    return result


def _softened(image: Array, deviation: float) -> Array:
    """A Gaussian blur. A wide one is done at a smaller size."""
    step = int(deviation / 1.5)
    if step < 2:
        reach = int(3 * deviation + 0.5)
        taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
        return _convolved(np.ascontiguousarray(image), (taps / taps.sum()).astype(np.float32))
    height, width = image.shape[1:]
    small = np.array([np.asarray(Image.fromarray(plane).reduce(step)) for plane in image])
    whole = (0, 0, width / step, height / step)
    planes = map(Image.fromarray, _softened(small, deviation / step))
    return np.array([p.resize((width, height), Image.Resampling.BILINEAR, whole) for p in planes])


@kernel
def _convolved(image: Array, taps: Array) -> Array:
    """Down and then across, a row at a time: several times as quick as SciPy's."""
    planes, height, width = image.shape
    reach, result = len(taps) // 2, np.zeros_like(image)
    line = np.empty(width + 2 * reach, np.float32)
    for plane in range(planes):
        for row in range(height):
            line[:] = 0
            middle, out = line[reach:], result[plane, row]
            for tap, weight in enumerate(taps):
                source = image[plane, min(max(row + tap - reach, 0), height - 1)]
                for column in range(width):
                    middle[column] += weight * source[column]
            line[:reach], line[reach + width :] = middle[0], middle[width - 1]
            for tap, weight in enumerate(taps):
                source = line[tap:]
                for column in range(width):
                    out[column] += weight * source[column]
    return result


def _shaken(light: Array, length: float, rng: Rng) -> Array:
    """Smeared along a bent path, whose centre stays where the scene has things."""
    heading = rng.uniform(0, np.pi) + np.cumsum(rng.normal(0, 0.09, 64))
    if length < 1.5:
        return light
    path = np.cumsum([np.sin(heading), np.cos(heading)], axis=1) * length / len(heading)
    path -= path.mean(axis=1, keepdims=True)
    reach = int(np.abs(path).max()) + 1
    down, across = np.maximum(1 - np.abs(path[..., None] - np.arange(-reach, reach + 1)), 0)
    smear = (down.T @ across / len(heading)).astype(np.float32)
    padded = np.pad(light, ((0, 0), (reach, reach), (reach, reach)), "reflect")
    smeared: Array = signal.fftconvolve(padded, smear[None], "valid", axes=(1, 2))
    return np.maximum(smeared, 0)


def _exposure(light: Array, depth: Array, stops: float) -> tuple[Array, float]:
    """Each pixel's gain, and how much the sensor has to amplify."""
    size, light, depth = depth.shape[::-1], light[:, ::4, ::4], depth[::4, ::4]
    height, width = depth.shape
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    off_centre = (x * x + y * y).astype(np.float32)
    luma = _luma(light) + 1e-4
    metered = float(np.average(luma**0.2, weights=np.exp(-1.6 * off_centre))) ** 5
    # Phones lift shadows and hold back the sky.
    around = _softened(luma[None], 0.05 * max(height, width))[0]
    local = np.clip((metered / around) ** 0.28, 0.55, 2.0)
    mood = np.clip((metered / 0.09) ** 0.3, 0.6, 1.6)  # a bright scene stays bright, and dusk dim
    gain = local * (1 - 0.07 * off_centre) * mood * _MID_GREY / metered
    # A scene with no highlights, such as a label on a white panel, is lifted to have some.
    gain *= 2**stops * np.clip(0.75 * min(mood, 1) / np.percentile(gain * luma, 97), 1, 2)
    balance = _white_balance(light[:, depth < 100].T).astype(np.float32)
    return _enlarged(gain, size) * balance[:, None, None], float(np.clip(0.15 / metered, 1, 40))


def _white_balance(nearby: Array) -> Array:
    """Takes out most of the blue of open shade, but leaves a warm scene warm."""
    red, _, blue = nearby.sum(axis=0) + 1e-4
    warming = np.clip((blue / red) ** 0.32, 0.96, 1.27)
    return np.array([warming, 1, 1 / warming])


def _toned(exposed: Array) -> Array:
    """A shoulder for the highlights, a gamma, and the slight S that makes a photo look crisp."""
    shown = (1 - np.exp(-1.25 * np.maximum(exposed, 0))) ** (1 / 2.2)
    toned: Array = shown + 0.45 * shown * (1 - shown) * (2 * shown - 1)
    return toned
