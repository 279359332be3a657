"""What is installed, and the command that gets the rest. It shows no key and asks no server."""

import os

from realitybench.core.extras import install_command, installed_version
from realitybench.core.needs import Need
from realitybench.core.registry import load_hook, suite_class
from realitybench.models.http.keys import OWN_KEYS

LOCAL_PACKAGES = ("torch", "transformers", "diffusers", "accelerate")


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


def needs_of(suite: str) -> list[Need]:
    try:
        kind = suite_class(suite)
        own = load_hook(kind.needs)() if kind.needs else []
    except Exception as error:  # an outside suite's check can fail in any way
        problem = str(error) or type(error).__name__
        return [Need("Its package", "to load the suite", True, problem=problem)]
    return [_judge(), *own] if kind.no_judge else list(own)


def _judge() -> Need:
    name, purpose = "A judge", "to grade answers, unless you serve one for --judge-base-url"
    ways = [variable for variable in dict.fromkeys(OWN_KEYS.values()) if _is_set(variable)]
    ways += ["hf/"] * bool(_local_models().found)
    if not ways:
        return Need(name, purpose, True, command="export OPENAI_API_KEY=...")
    return Need(name, purpose, True, found=f"through {', '.join(ways)}")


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
