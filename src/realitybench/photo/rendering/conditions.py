"""The hour and the weather, which any scene can have: dusk, flash, rain and backlight."""

from dataclasses import replace

import numpy as np

from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rng
from realitybench.photo.rendering.scene.sampling import chance, pick
from realitybench.photo.rendering.scene.stage import Scene3D, Stage
from realitybench.photo.rendering.scene.variety import Variety

DAY, DUSK, RAIN, BACKLIGHT = "day", "dusk", "rain", "backlight"
SHARES = {DUSK: 0.14, RAIN: 0.1, BACKLIGHT: 0.12}  # of outdoor scenes, in the field
FLASH_SHARE = 0.55  # of those at dusk
DUSK_LAMPS = 0.06  # of a lamp that stands for daylight


def in_conditions(stage: Stage, rng: Rng, variety: Variety) -> Stage:
    shares = [variety.mess * share for share in SHARES.values()]
    condition = pick(rng, [*SHARES, DAY], [*shares, 1 - sum(shares)])
    front = stage.shoot(rng).subject.area.place.normal
    return replace(stage, scene=under(condition, stage.scene, front, rng))


def under(condition: str, scene: Scene3D, front: Array, rng: Rng) -> Scene3D:
    """`front` is the way that the subject faces. A room with its own lamps stays as it is."""
    sky = scene.sky
    if condition == DAY or not all(lamp.is_daylight for lamp in scene.lamps):
        return scene
    if condition == BACKLIGHT:
        behind = np.degrees(np.arctan2(-front[1], -front[0])) + rng.uniform(-25, 25)
        low = replace(sky, azimuth=behind, elevation=rng.uniform(12, 26), cloud=min(sky.cloud, 0.3))
        return replace(scene, sky=low)
    if condition == DUSK:
        lamps = tuple(replace(lamp, watts=lamp.watts * DUSK_LAMPS) for lamp in scene.lamps)
        dusk = replace(sky, elevation=2, is_dusk=True)
        return replace(scene, sky=dusk, lamps=lamps, has_flash=chance(rng, FLASH_SHARE))
    wet = {
        dry: dry.but(colour=tuple(0.78 * c for c in dry.colour), roughness=0.5 * dry.roughness)
        for dry in {mesh.material for mesh in scene.things.meshes}
    }
    things = Prop(tuple(replace(mesh, material=wet[mesh.material]) for mesh in scene.things.meshes))
    grey = replace(sky, cloud=1.0, visibility=rng.uniform(3000, 5000), is_raining=True)
    return replace(scene, things=things, sky=grey)
