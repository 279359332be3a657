"""Every oracle, and a seeded sample of the counterfactuals. `selfcheck web` runs them all."""

import random

import pytest

from realitybench.web import selfcheck
from realitybench.web.selfcheck import Proof, plan_proofs, prove
from realitybench.web.tasks.catalogue import BUILT_IN, oracle_page

COUNTERFACTUALS = [random.Random(task).choice(plan_proofs([task])[1:]) for task in BUILT_IN]


@pytest.mark.parametrize(
    "proof", [*(Proof(task, None) for task in BUILT_IN), *COUNTERFACTUALS], ids=str
)
def test_the_grader_proves_itself(proof):
    assert prove(proof).problem is None


def test_a_counterfactual_that_fails_the_wrong_check_is_found_out(monkeypatch):
    monkeypatch.setattr(
        selfcheck, "oracle_page", lambda task, _: oracle_page(task, ["upload.answer"])
    )
    problem = prove(Proof("file-upload", "names")).problem
    assert "upload.answer fails" in problem
    monkeypatch.setattr(selfcheck, "oracle_page", lambda task, _: oracle_page(task))
    assert prove(Proof("file-upload", "names")).problem == "the check passes all the same"
