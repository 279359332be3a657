"""Users have paid for answers to these sets, under these identities. Never change a value here."""

import json
from dataclasses import dataclass, field
from itertools import islice

import pytest

from realitybench.core.io.digests import data_sha256
from realitybench.core.registry import load_suite
from realitybench.core.types import Item, ItemSet
from realitybench.photo.briefs import AnswerKey
from realitybench.photo.grading.truth import Truth
from realitybench.shapes import generate_tasks
from realitybench.web.tasks import schema as web_task
from realitybench.web.tasks.catalogue import released_task


@pytest.mark.parametrize(
    ("suite", "data", "digest", "questions"),
    [
        ("photo", "photo:sample", "ba1a786110dde2ac", "f595eda003edfde4"),
        ("photo", "photo:field", "baa0a8b9d1a5225e", "8034246c0cb5f56e"),
        ("web", "web:v1", "371cd3febc747b23", "3def8da3360a1ad5"),
        ("web", "web:hard", "595e43c14edce81b", "2b992a9402ece9b4"),
        ("imagegen", "imagegen:v1", "b33c6baaf9d58759", "8102705735ee22fe"),
        ("shapes", "generated:fast:0", "2fc257518128c6f0", "9ee0600f34bddac0"),
        ("shapes", "generated:challenge:0", "ed77ea7c0b2553f3", "b9da6284c7b9ef80"),
    ],
)
def test_a_released_set_keeps_its_digest(suite, data, digest, questions):
    items = load_suite(suite).items(data)
    assert (items.digest[:16], items.questions[:16]) == (digest, questions)


@pytest.mark.parametrize(
    ("preset", "digest"),
    [("core", "aa95bbb4ac85f97b"), ("easy", "495ba45c8c461a40"), ("matched", "dd4724806092794f")],
)
def test_a_large_preset_begins_as_it_did(preset, digest):
    rows = islice(generate_tasks(preset, 7), 40)
    assert data_sha256([[r["id"], r["prompt"], r["visual_spec_json"]] for r in rows])[:16] == digest


@pytest.mark.parametrize(
    ("flags", "folder"),
    [
        ("photo", "photo-openai-m-2481a846e0ed"),
        ("photo --param my_gateway_token=made-up-secret", "photo-openai-m-101d10667185"),
        ("web --variant real-backend", "web-openai-m-7267ab6a5611"),
        ("imagegen --via svg", "imagegen-openai-m-48ffe1df8074"),
        ("shapes --size 512x512 --param quality=low", "shapes-openai-m-fddfae4e424d"),
    ],
)
def test_a_run_keeps_its_identity(cli, warm, flags, folder):
    model = "--model", "openai/m", "--base-url", "http://127.0.0.1:9/v1"
    assert cli.json("run", *flags.split(), *model, "--dry-run")["folder"] == f"runs/{folder}"


@pytest.mark.parametrize(
    ("kind", "values"), [(Truth, ("tape_gap", True, True, True, True, {})), (AnswerKey, ("text",))]
)
def test_a_new_field_of_a_truth_changes_no_digest_until_it_is_set(kind, values):
    @dataclass(frozen=True)
    class Later(kind):
        faults: list = field(default_factory=list)

    def digest(truth):
        return ItemSet("", [Item("one", "prompt", truth)]).digest

    assert digest(kind(*values)) == digest(Later(*values)) != digest(Later(*values, faults=[1]))


def test_a_new_field_of_a_web_task_changes_no_digest_until_it_is_set():
    class Journey(web_task.Journey):
        start: str = "/"

    class WebTask(web_task.WebTask):
        cookies: dict = {}  # noqa: RUF012
        journeys: list[Journey]

    stored = released_task("login").model_dump_json()
    assert WebTask.model_validate_json(stored).model_dump_json() == stored
    assert "session" in WebTask(**json.loads(stored), cookies={"session": "1"}).model_dump_json()
