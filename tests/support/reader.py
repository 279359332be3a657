"""Follows a page of the manual as its reader would, with loopback stand-ins for every model."""

import io
import json
import os
import re
import shutil
import sys
import threading
import tomllib
from contextlib import contextmanager, redirect_stdout
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import ModuleType
from typing import NamedTuple
from unittest.mock import patch

from PIL import Image
from pytest import MonkeyPatch

import realitybench
from realitybench.photo.briefs import review_briefs
from realitybench.photo.grading.baselines import true_answers
from tests.support.manual import FENCE, ROOT, commands_in, text_of
from tests.support.scripted_models import ScriptedModels, is_right_picture
from tests.support.server import Server
from tests.support.warm import run_here

EXAMPLE_SUITE = ROOT / "examples" / "suite"
# These need Blender or a trainer, or never end. Their own tests run them.
NOT_RUN = re.compile(r"^install-blender|^run photo .*--turns|^serve|from (trl|reward_client) ")
# In a quick reading, the first of these that fits a command replaces its flags.
SMALL = {
    "--dry-run": {},
    "^run web": {"--only": "level=1", "--limit": 1},
    "^run photo .*photo:field": {"--limit": 12},
    "^run shapes": {"--limit": 3},
    "^run imagegen .*runs/": {"--only": "level=5", "--limit": 20},
    "^run imagegen": {"--limit": 2},
    "^generate": {"--count": 5},
}


class Shown(NamedTuple):
    """A block of output on a page, and what the command or code above it really printed."""

    block: re.Match
    printed: str
    is_whole: bool  # whether all before it ran at the size that the page gives

    @property
    def renewed(self):
        """The block as it should be. A line "…" at either end stands for lines left out."""
        old = self.block[2].splitlines()
        lines = [line.rstrip() for line in self.printed.strip().splitlines()]
        if old[0] == "…":
            opening = re.match(r"\D+", old[1])[0]
            at = next((n for n, line in enumerate(lines) if line.startswith(opening)), None)
            assert at is not None, f"no line starts with {opening!r}:\n{self.printed}"
            lines = ["…", *lines[at:]]
        if old[-1] == "…":
            lines = [*lines[: len(old) - 1], "…"]
        return "\n".join([*lines, ""])


def install_example_suite(site):
    """What pip leaves for the example. Pip itself would download a build backend."""
    project = tomllib.loads((EXAMPLE_SUITE / "pyproject.toml").read_text())["project"]
    ((group, entries),) = project["entry-points"].items()
    (info := site / f"{project['name']}-{project['version']}.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    lines = [f"[{group}]", *(f"{name} = {value}" for name, value in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    shutil.copy(EXAMPLE_SUITE / "weekdays.py", site)


def follow(page, quickly, only_to_last_output=False):
    """Runs the page's commands and code in the current folder, which must be empty."""
    with _reader(quickly) as reader:
        shown, blocks = [], list(FENCE.finditer(text_of(page)))
        while only_to_last_output and blocks[-1][1] != "text":
            blocks.pop()
        for block in blocks:
            kind, text = block.groups()
            if kind == "toml" and (name := re.match(r"# (\S+\.toml)\n", text)):
                reader.save(name[1], text)
            elif kind == "python" and not NOT_RUN.search(text):
                reader.execute(text)
            elif kind == "sh":
                for words, status in commands_in(text):
                    if not NOT_RUN.search(" ".join(words)):
                        reader.type(words, status)
            elif kind == "text":
                shown.append(Shown(block, reader.printed, reader.is_whole))
        return shown


class _Reader:
    def __init__(self, quickly, server, app):
        self.quickly, self.printed, self.is_whole = quickly, "", True
        self.models = server.answer = ScriptedModels()
        self.address, self.app = f"{server.url}/v1", app

    def save(self, name, text):
        Path(name).write_text(re.sub(r"http://localhost:\d+/v1", self.address, text))

    def execute(self, code):
        script = ModuleType("__main__")
        Path("script.py").write_text(code)
        script.__file__ = str(Path("script.py").resolve())
        with MonkeyPatch.context() as swap, redirect_stdout(io.StringIO()) as printed:
            swap.setitem(sys.modules, "__main__", script)
            exec(code, vars(script))
        self.printed = printed.getvalue()

    def type(self, words, status):
        line, flags = " ".join(words), {}
        if self.quickly:
            flags |= next((small for start, small in SMALL.items() if re.search(start, line)), {})
            self.is_whole &= not flags
        for model, address in {"--model": "--base-url", "--judge": "--judge-base-url"}.items():
            if not re.match("baseline/|cmd/", _value(words, model) or "cmd/"):
                flags[address] = self.address
        if words[0] in ("run", "score", "sweep", "selfcheck", "grade"):
            flags["--workers"] = 1
        self.models.label = _value(words, "--label")
        if "jobs" in words and not Path("jobs").exists():
            _bring_jobs()
        if labels := _value(words, "--labels"):
            _label_pictures(Path(labels))
        swaps = {"http://localhost:5173": self.app}
        words = [swaps.get(word, word) for word in words]
        for flag, value in flags.items():
            at = words.index(flag) if flag in words else len(words)
            words[at : at + 2] = flag, value
        done = run_here("realitybench", words)
        assert done.returncode == status and done.stdout, f"{line}\n{done.stdout}{done.stderr}"
        self.printed = done.stdout.replace(self.app, "http://localhost:5173")
        self.printed = self.printed.replace(f"{Path.cwd()}/", "")


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def _reader(quickly):
    Path("examples").symlink_to(ROOT / "examples")
    (agent := Path("bin/my-agent").resolve()).parent.mkdir()
    agent.write_text("#!/bin/sh\necho '<!doctype html>' > index.html\n")
    agent.chmod(0o755)
    files = partial(_QuietFiles, directory=ROOT / "examples" / "web" / "newsletter")
    server, app = Server(), ThreadingHTTPServer(("127.0.0.1", 0), files)
    threading.Thread(target=app.serve_forever, args=(0.01,), daemon=True).start()
    environment = {
        "PATH": f"{agent.parent}{os.pathsep}{os.environ['PATH']}",
        "REALITYBENCH_CACHE": str(Path("cache").resolve()),
        "COLUMNS": "100",
    }
    try:
        with patch.dict(os.environ, environment):
            yield _Reader(quickly, server, f"http://127.0.0.1:{app.server_port}")
    finally:
        server.close()
        app.shutdown()
        app.server_close()


def _value(words, flag):
    return words[words.index(flag) + 1] if flag in words else None


def _bring_jobs():
    """Two solar jobs from the sample: one of acceptable photos, and one with a rejected photo."""
    photos = sorted(realitybench.items("photo", only={"domain": "solar"}), key=_shows_a_fault)
    for job, spoiled in {"1041": None, "1042": "rail_attachment"}.items():
        for item in photos:
            environment = item.truth.environment
            (folder := Path("jobs", job, environment)).mkdir(parents=True, exist_ok=True)
            room = (2 if environment == "equipment_label" else 1) - len(list(folder.iterdir()))
            if room and item.truth.acceptable != (environment == spoiled):
                shutil.copy(item.images[0], folder)


def _shows_a_fault(item):
    faults, readings = review_briefs()[item.truth.environment].faults, true_answers(item)
    return any(fault.shown_by(readings.get(key)) for key, fault in faults.items())


def _label_pictures(labels):
    """As a person who is never wrong."""
    page = Path("labelling/index.html").read_text("utf-8")
    pictures = json.loads(re.search("PHOTOS = (.*);", page)[1])
    rows = [
        f"{one['id']},{is_right_picture(Image.open(Path('labelling', one['image'])))}"
        for one in pictures
    ]
    labels.write_text("\n".join(["id,label", *rows]))
