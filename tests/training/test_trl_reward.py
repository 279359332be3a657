import json
import pickle
from contextlib import closing
from pathlib import Path

import pytest

import realitybench
from realitybench import InputError
from realitybench.core.types import Item
from realitybench.rewards import compute_score, training_rows, trl_reward
from realitybench.web.grading.shared_browser import BROWSER, BrowserLost
from tests.support.judges import DARK, LIGHT, fair, write_suite
from tests.support.quiz import Quiz
from tests.support.scenes import RED_CIRCLE, task
from tests.support.server import error


def call(reward, rows, completions=None):
    """As GRPOTrainer calls it."""
    columns = {name: [row.get(name) for row in rows] for name in rows[0]}
    completions = completions or columns["completion"]
    more = {"completion_ids": [[1]] * len(rows), "trainer_state": object()}
    return reward(prompts=columns.pop("prompt"), completions=completions, **more, **columns)


def test_shapes_replies_earn_what_grading_gives_them():
    (row,) = training_rows("shapes", count=1, level=6, with_oracle=True)
    right = row["completion"][0]["content"]
    partly = right[: right.rindex("<", 0, -6)] + "</svg>"
    parts = [{"role": "assistant", "content": [{"type": "text", "text": right}]}]
    reward = pickle.loads(pickle.dumps(trl_reward("shapes")))
    found = call(reward, [row] * 6, [row["completion"], parts, partly, f"<think>{right}", "", "x"])
    item = Item("", "", row["ground_truth"])
    assert found == [1, 1, realitybench.grade("shapes", item, partly).reward, 0, 0, 0]
    assert 0 < found[2] < 1
    assert reward.__name__ == "realitybench_shapes"


def test_a_reply_that_names_a_picture_is_only_text():
    RED_CIRCLE.save("right.png")
    assert trl_reward("shapes")(completions=["right.png"], ground_truth=[json.dumps(task())]) == [0]


def test_photo_replies_earn_what_grading_gives_them():
    rows, items = training_rows("photo", "photo:sample"), realitybench.items("photo")
    for reply in ('{"adequate": true}', '{"adequate": false}'):
        wanted = [realitybench.grade("photo", item, reply).reward for item in items]
        assert call(trl_reward("photo"), rows, [reply] * len(rows)) == wanted
        assert len(set(wanted)) > 1
    fresh = training_rows("photo", with_oracle=True)
    assert set(call(trl_reward("photo"), fresh)) == {1}


def test_a_row_of_another_suite_gets_none():
    rows = training_rows("web", count=1, with_oracle=True)
    rows += training_rows("photo", limit=1, with_oracle=True)
    assert call(trl_reward("photo"), rows) == [None, 1]


def test_a_lost_browser_gives_none(monkeypatch, caplog):
    def lost(*_):
        raise BrowserLost("it has quit")

    reward, (row,) = trl_reward("web"), training_rows("web", count=1, with_oracle=True)
    monkeypatch.setattr(BROWSER, "use", lost)
    assert call(reward, [row] * 2, [row["completion"], ""]) == [None, 0]
    assert "1 of 2 answers get no reward" in caplog.text
    sample = row["data_source"], "<p>a page", row["ground_truth"]
    assert compute_score(*sample)["score"] is None
    assert compute_score(*sample, if_unscored=0.25)["score"] == 0.25


def test_what_our_renderer_cannot_draw_gives_none():
    reply = '<svg viewBox="0 0 9 9"><text x="1" y="7" font-size="6">🔴</text></svg>'
    assert trl_reward("shapes")(completions=[reply], ground_truth=[json.dumps(task())]) == [None]


def test_an_outside_suite_has_a_reward_and_a_dead_worker_costs_no_answer():
    class Quizzes(Quiz):
        def items(self, data):
            return super().items(data or "1")  # the test set

    rows = training_rows(Quizzes(), "5")
    replies = ["yes", "crash the worker", "break the grader", "no"]
    with closing(trl_reward(Quiz(), workers=1)) as reward:
        assert call(reward, rows, replies) == [1, None, None, 0]


def test_imagegen_asks_its_judge_and_asks_again_after_an_outage(server):
    with pytest.raises(InputError, match="needs a judge"):
        trl_reward("imagegen")
    rows = training_rows("imagegen", write_suite(3))
    judge = {"judge": "openai/judge", "judge_base_url": server.url, "retries": 0}
    reward = pickle.loads(pickle.dumps(trl_reward("imagegen", **judge)))
    server.replies(error(401))
    assert call(reward, rows, [LIGHT, DARK, "no picture"]) == [None, None, 0]
    server.answer = fair
    assert call(reward, rows, [LIGHT, DARK, LIGHT[:40]]) == [1, 0, None]
    sample = {"solution_image": LIGHT, "ground_truth": rows[0]["ground_truth"]}
    assert compute_score("realitybench/imagegen", **sample, **judge)["score"] == 1
    assert [path.name for path in Path().iterdir()] == ["suite.csv"]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({}, "no column ground_truth"),
        ({"ground_truth": ["{}"]}, "is no photo item"),
        ({"ground_truth": [None]}, "is no photo item"),
        ({"ground_truth": []}, "1 completions for 0 rows"),
    ],
)
def test_a_wrong_data_set_is_an_error_and_not_a_zero(columns, cause):
    with pytest.raises(ValueError, match=cause):
        trl_reward("photo")(completions=["{}"], **columns)
