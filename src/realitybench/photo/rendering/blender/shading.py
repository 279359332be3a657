"""Shader nodes for the package's one kind of material, and for the sky."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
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

    def mix(self, share: Any, a: Any, b: Any) -> Any:
        """Of two shaders. Cycles skips one that has no share."""
        return self.node("MixShader", {0: share, 1: a, 2: b})[0]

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
    colour, alpha = _colour(graph, given, picture, tinted)
    if alpha is not None:
        inputs["Alpha"] = alpha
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


def make_light_catcher(given: Mapping[str, Any], picture: Any, tinted: bool) -> Any:
    """White to the camera, so that a pixel holds the light alone. Other rays see its colour."""
    material = bpy.data.materials.new("material")
    material.cycles.emission_sampling = "NONE"
    graph = _Graph(material)
    graph.nodes.remove(graph.nodes["Principled BSDF"])
    colour, alpha = _colour(graph, given, picture, tinted)
    stained, white = given["dirt"] * 0.3, (1, 1, 1, 1)  # stains cover about that much
    colour = graph.blend(stained, colour, given["dirt_colour"])
    bounce = graph.node("BsdfDiffuse", {"Color": colour})[0]
    if given["glow"]:
        glow = graph.node("Emission", {"Color": colour, "Strength": given["glow"]})[0]
        bounce = graph.node("AddShader", {0: bounce, 1: glow})[0]

    def glossy(roughness: float) -> Any:
        inputs: dict[str | int, Any] = {"Color": white, "Roughness": roughness}
        return graph.node("BsdfAnisotropic", inputs, distribution="GGX")[0]

    roughness, metallic = given["roughness"], given["metallic"]
    gloss = glossy(roughness + stained * (1 - roughness))
    if given["coat"]:
        under = metallic * sum(given["colour"]) / 3 + (1 - metallic) * 0.08 * given["specular"]
        gloss = graph.mix(given["coat"] / (given["coat"] + under / 0.06), gloss, glossy(0.03))
    # Paths go where the picture needs them: a mirror shows more of its light than its 4% suggests.
    share = max(0.55 if given["coat"] or roughness < 0.3 else 0.15, 0.8 * metallic)
    seen = graph.mix(share, graph.node("BsdfDiffuse", {"Color": white})[0], gloss)
    shader = graph.mix(graph.node("LightPath", {})["Is Camera Ray"], bounce, seen)
    if alpha is not None:
        shader = graph.mix(alpha, graph.node("BsdfTransparent", {})[0], shader)
    graph.feed(graph.nodes["Material Output"], {"Surface": shader})
    return material


def _colour(graph: _Graph, given: Mapping[str, Any], picture: Any, tinted: bool) -> tuple[Any, Any]:
    """And its alpha, if it has any."""
    colour = graph.node("CombineXYZ", dict(enumerate(given["colour"])))[0]
    if tinted:
        colour = graph.times(colour, graph.node("Attribute", {}, attribute_name="tint")["Vector"])
    if picture is None:
        return colour, None
    where = graph.node("Attribute", {}, attribute_name="where")["Vector"]
    extension = "REPEAT" if given["tiled"] else "EXTEND"
    image = _image(picture / np.float32(255), is_light=False)
    texture = graph.node("TexImage", {"Vector": where}, image=image, extension=extension)
    alpha = texture["Alpha"] if picture[..., 3].min() < 255 else None
    return graph.times(colour, texture["Color"]), alpha


def keep_to_bounces(light: Any) -> None:
    """It then lights only what the camera does not see directly."""
    light.cycles.use_multiple_importance_sampling = False
    graph = _Graph(light)
    depth = graph.node("LightPath", {})["Ray Depth"]
    graph.feed(graph.nodes["Emission"], {"Strength": graph.remap(depth, (1, 2), 0, 1)})


def make_world(job: Mapping[str, Any], sky: Any) -> Any:
    """A panorama gives the light, as bright as the sky. Only the camera sees `sky` itself."""
    world = bpy.data.worlds.new("sky")
    world.cycles.sampling_method = "NONE"  # it is smooth, so every light sample can go to the sun
    graph = _Graph(world)

    def around(pixels: Any) -> Any:
        image = _image(np.dstack([pixels, np.ones_like(pixels[..., 0])]), is_light=True)
        return graph.node("TexEnvironment", {}, image=image)[0]

    panorama, (x, y, _) = _panorama(job["panorama"]), job["towards_sun"]
    column = round((0.5 - np.arctan2(y, x) / (2 * np.pi)) * panorama.shape[1])
    light = around(np.roll(panorama, column, axis=1) * np.float32(job["skylight"]))
    if sky is not None:
        light = graph.blend(graph.node("LightPath", {})["Is Camera Ray"], light, around(sky))
    graph.feed(graph.nodes["Background"], {"Color": light})
    return world


@cache
def _panorama(name: str) -> Any:
    """Its sun is turned to the first column and dimmed. It lights a level surface by 1."""
    folder = bpy.utils.system_resource("DATAFILES", path="studiolights/world")
    image = bpy.data.images.load(str(Path(folder, f"{name}.exr")))
    width, height = image.size
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    pixels = pixels[..., :3].clip(0).reshape(height // 2, 2, width // 2, 2, 3).mean(axis=(1, 3))
    luma, upper = pixels.mean(axis=2), slice(height // 4, None)
    pixels *= np.minimum(1, np.percentile(luma[upper], 90) / (luma + 1e-9))[..., None]
    weights = np.sin(np.linspace(0, np.pi, height // 4))
    pixels /= np.average(pixels[upper].mean(axis=1), 0, weights)
    return np.roll(pixels, -int(luma.max(axis=0).argmax()), axis=1)


def _image(pixels: Any, is_light: bool) -> Any:
    height, width = pixels.shape[:2]
    image = bpy.data.images.new("picture", width, height, alpha=True, float_buffer=is_light)
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(pixels.ravel())
    return image
