"""What acceptability is judged by: measurements of the geometry and of the final pixels."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from realitybench.photo.rendering.camera import FAULTLESS, Capture, Developed
from realitybench.photo.rendering.scene.place import Array, degrees_between, unit
from realitybench.photo.rendering.scene.rays import first_hits
from realitybench.photo.rendering.scene.stage import Scene3D, Shot

PIXEL_CHECKS = ("sharpness", "contrast")
EDGE_WEIGHT = 3  # a long edge shows at a third of the contrast that print needs
LETTERS_IN_A_CELL = 3  # contrast is that of the worst stretch of print this long


def measure_framing(shot: Shot) -> dict[str, float]:
    """All that takes no ray and no pixel."""
    pose, area = shot.pose, shot.subject.area
    outline = area.grid() if shot.subject.outline is None else shot.subject.outline
    corners = pose.pixels(outline).reshape(-1, 2)
    to_lens = pose.position - area.place.origin
    room = min(corners.min(), (pose.size - corners).min()) / min(pose.size)
    return {
        "in_frame": max(float(room), -1.0),
        "distance": float(np.linalg.norm(to_lens)),
        "view_angle": degrees_between(to_lens, area.place.normal),
        "resolution": min(map(_resolution, _by_detail(shot))),
        **shot.measured,
    }


def measure_occlusion(scene: Scene3D, shot: Shot, capture: Capture = FAULTLESS) -> dict[str, float]:
    """The patch counts by itself, since a thin wire across a serial hides little of its label."""
    subject, eye = shot.subject, shot.pose.position
    parts = [
        subject.area.grid(11, 11),
        *(one.subject.patch.grid(21, 3) for one in _by_detail(shot)),
    ]
    points = np.vstack([part.reshape(-1, 3) for part in parts])
    towards = unit(eye - points)
    squareness = np.maximum(towards @ subject.area.place.normal, 0.3)[:, None]
    is_seen = first_hits(scene.things, eye, points + towards * subject.relief / squareness) >= 1
    is_seen &= ~capture.covers(shot.pose.pixels(points), shot.pose.size)
    by_part = np.split(is_seen, range(11 * 11, len(points), 21 * 3))
    return {"unoccluded": float(min(part.mean() for part in by_part))}


def measure_pixels(shot: Shot, photo: Developed) -> dict[str, float | None]:
    """Of the worst detail that is in the frame."""
    found = [one for part in _by_detail(shot) if (one := _measure_patch(part, photo))]
    return {check: min((one[check] for one in found), default=None) for check in PIXEL_CHECKS}


def _by_detail(shot: Shot) -> list[Shot]:
    subjects = (replace(shot.subject, **vars(other)) for other in shot.subject.others)
    return [shot, *(replace(shot, subject=subject) for subject in subjects)]


def _measure_patch(shot: Shot, photo: Developed) -> dict[str, float] | None:
    subject, pose = shot.subject, shot.pose
    corners = pose.pixels(subject.patch.grid())
    spans = np.linalg.norm([corners[0, 1] - corners[0, 0], corners[1, 0] - corners[0, 0]], axis=1)
    points = pose.pixels(subject.patch.grid(*np.clip(1.5 * spans, 8, 400).astype(int)))
    inside = np.asarray(((points >= 0) & (points <= pose.size)).all(axis=2))
    if inside.mean() < 0.25:
        return None
    where = points[..., ::-1].transpose(2, 0, 1) - 0.5
    levels = ndimage.map_coordinates(photo.grey, where, order=1, mode="nearest")
    letters = subject.patch.width / subject.detail if subject.printed else 0
    cells = np.array_split(np.arange(points.shape[1]), max(1, int(letters / LETTERS_IN_A_CELL)))
    ranges = [
        np.ptp(np.percentile(levels[:, cell][inside[:, cell]], [3, 97]))
        for cell in cells
        if inside[:, cell].sum() >= max(1, inside[:, cell].size / 4)
    ]
    # Print is told by its strokes. A bolt or a dent is told by finer edges than its own outline,
    # which a smear leaves standing.
    across, widest = (10, 5) if subject.printed else (20, 2)
    stroke = float(np.clip(_resolution(shot) / across, 0.7, widest))
    return {
        "sharpness": _sharpness(photo, where[:, inside], stroke),
        "contrast": float(min(*ranges, _edge_contrast(shot, photo))),
    }


def _edge_contrast(shot: Shot, photo: Developed) -> float:
    steps = []
    for edge in shot.subject.edges:
        where = shot.pose.pixels(edge.grid(12, 10)).T[::-1] - 0.5
        rows = ndimage.map_coordinates(photo.grey, where, order=1, mode="nearest").mean(axis=0)
        steps.append(EDGE_WEIGHT * abs(float(rows[:4].mean() - rows[-4:].mean())))
    return max(steps, default=1.0)


def _resolution(shot: Shot) -> float:
    """At the patch's worst corner, and for print in its most foreshortened direction."""
    subject, pose = shot.subject, shot.pose
    corners = subject.patch.grid().reshape(4, 1, 3)
    depths = pose.depths(corners)
    if depths.min() <= 0:
        return 0.0
    if not subject.printed:
        return float(subject.detail * pose.focal / depths.max())
    steps = subject.patch.place.axes.T[:2] * subject.detail / 2
    spans = pose.pixels(corners + steps) - pose.pixels(corners - steps)
    return float(np.linalg.svd(spans, compute_uv=False).min())


def _sharpness(photo: Developed, where: Array, stroke: float) -> float:
    """How much of the ideal image's edges the photo keeps, in the direction that fares worst.

    It is a regression on the ideal edges, so noise does not pass for detail.
    """
    first = np.maximum(where.min(axis=1).astype(int) - int(4 * stroke + 2), 0)
    crop = tuple(map(slice, first, where.max(axis=1).astype(int) + int(4 * stroke + 3)))
    turns = np.radians([0, 45, 90, 135])

    def edges(image: Array) -> Array:
        slopes = [ndimage.gaussian_filter(image[crop], stroke, order) for order in ((1, 0), (0, 1))]
        sampled = [ndimage.map_coordinates(s, where - first[:, None], order=1) for s in slopes]
        by_direction: Array = np.column_stack([np.sin(turns), np.cos(turns)]) @ np.array(sampled)
        return by_direction

    kept, ideal = edges(photo.grey), edges(photo.ideal)
    strength = (ideal * ideal).mean(axis=1)
    floor = 0.02 * strength.max() + 1e-12  # a direction with no edges has lost none
    return float(np.clip((((kept * ideal).mean(axis=1) + floor) / (strength + floor)).min(), 0, 2))
