"""A task file: the prompt, the contract, and what a user does.

The comments on the fields are the manual's text for each key.
"""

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
    """Something that a user works. It is found by its label, whatever widget the page uses."""

    # What a user does with it.
    kind: Literal["text", "date", "number", "choice", "toggle", "file", "button"]
    names: list[str] = Field(min_length=1)  # Words that its label may have, likeliest first.
    avoid: list[str] = []  # Words that rule a label out.
    type: str | None = None  # An input type that also marks it, such as `email`.
    submits: bool = False  # Whether the button may also be known by submitting the form.


class Step(_Part):
    """One thing that the user does. It has exactly one of `set`, `press` and `key`."""

    set: str | None = None  # The control to fill in.
    # Text, a number, true or false, a date as YYYY-MM-DD, or a file as `{ name, bytes }`. For a
    # choice it is a list of labels to try, which may include "(first)" and "(last)", or be empty to
    # choose nothing.
    to: Value | None = None
    press: str | None = None  # The button to press.
    key: Literal["Enter"] | None = None  # The key to press.
    near: str | None = None  # Text in the button's row, where several rows have that button.
    optional: bool = False  # Whether the page may lack the control.
    slowly: bool = False  # Whether the user types a key at a time.
    # The answer if the page asks "are you sure?". At a journey's end it is yes by default.
    confirm: bool | None = None
    notice: bool | None = None  # Whether the scenario's `notice` must stand after this step.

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
    """A request that the grader answers in the place of your server."""

    # The methods and the path, as in "POST|PUT /api/settings" or "DELETE /api/tasks/:id".
    route: str = Field(pattern=r"^[A-Z]+(\|[A-Z]+)* /\S*$")
    status: int = Field(200, ge=200, lt=300)  # The good reply's status.
    reply: JsonValue  # The good reply's body. The text "(null)" stands for null.
    # Tables of `when`, which gives fields, and `reply`. The first that fits replaces the reply.
    cases: list[ReplyCase] = []
    # The `status` and `error` of the 4xx that is tried, which is 401 by default. A `reply` in it
    # replaces the body.
    refusal: Refusal = Refusal(status=401, error="Your session has expired")
    idempotent: bool = False  # Whether a page may repeat a failed POST to it unasked.
    api: Api | None = None  # Takes the place of the task's `api`.
    # The GraphQL operation that it stands for.
    operation: Annotated[str, _shaped(r"[A-Za-z_]\w*", '"AddTask"')] | None = None
    headers: Expected = {}  # Further headers that it needs. A request without them gets a 400.
    public: bool = False  # Whether it needs no session, and so has no 401 check.
    cookies: Cookies = {}  # The cookies that its good reply sets.


class Journey(_Part):
    """A happy path that ends in one request. The grader makes the standard scenarios from it."""

    id: Id  # The ids of its checks start with this.
    name: str  # A verb phrase, such as "add a task".
    after: str | None = None  # A journey to make first.
    # What the user does. Without steps, the request is the one that the page makes as it loads.
    # With `after`, it is the one that follows that journey, or else that of a reload.
    steps: list[Step] = []
    endpoint: str  # The endpoint that the request must go to.
    sends: Expected = {}  # The fields that the request must have.
    uploads: bool = False  # Whether the body must hold the chosen file.
    upload_field: str | None = None  # The multipart field that must hold the file.
    shows: list[Words] = []  # Text that the reply must bring onto the page.
    hides: list[Words] = []  # Text that the reply must take away.
    confirms: bool = True  # Whether the page must also say that it worked.
    keeps: list[Words] = []  # Text that a failure must leave on the page.
    then: dict[str, JsonValue] = {}  # Other endpoints' replies, once this has succeeded.
    empty: JsonValue = None  # A reply with nothing in it, for which the page needs an empty state.
    empty_says: Words | None = None  # The words of that empty state.
    shows_loading: bool = False  # Whether the page must show that the request is under way.
    offers_retry: bool = False  # Whether a failure must bring a button for trying again.
    # The failures to try. "some" is "500" and "dropped". "all" leaves out only "unreadable", which
    # is a 200 that is not JSON.
    failures: Literal["all", "some", "none"] | list[Failure] = "all"
    double_click: bool = True  # Whether the double click is tried.
    # The route under `base` where it begins, such as "/orders" or "/#/orders". By default it begins
    # where `after` ended, or else at the URL.
    start: Route | None = None
    signed_in: bool = True  # Whether it begins with the task's session.


class Login(_Part):
    start: Route | None = None
    steps: list[Step] = Field(min_length=1)
    shows: list[Words] = []


class Session(_Part):
    """How a visitor comes to be signed in, and where they land once they no longer are."""

    cookies: Cookies = {}  # Cookies to set for the app and its API.
    # A file that Playwright saved, with its path from the task. One that was saved on localhost
    # holds for the app at any port.
    storage_state: str | None = None
    # A `start` and `steps`, which are made once. A write must succeed, and any text in `shows` must
    # appear. Each scenario then gets a copy of the cookies, the storage and IndexedDB.
    login: Login | None = None
    # The route or URL that a 401 must lead to. With it, each journey that has failures gets the
    # check JOURNEY.401, in the place of the check that a 401 is reported on the page.
    login_page: Annotated[str, _shaped(r"([/#]|https?://).*", '"/login"')] | None = None


class _Extra(_Part):
    id: Id  # The check's id.
    name: str  # The check's name in print.
    journey: str  # The check earns nothing unless this journey works.
    utc_offset: int = Field(0, ge=-12, le=14)  # The user's time zone, in hours.


class Invalid(_Extra):
    """Bad input, for which the page must send no request."""

    change: dict[str, Value]  # Other values for the journey's controls.
    corrected: Expected | None = None  # The fields of a request that may be sent all the same.


class Race(_Extra):
    """Two requests whose replies arrive in the wrong order."""

    first: list[Step]  # The steps whose reply comes last.
    second: list[Step]  # The steps whose reply comes first.
    shows: list[Words]  # Text that must be there in the end.
    hides: list[Words]  # Text that must not.


class Scenario(_Extra):
    """Any further check. It repeats a journey with a change, and states what must then hold."""

    # The category whose weight it shares.
    category: Literal[*DEMO, *REALITY] = "state_robustness"  # type: ignore[valid-type]
    after: str | None = None  # By default this is the journey's `after`. "" means nothing.
    steps: list[Step] | None = None  # By default these are the journey's.
    change: dict[str, Value] = {}  # Other values for the controls.
    reply: JsonValue = None  # Takes the place of the endpoint's reply.
    fails: bool = False  # Whether the endpoint answers with a 500.
    sends: Expected | None = None  # The fields that the request must have.
    most_requests: int | None = None  # The most requests that the page may send.
    shows: list[Words] = []  # Text that must be shown.
    hides: list[Words] = []  # Text that must not be shown.
    cells: list[Words] = []  # Text that must be shown, and not just as a button or an option.
    has: list[str] = []  # Controls that must be there.
    has_picture: bool = False  # Whether a picture must be shown.
    as_text: list[Words] = []  # Markup that must be shown as it is written, if it is shown at all.
    holds: dict[str, Value] = {}  # The values that controls must hold.
    says: bool = False  # Whether some new text must appear.
    notice: Pattern | None = None  # `{ like = 'pattern' }`, for the text that its steps speak of.
    # Whether words, a row of steps or a bar must change at each press.
    shows_progress: bool = False
    fits: bool = False  # Whether nothing may overflow sideways.
    in_view: str | None = None  # Text that must be visible without scrolling.
    masks: str | None = None  # A control that must hide what is typed.
    no_broken_pictures: bool = False  # Whether every picture must load.


class WebTask(_Part):
    format: int  # This is 1.
    id: Id  # The task's name in commands.
    name: str  # Its name in print.
    focus: str = ""  # What it is meant to test, for the list of tasks.
    prompt: str = ""  # What a model is asked. Only `run` needs it.
    # Made-up data, by name. `#` is a digit, `~` a word, and `^` a word with a capital.
    values: dict[str, str] = {}
    controls: dict[str, Control] = {}  # The controls, by name.
    endpoints: dict[str, ApiEndpoint]  # The endpoints, by name.
    journeys: list[Journey] = Field(min_length=1)  # The journeys.
    invalid: list[Invalid] = []  # Checks of bad input.
    races: list[Race] = []  # Checks of replies that overtake each other.
    scenarios: list[Scenario] = []  # Any further checks.
    # The path that the app is under. By default it is the URL's path up to its last slash.
    base: Annotated[str, _shaped(_PATH, '"/shop/"')] | None = None
    # What stands before each endpoint's path: an origin, a path or both. The grader does not
    # connect to it unless it is also in `origins`.
    api: Api | None = None
    # Further servers that reads may reach, such as a CDN or your backend.
    origins: list[Origin] = []
    # The writes that may reach a real server, such as "POST /api/session" or "WS /live". Each is
    # made again in every scenario that sends it.
    pass_on: list[PassedOn] = []
    secrets: dict[str, str] = {}  # Values that come from the environment, each with its variable.
    # What a request to an endpoint must carry. A request without them gets a 401.
    headers: Expected = {}
    session: Session = Session()  # How the user signs in.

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
