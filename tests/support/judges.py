"""An image model and judges on loopback, for the imagegen suite. A light image deserves a pass."""

import base64
import csv
import io
import json
from pathlib import Path

from PIL import Image

from realitybench.core.io.images import encode_png
from tests.support.server import chat
from tests.support.warm import run_here


def grey(level):
    return encode_png(Image.new("RGB", (8, 8), (level,) * 3))


LIGHT, DARK, BLACK = grey(200), grey(50), grey(0)


def asked(call):
    """The words of a call to a judge."""
    return call.body["messages"][0]["content"][0]["text"]


def shown(call):
    urls = [part["image_url"]["url"] for part in call.body["messages"][0]["content"][1:]]
    return [Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))) for url in urls]


def levels(call):
    return [image.getpixel((0, 0))[0] for image in shown(call)]


def verdict(passes, cost=None):
    usage = cost and {"cost": cost}
    return chat(f"It is so.\nVERDICT: {'PASS' if passes else 'FAIL'}", usage=usage)


def fair(call, cost=None):
    return verdict(levels(call)[0] > 128, cost)


def write_suite(count, path="suite.csv", question="question"):
    with Path(path).open("w", newline="") as file:
        rows = [[f"p{n}", f"prompt {n}", f"{question} {n}?"] for n in range(count)]
        csv.writer(file).writerows([["id", "prompt", "question"], *rows])
    return path


def write_images(folder, *images):
    Path(folder).mkdir(exist_ok=True)
    for n, image in enumerate(images):
        Path(folder, f"p{n}.png").write_bytes(image)
    return folder


def write_routing(*settings, **servers):
    """The judges are asked in the order given, and `settings` are the last one's."""
    lines = ["format = 1", f"default = {json.dumps(list(servers))}"]
    for name, server in servers.items():
        lines += [f"[judges.{name}]", f'model = "openai/{name}"', f'base_url = "{server.url}"']
    Path("routing.toml").write_text("\n".join([*lines, *settings]))
    return "--routing", "routing.toml"


def judge_at(server, name="judge"):
    return "--judge", f"openai/{name}", "--judge-base-url", server.url


def command(*args, status=0):
    """In this process, which saves a second's start-up."""
    done = run_here("realitybench", args)
    assert done.returncode == status, done.stderr
    return done


def command_json(*args, status=0):
    return json.loads(command(*args, "--json", status=status).stdout)
