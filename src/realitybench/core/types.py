"""The data that flows through every suite, and the base class of the models that answer.

Suite.items -> Model.respond -> Suite.grade -> Suite.summarize
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import islice
from pathlib import Path
from threading import Event
from typing import Any, Literal, NamedTuple

from realitybench.core.io.digests import digested_fields
from realitybench.core.io.disk_list import DiskList

Medium = Literal["text", "image"]

ITEMS_IN_MEMORY = 1_000  # of a set; the bulk of the others is on disk


@dataclass(frozen=True, slots=True)
class Item:
    """One question."""

    id: str  # It is unique within the set.
    prompt: str  # What the model is asked.
    truth: Any = None  # What the suite grades against. It is JSON data, or a dataclass of such.
    images: tuple[Path, ...] = ()  # They are sent with the prompt.
    # `--only` selects by them, and results are broken down by them.
    tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    cluster: str | None = None  # Items that are not independent of each other share one.


class _ItemOnDisk(Item):
    """Leaves its bulk unset, and reads that from disk at each use."""

    __slots__ = ("_disk", "_place")
    BULK = ("prompt", "truth", "images")

    @classmethod
    def of(cls, item: Item, disk: DiskList) -> Item:
        lean, place = object.__new__(cls), disk.put((item.prompt, item.truth, item.images))
        kept = {"id": item.id, "tags": item.tags, "cluster": item.cluster}
        for name, value in {**kept, "_disk": disk, "_place": place}.items():
            object.__setattr__(lean, name, value)
        return lean

    def __getattr__(self, name: str) -> Any:
        if name not in self.BULK:
            raise AttributeError(name)
        return self._disk.get(self._place)[self.BULK.index(name)]

    def __eq__(self, other: object) -> bool:
        return Item(*self._fields()) == other

    def __reduce__(self) -> tuple[type[Item], tuple[Any, ...]]:
        return Item, self._fields()

    def _fields(self) -> tuple[Any, ...]:
        return self.id, self.prompt, self.truth, self.images, self.tags, self.cluster


def kept_on_disk(items: Iterable[Item]) -> Iterator[Item]:
    """The same items in far less memory. A reader that goes through this never holds them all."""
    rest, disk = iter(items), None
    yield from islice(rest, ITEMS_IN_MEMORY)
    for item in rest:
        if type(item) is Item:
            disk = disk or DiskList()
            item = _ItemOnDisk.of(item, disk)
        yield item


@dataclass(frozen=True)
class ItemSet:
    """What `Suite.items` gives."""

    source: str  # What `--data` takes to read the set again, from any directory.
    items: Sequence[Item]
    notes: tuple[str, ...] = ()  # What every result on the set must say.

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", list(kept_on_disk(self.items)))

    @property
    def digest(self) -> str:
        """Covers what a model sees and is graded against, but not the order or the tags."""
        return self._digests[0]

    @property
    def questions(self) -> str:
        """A digest of only what a model sees."""
        return self._digests[1]

    @cached_property
    def _digests(self) -> tuple[str, str]:
        digest, questions = hashlib.sha256(), hashlib.sha256()
        for item in sorted(self.items, key=lambda item: item.id):
            images = [hashlib.sha256(path.read_bytes()).hexdigest() for path in item.images]
            content = [item.id, item.prompt, item.truth, images]
            digest.update(json.dumps(content, sort_keys=True, default=digested_fields).encode())
            questions.update(json.dumps([item.id, item.prompt, images]).encode())
        return digest.hexdigest(), questions.hexdigest()


class Slot(NamedTuple):
    """One answer that a run wants."""

    item: Item
    repeat: int = 0
    turn: int = 0

    @property
    def key(self) -> "Key":
        return self.item.id, self.repeat, self.turn


Key = tuple[str, int, int]


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    text: str
    images: tuple[Path, ...] = ()


class Observation(NamedTuple):
    """What an answer has brought about, in a suite whose later turns show something new."""

    images: Sequence[bytes]  # they go with the next message
    facts: Mapping[str, Any]  # JSON data that the next answer is graded against; never sent


@dataclass(frozen=True)
class Request:
    """What a model or a baseline is asked. A baseline needs only its `item`."""

    item: Item
    repeat: int = 0
    # A provider that charges before it delivers hands out a receipt. A model keeps it at once,
    # and gets it back with the next attempt, which then collects instead of paying again.
    receipt: Mapping[str, Any] | None = None
    keep_receipt: Callable[[Mapping[str, Any]], None] = lambda receipt: None
    stopping: Event = field(default_factory=Event)  # set when the run wants to end
    history: Sequence[Message] = ()  # in a later turn: all that was said after the item's prompt
    schema: Mapping[str, Any] | None = None  # of the answer as JSON, for --structured
    max_tokens: int | None = None  # lower than the model's own limit, to keep --max-cost
    files: Path | None = None  # in a later turn: the folder of the last `Response.files`
    probabilities: bool = False  # asks for `Response.first_token`, of a route that can give it

    @property
    def messages(self) -> list[Message]:
        return [Message("user", self.item.prompt, self.item.images), *self.history]


class Outcome(StrEnum):
    """How a call ended."""

    ANSWERED = "answered"  # There is an answer to grade.
    TRUNCATED = "truncated"  # The reply was cut off.
    REFUSED = "refused"  # The model declined, or a filter blocked it.
    EMPTY = "empty"  # The reply holds no answer.
    FAILED = "failed"  # no fault of the model, and asked again when the run resumes
    MISSING = "missing"  # of answers made elsewhere: no file, or one that cannot be read


@dataclass(frozen=True, slots=True)
class Response:
    """A model's reply. A callable model may return one, to state its cost or a refusal."""

    outcome: Outcome  # How the call ended.
    text: str | None = None  # The reply, without its reasoning.
    # An encoded image, or the file that holds it. A reward may also hand its suite an array.
    image: bytes | Path | None = None
    reasoning: str | None = None  # kept, and never graded
    detail: str | None = None  # why there is no answer
    input_tokens: int | None = None  # Cached ones included.
    output_tokens: int | None = None  # reasoning included
    cost: float | None = None  # in US dollars, where the provider states it
    billed: bool = False  # of a failure: the provider has charged for it all the same
    latency: float | None = None  # in seconds
    adjustments: Mapping[str, str] = field(default_factory=dict)  # to what was asked for
    served: str | None = None  # the model that answered, as its server or its hub names it
    site: Path | str | None = None  # in place of text: a folder of files, or a URL
    cached_tokens: int | None = None  # those of the input tokens that came from a cache
    image_tokens: int | None = None  # those of the output tokens that make up a picture
    listed_cost: float | None = None  # by the provider's price list, where it states none
    unscored: str | None = None  # why we cannot grade this answer, as when our renderer fails on it
    first_token: Mapping[str, float] = field(default_factory=dict)  # the likeliest, and how likely
    # What a program left, by path, for the run to store. `site` then names a folder among them.
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Check:
    """One thing that a grader looked at.

    A report reads four keys of its evidence. With `"decisive": False` the check fails no answer.
    `"boxes"` lists regions of the model's image to outline, each as `[x0, y0, x1, y1]`. `"steps"`
    are shown as numbered steps, and `"sentence"` as the prompt's sentence that was broken.
    """

    name: str  # It is the same for every answer to the item.
    passed: bool  # Whether the answer meets it.
    expected: str  # What should have been seen, in words.
    observed: str  # What was seen.
    evidence: Mapping[str, Any] = field(default_factory=dict)  # JSON data for the report.
    picture: bytes | None = None  # An encoded image, such as a screenshot.


@dataclass(frozen=True)
class Grade:
    """What a grader says of one answer."""

    scores: Mapping[str, float] = field(default_factory=dict)  # each from 0 to 1
    checks: Sequence[Check] = ()
    unscored: str | None = None  # why the grader could not decide
    refused: str | None = None  # why the answer is a refusal, although the provider did not say so
    # From 0 to 1, and None if unscored. The harness fills in the first headline score.
    reward: float | None = None


class Scored(NamedTuple):
    """An answer's scores, as `Suite.summarize` gets them."""

    item: Item
    scores: Mapping[str, float]
    repeat: int = 0


class Estimate(NamedTuple):
    """A mean of `n` values, with its 95% interval."""

    value: float
    low: float
    high: float
    n: int


@dataclass(frozen=True)
class Figures:
    """What `Suite.summarize` gives: metrics, their breakdowns, plain counts, and notes."""

    metrics: Mapping[str, Estimate]
    # By tag, then by the tag's value, then by metric.
    breakdowns: Mapping[str, Mapping[str, Mapping[str, Estimate]]] = field(default_factory=dict)
    tallies: Mapping[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()


class Model(ABC):
    # The name under "model", and all else that could change the answers. Never a key.
    identity: Mapping[str, Any]
    served: str | None = None  # the `Response.served` of its answers, if known before asking
    takes_turns = True  # whether it can be sent `Request.history`
    concurrency: int | None = None  # how many calls it serves at once, if that is known

    def prepare(self) -> None:
        """Find the key or load the weights. Called once, and only if there is something to ask."""
        return

    @abstractmethod
    def respond(self, request: Request) -> Response:
        """Make one attempt. Called from many threads; may raise TryAgain or StopRun."""


class FunctionModel(Model):
    def __init__(self, identity: Mapping[str, Any], answer: Callable[[Request], Response]) -> None:
        self.identity, self._answer = identity, answer

    def respond(self, request: Request) -> Response:
        return self._answer(request)
