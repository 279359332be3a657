"""What `realitybench doctor` checks for the photo suite."""

from realitybench.core.errors import InputError
from realitybench.core.needs import Need, our_command
from realitybench.photo.rendering import worker_env


def needs() -> list[Need]:
    name, purpose = "Blender", f"to render new sets and retakes ({worker_env.DOWNLOAD})"
    install = f"{our_command()} install-blender"
    try:
        python = worker_env.find_python()
    except InputError as error:
        command = f"unset {worker_env.SETTING}; {install}"
        return [Need(name, purpose, False, problem=str(error), command=command)]
    if not python:
        return [Need(name, purpose, False, command=install)]
    return [Need(name, purpose, False, found=str(python))]
