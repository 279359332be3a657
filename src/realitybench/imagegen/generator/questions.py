"""One small question for each fact of a scene.

The choices depend on the question alone, so they say nothing of which one is right.
"""

from collections.abc import Iterator
from dataclasses import replace

from realitybench.imagegen.facts import NUMBERS, TEXT, Fact
from realitybench.imagegen.generator.scenes import (
    BESIDE,
    DEPTHS,
    SIDES,
    SUPPORTS,
    Scene,
    SceneEntity,
)
from realitybench.imagegen.generator.vocabulary import COLOURS, PATTERNS, PERSON, SHAPES, vocabulary
from realitybench.imagegen.generator.wording import be, the, writing_place

RELATION = "relation"


def facts_of(scene: Scene) -> list[Fact]:
    facts = []
    for subject in scene.subjects:
        kind = subject.thing.kind
        names = tuple(thing.name for thing in vocabulary().of_kinds(kind))
        facts.append(Fact(vocabulary().questions[kind], subject.thing.name, "object", names))
    for place, subject in enumerate(scene.subjects):
        facts += [replace(fact, needs=(place,)) for fact in _details(subject)]
        if anchor := subject.anchor:
            needs = scene.subjects.index(anchor), place
            facts.append(replace(_relation(subject, anchor), needs=needs))
    return facts


def _details(subject: SceneEntity) -> Iterator[Fact]:
    thing, it, is_ = subject.thing, the(subject), be(subject)
    if subject.count > 1:
        yield Fact(f"How many {thing.plural} are in the image?", NUMBERS[subject.count], "count")
    asked = {
        "colour": (_colour_question(subject), (*COLOURS, "grey", "white")),
        "pattern": (f"What pattern is on {it}?", (*PATTERNS, "plain")),
        "material": (f"What {is_} {it} mainly made of?", thing.materials),
        "shape": (f"What shape {is_} {it}?", SHAPES),
        "state": (f"{is_.title()} {it} {' or '.join(thing.states)}?", thing.states),
    }
    for aspect, (question, choices) in asked.items():
        if look := subject.looks.get(aspect):
            yield Fact(question, look, "attribute", choices)
    if subject.feature:
        question = f"Is {it} shown with or without {vocabulary().features[subject.feature].phrase}?"
        answer, skill = ("with", "attribute") if subject.has_feature else ("without", "negation")
        yield Fact(question, answer, skill, ("with", "without"))
    if subject.action:
        choices = tuple(action.split()[0] for action in thing.actions)
        yield Fact(f"What {is_} {it} doing?", subject.action.split()[0], "action", choices)
    if subject.text:
        yield Fact(f"What is written on {writing_place(subject)}?", subject.text, TEXT)


def _colour_question(subject: SceneEntity) -> str:
    it, part = the(subject), subject.part
    if not part:
        return f"What colour {be(subject)} {it}?"
    if subject.thing.kind == PERSON:
        return f"What colour is {it}'s {part}?"
    if part in ("icing", "sand"):
        return f"What colour is the {part} {'on' if part == 'icing' else 'in'} {it}?"
    return f"What colour {be(subject)} the {part}{'s' * (subject.count > 1)} of {it}?"


def _relation(subject: SceneEntity, anchor: SceneEntity) -> Fact:
    it, is_, other = the(subject), be(subject), the(anchor)
    choices: tuple[str, ...]
    if subject.relation in SIDES:
        question, choices = f"As the viewer sees it, on which side of {other} {is_} {it}?", SIDES
    elif subject.relation in DEPTHS:
        question, choices = f"{is_.title()} {it} in front of or behind {other}?", DEPTHS
    else:
        question, choices = f"Where {is_} {it} in relation to {other}?", (*SUPPORTS, BESIDE)
    return Fact(question, subject.relation, RELATION, choices)
