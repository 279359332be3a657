"""A job's scene, built again from its recipe, and the shots that a crew can take of it."""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from realitybench.core.errors import InputError
from realitybench.photo.rendering.frames import FrameSpec, lens_of, shots_tried, stage_of
from realitybench.photo.rendering.scene.stage import Shot, Stage
from realitybench.photo.retakes.jobs import WHAT_WORKS

SHOTS = 1200
SITES_KEPT = 8  # in memory, for the episodes that are under way


class SceneChanged(InputError):
    def __init__(self, scene: FrameSpec) -> None:
        super().__init__(
            f"the scenes of {scene.environment} have changed since this set was rendered, so its "
            f"photos cannot be taken again. {WHAT_WORKS}"
        )


class Site:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._found: dict[tuple[float, ...], Shot] = {}

    @cached_property
    def shots(self) -> list[Shot]:
        """Only the environment knows where a person can stand, and what is true from there. So a
        crew moves between shots that it has drawn, and to no pose of our own making."""
        scene, attempt = self.stage.scene.drawn_from
        rng = scene.rng(f"pose {attempt}")  # as a set draws them, so that its own is among them
        return [self.stage.shoot(rng) for _ in range(SHOTS)]

    def shot_of_set(self, lens: tuple[float, ...]) -> Shot:
        if lens not in self._found:
            near = (s for s in shots_tried(self.stage) if np.allclose(lens_of(s), lens, 0, 1e-4))
            if not (shot := next(near, None)):
                raise SceneChanged(self.stage.scene.drawn_from[0])
            self._found[lens] = shot
        return self._found[lens]


@lru_cache(SITES_KEPT)
def site_of(scene: FrameSpec, attempt: int, is_cleared: bool, is_squared: bool) -> Site:
    variety = replace(scene.variety, is_cleared=is_cleared, is_squared=is_squared)
    return Site(stage_of(scene, attempt, variety))
