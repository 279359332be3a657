"""The errors that callers tell apart, and help with their wording."""

import re
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, argument or value cannot be used. The message names it and the cause."""


class Unsuited(InputError):
    """A model cannot take a suite, although neither is wrong by itself. A sweep goes on."""


class TryAgain(Exception):
    """A call to a model failed in a way that may pass."""

    def __init__(
        self, cause: str, after: float | None = None, rate_limit: bool = False, billed: bool = False
    ) -> None:
        super().__init__(cause)
        self.after = after  # the wait that the server asked for, in seconds
        self.rate_limit = rate_limit  # a limit that passes, and that fewer calls would not meet
        self.billed = billed  # the model may have done the work, and the provider may charge for it


class StopRun(Exception):
    """No call will succeed until the user acts. The run can then be resumed."""


class ClusterLost(RuntimeError):
    """The Ray cluster is out of reach. What was stored stays, and the work can be resumed."""

    def __str__(self) -> str:
        return f"the Ray cluster is lost ({self.args[0]})"


def first_line(error: Exception) -> str:
    """Of a library's message, which may run to pages."""
    return str(error).strip().partition("\n")[0][:300]


def describe(error: Exception) -> str:
    """For damage in a file of ours. A KeyError's own message is only the key."""
    return f"{error} is missing" if isinstance(error, KeyError) else first_line(error)


def suggest(name: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likely one, or else all of them."""
    names = list(known)
    if close := get_close_matches(str(name).lower(), names, n=1):
        return f"did you mean {close[0]!r}?"
    return f"choose from {name_some(names, 12)}" if names else "there are none to choose from"


def name_some(names: Iterable[str], most: int = 5) -> str:
    """The first few names of a list that may be too long to print."""
    listed = list(names)
    rest = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def in_judge_terms(error: Exception) -> str:
    """A model's complaint, with the flags that mend it for a judge."""
    return re.sub(r"--(?=api-key-env|base-url|header|param\b|max-tokens)", "--judge-", str(error))
