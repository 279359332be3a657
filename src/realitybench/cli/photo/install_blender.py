"""`realitybench install-blender`."""

import sys

import typer

from realitybench.cli import flags
from realitybench.cli.console import say, say_json


def install_blender(as_json: flags.Json = False) -> None:
    """Make the Python environment in which Blender renders photos, unless it is there.

    Example: realitybench install-blender
    """
    from realitybench.photo.rendering.worker_env import install

    python = install()
    if as_json:
        say_json({"python": str(python)})
    else:
        say(f"Blender is ready, in {python}")


def offer_blender() -> None:
    """Asks first, where there is someone to ask."""
    from realitybench.photo.rendering import worker_env

    question = f"Rendering needs Blender ({worker_env.DOWNLOAD}). Install it now?"
    can_ask = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if not worker_env.find_python() and (not can_ask or typer.confirm(question, True, err=True)):
        worker_env.install()
    worker_env.require_python()
