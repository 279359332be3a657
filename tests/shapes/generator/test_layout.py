from itertools import islice

import pytest

from realitybench.core.types import Item, Outcome, Request
from realitybench.shapes import baselines, generate_tasks, selfcheck, verify
from realitybench.shapes.drawing import draw
from realitybench.shapes.generator.layout import NoLayout, lay_out
from realitybench.shapes.generator.signatures import SIGNATURES
from realitybench.shapes.task.parsing import parse_task
from tests.support.scenes import CASES, group, relation, task

PAIR = group("a"), group("b", "blue")


def item(spec):
    return Item("t", "", spec)


def test_every_kind_of_constraint_is_proved_under_both_rule_sets():
    unproved, rows = set(SIGNATURES), list(generate_tasks("core", complexity=24))
    while unproved:
        rows.sort(key=lambda row: len(unproved.intersection(row["active_criteria"])))
        row = rows.pop()
        assert unproved.intersection(row["active_criteria"])
        proofs = selfcheck.prove(item(row["visual_spec_json"]))
        assert [proof for proof in proofs if proof.problem] == []
        unproved -= {proof.check for proof in proofs}


def test_the_most_crowded_oracles_pass():
    for row in islice(generate_tasks("challenge", complexity=81), 10):
        image = baselines.oracle(Request(item(row["visual_spec_json"]))).image
        for rules in ("published", "sound"):
            assert verify(image, row["visual_spec_json"], rules=rules).passed


def test_the_selfcheck_notices_a_grader_that_ignores_a_relation_or_adds_one(monkeypatch):
    def problems(judged):
        monkeypatch.setattr(
            selfcheck, "verify", lambda image, _, rules: verify(image, judged, rules=rules)
        )
        proofs = selfcheck.prove(item(task(*PAIR, relations=[relation("left_of")])), ["published"])
        return {proof.check: proof.problem for proof in proofs if proof.problem}

    assert problems(task(*PAIR)) == {
        "left_of": "under the published rules, the broken constraint passes"
    }
    assert "right_of fails" in problems(task(*PAIR, relations=[relation("right_of")]))[None]


def test_most_tasks_from_elsewhere_get_an_oracle_too():
    passed = []
    for case in CASES:
        parsed = parse_task(case["spec"])
        try:
            image = draw(lay_out(parsed, 20), parsed.background or "white")
        except NoLayout:
            passed.append(False)
        else:
            passed.append(verify(image, case["spec"], rules="published").passed)
    assert sum(passed) > 0.85 * len(passed)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        (task(*PAIR, relations=[relation("left_of"), relation("right_of")]), "no room"),
        (task(*PAIR, relations=[relation("larger_than"), relation("same_size")]), "contradict"),
        (task(*PAIR, relations=[relation("more_than_count")]), "no counts"),
        (task(*PAIR, relations=[relation("near")]), "near"),
        (task(group(count=10**9)), "more than 120"),
    ],
)
def test_the_oracle_declines_what_it_cannot_draw(spec, cause):
    response = baselines.oracle(Request(item(spec)))
    assert response.outcome is Outcome.REFUSED
    assert cause in response.detail
