"""A whole car, from parts that are built once for each style."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from realitybench.photo.environments.props.car import faces, fittings, panels
from realitybench.photo.environments.props.car.finishes import ALLOY, CLADDING, PAINT
from realitybench.photo.environments.props.car.form import CarShape
from realitybench.photo.environments.props.car.styles import BODIES, STYLES, VAN, Style
from realitybench.photo.environments.props.car.wheels import running_gear, spokes
from realitybench.photo.rendering.scene.material import Material, colour
from realitybench.photo.rendering.scene.mesh import Mesh, Prop
from realitybench.photo.rendering.scene.place import Array, Place, Rng, facing
from realitybench.photo.rendering.scene.sampling import pick
from realitybench.photo.rendering.scene.solids import box
from realitybench.photo.rendering.scene.variety import Variety

# With how metallic each is.
PAINTS = (
    ("#e4e4e0", 0.0),
    ("#b4b7bb", 0.6),
    ("#6a6e73", 0.6),
    ("#1a1b1e", 0.3),
    ("#951419", 0.35),
    ("#1f4788", 0.5),
    ("#1d2c4a", 0.45),
    ("#b0a184", 0.55),
    ("#2f5243", 0.45),
    ("#7494ad", 0.55),
    ("#5a1a22", 0.45),
)
_SPOKES = (5, 6, 10)  # by design
_DUST = np.array(colour("#7d7262"))


@dataclass(frozen=True)
class Car:
    style: Style
    design: int
    paint: tuple[str, float]
    grime: float
    spokes: tuple[int, int] | None = None  # of a front and a rear wheel, if not the design's own

    @classmethod
    def sample(cls, rng: Rng, variety: Variety) -> "Car":
        kind = pick(rng, STYLES)
        paint = pick(rng, PAINTS, [6 if kind is VAN else 2, 2] + [1] * (len(PAINTS) - 2))
        grime = rng.uniform(0.1, variety.between(0.3, 1)) ** 2
        return cls(variety.pick(rng, BODIES[kind]), int(rng.integers(faces.DESIGNS)), paint, grime)

    @property
    def form(self) -> CarShape:
        return _form(self.style)

    @property
    def is_pale(self) -> bool:
        return bool(np.dot(colour(self.paint[0]), (0.2, 0.7, 0.1)) > 0.22)

    def prop(self, panelwork: Prop | None = None) -> Prop:
        """`panelwork` takes the place of the undamaged lower body."""
        body = panelwork or _lower_body(self.style, False)
        counts = self.spokes or (_SPOKES[self.design],) * 2
        wheels = _spokes(self.style, counts, False)
        return self._painted(body + _parts(self.style, self.design, False) + wheels)

    def coarse(self) -> Prop:
        """For the background. It carries no plates."""
        body = _lower_body(self.style, True) + _parts(self.style, 0, True)
        return self._painted(body + _spokes(self.style, (5, 5), True))

    def plate_mount(self, is_front: bool) -> Place:
        return _plate_mount(self.style, is_front)

    def has_room(self, position: Array) -> bool:
        """Whether a person can hold a phone there."""
        return bool(0.25 < position[2] < 2.0 and self.form.whole(*position) > 0.22)

    def _painted(self, parts: Prop) -> Prop:
        code, metallic = self.paint
        # The material has the paint's brightness, by which the renderer weighs its clear coat.
        level = max(colour(code))
        finish = Material(
            (0.82 * level,) * 3,
            roughness=0.22,
            metallic=0.55 * metallic,
            specular=0.6,
            coat=1,
            dirt=0.1 * self.grime,
            dirt_size=0.12,
            dirt_colour=colour("#7d7262"),
            stretch=(1, 1, 3),
        )
        rims = ALLOY.but(colour=colour("#8c8e92")) if self.design == 2 else ALLOY

        def finished(mesh: Mesh) -> Mesh:
            if mesh.material is not PAINT:
                return replace(mesh, material=rims) if mesh.material is ALLOY else mesh
            x, _, z = mesh.vertices.T
            spray = 0.16 + 0.03 * np.sin(5 * x) + 0.015 * np.sin(17 * x)
            dust = 0.7 * self.grime * np.exp(-np.maximum(z - self.style.sill, 0) / spray)[:, None]
            tint = (np.array(colour(code)) * (1 - dust) + _DUST * dust) / level
            return replace(
                mesh, material=finish, tint=tint * (1 if mesh.tint is None else mesh.tint)
            )

        return Prop(tuple(map(finished, parts.meshes)))


@cache
def _form(style: Style) -> CarShape:
    return CarShape(style)


@cache
def _lower_body(style: Style, is_coarse: bool) -> Prop:
    return _both(faces.opened(panels.shell(style, is_coarse)).prop(PAINT))


@cache
def _parts(style: Style, design: int, is_coarse: bool) -> Prop:
    half = panels.shell(style, is_coarse)
    paired = faces.nose(half, design) + faces.tail(half, design)
    paired += running_gear(half.form, is_coarse)
    return _merged(_both(paired) + _common_parts(style, is_coarse))


@cache
def _spokes(style: Style, counts: tuple[int, int], is_coarse: bool) -> Prop:
    return _merged(_both(spokes(_form(style), counts, is_coarse)))


@cache
def _common_parts(style: Style, is_coarse: bool) -> Prop:
    half = panels.shell(style, is_coarse)
    paired = (
        panels.greenhouse(half) + panels.cladding(half) + panels.seams(half, faces.opened(half))
    )
    paired += fittings.paired_fittings(half.form, is_coarse)
    single = Prop()
    if not is_coarse:
        single += fittings.single_fittings(half.form) + panels.fuel_flap(half)
        holder = box(0.315, 0.16, 0.06, CLADDING, 0.004).at(z=-0.031)
        single += holder.within(_plate_mount(style, True)) + holder.within(
            _plate_mount(style, False)
        )
    return _merged(_both(paired) + single)


@cache
def _plate_mount(style: Style, is_front: bool) -> Place:
    form = _form(style)
    z = style.sill + 0.22 if is_front else style.plate
    y = -0.3 if style.kind is VAN and not is_front else 0.0  # on the left one of its two doors
    start, outward = (-0.1, -1) if is_front else (style.length + 0.1, 1)
    starts = [(start, y + across, z + up) for across in (-0.15, 0, 0.15) for up in (-0.08, 0, 0.08)]
    proudest = (form.hit(starts, (-0.6 * outward, 0, 0))[:, 0] * outward).max()
    return facing((outward * (proudest + 0.012), y, z), (outward, 0, 0))


def _both(half: Prop) -> Prop:
    return half + half.scaled(1, -1, 1)


def _merged(parts: Prop) -> Prop:
    """One mesh a material, since placing a prop costs by the mesh."""
    alike = defaultdict(list)
    for mesh in parts.meshes:
        alike[mesh.material].append(mesh)

    def joined(material: Material, meshes: list[Mesh]) -> Mesh:
        firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
        triangles = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]
        uv = np.vstack([m.uv for m in meshes if m.uv is not None]) if material.picture else None
        normals = np.vstack([mesh.vertex_normals() for mesh in meshes])
        vertices = np.vstack([mesh.vertices for mesh in meshes])
        return Mesh(vertices, np.vstack(triangles), material, uv, None, normals)

    return Prop(tuple(joined(*group) for group in alike.items()))
