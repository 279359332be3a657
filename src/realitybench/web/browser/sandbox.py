"""Chromium's sandbox refuses to run as root, and a wrapper script may turn it off unseen."""

import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

NOBODY = 65534  # the user and the group
_AS_NOBODY = (
    f"import os, sys; os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY}); "
    "os.chdir('/'); os.execv(sys.argv[1], sys.argv[1:])"
)


@contextmanager
def as_nobody(program: Path) -> Iterator[str]:
    """A script with which root starts the browser, once, as an unprivileged user."""
    usual = Path(tempfile.gettempdir()).resolve()
    parent = usual if _is_public(usual) else "/tmp"
    name = tempfile.mkdtemp("", "realitybench-", parent)
    try:
        folder, home, script = Path(name), Path(name, "home"), Path(name, "start")
        # Playwright's download lies under /root. No folder but a browser's own is laid open.
        if not _is_public(program) and program.with_name("icudtl.dat").exists():
            shutil.copytree(program.parent, folder / "browser", copy_function=_link_or_copy)
            program = folder / "browser" / program.name
        for path in (folder, *folder.rglob("*/")):
            path.chmod(0o755)
        home.mkdir(0o700)
        os.chown(home, NOBODY, NOBODY)
        # The environment is emptied, since it holds keys. Of two profile folders the last counts.
        kept = [f"{key}={os.environ.get(key, '')}" for key in ("PATH", "LD_LIBRARY_PATH")]
        drop_root = [sys.executable, "-IS", "-c", _AS_NOBODY]
        start = [*drop_root, str(program)]
        command = shlex.join(
            ["/usr/bin/env", "-i", *kept, f"HOME={home}", f"TMPDIR={home}", *start]
        )
        profile = shlex.quote(f"--user-data-dir={home}/profile")
        # It tidies up even if our own process is killed. A container's root may be barred from
        # another user's files, so their owner goes first.
        removals = [*drop_root, "/bin/rm", "-rf", str(home)], ["rm", "-rf", name]
        tidy = shlex.quote(" 2>/dev/null; ".join(map(shlex.join, removals)))
        text = f'#!/bin/sh\ntrap {tidy} EXIT\n{command} "$@" {profile}\n'
        script.write_text(text, encoding="utf-8")
        script.chmod(0o700)
        yield str(script)
    finally:
        shutil.rmtree(name, ignore_errors=True)


def are_confined(renderers: Sequence[int]) -> bool:
    """Whether Linux has them in a process namespace below ours, and filters their system calls."""
    try:
        ours, *theirs = (Path(f"/proc/{pid}/status").read_text() for pid in ("self", *renderers))
    except OSError:
        return False
    return bool(theirs) and all(
        _depth(status) > _depth(ours) and "Seccomp:\t2" in status for status in theirs
    )


def _depth(status: str) -> int:
    return "".join(re.findall("NSpid:.*", status)).count("\t")


def _is_public(path: Path) -> bool:
    return all(part.stat().st_mode & 0o001 for part in (path, *path.parents))


def _link_or_copy(source: str, target: str) -> None:
    with suppress(OSError):  # as from one file system to another
        if Path(source).stat().st_mode & 0o004:
            os.link(source, target)
            return
    Path(shutil.copyfile(source, target)).chmod(0o755)
