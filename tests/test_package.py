"""What an installed RealityBench promises: a light base, and commands that get the rest."""

import json
import shlex
import subprocess
import sys
import tomllib
from importlib import metadata, resources
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from realitybench import InputError
from realitybench.core import extras
from realitybench.photo.rendering import worker_env
from tests.support.manual import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
HEAVY = {"torch", "transformers", "diffusers", "bpy", "ray", "inspect-ai", "hpsv3"}


def pulled_in(lines, extra=""):
    for wanted in map(Requirement, lines):
        if not wanted.marker or wanted.marker.evaluate({"extra": extra}):
            yield canonicalize_name(wanted.name)
            for chosen in wanted.extras or [""]:
                yield from pulled_in(metadata.requires(wanted.name) or (), chosen)


def test_the_base_install_is_light_and_typed():
    assert len(PROJECT["dependencies"]) <= 30
    everything = set(pulled_in(PROJECT["dependencies"]))
    assert "llvmlite" in everything  # so it follows indirect ones
    assert not everything & HEAVY
    assert resources.files("realitybench").joinpath("py.typed").is_file()


@pytest.mark.usefixtures("warm")
def test_it_says_its_version(cli):
    assert cli("--version").stdout == f"realitybench {PROJECT['version']}\n"


def test_the_commands_the_suites_and_the_reward_import_no_extra():
    script = f"""
import sys
sys.modules.update(dict.fromkeys({[name.replace("-", "_") for name in HEAVY]}))  # each now fails
import realitybench.api, realitybench.cli.main, realitybench.doctor, realitybench.rewards
import realitybench.models.providers.local, realitybench.imagegen.preference.hpsv3
from realitybench.core.registry import load_suite
print(*(load_suite(name).name for name in ("photo", "web", "shapes", "imagegen")))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "photo web shapes imagegen\n", done.stderr


@pytest.mark.parametrize("extra", PROJECT["optional-dependencies"])
def test_a_missing_extra_gives_the_command_that_installs_its_packages(extra):
    with pytest.raises(InputError, match=r"this needs absent\. Install it with: ") as caught:
        extras.import_extra("absent", extra, "this")
    named = shlex.split(str(caught.value))
    assert set(PROJECT["optional-dependencies"][extra]) <= set(named)


@pytest.mark.parametrize(
    ("origin", "wanted"),
    [
        ({"url": ROOT.as_uri(), "dir_info": {}}, f"realitybench[local] @ {ROOT.as_uri()}"),
        (
            {"url": "https://example.org/é r", "vcs_info": {"vcs": "git", "commit_id": "1a2b"}},
            "realitybench[local] @ git+https://example.org/%C3%A9%20r@1a2b",
        ),
        ({"url": "file:///gone/realitybench.whl", "archive_info": {}}, "WHEEL_OR_CHECKOUT[local]"),
        (None, "WHEEL_OR_CHECKOUT[local]"),
    ],
)
def test_a_second_environment_gets_this_release_from_where_it_came(origin, wanted, monkeypatch):
    installed = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    monkeypatch.setattr(metadata, "distribution", lambda name: installed)
    words = shlex.split(extras.own_environment_command("local", "own"))
    assert words[-3:] == ["~/own/bin/pip", "install", wanted]


def test_blender_is_installed_from_the_cache_folder_and_not_the_users(monkeypatch):
    uv = Path("bin", "uv")
    uv.parent.mkdir()
    uv.write_text('#!/bin/sh\necho "ran in $(pwd)" >&2\nexit 1\n')
    uv.chmod(0o755)
    monkeypatch.setenv("PATH", "bin")
    monkeypatch.setenv("REALITYBENCH_CACHE", "cache é")
    monkeypatch.delenv(worker_env.SETTING, raising=False)
    with pytest.raises(InputError, match=r"ran in .*/cache é"):
        worker_env.install()


def test_a_module_in_the_current_folder_does_not_reach_the_workers(cold_cli):
    Path("random.py").write_text("raise SystemExit('the wrong random')")
    done = cold_cli("run", "photo", "--model", "baseline/oracle", "--limit", 1, "--json")
    assert (json.loads(done.stdout)["scored"], done.stderr.count("wrong random")) == (1, 0)
