"""How reports present the photo suite."""

from functools import partial
from pathlib import Path

from realitybench.core.profiles import Glossary, Profile, ScatterPlot


def _precision(f1: float, recall: float) -> float:
    return f1 * recall / (2 * recall - f1) if 2 * recall > f1 else float("inf")


_EQUAL_F1 = {f"F1 {f1:.0%}": partial(_precision, f1) for f1 in (0.2, 0.4, 0.6, 0.8)}
_TRADE = (
    "Higher accepts fewer bad photos, and further right rejects fewer good ones. "
    "Each curve joins points of equal F1."
)
_READING = "Reading a good photo, against telling good photos from bad."

_NO_GOOD_PHOTO = "None of these photos is acceptable, so there was no good photo to find."
_NONE_ACCEPTED = (
    "Precision is over the randomly taken photos that the model accepts, and it accepted none "
    "of those here."
)
_GLOSSARY = Glossary(
    figures={
        "documented": "The share of jobs that end with the model accepting an acceptable photo "
        "and reading all of it right. The model may first have the crew take the photo again.",
        "photos_taken": "All the photos that the crew took for these jobs, the first of each "
        "included. Of two runs that document as many jobs, the one with fewer costs a firm less.",
        "wholly_right": "The share of photos with the right verdict and, if the photo is "
        "acceptable, every reading right. Acceptable and bad photos weigh half each, so rejecting "
        "everything scores 50%. Naming a bad photo’s problems is a figure of its own.",
        "problems_named": "How well the model names what is wrong with a bad photo. It loses "
        "for each problem that it misses, and for each that it makes up.",
        "missed_faults": "Of the acceptable photos that show faulty work, the share in which the "
        "model does not report the fault.",
        "false_alarms": "Of the acceptable photos that show sound work, the share in which the "
        "model reports a fault. Its readings count even if it rejects the photo.",
        "wrong_when_accepted": "Of the photos that the model accepts, the share with a reading "
        "that is wrong or missing, or that could not be made from the photo.",
        "f1": "How well the model tells acceptable photos from bad ones. It is the harmonic mean "
        "of Precision and Recall, so it is high only if both are.",
        "precision": "Of the photos that the model accepts, the share that really are acceptable. "
        "Extra good photos that a set adds for Recall are left out. When it is low, bad photos get "
        "through.",
        "recall": "Of the acceptable photos, the share that the model accepts. When it is low, "
        "good photos are sent back.",
        "documentation": "How much the model reads rightly from acceptable photos, such as serial "
        "numbers and measurements. Each environment weighs the same, and so does each of its keys.",
        "in_grammar": "The share of replies in exactly the asked form: one bare JSON object with "
        "the asked keys and types. It says nothing of being right, and enters no other figure.",
        "tape_accuracy": "The share of real tape-measure photos that are read to within 1/8 inch.",
        "no_verdict": "Replies that do not say whether the photo is adequate. Each counts as the "
        "wrong verdict.",
    },
    baselines={
        "oracle": "It answers from the truth, so it shows what a perfect score looks like. Where "
        "it asks for a retake it gives good advice, which the crew follows only roughly.",
        "accept-at-once": "It accepts every photo, and reads it from the truth. It shows what is "
        "lost by never asking for a retake.",
        "random-advice": "It judges and reads every photo from the truth, but its advice for a "
        "retake is drawn at random.",
        "blind": "It never looks at the photo, and gives each environment the one reply that "
        "scores best on this set. A model that does no better has gained nothing from seeing.",
        "always-adequate": "It accepts every photo and reads nothing from it.",
    },
    tags={
        "environment": "An environment is a kind of photo that a crew must take, with its own "
        "requirement and things to read.",
        "domain": "A domain is the trade that the photos come from.",
        "first_photo": "Whether the photo that a job begins with is acceptable, or what is wrong "
        "with it.",
        "key": "A key is one thing to read from a photo. It is written as environment/key.",
    },
    terms={
        "photo:field": "Our rendered photos that are as rough as a crew’s. Half are acceptable.",
        "photo:sample": "A few tidy rendered photos, which are too few to rank models on.",
        "the set's own": "Whether a photo is acceptable is as the item set has it.",
        "adequate": "The model’s verdict on whether the photo meets the prompt’s requirement.",
        "problems": "What the model says is wrong with the photo, from the prompt’s list.",
        "documented": "Whether the job is closed with this answer, on an acceptable photo with "
        "every reading right. It is not while the model asks for a retake.",
        "credit": "What the answer earns, from 0 to 1. Only a list can earn a part of that.",
        "breaker_label": "A breaker panel, with its main rating and its list of circuits.",
        "equipment_label": "The label on a piece of equipment, with its brand and serial number.",
        "horizon_peak": "The horizon, as seen from the peak of the roof.",
        "rail_attachment": "The place where a mounting rail is bolted to the roof.",
        "slope_gauge": "A gauge that shows the slope of a solar module.",
        "tape_gap": "A tape measure across the gap between the roof and a module.",
        "wire_adequacy": "The wires under the modules, which must not touch the roof.",
        "car_plate": "A vehicle’s licence plate.",
        "car_view": "A whole vehicle, from one side.",
        "damage_view": "Damage to a vehicle’s body.",
        "ro_board": "A board with a repair order’s number and the vehicle’s VIN.",
    },
    absent={
        "problems_named": "None of these photos is a bad one with known problems.",
        "missed_faults": "None of these photos is an acceptable one of faulty work.",
        "false_alarms": "None of these photos is an acceptable one in which a fault is looked for "
        "and there is none.",
        "wrong_when_accepted": "The model accepted none of these photos that has a reading.",
        "f1": "F1 needs both Precision and Recall. Either the model accepted none of the randomly "
        "taken photos here, or none of these photos is acceptable.",
        "precision": _NONE_ACCEPTED,
        "recall": _NO_GOOD_PHOTO,
        "documentation": "Readings are scored only on acceptable photos that show something to "
        "read, and there is none among these.",
    },
)

PROFILE = Profile(
    "Can the model review a photo of physical work?",
    ("documented", "wholly_right", "f1", "tape_accuracy"),
    (
        ScatterPlot("Precision against recall", _TRADE, "recall", "precision", curves=_EQUAL_F1),
        ScatterPlot("Documentation against F1", _READING, "f1", "documentation"),
    ),
    first_table="environment",
    answer_metrics=("documented", "documentation"),
    rules_key="rules",
    asides=("in_grammar",),
    published=Path(__file__).with_name("published_results.json"),
    glossary=_GLOSSARY,
    weakness_metrics=(
        "documented",
        "wholly_right",
        "missed_faults",
        "f1",
        "precision",
        "recall",
        "documentation",
        "tape_accuracy",
    ),
    check_sides=("Right answer", "Model’s answer"),
)
