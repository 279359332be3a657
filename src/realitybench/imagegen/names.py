"""The names of an image's scores, and of a run's metrics."""

CAPABILITY = "capability"  # as the judge has it, and so shown as its pass rate
PREFERENCE, OVERALL = "preference", "overall"
CORRECTED, CORRECTED_OVERALL = "corrected_capability", "corrected_overall"
FACTS, SOFT, SOFT_FACTS = "facts", "soft", "soft_facts"

# An image has these only where they hold.
BLACK, BY_FALLBACK = "black_images", "decided_by_fallback"
IS_NEW = "newer_than_preference"

# In a run with labels. The last two are a labelled image's label, under the judge's verdict.
JUDGE_FAILED, LABEL_OF_PASSED, LABEL_OF_FAILED = "judge_failed", "label_of_pass", "label_of_fail"


def of_skill(score: str, skill: str) -> str:
    return f"{score}:{skill}"
