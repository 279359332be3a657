"""Assign each object to at most one group. An object in no group is an extra."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice

from realitybench.shapes.sound.detection.colour_names import colour_likeness
from realitybench.shapes.sound.matching.credit import nearness
from realitybench.shapes.sound.matching.objects import SceneObject
from realitybench.shapes.task.model import Group, Task

MOST_CANDIDATES = 100  # for substitutes
MOST_TRIALS = 400  # of ways to share out objects among groups that look alike
MISFIT_SCALE = 2


@dataclass(frozen=True)
class Assigned:
    """Substitutes have the wrong colour or shape. They fail the group, but earn partial credit."""

    members: tuple[SceneObject, ...]
    substitutes: tuple[SceneObject, ...] = ()

    @property
    def bodies(self) -> tuple[SceneObject, ...]:
        return self.members + self.substitutes


Assignment = dict[str, Assigned]


def colour_nearness(body: SceneObject, group: Group) -> float:
    return 1.0 if body.colour == group.colour else colour_likeness(body.blob.rgb, group.colour)


def shape_nearness(body: SceneObject, group: Group) -> float:
    if body.shape == group.shape:
        return 1.0
    return nearness(body.blob.misfit(group.shape) - 1, MISFIT_SCALE)


def assign_groups(
    task: Task, bodies: list[SceneObject], merit: Callable[[Assignment], float]
) -> Assignment:
    """`merit` rates an assignment from 0 to 1. It is needed only where groups look alike."""
    kinds: dict[tuple[str, str | None], list[Group]] = {}
    for group in task.groups.values():
        kinds.setdefault((group.colour, group.shape), []).append(group)
    found: dict[tuple[str, str | None], list[SceneObject]] = {kind: [] for kind in kinds}
    spare: list[SceneObject] = []
    for body in bodies:
        found.get((body.colour, body.shape), spare).append(body)
    assignment: Assignment = {}
    for kind, groups in kinds.items():
        assignment |= _shared_in_turn(found[kind], groups)
    if shared := [(found[kind], groups) for kind, groups in kinds.items() if len(groups) > 1]:
        assignment = _best_sharing(assignment, shared, merit)
    return _with_substitutes(task, assignment, spare[:MOST_CANDIDATES])


def _shared_in_turn(bodies: list[SceneObject], groups: list[Group]) -> Assignment:
    """Each group takes its count in turn. What is left goes to relative groups, or the last."""
    shares = {group.id: group.count if group.exact else 1 for group in groups}
    takers = [group for group in groups if not group.exact] or groups[-1:]
    for turn in range(len(bodies) - sum(shares.values())):
        shares[takers[turn % len(takers)].id] += 1
    queue = iter(bodies)
    return {name: Assigned(tuple(islice(queue, min(n, len(bodies))))) for name, n in shares.items()}


def _best_sharing(
    assignment: Assignment,
    shared: list[tuple[list[SceneObject], list[Group]]],
    merit: Callable[[Assignment], float],
) -> Assignment:
    """Hill climbing, until no change is better or the trials are used up."""
    best, trials, improved = merit(assignment), 0, True
    while improved:
        improved = False
        for bodies, groups in shared:
            for change in _changes(assignment, bodies, groups):
                if best >= 1 or (trials := trials + 1) > MOST_TRIALS:
                    return assignment
                if (value := merit(assignment | change)) > best:
                    assignment, best, improved = assignment | change, value, True
                    break
    return assignment


def _changes(
    assignment: Assignment, bodies: list[SceneObject], groups: list[Group]
) -> Iterator[Assignment]:
    orders: list[Callable[[SceneObject], float]] = [
        lambda body: body.centre[0],
        lambda body: body.centre[1],
        lambda body: body.size,
    ]
    for order in orders:
        for reverse in (False, True):
            yield _shared_in_turn(sorted(bodies, key=order, reverse=reverse), groups)
    for first, second in combinations(groups, 2):
        ours, theirs = assignment[first.id].members, assignment[second.id].members
        # Swapping an object with None moves it to the other group.
        nobody = () if first.exact or second.exact else (None,)
        for a in (*nobody, *ours):
            for b in (*nobody, *theirs):
                yield {first.id: _swapped(ours, a, b), second.id: _swapped(theirs, b, a)}


def _swapped(
    members: tuple[SceneObject, ...], out: SceneObject | None, into: SceneObject | None
) -> Assigned:
    return Assigned(tuple(body for body in (*members, into) if body and body is not out))


def _with_substitutes(task: Task, assignment: Assignment, spare: list[SceneObject]) -> Assignment:
    def vacancies(group: Group) -> int:
        return (group.count if group.exact else 1) - len(assignment[group.id].bodies)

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
            assignment[group.id] = replace(
                assignment[group.id], substitutes=(*assignment[group.id].substitutes, body)
            )
    return assignment
