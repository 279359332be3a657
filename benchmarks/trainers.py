"""What rewards cost a trainer: `python -m benchmarks.trainers [photo] [web] [server] [t5]`.

Times are CPU seconds of every process involved, so that other work on the machine counts little.
`t5` needs the `tokenizers` package, and downloads T5's tokenizer.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import psutil

from realitybench.rewards import multi_score, training_rows, trl_reward
from realitybench.shapes.drawing import draw
from realitybench.shapes.generator.layout import lay_out
from realitybench.shapes.generator.t5_tokens import t5_tokens
from realitybench.shapes.generator.task_sets import SetSpec
from realitybench.shapes.task.parsing import parse_task
from realitybench.training.client import Client


def cpu_seconds() -> float:
    total = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])  # with the children that have ended
    return total


def rate(name: str, work: Callable[[], object], answers: int, times: int = 1) -> float:
    cpu, start = cpu_seconds(), time.perf_counter()
    for _ in range(times):
        work()
    cpu, wall, count = cpu_seconds() - cpu, time.perf_counter() - start, answers * times
    print(f"{name}: {count / cpu:,.2f} a CPU second, {count / wall:,.2f} a second", flush=True)
    return cpu / count


def oracles(reward: Callable[..., list[float | None]], rows: list[dict]) -> None:
    truths, replies = ([row[name] for row in rows] for name in ("ground_truth", "completion"))
    found = reward(completions=replies, ground_truth=truths)
    assert np.allclose(found, 1), found


def photo() -> None:
    rows = training_rows("photo", "photo:sample", with_oracle=True)
    (work := partial(oracles, trl_reward("photo"), rows))()
    rate("photo replies", work, len(rows), 40)


def web() -> None:
    reward = trl_reward("web")
    (first,) = training_rows("web", count=1, level=1)
    prose = partial(reward, completions=["I cannot."], ground_truth=[first["ground_truth"]])
    prose()  # starts the browser
    rate("web replies that are no page", prose, 1, 4)
    for level in (1, 2, 3):
        rows = training_rows("web", count=2, level=level, with_oracle=True)
        rate(f"right web pages of level {level}", partial(oracles, reward, rows), len(rows))


def server() -> None:
    rows = list(SetSpec("fast", count=64).rows())
    tasks = [parse_task(row["visual_spec_json"]) for row in rows]
    images = np.stack([np.asarray(draw(lay_out(task), task.background)) for task in tasks])
    photos = training_rows("photo", "photo:sample", with_oracle=True)
    command = [sys.executable, "-m", "realitybench", "serve", "--port", "0", "--workers", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            client = Client(process.stdout.readline().split()[-1])
            seconds = []
            for where, factory in (("in process", multi_score), ("served", client.multi_score)):
                (work := partial(factory(None, {"vvr_sound": 1}), images, None, rows))()
                seconds.append(rate(f"shapes at 512 px, {where}", work, len(rows), 3))
            print(f"  served against in process: {seconds[1] / seconds[0]:.1f}")
            (work := partial(oracles, client.trl_reward("photo"), photos))()
            rate("photo replies, served", work, len(photos), 20)
        finally:
            process.terminate()


def t5() -> None:
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download("google-t5/t5-small", "tokenizer.json"))
    sets = (SetSpec(name, 1, count=2000) for name in ("easy", "matched", "challenge"))
    prompts = [row["prompt"] for recipe in sets for row in recipe.rows()]
    over = [t5_tokens(prompt) - len(tokenizer.encode(prompt).ids) for prompt in prompts]
    print(f"Of {len(over):,} prompts, our count is {min(over)} to {max(over)} over T5's own")
    assert min(over) >= 0


if __name__ == "__main__":
    os.environ.setdefault("REALITYBENCH_ALLOW_NO_SANDBOX", "1")  # the pages are our own
    for name in sys.argv[1:] or ("photo", "web", "server"):
        {"photo": photo, "web": web, "server": server, "t5": t5}[name]()
