import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from realitybench.cli.main import build_app
from realitybench.core.registry import options_class, suite_class

pytestmark = pytest.mark.usefixtures("warm")

SUITES = ("photo", "web", "shapes", "imagegen")
# Typer itself loads Pydantic.
HEAVY = {"numpy", "numba", "PIL", "playwright", "pyarrow", "scipy", "loky", "jinja2"}


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("dmeo", "did you mean 'demo'?"),
        ("install_blender", "did you mean 'install-blender'?"),
        ("shapes --model baseline/blank", "did you mean 'run shapes'?"),
        ("generate shaeps --out x", "did you mean 'shapes'?"),
        ("generate music --out x", "choose from photo, web, shapes, imagegen"),
        ("run phto --environment tape_gap", "did you mean 'photo'?"),
        ("run --model baseline/blank wbe", "did you mean 'web'?"),
        ("run web --model opnai/gpt-5", "did you mean 'openai'?"),
        ("run web --model baseline/niave", "did you mean 'naive'?"),
        ("run web --model baseline/naive --only task=logni", "did you mean 'login'?"),
        ("run imagegen --model baseline/blank --judge opnai/gpt-5", "did you mean 'openai'?"),
        ("prompt chekout", "did you mean 'checkout'?"),
        ("generate photo --environment tape-gap --out x", "did you mean 'tape_gap'?"),
        ("items photo --environment car_plat", "did you mean 'car_plate'?"),
    ],
)
def test_a_mistyped_name_gets_a_suggestion(cli, line, hint):
    assert hint in cli(*line.split(), status=2).stderr


@pytest.mark.parametrize(
    "line",
    [
        "items photo --data ~no-such-user",
        "items web --data loop",
        "preference loop other --logits none.csv",
        "compare nested nested",
    ],
)
def test_an_odd_path_is_a_plain_error(cli, line):
    Path("loop").symlink_to("loop")
    Path("nested").mkdir()
    Path("nested/run.json").write_text("[" * 100_000)
    assert cli(*line.split(), status=2).stderr.startswith("Error: ")


def test_every_help_has_an_example_of_its_own_command():
    def check(command, path):
        assert f"Example: {path} " in " ".join(command.help.split()) + " "
        for name, inner in getattr(command, "commands", {}).items():
            check(inner, f"{path} {name}")

    check(get_command(build_app()), "realitybench")


def test_help_loads_no_heavy_library():
    script = f"""
import contextlib, sys
from realitybench.cli import main
from realitybench.cli.shapes import vvr_bench_evaluate
for sys.argv[1:] in [["--help"], *(["run", suite, "--help"] for suite in {SUITES})]:
    with contextlib.suppress(SystemExit):
        main.main()
vvr_bench_evaluate.build_parser().format_help()
print("loaded:", sorted({HEAVY} & sys.modules.keys()))
"""
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--judge-base-url" in out
    assert out.endswith("loaded: []\n")


@pytest.mark.parametrize("suite", SUITES)
def test_the_flags_are_the_suites_own_options(suite):
    assert options_class(suite) is suite_class(suite).Options
