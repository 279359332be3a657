"""Estimate the background from the image's border. The task's declared colour plays no part."""

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from realitybench.shapes.published.masks import scanning
from realitybench.shapes.published.masks.colours import Backdrop, describe_backdrop
from realitybench.shapes.published.masks.scanning import quantile

BORDER_MIN_PX = 4
BORDER_PARTS = 64  # the border is this fraction of the shorter side

# The noise is measured on the calm part of the border, so that objects there do not raise it.
CALM_QUANTILE = 0.80
NOISE_QUANTILE = 0.95
CONTRAST_OVER_NOISE = f32(4)
MIN_CONTRAST_RANGE = (f32(8), f32(24))


def estimate_backdrop(rgb: NDArray[np.uint8]) -> Backdrop:
    thick = max(BORDER_MIN_PX, min(rgb.shape[:2]) // BORDER_PARTS)
    strips = (rgb[:thick], rgb[-thick:], rgb[:, :thick], rgb[:, -thick:])
    border = np.concatenate(strips, axis=None)
    red, green, blue = map(f32, scanning.channel_medians(border))
    hue, saturation, value, camouflaged = describe_backdrop(red, green, blue)
    backdrop = Backdrop(
        red, green, blue, f32(hue), f32(saturation), f32(value), f32(0), camouflaged
    )

    contrasts = scanning.contrasts(border, backdrop)
    least, most = MIN_CONTRAST_RANGE
    quiet = np.count_nonzero(contrasts <= least - CONTRAST_OVER_NOISE)
    if quiet > CALM_QUANTILE * len(contrasts) + 1:  # all the calm part is, so no need to sort it
        return backdrop._replace(min_contrast=least)
    noise = quantile(contrasts[contrasts <= quantile(contrasts, CALM_QUANTILE)], NOISE_QUANTILE)
    return backdrop._replace(min_contrast=min(most, max(least, noise + CONTRAST_OVER_NOISE)))
