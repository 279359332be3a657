"""The things that scenes are made of, read from vocabulary.toml."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

# White is never asked for, since a blank image is white. Nor is a grey thing, which may be steel.
COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black")
PATTERNS = ("striped", "polka-dot", "checkered", "floral")
SHAPES = ("round", "square", "triangular", "star-shaped", "heart-shaped")
BIRD, MAMMAL, PERSON, VEHICLE = "bird", "mammal", "person", "vehicle"

Words = Annotated[
    tuple[str, ...], BeforeValidator(lambda text: COLOURS if text == "any" else text.split())
]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Drawable(_Entry):
    name: str
    kind: str
    plural: str
    size: int  # from 1 for a lemon to 8 for a van, so that nothing hides behind a larger thing
    most: int = 1  # that a prompt may ask for
    verb: str = "sit"
    pronoun: str = "it"
    colours: Words = ()
    parts: tuple[str, ...] = ()  # if any, a colour belongs to one of these
    patterns: bool = False
    materials: Words = ()
    shapes: Words = ()
    states: Words = ()
    actions: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    writing: str = ""
    # The things that may be on, under or inside it.
    on: Words = ()
    under: Words = ()
    inside: Words = ()

    @property
    def is_alive(self) -> bool:
        return self.kind in (BIRD, MAMMAL, PERSON)


class Feature(_Entry):
    phrase: str
    worn: bool = False
    usual: bool = False  # so that nobody would ask for it. Others are asked for half the time.


class Writing(_Entry):
    on: str = "the {}"
    texts: tuple[str, ...]  # with places for `words`, a year or a number


class SceneSetting(_Entry):
    places: tuple[str, ...]
    kinds: Words = ()  # all things of these kinds belong here
    things: tuple[str, ...] = ()  # and so do these


class Vocabulary(_Entry):
    questions: Mapping[str, str]  # by kind
    things: Mapping[str, Drawable]
    features: Mapping[str, Feature]
    writings: Mapping[str, Writing]
    words: Mapping[str, Words]
    settings: tuple[SceneSetting, ...]

    def of_kinds(self, *kinds: str) -> list[Drawable]:
        return [thing for thing in self.things.values() if thing.kind in kinds]

    def found_in(self, setting: SceneSetting) -> list[Drawable]:
        return [*self.of_kinds(*setting.kinds), *(self.things[name] for name in setting.things)]


@cache
def vocabulary() -> Vocabulary:
    stored = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    stored["things"] = {
        name: {"name": name, "kind": kind, "plural": f"{name}s", **entry}
        for kind, entries in stored["things"].items()
        for name, entry in entries.items()
    }
    return Vocabulary.model_validate(stored)
