"""From each image's scores to Capability, Estimated Preference and Overall."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from realitybench.core.formulas import derived_score
from realitybench.core.statistics import by_tag, mean_score
from realitybench.core.summary import DECIDED_BY, MIN_COUNTED_TO_RANK, PROVISIONAL
from realitybench.core.types import Estimate, Figures, Scored
from realitybench.imagegen import correction
from realitybench.imagegen.baselines import ALWAYS_PASS
from realitybench.imagegen.facts import facts_in
from realitybench.imagegen.names import (
    BLACK,
    BY_FALLBACK,
    CAPABILITY,
    CORRECTED,
    CORRECTED_OVERALL,
    FACTS,
    IS_NEW,
    OVERALL,
    PREFERENCE,
    SOFT,
    SOFT_FACTS,
    of_skill,
)
from realitybench.imagegen.prompts import CATEGORIES, DIFFICULTIES, category_of
from realitybench.imagegen.setup import Preference, RunJudging

Table = dict[str, dict[str, Estimate]]  # by a tag's value, then by metric

_ORDER = {name: place for place, name in enumerate([*CATEGORIES, *DIFFICULTIES])}


def figures(graded: Sequence[Scored], setup: RunJudging) -> Figures:
    """An image that no judge decided has no Capability, and may still have a Preference."""
    judged, rated, new = (_having(graded, name) for name in (CAPABILITY, PREFERENCE, IS_NEW))
    corrected, notes = correction.corrected(judged, setup.labels_mark if setup.labels else "")
    of_facts = _fact_metrics(judged)
    metrics = ({CORRECTED: corrected} if corrected else {}) | _means(
        judged, [CAPABILITY, *of_facts]
    )
    notes = [*_judge_notes(judged, setup, bool(corrected)), *notes]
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
            for name in (OVERALL, *[CORRECTED_OVERALL] * bool(corrected)):
                # Both halves are resampled together, since they are of the same images.
                if overall := derived_score(graded, correction.FORMULAS[name]):
                    metrics[name] = overall
    tables = {tag: _breakdown(judged, tag) for tag in ("subcategory", "difficulty", "category")}
    tables |= _fact_tables(judged, of_facts)
    tallies = {name: len(_having(graded, name)) for name in (BLACK, BY_FALLBACK, PROVISIONAL)}
    return Figures(metrics, {tag: rows for tag, rows in tables.items() if rows}, tallies, notes)


def _having(graded: Sequence[Scored], name: str) -> list[Scored]:
    return [one for one in graded if name in one.scores]


def _fact_metrics(judged: Sequence[Scored]) -> list[str]:
    """Soft scores need every image's: a judge may state probabilities only where it is sure."""
    decided = [one for one in judged if any(name.startswith(DECIDED_BY) for name in one.scores)]
    is_soft = decided and len(_having(decided, SOFT)) >= MIN_COUNTED_TO_RANK * len(decided)
    return [FACTS, *([SOFT, SOFT_FACTS] if is_soft else [])] if _having(judged, FACTS) else []


def _means(scored: Sequence[Scored], names: Iterable[str], skill: str = "") -> dict[str, Estimate]:
    scores = {name: of_skill(name, skill) if skill else name for name in names}
    having = {name: _having(scored, score) for name, score in scores.items()}
    return {name: mean_score(having[name], scores[name]) for name in scores if having[name]}


def _fact_tables(judged: Sequence[Scored], names: Sequence[str]) -> dict[str, Table]:
    levels = sorted(by_tag(judged, "level").items(), key=lambda level: int(level[0]))
    by_level = [CAPABILITY, *(name for name in names if name != SOFT_FACTS)]
    by_skill = [name for name in names if name != SOFT]
    return {
        "level": {level: _means(group, by_level) for level, group in levels},
        "skill": {s: _means(group, by_skill, s) for s, group in by_tag(judged, "skill").items()},
    }


def _breakdown(judged: Sequence[Scored], tag: str) -> Table:
    groups: defaultdict[tuple[str, ...], list[Scored]] = defaultdict(list)
    for one in judged:
        for value in one.item.tags.get(tag, ()):
            # Two categories may each have a subcategory of one name.
            within = [category_of(one.item)] if tag == "subcategory" else []
            groups[*within, value].append(one)
    order = sorted(groups, key=lambda path: (_ORDER.get(path[0], len(_ORDER)), path))
    return {" / ".join(path): {CAPABILITY: mean_score(groups[path], CAPABILITY)} for path in order}


def _judge_notes(judged: Sequence[Scored], setup: RunJudging, is_corrected: bool) -> list[str]:
    notes = []
    for key, judge in setup.judges.items():
        if not (decided := _having(judged, DECIDED_BY + key)):
            continue
        error = "" if is_corrected else "Its error is not measured."
        # What was measured with one question says nothing of small ones.
        if (measured := setup.measured.get(key)) and not facts_in(decided[0].item):
            error = measured.in_words(sorted({category_of(one.item) for one in decided}))
        elif judge.model == ALWAYS_PASS:
            error = "It passes every image unseen, so its pass rate says nothing of the model."
        start = f"{DECIDED_BY}{key}@"
        served = sorted(
            {n.removeprefix(start) for s in decided for n in s.scores if n.startswith(start)}
        )
        versions = f", served as {' and as '.join(served)}," if served else ""
        said = f"The judge {judge.model}{versions} decided {len(decided):,} images. {error}"
        notes.append(said.strip())
    return notes


def _preference_notes(preference: Preference, rated: int, judged: int) -> list[str]:
    covered = (
        f" It covers {rated:,} images, and the pass rate {judged:,}." if rated != judged else ""
    )
    source = f"Estimated Preference is from {preference.source}, against {preference.reference}."
    return [f"{source} 50% is the reference's level.{covered}", *preference.remarks]
