"""The sentences that prompts are made of. Each has only one reading.

{0}, {1} and {2} are a relation's groups, in the forms that `prompts.Noun` gives.
"""

OPENINGS = (
    "{objects} on a {plain}{background} background",
    "on a {plain}{background} background, draw {objects}",
    "draw {objects} against a {plain}{background} background",
    "a flat illustration with a {plain}{background} background, showing {objects}",
    "the background is {plain}{background}. The picture shows {objects}",
    "create an image of {objects}. Use a {plain}{background} background",
    "a simple graphic of {objects}, set on a {plain}{background} background",
    "make a picture with a {plain}{background} background that contains {objects}",
    "show {objects}, with {plain}{background} as the background color",
)
PLAIN = ("", "plain ", "solid ")
OPEN_COUNTS = (
    "anywhere from one to {most} {things}",
    "some {things} (one at least, {most} at most)",
    "one or more {things} (up to {most})",
)
CLOSINGS = (
    "nothing else is in the picture",
    "include no other objects",
    "there are no other shapes or marks",
    "do not add anything else",
    "leave the rest of the image empty",
)
NO_COLOUR = ("nothing is {}", "do not use {} anywhere", "there must be no {} in the image")
NO_TEXT = ("there is no text", "do not add any writing", "no letters or numbers appear")

PICTURES = ("picture", "image")
ZONES = {
    "left": ("the left side", "the left part"),
    "right": ("the right side", "the right part"),
    "top": ("the top part", "the upper part"),
    "bottom": ("the bottom part", "the lower part"),
    "center": ("the center", "the central part"),
    "top_left": ("the top left", "the upper left part"),
    "top_right": ("the top right", "the upper right part"),
    "bottom_left": ("the bottom left", "the lower left part"),
    "bottom_right": ("the bottom right", "the lower right part"),
}
IN_ZONE = (
    "{0.every} is {place} of the {picture}",
    "put {0.every} {place} of the {picture}",
    "{0.every} sits {place} of the {picture}",
)
IN_ZONES = (
    "{0.the} are split between {places} of the {picture}, with at least one in each",
    "divide {0.the} between {places} of the {picture}, so that each has at least one",
)
GRIDS = (
    "in an invisible grid of {rows} rows and {columns} columns that fills the {picture}",
    "with the {picture} split evenly into {rows} rows and {columns} columns (no lines drawn)",
    "on an imaginary grid over the whole {picture}, {rows} rows high and {columns} columns wide",
)
IN_CELL = ("{0.the} is in {cells}", "put {0.the} in {cells}")
IN_CELLS = ("there is one {0.one} in each of {cells}", "put one {0.one} in each of {cells}")
FROM_TOP_LEFT = ("counting from the top left", "with rows and columns numbered from the top left")

_FURTHER = {"left_of": "further left", "right_of": "further right"}
_FURTHER |= {"above": "higher up", "below": "lower down"}
_SIDES = {"left_of": "to the left of", "right_of": "to the right of"}
_SIDES |= {"above": "somewhere above", "below": "somewhere below"}
_ENDS = {"leftmost": "furthest left", "rightmost": "furthest right"}
_ENDS |= {"topmost": "highest", "bottommost": "lowest"}
_LINES = {"row": "horizontal row", "column": "vertical column"}
_ORDERS = {"larger": "bigger", "smaller": "smaller"}

# A plain direction compares mean positions, which takes saying where a group has several objects.
ON_AVERAGE = {
    kind: (
        f"on average, {{0.the}} {{0.are}} {further} than {{1.the}}",
        f"going by average position, {{0.the}} {{0.are}} {_SIDES[kind].removeprefix('somewhere ')}"
        " {1.the}",
    )
    for kind, further in _FURTHER.items()
}

RELATIONS = {
    "same_count": (
        "there are exactly as many {0.many} as {1.many}",
        "the number of {0.many} equals the number of {1.many}",
        "{0.many} and {1.many} are equal in number",
    ),
    "more_than_count": (
        "there are more {0.many} than {1.many}",
        "{0.many} outnumber {1.many}",
        "the number of {0.many} is greater than the number of {1.many}",
    ),
    "fewer_than_count": (
        "there are fewer {0.many} than {1.many}",
        "the number of {0.many} is less than the number of {1.many}",
        "use fewer {0.many} than {1.many}",
    ),
    "times_as_many": (
        "there are exactly {times} as many {0.many} as {1.many}",
        "the number of {0.many} is exactly {times} the number of {1.many}",
    ),
    **{
        prefix + kind: (
            f"{{0.every}} is {side} {{1.every}}",
            f"place {{0.every}} {side} {{1.every}}",
            f"{{0.every}} sits {_FURTHER[kind]} than {{1.every}}",
        )
        for kind, side in _SIDES.items()
        for prefix in ("", "all_")
    },
    **{
        kind: (
            f"{{0.the}} is the {kind} of all the shapes",
            f"of all the objects, {{0.the}} is the one placed {end}",
            f"make {{0.the}} the {kind} object in the {{picture}}",
        )
        for kind, end in _ENDS.items()
    },
    "between": (
        "{0.the} lies directly between {1.the} and {2.the}",
        "{0.the} is between {1.the} and {2.the}, in line with them",
        "place {0.the} on the straight path between {1.the} and {2.the}",
    ),
    "closer_than": (
        "edge to edge, {0.the} is closer to {1.the} than it is to {2.the}",
        "the gap from {0.the} to {1.the} is smaller than the gap from {0.the} to {2.the}",
    ),
    "farther_than": (
        "edge to edge, {0.the} is farther from {1.the} than it is from {2.the}",
        "the gap from {0.the} to {1.the} is wider than the gap from {0.the} to {2.the}",
    ),
    **{
        f"same_{kind}": (
            f"{{0.the}} and {{1.the}} are in the same {line}",
            f"{{0.the}} and {{1.the}} are centered on one {line.split()[0]} line",
            f"put {{0.the}} in the same {line} as {{1.the}}",
        )
        for kind, line in _LINES.items()
    },
    **{
        f"all_same_{kind}": (
            f"{{0.the}} form a single {line}",
            f"{{0.the}} {{0.all}} lie in one {line}",
            f"line up {{0.the}} in one {line}",
        )
        for kind, line in _LINES.items()
    },
    **{
        f"not_all_same_{kind}": (
            f"{{0.the}} do not {{0.all}} lie in one {line}",
            f"{{0.the}} must not form a single {line}",
        )
        for kind, line in _LINES.items()
    },
    **{
        f"{prefix}{order}_than": (
            f"{{0.every}} is {order} than {{1.every}}",
            f"make {{0.every}} {other} than {{1.every}}",
            f"{{0.every}} is clearly {other} than {{1.every}}",
        )
        for order, other in _ORDERS.items()
        for prefix in ("", "all_")
    },
    "same_size": ("{0.the} and {1.the} are the same size", "{0.the} is equal in size to {1.the}"),
    "all_same_size": ("{0.the} are {0.all} the same size", "make {0.the} equal in size"),
    "not_all_same_size": ("{0.the} are not {0.all} the same size", "{0.the} vary in size"),
    **{
        kind: (
            f"{{0.the}} is the {kind} of all the shapes",
            f"{{0.the}} is {order} than every other object",
            f"make {{0.the}} the {kind} object in the {{picture}}",
        )
        for kind, order in (("largest", "larger"), ("smallest", "smaller"))
    },
    "touching": (
        "{0.the} touches {1.the}",
        "{0.the} and {1.the} touch each other at their edges",
        "{0.the} rests against {1.the}, with no gap between them",
    ),
    "not_touching": (
        "{0.the} does not touch {1.the}",
        "leave a gap between {0.the} and {1.the}",
        "{0.the} and {1.the} are not touching each other",
    ),
    "inside": (
        "{0.the} is entirely inside {1.the}",
        "{0.the} lies completely within {1.the}",
        "put {0.the} fully inside {1.the}",
    ),
    "contains": (
        "{0.the} has {1.the} entirely inside it",
        "{0.the} fully contains {1.the}",
        "{0.the} completely encloses {1.the}",
    ),
    "each_inside": (
        "each {0.one} is entirely inside its own {1.one}",
        "each {0.one} lies completely within a different one of {1.the}",
    ),
    "each_contains": (
        "each {0.one} fully contains its own {1.one}",
        "each {0.one} has a different one of {1.the} entirely inside it",
    ),
}
ALL_SAME_SIZE_AS = (
    "{0.the} and {1.the} all share one size",
    "use one and the same size for {0.every} and {1.every}",
)
