"""From each image's scores to Capability, Estimated Preference and Overall."""

from collections import defaultdict
from collections.abc import Sequence

from realitybench.core.formulas import derived_score
from realitybench.core.statistics import mean_score
from realitybench.core.summary import DECIDED_BY, MIN_COUNTED_TO_RANK, PROVISIONAL
from realitybench.core.types import Estimate, Figures, Item, Scored
from realitybench.imagegen.baselines import ALWAYS_PASS
from realitybench.imagegen.names import BLACK, BY_FALLBACK, CAPABILITY, IS_NEW, OVERALL, PREFERENCE
from realitybench.imagegen.prompts import CATEGORIES, DIFFICULTIES
from realitybench.imagegen.setup import Preference, Setup

_ORDER = {name: place for place, name in enumerate([*CATEGORIES, *DIFFICULTIES])}


def figures(graded: Sequence[Scored], setup: Setup) -> Figures:
    """An image that no judge decided has no Capability, and may still have a Preference."""
    judged, rated, new = (_having(graded, name) for name in (CAPABILITY, PREFERENCE, IS_NEW))
    metrics = {CAPABILITY: mean_score(judged, CAPABILITY)} if judged else {}
    notes = _judge_notes(judged, setup)
    # An earlier judge's grades keep their chances, even if the logits were corrected since.
    chances = setup.preference.chances if setup.preference else {}
    stale = [
        s for s in rated if s.scores[PREFERENCE] not in (0, *chances.get(s.item.id, {}).values())
    ]
    if new or stale:
        rated = []
        notes.append(
            f"{len(new) + len(stale):,} images are newer than the run's Preference, or were graded "
            "under an earlier one, so that and Overall are left out; run 'realitybench preference' "
            "again."
        )
    if rated and setup.preference:
        metrics[PREFERENCE] = mean_score(rated, PREFERENCE)
        notes += _preference_notes(setup.preference, len(rated), len(judged))
        if len(rated) < MIN_COUNTED_TO_RANK * len(judged):  # the rest may be the worst images
            notes.append(f"Overall needs a Preference for {MIN_COUNTED_TO_RANK:.0%} of the images.")
        elif judged:
            metrics[OVERALL] = _overall(graded, metrics)
    tables = {tag: _breakdown(judged, tag) for tag in ("subcategory", "difficulty", "category")}
    tallies = {name: len(_having(graded, name)) for name in (BLACK, BY_FALLBACK, PROVISIONAL)}
    return Figures(metrics, {tag: rows for tag, rows in tables.items() if rows}, tallies, notes)


def _having(graded: Sequence[Scored], name: str) -> list[Scored]:
    return [one for one in graded if name in one.scores]


def _overall(graded: Sequence[Scored], halves: dict[str, Estimate]) -> Estimate:
    """Both halves are resampled together, since they are of the same images."""
    value = (halves[CAPABILITY].value + halves[PREFERENCE].value) / 2
    both = derived_score(graded, lambda means: (means[CAPABILITY] + means[PREFERENCE]) / 2)
    assert both
    return Estimate(value, min(both.low, value), max(both.high, value), both.n)


def _breakdown(judged: Sequence[Scored], tag: str) -> dict[str, dict[str, Estimate]]:
    groups: defaultdict[tuple[str, ...], list[Scored]] = defaultdict(list)
    for one in judged:
        for value in one.item.tags.get(tag, ()):
            # Two categories may each have a subcategory of one name.
            within = [_category(one.item)] if tag == "subcategory" else []
            groups[*within, value].append(one)
    order = sorted(groups, key=lambda path: (_ORDER.get(path[0], len(_ORDER)), path))
    return {" / ".join(path): {CAPABILITY: mean_score(groups[path], CAPABILITY)} for path in order}


def _category(item: Item) -> str:
    return item.tags["category"][0]


def _judge_notes(judged: Sequence[Scored], setup: Setup) -> list[str]:
    notes = []
    for key, judge in setup.seats.items():
        if not (decided := _having(judged, DECIDED_BY + key)):
            continue
        error = "Its error is not measured; see 'realitybench calibrate imagegen'."
        if measured := setup.measured.get(key):
            error = measured.in_words(sorted({_category(one.item) for one in decided}))
        elif judge.model == ALWAYS_PASS:
            error = "It passes every image unseen, so this Capability says nothing of the model."
        start = f"{DECIDED_BY}{key}@"
        served = sorted(
            {n.removeprefix(start) for s in decided for n in s.scores if n.startswith(start)}
        )
        versions = f", served as {' and as '.join(served)}," if served else ""
        notes.append(f"The judge {judge.model}{versions} decided {len(decided):,} images. {error}")
    return notes


def _preference_notes(preference: Preference, rated: int, judged: int) -> list[str]:
    covered = f" It covers {rated:,} images, and Capability {judged:,}." if rated != judged else ""
    source = f"Estimated Preference is from {preference.source}, against {preference.reference}."
    return [f"{source} 50% is the reference's level.{covered}", *preference.remarks]
