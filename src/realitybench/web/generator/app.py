"""One generated app. Its id holds all that it is made from, and every detail follows from that."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from realitybench.web.generator.domains import Domain
from realitybench.web.generator.fields import Field, Flag, Number, Record

if TYPE_CHECKING:
    from realitybench.web.generator.feature import AppFeature

T = TypeVar("T")

FEATURES_AT = {1: 2, 2: 3, 3: 5, 4: 6, 5: 8}  # how many must work together, by level


class Names(NamedTuple):
    """The accessible names, and the words of the three messages."""

    list: str
    new_form: str
    add: str
    edit: str
    editor: str
    save: str
    cancel: str
    delete: str
    refresh: str
    retry: str
    discard: str
    saved: str
    rejected: str
    unconfirmed: str


class Contract(NamedTuple):
    path: str
    list_key: str
    record_key: str  # around a single record, if any
    error_path: tuple[str | int, ...]  # where an error's message is
    version: str
    edit_method: str
    refusal: int
    key_header: str
    keyed_methods: tuple[str, ...]


@dataclass(frozen=True)
class WebApp:
    domain: Domain
    kinds: tuple[type["AppFeature"], ...]  # the basics, and then its features
    seed: str

    @property
    def id(self) -> str:
        letters = "".join(sorted(kind.letter for kind in self.kinds))
        return f"l{self.level}-{self.domain.plural}-{letters}-{self.seed}"

    @property
    def name(self) -> str:
        return f"{self.names.list}, level {self.level}"

    @property
    def level(self) -> int:
        return next(level for level, count in FEATURES_AT.items() if count >= len(self.kinds) - 1)

    def has(self, *features: str) -> bool:
        return {kind.name for kind in self.kinds}.issuperset(features)

    def pick(self, what: str, *options: T) -> T:
        """Each detail has a lot of its own, so that a new one changes no other."""
        lot = hashlib.sha256(f"{self.seed} {what}".encode()).digest()
        return options[int.from_bytes(lot[:4]) % len(options)]

    def key(self, words: str) -> str:
        """The JSON key for a label, in this API's style."""
        first, *rest = words.lower().replace("-", " ").split()
        if self.pick("key style", "snake", "camel") == "snake":
            return "_".join([first, *rest])
        return first + "".join(word.title() for word in rest)

    def field(self, kind: type[Field], label: str) -> Field:
        return kind(self.key(label), label)

    @cached_property
    def features(self) -> list["AppFeature"]:
        """For their texts. A visit has instances of its own, which keep its state."""
        return [kind(self) for kind in self.kinds]

    @cached_property
    def title(self) -> Field:
        return self.field(Field, self.domain.title)

    @cached_property
    def person(self) -> Field:
        return self.field(Field, self.domain.person)

    @cached_property
    def note(self) -> Field:
        return self.field(Field, self.domain.note)

    @cached_property
    def flag(self) -> Field:
        return self.field(Flag, self.domain.flag)

    @cached_property
    def editable(self) -> list[Field]:
        number = [self.field(Number, self.domain.number)] * self.pick("has a number", 0, 1, 1)
        more = [field for feature in self.features for field in feature.fields()]
        return [self.person, *number, *more, self.note]

    @cached_property
    def tallies(self) -> list[Field]:
        """Fields that only the server changes."""
        return [field for feature in self.features for field in feature.tallies()]

    @cached_property
    def names(self) -> Names:
        noun, pick = self.domain.noun, self.pick
        return Names(
            self.domain.plural.title(),
            f"New {noun}",
            f"{pick('add', 'Add', 'Create')} {noun}",
            edit := pick("edit", "Edit", "Change", "Amend"),
            f"{edit} {noun}",
            pick("save", "Save", "Apply", "Update"),
            "Cancel",
            pick("delete", "Delete", "Remove"),
            pick("refresh", "Refresh", "Reload list"),
            pick("retry", "Retry", "Try again"),
            pick("discard", "Discard", "Abandon"),
            *pick(
                "messages",
                ("Saved", "Rejected", "Unconfirmed"),
                ("Done", "Failed", "Not confirmed"),
                ("Stored", "Refused", "In doubt"),
                ("Recorded", "Declined", "Uncertain"),
            ),
        )

    @cached_property
    def contract(self) -> Contract:
        domain, pick = self.domain, self.pick
        errors: list[tuple[str | int, ...]] = [
            ("error",),
            ("error", "message"),
            ("detail",),
            ("errors", 0, "title"),
        ]
        method = pick("edit method", "PATCH", "PUT") if self.has("conflict") else "PATCH"
        return Contract(
            f"/api/{pick('path', '', 'v2/', f'{domain.area}/')}{domain.plural}",
            pick("list key", "items", "data", "results", domain.plural),
            pick("record key", "", "", "data", domain.noun),
            pick("error", *errors),
            pick("version", "version", "rev", "revision"),
            method,
            pick("refusal", 422, 422, 400),
            pick("key header", "Idempotency-Key", "X-Request-Id", "X-Operation-Id"),
            pick("keyed methods", ("POST",), ("POST", method, "DELETE")),
        )

    def wrapped(self, record: Record | str) -> Any:
        return {self.contract.record_key: record} if self.contract.record_key else record

    def error(self, message: str) -> Record:
        body: Any = message
        for step in reversed(self.contract.error_path):
            body = [body] if step == 0 else {step: body}
        return dict(body)
