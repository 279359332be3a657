"""Build a packed scene in Blender, and render its light and depth with Cycles."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector
from shading import keep_to_bounces, make_light_catcher, make_material, make_world

GPU_KINDS = ("OPTIX", "CUDA", "HIP", "METAL", "ONEAPI")


class Studio:
    def __init__(self, threads: int, use_gpu: bool) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self._scene = scene = bpy.context.scene
        scene.render.engine = "CYCLES"
        scene.render.threads_mode, scene.render.threads = "FIXED", threads
        self.device = (_enable_gpu() if use_gpu else None) or "CPU"
        _configure(scene.cycles, self.device != "CPU")

    def render(self, folder: Path) -> None:
        try:
            with np.load(folder / "scene.npz") as arrays:
                job = json.loads(str(arrays["job"]))
                self._build(job, arrays)
            _write_passes(self._scene, folder, job["light_only"])
            self._render_on_any_device()
            passes = [_pixels(path) for path in sorted(folder.glob("*.exr"))]
            np.save(folder / "light.npy", np.dstack(passes))
        finally:
            data = bpy.data
            kinds = (data.objects, data.meshes, data.materials, data.lights, data.cameras)
            pictures = [image for image in data.images if image.type != "RENDER_RESULT"]
            data.batch_remove([*(b for kind in kinds for b in kind), *data.worlds, *pictures])

    def _render_on_any_device(self) -> None:
        try:
            bpy.ops.render.render()
        except RuntimeError:  # such as a GPU that is out of memory, or whose driver is too old
            if self._scene.cycles.device == "CPU":
                raise
            _configure(self._scene.cycles, on_gpu=False)
            bpy.ops.render.render()

    def _build(self, job: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
        scene = self._scene
        scene.cycles.samples, scene.cycles.use_denoising = job["samples"], not job["light_only"]
        # Light is traced through each pixel's centre, so that it is known which surface it is of.
        scene.cycles.filter_width = 0.01 if job["light_only"] else 1.1
        # The first is blue noise, which leaves fewer blotches once neighbours are averaged.
        scene.cycles.sampling_pattern = "AUTOMATIC" if job["light_only"] else "TABULATED_SOBOL"
        make = make_light_catcher if job["light_only"] else make_material
        scene.render.resolution_x, scene.render.resolution_y = job["size"]
        scene.world = make_world(job, arrays.get("sky"))
        for number, material in enumerate(job["materials"]):
            own = {k.partition(".")[2]: arrays[k] for k in arrays if k.startswith(f"{number}.")}
            mesh = _mesh(own)
            mesh.materials.append(make(material, own.get("picture"), "tint" in own))
            self._add(mesh)

        camera = bpy.data.cameras.new("phone")
        camera.sensor_fit, camera.sensor_width = "HORIZONTAL", 36
        camera.lens = 36 * job["focal"] / job["size"][0]
        camera.clip_start, camera.clip_end = 0.005, 100_000
        scene.camera = self._add(camera, Matrix(job["camera"]))

        if any(job["sunlight"]):
            sun = bpy.data.lights.new("sun", "SUN")
            sun.energy = max(job["sunlight"])
            sun.color = [part / sun.energy for part in job["sunlight"]]
            sun.angle = math.radians(job["sun_width"])
            if job["sun_only_bounces"]:
                keep_to_bounces(sun)
            self._add(sun, Vector(job["towards_sun"]).to_track_quat("Z", "Y").to_matrix().to_4x4())
        for lamp in job["lamps"]:
            light = bpy.data.lights.new("lamp", "AREA")
            light.shape, light.energy, light.color = "RECTANGLE", lamp["watts"], lamp["colour"]
            light.size, light.size_y = lamp["size"]
            self._add(light, Matrix(lamp["place"]) @ Matrix.Rotation(math.pi, 4, "X"))

    def _add(self, data: Any, matrix: Any = None) -> Any:
        thing = bpy.data.objects.new(data.name, data)
        if matrix:
            thing.matrix_world = matrix
        self._scene.collection.objects.link(thing)
        return thing


def _enable_gpu() -> str | None:
    preferences = bpy.context.preferences.addons["cycles"].preferences
    for kind in GPU_KINDS:
        try:
            preferences.compute_device_type = kind
        except TypeError:  # this build of Blender does not have it
            continue
        devices = preferences.get_devices_for_type(kind)
        for device in devices:
            device.use = device.type == kind
        if any(device.use for device in devices):
            return kind
    preferences.compute_device_type = "NONE"
    return None


def _configure(cycles: Any, on_gpu: bool) -> None:
    """For a handful of samples, which a denoiser makes whole."""
    cycles.device, cycles.denoising_use_gpu = "GPU" if on_gpu else "CPU", on_gpu
    cycles.denoiser, cycles.denoising_quality = "OPENIMAGEDENOISE", "FAST"
    cycles.denoising_input_passes, cycles.denoising_prefilter = "RGB_ALBEDO_NORMAL", "NONE"
    cycles.use_adaptive_sampling = cycles.use_light_tree = cycles.use_auto_tile = False
    cycles.max_bounces, cycles.diffuse_bounces, cycles.glossy_bounces = 3, 2, 2
    cycles.transparent_max_bounces, cycles.transmission_bounces = 8, 0
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.sample_clamp_indirect, cycles.blur_glossy = 3, 1


def _write_passes(scene: Any, folder: Path, light_only: bool) -> None:
    """Two files: diffuse and glossy light, or else the image and its depth."""
    layer, scene.use_nodes = scene.view_layers[0], True
    layer.use_pass_z = not light_only
    layer.use_pass_diffuse_direct = layer.use_pass_diffuse_indirect = light_only
    layer.use_pass_glossy_direct = layer.use_pass_glossy_indirect = light_only
    nodes, links = scene.node_tree.nodes, scene.node_tree.links
    nodes.clear()
    passes, files = (
        nodes.new("CompositorNodeRLayers").outputs,
        nodes.new("CompositorNodeOutputFile"),
    )
    files.base_path, files.format.file_format = str(folder), "OPEN_EXR"
    files.format.color_mode, files.format.color_depth, files.format.exr_codec = "RGB", "32", "NONE"

    def summed(kind: str) -> Any:
        both = nodes.new("CompositorNodeMixRGB")
        both.blend_type = "ADD"
        links.new(passes[f"{kind}Dir"], both.inputs[1])
        links.new(passes[f"{kind}Ind"], both.inputs[2])
        return both.outputs[0]

    files.file_slots.clear()
    wanted = map(summed, ("Diff", "Gloss")) if light_only else (passes["Image"], passes["Depth"])
    for name, output in zip("ab", wanted, strict=True):
        links.new(output, files.file_slots.new(name))


def _mesh(arrays: Mapping[str, Any]) -> Any:
    vertices, corners = arrays["vertices"], arrays["triangles"].ravel()
    mesh = bpy.data.meshes.new("mesh")
    mesh.vertices.add(len(vertices))
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(corners) // 3)
    mesh.attributes["position"].data.foreach_set("vector", vertices.ravel())
    mesh.attributes[".corner_vert"].data.foreach_set("value", corners)
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, dtype=np.int32))
    mesh.update(calc_edges=True)
    for name, stored in (("normals", "custom_normal"), ("uv", "where"), ("tint", "tint")):
        if name in arrays:
            attribute = mesh.attributes.new(stored, "FLOAT_VECTOR", "POINT")
            attribute.data.foreach_set("vector", arrays[name].ravel())
    return mesh


def _pixels(source: Path) -> Any:
    image = bpy.data.images.load(str(source))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels[::-1, :, :3]
