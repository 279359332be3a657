"""Write commands.md from the commands' own help: python docs/make_commands.py"""

import inspect
from pathlib import Path

from typer.main import get_command

from realitybench.cli.main import build_app
from realitybench.cli.shapes.vvr_bench_evaluate import build_parser

PAGE = Path(__file__).with_name("commands.md")
SUITES = ("photo", "web", "shapes", "imagegen")
OPENING = """\
# Commands

`python docs/make_commands.py` writes this page from the commands' help. A command exits with 0 on
success, 1 on a failed gate or an unfinished run, and 2 on bad input. Results go to stdout, and
warnings and errors to stderr. `run`, `score`, `items` and `selfcheck` also take
[the suite's own flags](#the-suites-own-flags)."""


def page():
    commands = dict(leaves(get_command(build_app())))
    parts = [OPENING, " · ".join(f"[{name}](#{name.replace(' ', '-')})" for name in commands)]
    for name, command in commands.items():
        parts += section(name, command.help, map(row, command.params))
    parts.append("## The suites' own flags")
    for suite in SUITES:
        flags = get_command(build_app(["run", suite])).commands["run"].params
        if own := flags[len(commands["run"].params) :]:
            parts += [f"### {suite}", table(map(row, own))]
    parser = build_parser()
    rows = [(f"`{flag.option_strings[0]}`", flag.help, "") for flag in parser._actions[1:]]
    parts += section(parser.prog, f"{parser.description}\n{parser.epilog}", rows)
    return "\n\n".join(parts) + "\n"


def leaves(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from leaves(command, f"{name} ")
        else:
            yield prefix + name, command


def section(name, text, rows):
    about, example = inspect.cleandoc(text).split("Example: ")
    return [f"## {name}", about.strip(), f"```sh\n{example.strip()}\n```", table(rows)]


def row(parameter):
    is_option = parameter.param_type_name == "option"
    name = " ".join(filter(None, [is_option and parameter.opts[0], parameter.metavar]))
    default = parameter.show_default if isinstance(parameter.show_default, str) else None
    if default is None and parameter.default is not None and parameter.default is not False:
        default = str(parameter.default)
    return f"`{name}`", parameter.help, "required" if parameter.required else default or ""


def table(rows):
    lines = ("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |" for cells in rows)
    return "\n".join(["| Argument | Meaning | Default |", "|---|---|---|", *lines])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
