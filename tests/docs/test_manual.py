"""The manual against the product: its commands, its Python, its links and its reference."""

import csv
import re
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
from scripts import count_words, make_reference
from tests.support.manual import DOCS, FENCE, GUIDES, PAGES, ROOT, blocks, command_lines, text_of
from tests.support.reader import follow

OUTSIDE = "weekdays"  # the suite that test_extending.py installs and runs

# These need Blender, a key or a download, take more than a few seconds, or never end.
ONLY_PARSED = re.compile(
    r"^(demo|serve|baselines|install-blender|generate|selfcheck|preference|calibrate imagegen) "
    r"|--manifest|--ray|vvr:"
)
READS = (
    "answers",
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
    if (task := given.get("task")) and f"# {task}\n" not in text_of("guides/gate-an-app.md"):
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
        "generate web --out tasks --preset fast",
        "report runs/first",
    ],
)
def test_a_wrong_command_would_be_caught(line):
    with pytest.raises(
        Exception, match=r"No such option|Missing|there is no|has no|no item has"
    ) as e:
        check_values(parse(line.split()))
    assert isinstance(e.value, InputError) or e.value.exit_code == 2


@pytest.mark.usefixtures("warm")
@pytest.mark.parametrize("page", [page for page in GUIDES if "add-a-suite" not in page])
def test_a_reader_gets_what_the_page_shows(page):
    shown = follow(page, quickly=True)
    assert shown
    for one in shown:
        fresh = one.renewed
        assert fresh == one.block[2] or not one.is_whole, f"python -m scripts.make_outputs {page}"


@pytest.mark.usefixtures("warm")
def test_the_readme_runs_every_suite():
    follow("README.md", quickly=True)
    rows = csv.DictReader(Path("site/leaderboard.csv").read_text("utf-8-sig").splitlines())
    assert {row["suite"] for row in rows if row["rank"]} == {"photo", "web", "shapes", "imagegen"}


@pytest.mark.usefixtures("warm", "in_checkout")
def test_the_commands_of_the_reference_run_if_they_need_nothing_more(cli):
    ran = []
    for words in (w for page in PAGES if "reference/" in page for w in command_lines(page)):
        line = " ".join(words) + " "
        words = [path for word in words for path in expanded(word)]
        given = parse(words)
        if line not in ran and not ONLY_PARSED.search(line) and has_its_inputs(given):
            assert cli(*cheap(words, given)).stdout, line
            ran.append(line)
    assert {line.split()[0] for line in ran} >= {"doctor", "run", "sweep", "tasks", "prompt"}


@pytest.mark.usefixtures("in_checkout")
@pytest.mark.parametrize(
    ("page", "printed"), [("reference/shapes.md", "4"), ("reference/runs.md", "1.0 None")]
)
def test_the_python_of_the_reference_runs(page, printed, capsys):
    for block in blocks(page, "python"):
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
    ours = re.findall(
        r"(?<![\w/.])(?:examples|benchmarks|docs|scripts|src|tests)/[\w/.*-]*[\w*]", text
    )
    if page == "CHANGELOG.md":  # it names what is gone
        ours = []
    assert broken + [name for name in ours if not any(ROOT.glob(name))] == []


def test_the_index_and_the_site_lead_to_every_page():
    pages = {name for name, path in PAGES.items() if DOCS in path.parents}
    assert set(re.findall(r"\]\(([\w/-]+\.md)", text_of("index.md"))) == pages - {"index.md"}
    assert set(re.findall(r'"([\w/-]+\.md)"', (ROOT / "zensical.toml").read_text())) == pages


def test_the_docs_hold_only_pages_and_the_pictures_that_those_show():
    text = "".join(map(text_of, PAGES))
    others = (path for path in DOCS.rglob("*.*") if path.suffix not in (".md", ".css"))
    assert [path for path in others if f"{path.relative_to(DOCS).as_posix()})" not in text] == []


def test_the_pages_from_the_source_are_current():
    for path, fresh in make_reference.pages().items():
        assert path.read_text("utf-8") == fresh, "run python -m scripts.make_reference"


def test_the_manual_stays_short():
    assert count_words.words_in("| a | b |\n|---|---|\n[c](d e) f\n```sh\ng\n```\n") == 4
    found = count_words.counts()
    assert sum(map(found.get, GUIDES)) < count_words.MOST_IN_GUIDES
    assert sum(found.values()) < count_words.MOST_IN_ALL
