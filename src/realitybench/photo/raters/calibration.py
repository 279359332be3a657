"""Fit the rules to raters, and measure the fit on frames that it has not seen."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.statistics import wilson
from realitybench.core.types import Estimate, Item, ItemSet
from realitybench.photo.grading.acceptability import Rule, Rules, default_rules, judge
from realitybench.photo.grading.truth import Truth
from realitybench.photo.raters.fitting import fit_rule
from realitybench.photo.raters.ratings import Ratings

FORMAT = 1
FOLDS = 5
FEW_FRAMES = 40  # of one environment

Verdicts = Mapping[str, bool]  # by frame


@dataclass(frozen=True)
class Agreement:
    """With the raters' majority. None where no frame has one."""

    frames: int
    held_out: Estimate | None  # of the fit, each frame by the one that was made without it
    default_rules: Estimate | None


@dataclass(frozen=True)
class RuleFit:
    rules: Rules  # of the rated environments, fitted on all of their frames
    overall: Agreement
    environments: Mapping[str, Agreement]
    raters: Mapping[str, Estimate | None]  # each one's agreement with the others' majority
    between_raters: float | None  # the share of pairs of ratings of one frame that agree
    notes: Sequence[str]

    def as_json(self) -> dict[str, Any]:
        def plain(figures: Mapping[str, Any]) -> dict[str, Any]:
            return {n: v._asdict() if isinstance(v, Estimate) else v for n, v in figures.items()}

        return {
            "format": FORMAT,
            **plain(vars(self.overall)),
            "between_raters": self.between_raters,
            "raters": plain(self.raters),
            "environments": {name: plain(vars(one)) for name, one in self.environments.items()},
            "rules": {
                name: {check: limit._asdict() for check, limit in rule.items()}
                for name, rule in self.rules.items()
            },
            "notes": self.notes,
        }


def check_measured(items: ItemSet) -> None:
    """Before anyone spends an hour rating frames that no rule can be fitted to."""
    for item in items.items:
        rule = isinstance(item.truth, Truth) and default_rules().get(item.truth.environment)
        if not rule or rule.keys() - item.truth.measurements.keys():
            raise InputError(
                f"{item.id} lacks the measurements that rules are fitted to; "
                "only a set from 'generate photo' has them"
            )


def calibrate(items: ItemSet, ratings: Ratings) -> RuleFit:
    votes = _votes(ratings.values())
    groups = defaultdict(list)
    for item in sorted(items.items, key=lambda item: hashlib.sha256(item.id.encode()).digest()):
        if item.id in votes:
            groups[item.truth.environment].append(item)

    rules, held_out, by_default = {}, dict[str, bool](), dict[str, bool]()
    for name, frames in sorted(groups.items()):
        start = default_rules()[name]
        rules[name] = _fit(start, frames, votes)
        by_default |= _verdicts(frames, start)
        for fold in range(FOLDS):
            others = [frame for place, frame in enumerate(frames) if place % FOLDS != fold]
            held_out |= _verdicts(frames[fold::FOLDS], _fit(start, others, votes))

    def agreement(ids: Sequence[str]) -> Agreement:
        majority = _majority({name: votes[name] for name in ids})
        return Agreement(len(ids), _share(held_out, majority), _share(by_default, majority))

    overall = agreement(list(votes))
    environments = {name: agreement([frame.id for frame in groups[name]]) for name in rules}
    raters = {
        name: _share(own, _majority(_votes(ratings[other] for other in ratings if other != name)))
        for name, own in ratings.items()
    }
    notes = _notes(overall, environments, len(votes) - len(_majority(votes)))
    return RuleFit(rules, overall, environments, raters, _pairs_agreeing(votes), notes)


def _fit(start: Rule, frames: Sequence[Item], votes: Mapping[str, list[bool]]) -> Rule:
    return fit_rule(start, [f.truth.measurements for f in frames], [votes[f.id] for f in frames])


def _verdicts(frames: Iterable[Item], rule: Rule) -> dict[str, bool]:
    return {frame.id: judge(frame.truth.measurements, rule).acceptable for frame in frames}


def _votes(raters: Iterable[Verdicts]) -> dict[str, list[bool]]:
    votes = defaultdict(list)
    for own in raters:
        for frame, said in own.items():
            votes[frame].append(said)
    return dict(votes)


def _majority(votes: Mapping[str, list[bool]]) -> Verdicts:
    return {n: 2 * sum(own) > len(own) for n, own in votes.items() if 2 * sum(own) != len(own)}


def _share(verdicts: Verdicts, majority: Verdicts) -> Estimate | None:
    agree = [verdicts[frame] == majority[frame] for frame in majority if frame in verdicts]
    if not agree:
        return None
    share = sum(agree) / len(agree)
    return Estimate(share, *wilson(share, len(agree)), len(agree))


def _pairs_agreeing(votes: Mapping[str, list[bool]]) -> float | None:
    pairs = sum(len(own) * (len(own) - 1) // 2 for own in votes.values())
    split = sum(own.count(True) * own.count(False) for own in votes.values())
    return 1 - split / pairs if pairs else None


def _notes(overall: Agreement, environments: Mapping[str, Agreement], ties: int) -> list[str]:
    notes = []
    if ties:
        notes.append(f"The raters are evenly split on {ties:,} frames, which are left out.")
    if few := [name for name, one in environments.items() if one.frames < FEW_FRAMES]:
        notes.append(f"Under {FEW_FRAMES} rated frames say little about limits: {', '.join(few)}.")
    fitted, default = overall.held_out, overall.default_rules
    if fitted and default and fitted.value <= default.value:
        notes.append("On held-out frames the fit is no better than the default rules.")
    return notes
