"""Install HEAD as a wheel and from git, on two Pythons, and run the demo from each install.

Run: python -m benchmarks.installs [--python 3.11 --python /path/to/python3.13]

Every folder has a space and a non-ASCII letter, the package's folders are read-only, `os.fork` is
taken away, and the current folder has a `random.py` of its own. Each install has an empty cache;
only the installers' downloads are shared.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv") or str(ROOT / ".uv" / "bin" / "uv")
HEAVY = {"torch", "bpy", "ray", "transformers", "diffusers", "inspect-ai"}
# Root writes anywhere, unless it gives that up.
AS_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def call(*words: object, cwd: Path = ROOT, env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, words))} failed:\n{done.stderr[-2000:]}")
    return done.stdout.strip()


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise RuntimeError(complaint)


def build(clone: Path, out: Path) -> Path:
    """uv makes the wheel from the sdist, which proves that too."""
    call(UV, "build", "--out-dir", out, cwd=clone)
    (wheel,), (sdist,) = out.glob("*.whl"), out.glob("*.tar.gz")
    tracked = set(call("git", "ls-files", cwd=clone).splitlines())
    with zipfile.ZipFile(wheel) as archive:
        packed = {f"src/{name}" for name in archive.namelist() if ".dist-info/" not in name}
    with tarfile.open(sdist) as source:
        sources = {name.partition("/")[2] for name in source.getnames()} - {"PKG-INFO"}
    wrong = (packed ^ {name for name in tracked if name.startswith("src/")}) | (sources - tracked)
    require(not wrong, f"missing from the packages, or in them and not in git: {sorted(wrong)}")
    for path, names in ((wheel, packed), (sdist, sources)):
        print(f"{path.name}: {len(names)} files, {path.stat().st_size / 1e6:.1f} MB", flush=True)
    return wheel


class Install:
    def __init__(self, home: Path, python: str, installer: str, what: object) -> None:
        self.home, self.bin = home, home / "env é" / "bin"
        for name in ("work é", "cache é", "tmp é"):
            (home / name).mkdir(parents=True)
        (home / "work é" / "random.py").write_text("raise SystemExit('not the standard one')")
        own = self.bin / "python"
        if installer == "pip":
            call(python, "-m", "venv", self.bin.parent)
            call(own, "-m", "pip", "install", "--no-compile", what, cwd=home)
        else:
            call(UV, "venv", "--python", python, self.bin.parent, cwd=home)
            call(UV, "pip", "install", "--python", own, what, cwd=home)
        listed = json.loads(call(UV, "pip", "list", "--python", own, "--format", "json"))
        self.packages = {package["name"].replace("_", "-") for package in listed}
        self.packages -= {"pip", "setuptools"}
        require(not self.packages & HEAVY, f"it pulls in {self.packages & HEAVY}")
        (site,) = self.bin.parent.glob("lib/*/site-packages")
        self.megabytes = sum(path.stat().st_size for path in site.rglob("*")) / 1e6
        (site / "no_fork.pth").write_text("import os; os.fork = None\n")
        self.package = site / "realitybench"
        call(own, "-m", "compileall", "-q", self.package)
        self.files = set(self.package.rglob("*"))
        for folder in filter(Path.is_dir, [self.package, *self.files]):
            folder.chmod(0o555)

    def run(self, *words: str) -> tuple[Any, str]:
        """The command's JSON, and the time that it took."""
        ours = ("REALITYBENCH_", "NUMBA_", "PYTHON", "VIRTUAL_ENV")
        usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        env = {
            "PLAYWRIGHT_BROWSERS_PATH": str(usual / "ms-playwright"),
            "PIP_CACHE_DIR": str(usual / "pip"),
            "UV_CACHE_DIR": call(UV, "cache", "dir"),
            **{name: value for name, value in os.environ.items() if not name.startswith(ours)},
            "XDG_CACHE_HOME": str(self.home / "cache é"),
            "TMPDIR": str(self.home / "tmp é"),
        }
        start, used = time.perf_counter(), _cpu()
        command = *AS_USER, self.bin / "realitybench", *words, "--json"
        result = json.loads(call(*command, cwd=self.home / "work é", env=env))
        took = f"{time.perf_counter() - start:.0f} s, {_cpu() - used:.0f} s of CPU"
        require(set(self.package.rglob("*")) == self.files, "the package's folder was written")
        return result, took

    def demo(self) -> str:
        result, took = self.run("demo")
        require(not result["skipped"], f"the demo left out {result['skipped']}")
        for suite in ("photo:field", "web:hard", "imagegen:hard"):
            items, _ = self.run("items", suite.partition(":")[0], "--data", suite)
            require(items, f"{suite} has no items")
        runs = [run for suite in result["suites"].values() for run in suite["runs"]]
        require(all(run["scored"] == run["total"] for run in runs), "some answers have no grade")
        require(any(self.home.glob("cache é/numba/**/*.nbi")), "the verifier was not cached")
        return f"demo: {sum(run['scored'] for run in runs)} answers in {len(runs)} runs, {took}"

    def blender(self) -> str:
        result, took = self.run("install-blender")
        require(Path(result["python"]).is_relative_to(self.home), "it took another Blender")
        return f"install-blender: {took}"

    def frame(self) -> str:
        one = "--environment", "wire_adequacy", "--count", "1", "--workers", "1"
        result, took = self.run("generate", "photo", *one, "--out", "photos é")
        require(result["rendered"] == 1, f"it rendered {result['rendered']} frames")
        return f"one frame: {took}"


def _cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", action="append", help="a version or a path (3.11 and 3.13)")
    parser.add_argument("--only", choices=("wheel", "git"))
    given = parser.parse_args()
    wanted = given.python or ["3.11", "3.13"]
    pythons = [call(UV, "python", "find", "--system", "--no-project", name) for name in wanted]
    failed = False
    with tempfile.TemporaryDirectory(prefix="é ") as temporary:
        clone = Path(temporary, "source ü")
        call("git", "clone", ROOT, clone)
        print(f"HEAD is {call('git', 'rev-parse', '--short', 'HEAD', cwd=clone)}")
        routes = {"wheel": build(clone, clone.with_name("dist ü")), "git": f"git+{clone.as_uri()}"}
        for row, python in enumerate(pythons):
            for column, (route, what) in enumerate(routes.items()):
                if given.only not in (None, route):
                    continue
                installer = ("pip", "uv")[(row + column) % 2]  # so that each meets both routes
                print(f"{route}, {call(python, '--version')}, by {installer}", flush=True)
                steps = [Install.demo]
                if route == "wheel":
                    steps += [Install.blender] + [Install.frame] * (python == pythons[-1])
                try:
                    install = Install(Path(temporary, f"{row} {route}"), python, installer, what)
                    print(f"  {len(install.packages)} packages, {install.megabytes:.0f} MB")
                    for step in steps:
                        print(f"  {step(install)}", flush=True)
                except RuntimeError as error:
                    print(f"  FAILED: {error}", flush=True)
                    failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
