import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import realitybench
from realitybench import InputError
from realitybench.core.types import Check, Grade, Observation
from realitybench.report.site import write_run_report
from tests.support.quiz import Quiz, run_quiz
from tests.support.scenes import RED_CIRCLE_PNG, read_lines
from tests.support.server import chat, error

pytestmark = pytest.mark.usefixtures("warm")

OUT = Path("run")


def scripted(server, *scripts):
    """Each item's replies, turn by turn."""

    def answer(call):
        reply = scripts[int(call.prompt.split()[-1])][len(call.body["messages"]) // 2]
        return chat(reply) if isinstance(reply, str) else reply

    server.answer = answer


def said(call):
    return [(message["role"], message["content"]) for message in call.body["messages"]]


class Contrary(Quiz):
    def grade(self, item, response):
        right = response.text != item.truth
        return Grade({"correct": float(right)}, [Check("answer", right, "no", "otherwise")])


class Shifting(Quiz):
    """A wrong answer brings a picture, after which "maybe" is right."""

    is_broken = False

    def observe(self, item, response):
        if self.is_broken:
            raise RuntimeError("no light")
        return Observation([RED_CIRCLE_PNG], {"right": "maybe"})

    def with_facts(self, item, facts):
        return replace(item, truth=facts["right"])


def test_a_later_answer_is_graded_against_what_was_last_observed():
    def model(conversation):
        shown = [path.read_bytes() for said in conversation for path in said.get("images", ())]
        return ["no", "", "maybe" if len(shown) == 1 else "?"][len(conversation) // 2]

    summary = realitybench.run(Shifting(), model, data="1", turns=3, workers=1)
    assert [turn["correct"].value for turn in summary.turns] == [0, 0, 1]


def test_a_failed_observation_is_unscored_and_only_a_run_tries_it_again(server):
    scripted(server, ["no", "maybe"])
    (broken := Shifting()).is_broken = True
    (problem,) = run_quiz(server, OUT, suite=broken, turns=2).problems
    assert problem["status"] == "unscored" and "no light" in problem["detail"]
    assert not realitybench.score(Shifting(), OUT, workers=1).metrics
    assert not list((OUT / "artifacts").iterdir())
    assert run_quiz(server, OUT, suite=Shifting(), turns=2).metrics["correct"].value == 1
    assert len(server.calls) == 2


def test_a_damaged_observation_is_not_sent(server):
    scripted(server, ["no", error(400)])
    run_quiz(server, OUT, suite=Shifting(), turns=2)
    next((OUT / "artifacts").iterdir()).write_bytes(b"")
    (problem,) = run_quiz(server, OUT, suite=Shifting(), turns=2).problems
    assert "is damaged" in problem["detail"] and len(server.calls) == 2


def test_a_failed_answer_gets_its_feedback_and_a_passing_one_ends_the_episode(server):
    scripted(server, ["yes"], ["no", "yes"], ["no", chat("y", "length"), "nay"])
    summary = run_quiz(server, OUT, 3, turns=3)
    assert len(server.calls) == 6
    assert [said(call) for call in server.calls if call.prompt == "question 2"][-1] == [
        ("user", "question 2"),
        ("assistant", "no"),
        ("user", "You said no."),
        ("assistant", "y"),
        ("user", "Your reply was cut off before its end. Send it whole, and shorter."),
    ]
    stored = summary.as_json()
    assert (stored["correct"], stored["total"], stored["finished"]) == (2 / 3, 3, True)
    assert [turn["correct"] for turn in stored["turns"]] == [1 / 3, 2 / 3, 2 / 3]
    page = write_run_report(OUT).read_text("utf-8")
    assert "after each turn: 33.3% → 66.7% → 66.7%." in page
    assert "mended 1 answer and broke 0." in page
    assert '"turn":2' in page
    assert (stored["mended"], stored["broken"]) == (1, 0)


def test_an_answer_that_gets_worse_is_broken(server):
    class Lengths(Quiz):
        def grade(self, item, response):
            return Grade({"correct": len(response.text) / 4}, [Check("size", False, "4", "less")])

        def feedback(self, item, grade):
            return "Longer."

    scripted(server, ["abc", "a"], ["a", "abc"])
    assert run_quiz(server, OUT, 2, suite=Lengths(), turns=2).tallies == {"mended": 0, "broken": 1}


def test_another_grader_pays_for_nothing_and_keeps_the_conversations(server):
    scripted(server, ["yes"], ["no", "yes"])
    run_quiz(server, OUT, 2, turns=3)
    summary = run_quiz(server, OUT, 2, suite=Contrary({"version": "2"}), turns=3)
    assert (len(server.calls), summary.finished) == (3, True)
    assert [turn["correct"].value for turn in summary.turns] == [0.5, 0, 0]


def test_a_failed_turn_is_asked_again_with_the_message_that_was_stored(server):
    scripted(server, ["no", error(400)])
    summary = run_quiz(server, OUT, turns=2)
    assert (summary.counts["failed"], summary.metrics) == (1, {})
    scripted(server, ["no", "no"])
    assert run_quiz(server, OUT, suite=Contrary({"version": "2"}), turns=2).scored == 1
    assert [len(said(call)) for call in server.calls] == [1, 3, 3]
    assert said(server.calls[2]) == said(server.calls[1])


def test_more_turns_go_on_from_the_answers_that_are_paid_for(server):
    scripted(server, ["yes"], ["no", "no", "yes"])
    runs = [run_quiz(server, None, 2, turns=turns) for turns in (1, 2, 3)]
    assert [run.metrics["correct"].value for run in runs] == [0.5, 0.5, 1]
    assert set(Counter(str(said(call)) for call in server.calls).values()) == {1}
    assert "turns" not in json.loads((runs[0].folder / "run.json").read_text())["identity"]
    assert not any("turn" in line for line in read_lines(runs[0].folder / "responses.jsonl"))
    (board,) = realitybench.write_report("runs", "site")["rankings"]
    shown = {run["name"]: (run["metrics"]["correct"], run["scored"]) for run in board["runs"]}
    assert shown == {
        "openai/m": (0.5, 2),
        "openai/m, 2 turns": (0.5, 2),
        "openai/m, 3 turns": (1, 2),
    }


def test_a_callable_can_take_the_conversation():
    def model(conversation):
        return "yes" if conversation[-1] == {"role": "user", "content": "You said no."} else "no"

    summary = realitybench.run(Quiz(), model, data="2", turns=2, workers=1)
    assert [turn["correct"].value for turn in summary.turns] == [0, 1]


@pytest.mark.parametrize(
    ("suite", "model", "cause"),
    [
        ("shapes", "openai/m", "cannot hold a conversation"),
        ("shapes", "fal/m", "cannot hold a conversation"),
        ("web", lambda prompt: "", "parameter named conversation"),
        ("imagegen", "openai/m", "gives no feedback"),
    ],
)
def test_what_cannot_take_turns_refuses_before_any_call(server, suite, model, cause):
    given = {"base_url": server.url} if isinstance(model, str) else {}
    data = Path(__file__).parents[3] / "examples/shapes/tasks.jsonl" if suite == "shapes" else None
    with pytest.raises(InputError, match=cause):
        realitybench.run(suite, model, data=data, turns=2, **given)
    assert not server.calls


def test_a_trainer_steps_an_episode_itself():
    (item,) = realitybench.items(Quiz(), "1")
    episode, answers, rewards = realitybench.Episode(Quiz(), item, turns=5), ["", "no", "yes"], []
    while not episode.done:
        grade = realitybench.grade(Quiz(), item, answer := answers.pop(0))
        episode.step(answer, grade)
        rewards.append(grade.reward)
    assert rewards == [0, 0, 1]
    assert [message["content"] for message in episode.conversation[-2:]] == ["no", "You said no."]
