"""Put one image's questions to its judges in turn, until one decides."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from realitybench.core.io.images import UnreadableImage, open_image
from realitybench.core.types import Check, Item, Model, Outcome, Request, Response
from realitybench.imagegen.baselines import ALWAYS_PASS, agreeing
from realitybench.imagegen.facts import Fact, facts_in, instruction, probability, read_answer
from realitybench.imagegen.names import FACTS, SOFT, SOFT_FACTS, of_skill
from realitybench.imagegen.verdicts import INSTRUCTIONS, Decision, Style, read_verdict

CHECK = "question"
BLACKEST = 2  # of 255; lossy formats leave black a level or two above 0


class FactAnswer(NamedTuple):
    fact: Fact
    is_right: bool
    probability: float | None
    reply: Response = Response(Outcome.EMPTY)


class Opinion(NamedTuple):
    judge: str  # the model's name
    reply: Response  # its last
    decision: Decision
    answers: Sequence[FactAnswer] = ()


def is_black(path: Path) -> bool:
    """As a provider's filter leaves an image. Black ink on a transparent ground is a picture."""
    image = open_image(path).convert("RGBA")
    *colours, alpha = (image.getchannel(band).getextrema() for band in "RGBA")
    return alpha[0] == 255 and all(most <= BLACKEST for _, most in colours)  # type: ignore[operator]


def is_picture(response: Response) -> bool:
    """Whether a stored response has an image to judge."""
    try:
        is_drawn = response.outcome is Outcome.ANSWERED
        return is_drawn and isinstance(response.image, Path) and not is_black(response.image)
    except UnreadableImage:
        return False


def requests(style: Style, item: Item, images: tuple[Path, ...]) -> list[Request]:
    """The judge sees the questions and not the prompt, which would tell it what to expect.

    Each fact has a call of its own, since one question names what another asks for.
    """
    facts = facts_in(item)
    asked = map(instruction, facts) if facts else [INSTRUCTIONS[style].format(question=item.truth)]
    return [
        Request(Item(item.id, words, images=images), probabilities=bool(facts)) for words in asked
    ]


def ask(judge: Model, style: Style, item: Item, image: Path) -> Opinion:
    """A judge decides an image only if it answers every question about it."""
    name, asked = judge.identity["model"], requests(style, item, (image,))
    if not (facts := facts_in(item)):
        reply = judge.respond(asked[0])
        return Opinion(name, reply, read_verdict(reply, style))
    answers: list[FactAnswer] = []
    for fact, request in zip(facts, asked, strict=True):
        reply = agreeing(fact.answer) if name == ALWAYS_PASS else judge.respond(request)
        if (is_right := (decision := read_answer(fact, reply)).yes) is None:
            return Opinion(name, reply, decision)
        # A judge may guess the colour of a thing that it has not found.
        counts = is_right and all(answers[needed].is_right for needed in fact.needs)
        answers.append(FactAnswer(fact, counts, probability(fact, reply, is_right), reply))
    return Opinion(name, reply, Decision(all(one.is_right for one in answers)), answers)


def ask_in_turn(route: Sequence[tuple[Model, Style]], item: Item, image: Path) -> list[Opinion]:
    """The last opinion is the one that decides, if any does."""
    opinions = []
    for judge, style in route:
        opinions.append(ask(judge, style, item, image))
        if opinions[-1].decision.yes is not None:
            break
    return opinions


def fact_scores(answers: Sequence[FactAnswer]) -> dict[str, float]:
    """Of one image: over all of its facts, and over those of each skill."""
    if not answers:
        return {}
    values = {FACTS: [float(one.is_right) for one in answers]}
    chances = [one.probability for one in answers if one.probability is not None]
    scores = {}
    if len(chances) == len(answers):
        values[SOFT_FACTS], scores[SOFT] = chances, math.prod(chances) ** (1 / len(chances))
    for name, each in values.items():
        scores[name] = fmean(each)
        for skill in dict.fromkeys(one.fact.skill for one in answers):
            own = (v for v, one in zip(each, answers, strict=True) if one.fact.skill == skill)
            scores[of_skill(name, skill)] = fmean(own)
    return scores


def as_checks(item: Item, opinions: Sequence[Opinion]) -> list[Check]:
    *passed_over, (judge, reply, (yes, _), answers) = opinions

    def evidence(reply: Response) -> dict[str, object]:
        return {
            "judge": judge,
            "reasoning": "\n\n".join(filter(None, [reply.reasoning, reply.text])),
            "passed_over": [f"{one.judge}: {one.decision.why_not}" for one in passed_over],
        }

    if not answers:
        observed = f"{'yes' if yes else 'no'}, says {judge}: {_shortened(reply)}"
        return [Check(CHECK, bool(yes), f"yes to: {item.truth}", observed, evidence(reply))]
    checks = []
    for fact, is_right, chance, said in answers:
        unseen = [answers[n].fact.answer for n in fact.needs if not answers[n].is_right]
        observed = _shortened(said) + "".join(f"; but it found no {name}" for name in unseen)
        more = evidence(said) | ({} if chance is None else {"probability": round(chance, 4)})
        checks.append(
            Check(fact.skill, is_right, f"{fact.answer}, to: {fact.question}", observed, more)
        )
    return checks


def _shortened(reply: Response) -> str:
    return textwrap.shorten((reply.text or "")[:1000], 300, placeholder=" ...")
