"""With imagegen, whose truth is the judge's question."""

from pathlib import Path

import pytest

from tests.support.judges import (
    DARK,
    LIGHT,
    command,
    command_json,
    fair,
    judge_at,
    write_images,
    write_suite,
)
from tests.support.server import image


@pytest.fixture
def run(server, other_server):
    server.replies(image(LIGHT))
    other_server.answer = fair
    model = "--model", "openai/m", "--base-url", server.url
    return "run", "imagegen", "--data", write_suite(3), *model, *judge_at(other_server)


def correct(was="question 0?", now="corrected?"):
    path = Path("suite.csv")
    path.write_text(path.read_text().replace(was, now))


def test_two_runs_of_one_model_keep_their_own_answers(run, server, other_server):
    command(*run, "--out", "first")
    server.replies(image(DARK))
    command(*run, "--out", "second")
    correct()

    def score(*args, status=0):
        return command("score", "imagegen", *args, *judge_at(other_server), status=status)

    assert "pass rate: 100.0%" in score("first").stdout
    assert "pass rate: 0.0%" in score("second").stdout
    score("first", "--out", "both")
    assert "holds other answers" in score("second", "--out", "both", status=2).stderr


def test_the_same_command_after_a_correction_pays_only_for_that(run, server, other_server):
    command(*run, "--limit", 2)
    correct()
    assert command_json(*run, "--dry-run")["to_ask"] == 1
    assert command_json(*run)["scored"] == len(server.calls) == 3
    correct("corrected?", "question 0?")  # back to a folder that lacks the third image
    assert command_json(*run)["scored"] == len(server.calls) == 3
    assert len(other_server.calls) == 4


def test_a_named_folder_says_how_to_keep_its_answers(run):
    command(*run, "--out", "run")
    correct()
    assert "'realitybench score imagegen run'" in command(*run, "--out", "run", status=2).stderr


def test_images_made_elsewhere_are_judged_again_only_on_the_corrected_question(server):
    server.answer = fair
    images = write_images("images", LIGHT, DARK, LIGHT)
    score = "score", "imagegen", images, "--data", write_suite(3), *judge_at(server)
    command(*score)
    correct()
    assert command_json(*score)["scored"] == 3
    assert len(server.calls) == 4


def test_a_baseline_may_read_the_truth_and_so_answers_afresh():
    model = "--model", "baseline/blank", "--judge", "baseline/always-pass"
    run = "run", "imagegen", "--data", write_suite(2), *model
    first = command_json(*run)["folder"]
    correct()
    command("score", "imagegen", first, *model[2:])
    assert command_json(*run, "--dry-run")["to_ask"] == 2


def test_an_earlier_filter_that_no_longer_fits_does_not_lock_the_run(run, server):
    Path("suite.csv").write_text("id,prompt,question,category\na,a,a?,Loggos\nb,b,b?,Maps\n")
    command(*run, "--only", "category=Loggos")
    correct("Loggos", "Logos")
    assert command_json(*run)["scored"] == len(server.calls) == 2
