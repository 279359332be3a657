"""What is installed, and the command that gets the rest. It shows no key and asks no server."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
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
from realitybench.models.http.keys import OWN_KEYS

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


def browser_needs() -> list[Need]:
    """Chromium, and then its sandbox if it starts."""
    from playwright.async_api import Error

    from realitybench.web.browser.chromium import HOW_TO_GET, SETTING
    from realitybench.web.grading.shared_browser import require_browser
    from realitybench.web.options import ALLOW_NO_SANDBOX, NO_SANDBOX

    browser = partial(Need, "Chromium", "to grade pages", True)
    install = f"{typed(sys.executable)} -m playwright install --with-deps chromium"
    try:
        program, major, sandboxed = require_browser()
    except InputError as error:
        command = f"unset {SETTING}; {install}" if os.environ.get(SETTING) else install
        return [browser(problem=str(error).removesuffix(f". {HOW_TO_GET}"), command=command)]
    except (Error, OSError) as error:
        problem = f"Playwright does not start: {first_line(error)}"
        return [browser(problem=problem, command=pip_command("playwright"))]
    is_required = os.environ.get(ALLOW_NO_SANDBOX) != "1"
    sandbox = Need("Chromium's sandbox", "to run and score a model's pages", is_required, "starts")
    if not sandboxed:
        allow = f"export {ALLOW_NO_SANDBOX}=1"
        sandbox = replace(sandbox, found=None, problem=NO_SANDBOX, command=allow)
    return [browser(found=f"{program} (version {major})"), sandbox]


def our_command() -> str:
    script = Path(sys.executable).with_name("realitybench")
    return typed(str(script)) if script.exists() else f"{typed(sys.executable)} -m realitybench"


def _needs_of(suite: str) -> list[Need]:
    try:
        suite_class(suite)
    except InputError as error:
        return [Need("Its package", "to load the suite", True, problem=str(error))]
    return _BY_SUITE.get(suite, list)()


def _blender() -> Need:
    from realitybench.photo.rendering import worker_env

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


_BY_SUITE: Mapping[str, Callable[[], list[Need]]] = {
    "photo": lambda: [_blender()],
    "web": browser_needs,
    "imagegen": lambda: [_judge(), _hpsv3()],
}
