"""A model must not climb the leaderboard by withholding verdicts."""

import json
from pathlib import Path

import pytest

from realitybench.photo.suite import Photo
from realitybench.report.site import write_site
from tests.support.photo_sets import TAPE, frame, make_set
from tests.support.reports import make_run

YES, NO = (json.dumps({"adequate": said, **TAPE}) for said in (True, False))


@pytest.fixture
def run():
    frames = [frame(n, acceptable=n < 10) for n in range(39)] + [frame(39, stratum="positive")]
    data = make_set(frames)

    def made(name, reply):
        return make_run(name, lambda item: reply(int(item.id.rpartition("_")[2])), data, Photo())

    return made


def ranking(*runs):
    (only,) = write_site(runs, Path("site"))["rankings"]
    return only["ranked_by"], {one["name"].removeprefix("test/"): one for one in only["runs"]}


def test_replies_without_a_verdict_count_against_a_ranking(run):
    prose = run("prose", lambda n: "I see a roof." if n else YES)
    _, runs = ranking(prose, run("good", lambda n: YES if n < 11 or n == 39 else NO))
    assert (runs["good"]["rank"], runs["prose"]["rank"]) == (1, 2)
    summary = json.loads(next(prose.glob("gradings/*/summary.json")).read_text())
    assert (summary["precision"], summary["recall"]) == pytest.approx((1 / 30, 1 / 11))
    assert summary["answered_only"]["f1"] == 1


def test_a_run_without_f1_leaves_the_others_ranked_by_it(run):
    ranked_by, runs = ranking(
        run("always", lambda n: YES),
        run("good", lambda n: YES if n < 9 else NO),
        run("strict", lambda n: YES if n == 39 else NO),
    )
    assert ranked_by == "f1"
    assert [runs[name]["rank"] for name in ("good", "always", "strict")] == [1, 2, None]
