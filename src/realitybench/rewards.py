"""The shapes reward, in the forms that Flow-GRPO and verl call. See docs/shapes-reward.md.

Every function is safe across threads, and none imports Torch.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from realitybench.core.errors import InputError, suggest
from realitybench.shapes.datasets import export_prompts
from realitybench.shapes.reward.batches import part_names, score_batch
from realitybench.shapes.verdict import Rules, check_rules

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


def vvr_score(device: object = None) -> Scorer:
    """Flow-GRPO's `fn(images, prompts, metadata)`, under the published rules. It runs on the CPU.

    The function returns each image's reward from 0 to 1, and the reward's parts by name.
    """
    return _scorer("vvr", "published")


def vvr_sound_score(device: object = None) -> Scorer:
    """As `vvr_score`, under the sound rules."""
    return _scorer("vvr_sound", "sound")


def multi_score(device: object, weights: Mapping[str, float]) -> Callable[..., tuple[Details, Any]]:
    """In place of Flow-GRPO's function of this name, for the rewards `vvr` and `vvr_sound`."""
    factories = {"vvr": vvr_score, "vvr_sound": vvr_sound_score}
    weighted = dict(weights.items())  # the trainer's configuration is not quite a dictionary
    for name in weighted or [""]:
        if name not in factories:
            raise InputError(f"there is no reward {name!r} here; {suggest(name, factories)}")
    scorers = {name: factories[name](device) for name in weighted}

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
    rules: Rules = "published",
    **ignored: object,
) -> dict[str, float]:
    """verl's reward for one sample: an image, or else a reply that holds an SVG document.

    The task is `ground_truth`, or else in `extra_info`.
    """
    texts, images = [solution_str], None if solution_image is None else [solution_image]
    return compute_score_batch(
        None, texts, [ground_truth], [extra_info], solution_images=images, rules=rules
    )[0]


def compute_score_batch(
    data_sources: object = None,
    solution_strs: Sequence[str | None] | None = None,
    ground_truths: Sequence[object] = (),
    extra_infos: Sequence[object] | None = None,
    *,
    solution_images: Any = None,
    rules: Rules = "published",
    **ignored: object,
) -> list[dict[str, float]]:
    """As `compute_score`, for verl's batch reward manager."""
    check_rules(rules)
    if solution_images is None:
        replies = [None] if solution_strs is None else solution_strs
        solution_images = [_drawing(reply) for reply in replies]
    tasks = [
        truth if truth or extra_infos is None else extra_infos[index]
        for index, truth in enumerate(ground_truths)
    ]
    return [
        {
            "score": parts["reward"],
            "acc": parts["strict"],
            "dense": parts["base"],
            "sound_rules": float(rules == "sound"),
        }
        for parts in score_batch(solution_images, tasks, rules)
    ]


def _scorer(prefix: str, rules: Rules) -> Scorer:
    names = [name for name in part_names(rules) if name != "reward"]  # which also compiles

    def score(images: Any, prompts: Any, metadata: Sequence[Any]) -> tuple[list[float], Details]:
        scored = score_batch(images, metadata, rules)
        details = {f"{prefix}_{name}": [parts[name] for parts in scored] for name in names}
        return [parts["reward"] for parts in scored], details

    return score


def _drawing(reply: str | None) -> bytes | None:
    from realitybench.models.svg import DEFAULT_SIZE, BadSvg, rasterise

    if reply is None:
        raise InputError("there is nothing to score: give a reply or an image")
    _check_renderer()
    try:
        return rasterise(reply, *DEFAULT_SIZE)
    except BadSvg:
        return None


@cache
def _check_renderer() -> None:
    """A broken install must stop training, and not pass for a policy that cannot draw."""
    from realitybench.models.svg import rasterise

    rasterise("<svg><g/></svg>", 8, 8)
