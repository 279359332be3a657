"""Render scenes in a Blender process of our own, which is started again if it dies."""

import json
import os
import subprocess
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from realitybench.core.workers.local import all_cores
from realitybench.photo.rendering.packing import merged, pack
from realitybench.photo.rendering.raster.geometry import flattened
from realitybench.photo.rendering.raster.shading import SKY_DEPTH, shade
from realitybench.photo.rendering.scene.place import Array
from realitybench.photo.rendering.scene.pose import Pose
from realitybench.photo.rendering.scene.stage import Scene3D
from realitybench.photo.rendering.worker_env import require_python

STEP = 3  # light is traced at every so many pixels, each way
SAMPLES = 2  # paths through each traced pixel
LONGEST_SECONDS = 1800  # for one frame; a GPU's first one compiles its kernels
DEVICE_SETTING = "REALITYBENCH_RENDER_DEVICE"  # "cpu" leaves a GPU alone

_PROGRAM = Path(__file__).with_name("blender")


class Render(NamedTuple):
    light: Array  # height × width × 3, linear, and sharp at every distance
    depth: Array  # in metres


class RenderFailed(Exception):
    pass


def usual_workers() -> int:
    """Two at least, so that one renders while the other builds a scene."""
    return min(all_cores(), max(2, all_cores() // 4))


def threads_each(workers: int) -> int:
    return -(-all_cores() // workers)


@cache
def own_renderer(threads: int) -> "Renderer":
    """A worker process keeps its Blender from one job to the next."""
    return Renderer(threads)


class Renderer:
    """The process starts with the first render, and ends with this one."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._process: subprocess.Popen[str] | None = None
        self._log: IO[bytes] | None = None

    def render(self, scene: Scene3D, pose: Pose, step: int = STEP) -> Render:
        """A longer `step` is quicker, and softens only reflections and the light in the shade."""
        width, height = (-(-side // step) for side in pose.size)
        parts, traced = merged(scene, pose), Pose(pose.place, (width, height), pose.focal / step)
        light = self._traced(pack(scene, parts, traced, SAMPLES, light_only=True))
        return Render(*shade(flattened(parts, pose), pose, traced, light, scene.sky))

    def reference(self, scene: Scene3D, pose: Pose, samples: int) -> Render:
        """Cycles alone, at every pixel: what `render` is measured against."""
        pixels = self._traced(pack(scene, merged(scene, pose), pose, samples, light_only=False))
        light, depth = pixels[..., :3], pixels[..., 3]
        # Haze is added from the depth, since tracing it would take many times as long.
        haze = np.where(depth < SKY_DEPTH, 1 - np.exp(-2 * depth / scene.sky.visibility), 0)
        light += (scene.sky.horizon.astype(np.float32) - light) * haze[..., None]
        return Render(light, depth)

    def close(self) -> None:
        if self._process and self._log:
            self._process.kill()
            with suppress(OSError):
                self._process.communicate()
            self._log.close()
        self._process = None

    def _traced(self, packed: dict[str, Any]) -> Array:
        with tempfile.TemporaryDirectory(prefix="realitybench-") as folder:
            np.savez(Path(folder, "scene.npz"), **packed)
            try:
                self._ask(folder)
            except RenderFailed:  # a crash is seldom the scene's fault
                self._ask(folder)
            pixels: Array = np.maximum(np.nan_to_num(np.load(Path(folder, "light.npy"))), 0)
        return pixels

    def _ask(self, folder: str) -> None:
        process = self._process or self._start()
        assert process.stdin and self._log
        self._log.truncate(0)
        with suppress(OSError):  # that it has died shows in the answer
            print(json.dumps(folder), file=process.stdin, flush=True)
        if error := self._answer()["error"]:
            self.close()
            raise RenderFailed(f"Blender could not render the scene: {error}")

    def _start(self) -> "subprocess.Popen[str]":
        device = os.environ.get(DEVICE_SETTING, "auto").lower()
        # -E: the worker has another Python, and must not be pointed to our packages.
        command = [str(require_python()), "-E", str(_PROGRAM), str(self._threads), device]
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._process = process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, text=True
        )
        self._answer()
        return process

    def _answer(self) -> Any:
        process, log = self._process, self._log
        assert process and process.stdout and log
        deadline = threading.Timer(LONGEST_SECONDS, process.kill)
        deadline.daemon = True
        deadline.start()
        try:
            line = process.stdout.readline()
        finally:
            deadline.cancel()
        if line:
            return json.loads(line)
        status = process.wait()
        log.seek(0)
        last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
        self.close()
        raise RenderFailed(f"Blender ended with status {status}: {last}")
