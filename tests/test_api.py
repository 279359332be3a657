from pathlib import Path

import numpy as np
import pytest

import realitybench
from realitybench import Outcome, Response
from realitybench.core.registry import load_suite
from realitybench.core.types import Request
from tests.support.judges import DARK, LIGHT, fair
from tests.support.scenes import BLUE_SQUARE_PNG, EXAMPLES, RED_CIRCLE, RED_CIRCLE_PNG, write_tasks
from tests.support.server import image

pytestmark = pytest.mark.usefixtures("warm")


@pytest.fixture
def data(tmp_path):
    return write_tasks(tmp_path / "tasks.jsonl", 10)


def test_a_callable_may_return_any_kind_of_image_or_none(data):
    Path("circle.png").write_bytes(RED_CIRCLE_PNG)

    async def later():
        return RED_CIRCLE

    answers = [
        lambda: RED_CIRCLE,
        lambda: np.asarray(RED_CIRCLE) / 255,
        lambda: RED_CIRCLE_PNG,
        lambda: "circle.png",
        lambda: '<svg><circle cx="256" cy="256" r="99" fill="red"/></svg>',
        later,
        lambda: "I cannot draw",
        lambda: None,
        lambda: Response(Outcome.REFUSED, detail="no"),
        lambda: 1 / 0,
    ]
    summary = realitybench.run("shapes", lambda prompt: answers[int(prompt[-1])](), data=data)
    assert (summary.scored, summary.metrics["strict_accuracy"].value) == (7, 6 / 9)
    problems = {problem["id"]: problem["status"] for problem in summary.problems}
    assert problems == {"t7": "empty", "t8": "refused", "t9": "failed"}


def test_one_callables_answers_are_never_served_for_another(data):
    def drawing(content):
        return lambda prompt: content

    def accuracy(model, **options):
        summary = realitybench.run("shapes", model, data=data, limit=1, **options)
        return summary.metrics["strict_accuracy"].value

    assert [accuracy(drawing(RED_CIRCLE_PNG)), accuracy(drawing(BLUE_SQUARE_PNG))] == [1, 0]
    assert accuracy(lambda prompt, png=RED_CIRCLE_PNG: png, out="run") == 1
    with pytest.raises(realitybench.InputError, match="another run"):
        accuracy(lambda prompt, png=BLUE_SQUARE_PNG: png, out="run")


def test_a_named_callable_resumes(data):
    asked = []

    def model(prompt):
        asked.append(prompt)
        return RED_CIRCLE

    realitybench.run("shapes", model, data=data, name="v1", only={"complexity": 1})
    assert realitybench.run("shapes", model, data=data, name="v1").scored == 10
    assert len(asked) == 10


def test_a_named_model_takes_the_commands_flags(data, server):
    server.replies(image())
    options = {"base_url": server.url, "size": "64x64", "price_call": 0.5, "max_cost": 1}
    summary = realitybench.run("shapes", "openai/m", data=data, **options)
    assert (summary.scored, summary.cost, summary.finished) == (2, 1, False)
    with pytest.raises(TypeError, match="base_ur"):
        realitybench.run("shapes", "openai/m", data=data, base_ur=server.url)


@pytest.mark.parametrize("suite", ["photo", "shapes"])
def test_grade_gives_what_a_run_gives(suite, warm):
    data = str(EXAMPLES / "tasks.jsonl") if suite == "shapes" else None
    loaded = load_suite(suite)
    (item,) = realitybench.items(loaded, data, limit=1)
    right = realitybench.grade(suite, item, loaded.baselines["oracle"](Request(item)))
    assert (right.reward, all(check.passed for check in right.checks)) == (1, True)
    for nothing in (None, "", "<think>still thinking"):
        grade = realitybench.grade(loaded, item, nothing)
        assert (grade.reward, any(grade.scores.values())) == (0, False)


def test_grade_asks_a_suites_judge_and_leaves_no_folder(server):
    server.answer = fair
    (item,) = realitybench.items("imagegen", limit=1)
    judge = {"judge": "openai/judge", "judge_base_url": server.url}
    rewards = [
        realitybench.grade("imagegen", item, image, **judge).reward for image in (LIGHT, DARK)
    ]
    assert (rewards, len(server.calls), list(Path().iterdir())) == ([1, 0], 2, [])
    with pytest.raises(realitybench.InputError, match="needs a judge"):
        realitybench.grade("imagegen", item, LIGHT)


def test_the_verbs_give_what_the_commands_print(cli, warm):
    a, b = (
        realitybench.run("photo", f"baseline/{name}", out=name, limit=8, workers=1).folder
        for name in ("oracle", "blind")
    )
    assert (
        realitybench.score("photo", b, workers=1).as_json()["f1"]
        == cli.json("score", "photo", b, "--workers", 1)["f1"]
    )
    assert realitybench.compare(a, b).as_json() == cli.json("compare", a, b)
    assert realitybench.write_report([a, b], "site") == cli.json("report", a, b, "--out", "site")
    listed = cli.json("items", "web", "--variant", "real-backend")
    items = realitybench.items("web", variant="real-backend")
    assert [(item.id, item.prompt) for item in items] == [
        (one["id"], one["prompt"]) for one in listed
    ]
    with pytest.raises(realitybench.InputError, match="did you mean 'rules'"):
        realitybench.score("photo", b, rule="strict")
