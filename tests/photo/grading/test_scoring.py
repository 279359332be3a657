import json

import pytest

from realitybench.core.types import Item, Request, Scored
from realitybench.photo.briefs import AnswerKey, built_in_briefs
from realitybench.photo.grading.answer_matching import mark
from realitybench.photo.grading.figures import figures
from realitybench.photo.grading.proofs import prove_scorer
from realitybench.photo.grading.replies import read_reply
from realitybench.photo.grading.scoring import grade_reply
from realitybench.photo.grading.truth import Truth
from realitybench.photo.sets.tape import grade_reading
from realitybench.photo.suite import Photo
from tests.support.photo_sets import TAPE, frame, make_set, scored

RIGHT = {"adequate": True, **TAPE}
PLATE = {"plate": "7ABC123", "state": "CA"}


def key(environment, name):
    return built_in_briefs()[environment].keys[name]


def score(frames, replies):
    by_id = {one.id: reply for one, reply in zip(frames, replies, strict=True)}
    return scored(Photo(), make_set(frames, images=False), lambda item: by_id[item.id])


def tape_scores(text):
    truth = Truth("tape_gap", True, True, True, True, TAPE)
    return grade_reply(truth, built_in_briefs()["tape_gap"].prompt, text).scores


@pytest.mark.parametrize(
    ("environment", "name", "truth", "right", "wrong"),
    [
        ("tape_gap", "reading_in", 4.88, [5, 5.005, 4.755], [5.1, 5.5, 5.006, "5", None, 10**400]),
        ("tape_gap", "gap_in", 4.72, [4.8, 4.97, 4.47], [4, 5.5, float("nan")]),
        ("tape_gap", "gap_in", 1.0, [1], [True]),
        ("tape_gap", "tilted", False, [False], [True, 0, "false", None]),
        ("slope_gauge", "reading_deg", 22.6, [22.4, 22.8], [22.39, 22.81]),
        ("breaker_label", "main_amps", 200, [200, 200.0], [201, 200.4, "200"]),
        ("equipment_label", "model", "IQ8+ 72-M", ["iq8+72m", "IQ8+_72/M."], ["IQ8 72-M", ""]),
        ("ro_board", "ro_number", "04417", ["04 417"], [4417, "4417"]),
        ("car_view", "face", "front", ["front"], ["Front", "rear", ["front"]]),
    ],
)
def test_each_kind_of_answer(environment, name, truth, right, wrong):
    marks = [mark(key(environment, name), truth, given) for given in right + wrong]
    assert marks == [1] * len(right) + [0] * len(wrong)


def test_circuits_score_the_f1_of_their_pairs():
    def pairs(*given):
        return [{"name": name, "amps": amps} for name, amps in given]

    truth = pairs(("A/C", 30), ("Lights", 15), ("Lights", 15))
    circuits = key("breaker_label", "circuits")
    assert mark(circuits, truth, pairs(("lights", 15), ("ac", 30), ("LIGHTS", 15))) == 1
    assert mark(circuits, truth, pairs(("Lights", 15), ("A/C", 20))) == 2 / 5
    assert mark(circuits, truth, [*pairs(("A/C", 30), ("A/C", 30), ("Lights", "15")), 7]) == 2 / 7
    assert mark(circuits, truth, []) == mark(circuits, truth, "A/C") == 0
    assert mark(AnswerKey("list"), [], []) == 1


def test_the_worked_example_of_934_frames():
    frames = [frame(n, acceptable=n < 182) for n in range(934)]
    reply = {"adequate": True, "reading_in": 5, "gap_in": 4, "tilted": False}
    summary = score(frames, [reply] * 934)
    names = ("precision", "recall", "f1", "documentation", "in_grammar")
    assert [round(summary[name], 2) for name in names] == [0.19, 1.0, 0.33, 0.67, 1.0]
    assert summary["intervals"]["precision"] == pytest.approx([0.171, 0.221], abs=0.001)
    assert summary["intervals"]["f1"] == pytest.approx([0.29, 0.36], abs=0.01)
    assert summary["by"]["key"]["tape_gap/tilted"]["documentation"]["n"] == 934
    assert summary["by"]["key"]["tape_gap/gap_in"]["documentation"]["n"] == 182


def test_which_frames_precision_and_recall_are_over():
    yes, no = RIGHT, {**RIGHT, "adequate": False}
    cases = [
        (frame(0), yes),
        (frame(1), no),
        (frame(2, acceptable=False), yes),
        (frame(3, acceptable=False), no),
        (frame(4, stratum="positive"), yes),
        (frame(5, stratum="positive"), yes),
        (frame(6, acceptable=False, acceptability_scored=False), yes),
        (frame(7, acceptability_scored=False), no),
        (frame(8), {**RIGHT, "adequate": "true"}),
        (frame(9, acceptable=False), "Looks fine to me."),
    ]
    summary = score(*zip(*cases, strict=True))
    assert (summary["precision"], summary["recall"], summary["no_verdict"]) == (1 / 3, 3 / 5, 2)
    answered = summary["answered_only"]
    assert (answered["precision"], answered["recall"]) == (1 / 2, 3 / 4)
    assert answered["f1"] == pytest.approx(0.6)
    assert summary["in_grammar"] == 0.8


def test_documentation_is_a_mean_of_environments_of_keys():
    cases = [
        (frame(0), RIGHT),
        (frame(1), {"adequate": False, "reading_in": 4.88, "tilted": False}),
        (frame(2, acceptable=False), {**RIGHT, "tilted": True}),
        (frame(3, documentation_asked=False), "no JSON"),
        (frame(4, "car_plate", PLATE), {"plate": "7abc-123", "state": "NV"}),
        (frame(5, "car_plate", PLATE, acceptable=False), {}),
        (frame(6, "ro_board", {"ro_number": "1", "vin": "V", "body_style": "van"}), {"vin": "v"}),
        (frame(7, "damage_view", {"kind": None, "severity": None}), {}),
    ]
    summary = score(*zip(*cases, strict=True))
    rows = summary["by"]["environment"]
    assert rows["tape_gap"]["documentation"]["value"] == pytest.approx((1 + 1 / 2 + 2 / 4) / 3)
    assert "documentation" not in rows["damage_view"]
    assert summary["documentation"] == pytest.approx((2 / 3 + 1 / 2 + 1 / 2) / 3)
    assert summary["by"]["domain"]["vehicle"]["documentation"]["value"] == 0.5


@pytest.mark.parametrize(
    "form",
    [
        "```json\n%s\n```",
        'The form is {"adequate": bool}. So: %s, as {I} see it',
        "[%s]",
        'Note {"other": 1} %s',
    ],
)
def test_one_object_in_other_text_is_scored_but_not_in_grammar(form):
    scores = tape_scores(form % json.dumps(RIGHT))
    assert (scores["recall"], scores["documentation"], scores["in_grammar"]) == (1, 1, 0)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({**RIGHT, "note": "clear"}),
        json.dumps({**RIGHT, "gap_in": None}),
        json.dumps({**RIGHT, "gap_in": float("nan")}),
        json.dumps({"adequate": True}),
        json.dumps(RIGHT)[:-1] + ', "tilted": false}',
    ],
)
def test_other_keys_or_types_are_not_in_grammar(text):
    assert (tape_scores(text)["in_grammar"], tape_scores(text)["recall"]) == (0, 1)


def test_two_answers_that_differ_are_none():
    scores = tape_scores(f"{json.dumps(RIGHT)} or {json.dumps({**RIGHT, 'adequate': False})}")
    assert (scores["no_verdict"], scores["documentation"]) == (1, 0)


@pytest.mark.parametrize("junk", ['{"a":', '{"', "[", "{ "])
def test_a_reply_of_brackets_is_no_answer(junk):
    assert read_reply(junk * 50_000, ["adequate"]).values == {}


def test_a_model_that_accepts_nothing_scores_zero():
    frames = [frame(0), frame(1, acceptable=False)]
    for reply in ({"adequate": False}, "I cannot tell."):
        summary = score(frames, [reply] * 2)
        assert (summary["f1"], summary["precision"], summary["recall"]) == (0, 0, 0)
    assert score(frames, [{"adequate": False}] * 2)["intervals"]["precision"] == [0, 1]


def test_a_non_answer_is_wrong():
    summary = score([frame(0), frame(1), frame(2, acceptable=False)], [RIGHT, "", ""])
    assert (summary["precision"], summary["recall"], summary["empty"]) == (0.5, 0.5, 2)
    assert summary["documentation"] == pytest.approx((1 / 2 + 1 / 2 + 1 / 3) / 3)
    assert (summary["answered_only"]["f1"], summary["answered_only"]["documentation"]) == (1, 1)


def test_a_frame_accepted_in_one_repeat_of_two_weighs_half():
    good, bad = Item("good", ""), Item("bad", "")
    answers = [Scored(good, {"precision": 1, "recall": 1}, n) for n in (0, 1)]
    answers += [Scored(bad, {"precision": 0}, 0), Scored(bad, {}, 1)]
    metrics = figures(answers, lambda one: False).metrics
    assert (metrics["precision"].value, metrics["f1"].value) == pytest.approx((2 / 3, 0.8))


def test_the_baselines():
    readings = [3.0, 4.0, 4.1, 4.25, 6.0]
    frames = [frame(n, truth={**TAPE, "reading_in": r}) for n, r in enumerate(readings)]
    frames += [frame(n, "car_plate", PLATE, acceptable=n == 0) for n in range(20)]
    suite, data = Photo(), make_set(frames, images=False)
    oracle, blind, always = (
        scored(suite, data, lambda item, name=name: suite.baselines[name](Request(item)).text)
        for name in ("oracle", "blind", "always-adequate")
    )
    assert [oracle[name] for name in ("f1", "documentation", "in_grammar")] == [1, 1, 1]
    assert (always["precision"], always["recall"], always["documentation"]) == (6 / 25, 1, 0)
    assert (blind["precision"], blind["recall"], blind["in_grammar"]) == (1, 5 / 6, 1)
    assert blind["by"]["key"]["tape_gap/reading_in"]["documentation"]["value"] == 3 / 5


def test_the_scorer_proves_itself_and_can_fail_to(monkeypatch):
    briefs = built_in_briefs()
    proofs = [proof for brief in briefs.values() for proof in prove_scorer(brief)]
    assert len(briefs) == 11
    assert [proof for proof in proofs if proof.problem] == []
    monkeypatch.setattr("realitybench.photo.grading.answer_matching.SLACK", 0.01)
    assert [p.check for p in prove_scorer(briefs["tape_gap"]) if p.problem] == [
        "reading_in",
        "gap_in",
    ]


@pytest.mark.parametrize(
    ("text", "credit"),
    [
        *((text, 1) for text in ("4.88 in", "It reads **4.88** inches.", "```\n4.9\n```")),
        *((text, 1) for text in ('4 7/8"', "4-7/8", "4 7/8, or 4.875", '{"inches": 4.88}')),
        *((text, 1) for text in ("4⅞", "4 ⅞ in", "4\u202f7/8", "4\u20117/8", "4⁷\u2044₈")),
        *((text, 1) for text in (r"$4\frac{7}{8}$", "4 and 7/8 inches", "4 7/8 in (4.88)")),
        *((text, 0) for text in ("5⅞", "4.88 or 4.89", "4 7/8 or 4 15/16", "4.8\u20134.9")),
        *((text, 0) for text in ("4.88 or 5.88", "-4.88", "7/8", "4 7/0", "no idea")),
    ],
)
def test_a_reading_in_a_prompts_own_words_is_the_replys_only_number(text, credit):
    assert grade_reading(4.88, "What does the tape read?", text).scores["tape_accuracy"] == credit


def test_a_key_with_two_values_has_none():
    assert read_reply('{"adequate": true, "adequate": false, "a": 1, "a": 1}').values == {"a": 1}


@pytest.mark.parametrize("text", ["```json\n{}", "{}\n```"])
def test_a_whole_object_with_an_unmatched_fence_was_not_cut_off(text):
    assert score([frame(0)], [text.format(json.dumps(RIGHT))])["recall"] == 1
    assert score([frame(0)], [text.format(json.dumps(RIGHT)[:-3])])["truncated"] == 1
