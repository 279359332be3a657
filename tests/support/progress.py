"""A command that is slowed by a busy machine tells stderr of its progress now and then."""

import re

_PROGRESS = re.compile(r"(Asking|Grading) [\d,]+/[\d,]+(, \$[\d,.]+)?(, \d+ s left)?\n?")


def without_progress(lines):
    return (line for line in lines if not _PROGRESS.fullmatch(line))
