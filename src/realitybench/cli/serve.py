"""`realitybench serve`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from realitybench.cli import flags
from realitybench.cli.console import say
from realitybench.cli.option_flags import takes
from realitybench.core.settings import CallLimits


@takes(CallLimits, "Calls to a judge", without=("max_cost",))
def serve(
    suite: Annotated[
        str | None,
        typer.Argument(
            metavar="[SUITE]", help="Serve this suite alone. SUITE --help adds its own flags."
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(help="Any but loopback needs a secret in REALITYBENCH_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8470,
    workers: flags.Workers = None,
    ray: flags.Ray = None,
    print_client: Annotated[
        bool, typer.Option("--print-client", help="Print the client, one Python file, and end.")
    ] = False,
    **options: Any,
) -> None:
    """Give rewards over HTTP, to a trainer whose environment cannot hold RealityBench.

    Example: realitybench serve --port 8470
    """
    from realitybench.training import client

    if print_client:
        sys.stdout.buffer.write(Path(client.__file__).read_bytes())
        return
    from realitybench.core.workers.local import all_cores
    from realitybench.training.server import RewardServer

    options |= {"workers": workers or (None if ray else all_cores()), "ray": ray}
    token = os.environ.get(client.TOKEN) or None
    with RewardServer(host, port, token, suite, options) as server, suppress(KeyboardInterrupt):
        say(f"Serving rewards at {server.url}")
        sys.stdout.flush()
        server.serve_forever()
