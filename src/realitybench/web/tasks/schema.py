"""A task file: the prompt, the contract, and what a user does. docs/web-tasks.md describes it."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from realitybench.web.tasks.routes import origin_of

FORMAT = 1
SHARED_CHECKS = ("keyboard", "names", "phone")  # every task has these

# The categories of checks, with their weights.
DEMO = {"functional_correctness": 0.25, "expected_interactions": 0.15}
REALITY = {
    "failure_recovery": 0.20,
    "state_robustness": 0.15,
    "input_robustness": 0.10,
    "accessibility": 0.07,
    "responsive_behavior": 0.05,
    "interaction_safety": 0.03,
}

Failure = Literal["500", "refused", "dropped", "502", "unreadable"]
Id = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
Words = Annotated[str, Field(pattern=r"\S")]


def _shaped(pattern: str, example: str) -> AfterValidator:
    def check(text: str) -> str:
        url = re.search(r"(?:^| )(https?://.*)", text)
        if not re.fullmatch(pattern, text) or (url and not origin_of(url[1])):
            raise ValueError(f"write it like {example}")
        return text

    return AfterValidator(check)


_ORIGIN, _PATH = r"https?://[^\s/?#@*]+", r"/[^\s?#]*"
Origin = Annotated[str, _shaped(f"{_ORIGIN}/?", '"http://localhost:3000"')]
Api = Annotated[str, _shaped(f"{_ORIGIN}|({_ORIGIN})?{_PATH}", '"https://api.example.com/v1"')]
Route = Annotated[str, _shaped(r"[/#?].*", '"/orders" or "/#/orders"')]
PassedOn = Annotated[str, _shaped(rf"[A-Z]+(\|[A-Z]+)* ({_ORIGIN})?{_PATH}", '"POST /api/session"')]
Cookies = dict[
    Annotated[str, _shaped(r"[\w.!#$%&*+^|~-]+", '"session"')],
    Annotated[str, _shaped(r"[ -:<-~]*", "a cookie's value: ASCII, with no semicolon")],
]

# A set's digest is of its tasks as JSON, which has these fields whatever their values.
_RELEASED = {
    "Upload": "name bytes",
    "Control": "kind names avoid type submits",
    "Step": "set to press key near optional slowly confirm",
    "ReplyCase": "when reply",
    "Refusal": "status error",
    "ApiEndpoint": "route status reply cases refusal",
    "Journey": "id name after steps endpoint sends uploads shows hides confirms keeps then empty "
    "failures double_click",
    "Invalid": "id name journey change corrected",
    "Race": "id name journey first second shows hides",
    "Scenario": "id name journey category after steps change reply sends most_requests shows "
    "hides as_text holds says fits in_view masks no_broken_pictures",
    "WebTask": "format id name focus prompt values controls endpoints journeys invalid races "
    "scenarios",
}


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_serializer(mode="wrap")
    def _without_later_defaults(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """So that a new field changes no digest, and orphans no stored run."""
        released, known = _RELEASED.get(type(self).__name__, "").split(), type(self).model_fields
        return {
            name: value
            for name, value in dump(self).items()
            if name in released
            or getattr(self, name) != known[name].get_default(call_default_factory=True)
        }


class Upload(_Part):
    name: str
    bytes: int = Field(2048, gt=0, le=20 * 2**20)


Value = bool | int | float | str | list[str] | Upload
Expected = dict[str, JsonValue]  # by field: the value itself, or {"like": a pattern}


class Pattern(_Part):
    like: str


class Control(_Part):
    kind: Literal["text", "date", "number", "choice", "toggle", "file", "button"]
    names: list[str] = Field(min_length=1)  # what it may be called, the likeliest first
    avoid: list[str] = []
    type: str | None = None  # an input type that marks it, such as email
    submits: bool = False  # a button that may also be known by submitting the form


class Step(_Part):
    set: str | None = None
    to: Value | None = None
    press: str | None = None
    key: Literal["Enter"] | None = None
    near: str | None = None  # the text of the button's row
    optional: bool = False
    slowly: bool = False  # a key at a time
    confirm: bool | None = None  # the answer, if the page asks "are you sure?"
    notice: bool | None = None  # whether the scenario's notice stands after this step

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(map(bool, (self.set, self.press, self.key))) != 1:
            raise ValueError("a step has exactly one of set, press and key")
        if bool(self.set) != (self.to is not None):
            raise ValueError("set and to go together")
        return self


class ReplyCase(_Part):
    when: Expected
    reply: JsonValue


class Refusal(_Part):
    status: int = Field(ge=400, lt=500)
    error: str
    reply: JsonValue = None  # the body, if the app's errors have a form of their own


class ApiEndpoint(_Part):
    route: str = Field(pattern=r"^[A-Z]+(\|[A-Z]+)* /\S*$")  # such as "DELETE /api/tasks/:id"
    status: int = Field(200, ge=200, lt=300)
    reply: JsonValue
    cases: list[ReplyCase] = []
    refusal: Refusal = Refusal(status=401, error="Your session has expired")
    idempotent: bool = False  # a page may repeat a failed POST to it unasked
    api: Api | None = None  # in place of the task's
    operation: Annotated[str, _shaped(r"[A-Za-z_]\w*", '"AddTask"')] | None = None  # of GraphQL
    headers: Expected = {}  # that a request must carry, beside the task's
    public: bool = False  # it needs no session, and so none of the task's headers
    cookies: Cookies = {}  # that a good reply sets


class Journey(_Part):
    """A happy path that ends in one request. The standard scenarios are made from it."""

    id: Id
    name: str
    after: str | None = None  # a journey to make first
    steps: list[Step] = []  # none, if the page makes the request as it loads
    endpoint: str
    sends: Expected = {}
    uploads: bool = False
    upload_field: str | None = None  # the multipart field that must hold the file
    shows: list[Words] = []
    hides: list[Words] = []
    confirms: bool = True  # whether the page must also say that it worked
    keeps: list[Words] = []  # what a failure must leave on the page
    then: dict[str, JsonValue] = {}  # other endpoints' replies, once this has succeeded
    empty: JsonValue = None  # a reply with nothing in it, which needs an empty state
    empty_says: Words | None = None
    shows_loading: bool = False  # the page must show that the request is under way
    offers_retry: bool = False  # a failure must bring a button for trying again
    failures: Literal["all", "some", "none"] | list[Failure] = "all"
    double_click: bool = True
    start: Route | None = None  # where it begins
    signed_in: bool = True  # whether it begins with the task's session


class Login(_Part):
    start: Route | None = None
    steps: list[Step] = Field(min_length=1)
    shows: list[Words] = []


class Session(_Part):
    """How a visitor comes to be signed in, and where they land once they no longer are."""

    cookies: Cookies = {}
    storage_state: str | None = None  # a file of Playwright's
    login: Login | None = None
    login_page: Annotated[str, _shaped(r"([/#]|https?://).*", '"/login"')] | None = None


class _Extra(_Part):
    id: Id
    name: str
    journey: str  # it earns nothing unless this one works
    utc_offset: int = Field(0, ge=-12, le=14)  # the user's time zone, in hours


class Invalid(_Extra):
    change: dict[str, Value]
    corrected: Expected | None = None  # a request that may be sent in its place


class Race(_Extra):
    first: list[Step]
    second: list[Step]
    shows: list[Words]
    hides: list[Words]


class Scenario(_Extra):
    category: Literal[*DEMO, *REALITY] = "state_robustness"  # type: ignore[valid-type]
    after: str | None = None  # by default what the journey comes after; "" for nothing
    steps: list[Step] | None = None  # by default the journey's
    change: dict[str, Value] = {}
    reply: JsonValue = None  # in place of the endpoint's
    fails: bool = False  # the endpoint answers with a 500
    sends: Expected | None = None
    most_requests: int | None = None
    shows: list[Words] = []
    hides: list[Words] = []
    cells: list[Words] = []  # shown, and not just as a choice that a control offers
    has: list[str] = []  # controls that must be there
    has_picture: bool = False
    as_text: list[Words] = []  # markup that, if it is shown at all, is shown as it is written
    holds: dict[str, Value] = {}
    says: bool = False  # some new text appears
    notice: Pattern | None = None  # for the text that its steps speak of
    shows_progress: bool = False  # something tells each press's step from the others
    fits: bool = False  # nothing overflows sideways
    in_view: str | None = None
    masks: str | None = None
    no_broken_pictures: bool = False


class WebTask(_Part):
    format: int
    id: Id
    name: str
    focus: str = ""
    prompt: str = ""
    values: dict[str, str] = {}
    controls: dict[str, Control] = {}
    endpoints: dict[str, ApiEndpoint]
    journeys: list[Journey] = Field(min_length=1)
    invalid: list[Invalid] = []
    races: list[Race] = []
    scenarios: list[Scenario] = []
    base: Annotated[str, _shaped(_PATH, '"/shop/"')] | None = None  # the path that the app is under
    api: Api | None = None  # what stands before each endpoint's path
    origins: list[Origin] = []  # that reads are passed on to
    pass_on: list[PassedOn] = []  # the writes that are
    secrets: dict[str, str] = {}  # placeholders, each with its environment variable
    headers: Expected = {}  # that a request to an endpoint must carry
    session: Session = Session()

    @property
    def describes_an_app(self) -> bool:
        """Whether it needs more than one page at an origin of our choosing."""
        return (
            any((self.base, self.api, self.origins, self.secrets, self.headers))
            or self.session != Session()
            or any(journey.start for journey in self.journeys)
            or any(endpoint.api or endpoint.headers for endpoint in self.endpoints.values())
        )

    def operation(self, journey: Journey) -> str | None:
        """Of GraphQL."""
        name = self.endpoints[journey.endpoint].operation or journey.sends.get("operationName")
        return name if isinstance(name, str) and name.isidentifier() else None

    def is_signed_in(self, journey: Journey) -> bool:
        """Whether it begins with the session, which the first journey on its way decides."""
        return self.prerequisites(journey.id)[0].signed_in

    @property
    def extras(self) -> list[Invalid | Race | Scenario]:
        return [*self.invalid, *self.races, *self.scenarios]

    def journey(self, name: str) -> Journey:
        return next(journey for journey in self.journeys if journey.id == name)

    def prerequisites(self, name: str | None) -> list[Journey]:
        """The journey, and before it those that it comes after."""
        return [*self.prerequisites(self.journey(name).after), self.journey(name)] if name else []

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        for owner, name, what, known in self._references():
            if name is not None and name not in known:
                raise ValueError(f"{owner!r} names {name!r}, which is no {what}")
        ids = [*SHARED_CHECKS, *(j.id for j in self.journeys), *(extra.id for extra in self.extras)]
        if repeated := [name for name in ids if ids.count(name) > 1]:
            raise ValueError(f"the id {repeated[0]!r} is used twice")
        if both := self.secrets.keys() & self.values.keys():
            raise ValueError(f"{min(both)!r} is both a value and a secret")
        for journey in self.journeys:
            if not journey.signed_in and self.is_signed_in(journey):
                raise ValueError(f"{journey.id!r} comes after a journey that is signed in")
        for route in self.pass_on:
            origin = origin_of(route.split(" ")[1])
            if origin and origin not in map(origin_of, self.origins):
                raise ValueError(f"pass_on names {origin}, so add that to origins")
        return self

    def _references(self) -> Iterator[tuple[str, str | None, str, list[str]]]:
        journeys: list[str] = []
        buttons = [name for name, control in self.controls.items() if control.kind == "button"]
        inputs = [name for name in self.controls if name not in buttons]
        login = self.session.login
        steps = [("session.login", step) for step in (login.steps if login else [])]
        for journey in self.journeys:
            yield journey.id, journey.after or None, "earlier journey", journeys
            for endpoint in (journey.endpoint, *journey.then):
                yield journey.id, endpoint, "endpoint", list(self.endpoints)
            journeys.append(journey.id)
            steps += [(journey.id, step) for step in journey.steps]
        for extra in self.extras:
            yield extra.id, extra.journey, "journey", journeys
            own = self.journey(extra.journey).steps
            if isinstance(extra, Scenario):
                own = own if extra.steps is None else extra.steps
                yield extra.id, extra.after or None, "journey", journeys
                for name in (*extra.holds, extra.masks or None):
                    yield extra.id, name, "input", inputs
                for name in extra.has:
                    yield extra.id, name, "control", list(self.controls)
            if isinstance(extra, Race):
                own = [*extra.first, *extra.second]
            else:
                for name in extra.change:
                    yield extra.id, name, "input that its steps set", [s.set or "" for s in own]
            steps += [(extra.id, step) for step in own]
            if any(step.notice is not None for step in own) and not getattr(extra, "notice", None):
                raise ValueError(f"a step of {extra.id!r} speaks of a notice, and it has none")
        for owner, step in steps:
            yield owner, step.set or None, "input", inputs
            yield owner, step.press or None, "button", buttons
