"""The compiled code against plain NumPy and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial import ConvexHull

from realitybench.shapes.pixels.outlines import paint
from realitybench.shapes.pixels.pieces import pieces
from realitybench.shapes.pixels.runs import greatest_depth
from realitybench.shapes.published.masks import colours, scanning
from realitybench.shapes.published.masks.border import estimate_backdrop
from realitybench.shapes.published.masks.picture import Picture
from realitybench.shapes.published.regions.piece import Piece

f32 = np.float32
RED = colours.CLASS_BIT["red"]
SEEDS = st.integers(0, 2**32)


def blobs(seed):
    """A random mask, and a picture of it in red that is read against white."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 70, 2)
    mask = ndimage.uniform_filter(rng.random(shape), rng.integers(1, 8)) > rng.uniform(0.4, 0.55)
    rgb = np.where(mask[:, :, None], np.uint8([255, 0, 0]), np.uint8(255))
    with pytest.MonkeyPatch.context() as patch:
        white = estimate_backdrop(np.full((9, 9, 3), 255, np.uint8))
        patch.setattr(
            "realitybench.shapes.published.masks.picture.estimate_backdrop", lambda _: white
        )
        return mask, Picture(rgb)


def painted(runs, mask):
    return paint(runs, 0, 0, mask.shape[1], mask.shape[0])


@given(SEEDS)
def test_morphology(seed):
    mask, picture = blobs(seed)
    opened = ndimage.binary_opening(mask, np.ones((3, 3)))
    assert np.array_equal(painted(picture.opened(RED), mask), opened)
    closed = ndimage.binary_closing(opened, np.ones((5, 5)))
    assert np.array_equal(painted(picture.closed(RED), mask), closed)


@given(SEEDS)
def test_pieces_and_their_features(seed):
    mask, picture = blobs(seed)
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    found = pieces(picture._raw(RED), 1)
    assert len(found) == count
    for label, runs in enumerate(found[:12], 1):
        piece, pixels = Piece(runs), labels == label
        assert np.array_equal(painted(runs, mask), pixels)
        y, x = np.nonzero(pixels)
        assert (piece.area, piece.box) == (len(x), (x.min(), y.min(), x.max(), y.max()))
        assert piece.centroid == (x.astype(f32).mean(), y.astype(f32).mean())
        assert piece.holes == ndimage.label(~np.pad(pixels, 1))[1] - 1
        spreads = [np.ptp(np.quantile(axis, [0.05, 0.95])) + 1 for axis in (x, y)]
        assert piece.extent == pytest.approx(np.sqrt(np.prod(spreads)), abs=1e-4)
        outline = np.argwhere(pixels & ~ndimage.binary_erosion(pixels))[:, ::-1]
        assert np.array_equal(piece.outline, outline)
        depth = ndimage.distance_transform_cdt(np.pad(pixels, 1), "chessboard").max() - 1
        assert greatest_depth(runs, piece.short_side // 2) == depth
        points = np.column_stack([x, y])
        if np.linalg.matrix_rank(points - points[0]) == 2:
            hull = ConvexHull(points)
            assert piece.corners == len(hull.vertices)
            assert piece.solidity == pytest.approx(min(1, len(x) / (hull.volume + len(x) ** 0.5)))
        else:
            assert piece.solidity == 0


def plain_hsv(rgb):
    r, g, b = rgb.T / f32(255)
    value = np.maximum(np.maximum(r, g), b)
    chroma = value - np.minimum(np.minimum(r, g), b)
    with np.errstate(invalid="ignore"):
        sector = np.select(
            [b == value, g == value],
            [(r - g) / chroma + 4, (b - r) / chroma + 2],
            ((g - b) / chroma) % 6,
        )
        saturation = np.where(value > 0, chroma / value, 0)
    return np.where(chroma > 1e-6, 60 * sector, 0), saturation, value, chroma


def plain_codes(rgb, estimate, threshold):
    """The masks of each pixel, written out from the published rules."""
    hue, saturation, value, chroma = plain_hsv(np.vstack([rgb, estimate]))
    contrast = np.linalg.norm(np.vstack([rgb, estimate]) - estimate, axis=1)
    foreground = (contrast > threshold) & (255 * chroma > 5) & (saturation > 0.03)
    tone = np.maximum(abs(saturation - saturation[-1]), abs(value - value[-1]))
    stands_out = (tone > 0.06) | (contrast > 24) | (saturation[-1] < 0.05)
    classes = np.searchsorted([15, 43, 75, 170, 195, 245, 290, 355], hue, "right") % 8
    classes[(classes == 0) & (saturation >= 0.08) & (saturation <= 0.35) & (value >= 0.65)] = 7
    classes[(hue >= 240) & (hue < 245) & ((saturation < 0.85) | (value < 0.85))] = 6
    codes = (1 << classes) * (stands_out | (classes != classes[-1])) | 1 << 16
    gaps = [abs((hue - a + 180) % 360 - 180) for a in (0, 30, 58, 105, 180, 220, 275, 330)]
    for index, gap in enumerate(gaps):
        near = (gap <= (70 if index == 3 else 55)) & stands_out
        if index == 4:
            near = (gap < gaps[3]) & (gap <= gaps[5])
            near &= stands_out | ~near[-1]
        codes |= near * (256 << index)
    return (codes * foreground)[:-1]


@pytest.mark.parametrize(
    ("background", "step"), [((255, 255, 255), 1), ((215, 245, 245), 7), ((235, 222, 195), 7)]
)
def test_every_8_bit_colour_gets_the_published_masks(background, step):
    backdrop = estimate_backdrop(np.full((9, 9, 3), background, np.uint8))
    for first in range(0, 2**24, 2**20):
        numbers = np.arange(first, first + 2**20, step, dtype="<u4")
        rgb = numbers.view(np.uint8).reshape(-1, 4)[:, :3]
        channels = rgb.flatten()
        channels.flags.writeable = False
        starts, codes, _ = scanning.scan(channels, backdrop)
        expected = plain_codes(rgb.astype(f32), f32(background), 8)
        assert np.array_equal(np.repeat(codes, np.diff(starts)), expected)


@given(SEEDS)
def test_the_background_estimate(seed):
    rng = np.random.default_rng(seed)
    rgb = rng.normal(128, rng.uniform(0, 12), (*rng.integers(1, 400, 2), 3)).astype(np.uint8)
    t = max(4, min(rgb.shape[:2]) // 64)
    strips = [rgb[:t], rgb[-t:], rgb[:, :t], rgb[:, -t:]]
    border = np.concatenate([strip.reshape(-1, 3) for strip in strips])
    estimate = np.median(border, axis=0)
    contrast = np.linalg.norm(border - estimate, axis=1)
    noise = np.quantile(contrast[contrast <= np.quantile(contrast, 0.8)], 0.95)
    backdrop = estimate_backdrop(rgb)
    assert backdrop[:3] == tuple(estimate)
    assert backdrop.min_contrast == pytest.approx(min(24, max(8, noise + 4)), abs=1e-3)
