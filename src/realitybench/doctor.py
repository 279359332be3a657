"""What is installed, and the command that gets the rest. It shows no key and asks no server."""

import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from realitybench.core.errors import InputError, first_line
from realitybench.core.extras import (
    install_command,
    installed_version,
    own_environment_command,
    pip_command,
    typed,
)
from realitybench.core.registry import suite_class, suite_names
from realitybench.models.keys import OWN_KEYS

PATIENCE = 60  # seconds for a program to say its version
LOCAL_PACKAGES = ("torch", "transformers", "diffusers", "accelerate")


@dataclass(frozen=True)
class Need:
    name: str
    purpose: str  # follows "needed"
    required: bool  # whether nothing can be graded without it
    found: str | None = None  # its version or place
    problem: str | None = None  # where it is there, and does not work
    command: str | None = None  # that gets it, unless it is found


def suite_needs() -> dict[str, list[Need]]:
    return {name: _needs_of(name) for name in suite_names()}


def is_ready(needs: list[Need]) -> bool:
    return all(need.found for need in needs if need.required)


def model_needs() -> list[Need]:
    hosts = {variable: host for host, variable in OWN_KEYS.items()}
    return [*(_key(variable, host) for variable, host in hosts.items()), _local_models()]


def other_needs() -> list[Need]:
    return [
        _extra("ray", "Ray", "for --ray", "ray"),
        _extra("inspect", "Inspect AI", "for inspect eval realitybench/SUITE", "inspect-ai"),
    ]


def chromium() -> Need:
    from playwright.sync_api import Error, sync_playwright

    from realitybench.web.browser.chromium import SETTING, find_chromium

    def missing(problem: str | None, command: str) -> Need:
        return Need("Chromium", "to grade pages", True, problem=problem, command=command)

    install = f"{typed(sys.executable)} -m playwright install --with-deps chromium"
    try:
        with sync_playwright() as playwright:
            program = find_chromium(playwright) or playwright.chromium.executable_path  # type: ignore[arg-type]
    except InputError:
        if named := os.environ.get(SETTING):
            return missing(
                f"{SETTING} is {named}, which is no program", f"unset {SETTING}; {install}"
            )
        return missing(None, install)
    except (Error, OSError) as error:
        return missing(f"Playwright does not start: {first_line(error)}", pip_command("playwright"))
    try:
        # On Windows, asking Chromium for its version opens a window.
        version = "" if sys.platform == "win32" else f"({_output(program, '--version')})"
    except InputError as error:
        return missing(str(error), install)
    return Need("Chromium", "to grade pages", True, found=f"{program} {version}".strip())


def our_command() -> str:
    script = Path(sys.executable).with_name("realitybench")
    return typed(str(script)) if script.exists() else f"{typed(sys.executable)} -m realitybench"


def _needs_of(suite: str) -> list[Need]:
    try:
        suite_class(suite)
    except InputError as error:
        return [Need("Its package", "to load the suite", True, problem=str(error))]
    return [look() for look in _BY_SUITE.get(suite, ())]


def _blender() -> Need:
    from realitybench.photo import worker_env

    name, purpose = "Blender", f"to render new sets ({worker_env.DOWNLOAD})"
    install = f"{our_command()} install-blender"
    try:
        python = worker_env.find_python()
    except InputError as error:
        command = f"unset {worker_env.SETTING}; {install}"
        return Need(name, purpose, False, problem=str(error), command=command)
    if not python:
        return Need(name, purpose, False, command=install)
    return Need(name, purpose, False, found=str(python))


def _judge() -> Need:
    name, purpose = "A judge", "to grade pictures, unless you serve one for --judge-base-url"
    ways = [variable for variable in dict.fromkeys(OWN_KEYS.values()) if _is_set(variable)]
    ways += ["hf/"] * bool(_local_models().found)
    if not ways:
        return Need(name, purpose, True, command="export OPENAI_API_KEY=...")
    return Need(name, purpose, True, found=f"through {', '.join(ways)}")


def _hpsv3() -> Need:
    name, purpose = "HPSv3", "for Estimated Preference without --logits or --judge"
    if version := installed_version("hpsv3"):
        return Need(name, purpose, False, found=version)
    # It pins an old Transformers, and so gets an environment of its own.
    return Need(name, purpose, False, command=own_environment_command("preference", "hpsv3"))


def _key(variable: str, host: str) -> Need:
    if _is_set(variable):
        return Need(variable, f"for {host}", False, found="set")
    return Need(variable, f"for {host}", False, command=f"export {variable}=...")


def _local_models() -> Need:
    return _extra("local", "Local models", "for hf/NAME (several GB)", *LOCAL_PACKAGES)


def _extra(extra: str, name: str, purpose: str, *packages: str) -> Need:
    versions = {package: installed_version(package) for package in packages}
    if all(versions.values()):
        return Need(name, purpose, False, found=", ".join(map(" ".join, versions.items())))
    return Need(name, purpose, False, command=install_command(extra))


def _is_set(variable: str) -> bool:
    return bool(os.environ.get(variable, "").strip())


def _output(*command: str) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=PATIENCE
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"{command[0]} does not start: {first_line(error)}") from None
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise InputError(f"{command[0]} does not start: {cause:.300}")
    return done.stdout.strip().partition("\n")[0]


_BY_SUITE: Mapping[str, tuple[Callable[[], Need], ...]] = {
    "photo": (_blender,),
    "web": (chromium,),
    "imagegen": (_judge, _hpsv3),
}
