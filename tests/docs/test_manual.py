"""The manual against the product: its commands, its Python, its links and its reference."""

import re
import runpy
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
import typer
from typer.main import get_command

from realitybench import InputError
from realitybench.cli.main import build_app, check_names
from realitybench.cli.option_flags import named_suite
from realitybench.cli.shapes.vvr_bench_evaluate import build_parser
from realitybench.core.io.params import read_filters
from realitybench.core.registry import load_suite
from realitybench.core.run.selection import Selection
from realitybench.core.settings import ModelOptions
from realitybench.models.names import choose_model
from realitybench.models.programs.program import CommandLine
from realitybench.web.generator.sets import find_app
from realitybench.web.tasks.catalogue import find_task
from tests.support.manual import FENCE, PAGES, ROOT, blocks, command_lines

OUTSIDE = "weekdays"  # the suite that test_extending.py installs and runs

# These need Blender, a key or a download, take more than a few seconds, or never end.
ONLY_PARSED = re.compile(
    r"^(demo|serve|baselines|install-blender|generate|selfcheck|preference|calibrate imagegen) "
    r"|--manifest|--tape|vvr:|hf/|relantic/|^score imagegen|^run web --model baseline/"
    r"|^run photo .*--turns"
)
READS = (
    "predictions",
    "data",
    "file",
    "document",
    "manifest",
    "routing",
    "folder",
    "a",
    "b",
    "runs",
    "ratings",
)


@cache
def app_for(*start):
    return get_command(build_app(start))


def parse(words):
    """As the real command line does, short of running the command."""
    command = app_for(words[0], *filter(None, [named_suite(words)]))
    check_names(words)
    rest = list(words)
    while hasattr(command, "commands"):
        command = command.commands[rest.pop(0)]
    with suppress(typer.Exit):  # --help
        return command.make_context(command.name, rest).params
    return {}


def check_values(given):
    if task := given.get("task"):
        assert find_app(task) or find_task(task, ROOT)
    if given.get("suite") and (model := given.get("model")) and not model.startswith("hf/"):
        options = ModelOptions(base_url=given["base_url"], via=given["via"])
        line = given.get("command") and CommandLine(given["command"], ROOT)
        choose_model(model, load_suite(given["suite"]), options, line)
    if given.get("suite") == "web" and not given["data"]:
        Selection(read_filters(given.get("only"))).items(load_suite("web").items(None))


def expanded(word):
    return ("*" in word and sorted(map(str, Path().glob(word)))) or [word]


def has_its_inputs(given):
    values = [given[name] for name in READS if given.get(name)]
    paths = [path for v in values for path in (v if isinstance(v, list | tuple) else [v])]
    return all(Path(path).exists() for path in paths)


def cheap(words, given):
    """A hosted model is planned for and not asked, and a baseline gets a few items."""
    if model := given.get("model"):
        is_free = all(name.startswith("baseline/") for name in (model, given.get("judge") or model))
        is_free &= not given.get("routing")
        return [*words, "--limit", "3", "--workers", "1"] if is_free else [*words, "--dry-run"]
    return [*words, "--workers", "1"] if "workers" in given else words


@pytest.fixture
def in_checkout(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")


@pytest.mark.parametrize("page", PAGES)
def test_every_command_parses_and_names_things_that_exist(page):
    for words in command_lines(page):
        if OUTSIDE not in words:
            check_values(parse(words))
    for words in command_lines(page, "vvr-bench-evaluate"):
        build_parser().parse_args(words)


@pytest.mark.parametrize(
    "line",
    [
        "run shapes --model baseline/oracle --environment tape_gap",
        "run shapes --model baseline/naive",
        "selfcheck web --only task=signup",
        "prompt signup",
        "generate web --out tasks",
        "report runs/first",
    ],
)
def test_a_wrong_command_would_be_caught(line):
    with pytest.raises(
        Exception, match=r"No such option|Missing|there is no|has no|no item has"
    ) as e:
        check_values(parse(line.split()))
    assert isinstance(e.value, InputError) or e.value.exit_code == 2


@pytest.mark.usefixtures("warm", "in_checkout")
def test_the_commands_that_need_nothing_more_run(cli):
    ran = []
    for words in (w for page in PAGES for w in command_lines(page) if OUTSIDE not in w):
        line = " ".join(words) + " "
        words = [path for word in words for path in expanded(word)]
        given = parse(words)
        if line not in ran and not ONLY_PARSED.search(line) and has_its_inputs(given):
            assert cli(*cheap(words, given)).stdout, line
            ran.append(line)
    commands = {line.split()[0] for line in ran}
    assert commands >= {"doctor", "run", "score", "items", "tasks", "prompt", "grade", "report"}


@pytest.mark.usefixtures("warm", "in_checkout")
@pytest.mark.parametrize(
    ("page", "printed"),
    [("python.md", "12 "), ("shapes.md", "4"), ("shapes-sound.md", "sound False")],
)
def test_the_python_examples_run(page, printed, capsys):
    for block in blocks(page, "python")[: None if page == "python.md" else 1]:
        exec(block, {})
    assert printed in capsys.readouterr().out


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", path.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_lead_somewhere(page):
    path = PAGES[page]
    text = path.read_text("utf-8")
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", FENCE.sub("", text)):
        file, _, anchor = link.partition("#")
        target = path.parent / file if file else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    ours = re.findall(r"(?<![\w/.])(?:examples|benchmarks|docs|src|tests)/[\w/.*-]*[\w*]", text)
    assert broken + [name for name in ours if not any(ROOT.glob(name))] == []


def test_the_readme_leads_to_every_page():
    readme = PAGES["README.md"].read_text("utf-8")
    assert [name for name in PAGES if name != "README.md" and f"(docs/{name}" not in readme] == []


def test_the_command_reference_is_current():
    fresh = runpy.run_path(ROOT / "docs" / "make_commands.py")["page"]()
    assert PAGES["commands.md"].read_text("utf-8") == fresh, "run python docs/make_commands.py"
