"""What the office may tell the crew, and how a job's prompt asks for it."""

import json
from collections.abc import Mapping
from typing import Any

from realitybench.photo.briefs import VERDICT
from realitybench.photo.grading.replies import read_reply

RETAKE = "retake"  # the reply's key
MOST_INSTRUCTIONS = 3  # in one reply, so that reciting them all cannot stand in for looking

# These are part of every job's prompt, so changing one makes users pay again.
INSTRUCTIONS = {
    "closer": "move in to about three quarters of the distance",
    "much_closer": "move in to less than half of the distance",
    "further": "move back by about a third of the distance",
    "step_left": "move round the subject to the photo's left, by about 20 degrees",
    "step_right": "the same to the right",
    "higher": "look at the subject from further towards the photo's top, by about 15 degrees",
    "lower": "the same towards the bottom",
    "aim_left": "stay, and point the phone about 10 degrees to the left",
    "aim_right": "the same to the right",
    "aim_up": "the same upwards",
    "aim_down": "the same downwards",
    "turn_phone": "change between an upright and a wide photo",
    "hold_still": "tap to focus, and hold the phone still",
    "wipe_lens": "wipe grease and rain off the lens",
    "switch_flash": "switch the flash on, or off if it is on",
    "clear_view": "get fingers, the time stamp and whatever is in the way out of the photo",
    "straighten_tool": "stand the measuring tool square",
    "right_subject": "photograph what the requirement asks for, if this is something else",
}

_ROLE = (
    "The crew is still on site. If you call the photo adequate, the job is closed with your "
    "readings, and the crew leaves. If you do not, the crew follows your instructions roughly and "
    "sends another photo, to which you reply in the same form. Whatever you do not mention stays "
    "much as it is. The crew has time for only a few photos, so ask for no more than you need."
)


def in_prompt(field_prompt: str) -> str:
    """One more key at the end of the prompt's list. The number of turns is left unsaid, so that
    a run can be given more, and a model cannot save a guess for the last."""
    lines = field_prompt.split("\n")
    end = max((at for at, line in enumerate(lines, 1) if line.lstrip().startswith("- ")), default=0)
    asked = [
        f'- "{RETAKE}" (list of strings): What should the crew do for the next photo? The list is '
        f"empty if the photo is adequate. Only its first {MOST_INSTRUCTIONS} entries count, and a "
        "move that is given twice goes twice as far. Choose from:",
        *(f"  - {json.dumps(name)}: {meaning}" for name, meaning in INSTRUCTIONS.items()),
    ]
    return "\n".join([*lines[:end], *asked, *lines[end:], "", _ROLE])


def in_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    listed = {"type": "array", "items": {"type": "string", "enum": list(INSTRUCTIONS)}}
    properties = {**schema["properties"], RETAKE: listed}
    return {**schema, "properties": properties, "required": list(properties)}


def advice_in(reply: str) -> list[str]:
    """The instructions that the crew follows. Anything else in the list is passed over."""
    given = read_reply(reply, [VERDICT]).values.get(RETAKE)
    named = given if isinstance(given, list) else [given]
    return [n for n in named if isinstance(n, str) and n in INSTRUCTIONS][:MOST_INSTRUCTIONS]
