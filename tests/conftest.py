import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from realitybench.core.run import pacing, retries
from realitybench.core.workers import pool
from realitybench.models.http.keys import OWN_KEYS
from tests.support.server import Server
from tests.support.warm import WarmWorkers, run_here

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.001)
    monkeypatch.setattr(pacing, "FIRST_PAUSE", 0.001)
    # The tests write their own pages, and must pass where no sandbox can start.
    monkeypatch.setenv("REALITYBENCH_ALLOW_NO_SANDBOX", "1")
    for variable in OWN_KEYS.values():
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def server():
    started = Server()
    yield started
    started.close()


@pytest.fixture
def other_server():
    started = Server()
    yield started
    started.close()


@pytest.fixture(scope="session")
def _warm_workers():
    kept = WarmWorkers()
    yield kept
    kept.close()


@pytest.fixture
def warm(_warm_workers, monkeypatch):
    """Workers are kept between tests, and `cli` runs its commands in this process."""
    monkeypatch.setattr(pool, "_start", _warm_workers.start)


class Commands:
    """The installed commands. One that is given options for its process always gets its own."""

    def __init__(self, here=False):
        self._here = here

    def start(self, *args, program="realitybench", env=None, **options):
        command = [Path(sys.executable).with_name(program), *map(str, args)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=os.environ | (env or {}), **pipes, **options)

    def __call__(self, *args, status=0, program="realitybench", **options):
        if self._here and not options:
            done = run_here(program, args)
        else:
            process = self.start(*args, program=program, **options)
            out, err = process.communicate(timeout=300)
            done = subprocess.CompletedProcess(args, process.returncode, out, err)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


@pytest.fixture
def cli(request):
    return Commands(here="warm" in request.fixturenames)


@pytest.fixture
def cold_cli():
    """Always starts the real program, with workers of its own."""
    return Commands()
