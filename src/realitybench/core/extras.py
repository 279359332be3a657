"""Optional packages, and the command that installs them into this very environment."""

import importlib
import shlex
import shutil
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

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
