"""What a run's records may hold. A run folder may come from anywhere."""

from typing import Annotated, Any, Literal, NotRequired, Required

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

LARGEST = 1e18  # so that no sum overflows
PENDING = "pending"  # the outcome of a call that is paid for, and not yet collected

Count = Annotated[int, Field(ge=0, le=int(LARGEST), strict=True)]
Time = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")]
Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]


class Identity(TypedDict):
    suite: str
    items: str
    model: str
    label: NotRequired[str]
    turns: NotRequired[Count]
    max_tokens: NotRequired[Count]
    timeout: NotRequired[Number]


@with_config(ConfigDict(extra="allow"))
class Line(TypedDict, total=False):
    item: Required[str]
    repeat: Required[Count]
    turn: Count
    call: Required[Annotated[str, Field(pattern="^[ -~]*$")]]
    detail: str | None


class ResponseLine(Line, total=False):
    role: Required[str]
    outcome: Required[
        Literal["answered", "truncated", "refused", "empty", "failed", "missing", "pending"]
    ]
    text: str | None
    reasoning: str | None
    served: str | None
    unscored: str | None
    image: str
    images: list[str]
    facts: dict[str, Any]
    files: str
    files_bytes: Count
    site: str
    input_tokens: Count | Number | None
    output_tokens: Count | Number | None
    cached_tokens: Count | Number | None
    image_tokens: Count | Number | None
    cost: Number | None
    listed_cost: Number | None
    latency: Number | None
    at: Annotated[int, Field(ge=0, lt=2**37)]
    receipt: dict[str, Any]
    adjustments: dict[str, Any]
    first_token: dict[str, Annotated[float, Field(ge=0, le=1)]]


class GradeLine(Line, total=False):
    status: Required[str]
    scores: Required[dict[str, Number]]
    forfeit: dict[str, Number]
    cluster: Required[str]
    prompt: Required[str]
    tags: Required[dict[str, list[Any]]]
    checks: Required[list[dict[str, Any]]]
