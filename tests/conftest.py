import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from realitybench.core.run import asking
from realitybench.models.keys import OWN_KEYS
from tests.support.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(asking, "FIRST_WAIT", 0.001)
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


class Commands:
    """The installed commands, each in a real process."""

    def start(self, *args, program="realitybench", env=None, **options):
        command = [Path(sys.executable).with_name(program), *map(str, args)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, env=os.environ | (env or {}), **pipes, **options)

    def __call__(self, *args, status=0, **options):
        process = self.start(*args, **options)
        out, err = process.communicate(timeout=300)
        assert "Traceback" not in err, err
        assert process.returncode == status, err
        return subprocess.CompletedProcess(args, status, out, err)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)


@pytest.fixture
def cli():
    return Commands()
