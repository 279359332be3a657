import base64
import json
import pickle
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from realitybench import InputError, rewards
from realitybench.training import client, server
from realitybench.training.client import Client
from realitybench.training.reward import Reward
from tests.support.quiz import Quiz
from tests.support.scenes import RED_CIRCLE, RED_CIRCLE_PNG, task
from tests.training.test_shapes_reward import BATCH, RIGHT, ROWS, Tensor

TRUTH, SECRET = json.dumps(task()), "a-secret-of-some-length"


@contextmanager
def serving(token=None):
    with server.RewardServer("127.0.0.1", 0, token, None, {}) as started:
        threading.Thread(target=started.serve_forever, args=(0.01,), daemon=True).start()
        yield started
        started.shutdown()


@pytest.fixture
def served():
    with serving() as started:
        yield started


def post(to, body, path="/rewards", **headers):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    with closing(HTTPConnection(*to.server_address)) as connection:
        connection.request("POST", path, body, {"Content-Type": "application/json"} | headers)
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def batch(suite="shapes", count=1, options=None, **answer):
    answers = [{"ground_truth": TRUTH, **answer}] * count
    return {"data_source": suite, "answers": answers, "options": options or {}}


def test_the_command_serves_a_client_that_has_only_the_standard_library(cold_cli):
    Path("reward_client.py").write_text(cold_cli("serve", "--print-client").stdout, "utf-8")
    rows = rewards.training_rows("photo", limit=2, with_oracle=True)
    script = """
import json, pickle, sys
from reward_client import Client, compute_score
url, rows = sys.argv[1], json.load(sys.stdin)
reward = pickle.loads(pickle.dumps(Client(url).trl_reward("photo")))
truths = [row["ground_truth"] for row in rows]
print(reward(completions=[rows[0]["completion"], "no"], ground_truth=truths))
reply = rows[0]["completion"][0]["content"]
print(compute_score(rows[0]["data_source"], reply, truths[0], url=url))
"""
    with cold_cli.start("serve", "photo", "--port", 0, "--workers", 1) as process:
        try:
            url = process.stdout.readline().split()[-1]
            command = [sys.executable, "-S", "-c", script, url]
            done = subprocess.run(command, input=json.dumps(rows), capture_output=True, text=True)
        finally:
            process.terminate()
    assert url.startswith("http://127.0.0.1:")
    assert done.stdout == "[1.0, 0.0]\n{'score': 1.0, 'acc': 1.0}\n", done.stderr
    assert process.returncode == 0


@pytest.mark.parametrize(
    "images",
    [
        BATCH,
        (BATCH.transpose(0, 3, 1, 2) / np.float32(255)).view(Tensor),
        BATCH / 255,
        BATCH.astype(np.float32),
        [Image.fromarray(image) for image in BATCH],
        np.stack([RIGHT * np.nan, RIGHT]) / 255,
    ],
    ids=["bytes", "NCHW tensor", "0 to 1", "0 to 255", "Pillow", "NaN"],
)
def test_flow_grpo_gets_the_same_rewards_as_in_its_own_process(served, images):
    weights = {"vvr": 2, "vvr_sound": 0.5}
    here = rewards.multi_score("cpu", weights)(images, None, ROWS)
    assert (
        Client(served.url).multi_score("cpu", weights, [])(images, None, ROWS, None, True) == here
    )


def test_large_batches_from_many_threads_keep_their_order(served, monkeypatch):
    monkeypatch.setattr(client, "ANSWERS_AT_ONCE", 2)

    def rights(place):
        answers = [RIGHT if n == place else None for n in range(5)]
        return [r["right"] for r in Client(served.url).results("shapes", [TRUTH] * 5, answers)]

    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(rights, range(5))) == np.eye(5, dtype=bool).tolist()


def test_another_address_needs_a_token(cli, warm, monkeypatch):
    monkeypatch.delenv(client.TOKEN, raising=False)
    monkeypatch.setattr(server.RewardServer, "server_bind", lambda _: pytest.fail("it listens"))
    assert "set REALITYBENCH_TOKEN" in cli("serve", "--host", "0.0.0.0", status=2).stderr
    with pytest.raises(InputError, match="at least 16"):
        server.RewardServer("127.0.0.1", 0, "short", None, {})


def test_a_token_must_be_sent():
    with serving(SECRET) as guarded:
        for wrong in (None, SECRET[:-1]):
            with pytest.raises(ValueError, match="401"):
                Client(guarded.url, wrong).results("shapes", [TRUTH], [RIGHT])
        assert Client(guarded.url, SECRET).results("shapes", [TRUTH], [RIGHT])[0]["right"]


def test_a_web_page_cannot_use_it(served):
    assert post(served, batch())[0] == 200
    assert post(served, batch(), Host="site.example")[0] == 403
    assert post(served, batch(), **{"Content-Type": "text/plain"})[0] == 415


def test_no_request_names_a_file(served):
    RED_CIRCLE.save(path := Path("right.png").resolve())
    linked = f'<svg viewBox="0 0 9 9"><image href="{path}" width="9" height="9"/></svg>'
    for text in (str(path), linked):
        assert post(served, batch(text=text))[1]["results"][0]["reward"] == 0
    assert post(served, batch(image=base64.b64encode(bytes(path)).decode()))[0] == 400
    status, reply = post(served, batch("photo", options={"rules": str(path)}))
    assert (status, reply["error"][:28]) == (400, "a request cannot set 'rules'")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (pickle.dumps(batch()), "not JSON"),
        ([], "valid dictionary"),
        (batch("shape"), "this server has"),
        (batch("imagegen"), "needs a judge"),
        (batch(count=257), "at most 256"),
        (batch(ground_truth="{}"), "is no shapes item"),
        (batch("web"), "is no web item"),
        (batch(options={"rules": "fair"}), "sound"),
        (batch(picture=""), "no such setting"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_its_cause(served, body, cause):
    status, reply = post(served, body)
    assert status == 400
    assert cause in reply["error"]


@pytest.mark.parametrize(
    "more", [{"session": {"storage_state": "state.json"}}, {"secrets": {"key": "A_VARIABLE"}}]
)
def test_no_web_task_brings_in_a_file_or_a_variable(served, more):
    own = json.loads(rewards.training_rows("web", "web:v1", limit=1)[0]["ground_truth"])
    status, reply = post(served, batch("web", ground_truth=json.dumps(own | more), text="<p>"))
    assert status == 400
    assert "is for a running app" in reply["error"]


def test_bytes_pixels_and_arrival_are_bounded(served, monkeypatch):
    image = base64.b64encode(RED_CIRCLE_PNG).decode()
    monkeypatch.setattr(server, "MOST_PIXELS", RIGHT.size // 3)
    assert [post(served, batch(count=n, image=image))[0] for n in (1, 2)] == [200, 413]
    monkeypatch.setattr(server, "MOST_BYTES", 1000)
    assert post(served, batch(text="x" * 2**23))[0] == 413
    monkeypatch.setattr(server, "ARRIVAL_SECONDS", 0.05)
    with socket.create_connection(served.server_address, 30) as unfinished:
        unfinished.sendall(b"POST /rewards HTTP/1.1\r\nHost: ")
        assert unfinished.recv(1) == b""


class Stalling(Quiz):
    def grade(self, item, response):
        if response.text == "stall":
            threading.Event().wait()
        return super().grade(item, response)


def test_a_stuck_worker_costs_one_batch_its_rewards():
    with closing(Reward(Stalling(), {"workers": 1})) as reward:
        truths = [reward.training.pack(Quiz().items("1").items[0])]
        (late,) = reward.grades(truths, ["stall"], 0.5)
        assert (late.reward, late.unscored) == (None, "the batch ran out of time")
        assert reward.grades(truths, ["yes"], 120)[0].reward == 1


def test_a_server_that_is_gone_gives_none_or_an_error(monkeypatch):
    monkeypatch.setattr(client, "WAITS", (0, 0))
    with socket.socket() as ours:  # bound, and not listening
        ours.bind(("127.0.0.1", 0))
        gone = Client(f"http://127.0.0.1:{ours.getsockname()[1]}")
        assert gone.trl_reward("shapes")(completions=["x"], ground_truth=[TRUTH]) == [None]
        with pytest.raises(RuntimeError, match="does not answer"):
            gone.multi_score(None, {"vvr": 1})(BATCH, None, ROWS)
