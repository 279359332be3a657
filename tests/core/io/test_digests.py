import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import realitybench
from realitybench.core.io.digests import code_sha256

SUITES = ("photo", "web", "shapes", "imagegen")
# An edit, and the suites whose id it must change.
EDITS = {
    "core/io/normalizing.py": {"photo", "imagegen"},
    "core/run/grading.py": set(SUITES),
    "photo/suite.py": {"photo"},
    "photo/environments/tape_gap.toml": {"photo"},
    "web/suite.py": {"web"},
    "web/browser/scripts/sight.js": {"web"},
    "shapes/suite.py": {"shapes"},
    "shapes/published/masks/colours.py": {"shapes"},
    "imagegen/suite.py": {"imagegen"},
    "imagegen/verdicts.py": {"imagegen"},
    "cli/report.py": set(),
}
SCRIPT = """
import json, sys
from pathlib import Path
import realitybench
from realitybench.core.io.digests import code_sha256
from realitybench.core.registry import load_suite

def ids():
    code_sha256.cache_clear()
    return {suite.name: suite.grader["grader_sha256"] for suite in suites}

suites, package = [load_suite(name) for name in sys.argv[1].split()], Path(realitybench.__file__)
assert package.is_relative_to(Path.cwd())
found = [ids()]
for name in sys.argv[2:]:
    assert (file := package.parent / name).is_file(), name
    file.write_text(file.read_text("utf-8") + "\\n", "utf-8")
    found.append(ids())
print(json.dumps(found))
"""


def test_an_edit_to_grading_code_changes_the_graders_id(tmp_path):
    skipped = shutil.ignore_patterns("__pycache__", "*.jpg")
    shutil.copytree(Path(realitybench.__file__).parent, "realitybench", ignore=skipped)
    command = [sys.executable, "-c", SCRIPT, " ".join(SUITES), *EDITS]
    ids = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": "."}))
    for (edit, wanted), before, after in zip(EDITS.items(), ids, ids[1:], strict=False):
        changed = {name for name in SUITES if before[name] != after[name]}
        assert changed >= wanted if edit.startswith("core/") else changed == wanted, edit


def test_an_outside_package_is_followed_through_relative_and_late_imports(monkeypatch):
    Path("theirs").mkdir()
    Path("theirs/__init__.py").write_text("def grade():\n    from . import marking\n")
    Path("theirs/marking.py").write_text("try:\n    from .limits import MOST\nfinally:\n    pass\n")
    monkeypatch.syspath_prepend(Path.cwd())
    __import__("theirs")
    digests = set()
    for most in (1, 2):
        Path("theirs/limits.py").write_text(f"MOST = {most}")
        digests.add(code_sha256.__wrapped__("theirs"))
    assert len(digests) == 2


def test_a_module_without_source_does_not_hash_to_nothing():
    with pytest.raises(LookupError):
        code_sha256("realitybench.absent")
