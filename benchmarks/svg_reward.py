"""What an SVG reply costs in the reward, against the same picture as pixels. Takes a minute."""

import time
from collections.abc import Callable
from functools import partial

import psutil

from realitybench.core.io.images import as_rgb
from realitybench.models.providers.svg import DEFAULT_SIZE, rasterise
from realitybench.rewards import compute_score_batch

COUNT, ROUNDS = 40, 5
PAINTS = ("red", "blue", "green", "orange")


def reply(number: int, with_css: bool) -> str:
    shapes = []
    for place in range(2 + number % 8):
        x, y, paint = 90 + place % 3 * 165, 90 + place // 3 * 165, PAINTS[(number + place) % 4]
        fill = f'class="{paint}"' if with_css else f'fill="{paint}"'
        shapes.append(f'<circle cx="{x}" cy="{y}" r="{30 + number % 30}" {fill}/>')
    rules = "".join(f":root {{ --{p}: {p} }} .{p} {{ fill: var(--{p}) }}" for p in PAINTS)
    style = f"<style>{rules}</style>" * with_css
    return f'```svg\n<svg viewBox="0 0 512 512">{style}{"".join(shapes)}</svg>\n```'


def cpu_seconds() -> float:
    """Of this process and its renderers."""
    others = psutil.Process().children()
    return time.process_time() + sum(sum(one.cpu_times()[:2]) for one in others)


def cost(work: Callable[[], object]) -> float:
    work()
    start = cpu_seconds()
    for _ in range(ROUNDS):
        work()
    return (cpu_seconds() - start) / ROUNDS / COUNT


def main() -> None:
    task = {"objects": [{"id": p, "color": p, "shape": "circle", "count": 1} for p in PAINTS]}
    for rules in ("sound", "published"):
        score = partial(compute_score_batch, ground_truths=[task] * COUNT, rules=rules)
        for with_css in (False, True):
            replies = [reply(number, with_css) for number in range(COUNT)]
            pixels = [as_rgb(rasterise(one, *DEFAULT_SIZE)) for one in replies]
            assert score(solution_strs=replies) == score(solution_images=pixels)
            drawn = cost(partial(score, solution_strs=replies))
            given = cost(partial(score, solution_images=pixels))
            kind = "with a style sheet" if with_css else "plain"
            times = f"{1e3 * drawn:.1f} ms against {1e3 * given:.1f}"
            print(f"{rules} rules, {kind}: {drawn / given:.1f} times ({times})")


if __name__ == "__main__":
    main()
