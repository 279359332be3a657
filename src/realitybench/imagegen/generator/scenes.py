"""Make up a plausible scene that has a given number of facts."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random

from realitybench.imagegen.generator.vocabulary import (
    PATTERNS,
    PERSON,
    VEHICLE,
    Drawable,
    vocabulary,
)

SIDES, DEPTHS, SUPPORTS = ("left", "right"), ("in front", "behind"), ("on", "under", "inside")
BESIDE = "beside"

# By level, the numbers of different things to choose from.
_THINGS = {2: (1, 1, 1, 2), 3: (1, 2, 2), 4: (1, 2, 2, 2), 5: (2,), 6: (2, 2, 3), 7: (2, 3, 3)}
_THINGS |= {8: (3,), 9: (3, 3, 4), 10: (3, 4)}
LEVELS = tuple(_THINGS)

_RESTING = ("", "sleeping", "sitting")
_MOST_HELD = 4  # more would hide each other in a bowl
_MOST_GROUPS, _MOST_IN_GROUPS = 2, 10
_MOST_ADJECTIVES = 2
_MOST_DETAILS = 4  # of one thing
_DYED = ("plastic", "ceramic", "leather", "canvas", "paper")  # a colour leaves these recognisable


@dataclass(eq=False)
class SceneEntity:
    """A thing in a scene, and all that is said of it."""

    thing: Drawable
    count: int = 1
    # By aspect: colour, pattern, material, shape or state.
    looks: dict[str, str] = field(default_factory=dict)
    part: str = ""  # that has the colour
    feature: str = ""
    has_feature: bool = True
    action: str = ""
    text: str = ""
    relation: str = ""
    anchor: "SceneEntity | None" = None  # an earlier subject, which the relation is to


@dataclass(frozen=True)
class Scene:
    place: str
    subjects: Sequence[SceneEntity]


def compose(level: int, rng: Random) -> Scene:
    while not (scene := _attempt(level, rng)):
        pass
    return scene


def _attempt(level: int, rng: Random) -> Scene | None:
    setting = rng.choice(vocabulary().settings)
    things = _choose(vocabulary().found_in(setting), rng.choice(_THINGS[level]), rng)
    # What is large and stays put comes first, and the rest is placed by it.
    subjects = [SceneEntity(t) for t in sorted(things, key=lambda t: (t.is_alive, -t.size))]
    spare = level - len(subjects)
    for place in range(1, len(subjects)):
        if spare and rng.random() < (0.7 if level > 4 else 0.4):
            spare -= _relate(subjects[place], subjects[:place], rng)
    for _ in range(spare):
        open_ = [
            (weight, partial(add, subject, rng))
            for subject in subjects
            if _details(subject) < _MOST_DETAILS
            for weight, fits, add in _DETAILS
            if fits(subject, subjects)
        ]
        if not open_:
            return None
        rng.choices([add for _, add in open_], [weight for weight, _ in open_])[0]()
    scene = Scene(rng.choice(setting.places), subjects)
    return scene if _is_plausible(scene) else None


def _choose(found: Sequence[Drawable], count: int, rng: Random) -> list[Drawable]:
    """One of each kind. Things that go together, such as pears and a bowl, are likelier."""
    chosen, sizes = list[Drawable](), Counter(thing.kind for thing in found)
    for _ in range(count):
        left = [thing for thing in found if all(thing.kind != one.kind for one in chosen)]
        fit = [any(_supports(a, b) or _supports(b, a) for a in chosen) for b in left]
        weights = [(3 if f else 1) / sizes[t.kind] ** 0.25 for t, f in zip(left, fit, strict=True)]
        chosen += rng.choices(left, weights)
    return chosen


def _supports(holder: Drawable, thing: Drawable) -> list[str]:
    return [name for name in SUPPORTS if thing.name in getattr(holder, name)]


def _relate(subject: SceneEntity, earlier: Sequence[SceneEntity], rng: Random) -> bool:
    """An animal or a person is no anchor, since its left is not the viewer's."""
    thing, options = subject.thing, []
    for anchor in earlier:
        if anchor.thing.is_alive or anchor.relation in SUPPORTS:
            continue
        if anchor.thing.size < min(thing.size - 1, 5):  # nobody places a cow by a pumpkin
            continue
        held = _supports(anchor.thing, thing)
        relations = [*SIDES, *([*held, *held, BESIDE] * 2 if held else [])]
        if anchor.thing.kind != VEHICLE:  # which has a front of its own
            relations += ["in front"] * (thing.size <= anchor.thing.size + 1)
            relations += ["behind"] * 2 * (thing.size >= anchor.thing.size)
        taken = {other.relation for other in earlier if other.anchor is anchor}
        taken.add(_opposite(anchor.relation))  # where the anchor's own anchor is
        options += [(name, anchor) for name in relations if name not in taken]
    if options:
        subject.relation, subject.anchor = rng.choice(options)
    return bool(options)


def _opposite(relation: str) -> str:
    pair = next((pair for pair in (SIDES, DEPTHS) if relation in pair), None)
    return pair[1 - pair.index(relation)] if pair else ""


def _details(subject: SceneEntity) -> int:
    more = subject.count > 1, subject.feature, subject.action, subject.text
    return len(subject.looks) + sum(map(bool, more))


def _holds(subject: SceneEntity, scene: Sequence[SceneEntity], *relations: str) -> bool:
    return any(other.anchor is subject and other.relation in relations for other in scene)


def _is_plausible(scene: Scene) -> bool:
    """Checks what depends on several details at once."""
    for one in scene.subjects:
        looks, holds = one.looks, _holds(one, scene.subjects, *SUPPORTS, BESIDE)
        is_held = one.relation in SUPPORTS
        clashes = (
            one.count > 1 and (one.feature or one.text or holds),
            is_held and one.count > (_MOST_HELD if one.thing.size < 3 else 2),
            is_held and one.action not in _RESTING,
            one.action == "flying" and one.relation in (*DEPTHS, BESIDE),
            one.action in ("running", "jumping") and one.relation == "behind",  # as if chasing
            holds and ("state" in looks or one.feature == "lid"),
            "state" in looks and len(looks) + bool(one.text or one.feature) > 1,
            "pattern" in looks and ("colour" in looks or "material" in looks or one.text),
            "colour" in looks and looks.get("material", _DYED[0]) not in _DYED,
            len(looks) > _MOST_ADJECTIVES,
            one.thing.kind == PERSON and one.text and one.part,  # a jacket would hide the T-shirt
            one.text and one.feature in ("gloves", "scarf"),
            one.text and one.action in ("reading", "juggling", "clapping"),
            one.thing.name == "sign" and not one.text,  # or a model would make some up
        )
        if any(clashes):
            return False
    names = {one.thing.name for one in scene.subjects}
    if "ball" in names and any(one.action == "juggling" for one in scene.subjects):
        return False
    dishes = {one.thing.name for one in scene.subjects if one.thing.kind == "dish"}
    if names & {"waffle", "pie"} and dishes - {"plate"}:  # their own plate would compete
        return False
    groups = [one.count for one in scene.subjects if one.count > 1]
    return len(groups) <= _MOST_GROUPS and sum(groups) <= _MOST_IN_GROUPS


def _add_count(subject: SceneEntity, rng: Random) -> None:
    subject.count = rng.randint(2, subject.thing.most)


def _add_look(aspect: str, subject: SceneEntity, rng: Random) -> None:
    subject.looks[aspect] = rng.choice(looks_of(subject.thing, aspect))
    if aspect == "colour" and subject.thing.parts:
        subject.part = rng.choice(subject.thing.parts)


def looks_of(thing: Drawable, aspect: str) -> Sequence[str]:
    if aspect == "pattern":
        return PATTERNS if thing.patterns else ()
    looks: Sequence[str] = getattr(thing, f"{aspect}s")
    return looks


def _add_feature(subject: SceneEntity, rng: Random) -> None:
    subject.feature = rng.choice(subject.thing.features)
    subject.has_feature = rng.random() < 0.5 and not vocabulary().features[subject.feature].usual


def _add_action(subject: SceneEntity, rng: Random) -> None:
    subject.action = rng.choice(subject.thing.actions)


def _add_text(subject: SceneEntity, rng: Random) -> None:
    words = {name: rng.choice(among) for name, among in vocabulary().words.items()}
    template = rng.choice(vocabulary().writings[subject.thing.writing].texts)
    subject.text = template.format(**words, year=rng.randint(1970, 2025), number=rng.randint(2, 98))


def _lacks_look(aspect: str, subject: SceneEntity, scene: Sequence[SceneEntity]) -> bool:
    return aspect not in subject.looks and bool(looks_of(subject.thing, aspect))


_Fits = Callable[[SceneEntity, Sequence[SceneEntity]], object]
_ASPECTS = {"colour": 3.0, "material": 1.5, "pattern": 1.5, "shape": 2.0, "state": 2.0}
# Each with its weight, which makes up for how few things can have it.
_DETAILS: list[tuple[float, _Fits, Callable[[SceneEntity, Random], None]]] = [
    (3, lambda s, _: s.count == 1 < s.thing.most and not (s.feature or s.text), _add_count),
    (5, lambda s, _: s.thing.features and not s.feature and s.count == 1, _add_feature),
    (12, lambda s, _: s.thing.actions and not s.action, _add_action),
    (
        7,
        lambda s, all_: s.thing.writing and s.count == 1 and not any(o.text for o in all_),
        _add_text,
    ),
    *((w, partial(_lacks_look, name), partial(_add_look, name)) for name, w in _ASPECTS.items()),
]
