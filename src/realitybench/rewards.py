"""Rows and rewards, in the forms that TRL, verl and Flow-GRPO call.

Every function is safe across threads, and none imports Torch.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from difflib import get_close_matches
from functools import cache, partial
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.registry import option_names, suite_names
from realitybench.core.settings import CallLimits
from realitybench.core.suite import Suite
from realitybench.core.workers.cluster import Cluster
from realitybench.core.workers.pool import Threads, WorkerDied, work_through
from realitybench.models.drawing import drawing
from realitybench.shapes.datasets import export_prompts
from realitybench.shapes.reward.batches import part_names, score_batch
from realitybench.shapes.rules.verdict import RULES, Rules, check_rules
from realitybench.training.client import warn_of_unscored
from realitybench.training.reward import Reward, suite_of
from realitybench.training.rows import export_verl, training_rows

__all__ = [
    "compute_score",
    "compute_score_batch",
    "export_prompts",
    "export_verl",
    "multi_score",
    "training_rows",
    "trl_reward",
    "vvr_score",
    "vvr_sound_score",
]

Scores = dict[str, float | None]
Details = dict[str, list[float]]
Scorer = Callable[[Any, Any, Sequence[Any]], tuple[list[float], Details]]

_cluster = cache(Cluster)
_rewards: dict[str, Reward] = {}


def trl_reward(suite: str | Suite, **options: Any) -> Reward:
    """A TRL reward function over the columns of `training_rows`. Our own fault gives None.

    So does another suite's row. `options` are `workers` or `ray`, and the suite's own, such as
    `rules` or imagegen's `judge`. That judge's replies are not kept and its cost is not counted, so
    set a limit on its key. Raises InputError at once if grading cannot work here, as without a
    browser.

    The function pickles. Its method `grades(ground_truths, answers)` gives whole `Grade`s.
    """
    reward = Reward(suite, options)
    reward.prepare()
    return reward


def vvr_score(device: object = None, *, ray: str | None = None) -> Scorer:
    """Flow-GRPO's `fn(images, prompts, metadata)`, under the published rules. It runs on the CPU.

    Images are a tensor or an array, NCHW or NHWC, or a list of images of any size. A float tensor
    runs from 0 to 1, and so does a float array with no value over 2. Others run to 255. An image's
    metadata is its task, or a row that has it under `visual_spec`, `visual_spec_json`, `task` or
    `spec`. Metadata without a task, or of another length than the batch, raises ValueError.

    The function returns each image's reward from 0 to 1, and the reward's parts: `vvr_base` (the
    dense score), `vvr_strict` (the verdict) and `vvr_gate_NAME`. An image with a NaN or infinite
    pixel, or with an invalid task, scores 0 with a warning. `ray` is the address of a Ray cluster
    that does the work.
    """
    return _scorer("vvr", "published", ray)


def vvr_sound_score(device: object = None, *, ray: str | None = None) -> Scorer:
    """As `vvr_score`, under the sound rules. The parts' names start with `vvr_sound_`.

    To use it beside other rewards, add it to the dictionary in the trainer's own `multi_score`.
    """
    return _scorer("vvr_sound", "sound", ray)


def multi_score(
    device: object,
    weights: Mapping[str, float],
    mixed_sources: object = None,
    *,
    ray: str | None = None,
) -> Callable[..., tuple[Details, Any]]:
    """In place of Flow-GRPO's function of this name, for the rewards `vvr` and `vvr_sound`.

    `weights` is as in `{"vvr_sound": 1.0}`. The function's first result has the weighted sum under
    `avg`, beside each reward and its details. Flow-GRPO takes no None, so our own fault raises.
    VVRBench's `mixed_sources` and Flow-GRPO's `ref_images` are taken and ignored.
    """
    factories = {"vvr": vvr_score, "vvr_sound": vvr_sound_score}
    weighted = dict(weights.items())  # the trainer's configuration is not quite a dictionary
    for name in weighted or [""]:
        if name not in factories:
            raise InputError(f"there is no reward {name!r} here; {suggest(name, factories)}")
    return partial(_weighted, {n: (w, factories[n](device, ray=ray)) for n, w in weighted.items()})


def compute_score(
    data_source: object = None,
    solution_str: str | None = None,
    ground_truth: object = None,
    extra_info: object = None,
    *,
    solution_image: Any = None,
    rules: Rules = "sound",
    ray: str | None = None,
    if_unscored: float | None = None,
    **ignored: object,
) -> Scores:
    """verl's reward for one sample of the suite that `data_source` names, or else of shapes.

    It scores `solution_image` if there is one, and else `solution_str`. A shapes task may be in
    `ground_truth` or `extra_info`. It returns `score`, `acc` (1 if the answer is wholly right),
    `dense` and `sound_rules`. verl wants the same keys of every sample, so suites other than shapes
    give their score as `dense`, and 0 as `sound_rules`.

    The options of `trl_reward` are keywords. Keywords that verl adds are ignored, but a near miss
    of ours raises ValueError. Where the fault is ours the scores are None, on which verl stops,
    unless `if_unscored` gives a number in their place.
    """
    _refuse_near_misses(ignored, "solution_image")
    texts, images = [solution_str], None if solution_image is None else [solution_image]
    options: dict[str, Any] = {"solution_images": images, "rules": rules, "ray": ray, **ignored}
    options["if_unscored"] = if_unscored
    return compute_score_batch([data_source], texts, [ground_truth], [extra_info], **options)[0]


def compute_score_batch(
    data_sources: object = None,
    solution_strs: Sequence[str | None] | None = None,
    ground_truths: Sequence[object] = (),
    extra_infos: Sequence[object] | None = None,
    *,
    solution_images: Any = None,
    rules: Rules = "sound",
    ray: str | None = None,
    if_unscored: float | None = None,
    **ignored: object,
) -> list[Scores]:
    """As `compute_score`, for lists of samples."""
    _refuse_near_misses(ignored, "solution_images")
    answers = solution_strs if solution_images is None else solution_images
    if answers is None or (solution_images is None and any(a is None for a in answers)):
        raise InputError("there is nothing to score: give a reply or an image")
    if len(answers) != len(ground_truths):
        raise InputError(f"there are {len(answers)} answers, and {len(ground_truths)} tasks")
    truths = [
        truth if truth or extra_infos is None else extra_infos[index]
        for index, truth in enumerate(ground_truths)
    ]
    sources: Any = data_sources
    if isinstance(sources, str | None):
        sources = [sources] * len(truths)
    suites = [suite_of(source) or "shapes" for source in sources]
    found: dict[int, Scores] = {}
    for suite in dict.fromkeys(suites):
        places = [place for place, name in enumerate(suites) if name == suite]
        own: Any = [truths[n] for n in places], [answers[n] for n in places]
        if suite == "shapes":
            scores = _shapes_scores(own[0], own[1], solution_images is None, rules, ray)
        else:
            # Photo's rules are a file, and "sound" is only this function's default.
            given = ignored | ({} if rules in RULES else {"rules": rules})
            options = {name: given[name] for name in _options_of(suite) if name in given}
            scores = _scores(_reward(suite, options | {"ray": ray}), own[0], own[1])
        found |= zip(places, scores, strict=True)
    return [
        {name: if_unscored if value is None else value for name, value in found[place].items()}
        for place in range(len(truths))
    ]


def _shapes_scores(
    tasks: list[object], answers: list[Any], are_replies: bool, rules: Rules, ray: str | None
) -> list[Scores]:
    check_rules(rules)
    cluster = None if ray is None else _cluster(ray)
    causes: list[str | None] = [None] * len(tasks)
    if are_replies:
        drawings = [
            drawing(reply) if isinstance(done, WorkerDied) else done  # lost by the cluster
            for reply, done in work_through(drawing, map(str, answers), cluster or Threads(0))
        ]
        answers, causes = [one.image for one in drawings], [one.unscored for one in drawings]
        warn_of_unscored(causes)
    return [
        {
            "score": None if cause else parts["reward"],
            "acc": None if cause else parts["strict"],
            "dense": None if cause else parts["base"],
            "sound_rules": float(rules == "sound"),
        }
        for parts, cause in zip(score_batch(answers, tasks, rules, cluster), causes, strict=True)
    ]


def _scores(reward: Reward, truths: list[str], answers: list[Any]) -> list[Scores]:
    """With the keys that shapes has, since verl wants the same of every sample in a batch."""
    reward.prepare()
    scores = []
    for truth, answer, grade in zip(truths, answers, reward.grades(truths, answers), strict=True):
        if grade.unscored:  # which may end the training, so it is worth a second try
            (grade,) = reward.grades([truth], [answer])
        right = None if grade.unscored else float(reward.training.is_right(grade))
        scores.append(
            {"score": grade.reward, "acc": right, "dense": grade.reward, "sound_rules": 0.0}
        )
    return scores


def _reward(suite: str, options: Mapping[str, object]) -> Reward:
    """Kept, because verl calls once for each sample."""
    if (key := repr((suite, options))) not in _rewards:
        _rewards.setdefault(key, Reward(suite, options))
    return _rewards[key]


@cache
def _options_of(suite: str) -> list[str]:
    return [*option_names(suite), "workers", *(field.name for field in fields(CallLimits))]


@cache
def _every_option() -> list[str]:
    return [name for suite in suite_names() for name in _options_of(suite)]


def _refuse_near_misses(ignored: Mapping[str, object], images: str) -> None:
    """verl passes keywords of its own, so only one that looks meant for us can be an error."""
    for name, value in ignored.items():
        if name in (ours := [images, "ray", "if_unscored", *_every_option()]):
            continue
        meant = get_close_matches(name.lower(), ours, 1, cutoff=0.8)
        if meant or (isinstance(value, str) and value in RULES):
            raise InputError(f"there is no option {name!r}; did you mean {[*meant, 'rules'][0]!r}?")


def _scorer(prefix: str, rules: Rules, ray: str | None) -> Scorer:
    if ray is not None:
        _cluster(ray)  # so that a wrong address shows now
    part_names(rules)  # which compiles
    return partial(_score, prefix, rules, ray)


def _score(
    prefix: str, rules: Rules, ray: str | None, images: Any, prompts: Any, metadata: Sequence[Any]
) -> tuple[list[float], Details]:
    scored = score_batch(images, metadata, rules, None if ray is None else _cluster(ray))
    names = [name for name in part_names(rules) if name != "reward"]
    details = {f"{prefix}_{name}": [parts[name] for parts in scored] for name in names}
    return [parts["reward"] for parts in scored], details


def _weighted(
    scorers: Mapping[str, tuple[float, Scorer]],
    images: Any,
    prompts: Any,
    metadata: Sequence[Any],
    ref_images: object = None,
    only_strict: bool = True,
) -> tuple[Details, Any]:
    found: Details = {}
    for name, (_, scorer) in scorers.items():
        found[name], details = scorer(images, prompts, metadata)
        found |= details
    found["avg"] = [
        sum(weight * found[name][index] for name, (weight, _) in scorers.items())
        for index in range(len(metadata))
    ]
    return found, {}
