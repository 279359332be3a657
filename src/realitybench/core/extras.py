"""Optional packages, and the command that installs them into this very environment."""

import importlib
import json
import shlex
import shutil
import sys
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from realitybench.core.errors import InputError


def import_extra(module: str, extra: str, needed_for: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{needed_for} needs {error.name or module}. Install it with: {install_command(extra)}"
        ) from None


def install_command(extra: str) -> str:
    """It names the extra's packages, which works wherever RealityBench itself came from."""
    listed = (line.partition(";") for line in metadata.requires("realitybench") or ())
    return pip_command(
        *(name.strip() for name, _, marker in listed if f"'{extra}'" in marker.replace('"', "'"))
    )


def own_environment_command(extra: str, name: str) -> str:
    """For an extra whose pins clash with another's: this RealityBench again, in `~/name`."""
    make = f"{typed(sys.executable)} -m venv ~/{name}"
    return f"{make} && ~/{name}/bin/pip install {shlex.quote(_this_release(extra))}"


def _this_release(extra: str) -> str:
    """Never the bare name: RealityBench is on no index, where that could be a stranger's."""
    from urllib.request import url2pathname  # which is slow to import

    # The installer's record of where it came from, as PEP 610 defines it.
    origin = json.loads(metadata.distribution("realitybench").read_text("direct_url.json") or "{}")
    url = quote(origin.get("url", ""), safe="%/:@?=&+[]")  # pip leaves a git URL's spaces bare
    parts = urlsplit(url)
    if not url or (parts.scheme == "file" and not Path(url2pathname(parts.path)).exists()):
        return f"WHEEL_OR_CHECKOUT[{extra}]"
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    if folder := origin.get("subdirectory"):
        url += f"#subdirectory={folder}"
    return f"realitybench[{extra}] @ {url}"


def pip_command(*packages: str) -> str:
    """An environment that uv made has no pip. The Makefile may have put uv beside it."""
    python, beside = typed(sys.executable), str(Path(sys.prefix).with_name(".uv") / "bin")
    install = f"{python} -m pip install"
    if not installed_version("pip"):
        uv = shutil.which("uv") or shutil.which("uv", path=beside)
        with_pip = f"{python} -m ensurepip && {install}"
        install = f"{typed(uv)} pip install --python {python}" if uv else with_pip
    return f"{install} {shlex.join(packages)}"


def installed_version(package: str) -> str:
    """Empty if it is not installed. Importing Torch to ask would take seconds."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def typed(program: str) -> str:
    """A program as one would type it here. `make demo` leaves its environment inactive."""
    path = Path(program).absolute()
    if shutil.which(path.name) == str(path):
        return path.name
    is_below = path.parent.is_relative_to(Path.cwd()) and path.parent != Path.cwd()
    return shlex.quote(str(path.relative_to(Path.cwd()) if is_below else path))
