"""Seeded mixes of the user's actions, faults and other people's changes, and their shrinking."""

import hashlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from realitybench.web.generator.app import WebApp
from realitybench.web.generator.feature import AppFeature, Move, MoveKind
from realitybench.web.generator.features.basics import Basics

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser

T = TypeVar("T")

ACTIONS_A_ROUND = 3
MOST_REPLAYS = 30


class ScheduleStep(NamedTuple):
    kind: type[AppFeature]
    move: Move
    number: int = 0


async def _rest(feature: AppFeature, user: "PatientUser", number: int) -> None:
    await user.rest()


async def _draft(feature: AppFeature, user: "PatientUser", number: int) -> None:
    await user.draft()


REST, DRAFT = (
    ScheduleStep(Basics, Move(_rest, "event", 0)),
    ScheduleStep(Basics, Move(_draft, "action", 0)),
)


def compose(app: WebApp, number: int) -> list[ScheduleStep]:
    """The same for every page. It begins with an addition, and ends with a draft."""
    lots = (hashlib.sha256(f"{app.seed} schedule {number} {n}".encode()).digest() for n in count())

    def lot() -> int:
        return int.from_bytes(next(lots)[:3])

    def draw(wanted: MoveKind) -> ScheduleStep:
        moves = ((kind, part) for kind in app.kinds for part in vars(kind).values())
        fitting = [(k, m) for k, m in moves if isinstance(m, Move) and m.kind == wanted]
        weighted = [pair for pair in fitting for _ in range(pair[1].weight)]
        return ScheduleStep(*weighted[lot() % len(weighted)], lot())

    steps = [ScheduleStep(Basics, Basics.slow), ScheduleStep(Basics, Basics.add)]
    for done in range(2 * ACTIONS_A_ROUND):
        steps += [REST] * (done == ACTIONS_A_ROUND)
        steps += [draw("event") for _ in range(lot() % (1 + min(app.level, 2)))]
        steps += [draw("fault") for _ in range(lot() % (2 + (app.level > 2)))]
        steps += [draw("action")]
    return [*steps, draw("event"), DRAFT]


async def play(
    steps: Sequence[ScheduleStep], user: "PatientUser", begun: list[ScheduleStep]
) -> None:
    """`begun` gets each step as it is taken."""
    from realitybench.web.generator.simulation.user import RowGone

    user.is_in_schedule = True
    for feature in user.server.features:
        feature.make_harder()
    await user.open()
    for step in steps:
        begun.append(step)
        with suppress(RowGone):
            await step.move.make(user.server.feature(step.kind), user, step.number)
    await user.rest()


async def shrink(
    steps: list[ScheduleStep],
    failure: T,
    replay: Callable[[list[ScheduleStep]], Awaitable[T | None]],
) -> T:
    """Leaves out ever smaller runs of steps, until no single one can go and the failure stay."""
    size, replays = max(1, len(steps) // 2), 0
    while steps and replays < MOST_REPLAYS:
        start, before = 0, len(steps)
        while start < len(steps) and replays < MOST_REPLAYS:
            replays += 1
            if again := await replay(fewer := steps[:start] + steps[start + size :]):
                steps, failure = fewer, again
            else:
                start += size
        if size == 1 and len(steps) == before:
            break
        size = max(1, min(size, len(steps)) // 2)
    return failure
