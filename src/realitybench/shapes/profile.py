"""How reports present the shapes suite."""

from realitybench.core.profiles import BarPlot, Glossary, LinePlot, Profile

_SCENES = "The share of scenes in which every constraint holds."
_PARTS = "How often a criterion holds where a task asks for it, hardest first."

_GLOSSARY = Glossary(
    figures={
        "strict_accuracy": "The share of pictures in which everything that the prompt asks for "
        "holds: colours, shapes, counts, places and sizes. A program checks the pixels, and one "
        "fault fails the picture.",
        "sound_accuracy": "Strict accuracy under our stricter rules, which fail many wrong "
        "pictures that the published rules pass.",
        "dense_score": "Credit for the parts of a picture that are right or nearly right. Wrong "
        "pictures earn much of it, so it is no accuracy.",
        "part_passes": "Of the prompts that ask for this, the share whose picture gets this part "
        "right, whatever else is wrong with it.",
    },
    baselines={
        "oracle": "It draws a picture that meets the task, so it shows what a perfect score "
        "looks like.",
        "scatter": "It draws the right objects in random places, so it shows what a model scores "
        "that ignores every place, size and relation.",
        "blank": "It draws only the background, so it shows what nothing at all scores.",
    },
    tags={
        "family": "A family is a group of related criteria. A prompt may belong to several.",
        "criterion": "A criterion is one kind of thing that a prompt can ask for.",
        "complexity": "Complexity counts how much a prompt asks for, in objects, places and "
        "relations. Higher is more.",
    },
    terms={
        "generated:fast:0": "Our generated scenes of complexity 5 to 45, made from seed 0.",
        "grounding": "Each object has the colour and the shape that the prompt gives it.",
        "cardinality": "There are as many objects as the prompt says.",
        "spatial": "The objects are where the prompt says, in the picture and among each other.",
        "size": "The objects are as large as the prompt says, compared with each other.",
        "topology": "The objects touch, stay apart or lie inside each other as the prompt says.",
        "exact_count": "A group has as many objects as the prompt says.",
        "color_attribute": "A group has the colour that the prompt gives it.",
        "shape_attribute": "A group has the shape that the prompt gives it.",
        "color_shape_binding": "The colour and the shape belong to the same objects.",
        "absolute_region": "A group is in the part of the picture that the prompt names.",
        "grid_occupancy": "A group is in the rows and columns that the prompt names.",
        "sound": "Our rules, which check every object and fail a picture with stray marks.",
        "published": "VVRBench’s own rules, kept as they are. They pass many wrong pictures.",
        "extras": "The picture has nothing that was not asked for.",
        "forbidden": "The picture has nothing that the prompt rules out.",
        "credit": "What this check adds to the partial credit, from 0 to 1. It can be high on a "
        "fail, and does not decide the verdict.",
    },
)


def _title(name: str, expected: str) -> tuple[str, str]:
    """What a check expects is in the prompt's words, and its name is not."""
    return expected[:1].upper() + expected[1:], ""


PROFILE = Profile(
    "Does the picture show exactly what was asked for?",
    ("strict_accuracy",),
    (
        LinePlot("Accuracy against complexity", _SCENES, "complexity", "strict_accuracy"),
        BarPlot("Accuracy by criterion", _PARTS, "criterion", "part_passes", hardest_first=True),
    ),
    first_table="family",
    may_have_inputs=False,
    rules_key="rules",
    raw_pixel_rules=("published",),
    short_labels={"dense_score": "Partial credit"},
    glossary=_GLOSSARY,
    beside={"strict_accuracy": "sound_accuracy"},
    weakness_metrics=("part_passes",),
    check_title=_title,
    check_sides=("Asked for", "Seen"),
)
