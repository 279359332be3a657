import json
import pickle
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from realitybench import InputError, rewards
from realitybench.shapes import generate_tasks, verify
from realitybench.shapes.drawing import draw
from realitybench.shapes.generator.counterfactuals import counterfactuals
from realitybench.shapes.generator.layout import lay_out
from realitybench.shapes.task.parsing import parse_task
from tests.support.scenes import RED_CIRCLE, group, picture, task

RIGHT = np.asarray(RED_CIRCLE)
WRONG = np.asarray(picture(("red", "circle", 30, 30, 40), ("red", "circle", 90, 90, 40), side=128))
BATCH, ROWS = np.stack([RIGHT, WRONG]), [{"visual_spec": task()}] * 2
GATES = ("valid", "count", "shape", "temporal", "detection", "relation", "extra", "forbidden")


class Tensor(np.ndarray):
    """The methods of a Torch tensor that the reward calls, for where Torch is not installed."""

    def detach(self):
        return self

    cpu = detach
    clamp = np.ndarray.clip

    def is_floating_point(self):
        return self.dtype.kind == "f"

    def isfinite(self):
        return np.isfinite(self)

    def byte(self):
        return self.astype(np.uint8)

    def numpy(self):
        return np.asarray(self)


def expected(rules="published"):
    return [verify(image, task(), rules=rules).training_reward for image in BATCH]


def test_the_reward_is_the_dense_score_times_the_eight_gates():
    scores, details = rewards.vvr_score("cuda")(BATCH, None, ROWS)
    assert details.keys() == {"vvr_base", "vvr_strict", *(f"vvr_gate_{name}" for name in GATES)}
    assert details["vvr_strict"] == [1, 0]
    gates = np.prod([details[f"vvr_gate_{name}"] for name in GATES], axis=0)
    assert scores == expected() == pytest.approx(details["vvr_base"] * gates)
    assert scores[0] > scores[1] > 0


@pytest.mark.parametrize(
    "images",
    [
        (BATCH.transpose(0, 3, 1, 2) / np.float32(255)).view(Tensor),
        (BATCH / np.float16(255)).view(Tensor),
        BATCH.transpose(0, 3, 1, 2).view(Tensor),
        BATCH / 255,
        BATCH.astype(np.float32),
        [Image.fromarray(image) for image in BATCH],
    ],
    ids=["NCHW tensor", "half NHWC tensor", "uint8 tensor", "0 to 1", "0 to 255", "Pillow"],
)
def test_every_kind_of_batch_scores_the_same(images):
    assert rewards.vvr_score()(images, None, ROWS)[0] == expected()


def test_real_tensors():
    torch = pytest.importorskip("torch")
    images = (torch.tensor(BATCH).permute(0, 3, 1, 2) / 255).requires_grad_()
    for kind in (torch.float32, torch.bfloat16):
        assert rewards.vvr_score()(images.to(kind), None, ROWS)[0] == pytest.approx(expected())
    broken = images * torch.tensor([float("nan"), 1]).view(2, 1, 1, 1)
    assert rewards.vvr_score()(broken, None, ROWS)[0] == [0, expected()[1]]


@pytest.mark.parametrize("kind", [np.ndarray, Tensor])
@pytest.mark.parametrize("rules", ["published", "sound"])
def test_nan_pixels_and_invalid_tasks_score_zero_alone(kind, rules, caplog):
    images = np.stack([RIGHT] * 4) / 255
    images[0, 5, 5, 0], images[1, 0, 0, 0] = np.nan, np.inf
    score = rewards.vvr_score() if rules == "published" else rewards.vvr_sound_score()
    scores, details = score(images.view(kind), None, [task(), task(), task(group(count=0)), task()])
    assert scores == [0, 0, 0, expected(rules)[0]]
    assert [v for name, v in details.items() if name.endswith("valid")] == [[1, 1, 0, 1]]
    assert "3 of 4 images score 0" in caplog.text


def test_rows_of_every_kind_are_metadata():
    text = json.dumps(task())
    rows = [{"visual_spec_json": text}, {"visual_spec": None, "visual_spec_json": text}, text]
    from_pandas = {"objects": np.array([group(count=np.int64(1))]), "relations": np.array([])}
    rows += [json.dumps({"id": "a", "visual_spec": task()}), {"visual_spec": from_pandas}]
    assert rewards.vvr_score()([RIGHT] * 5, None, rows)[0] == expected()[:1] * 5


@pytest.mark.parametrize(
    ("images", "rows", "cause"),
    [
        (BATCH, [{"visual_spec": None}, {}], "holds no task"),
        (BATCH, ROWS[:1], "2 images, and 1 tasks"),
        (RIGHT, ROWS, "four axes"),
    ],
)
def test_a_wrong_call_is_an_error_and_not_a_zero(images, rows, cause):
    with pytest.raises(ValueError, match=cause):
        rewards.vvr_score()(images, None, rows)


def test_multi_score_weighs_rewards_from_many_threads():
    assert "device" in rewards.vvr_sound_score.__code__.co_varnames  # how Flow-GRPO calls it
    score = rewards.multi_score("cpu", {"vvr": 2, "vvr_sound": 0.5})
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: score(BATCH, None, ROWS, only_strict=True), range(32)))
    found, rest = results[0]
    assert results == [(found, rest)] * 32
    assert (found["vvr"], found["vvr_sound"], rest) == (expected(), expected("sound"), {})
    assert found["avg"] == pytest.approx(np.dot([2, 0.5], [expected(), expected("sound")]))
    with pytest.raises(InputError, match="no reward 'ocr'"):
        rewards.multi_score("cpu", {"ocr": 1})


def test_verl_scores_images_and_svg_replies():
    module = runpy.run_path(rewards.__file__)  # verl loads it by its path
    one, many, truth = module["compute_score"], module["compute_score_batch"], json.dumps(task())
    image = RIGHT.transpose(2, 0, 1).view(Tensor)
    found = one(data_source="x", solution_image=image, ground_truth=truth, more=1)
    assert (found["score"], found["acc"], found["sound_rules"]) == (expected("sound")[0], 1, 1)
    assert one(solution_image=WRONG, extra_info=ROWS[0])["score"] == expected("sound")[1]
    svg = 'Here: <svg viewBox="0 0 9 9"><circle cx="4" cy="4" r="2" fill="red"/></svg>'
    drawn, refused = many(["x"] * 2, [svg, "I cannot draw."], [truth] * 2, [None] * 2)
    assert (drawn["acc"], refused["score"]) == (1, 0)
    for reasoning in (f"<think>{svg}</think>I cannot draw.", f"<think>{svg}"):
        assert one(solution_str=reasoning, ground_truth=truth)["score"] == 0


def test_the_sound_reward_ranks_oracles_above_their_counterfactuals():
    for row in islice(generate_tasks(complexity=20), 4):
        parsed = parse_task(row["visual_spec_json"])
        images = [draw(lay_out(parsed), parsed.background)]
        images += [draw(case.figures, case.background) for case in counterfactuals(parsed)]
        (right, *broken), _ = rewards.vvr_sound_score()(images, None, [row] * len(images))
        assert right > max(broken)


def test_the_example_runs_without_torch():
    script = Path(__file__).parents[2] / "examples" / "train" / "train.py"
    flags = ["--steps", "2", "--held-out", "2"]
    done = subprocess.run([sys.executable, script, *flags], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(json.loads(Path("trained/history.json").read_text())["tests"]) == 3
    assert Image.open("trained/accuracy.png").size == (640, 380)


def test_multi_score_takes_what_vvrbench_and_flow_grpo_pass_and_pickles():
    score = pickle.loads(pickle.dumps(rewards.multi_score("cpu", {"vvr": 1}, ["ocr"])))
    assert score(BATCH, None, ROWS, [RIGHT] * 2, False)[0]["avg"] == expected()
    assert score(BATCH, None, ROWS, ref_images=None, only_strict=True)[0]["avg"] == expected()
