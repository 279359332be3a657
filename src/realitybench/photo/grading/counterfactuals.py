"""For each check, an acceptable shot changed in one way, so that this check alone must fail."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from realitybench.photo.environments.props.finishes import plastic
from realitybench.photo.rendering.camera import Capture
from realitybench.photo.rendering.measuring import measure_framing
from realitybench.photo.rendering.scene.place import Array, at, facing
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.solids import box
from realitybench.photo.rendering.scene.stage import Scene3D, Shot


class AlteredShot(NamedTuple):
    scene: Scene3D
    shot: Shot
    capture: Capture = Capture()


def counterfactuals(check: str, limit: float, scene: Scene3D, shot: Shot) -> Iterator[AlteredShot]:
    """Ways to break a check. The scene may be in the way of some, or they may break more."""
    pose, area = shot.pose, shot.subject.area
    centre, to_lens = area.place.origin, pose.position - area.place.origin
    distance = float(np.linalg.norm(to_lens))
    detail = measure_framing(shot)["resolution"]

    def posed(other: Pose) -> AlteredShot:
        return AlteredShot(scene, replace(shot, pose=other))

    def seen_from(position: Array, zoom: float) -> AlteredShot:
        place = facing(position, position - centre, pose.place.axes[:, 1])
        return posed(Pose(place, pose.size, pose.focal * zoom))

    if check == "in_frame":
        for way in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            pans = (pose.turned(*np.multiply(way, degrees)) for degrees in range(60))
            is_cut = (p for p in pans if measure_framing(posed(p).shot)[check] < limit - 0.03)
            yield posed(next(is_cut, pose))
    elif check == "unoccluded":  # a board before one side of the subject, at half the distance
        # The narrow one is for a subject with details on both sides, which it leaves in sight.
        for (width, out), side in product(((0.25, 0.4), (0.025, 0.5)), (-1, 1)):
            board = box(width * area.width, 0.6 * area.height, 0.001, plastic("#b08a52"))
            edge = area.place.points([side * out * area.width, 0, 0])
            place = replace(area.place, origin=(edge + pose.position) / 2)
            yield AlteredShot(replace(scene, things=scene.things + board.within(place)), shot)
    elif check == "distance":  # zoomed in, to keep the detail
        further = 1.25 * limit / distance
        yield seen_from(centre + to_lens * further, further)
    elif check == "view_angle":
        for around in range(0, 360, 45):
            slant = area.place @ at(rx=min(limit + 10, 85), rz=around)
            # From further off, the far side of a wide subject shrinks less.
            for further, zoom in ((1, 1), (1, 1.5), (1, 2), (2, 2), (2, 2.4)):
                yield seen_from(slant.points([0, 0, further * distance]), zoom)
    elif check == "resolution":
        yield posed(pose.scaled(0.75 * limit / detail))
    elif check == "sharpness":
        smears = (detail / pose.focal * length for length in (0.4, 0.7, 1, 1.5, 2.5))
        yield from (AlteredShot(scene, shot, Capture(shake=smear)) for smear in smears)
    elif check == "contrast":
        yield from (
            AlteredShot(scene, shot, Capture(veil=veil)) for veil in (0.85, 0.93, 0.96, 0.985)
        )
