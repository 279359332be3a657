"""Compose a task of a given complexity."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

from realitybench.shapes.generator.constraints import add_constraint
from realitybench.shapes.generator.draft import Draft, Part
from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.generator.signatures import KINDS_BY_FAMILY, SIGNATURES
from realitybench.shapes.task import vocabulary as words

Spec = dict[str, Any]

_KINDS = tuple(SIGNATURES)
_TRIES = 4  # to fit one more constraint
_SHARED_COLOUR = 0.12  # how often a group takes another's colour while unused ones remain
# The published rules overlook objects of the background's own hue in some relations.
_CLASHES = {"pale cyan": "cyan", "pale pink": "pink"}


def sketch(level: int, balanced: bool, chance: SeededRandom) -> Draft | None:
    """Groups and constraints that add up to exactly `level`, or None if these did not."""
    draft = Draft(level, chance)
    # Some of the budget is kept for more objects; a small task may have no constraint at all.
    kept = level if level <= 10 and chance.happens(0.15) else int(level * 0.3 * chance.unit())
    draft.left -= kept
    for added, kinds in enumerate(_turns(balanced, chance)):
        if not any(add_constraint(draft, chance.pick(kinds)) for _ in range(_TRIES)):
            if balanced and added < len(KINDS_BY_FAMILY):
                return None
            break
    draft.left += kept
    return draft if _fill(draft) else None


def _turns(balanced: bool, chance: SeededRandom) -> Iterator[tuple[str, ...]]:
    """What each next constraint is drawn from: every kind, or each family in turn."""
    return cycle(chance.shuffled(KINDS_BY_FAMILY.values()) if balanced else [_KINDS])


def _fill(draft: Draft) -> bool:
    chance = draft.chance
    while draft.left:
        growing = [part for part in draft.parts if part.count < part.most]
        if draft.left > 1 and (not growing or chance.happens(0.15)):
            if not draft.buy([draft.new_part(1)], 0):
                return False
        elif growing:
            part = chance.pick(growing)
            more = min(chance.between(1, 3), draft.left, part.most - part.count)
            part.count += more
            draft.left -= more
        else:
            return False
    return True


def paint(draft: Draft) -> Spec | None:
    """The draft as a task, in colours that tell its groups apart, or None if they ran out."""
    chance = draft.chance
    background = chance.pick(words.BACKGROUNDS)
    unused = chance.shuffled(c for c in words.COLOURS if c != _CLASHES.get(background))
    colours = _colours(draft, unused)
    if colours is None:
        return None
    names = {part: f"{colour}_{part.shape}" for part, colour in colours.items()}
    forbidden: list[Spec] = [{"color": c} for c in unused[:1] if chance.happens(0.15)]
    forbidden += [{"type": "text"}] if chance.happens(0.15) else []
    return {
        "verifier_version": words.FORMAT,
        "background": {"color": background},
        "objects": [_group(part, names[part], colour) for part, colour in colours.items()],
        "relations": [_relation(*relation, names) for relation in draft.relations],
        "forbidden": forbidden,
    }


def _colours(draft: Draft, unused: list[str]) -> dict[Part, str] | None:
    """Takes from `unused`. The order of the result is the order of the task's groups."""
    chance = draft.chance
    # The published rules lose a shape inside another unless its group is the last of its colour.
    parts = sorted(chance.shuffled(draft.parts), key=lambda part: "held" in part.marks)
    colours = {part: unused.pop() for part in parts if "unshared" in part.marks and unused}
    for part in parts:
        if part in colours:
            continue
        shared = []
        if not unused or chance.happens(_SHARED_COLOUR):
            taken = {colour for other, colour in colours.items() if not _may_share(part, other)}
            shared = [colour for colour in colours.values() if colour not in taken]
        if not shared and not unused:
            return None
        colours[part] = chance.pick(shared) if shared else unused.pop()
    return {part: colours[part] for part in parts}


def _may_share(part: Part, earlier: Part) -> bool:
    alone = "unshared" in part.marks or not earlier.marks.isdisjoint(("unshared", "held"))
    return not alone and earlier.shape != part.shape and earlier is not part.partner


def _group(part: Part, name: str, colour: str) -> Spec:
    group: Spec = {"id": name, "color": colour, "shape": part.shape}
    if part.exact:
        group["count"] = part.count
    else:
        group |= {"count_mode": "relative", "max_count": part.count}
    return group | ({"layout": part.layout} if part.layout else {})


def _relation(
    kind: str, parts: list[Part], parameters: dict[str, int], names: dict[Part, str]
) -> Spec:
    fields = ("subject", "anchor_a", "anchor_b") if kind in words.TRIPLES else ("subject", "object")
    relation: Spec = {"type": kind, **dict(zip(fields, map(names.get, parts), strict=False))}
    if kind in words.EXTREMES:
        singles = [p for p in names if p.exact and p.count == 1 and p is not parts[0]]
        relation["references"] = [names[part] for part in singles]
    return relation | parameters
