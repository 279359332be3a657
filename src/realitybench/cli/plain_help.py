"""Help under headings, as plain text. Loading Rich to draw it would take a third of the time."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from typer.core import TyperCommand, TyperGroup


class PlainCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A second --model or --data would silently replace the first."""
        values, _, order = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(order).items():
            value = values.get(flag.name or "")
            # Scripts override a number or a folder by giving it again, which loses nothing.
            if (
                times > 1
                and isinstance(value, str)
                and flag.name != "out"
                and not re.fullmatch(r"[\d.]+", value)
            ):
                ctx.fail(f"{flag.opts[0]} is given {times} times, and takes one value.")
        return super().parse_args(ctx, args)

    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        """The example stays on one line, so that it can be pasted."""
        about, label, example = (self.help or "").partition("Example: ")
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_text(about.strip())
        formatter.write(f"\n  {label}{example.strip()}\n")

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = (
            (_heading(flag, f"{flag.param_type_name.title()}s"), record)
            for flag in self.get_params(ctx)
            if (record := flag.get_help_record(ctx))
        )
        _write(formatter, rows)


class PlainGroup(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = (
            (_heading(command, "Suites"), (name, (command.help or "").partition("\n\n")[0]))
            for name, command in self.commands.items()
        )
        _write(formatter, rows)


def _heading(part: object, usual: str) -> str:
    heading = getattr(part, "rich_help_panel", None)
    return heading if isinstance(heading, str) else usual


def _write(formatter: Any, rows: Iterable[tuple[str, tuple[str, str]]]) -> None:
    sections: dict[str, list[tuple[str, str]]] = {}
    for heading, row in rows:
        sections.setdefault(heading, []).append(row)
    for heading, listed in sections.items():
        with formatter.section(heading):
            formatter.write_dl(listed)
