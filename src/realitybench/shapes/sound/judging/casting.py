"""Which objects play which group. No object plays two, and one that plays none is an extra."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice

from realitybench.shapes.sound.judging.bodies import Body
from realitybench.shapes.sound.judging.credit import nearness
from realitybench.shapes.sound.seeing.naming import colour_likeness
from realitybench.shapes.task.model import Group, Task

MOST_CANDIDATES = 100  # for stand-ins
MOST_TRIALS = 400  # of ways to share out objects among groups that look alike
MISFIT_SCALE = 2


@dataclass(frozen=True)
class Role:
    """Stand-ins have the wrong colour or shape. They fail the group, but earn partial credit."""

    members: tuple[Body, ...]
    stand_ins: tuple[Body, ...] = ()

    @property
    def bodies(self) -> tuple[Body, ...]:
        return self.members + self.stand_ins


Cast = dict[str, Role]


def colour_nearness(body: Body, group: Group) -> float:
    return 1.0 if body.colour == group.colour else colour_likeness(body.thing.rgb, group.colour)


def shape_nearness(body: Body, group: Group) -> float:
    if body.shape == group.shape:
        return 1.0
    return nearness(body.thing.misfit(group.shape) - 1, MISFIT_SCALE)


def cast_groups(task: Task, bodies: list[Body], merit: Callable[[Cast], float]) -> Cast:
    """`merit` rates a cast from 0 to 1. It is asked only if groups share colour and shape."""
    kinds: dict[tuple[str, str | None], list[Group]] = {}
    for group in task.groups.values():
        kinds.setdefault((group.colour, group.shape), []).append(group)
    found: dict[tuple[str, str | None], list[Body]] = {kind: [] for kind in kinds}
    spare: list[Body] = []
    for body in bodies:
        found.get((body.colour, body.shape), spare).append(body)
    cast: Cast = {}
    for kind, groups in kinds.items():
        cast |= _dealt(found[kind], groups)
    if shared := [(found[kind], groups) for kind, groups in kinds.items() if len(groups) > 1]:
        cast = _best_sharing(cast, shared, merit)
    return _with_stand_ins(task, cast, spare[:MOST_CANDIDATES])


def _dealt(bodies: list[Body], groups: list[Group]) -> Cast:
    """Each group takes its count in turn. What is left goes to relative groups, or the last."""
    shares = {group.id: group.count if group.exact else 1 for group in groups}
    takers = [group for group in groups if not group.exact] or groups[-1:]
    for turn in range(len(bodies) - sum(shares.values())):
        shares[takers[turn % len(takers)].id] += 1
    queue = iter(bodies)
    return {name: Role(tuple(islice(queue, min(n, len(bodies))))) for name, n in shares.items()}


def _best_sharing(
    cast: Cast, shared: list[tuple[list[Body], list[Group]]], merit: Callable[[Cast], float]
) -> Cast:
    """Climb from one cast to a better one, for as long as there is one and trials are left."""
    best, trials, improved = merit(cast), 0, True
    while improved:
        improved = False
        for bodies, groups in shared:
            for change in _changes(cast, bodies, groups):
                if best >= 1 or (trials := trials + 1) > MOST_TRIALS:
                    return cast
                if (value := merit(cast | change)) > best:
                    cast, best, improved = cast | change, value, True
                    break
    return cast


def _changes(cast: Cast, bodies: list[Body], groups: list[Group]) -> Iterator[Cast]:
    orders: list[Callable[[Body], float]] = [
        lambda body: body.centre[0],
        lambda body: body.centre[1],
        lambda body: body.size,
    ]
    for order in orders:
        for reverse in (False, True):
            yield _dealt(sorted(bodies, key=order, reverse=reverse), groups)
    for first, second in combinations(groups, 2):
        ours, theirs = cast[first.id].members, cast[second.id].members
        # None stands for nobody, which makes the swap a move.
        nobody = () if first.exact or second.exact else (None,)
        for a in (*nobody, *ours):
            for b in (*nobody, *theirs):
                yield {first.id: _swapped(ours, a, b), second.id: _swapped(theirs, b, a)}


def _swapped(members: tuple[Body, ...], out: Body | None, into: Body | None) -> Role:
    return Role(tuple(body for body in (*members, into) if body and body is not out))


def _with_stand_ins(task: Task, cast: Cast, spare: list[Body]) -> Cast:
    def vacancies(group: Group) -> int:
        return (group.count if group.exact else 1) - len(cast[group.id].bodies)

    pairs = [
        (colour_nearness(body, group) * (1 + shape_nearness(body, group)), group, body)
        for group in task.groups.values()
        if vacancies(group) > 0
        for body in spare
        if body.colour == group.colour or body.shape == group.shape
    ]
    taken = set()
    for _, group, body in sorted(pairs, key=lambda pair: -pair[0]):
        if body not in taken and vacancies(group) > 0:
            taken.add(body)
            cast[group.id] = replace(cast[group.id], stand_ins=(*cast[group.id].stand_ins, body))
    return cast
