import numpy as np

from realitybench.core.run.grading import SCORED, Result


def test_scores_that_numpy_worked_out_are_kept():
    scores = {"all": np.float64(1), "none": np.float64(0), "half": np.float64(0.5), "plain": 1}
    assert dict(Result(SCORED, scores).slimmed().scores) == scores
