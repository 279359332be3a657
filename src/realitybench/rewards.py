"""The shapes reward, in the forms that Flow-GRPO and verl call. See docs/shapes-reward.md.

Every function is safe across threads, and none imports Torch.
"""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.core.workers.cluster import Cluster
from realitybench.core.workers.pool import Threads, WorkerDied, work_through
from realitybench.models.drawing import drawing
from realitybench.shapes.datasets import export_prompts
from realitybench.shapes.reward.batches import part_names, score_batch
from realitybench.shapes.rules.verdict import RULES, Rules, check_rules

__all__ = [
    "compute_score",
    "compute_score_batch",
    "export_prompts",
    "multi_score",
    "vvr_score",
    "vvr_sound_score",
]

Details = dict[str, list[float]]
Scorer = Callable[[Any, Any, Sequence[Any]], tuple[list[float], Details]]

_cluster = cache(Cluster)


def vvr_score(device: object = None, *, ray: str | None = None) -> Scorer:
    """Flow-GRPO's `fn(images, prompts, metadata)`, under the published rules. It runs on the CPU.

    The function returns each image's reward from 0 to 1, and the reward's parts by name.
    `ray` is the address of a Ray cluster that does the work.
    """
    return _scorer("vvr", "published", ray)


def vvr_sound_score(device: object = None, *, ray: str | None = None) -> Scorer:
    """As `vvr_score`, under the sound rules."""
    return _scorer("vvr_sound", "sound", ray)


def multi_score(
    device: object, weights: Mapping[str, float], *, ray: str | None = None
) -> Callable[..., tuple[Details, Any]]:
    """In place of Flow-GRPO's function of this name, for the rewards `vvr` and `vvr_sound`."""
    factories = {"vvr": vvr_score, "vvr_sound": vvr_sound_score}
    weighted = dict(weights.items())  # the trainer's configuration is not quite a dictionary
    for name in weighted or [""]:
        if name not in factories:
            raise InputError(f"there is no reward {name!r} here; {suggest(name, factories)}")
    scorers = {name: factories[name](device, ray=ray) for name in weighted}

    def score(
        images: Any, prompts: Any, metadata: Sequence[Any], only_strict: bool = True
    ) -> tuple[Details, Any]:
        found: Details = {}
        for name, scorer in scorers.items():
            found[name], details = scorer(images, prompts, metadata)
            found |= details
        found["avg"] = [
            sum(weight * found[name][index] for name, weight in weighted.items())
            for index in range(len(metadata))
        ]
        return found, {}

    return score


def compute_score(
    data_source: object = None,
    solution_str: str | None = None,
    ground_truth: object = None,
    extra_info: object = None,
    *,
    solution_image: Any = None,
    rules: Rules = "sound",
    ray: str | None = None,
    **ignored: object,
) -> dict[str, float | None]:
    """verl's reward for one sample: an image, or else a reply that holds an SVG document.

    The task is `ground_truth`, or else in `extra_info`. The scores are None for an SVG that a
    browser would draw and our renderer cannot.
    """
    _refuse_near_misses(ignored, "solution_image")
    texts, images = [solution_str], None if solution_image is None else [solution_image]
    return compute_score_batch(
        None, texts, [ground_truth], [extra_info], solution_images=images, rules=rules, ray=ray
    )[0]


def compute_score_batch(
    data_sources: object = None,
    solution_strs: Sequence[str | None] | None = None,
    ground_truths: Sequence[object] = (),
    extra_infos: Sequence[object] | None = None,
    *,
    solution_images: Any = None,
    rules: Rules = "sound",
    ray: str | None = None,
    **ignored: object,
) -> list[dict[str, float | None]]:
    """As `compute_score`, for verl's batch reward manager."""
    _refuse_near_misses(ignored, "solution_images")
    check_rules(rules)
    cluster = None if ray is None else _cluster(ray)
    unscored: list[str | None] = [None] * len(ground_truths)
    if solution_images is None:
        replies = [None] if solution_strs is None else solution_strs
        if None in replies:
            raise InputError("there is nothing to score: give a reply or an image")
        drawings = [
            drawing(reply) if isinstance(done, WorkerDied) else done  # lost by the cluster
            for reply, done in work_through(drawing, map(str, replies), cluster or Threads(0))
        ]
        solution_images, unscored = [d.image for d in drawings], [d.unscored for d in drawings]
    tasks = [
        truth if truth or extra_infos is None else extra_infos[index]
        for index, truth in enumerate(ground_truths)
    ]
    return [
        {
            "score": None if cause else parts["reward"],
            "acc": None if cause else parts["strict"],
            "dense": None if cause else parts["base"],
            "sound_rules": float(rules == "sound"),
        }
        for parts, cause in zip(
            score_batch(solution_images, tasks, rules, cluster), unscored, strict=False
        )
    ]


def _refuse_near_misses(ignored: Mapping[str, object], images: str) -> None:
    """verl passes keywords of its own, so only one that looks meant for us can be an error."""
    for name, value in ignored.items():
        meant = get_close_matches(name.lower(), ("rules", "ray", images), 1, cutoff=0.8)
        if meant or (isinstance(value, str) and value in RULES):
            raise InputError(f"there is no option {name!r}; did you mean {[*meant, 'rules'][0]!r}?")


def _scorer(prefix: str, rules: Rules, ray: str | None) -> Scorer:
    cluster = None if ray is None else _cluster(ray)
    names = [name for name in part_names(rules) if name != "reward"]  # which also compiles

    def score(images: Any, prompts: Any, metadata: Sequence[Any]) -> tuple[list[float], Details]:
        scored = score_batch(images, metadata, rules, cluster)
        details = {f"{prefix}_{name}": [parts[name] for parts in scored] for name in names}
        return [parts["reward"] for parts in scored], details

    return score
