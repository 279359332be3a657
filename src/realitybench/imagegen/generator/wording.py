"""A scene as a person would describe it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from random import Random

from realitybench.imagegen.facts import NUMBERS
from realitybench.imagegen.generator.scenes import SUPPORTS, Scene, SceneEntity
from realitybench.imagegen.generator.vocabulary import PERSON, VEHICLE, vocabulary

_RELATIONS = {
    "left": "to the left of",
    "right": "to the right of",
    "in front": "in front of",
    "beside": "next to",
    "inside": "in",
}
_ADJECTIVES = {"wood": "wooden", "floral": "floral-patterned"}  # a floral vase may be plain
_POSSESSIVES = {"he": "his", "she": "her"}
_ORDER = ("state", "shape", "colour", "pattern", "material")
_UNCOUNTED = ("icing", "sand")
_PICTURES = ("a photo of", "a photograph of", "a realistic picture of")


def describe(scene: Scene, rng: Random) -> str:
    subjects = scene.subjects
    is_chain = len(subjects) > 1 and all(one.anchor for one in subjects[1:])
    is_narrated = is_chain and rng.random() < 0.8
    sentences = _narrated(scene, rng) if is_narrated else _listed(scene, rng)
    sentences += [_writing(one, rng) for one in subjects if one.text]
    for one in (one for one in subjects if one.thing.kind == PERSON):
        sentences = _with_pronouns(sentences, one, is_narrated or len(subjects) == 1)
    for one in (one for one in subjects if one.thing.kind != PERSON and one.count == 1):
        sentences = _merged(sentences, f"{the(one)} ")
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)


def the(subject: SceneEntity) -> str:
    return f"the {subject.thing.plural if subject.count > 1 else subject.thing.name}"


def be(subject: SceneEntity) -> str:
    return "are" if subject.count > 1 else "is"


def writing_place(subject: SceneEntity) -> str:
    return vocabulary().writings[subject.thing.writing].on.format(subject.thing.name)


def _with_pronouns(sentences: Sequence[str], person: SceneEntity, from_first: bool) -> list[str]:
    """Where the sentence before is about the same person. A list of things is about none."""
    name, pronoun = person.thing.name, person.thing.pronoun
    changed = [sentences[0]]
    for before, sentence in pairwise(sentences):
        if re.search(rf"\b(?:{name}|{pronoun})\b", before) and (from_first or len(changed) > 1):
            sentence = sentence.replace(f"the {name}'s", _POSSESSIVES[pronoun])
            sentence = re.sub(f"^the {name} ", f"{pronoun} ", sentence)
        changed.append(sentence)
    return changed


def _merged(sentences: Sequence[str], name: str) -> list[str]:
    """Two sentences in a row about one thing become one, since "it" could be another thing."""
    merged = [sentences[0]]
    for sentence in sentences[1:]:
        if sentence.startswith(name) and merged[-1].startswith(name) and " and " not in merged[-1]:
            merged[-1] += f" and {sentence.removeprefix(name)}"
        else:
            merged.append(sentence)
    return merged


def _narrated(scene: Scene, rng: Random) -> list[str]:
    """Each thing comes in with its place: "In a park, a dog is sleeping under a green bench." """
    first, second, *rest = scene.subjects
    opening = f"{_full(second)} {_placed(second, _full(first))}"
    if second.thing.is_alive and not second.action:
        opening = f"there {be(second)} {_full(second)} {_relation(second, _full(first))}"
    elif _acts_beside(second):
        opening = _place_first(second, _full(first))
    sentences = [f"{scene.place}, {opening}"]
    for one in rest:
        assert one.anchor
        has_verb = not one.thing.is_alive and rng.random() < 0.5
        if _acts_beside(one):
            sentences.append(_place_first(one, the(one.anchor)))
        elif one.action or one.relation in SUPPORTS or has_verb:
            sentences.append(f"{_full(one)} {_placed(one, the(one.anchor))}")
        else:
            sentences.append(f"{_relation(one, the(one.anchor))} {be(one)} {_full(one)}")
    return [*sentences, *_remarks([one for one in scene.subjects if _is_worn_apart(one)], False)]


def _listed(scene: Scene, rng: Random) -> list[str]:
    """All things are named at once, and later sentences say more about them."""
    subjects = sorted(scene.subjects, key=lambda one: (not one.thing.is_alive, -one.thing.size))
    if len(subjects) == 1:
        (one,) = subjects
        later = _remarks(subjects, False) if _is_worn_apart(one) else []
        # "A mug with no handle on a desk" could be about the handle, so the place comes first.
        if not one.thing.is_alive and _full(one) != _noun(one):
            return [f"{scene.place} there {be(one)} {_full(one)}", *later]
        named = f"{_full(one)} {one.action}".strip()
    else:
        named, later = _joined([_noun(one) for one in subjects]), _remarks(subjects, True)
    picture = rng.choice(_PICTURES) if rng.random() < 0.5 else ""
    return [f"{picture} {named} {scene.place}".strip(), *later]


def _remarks(subjects: Sequence[SceneEntity], is_all: bool) -> list[str]:
    """What a name leaves unsaid. Unless `is_all`, only the feature is left."""
    sentences = []
    for one in subjects:
        said, name = [], the(one)
        if is_all and one.anchor and _acts_beside(one):
            name = f"{_relation(one, the(one.anchor))}, {name}"
            said.append(f"{be(one)} {one.action}")
        elif is_all and one.anchor:
            said.append(f"{be(one)} {one.action} {_relation(one, the(one.anchor))}")
        elif is_all and one.action:
            said.append(f"{be(one)} {one.action}")
        if is_all and one.part:
            verb = "is wearing" if one.thing.kind == PERSON else _have(one)
            said.append(f"{verb} {_coloured_part(one)}")
        if one.feature:
            said.append(_feature_remark(one))
        if is_all and one.part and one.feature:  # "has a pink strap but no hands"
            both = f"{said[-2]} {'and' if one.has_feature else 'but'} {_feature(one)}"
            sentences += [f"{name} {first}" for first in said[:-2]]
            sentences.append(f"{one.thing.pronoun if said[:-2] else the(one)} {both}")
        elif is_all and one.action and said[1:]:
            sentences += [f"{name} {said[0]}", f"{one.thing.pronoun} {_joined(said[1:])}"]
        elif said:
            sentences.append(f"{name} {_joined(said)}")
    return [" ".join(sentence.split()) for sentence in sentences]


def _noun(subject: SceneEntity) -> str:
    """Such as "three green apples"."""
    looks = {n: look for n, look in subject.looks.items() if n != "colour" or not subject.part}
    words = [_ADJECTIVES.get(looks[name], looks[name]) for name in _ORDER if name in looks]
    if subject.count > 1:
        return " ".join([NUMBERS[subject.count], *words, subject.thing.plural])
    return _a(" ".join([*words, subject.thing.name]))


def _full(subject: SceneEntity) -> str:
    """With what follows the noun: "a cupcake with pink icing and no sprinkles"."""
    noun = _noun(subject)
    has = [_coloured_part(subject)] if subject.part else []
    if subject.thing.kind == PERSON:
        return f"{noun} in {has[0]}" if has else noun
    if subject.feature and not _is_worn_apart(subject):
        has.append(_feature(subject))
    return f"{noun} with {' and '.join(has)}" if has else noun


def _is_worn_apart(subject: SceneEntity) -> bool:
    """Nobody writes "a man with no gloves", so that gets a sentence of its own."""
    return bool(subject.feature) and vocabulary().features[subject.feature].worn


def _feature(subject: SceneEntity) -> str:
    phrase = vocabulary().features[subject.feature].phrase
    return phrase if subject.has_feature else f"no {re.sub('^an? ', '', phrase)}"


def _feature_remark(subject: SceneEntity) -> str:
    if not (feature := vocabulary().features[subject.feature]).worn:
        return f"has {_feature(subject)}"
    return f"is {'' if subject.has_feature else 'not '}wearing {feature.phrase}"


def _coloured_part(subject: SceneEntity) -> str:
    named = f"{subject.looks['colour']} {subject.part}"
    if subject.part in _UNCOUNTED:
        return named
    return f"{named}s" if subject.count > 1 else _a(named)


def _placed(subject: SceneEntity, anchor: str) -> str:
    verb = f"{be(subject)} {subject.action}" if subject.action else _verb(subject)
    return f"{verb} {_relation(subject, anchor)}"


def _acts_beside(subject: SceneEntity) -> bool:
    """Then its place is said first: "running to the left of the van" may be a direction."""
    return bool(subject.action and subject.anchor) and subject.relation not in SUPPORTS


def _place_first(subject: SceneEntity, anchor: str) -> str:
    return f"{_relation(subject, anchor)}, {_full(subject)} {be(subject)} {subject.action}"


def _relation(subject: SceneEntity, anchor: str) -> str:
    return f"{_RELATIONS.get(subject.relation, subject.relation)} {anchor}"


def _verb(subject: SceneEntity) -> str:
    """A living thing gets none, since its posture would be a fact with no question."""
    if subject.thing.kind == VEHICLE:
        return f"{be(subject)} parked"
    if subject.thing.is_alive or subject.relation == "inside":
        return be(subject)
    return subject.thing.verb + "s" * (subject.count == 1)


def _have(subject: SceneEntity) -> str:
    return "have" if subject.count > 1 else "has"


def _writing(subject: SceneEntity, rng: Random) -> str:
    place, quoted = writing_place(subject), f'"{subject.text}"'
    if rng.random() < 0.6 and re.search("label|sign|T-shirt|mug|cover", place):
        return f"{place} {rng.choice(['reads', 'says'])} {quoted}"
    if "screen" in place:
        return f"{place} shows the message {quoted}"
    words = "the words {} are" if " " in subject.text else "the word {} is"
    return f"{words.format(quoted)} written on {place}"


def _a(words: str) -> str:
    return f"an {words}" if re.match("[aeiou]|hour", words) else f"a {words}"


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
