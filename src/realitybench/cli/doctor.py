"""`realitybench doctor`."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import TYPE_CHECKING

from realitybench.cli import flags
from realitybench.cli.console import say, say_json
from realitybench.core.registry import suite_names

if TYPE_CHECKING:
    from realitybench.core.needs import Need


def doctor(as_json: flags.Json = False) -> None:
    """Say what is installed, what each suite still needs, and the command that gets it.

    Example: realitybench doctor
    """
    from realitybench.doctor import is_ready, model_needs, needs_of, other_needs

    suites = {name: needs_of(name) for name in suite_names()}
    models, others = model_needs(), other_needs()
    ours, python = version("realitybench"), platform.python_version()
    if as_json:
        described = {
            name: {"ready": is_ready(needs), "needs": list(map(asdict, needs))}
            for name, needs in suites.items()
        }
        about = {"version": ours, "python": python}
        optional = {"models": list(map(asdict, models)), "others": list(map(asdict, others))}
        say_json({**about, "suites": described, **optional})
        return
    say(f"RealityBench {ours} on Python {python}, {platform.system()}\n")
    for name, needs in suites.items():
        say(f"{name}: {'ready' if is_ready(needs) else 'NOT READY'}")
        for need in needs:
            _show(need)
    say("\nModels: baselines and your own servers need none of these")
    for need in models:
        _show(need)
    say("\nOther tools")
    for need in others:
        _show(need)


def _show(need: "Need") -> None:
    if need.found:
        say(f"  found     {need.name}: {need.found}")
        return
    say(f"  {'MISSING ' if need.required else 'optional'}  {need.name}, {need.purpose}")
    for line in filter(None, [need.problem, need.command and f"$ {need.command}"]):
        say(f"              {line}")
