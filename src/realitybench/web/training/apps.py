"""A small app from a seed: a form, and at higher levels a list whose rows can be removed."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from realitybench.core.io.records import load
from realitybench.web.tasks.catalogue import with_rules
from realitybench.web.tasks.schema import FORMAT, WebTask
from realitybench.web.training.domains import DOMAINS, Domain, Field

FORM, LIST, REMOVAL = LEVELS = (1, 2, 3)


@dataclass(frozen=True)
class App:
    """Its id holds all that it is made from, so its oracle can be made again."""

    level: int
    number: int
    domain: Domain
    fields: tuple[Field, ...]  # the first is the domain's title
    most: int  # of a number field, whose least is 1
    route: str
    verb: str  # on the form's button
    removal: str  # on each row's button
    code: str  # the key of what the server gives a new thing
    rows: str  # the key of the list

    @classmethod
    def of(cls, level: int, number: int) -> "App":
        pick = random.Random(f"web training {level} {number}").random  # the same in any Python

        def one(*choices: Any) -> Any:
            return choices[int(pick() * len(choices))]

        domain = one(*DOMAINS)
        others = sorted(domain.fields, key=lambda _: pick())[: one(1, 2, 3)]
        things = f"{domain.thing}s"
        return cls(
            level,
            number,
            domain,
            (domain.title, *others),
            one(9, 12, 20, 30, 50),
            f"/api/{one('', 'v1/', 'v2/')}{things}",
            one("Add", "Create", "Register", "Save"),
            one("Remove", "Delete", "Archive"),
            one("reference", "code", "ticket"),
            one(things, "items", "results"),
        )

    @property
    def id(self) -> str:
        return f"train-{self.level}-{self.number}"

    @property
    def button(self) -> str:
        return f"{self.verb} {self.domain.thing}"

    def task(self) -> WebTask:
        parts: dict[str, Any] = {"format": FORMAT, "id": self.id, "name": self.button}
        parts |= {"prompt": "\n".join(self._prompt()), "values": dict(_VALUES)}
        parts |= {"controls": {}, "endpoints": {}, "journeys": [], "invalid": [], "scenarios": []}
        if self.level >= LIST:
            self._add_list(parts)
        self._add_form(parts)
        if self.level >= REMOVAL:
            self._add_removal(parts)
        return with_rules(load(WebTask, parts))

    def _prompt(self) -> Iterator[str]:
        thing, title = self.domain.thing, self.domain.title.key
        yield f"Build a page on which {self.domain.place} records its {thing}s. Its form has:"
        yield from (f'- "{field.label}": {self._described(field)}' for field in self.fields)
        yield f'- a button "{self.button}"\n'
        body = json.dumps({field.key: _example(field) for field in self.fields})
        reply = json.dumps({"id": 7, self.code: "KX-2468"})
        yield (
            f"The button sends POST {self.route} with {body}. The server answers 201 {reply}; say "
            f"that it worked, and show the {self.code}. Send nothing while a field is not valid."
        )
        if self.level >= LIST:
            listed = json.dumps({self.rows: [{"id": 1, title: "..."}]})
            yield (
                f"\nOn load, GET {self.route} answers {listed}. List each {thing} by its {title}, "
                f"which may be missing, or say that there are none. A new {thing} joins the list."
            )
        if self.level >= REMOVAL:
            yield (
                f'\nEach row has a button "{self.removal}". It asks the user to confirm, and only '
                f'then sends DELETE {self.route}/ID. The server answers {{"removed": true}}, and '
                "the row goes."
            )

    def _described(self, field: Field) -> str:
        return {
            "text": "text, which must not be blank",
            "email": "a well-formed email address",
            "number": f"a whole number from 1 to {self.most}, sent as a number",
            "choice": f"a choice of {', '.join(field.choices)}, sent as it is written here",
            "toggle": "a checkbox, off at first, sent as true or false",
        }[field.kind]

    def _add_form(self, parts: dict[str, Any]) -> None:
        steps, sends = [], {}
        for place, field in enumerate(self.fields):
            kind = "text" if field.kind == "email" else field.kind
            parts["controls"][field.key] = {"kind": kind, "names": [field.label.lower()]}
            sends[field.key] = value = _good(field, place)
            steps.append({"set": field.key, "to": [value] if field.choices else value})
            parts["invalid"] += self._invalid(field)
        names = [self.button.lower(), self.verb.lower()]
        parts["controls"]["send"] = {"kind": "button", "names": names, "submits": True}
        reply = {"id": "{added_id}", self.code: "{code}"}
        refusal = {"status": 409, "error": f"That {self.domain.thing} is already recorded"}
        endpoint = {"route": f"POST {self.route}", "status": 201, "reply": reply}
        parts["endpoints"]["add"] = endpoint | {"refusal": refusal}
        journey: dict[str, Any] = {"id": "add", "name": self.button.lower(), "endpoint": "add"}
        journey |= {"steps": [*steps, {"press": "send"}], "sends": sends, "shows": ["{code}"]}
        if self.level >= LIST:
            journey |= {"after": "load", "shows": ["{code}", "{added}"], "keeps": _SHOWN}
            journey["then"] = {"list": self._listed("first", "second", "added")}
        parts["journeys"].append(journey)
        marked = {"reply": reply | {self.code: "<i>{code}</i>"}, "as_text": ["<i>{code}</i>"]}
        about = {"id": "markup", "name": f"Markup in the {self.code} stays text", "journey": "add"}
        parts["scenarios"].append(about | marked | {"category": "input_robustness"})

    def _invalid(self, field: Field) -> list[dict[str, Any]]:
        cases: dict[str, dict[str, Any]] = {
            "text": {"blank": "   "},
            "email": {"malformed": "no-at-sign"},
            "number": {"too low": 0, "too high": self.most + 1},
        }
        clamped = {"too low": 1, "too high": self.most}
        return [
            {
                "id": f"{field.key}-{fault}".replace(" ", "-"),
                "name": f"Nothing is sent while {field.label} is {fault}",
                "journey": "add",
                "change": {field.key: value},
                "corrected": {field.key: clamped[fault]} if fault in clamped else None,
            }
            for fault, value in cases.get(field.kind, {}).items()
        ]

    def _add_list(self, parts: dict[str, Any]) -> None:
        title, listed = self.domain.title.key, self._listed("first", "second")
        parts["endpoints"]["list"] = {"route": f"GET {self.route}", "reply": listed}
        journey = {"id": "load", "name": "load the list", "endpoint": "list", "shows": _SHOWN}
        parts["journeys"].append(
            journey | {"confirms": False, "empty": {self.rows: []}, "failures": "some"}
        )
        gaps = [{"id": 1, title: "(null)"}, {"id": 2}, {"id": 3, title: "{first}"}]
        parts["scenarios"] += [
            {
                "id": "missing-fields",
                "name": f"A missing {title} does not show as null or undefined",
                "journey": "load",
                "reply": {self.rows: gaps},
                "shows": ["{first}"],
                "hides": ["null", "undefined"],
            },
            {
                "id": "row-markup",
                "name": "Markup in a row stays text",
                "category": "input_robustness",
                "journey": "load",
                "reply": {self.rows: [{"id": 1, title: "<i>{word}</i>"}]},
                "shows": ["{word}"],
                "as_text": ["<i>{word}</i>"],
            },
        ]

    def _add_removal(self, parts: dict[str, Any]) -> None:
        parts["controls"]["remove"] = {"kind": "button", "names": [self.removal.lower()]}
        route = f"DELETE {self.route}/:id"
        parts["endpoints"]["remove"] = {"route": route, "reply": {"removed": True}}
        press = {"press": "remove", "near": "{second}"}
        parts["journeys"].append(
            {
                "id": "remove",
                "name": f"{self.removal.lower()} a row",
                "after": "load",
                "steps": [press],
                "endpoint": "remove",
                "sends": {"id": "{second_id}"},
                "shows": ["{first}"],
                "hides": ["{second}"],
                "confirms": False,
                "keeps": _SHOWN,
                "then": {"list": self._listed("first")},
                "failures": "some",
                "double_click": False,
            }
        )
        parts["scenarios"].append(
            {
                "id": "cancel",
                "name": "Removing asks first, and cancelling removes nothing",
                "category": "interaction_safety",
                "journey": "remove",
                "steps": [press | {"confirm": False}],
                "most_requests": 0,
                "shows": ["{second}"],
            }
        )

    def _listed(self, *names: str) -> dict[str, Any]:
        title = self.domain.title.key
        return {self.rows: [{"id": f"{{{name}_id}}", title: f"{{{name}}}"} for name in names]}


_SHOWN = ["{first}", "{second}"]
_VALUES = {"first": "^ ~", "second": "^ ~", "added": "^ ~", "person": "^ ^", "word": "~"}
_VALUES |= {"first_id": "1##", "second_id": "2###", "added_id": "3####", "code": "KX-#####"}
_VALUES |= {"email": "~@example.org", "amount": "#"}


def _good(field: Field, place: int) -> Any:
    """What the grader enters. It is never what an untouched control holds."""
    if field.choices:
        return field.choices[-1]
    text = "{person}" if place else "{added}"
    return {"text": text, "email": "{email}", "number": "{amount}", "toggle": True}[field.kind]


def _example(field: Field) -> Any:
    return (
        field.choices[0] if field.choices else {"number": 1, "toggle": False}.get(field.kind, "...")
    )
