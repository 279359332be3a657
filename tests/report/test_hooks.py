import re
from pathlib import Path

import pytest

import realitybench
from realitybench.core.errors import InputError
from realitybench.core.io import digests
from realitybench.core.registry import load_hook, load_suite, suite_names
from realitybench.core.summary import NO_VERDICT

SOURCE = Path(realitybench.__file__).parent


def test_the_shared_code_names_no_suite_or_metric_of_one():
    metrics = {name for suite in suite_names() for name in load_suite(suite).labels}
    own = {name for name in metrics if "_" in name} | {"f1", "blender", "hpsv3"}
    own -= {NO_VERDICT}  # the harness's own score, for any suite with judges
    words = re.compile(rf"\b({'|'.join([*suite_names(), *own])})\b", re.IGNORECASE)
    files = [SOURCE / "doctor.py", *SOURCE.glob("core/**/*"), *SOURCE.glob("report/**/*")]
    code = [file for file in files if file.suffix in (".py", ".js", ".html", ".css")]
    assert len(code) > 50
    assert not [
        (file.name, word) for file in code for word in words.findall(file.read_text("utf-8"))
    ]


@pytest.mark.parametrize("name", suite_names())
def test_a_profile_and_needs_are_no_part_of_the_grader(name, monkeypatch):
    monkeypatch.setattr(digests, "files_sha256", lambda files: {file.name for file in files})
    names = digests.code_sha256.__wrapped__(type(load_suite(name)).__module__)
    assert "suite.py" in names
    assert not names & {"profile.py", "profiles.py", "needs.py"}


def test_a_hook_that_does_not_load_is_named():
    with pytest.raises(InputError, match="json:PROFILE"):
        load_hook("json:PROFILE")


@pytest.mark.parametrize("name", suite_names())
def test_a_suite_defines_every_figure_and_baseline(name):
    suite = load_suite(name)
    profile = load_hook(suite.profile)
    glossary = profile.glossary
    figures = {*suite.labels, *suite.headline, *suite.percentages, *suite.formulas}
    assert figures == glossary.figures.keys()
    assert suite.baselines.keys() == glossary.baselines.keys()
    named = [*profile.rank_by, *suite.lower_is_better, *profile.weakness_metrics]
    assert figures >= {*named, *glossary.absent, *profile.beside, *profile.beside.values()}
    assert profile.first_table in glossary.tags
    assert suite.items(None).source in glossary.terms
    sentences = [text for words in vars(glossary).values() for text in words.values()]
    assert all(text.endswith(".") and len(text.split()) > 3 for text in sentences)
