"""Write the reference pages that come from the source: python -m scripts.make_reference"""

import ast
import inspect
import json
import textwrap
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin, get_type_hints

from typer.main import get_command

from realitybench.cli.main import build_app
from realitybench.cli.shapes.vvr_bench_evaluate import build_parser
from realitybench.core.registry import load_suite
from realitybench.core.store import schemas
from realitybench.core.store.manifest import Manifest
from realitybench.imagegen.routing import Routing
from realitybench.photo import briefs
from realitybench.photo.grading.acceptability import CHECKS, default_rules
from realitybench.photo.problems import PROBLEMS
from realitybench.photo.retakes.advice import INSTRUCTIONS
from realitybench.photo.review import checklist
from realitybench.sweeps import sweep_file
from realitybench.training import server
from realitybench.web.tasks import schema as web
from scripts.declarations import fields_of, paragraphs, sentence, signature, tree_of

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
MARK = "<!-- Written from the source by: python -m scripts.make_reference -->"
SUITES = ("photo", "web", "shapes", "imagegen")
MODULES = {  # None stands for the module's __all__
    "realitybench": None,
    "realitybench.rewards": None,
    "realitybench.shapes": None,
    "realitybench.shapes.drawing": "Figure draw",
    "realitybench.core.suite": "Suite Proof",
    "realitybench.core.types": "Item ItemSet Request Response Check Grade Scored Estimate Figures",
    "realitybench.core.statistics": "mean_score by_tag",
    "realitybench.core.judges": "JudgedSuite Judge",
    "realitybench.core.profiles": "Profile Glossary",
    "realitybench.core.needs": "Need",
    "realitybench.core.training": "Training",
}
# Each file's top level, and then its tables.
FILES = {
    "A web task": {
        "": web.WebTask,
        "[controls]": web.Control,
        "[endpoints.NAME]": web.ApiEndpoint,
        "[[journeys]]": web.Journey,
        "steps": web.Step,
        "[session]": web.Session,
        "[[invalid]]": web.Invalid,
        "[[races]]": web.Race,
        "[[scenarios]]": web.Scenario,
    },
    "A brief": {
        "": briefs._BriefTable,
        "[keys.NAME]": briefs._KeyTable,
        "[faults.KEY]": briefs.FaultTable,
    },
    "A checklist": {"": checklist._ChecklistTable, "[[photos]]": checklist._PhotoTable},
    "A routing file": {"": Routing},
    "A run's files": {
        "run.json": Manifest,
        "responses.jsonl": schemas.ResponseLine,
        "grades.jsonl": schemas.GradeLine,
    },
    "A request for rewards": {"": server._Batch, "answers": server._Answer},
}


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in lines)


def listed(names):
    return ", ".join(f"`{name}`" for name in names)


def commands():
    yield "# Commands"
    yield (
        "A command exits with 0 on success, 1 on a failed gate or an unfinished run, and 2 on bad\n"
        "input. Results go to stdout, and warnings and errors to stderr. `run`, `score`, `items`\n"
        "and `selfcheck` also take [the suite's own flags](#the-suites-own-flags)."
    )
    every = dict(_leaves(get_command(build_app())))
    yield " · ".join(f"[{name}](#{name.replace(' ', '-')})" for name in every)
    for name, command in every.items():
        yield from _command(name, command.help, map(_flag, command.params))
    yield "## The suites' own flags"
    for suite in SUITES:
        flags = get_command(build_app(["run", suite])).commands["run"].params
        if own := flags[len(every["run"].params) :]:
            yield from (f"### {suite}", table(("Argument", "Meaning", "Default"), map(_flag, own)))
    parser = build_parser()
    rows = [(f"`{flag.option_strings[0]}`", flag.help, "") for flag in parser._actions[1:]]
    yield from _command(parser.prog, f"{parser.description}\n{parser.epilog}", rows)


def _leaves(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _leaves(command, f"{name} ")
        else:
            yield prefix + name, command


def _command(name, text, rows):
    about, example = inspect.cleandoc(text).split("Example: ")
    yield from (f"## {name}", about.strip(), f"```sh\n{example.strip()}\n```")
    yield table(("Argument", "Meaning", "Default"), rows)


def _flag(parameter):
    is_option = parameter.param_type_name == "option"
    name = " ".join(filter(None, [is_option and parameter.opts[0], parameter.metavar]))
    default = parameter.show_default if isinstance(parameter.show_default, str) else None
    if default is None and parameter.default is not None and parameter.default is not False:
        default = str(parameter.default)
    return f"`{name}`", parameter.help, "required" if parameter.required else default or ""


def python():
    yield "# Python"
    yield (
        "Each main command is a function of `realitybench`. A suite is a name or an instance of\n"
        "`Suite`. The other keywords are [the command's flags](commands.md), with `params`,\n"
        "`headers` and `only` as dictionaries, and other repeatable flags as lists. Bad input\n"
        "raises `InputError`. The modules under `core` are for\n"
        "[a suite of your own](../guides/add-a-suite.md)."
    )
    seen = set()
    for path, names in MODULES.items():
        module = import_module(path)
        yield from (f"## {path}", *paragraphs(module.__doc__)[:1])
        things = [getattr(module, name) for name in (names.split() if names else module.__all__)]
        for thing in things if names else sorted(things, key=inspect.isclass):
            yield f"### {thing.__name__}"
            yield from ["It is described above."] if thing in seen else _documented(thing)
            seen.add(thing)


def _documented(thing):
    tree, _ = tree_of(thing)
    if inspect.isfunction(thing):
        yield f"```text\n{textwrap.fill(signature(tree), 80, subsequent_indent='    ')}\n```"
        yield from paragraphs(ast.get_docstring(tree))
        return
    yield from paragraphs(ast.get_docstring(tree))
    rows = [(f"`{field.name}`", field.comment or _typed(field)) for field in fields_of(thing)]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and (node.name[0] != "_" or node.name == "__init__"):
            called = signature(node).replace("__init__", thing.__name__)
            rows.append((f"`{called}`", " ".join(paragraphs(ast.get_docstring(node)))))
    if rows:
        yield table(("Member", "Meaning"), rows)


def _typed(field):
    return field.annotation and f"`{field.annotation.removesuffix(' | None').split(' | ')[0]}`"


def keys():
    yield "# File keys"
    yield "Every TOML file starts with `format = 1`. An unknown key is an error."
    yield "## A sweep file"
    yield (
        "Most keys are [the flags of `run`](commands.md#run), and the command's flags override\n"
        "those at the top. A model's `suites` lists the only suites to give it, and its `name`\n"
        "stands for it in reports and comparisons."
    )
    places = [
        ("the top", listed(sweep_file._OF_A_FILE)),
        ("`[[models]]`", listed(sweep_file._OF_A_MODEL)),
        ("`[[suites]]`", f"{listed(sweep_file._OF_A_SUITE)}, and the suite's own, such as `judge`"),
    ]
    yield table(("Place", "Keys"), places)
    yield "## A rule file"
    yield (
        "It has a table for each photo environment, with an entry for each check to make, as in\n"
        "`distance = { limit = 0.6, margin = 0.05 }`, or `lean = 6` for no margin."
    )
    rows = [
        (f"`{name}`", sentence(one.meaning), "at least" if one.more_is_better else "at most")
        for name, one in CHECKS.items()
    ]
    yield table(("Check", "Measures", "The limit is"), rows)
    for title, tables in FILES.items():
        yield f"## {title}"
        for name, kind in tables.items():
            yield from [f"### `{name}`"] if name else []
            yield from paragraphs(ast.get_docstring(tree_of(kind)[0]))
            yield table(("Key", "Meaning", "Default"), (_key(kind, f) for f in fields_of(kind)))


def _key(kind, field):
    meaning, hint = field.comment, get_type_hints(kind)[field.name]
    if get_origin(hint) is Literal:
        meaning += f" It is one of {listed(get_args(hint))}."
    default = "required" if field.annotation.startswith("Required[") else ""
    if known := getattr(kind, "model_fields", {}).get(field.name):
        if known.is_required():
            default = "required"
        elif isinstance(known.default, int | str) and known.default != "":
            default = f"`{json.dumps(known.default)}`"
    return f"`{field.name}`", meaning or "As in [a `Response`](python.md#response).", default


def figures():
    yield "# Figures and baselines"
    yield (
        "Each suite's figures are listed here under their keys in `--json`, where a share runs\n"
        "from 0 to 1. A report shows the same definitions."
    )
    for name in SUITES:
        suite = load_suite(name)
        glossary = resolve_name(suite.profile).glossary
        rows = [(f"`{k}`", suite.labels.get(k, ""), text) for k, text in glossary.figures.items()]
        yield from (f"## {name}", table(("Key", "Shown as", "Meaning"), rows))
        rows = [(f"`baseline/{one}`", glossary.baselines[one]) for one in suite.baselines]
        yield table(("Baseline", "What it does"), rows)


def environments():
    yield "# Photo environments"
    yield (
        "These are the requirements, keys and limits of `photo:field` and of every set that you\n"
        "generate. In the pictures, acceptable and rejected photos alternate. `photo:sample` is\n"
        "older, and a line under each table says where its keys differ."
    )
    for name, brief in briefs.field_briefs().items():
        yield f"## {name}"
        yield f"![Photos of {name}](../images/photo-{name}.jpg)"
        yield f"**Requirement ({brief.domain}).** {brief.requirement}"
        rows = [(f"`{n}`", key.question, _form(key)) for n, key in brief.keys.items()]
        yield table(("Key", "Question", "Answer"), rows)
        old = briefs.built_in_briefs()[name].keys
        changes = [f"there is no `{n}`" for n in brief.keys if n not in old] + [
            f"`{n}` is answered as {_form(key)}"
            for n, key in old.items()
            if n not in brief.keys or _form(key) != _form(brief.keys[n])
        ]
        yield from [f"In the sample, {'; '.join(changes)}."] if changes else []
        if extra := [f"`{n}`" for n in brief.keys if n not in briefs.review_briefs()[name].keys]:
            yield f"`review` does not need a firm's photo to show {', '.join(extra)}."
        if brief.faults:
            yield "**Faults.** " + " ".join(fault.means for fault in brief.faults.values())
        limits = (
            f"`{check}` {'≥' if CHECKS[check].more_is_better else '≤'} {limit:g} (± {margin:g})"
            for check, (limit, margin) in default_rules()[name].items()
        )
        yield f"**[Limits](keys.md#a-rule-file), with their margins.** {', '.join(limits)}."
    yield "## Problems"
    yield "A model names what is wrong with a photo from this list."
    yield table(("Problem", "Meaning"), ((f"`{n}`", p.meaning) for n, p in PROBLEMS.items()))
    yield "## Instructions for a retake"
    yield table(("Instruction", "The crew will"), ((f"`{n}`", m) for n, m in INSTRUCTIONS.items()))


def _form(key):
    within = f", within {key.tolerance:g}" if key.tolerance else ""
    return key.form + within + " (not scored)" * (key.scored == "never")


def pages():
    makers = commands, python, keys, figures, environments
    return {FOLDER / f"{one.__name__}.md": "\n\n".join([*one(), MARK]) + "\n" for one in makers}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
