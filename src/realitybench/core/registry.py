"""Suites by name. Built-in and outside ones register alike, through an entry point."""

from importlib.metadata import entry_points

from realitybench.core.errors import InputError, suggest
from realitybench.core.types import Suite

GROUP = "realitybench.suites"


def load_suite(name: str) -> Suite:
    known = entry_points(group=GROUP)
    if name not in known.names:
        raise InputError(f"there is no suite {name!r}; {suggest(name, sorted(known.names))}")
    suite: Suite = known[name].load()()
    return suite
