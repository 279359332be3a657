"""Photos that reach the office on their side or upside down."""

from dataclasses import replace

from realitybench.photo.rendering.scene.place import Rng
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.variety import Variety


def stored_turn(rng: Rng, variety: Variety, share: float) -> int:
    """In degrees. An upload that drops the phone's orientation tag leaves the photo so turned."""
    turn = pick(rng, (90, -90, 180), (1, 1, 5))
    return turn if variety.chance(rng, share) else 0


def as_stored(pose: Pose, turn: int) -> Pose:
    width, height = pose.size
    return replace(pose.turned(roll=turn), size=(height, width) if turn % 180 else pose.size)
