"""What a photo's reply is graded against, and which of its answers count."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from realitybench.core.types import Item
from realitybench.photo.briefs import VERDICT, AnswerKey, Fault, built_in_briefs
from realitybench.photo.grading.acceptability import (
    Measurements,
    Rules,
    judge,
    released_rules,
    shortcomings,
)
from realitybench.photo.problems import BLOCKED, CUT_OFF


@dataclass(frozen=True)
class Truth:
    # A set's digest covers these whatever their values; see `digested_fields`.
    RELEASED = (
        *("environment", "random", "acceptable", "acceptability_scored"),
        *("documentation_asked", "answers", "measurements", "own_keys"),
    )

    environment: str
    random: bool  # False for a frame that was drawn because it is acceptable
    acceptable: bool
    acceptability_scored: bool
    documentation_asked: bool
    answers: Mapping[str, Any]  # by key; none is null
    measurements: Measurements = field(default_factory=dict)
    own_keys: Mapping[str, AnswerKey] | None = None  # a user's, in place of the built-in ones
    acceptable_share: float = field(default=0.5, compare=False)  # of the set's scored verdicts
    has_field_prompt: bool = False
    problems: tuple[str, ...] | None = None  # that the photo has; None if the set does not say
    arguable_problems: tuple[str, ...] = ()
    faults: Mapping[str, Fault] = field(default_factory=dict)  # by key; with a field prompt
    as_released: Mapping[str, Any] = field(default_factory=dict, compare=False)  # if corrected
    # Only where the model may ask for retakes: how many photos it has had, and as JSON data the
    # `crew.Situation` in which the last was taken.
    photos: int = 0
    situation: Mapping[str, Any] | None = None

    @property
    def wrong_verdict_cost(self) -> float:
        """The costs of each class add up to the same, so a constant verdict is only a guess."""
        own = self.acceptable_share if self.acceptable else 1 - self.acceptable_share
        return (1 - own) / own if 0.5 < own < 1 else 1.0

    def under(self, rules: Rules) -> "Truth":
        if self.environment not in rules:
            return self
        verdict = judge(self.measurements, rules[self.environment])
        problems, arguable = shortcomings(self.measurements, rules[self.environment])
        return replace(
            self,
            acceptable=verdict.acceptable,
            acceptability_scored=verdict.clear,
            problems=problems,
            arguable_problems=arguable,
        )

    def known_problems(self) -> tuple[str, ...]:
        """Why the photo is rejected. A set of the first release has only its measurements."""
        if self.acceptable or self.problems is not None:
            return () if self.acceptable else self.problems or ()
        rule = released_rules().get(self.environment)
        if not rule or not rule.keys() <= self.measurements.keys():
            return ()
        return shortcomings(self.measurements, rule).problems

    def scored_keys(self) -> dict[str, AnswerKey]:
        shows_no_damage = self.environment == "damage_view" and self.answers.get("kind") == "none"
        documented = self.acceptable and self.documentation_asked and not shows_no_damage
        wanted = ("always", "acceptable") if documented else ("always",)
        if self.has_field_prompt and {CUT_OFF, BLOCKED} & set(self.known_problems()):
            return {}  # null is a fair answer about what is not in view
        keys = keys_for(self.environment, self.answers, self.own_keys)
        return {n: key for n, key in keys.items() if n in self.answers and key.scored in wanted}

    def asked_keys(self, prompt: str) -> dict[str, AnswerKey]:
        """The brief's keys, less those that someone else's prompt plainly does not ask for."""
        keys = keys_for(self.environment, self.answers, self.own_keys)
        if self.has_field_prompt:
            return keys
        lists_its_keys = all(_names(prompt, name) for name in (VERDICT, *self.answers))
        return {n: key for n, key in keys.items() if not lists_its_keys or _names(prompt, n)}


def with_balance(items: Sequence[Item], rules: Rules) -> Sequence[Item]:
    """Gives each truth the share of the set that is acceptable under the rules."""
    truths = [item.truth.under(rules) for item in items if isinstance(item.truth, Truth)]
    if not (verdicts := [truth.acceptable for truth in truths if truth.acceptability_scored]):
        return items
    share = fmean(verdicts)
    return [replace(item, truth=replace(item.truth, acceptable_share=share)) for item in items]


def keys_for(
    environment: str, names: Collection[str], own: Mapping[str, AnswerKey] | None
) -> dict[str, AnswerKey]:
    """The environment's keys, and for each other name the rule that some built-in brief has."""
    briefs = built_in_briefs()
    keys = dict(own or {})
    if own is None and environment in briefs:
        keys = dict(briefs[environment].keys)
    for brief in briefs.values():
        keys |= {name: brief.keys[name] for name in names if name in brief.keys.keys() - keys}
    return keys


def _names(prompt: str, key: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(key)}(?!\w)", prompt) is not None
