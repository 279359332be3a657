"""What an environment hands over: a scene, and shots of it with their truth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from realitybench.photo.rendering.scene.light import Lamp, Sky
from realitybench.photo.rendering.scene.mesh import Prop
from realitybench.photo.rendering.scene.place import Array, Rect, Rng
from realitybench.photo.rendering.scene.pose import Pose


@dataclass(frozen=True)
class Scene3D:
    things: Prop
    sky: Sky
    lamps: tuple[Lamp, ...] = ()
    has_flash: bool = False  # the phone's own, which goes where the phone does
    drawn_from: tuple[Any, ...] = ()  # the arguments of `stage_of` that give it again


@dataclass(frozen=True)
class Detail:
    """More that a key asks about. Its fields mean what they do on a `Subject`."""

    patch: Rect
    detail: float
    printed: bool = True


@dataclass(frozen=True)
class Subject:
    """What the photo must show."""

    area: Rect  # must be in the frame, near, square on and not hidden
    patch: Rect  # holds the finest detail; its resolution, sharpness and contrast count
    detail: float  # the size of that detail, such as the height of a capital letter
    printed: bool = True  # print is foreshortened, and needs contrast all along its line
    relief: float = 0.003  # what stands no further than this before the area is part of it
    edges: tuple[Rect, ...] = ()  # in one of these, the upper half must stand out from the lower
    outline: Array | None = field(
        default=None, compare=False
    )  # n × 3; in the frame in place of `area`
    others: tuple[Detail, ...] = ()  # each is measured as `patch` is, and the worst counts


@dataclass(frozen=True)
class Shot:
    pose: Pose
    subject: Subject
    truth: Mapping[str, Any]  # by answer key
    measured: Mapping[str, float] = field(default_factory=dict)  # checks only the scene knows
    documented: bool = True  # False if the photo cannot answer the documentation question


@dataclass(frozen=True)
class Stage:
    """The work is settled before any shot is drawn, so faults and photo quality are independent."""

    scene: Scene3D
    shoot: Callable[[Rng], Shot]  # must be cheap: positive frames try hundreds
