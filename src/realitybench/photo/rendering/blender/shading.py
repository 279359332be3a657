"""Shader nodes for the package's one kind of material, and for the sky."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np


class _Graph:
    def __init__(self, owner: Any) -> None:
        owner.use_nodes = True
        self.nodes, self._links = owner.node_tree.nodes, owner.node_tree.links

    def node(self, kind: str, inputs: Mapping[str | int, Any], **settings: Any) -> Any:
        node = self.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, inputs)
        return node.outputs

    def feed(self, node: Any, inputs: Mapping[str | int, Any]) -> None:
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                self._links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value

    def times(self, a: Any, b: Any) -> Any:
        return self.node("VectorMath", {0: a, 1: b}, operation="MULTIPLY")[0]

    def blend(self, share: Any, a: Any, b: Any) -> Any:
        return self.node("Mix", {0: share, 4: a, 5: b}, data_type="VECTOR")[1]

    def remap(self, value: Any, source: tuple[float, float], low: float, high: float) -> Any:
        return self.node("MapRange", dict(enumerate([value, *source, low, high])))[0]

    def noise(self, scale: list[float], detail: float) -> Any:
        where = self.times(self.node("NewGeometry", {})["Position"], scale)
        inputs: dict[str | int, Any] = {"Vector": where, "Scale": 1, "Detail": detail}
        return self.node("TexNoise", inputs | {"Roughness": 0.65, "Lacunarity": 3.1})["Fac"]


def make_material(given: Mapping[str, Any], picture: Any, tinted: bool) -> Any:
    material = bpy.data.materials.new("material")
    material.cycles.emission_sampling = "NONE"
    graph = _Graph(material)
    inputs: dict[str | int, Any] = {
        "Roughness": given["roughness"],
        "Metallic": given["metallic"],
        "Specular IOR Level": given["specular"],
        "Coat Weight": given["coat"],
        "Emission Strength": given["glow"],
    }
    colour = graph.node("CombineXYZ", dict(enumerate(given["colour"])))[0]
    if tinted:
        colour = graph.times(colour, graph.node("Attribute", {}, attribute_name="tint")["Vector"])
    if picture is not None:
        where = graph.node("Attribute", {}, attribute_name="where")["Vector"]
        extension = "REPEAT" if given["tiled"] else "EXTEND"
        image = _image(picture / np.float32(255), is_light=False)
        texture = graph.node("TexImage", {"Vector": where}, image=image, extension=extension)
        colour = graph.times(colour, texture["Color"])
        if picture[..., 3].min() < 255:
            inputs["Alpha"] = texture["Alpha"]
    if given["grain"] or given["bump"]:
        speckle = graph.noise([1 / given["grain_size"]] * 3, detail=0)
        shade = graph.remap(speckle, (0.25, 0.75), 1 - given["grain"], 1 + given["grain"])
        colour = graph.times(colour, shade)
        if given["bump"]:
            inputs["Normal"] = graph.node(
                "Bump",
                {"Height": speckle, "Strength": given["bump"], "Distance": given["grain_size"]},
            )[0]
    if given["dirt"]:
        stains = graph.noise([1 / (given["dirt_size"] * s) for s in given["stretch"]], detail=2)
        colour = graph.blend(
            graph.remap(stains, (0.42, 0.72), 0, given["dirt"]), colour, given["dirt_colour"]
        )
        dulled = given["roughness"] + given["dirt"] * (1 - given["roughness"])
        inputs["Roughness"] = graph.remap(stains, (0.42, 0.72), given["roughness"], dulled)
    inputs["Base Color"] = inputs["Emission Color"] = colour
    shader = graph.nodes["Principled BSDF"]
    shader.distribution = "GGX"
    graph.feed(shader, inputs)
    return material


def make_world(sky: Any) -> Any:
    world = bpy.data.worlds.new("sky")
    world.cycles.sampling_method = "NONE"  # it is smooth, so every light sample can go to the sun
    graph = _Graph(world)
    image = _image(np.dstack([sky, np.ones_like(sky[..., 0])]), is_light=True)
    graph.feed(
        graph.nodes["Background"], {"Color": graph.node("TexEnvironment", {}, image=image)[0]}
    )
    return world


def _image(pixels: Any, is_light: bool) -> Any:
    height, width = pixels.shape[:2]
    image = bpy.data.images.new("picture", width, height, alpha=True, float_buffer=is_light)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(pixels.ravel())
    return image
