"""Put a generated task into words, leaving out nothing that is checked."""

from collections.abc import Sequence

from realitybench.shapes.generator import wording
from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.task import vocabulary as words
from realitybench.shapes.task.model import Group, Layout, Relation, Task

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Noun:
    """A group in each form that a sentence may need. Its colour and shape tell it from the rest."""

    def __init__(self, group: Group) -> None:
        single = group.limit == 1
        self.one = f"{group.colour} {group.shape}"
        self.many = f"{self.one}s"
        self.the = f"the {self.one if single else self.many}"
        self.every = self.the if single else f"every {self.one}"
        self.are = "is" if single else "are"
        self.all = "both" if group.count == 2 else "all"


def write_prompt(task: Task, chance: SeededRandom) -> str:
    picture, digits = chance.pick(wording.PICTURES), chance.happens(0.2)
    exactly = chance.happens(0.15)  # of every count or of none, or the others would seem loose
    objects = _listed([_amount(group, digits, exactly, chance) for group in task.groups.values()])
    opening = chance.pick(wording.OPENINGS).format(
        objects=objects, background=task.background, plain=chance.pick(wording.PLAIN)
    )
    details = [_relation(relation, task, picture, chance) for relation in task.relations]
    details += [_layout(g, g.layout, picture, chance) for g in task.groups.values() if g.layout]
    bans = [
        chance.pick(wording.NO_TEXT if banned == "text" else wording.NO_COLOUR).format(banned)
        for banned in task.forbidden
    ]
    sentences = [opening, *chance.shuffled(details), chance.pick(wording.CLOSINGS), *bans]
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)


def _amount(group: Group, digits: bool, exactly: bool, chance: SeededRandom) -> str:
    noun = Noun(group)
    number = _NUMBERS[group.limit] if group.limit < len(_NUMBERS) else str(group.limit)
    if not group.exact:
        return chance.pick(wording.OPEN_COUNTS).format(most=number, things=noun.many)
    if group.count == 1 and not digits and not exactly:
        article = "an" if group.colour == "orange" else "a"
        return f"{chance.pick((article, 'one', 'a single'))} {noun.one}"
    return f"{'exactly ' if exactly else ''}{group.count if digits else number} {group}"


def _relation(relation: Relation, task: Task, picture: str, chance: SeededRandom) -> str:
    kind, groups = relation.type, [task.groups[name] for name in relation.parties]
    sentences: Sequence[str] = wording.RELATIONS[kind]
    if kind in words.DIRECTIONS and any(group.limit > 1 for group in groups):
        sentences = wording.ON_AVERAGE[kind]
    elif kind == "all_same_size" and relation.others:
        sentences = wording.ALL_SAME_SIZE_AS
    multiplier = int(relation.parameters.multiplier)
    times = "twice" if multiplier == 2 else f"{_NUMBERS[multiplier]} times"
    return chance.pick(sentences).format(*map(Noun, groups), times=times, picture=picture)


def _layout(group: Group, layout: Layout, picture: str, chance: SeededRandom) -> str:
    noun = Noun(group)
    places = [chance.pick(wording.ZONES[zone]) for zone in layout.zones]
    if len(places) == 1:
        place = f"{'on' if places[0].endswith('side') else 'in'} {places[0]}"
        return chance.pick(wording.IN_ZONE).format(noun, place=place, picture=picture)
    if places:
        return chance.pick(wording.IN_ZONES).format(noun, places=_listed(places), picture=picture)
    grid = chance.pick(wording.GRIDS).format(
        rows=_NUMBERS[layout.rows], columns=_NUMBERS[layout.columns], picture=picture
    )
    cells = [f"row {row + 1}, column {column + 1}" for row, column in sorted(layout.cells)]
    if len(cells) == 1:
        where = chance.pick(wording.IN_CELL).format(noun, cells=cells[0])
    else:
        where = chance.pick(wording.IN_CELLS).format(noun, cells=_listed([f"({c})" for c in cells]))
    return f"{grid}, {where}, {chance.pick(wording.FROM_TOP_LEFT)}"


def _listed(phrases: Sequence[str]) -> str:
    *rest, last = phrases
    return f"{', '.join(rest)} and {last}" if rest else last
