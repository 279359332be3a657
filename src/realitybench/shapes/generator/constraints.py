"""Add one constraint to a draft. Each function says whether it fitted."""

from typing import Any

from realitybench.shapes.generator.draft import (
    FRAME,
    LAYOUT_COST,
    MOST_OBJECTS,
    Draft,
    Part,
    relation_cost,
)
from realitybench.shapes.generator.signatures import ANY, ONE, PLACED, SIGNATURES, Signature, X, Y
from realitybench.shapes.task import vocabulary as words

GRIDS = ((2, 2), (2, 3), (3, 2), (3, 3), (3, 3), (4, 4))
ZONE_PAIRS = (
    *(("left", "right"), ("top", "bottom"), ("top_left", "bottom_right")),
    *(("top_right", "bottom_left"), ("top_left", "top_right"), ("bottom_left", "bottom_right")),
    *(("top_left", "bottom_left"), ("top_right", "bottom_right")),
)
MOST_CONFINED = 5  # objects in one zone or one line
MOST_CELLS = 4
# The published rules take touching shapes for discs, and so reject many triangles that do touch.
TOUCHABLE = ("circle", "square")


def add_constraint(draft: Draft, kind: str) -> bool:
    if kind in words.LAYOUT_CRITERIA.values():
        return _layout(draft, kind)
    if kind in words.COUNTS:
        return _count(draft, kind)
    if kind in words.EXTREMES:
        return _extreme(draft, kind)
    if kind in words.CONTAINMENTS:
        return _containment(draft, kind)
    return _relation(draft, kind)


def _commit(draft: Draft, kind: str, parts: list[Part], **parameters: int) -> bool:
    if not draft.buy(parts, relation_cost(kind)):
        return False
    form = SIGNATURES[kind]
    draft.relations.append((kind, parts, parameters))
    draft.tie(parts, form.aspects)
    for part in parts:
        part.marks.update(form.takes)
        if "paired" in form.shuns:
            part.marks.add(PLACED)
    return True


def _relation(draft: Draft, kind: str) -> bool:
    form = SIGNATURES[kind]
    numbers = form.operands
    if kind == "all_same_size" and draft.chance.happens(0.4):
        numbers += (ANY,)
    elif kind in words.DIRECTIONS and draft.chance.happens(0.7):
        numbers = (ONE, ONE)
    in_line = kind in words.GROUP_ALIGNMENTS
    shapes: tuple[str, ...] = TOUCHABLE if kind in words.CONTACTS else words.SHAPES
    parts: list[Part] = []
    for number in numbers:
        parts.append(draft.operand(form, number, parts, shapes))
        if "same_size" in kind:  # between different shapes, "the same size" has several meanings
            shapes = (parts[0].shape,)
    if (in_line and parts[0].count > MOST_CONFINED) or not _commit(draft, kind, parts):
        return False
    for part, number in zip(parts, numbers, strict=True):
        part.most = 1 if number == ONE else part.most
    if in_line:
        parts[0].most = min(parts[0].most, MOST_CONFINED)
    if kind in words.CONTACTS:
        parts[0].partner, parts[1].partner = parts[1], parts[0]
    return True


def _extreme(draft: Draft, kind: str) -> bool:
    form = SIGNATURES[kind]
    (aspect,) = form.aspects
    if any(kind == other for other, _, _ in draft.relations):
        return False
    subject = draft.operand(form, ONE, suits=lambda part: aspect not in part.ties)
    # The format wants a single object as a reference, and a superlative wants three things.
    others = [part for part in draft.parts if part is not subject]
    singles = [part for part in others if part.exact and part.count == 1]
    rivals = singles[:1] or [draft.new_part(1)]
    if not any(part not in rivals for part in others):
        rivals.append(draft.new_part(draft.chance.between(1, 2)))
    if not draft.buy([subject, *rivals], relation_cost(kind)):
        return False
    draft.relations.append((kind, [subject], {}))
    subject.marks |= {f"extreme {aspect}", *([PLACED] if aspect in (X, Y) else [])}
    subject.most = rivals[0].most = 1
    return True


def _containment(draft: Draft, kind: str) -> bool:
    form = SIGNATURES[kind]
    outer = draft.operand(form, form.operands[0], suits=lambda part: part.count <= MOST_CELLS)
    inner = draft.new_part(outer.count)
    if not _commit(draft, kind, [inner, outer] if kind.endswith("inside") else [outer, inner]):
        return False
    inner.marks.add("held")
    outer.marks.add("holding")
    inner.partner, outer.partner = outer, inner
    inner.most = outer.most = outer.count
    return True


def _count(draft: Draft, kind: str) -> bool:
    """The subject's count is left open, or the stated counts would settle the relation."""
    form, chance = SIGNATURES[kind], draft.chance
    times = chance.pick((2, 2, 3)) if kind == "times_as_many" else 1
    least = 2 if kind == "fewer_than_count" else 1

    def suits(part: Part) -> bool:
        return part.exact and least <= part.count <= (MOST_OBJECTS - 1) // times

    other = draft.operand(form, ANY, suits=suits)
    if other not in draft.parts:
        other.count = chance.between(2, 4 if times < 3 else 2)
        if chance.happens(0.5):
            other.count += 1
            other.marks.add("open")
    subject = draft.new_part(min(other.count * times + chance.between(1, 3), MOST_OBJECTS))
    subject.marks.add("open")
    if not _commit(draft, kind, [subject, other], **({"multiplier": times} if times > 1 else {})):
        return False
    subject.most, other.most = subject.count, other.count
    return True


def _layout(draft: Draft, kind: str) -> bool:
    chance, gridded = draft.chance, kind == "grid_occupancy"
    most = MOST_CELLS if gridded else MOST_CONFINED
    form = SIGNATURES[kind]._replace(aspects=(X, Y))
    part = draft.operand(
        form, ANY, suits=lambda p: p.count <= most and FRAME not in p.ties.values()
    )
    layout: dict[str, Any]
    if gridded:
        rows, columns = chance.pick([grid for grid in GRIDS if grid[0] * grid[1] > part.count])
        cells = sorted(chance.shuffled(range(rows * columns))[: part.count])
        layout = {"type": "grid_cells", "rows": rows, "cols": columns}
        layout["cells"] = [list(divmod(cell, columns)) for cell in cells]
    elif _can_spread(part) and chance.happens(0.3):
        layout = {"type": "regions", "regions": list(chance.pick(ZONE_PAIRS))}
        form = Signature((ANY,), takes=("zoned", "arranged"))
    else:
        layout = {"type": "regions", "regions": [chance.pick(words.ZONES)]}
    if not draft.buy([part], LAYOUT_COST):
        return False
    part.layout = layout
    part.marks |= {PLACED, *form.takes}
    part.most = min(part.most, part.count if gridded else most)
    draft.tie([part], (X, Y), to_frame=True)
    return True


def _can_spread(part: Part) -> bool:
    return part.exact and part.count > 1 and "arranged" not in part.marks
