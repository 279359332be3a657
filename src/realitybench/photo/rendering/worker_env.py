"""The Python environment that holds Blender, apart from ours: bpy needs Python 3.11 and NumPy 1."""

import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

from realitybench.core.errors import InputError
from realitybench.core.io.files import cache_folder, lock_folder

log = logging.getLogger(__name__)

BPY, PYTHON = "bpy==4.5.*", "3.11"
SETTING = "REALITYBENCH_BLENDER_PYTHON"  # a Python that has bpy, to use in place of ours
INSTALL_COMMAND = "realitybench install-blender"
DOWNLOAD = "about 400 MB"

# Blender links to these even when it draws no window.
_DEBIAN_LIBRARIES = "libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1"


def find_python() -> Path | None:
    if given := os.environ.get(SETTING):
        if not Path(given).is_file():
            raise InputError(f"{SETTING} is {given}, and there is no such file")
        return Path(given)
    return _python(_home()) if (_home() / "ready").exists() and _python(_home()).exists() else None


def require_python() -> Path:
    if python := find_python():
        return python
    raise InputError(f"rendering needs Blender; '{INSTALL_COMMAND}' gets it ({DOWNLOAD})")


def install() -> Path:
    """Does nothing if the environment is there, and starts afresh if it is half made."""
    home = _home()
    with lock_folder(home.with_name("blender-install"), wait=True):  # `home` itself is removed
        if python := find_python():
            return python
        log.info("Installing Blender (%s) in %s", DOWNLOAD, home)
        shutil.rmtree(home, ignore_errors=True)
        uv, python = _find_uv(home.with_name("uv")), _python(home)
        _run(uv, "venv", "--quiet", "--no-project", "--python", PYTHON, home)
        _run(uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", python, BPY)
        hint = f" On Debian or Ubuntu: apt-get install {_DEBIAN_LIBRARIES}"
        _run(python, "-E", "-c", "import bpy, os; os._exit(0)", hint=hint)
        (home / "ready").touch()
        return python


def _home() -> Path:
    return cache_folder() / "blender-4.5"


def _python(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _find_uv(home: Path) -> Path:
    """uv can fetch Python 3.11 where the machine has another."""
    beside = str(_python(home).parent)
    if not (shutil.which("uv") or shutil.which("uv", path=beside)):
        _run(sys.executable, "-m", "venv", "--clear", home, hint=" Install uv, and try again.")
        _run(_python(home), "-m", "pip", "install", "--quiet", "uv")
    return Path(shutil.which("uv") or shutil.which("uv", path=beside) or "uv").absolute()


def _run(*command: str | Path, hint: str = "") -> None:
    # Not in the user's folder, whose modules, uv settings and Python version are another project's.
    done = subprocess.run(
        command, cwd=cache_folder(), capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        cause = " ".join(done.stderr.strip().splitlines()[-3:])
        raise InputError(f"Blender could not be installed: {cause}.{hint}")
