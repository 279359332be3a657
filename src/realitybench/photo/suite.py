"""The photo suite, as the harness sees it."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from realitybench.core.errors import InputError, name_some, suggest
from realitybench.core.io.digests import data_sha256
from realitybench.core.io.records import load
from realitybench.core.progress import Progress
from realitybench.core.run.selection import Selection
from realitybench.core.suite import Identities, Proof, Suite
from realitybench.core.summary import NO_VERDICT
from realitybench.core.types import Figures, Grade, Item, ItemSet, Observation, Response, Scored
from realitybench.photo.briefs import field_briefs, field_schema, object_schema, reply_schema
from realitybench.photo.grading import baselines, figures, scoring
from realitybench.photo.grading.acceptability import Rules, default_rules, parse_rules, rules_in
from realitybench.photo.grading.proofs import prove_scorer
from realitybench.photo.grading.truth import Truth, with_balance
from realitybench.photo.options import Options as PhotoOptions
from realitybench.photo.retakes import advice, jobs
from realitybench.photo.sets.loading import load_set
from realitybench.photo.sets.tape import READING, READING_KEY, grade_reading

STORED = Path("stored")  # as --rules, for the verdicts that the set holds
SETS_OWN = "the set's own"


class Photo(Suite):
    name = "photo"
    profile = "realitybench.photo.profile:PROFILE"
    needs = "realitybench.photo.needs:needs"
    training = "realitybench.photo.training:PhotoTraining"
    medium = "text"
    max_tokens = 8192
    formulas = figures.FORMULAS
    headline: tuple[str, ...] = tuple(formulas)
    percentages = lower_is_better = tuple(figures.ERROR_RATES)
    labels: Mapping[str, str] = {
        figures.DOCUMENTED: "Documented",
        figures.PHOTOS_TAKEN: "Photos taken",
        figures.WHOLLY_RIGHT: "Wholly right",
        figures.PROBLEMS_NAMED: "Problems named",
        figures.MISSED_FAULTS: "Missed faults (lower is better)",
        figures.FALSE_ALARMS: "False alarms (lower is better)",
        figures.WRONG_WHEN_ACCEPTED: "Wrong when accepted (lower is better)",
        figures.F1: "F1",
        figures.PRECISION: "Precision",
        figures.RECALL: "Recall",
        figures.DOCUMENTATION: "Documentation",
        figures.IN_GRAMMAR: "In grammar",
        figures.TAPE: "Readings within 1/8 in",
        NO_VERDICT: "Replies with no verdict",
    }
    Options = PhotoOptions

    def __init__(self, options: PhotoOptions | None = None) -> None:
        super().__init__(options)
        file = self.options.rules
        is_file = file and (file != STORED or file.is_file())
        self._rules: Rules = rules_in(file) if is_file else {}
        self._rule_file = file.name if is_file else None
        self._blind = baselines.Blind()
        self.baselines = {
            "always-adequate": baselines.always_adequate,
            "blind": self._blind,
            "oracle": baselines.oracle,
            "accept-at-once": baselines.accept_at_once,
            "random-advice": baselines.random_advice,
        }

    @property
    def grader(self) -> Mapping[str, str]:
        rules = data_sha256(self._rules) if self._rules else SETS_OWN
        return {**super().grader, "rules": rules}

    @property
    def setup(self) -> Mapping[str, Any]:
        limits = {
            name: {check: limit._asdict() for check, limit in rule.items()}
            for name, rule in self._rules.items()
        }
        return {"rules": self.grader["rules"], "file": self._rule_file, "limits": limits}

    def in_run(self, items: ItemSet, named: Identities, kept: Mapping[str, Any]) -> Self:
        if self.options.rules or kept.get("rules", SETS_OWN) == SETS_OWN:
            return self
        if not isinstance(kept.get("limits"), dict):
            raise InputError(
                "the run was graded by a rule file that it did not keep, and that its report "
                f"names; give it once as --rules FILE, or --rules {STORED} for the set's own rules"
            )
        suite = copy.copy(self)
        suite._rules, suite._rule_file = parse_rules(kept["limits"]), kept.get("file")
        suite._check_rules(items)
        return suite

    def items(self, data: str | None) -> ItemSet:
        return self._studied(load_set(data, self.options))

    def items_for_turns(self, data: str | None) -> ItemSet:
        return self._studied(load_set(data, self.options, retakes=True))

    def grade(self, item: Item, response: Response) -> Grade:
        if not isinstance(item.truth, Truth):
            return grade_reading(item.truth, item.prompt, response.text or "")
        grade = jobs.grade_reply if jobs.is_job(item) else scoring.grade_reply
        return grade(item.truth.under(self._rules), item.prompt, response.text or "")

    def feedback(self, item: Item, grade: Grade) -> str | None:
        return jobs.next_message(item, grade)

    def prepare_turns(self, items: Sequence[Item]) -> None:
        from realitybench.photo.retakes.photos import check_can_retake

        check_can_retake(items)

    def observe(self, item: Item, response: Response) -> Observation:
        from realitybench.photo.retakes.photos import retake

        return retake(item.truth, advice.advice_in(response.text or ""))

    def with_facts(self, item: Item, facts: Mapping[str, Any]) -> Item:
        return replace(item, truth=jobs.with_photo(item.truth, facts))

    def schema(self, item: Item) -> Mapping[str, Any] | None:
        if isinstance(item.truth, Truth):
            schema = field_schema if item.truth.has_field_prompt else reply_schema
            found = schema(item.truth.asked_keys(item.prompt))
            return advice.in_schema(found) if jobs.is_job(item) else found
        return object_schema({READING: READING_KEY}) if READING in item.prompt else None

    def forfeit(self, item: Item) -> Mapping[str, float]:
        if not isinstance(item.truth, Truth):
            return {figures.TAPE: 0.0}
        if jobs.is_job(item):
            return {figures.DOCUMENTED: 0.0}
        return scoring.forfeit(item.truth.under(self._rules))

    def summarize(self, scored: Sequence[Scored]) -> Figures:
        if scored and jobs.is_job(scored[0].item):
            found = jobs.job_figures(scored)
        else:
            found = figures.figures(scored, lambda one: figures.RECALL in self.forfeit(one.item))
        if not self._rules:
            return found
        note = f"Judged by the rules in {self._rule_file}: {name_some(sorted(self._rules), 11)}."
        return replace(found, notes=[*found.notes, note])

    def generate(self, out: Path, progress: Progress, **options: Any) -> dict[str, Any]:
        from realitybench.photo.sets.generator import GenerateOptions, generate

        return generate(out, progress, load(GenerateOptions, options, "generate photo"))

    def selfcheck(
        self, data: str | None, selection: Selection, workers: int, progress: Progress
    ) -> Iterator[Proof]:
        if data or self.options.tape:
            raise InputError("selfcheck photo makes its own frames, so it takes no set")
        briefs = field_briefs()
        listed = [
            Item(name, "", tags={"environment": (name,), "domain": (brief.domain,)})
            for name, brief in briefs.items()
        ]
        wanted = self.options.environment or briefs
        for name in set(wanted) - briefs.keys():
            raise InputError(f"there is no environment {name!r}; {suggest(name, briefs)}")
        names = [i.id for i in selection.items(ItemSet("", [i for i in listed if i.id in wanted]))]
        for name in names:
            yield from prove_scorer(briefs[name])

        from realitybench.photo.grading.selfcheck import prove

        yield from prove(names, {**default_rules(), **self._rules}, workers, progress)

    def _studied(self, items: ItemSet) -> ItemSet:
        self._blind.study(items.items)
        if self._rules:
            self._check_rules(items)
        return replace(items, items=with_balance(items.items, self._rules))

    def _check_rules(self, items: ItemSet) -> None:
        """They must apply to the set. A check that was never measured would fail every frame."""
        judged = set()
        for item in items.items:
            if isinstance(item.truth, Truth) and item.truth.environment in self._rules:
                judged.add(name := item.truth.environment)
                if lacking := [c for c in self._rules[name] if c not in item.truth.measurements]:
                    raise InputError(
                        f"--rules cannot judge {item.id}, which has no measurement of "
                        f"{name_some(lacking)}; only a set from 'generate photo' has measurements"
                    )
        if not judged:
            raise InputError(f"{self._rule_file} has no rule for any of the set's environments")
