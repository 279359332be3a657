"""Prove the rules on real renders: an oracle passes, and its counterfactuals fail."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice

from realitybench.core.progress import Progress
from realitybench.core.suite import Proof
from realitybench.core.workers.pool import WorkerDied, work_through
from realitybench.photo.grading.acceptability import Measurements, Rule, Rules, judge
from realitybench.photo.grading.counterfactuals import AlteredShot, counterfactuals
from realitybench.photo.rendering import frames
from realitybench.photo.rendering.camera import Capture
from realitybench.photo.rendering.frames import POSITIVE, RANDOM, FrameSpec, Taken, expose
from realitybench.photo.rendering.measuring import PIXEL_CHECKS, measure_framing, measure_occlusion
from realitybench.photo.rendering.renderer import Renderer, RenderFailed, own_renderer, threads_each
from realitybench.photo.rendering.worker_env import install

MOST_ORACLES = 6  # if a scene has no room for a counterfactual, the next one is tried
MOST_RENDERS = 3  # of one counterfactual, for one oracle
STEP = 8  # light is traced coarsely, which no check depends on


def prove(
    environments: Sequence[str], rules: Rules, workers: int, progress: Progress
) -> Iterator[Proof]:
    install()
    workers = min(workers, len(environments))
    progress.start("Rendering proofs", len(environments))
    job = partial(_prove_environment, rules, threads_each(workers))
    for name, proofs in work_through(job, environments, workers):
        yield from [Proof(name, None, str(proofs))] if isinstance(proofs, WorkerDied) else proofs
        progress.advance("Rendering proofs")


def _prove_environment(rules: Rules, threads: int, name: str) -> list[Proof]:
    rule, renderer = rules[name], own_renderer(threads)
    problems: dict[str | None, str | None] = dict.fromkeys([None, *rule], "no frame passes")
    try:
        for scene, shot in islice(
            frames.promising_shots(FrameSpec(0, name, POSITIVE, 0), rule), MOST_ORACLES
        ):
            oracle = expose(scene, shot, renderer.render(scene, shot.pose, STEP), Capture())
            if judge(oracle.measurements, rule).acceptable:
                problems[None] = None
                for check in (check for check in rule if problems[check]):
                    problems[check] = _counterfactual_problem(name, check, rule, oracle, renderer)
            if not any(problems.values()):
                break
    except RenderFailed as failure:
        return [Proof(name, None, str(failure))]
    return [Proof(name, check, problem) for check, problem in problems.items()]


def _counterfactual_problem(
    name: str, check: str, rule: Rule, oracle: Taken, renderer: Renderer
) -> str | None:
    def fails(measured: Measurements) -> tuple[str, ...]:
        return judge(measured, {c: limit for c, limit in rule.items() if c in measured}).failed

    def is_worth_rendering(counterfactual: AlteredShot) -> bool:
        wanted = () if check in PIXEL_CHECKS else (check,)
        return (
            fails(measure_framing(counterfactual.shot) | measure_occlusion(*counterfactual[:2]))
            == wanted
        )

    if check in oracle.shot.measured:  # of the work, not of the photo: it takes other scenes
        others = (frames.random_shot(FrameSpec(0, name, RANDOM, number)) for number in count())
        candidates: Iterator[AlteredShot] = (AlteredShot(*other) for other in islice(others, 40))
    else:
        candidates = counterfactuals(check, rule[check].limit, oracle.scene, oracle.shot)
    problem, renders = "no counterfactual's geometry fails this check alone", 0
    for scene, shot, capture in filter(is_worth_rendering, candidates):
        render = oracle.render
        if scene is not oracle.scene or shot is not oracle.shot:
            if (renders := renders + 1) > MOST_RENDERS:
                break
            render = renderer.render(scene, shot.pose, STEP)
        failed = fails(expose(scene, shot, render, capture).measurements)
        if failed == (check,):
            return None
        problem = f"the counterfactual fails {', '.join(failed) or 'nothing'}"
    return problem
