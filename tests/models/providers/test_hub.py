"""A name on the hub stands for its latest commit. The cache here is a stand-in, and offline."""

from pathlib import Path

import pytest
from huggingface_hub import constants

from realitybench import InputError, Outcome, Response
from realitybench.models.providers import local
from tests.support.quiz import run_quiz


def test_new_weights_do_not_get_the_old_ones_score(server, warm, monkeypatch):
    def run(commit, out=None):
        repository = Path("hub/models--made-up--quiz")
        for file, text in ((f"snapshots/{commit}/config.json", "{}"), ("refs/main", commit)):
            (repository / file).parent.mkdir(parents=True, exist_ok=True)
            (repository / file).write_text(text)
        return run_quiz(server, out, model="hf/made-up/quiz", base_url=None)

    def generate(model, request):
        return Response(Outcome.ANSWERED, "yes" if model.served.endswith("a") else "no")

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(Path("hub").resolve()))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(local.Transformers, "prepare", lambda model: None)
    monkeypatch.setattr(local.Transformers, "_generate", generate)
    old, new = run("a" * 40), run("b" * 40)
    assert (old.metrics["correct"].value, new.metrics["correct"].value) == (1, 0)
    assert list(old.served) == ["made-up/quiz@" + "a" * 40]
    assert (run("a" * 40).folder, run("b" * 40).folder) == (old.folder, new.folder)
    with pytest.raises(InputError, match="is now made-up/quiz@b"):
        run("b" * 40, old.folder)
