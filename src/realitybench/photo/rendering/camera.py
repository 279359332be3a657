"""The phone: from sharp, linear light to the JPEG that it would save."""

import io
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage, signal

from realitybench.photo.rendering.renderer import Render
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.sampling import chance, spread

APERTURE = 0.0028  # in metres: a 5 mm lens at f/1.8
NEAREST_FOCUS = 0.09
LENS_SOFTNESS = 0.5  # in pixels
MISSED_FOCUS, SHAKEN, SMUDGED, MISMETERED = 0.12, 0.14, 0.08, 0.1  # shares of photos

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

    @classmethod
    def sample(cls, rng: Rng) -> "Capture":
        missed, shaken = chance(rng, MISSED_FOCUS), chance(rng, SHAKEN)
        return cls(
            focus_error=spread(rng, 2.5, 12) * rng.choice([-1, 1])
            if missed
            else rng.normal(0, 0.25),
            shake=spread(rng, 0.006, 0.035) if shaken else spread(rng, 0.0003, 0.002),
            veil=rng.uniform(0.2, 0.7) if chance(rng, SMUDGED) else rng.uniform(0.002, 0.014),
            stops=rng.normal(0, 1.5 if chance(rng, MISMETERED) else 0.2),
            sharpening=rng.uniform(0.4, 0.9),
            quality=int(rng.integers(72, 88)),
            seed=int(rng.integers(2**32)),
        )


class Developed(NamedTuple):
    jpeg: bytes
    grey: Array  # the JPEG's pixels, from 0 to 1
    ideal: Array  # the same exposure with no blur or noise, to measure sharpness against


def develop(render: Render, focal: float, subject_depth: float, capture: Capture) -> Developed:
    rng = np.random.default_rng(capture.seed)
    light = np.minimum(render.light, 20)  # one stray sample of the sun would smear into a disc
    light = _softened(light, LENS_SOFTNESS)
    focus = 1 / max(subject_depth, NEAREST_FOCUS)
    # A lens cannot focus past infinity, so such an error goes the other way.
    focus += capture.focus_error if focus + capture.focus_error > 0 else abs(capture.focus_error)
    blur = APERTURE * focal * np.abs(1 / np.maximum(render.depth, 0.01) - np.float32(focus)) / 4
    blurred = _shaken(_defocused(light, blur), capture.shake * focal, rng)

    glow = _softened(light, 0.08 * focal) * 0.5 + 0.9 * light.mean(axis=(0, 1))
    sharp, blurred = (x + (glow - x) * np.float32(capture.veil) for x in (light, blurred))
    gain, amplification = _exposure(sharp, render.depth, capture.stops)
    exposed = blurred * gain
    # Photon and read noise, which grow as a dim scene is amplified.
    deviation = np.sqrt(amplification * (2.5e-5 * exposed + 3e-7))
    grain = rng.standard_normal((*exposed.shape[:2], 1), np.float32)
    exposed += deviation * (grain + 0.4 * rng.standard_normal(exposed.shape, np.float32))

    shown = _toned(exposed)
    luma = shown @ _LUMA
    shown += (capture.sharpening * (luma - ndimage.gaussian_filter(luma, 1.0)))[..., None]
    encoded = io.BytesIO()
    pixels = (np.clip(shown, 0, 1) * 255 + 0.5).astype(np.uint8)
    Image.fromarray(pixels).save(encoded, "JPEG", quality=capture.quality)
    with Image.open(encoded) as saved:
        grey = np.asarray(saved.convert("L")) / np.float32(255)
    return Developed(encoded.getvalue(), grey, _toned((sharp * gain) @ _LUMA))


def _defocused(light: Array, blur: Array) -> Array:
    """Each level of blur draws only on pixels as blurred, or a sharp subject would get a halo."""
    result = light.copy()
    for lower, level in pairwise(_BLURS):
        share = np.clip((blur - lower) / (level - lower), 0, 1)[..., None]
        if share.max() < 0.3:
            break
        weight = np.minimum(share * 4, 1) + 1e-4
        spread_out = _softened(np.dstack([light * weight, weight]), level)
        result += (spread_out[..., :3] / spread_out[..., 3:] - result) * share
    return result


def _softened(image: Array, deviation: float) -> Array:
    """A Gaussian blur. A wide one is done at a smaller size."""
    step = int(deviation / 1.5)
    if step < 2:
        blurred: Array = ndimage.gaussian_filter(image, deviation, axes=(0, 1), truncate=3)
        return blurred
    height, width = image.shape[:2]
    planes = []
    for plane in image.transpose(2, 0, 1):
        small = Image.fromarray(np.ascontiguousarray(plane, np.float32)).reduce(step)
        small = Image.fromarray(ndimage.gaussian_filter(np.asarray(small), deviation / step))
        whole = (0, 0, width / step, height / step)
        planes.append(np.asarray(small.resize((width, height), Image.Resampling.BILINEAR, whole)))
    return np.dstack(planes)


def _shaken(light: Array, length: float, rng: Rng) -> Array:
    """Smeared along a bent path, whose centre stays where the scene has things."""
    heading = rng.uniform(0, np.pi) + np.cumsum(rng.normal(0, 0.09, 64))
    if length < 1:
        return light
    path = np.cumsum([np.sin(heading), np.cos(heading)], axis=1) * length / len(heading)
    path -= path.mean(axis=1, keepdims=True)
    reach = int(np.abs(path).max()) + 1
    down, across = np.maximum(1 - np.abs(path[..., None] - np.arange(-reach, reach + 1)), 0)
    kernel = (down.T @ across / len(heading)).astype(np.float32)
    padded = np.pad(light, ((reach, reach), (reach, reach), (0, 0)), "reflect")
    smeared: Array = signal.fftconvolve(padded, kernel[..., None], "valid", axes=(0, 1))
    return np.maximum(smeared, 0)


def _exposure(light: Array, depth: Array, stops: float) -> tuple[Array, float]:
    """Each pixel's gain, and how much the sensor has to amplify."""
    height, width = light.shape[:2]
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    off_centre = (x * x + y * y).astype(np.float32)
    luma = light @ _LUMA + 1e-4
    metered = float(np.average(luma**0.2, weights=np.exp(-1.6 * off_centre))) ** 5
    # Phones lift shadows and hold back the sky.
    around = _softened(luma[..., None], 0.05 * max(height, width))
    local = np.clip((metered / around) ** 0.28, 0.55, 2.0)
    vignette = 1 - 0.07 * off_centre[..., None]
    mood = np.clip((metered / 0.09) ** 0.3, 0.85, 1.6)  # a bright scene is kept bright
    gain = local * vignette * mood * _MID_GREY / metered
    # A scene with no highlights, such as a label on a white panel, is lifted to have some.
    gain *= 2**stops * np.clip(0.75 / np.percentile((gain[..., 0] * luma)[::4, ::4], 97), 1, 2)
    gain = gain * _white_balance(light[::8, ::8][depth[::8, ::8] < 100])
    return gain.astype(np.float32), float(np.clip(0.15 / metered, 1, 40))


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
