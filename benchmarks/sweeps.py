"""Three nights of six checkpoints on all four suites, from one sweep file.

    python -m benchmarks.sweeps [--out FOLDER]

The checkpoints are scripted, on loopback. Each answers a share of the items rightly, and a tenth of
its answers are drawn anew each night. The first night is killed and resumed, the second has equal
checkpoints, and in the third one checkpoint has forgotten how to draw shapes.
"""

import argparse
import base64
import hashlib
import io
import json
import random
import subprocess
import sys
import threading
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

import tomli_w
from PIL import Image

import realitybench
from realitybench.core.registry import load_suite
from realitybench.core.types import Request
from realitybench.models.attachments import data_urls
from tests.support.server import Server, chat, image

SKILL = {f"checkpoint-{n}": share for n, share in enumerate((0.3, 0.45, 0.6, 0.75, 0.85, 0.95), 1)}
PLANTED = ("night-3", "checkpoint-5", "shapes")
CONCURRENCY, KILL_AT = 4, 150  # the call at which the first night is killed
LIMITS = {"photo": 40, "web": 1, "shapes": 40, "imagegen": 30}
BASELINES = {"photo": ("always-adequate", "oracle"), "web": ("blank", "oracle")}
BASELINES["shapes"] = ("scatter", "oracle")


@cache
def plain(colour: str) -> bytes:
    Image.new("RGB", (64, 64), colour).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def digest(*parts: str) -> str:
    return hashlib.sha256("".join(parts).encode()).hexdigest()


class Lab:
    """Serves the checkpoints, and a judge that passes green pictures."""

    def __init__(self) -> None:
        self.night, self.asked, self.victim = "", Counter[tuple[str, ...]](), None
        self.suites = {name: load_suite(name) for name in LIMITS}
        self.items = {
            digest(item.prompt, *data_urls(item.images)[0]): (name, item)
            for name, limit in LIMITS.items()
            for item in realitybench.items(name, limit=limit)
        }
        self._lock, self._answer = threading.Lock(), cache(self._baseline)
        self.server = Server()
        self.server.answer = self.answer

    def answer(self, call):
        self.server.calls.clear()
        model, parts = call.body["model"], call.prompt
        parts = [{"text": parts}] if isinstance(parts, str) else parts
        urls = [part["image_url"]["url"] for part in parts if "image_url" in part]
        if model == "judge":
            seen = Image.open(io.BytesIO(base64.b64decode(urls[0].partition(",")[2])))
            return chat("VERDICT: PASS" if seen.getpixel((0, 0))[1] > 100 else "VERDICT: FAIL")
        key = digest(*(part["text"] for part in parts if "text" in part), *urls)
        suite, _ = self.items[key]
        with self._lock:
            self.asked[self.night, model, key] += 1
            if self.victim and self.asked.total() == KILL_AT:
                self.victim.kill()
            tonight = random.Random(self.night + model + key)
            luck = tonight if tonight.random() < 0.1 else random.Random(model + key)
            share = 0.1 if (self.night, model, suite) == PLANTED else SKILL[model]
            return {**self._answer(key, luck.random() < share), "model": f"{model}-{self.night}"}

    def _baseline(self, key: str, is_right: bool) -> dict:
        suite, item = self.items[key]
        if suite == "imagegen":
            return image(plain("green" if is_right else "red"))
        response = self.suites[suite].baselines[BASELINES[suite][is_right]](Request(item))
        return image(response.image) if response.image else chat(response.text)


def start(*words: object) -> subprocess.Popen:
    command = [sys.executable, "-m", "realitybench", *map(str, words), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def finish(process: subprocess.Popen, status: int) -> dict:
    printed, errors = process.communicate()
    assert process.returncode == status, (process.returncode, errors.decode()[-3000:])
    return json.loads(printed or "{}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path)
    out = parser.parse_args().out or Path(mkdtemp())
    out.mkdir(parents=True, exist_ok=True)
    lab = Lab()
    url = f"{lab.server.url}/v1"
    suites = [{"suite": name, "limit": limit} for name, limit in LIMITS.items()]
    suites[-1] |= {"judge": "openai/judge", "judge_base_url": url, "judge_price_call": 0.001}
    models = [{"model": f"openai/{name}", "base_url": url, "price_call": 0.01} for name in SKILL]
    plan = {"format": 1, "max_cost": 20, "concurrency": CONCURRENCY}
    (file := out / "nightly.toml").write_text(
        tomli_w.dumps(plan | {"models": models, "suites": suites})
    )

    def night(label: str) -> subprocess.Popen:
        lab.night = label
        return start("sweep", file, "--label", label, "--out", out, "--workers", 1)

    lab.victim = night("night-1")
    finish(lab.victim, -9)
    for label in ("night-1", "night-2", "night-3"):
        done = finish(night(label), 0)
        asked = [count for key, count in lab.asked.items() if key[0] == label]
        again = sum(asked) - len(asked)
        print(
            f"{label}: {len(done['pairs'])} pairs, {len(asked)} answers, {again} asked twice, "
            f"${done['cost']:.2f}",
            flush=True,
        )
        assert len(asked) == len(SKILL) * len(lab.items)
        assert again <= (CONCURRENCY if label == "night-1" else 0)

    for new, old, status in (("night-2", "night-1", 0), ("night-3", "night-2", 1)):
        gate = finish(start("compare", out / new, out / old, "--fail-if-worse"), status)
        print(f"{new} against {old}: exit {status}, worse: {gate['worse']}")
        assert not gate["doubts"]
        assert all(PLANTED[1] in one and PLANTED[2] in one for one in gate["worse"])
    print(f"Report: {done['report']}")


if __name__ == "__main__":
    main()
