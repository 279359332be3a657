import pytest

from realitybench.shapes import score_image_spec
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.task.vocabulary import FAMILY_OF
from tests.support.scenes import CASES, CONFORMANCE


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_every_figure_equals_the_published_verifiers(case):
    score, details = score_image_spec(CONFORMANCE / case["image"], case["spec"])
    assert score == pytest.approx(case["published"]["dense"], abs=1e-4)
    ours = {key: value for key, (value,) in details.items()}
    assert ours == pytest.approx(case["published"]["details"], abs=1e-4)
    assert all(type(value) is float for value in ours.values())
    assert set(parse_task(case["spec"]).criteria) == set(case["criteria"])


def test_the_cases_cover_every_criterion():
    assert len(FAMILY_OF.keys() - {"twice_as_many"}) == 46
    assert {criterion for case in CASES for criterion in case["criteria"]} == set(FAMILY_OF)
