"""A real Ray cluster whose nodes are on loopback, each in a folder of its own."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from realitybench.core.io.files import cache_folder

# For nodes and their clients alike. Ray listens on every interface, so it gets a token.
SETTINGS = {
    "RAY_ENABLE_AUTO_CONNECT": "0",  # a head that Ray starts by itself asks cloud metadata services
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
}
HEAD = "127.0.0.2"  # for 127.0.0.1, Ray would take the machine's outer address
# A lost node is noticed in seconds and not in a minute.
_WATCHFUL = {
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "500",
    "RAY_health_check_failure_threshold": "3",
}


class Nodes:
    def __init__(self, prefix=()):
        """`prefix` is a command that each node is started through."""
        self._made = tempfile.TemporaryDirectory(prefix="ray")  # Ray's sockets need a short path
        self._prefix, self._nodes = prefix, []
        self._port, self._client_port = _free_port(), _free_port()
        self.lost_at = 0.0
        self.address = f"{HEAD}:{self._port}"
        self.client_address = f"ray://{HEAD}:{self._client_port}"

    def start(self, with_client_server=False, short_of_memory=False):
        """The first one is the head.

        A node that is `short_of_memory` takes any use for too much, and so kills its own tasks.
        """
        host = f"127.0.0.{len(self._nodes) + 2}"
        home = Path(self._made.name, str(len(self._nodes)))
        home.mkdir()
        # Without this file a head asks cloud metadata services where it is, usage stats or not.
        (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        head = ["--head", f"--port={self._port}", "--include-dashboard=false", "--no-monitor"]
        head += [f"--ray-client-server-port={self._client_port}"] * with_client_server
        command = [
            *(*self._prefix, Path(sys.executable).with_name("ray"), "start", "--block"),
            *([f"--address={self.address}"] if self._nodes else head),
            *(f"--node-ip-address={host}", f"--temp-dir={home}", "--disable-usage-stats"),
            *("--num-cpus=1", "--num-gpus=0", f"--object-store-memory={100 * 2**20}"),
            *("--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"),
        ]
        own = {"HOME": str(home), "REALITYBENCH_CACHE": str(cache_folder())}
        own["RAY_raylet_start_wait_time_s"] = "150"  # a busy machine needs more than Ray's 30
        env = os.environ | SETTINGS | _WATCHFUL | own | {"PYTHONUNBUFFERED": "1"}
        if short_of_memory:
            env |= {"RAY_memory_usage_threshold": "0.0001", "RAY_min_memory_free_bytes": "-1"}
        log = home / "log"
        with log.open("w") as out:
            node = psutil.Popen(command, cwd=home, env=env, stdout=out, stderr=subprocess.STDOUT)
        self._nodes.append(node)
        deadline = time.monotonic() + 180
        while "Ray runtime started" not in log.read_text():
            assert node.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)

    def losing_the_last(self, when=lambda: True):
        """Kills that node in the middle of one of our tasks, once `when` holds."""
        return self._losing(self._nodes[-1], when)

    def losing_the_head(self, when=lambda: True):
        return self._losing(self._nodes[0], when)

    @contextmanager
    def _losing(self, node, when):
        is_over = threading.Event()

        def watch():
            while not is_over.wait(0.02):
                if when() and _is_working(node):
                    self.lost_at = time.monotonic()
                    return _kill(node)
            return None

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            is_over.set()
            watcher.join()
        assert node.poll() is not None, "the node was never seen at work"

    def close(self):
        for node in reversed(self._nodes):
            _kill(node)
        self._made.cleanup()


def _is_working(node):
    for process in node.children(recursive=True):
        with suppress(psutil.Error):
            if "realitybench_work" in " ".join(process.cmdline()):
                return True
    return False


def _kill(node):
    """As a power cut does."""
    if node.poll() is None:
        for process in [node, *node.children(recursive=True)]:
            with suppress(psutil.Error):
                process.kill()
        node.wait()


def _free_port():
    with socket.create_server((HEAD, 0)) as probe:
        return probe.getsockname()[1]
