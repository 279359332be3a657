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
    item: Required[str]  # The item's id.
    repeat: Required[Count]  # Which of the item's answers it is, from 0.
    turn: Count  # The turn, from 0. It is absent for the first.
    call: Required[Annotated[str, Field(pattern="^[ -~]*$")]]  # The id of the call.
    detail: str | None  # Why there is no answer or no score.


class ResponseLine(Line, total=False):
    """One call. Of several lines with the same item, repeat, turn and role, the last counts.

    A line is written before its thread makes another call, and is synced to the disk within a
    second. A torn last line is dropped, and any other damaged line is passed over with a warning.
    """

    # `model`, or `judge:` and a hash of what the judge was sent. With `user`, the line is the
    # message that opens a later turn, and has no text if the episode ended before that turn.
    role: Required[str]
    # How the call ended. `pending` marks one that is paid for and not yet collected.
    outcome: Required[
        Literal["answered", "truncated", "refused", "empty", "failed", "missing", "pending"]
    ]
    text: str | None
    reasoning: str | None
    served: str | None
    unscored: str | None
    # The answer's picture, in `artifacts/`. It is asked for again if its size is no longer the
    # line's `image_bytes`.
    image: str
    images: list[str]  # The photos that go with a retake's message.
    facts: dict[str, Any]  # What the answer to that message is graded against.
    files: str  # The folder of what a program left.
    files_bytes: Count
    site: str
    input_tokens: Count | Number | None
    output_tokens: Count | Number | None
    cached_tokens: Count | Number | None
    image_tokens: Count | Number | None
    cost: Number | None
    listed_cost: Number | None
    latency: Number | None
    at: Annotated[int, Field(ge=0, lt=2**37)]  # The Unix time of the reply.
    receipt: dict[str, Any]  # What the provider gave, with which a pending call is collected.
    adjustments: dict[str, Any]
    first_token: dict[str, Annotated[float, Field(ge=0, le=1)]]


class GradeLine(Line, total=False):
    """One answer's grade, with its item's prompt, tags and cluster."""

    status: Required[str]  # The answer's status, such as `scored` or `truncated`.
    scores: Required[dict[str, Number]]  # Each is from 0 to 1.
    forfeit: dict[str, Number]  # The scores that a non-answer counts with.
    cluster: Required[str]
    prompt: Required[str]
    tags: Required[dict[str, list[Any]]]
    # Each has `name`, `passed`, `expected`, `observed`, `evidence` and `picture`.
    checks: Required[list[dict[str, Any]]]
