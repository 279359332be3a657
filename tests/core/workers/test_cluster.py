import os
import runpy
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from realitybench import InputError, rewards
from realitybench.core.errors import ClusterLost
from realitybench.core.workers import remote_files
from realitybench.core.workers.cluster import Cluster, checked_address
from realitybench.core.workers.pool import WorkerDied, work_through
from tests.support.cluster import SETTINGS, Nodes
from tests.support.scenes import EXAMPLES, RED_CIRCLE, picture, task

pytestmark = pytest.mark.usefixtures("warm")

SCORE = ["score", "shapes", "images", "--data", EXAMPLES / "tasks.jsonl"]


@pytest.fixture
def nodes(monkeypatch):
    for name, value in SETTINGS.items():
        monkeypatch.setenv(name, value)
    started = Nodes()
    try:
        started.start()
        started.start()
        yield started
    finally:
        rewards._cluster.cache_clear()
        started.close()


def test_a_cluster_that_loses_a_node_gives_the_local_results(nodes, cli, monkeypatch, capsys):
    """One test, because a cluster takes seconds to start."""
    cluster = Cluster(nodes.address)

    def slow(n):
        time.sleep(0.15)
        return n * n, Path.home().name

    homes = []
    with nodes.losing_the_last(when=lambda: "1" in homes):
        for n, (square, home) in work_through(slow, _until_lost(homes), cluster):
            assert square == n * n and n == len(homes)
            homes.append(home)
    assert set(homes) == {"0", "1"}
    assert not capsys.readouterr().out  # which is for results alone

    # The nodes are in other folders, and so cannot open these relative paths.
    shutil.copytree(EXAMPLES / "images", "images")
    next(Path("images").iterdir()).write_bytes(b"not an image")
    assert cli.json(*SCORE, "--ray", nodes.address) == cli.json(*SCORE)

    shutil.copytree(EXAMPLES.with_name("web"), "web")  # a built folder travels too
    gate = ["grade", "web/newsletter.toml", "web/newsletter", "--out", "shots"]
    assert cli.json(*gate, "--ray", nodes.address)["overall_score"] == 1

    batch = np.stack([RED_CIRCLE, picture(("red", "square", 60, 60, 40), side=128)])
    rows = [{"visual_spec": task()}] * 2
    scored = rewards.vvr_score(ray=nodes.address)(batch, None, rows)
    assert scored == rewards.vvr_score()(batch, None, rows)
    assert scored[0][0] > scored[0][1]

    verl = runpy.run_path(rewards.__file__)["compute_score"]  # verl loads it by its path
    svg = '<svg viewBox="0 0 9 9"><circle cx="4" cy="4" r="2" fill="red"/></svg>'
    assert verl(solution_str=svg, ground_truth=task(), ray=nodes.address)["acc"] == 1

    done = dict(work_through(lambda n: os._exit(1) if n == 1 else n, range(3), cluster))
    assert isinstance(done.pop(1), WorkerDied) and done == {0: 0, 2: 2}

    with monkeypatch.context() as patch:
        patch.setattr(remote_files, "source_digest", lambda: "of another version")
        refusal = cli(*SCORE, "--ray", nodes.address, status=2).stderr
    assert "has another version of RealityBench" in refusal

    monkeypatch.setattr("realitybench.core.workers.cluster.SILENT_SECONDS", 8)
    with nodes.losing_the_head(), pytest.raises(ClusterLost):
        next(work_through(time.sleep, [60], cluster))  # and the job is not blamed
    with pytest.raises(ClusterLost):
        verl(solution_str=svg, ground_truth=task(), ray=nodes.address)


def test_ray_is_imported_so_that_it_cannot_start_a_cluster(monkeypatch):
    """It only imports: a head that Ray starts by itself asks cloud metadata services."""
    monkeypatch.delenv("RAY_ENABLE_AUTO_CONNECT", raising=False)
    program = """
from realitybench.core.workers.ray_driver import Driver, import_ray
from queue import SimpleQueue
from types import SimpleNamespace as Namespace
hook = import_ray()._private.auto_init_hook
print(hook.enable_auto_connect)
# As a trainer's Ray is once its connection is over. The stand-in has nothing else to call.
hook.enable_auto_connect, news = True, SimpleQueue()
Driver(Namespace(_private=Namespace(auto_init_hook=hook), is_initialized=bool), news.put)
print(hook.enable_auto_connect, news.get(), news.get(), sep="\\n")
"""
    said = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert said == ["False"] * 2 + ["the Ray cluster is lost (the connection is closed)"] * 2


def test_auto_never_stands_for_a_new_cluster(monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "local")
    with pytest.raises(InputError, match="not 'local'"):
        checked_address("auto")


def _until_lost(homes):
    """Jobs, until the last dozen results have all come from the head."""
    for n in range(2000):
        if "1" in homes and "1" not in homes[-12:]:
            return
        yield n


def test_the_files_of_a_job_travel_with_it(tmp_path):
    def listing(paths):
        return [{str(p.relative_to(f)): p.read_text() for p in f.rglob("*.*")} for f in paths]

    site = tmp_path / "a sité"
    (site / "assets").mkdir(parents=True)
    for name in ("index.html", "assets/app.js", ".env", "../secret.txt"):
        (site / name).write_text(name)
    (site / "outside.txt").symlink_to(tmp_path / "secret.txt")
    (site / "assets" / "circle").symlink_to(site)
    parcel = remote_files.pack(listing, ([site],))
    shutil.rmtree(site)
    assert remote_files.result_of(remote_files.do(parcel)) == [
        {"index.html": "index.html", "assets/app.js": "assets/app.js"}
    ]


def test_a_message_from_a_node_names_the_users_file(tmp_path):
    def refuse(paths):
        raise InputError(f"{paths[0]} is broken")

    with pytest.raises(InputError, match=r"on the Ray node .*: images/gone\.png is broken"):
        remote_files.result_of(
            remote_files.do(remote_files.pack(refuse, ([Path("images/gone.png")],)))
        )


def test_a_file_past_the_limit_is_not_sent(tmp_path):
    with Path("huge").open("wb") as huge:
        huge.truncate(remote_files.MOST_BYTES + 1)
    with pytest.raises(InputError, match="huge is past the limit of 512 MB"):
        remote_files.pack(len, ([Path("huge")],))


def test_a_wrong_address_is_refused_before_the_model_is_asked(cli, server):
    run = ["run", "shapes", "--data", EXAMPLES / "tasks.jsonl", "--model", "openai/m"]
    run += ["--base-url", server.url, "--ray"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert f"no Ray cluster answers at {address}" in cli(*run, address, status=2).stderr
    assert "a Ray address is auto, HOST:PORT" in cli(*run, "my cluster", status=2).stderr
    assert not server.calls


def test_without_ray_the_command_that_installs_it_is_given(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    refusal = cli(*SCORE, "--ray", "auto", status=2).stderr
    assert "pip install" in refusal and "ray[client]" in refusal
