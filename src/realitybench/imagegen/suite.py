"""The imagegen suite, as the harness sees it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from realitybench.core.errors import InputError
from realitybench.core.formulas import Formula
from realitybench.core.io.records import load
from realitybench.core.judges import Judge, JudgedSuite
from realitybench.core.progress import Progress
from realitybench.core.run.selection import Selection
from realitybench.core.suite import Identities, Proof
from realitybench.core.summary import DECIDED_BY, PROVISIONAL
from realitybench.core.types import (
    Check,
    Figures,
    Grade,
    Item,
    ItemSet,
    Model,
    Outcome,
    Request,
    Response,
    Scored,
)
from realitybench.imagegen import baselines, correction, judging, names
from realitybench.imagegen.facts import facts_in
from realitybench.imagegen.options import Options
from realitybench.imagegen.prompts import read_items

if TYPE_CHECKING:  # these load Pydantic, which `--help` does not need
    from realitybench.imagegen.routing import Routing
    from realitybench.imagegen.setup import Preference, RunJudging

NO_JUDGE = (
    "imagegen needs a judge: --judge openai/NAME, or --routing FILE. "
    f"To try it with no key, take --judge {baselines.ALWAYS_PASS}"
)


class Imagegen(JudgedSuite):
    name = "imagegen"
    profile = "realitybench.imagegen.profile:PROFILE"
    needs = "realitybench.imagegen.needs:needs"
    training = "realitybench.imagegen.training:ImagegenTraining"
    medium = "image"
    max_tokens = 8192
    headline = (names.CORRECTED, names.CAPABILITY)
    percentages = (
        names.FACTS,
        names.SOFT,
        names.SOFT_FACTS,
        names.PREFERENCE,
        names.OVERALL,
        names.CORRECTED_OVERALL,
    )
    formulas: Mapping[str, Formula] = correction.FORMULAS
    labels: Mapping[str, str] = {
        names.CORRECTED: "Corrected Capability",
        names.CAPABILITY: "Judge’s pass rate",
        names.FACTS: "Facts right",
        names.SOFT: "Soft score (geometric mean)",
        names.SOFT_FACTS: "Soft score of facts (arithmetic mean)",
        names.PREFERENCE: "Estimated Preference",
        names.OVERALL: "Overall by the judge’s pass rate",
        names.CORRECTED_OVERALL: "Corrected Overall",
        names.BLACK: "All-black images, among the refused",
        names.BY_FALLBACK: "Decided by a fallback judge",
        PROVISIONAL: "Of those, to be judged again once the preferred judge is back",
    }
    judge_baselines: Mapping[str, Callable[[Request], Response]] = {
        "always-pass": baselines.always_pass
    }
    baselines: Mapping[str, Callable[[Request], Response]] = {"blank": baselines.blank}
    no_judge = NO_JUDGE
    Options = Options

    preference: "Preference | None" = None  # takes the place of what a run has kept
    new_labels: Mapping[str, Mapping[str, bool]] = {}  # are added to what it has kept
    _setup: "RunJudging | None" = None

    @cached_property
    def routing(self) -> "Routing | None":
        from realitybench.imagegen.routing import chosen_routing

        return chosen_routing(self.options)

    @property
    def judges(self) -> Mapping[str, Judge]:
        entries = self.routing.judges if self.routing else {}
        allowed = (self.options.send_key or []) if self.options.routing else None
        return {name: replace(entry, send_key=allowed) for name, entry in entries.items()}

    @property
    def identities(self) -> Identities:
        return {key: judge.identity for key, judge in self._in_run.judges.items()}

    @property
    def setup(self) -> Mapping[str, Any]:
        return self._in_run.model_dump(mode="json", by_alias=True)

    @property
    def grader(self) -> Mapping[str, str]:
        return {**super().grader, **self._in_run.grader}

    def in_run(self, items: ItemSet, named: Identities, kept: Mapping[str, Any]) -> Self:
        from realitybench.imagegen.error_rates import Calibration
        from realitybench.imagegen.setup import RunJudging

        setup = RunJudging.checked(kept, "the run's judging.json is not a record of its judges")
        calibration = self.options.calibration
        if routing := self.routing:
            judges = routing.setups(named)
            keys = {name: judge.key for name, judge in judges.items()}
            routes = routing.routes(items)
            setup.routes = {i: [*dict.fromkeys(map(keys.__getitem__, routes[i]))] for i in routes}
            setup.judges = {keys[name]: judges[name] for route in routes.values() for name in route}
            calibration = calibration or routing.calibration
        if not setup.judges:
            raise InputError(NO_JUDGE)
        measured = setup.measured | Calibration.find(calibration).judges
        setup.measured = {key: measured[key] for key in setup.judges if key in measured}
        setup.preference = self.preference or setup.preference
        for key, raters in self.new_labels.items():
            setup.labels[key] = {**setup.labels.get(key, {}), **raters}
        suite = copy(self)
        suite._setup = setup
        return suite

    def items(self, data: str | None) -> ItemSet:
        return read_items(data)

    def grade(self, item: Item, response: Response, judges: Mapping[str, Model] = {}) -> Grade:
        if not isinstance(image := response.image, Path):  # a text model that drew nothing
            check = Check("picture", False, "a picture", response.detail or "only text")
            return Grade(self.forfeit(item), [check])
        if judging.is_black(image):
            return Grade({names.BLACK: 1.0}, refused="an all-black image, as filters leave one")
        if response.outcome is Outcome.REFUSED:
            return Grade(refused=response.detail or "blocked")
        setup, scores = self._in_run, self._preference_of(item, image)
        route = setup.routes[item.id]
        opinions = judging.ask_in_turn(
            [(judges[k], setup.judges[k].style) for k in route], item, image
        )
        if (passed := opinions[-1].decision.yes) is None:
            causes = "; ".join(f"{one.judge}: {one.decision.why_not}" for one in opinions)
            return Grade(scores, unscored=f"no judge decided ({causes})")
        scores |= {names.CAPABILITY: float(passed), **judging.fact_scores(opinions[-1].answers)}
        if setup.labels:
            raters = setup.labels.get(correction.image_key(item, image), {})
            scores |= {setup.labels_mark: 1.0, **correction.label_scores(passed, raters.values())}
        scores[judge := DECIDED_BY + route[len(opinions) - 1]] = 1.0
        if served := opinions[-1].reply.served:
            scores[f"{judge}@{served}"] = 1.0
        if any(opinion.reply.outcome is Outcome.FAILED for opinion in opinions):
            scores[PROVISIONAL] = 1.0
        if len(opinions) > 1:
            scores[names.BY_FALLBACK] = 1.0
        return Grade(scores, judging.as_checks(item, opinions))

    def judge_requests(
        self, item: Item, response: Response | None
    ) -> Iterable[tuple[str, Request]]:
        image = response.image if response else Path("not yet drawn")
        if not isinstance(image, Path) or (response and not judging.is_picture(response)):
            return ()
        first = self._in_run.routes[item.id][0]
        asked = judging.requests(self._in_run.judges[first].style, item, (image,))
        return ((first, request) for request in asked)

    def forfeit(self, item: Item) -> Mapping[str, float]:
        """Nobody prefers no picture, so refusing must not raise Preference either."""
        wrong = [judging.FactAnswer(fact, False, 0.0) for fact in facts_in(item)]
        lost = {names.CAPABILITY: 0.0, **judging.fact_scores(wrong)}
        lost |= {names.JUDGE_FAILED: 0.0} if self._in_run.labels else {}
        return lost | ({names.PREFERENCE: 0.0} if self._in_run.preference else {})

    def compared_by(self, metrics: Collection[str]) -> Sequence[str]:
        """A corrected figure takes the place of the raw one, whose lead may be the judge's."""
        first = names.CORRECTED if names.CORRECTED in metrics else names.CAPABILITY
        last = names.CORRECTED_OVERALL if names.CORRECTED in metrics else names.OVERALL
        return [first, *(name for name in (names.PREFERENCE, last) if name in metrics)]

    def generate(self, out: Path, progress: Progress, **options: Any) -> dict[str, Any]:
        from realitybench.imagegen.generator.prompt_sets import PromptSetSpec, write_set

        given = {name: value for name, value in options.items() if value is not None}
        return write_set(load(PromptSetSpec, given), out, progress)

    def summarize(self, scored: Sequence[Scored]) -> Figures:
        from realitybench.imagegen.figures import figures

        return figures(scored, self._in_run)

    def selfcheck(
        self, data: str | None, selection: Selection, workers: int, progress: Progress
    ) -> Iterable[Proof]:
        from realitybench.imagegen.selfcheck import prove_all

        if self.routing:
            raise InputError("selfcheck asks no real judge; 'calibrate imagegen' measures one")
        items = self.items(data)
        return prove_all(type(self), ItemSet(items.source, selection.items(items)), progress)

    @property
    def _in_run(self) -> "RunJudging":
        from realitybench.imagegen.setup import RunJudging

        return self._setup or RunJudging()

    def _preference_of(self, item: Item, image: Path) -> dict[str, float]:
        if not (preference := self._in_run.preference):
            return {}
        chances = preference.chances.get(item.id, {})
        if image.name not in chances:
            return {names.IS_NEW: 1.0}
        return {} if (chance := chances[image.name]) is None else {names.PREFERENCE: chance}
