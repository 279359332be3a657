"""How many objects each group gets, and how large they are."""

import math

from realitybench.shapes.generator.layout.bodies import SIDE, NoLayout
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Relation, Task

MOST_OBJECTS = 120
MOST_STEPS = 20_000  # of the search for counts

# Sizes are sides of boxes, in percent of the smallest.
SMALLEST = 100
LARGER = 160  # a triangle must be 141% of a square to match its area
AROUND = {"circle": 230, "square": 230, "triangle": 330}  # a container, of what it holds
WIDEST = 430  # beyond this, the published rules take the smallest objects for specks

LEAST_PX, USUAL_PX, MOST_PX = 22, 110, 220
COVERED = 0.16  # of the picture by the objects' boxes, at the first attempt

Sizes = dict[str, list[int]]  # of each object, by group


def choose_counts(task: Task) -> dict[str, int]:
    counts = {name: group.count for name, group in task.groups.items() if group.exact}
    if sum(group.limit for group in task.groups.values()) > MOST_OBJECTS:
        raise NoLayout(f"it allows more than {MOST_OBJECTS} objects")
    relations = [relation for relation in task.relations if relation.type in words.COUNTS]
    steps = iter(range(MOST_STEPS))

    def extend(counts: dict[str, int]) -> dict[str, int] | None:
        if next(steps, None) is None or not all(_allows(r, counts) for r in relations):
            return None
        group = next((g for g in task.groups.values() if g.id not in counts), None)
        if group is None:
            return counts
        options = sorted(range(1, group.limit + 1), key=lambda n: abs(2 * n - group.limit - 1))
        return next(filter(None, (extend(counts | {group.id: n}) for n in options)), None)

    if found := extend(counts):
        return found
    raise NoLayout("no counts meet its relations")


def _allows(relation: Relation, counts: dict[str, int]) -> bool:
    if not all(name in counts for name in relation.parties):
        return True
    subject, other = (counts[name] for name in relation.parties)
    if relation.type == "same_count":
        return subject == other
    if relation.type in ("more_than_count", "fewer_than_count"):
        lead = subject - other if relation.type == "more_than_count" else other - subject
        return lead >= relation.parameters.min_difference
    return subject == relation.parameters.multiplier * other


def choose_sizes(task: Task, counts: dict[str, int]) -> Sizes:
    """The least sizes that meet every relation."""
    # In a group of mixed sizes, one object is larger. A lone smaller one would make the
    # published rules count the others double.
    spread = dict.fromkeys(task.groups, 100)
    spread |= {r.subject: LARGER for r in task.relations if r.type == "not_all_same_size"}
    steps = [step for relation in task.relations for step in _steps(relation, task)]
    least = dict.fromkeys(task.groups, SMALLEST)
    settled = False
    while not settled:
        settled = True
        for small, large, ratio in steps:
            if least[large] < (needed := least[small] * spread[small] * ratio // 10_000):
                least[large], settled = needed, False
        if any(least[name] * spread[name] > WIDEST * 100 for name in least):
            raise NoLayout("its sizes differ too much, or contradict each other")
    return {
        name: [size * spread[name] // 100] + [size] * (counts[name] - 1)
        for name, size in least.items()
    }


def _steps(relation: Relation, task: Task) -> list[tuple[str, str, int]]:
    """Pairs of groups, with the least size of the second in percent of the first."""
    kind, subject = relation.type, relation.subject
    if kind in words.CONTAINMENTS:
        inner, outer = relation.inner_and_outer
        return [(inner, outer, AROUND[task.groups[outer].shape])]
    if kind not in words.SIZES and kind not in words.SIZE_EXTREMES:
        return []
    others = [n for n in task.groups if n != subject] if "est" in kind else relation.others
    if "same" in kind:
        return [step for o in others for step in ((subject, o, 100), (o, subject, 100))]
    return [(o, subject, LARGER) if "large" in kind else (subject, o, LARGER) for o in others]


def in_pixels(sizes: Sizes, attempt: int) -> Sizes:
    """Even numbers, so that edges fall on pixels. Later attempts draw smaller."""
    every = [size for group in sizes.values() for size in group]
    roomy = 100 * SIDE * math.sqrt(COVERED / sum(size * size for size in every))
    unit = min(int(roomy), USUAL_PX, 100 * MOST_PX // max(every))
    unit = max(LEAST_PX, unit * 4 // (4 + attempt))
    return {name: [size * unit // 200 * 2 for size in group] for name, group in sizes.items()}
