"""What the rasteriser adds to the traced light. That light is made up, so no Blender is needed."""

import numpy as np
import pytest
from PIL import Image

from realitybench.photo.rendering.packing import merged
from realitybench.photo.rendering.raster.geometry import flattened
from realitybench.photo.rendering.raster.shading import shade
from realitybench.photo.rendering.scene.light import Sky
from realitybench.photo.rendering.scene.material import Material
from realitybench.photo.rendering.scene.place import Rect, at
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.solids import sheet
from realitybench.photo.rendering.scene.stage import Scene3D

MATT = Material(specular=0)
GROUND = sheet(Rect(at(), 9, 9), MATT)
SUN = Sky(45, 0, 0, 1e9, 0)  # in the +x, so a shadow falls as far towards -x as its thing is high
NO_SUN = Sky(45, 0, 0, 1e9, 0, is_dusk=True)
FULL_SUN = SUN.sunlight[1] / np.pi * SUN.towards_sun[2]
ABOVE = Pose(at(z=1), (96, 48), 1000)  # a pixel is a millimetre of the ground


def green(things, sky, diffuse=0.0, pose=ABOVE):
    traced, light = pose.scaled(1 / 3), np.zeros((16, 32, 6), np.float32)
    light[..., :3] = np.asarray(diffuse)[..., None]
    triangles = flattened(merged(Scene3D(things, sky), pose), pose)
    return shade(triangles, pose, traced, light, sky)[0][..., 1]


def see_through(alpha):
    return MATT.but(picture=Image.new("RGBA", (2, 2), (0, 0, 0, round(255 * alpha))))


def test_a_shadow_thinner_than_the_traced_light_is_whole_and_sharp():
    wire = sheet(Rect(at(0.06, 0, 0.06), 0.002, 1), MATT)
    across = green(GROUND + wire, SUN).mean(axis=0) / FULL_SUN
    assert across[47:49].max() < 0.25
    assert np.delete(across, range(46, 50)) == pytest.approx(1, abs=0.01)
    assert (1 - across).sum() == pytest.approx(2, abs=0.3)


def test_a_far_thing_casts_an_edge_as_soft_as_the_sun_is_wide_and_without_grain():
    roof = sheet(Rect(at(3, 0, 2), 2, 9), MATT)
    lit = green(GROUND + roof, SUN)[2:-2] / FULL_SUN
    half_width = 1000 * 2 * np.radians(SUN.sun_width / 2) / SUN.towards_sun[2] ** 2
    x = np.clip((np.arange(96) - 47.5) / half_width, -1, 1)
    disc_in_sight = (np.arccos(x) - x * np.sqrt(1 - x * x)) / np.pi
    assert np.abs(lit - disc_in_sight).max() < 0.06


@pytest.mark.parametrize("distance", [0.05, 3000])
def test_a_surface_does_not_shade_itself(distance):
    pose = Pose(Pose.looking(np.array([0.3, -1, 0.2]) * distance, (0, 0, 0)).place, (96, 48), 1000)
    ground = sheet(Rect(at(), 9 * distance, 9 * distance), MATT)
    assert green(ground, SUN, pose=pose) == pytest.approx(FULL_SUN, rel=0.01)


@pytest.mark.parametrize("alphas", [(0.1,), (0.6,), (0.4, 0.5)])
def test_see_through_things_dim_the_sun_evenly(alphas):
    things = GROUND
    for height, alpha in enumerate(alphas, 2):
        things += sheet(Rect(at(height, 0, height), 1, 0.7), see_through(alpha))
    assert green(things, SUN) / FULL_SUN == pytest.approx(np.prod(1 - np.array(alphas)), abs=0.01)


@pytest.mark.parametrize("alpha", [0.1, 0.6])
def test_a_see_through_stain_is_even_and_not_dotted(alpha):
    stain = sheet(Rect(at(z=0.001), 1, 0.7), see_through(alpha))
    assert green(GROUND + stain, NO_SUN, 1) == pytest.approx(1 - alpha, abs=0.01)


def test_a_see_through_thing_behind_a_solid_one_does_not_show():
    stain = sheet(Rect(at(z=-0.01), 1, 0.7), see_through(0.5))
    assert green(stain + GROUND, NO_SUN, 1) == pytest.approx(1, abs=0.01)


def test_noise_is_smoothed_but_light_does_not_leak_onto_a_surface_behind():
    shelf = sheet(Rect(at(0.5, 0, 0.3), 1, 1), MATT)
    noise = np.random.default_rng(0).uniform(0, 2, (16, 32))
    seen = green(GROUND + shelf, NO_SUN, noise * np.repeat([0.05, 1], 16))
    assert seen[:, :48] == pytest.approx(0.05, rel=0.3)
    assert seen[:, 48:] == pytest.approx(1, rel=0.3)


def test_grain_as_fine_as_a_pixel_still_shows():
    gritty = sheet(Rect(at(z=0.0003), 9, 9), MATT.but(grain=0.6, grain_size=0.0007))
    assert green(gritty, NO_SUN, 1).std() > 0.06
