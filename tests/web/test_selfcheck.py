"""Every oracle, and a seeded sample of the twins. `realitybench selfcheck web` runs them all."""

import random

import pytest

from realitybench.web import selfcheck
from realitybench.web.catalogue import BUILT_IN, oracle_page
from realitybench.web.selfcheck import Proof, plan_proofs, prove

TWINS = [random.Random(task).choice(plan_proofs([task])[1:]) for task in BUILT_IN]


@pytest.mark.parametrize("proof", [*(Proof(task, None) for task in BUILT_IN), *TWINS], ids=str)
def test_the_grader_proves_itself(proof):
    assert prove(proof).problem is None


def test_a_twin_that_fails_the_wrong_check_is_found_out(monkeypatch):
    monkeypatch.setattr(selfcheck, "oracle_page", lambda task, _: oracle_page(task, ["phone"]))
    problem = prove(Proof("file-upload", "names")).problem
    assert "phone fails" in problem
    assert "passes all the same" in problem
