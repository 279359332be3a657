"""Small photo sets, made without Blender."""

import json
from pathlib import Path

from PIL import Image
from typer.testing import CliRunner

from realitybench.cli.main import build_app
from realitybench.core.io.reasoning import imported_response
from realitybench.core.run.grading import grade_one
from realitybench.core.summary import summarize
from realitybench.core.types import Slot
from realitybench.photo.briefs import built_in_briefs, field_briefs
from realitybench.photo.sets.set_folder import Frame, write_set

TAPE = {"reading_in": 4.88, "gap_in": 4.72, "tilted": False}


def frame(name, environment="tape_gap", truth=TAPE, **changes):
    fields = {
        "id": f"{environment}/img_{name}",
        "image": f"images/{environment}/img_{name}.jpg",
        "environment": environment,
        "stratum": "random",
        "prompt": built_in_briefs()[environment].prompt,
        "acceptable": True,
        "acceptability_scored": True,
        "documentation_asked": True,
        "ground_truth": truth,
    }
    return Frame(**fields | changes)


def make_set(frames, folder="set", images=True, parquet=False, preset="full"):
    folder = Path(folder)
    for number, one in enumerate(frames if images else []):
        (folder / one.image).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (32, 24), (number * 40 % 256, 90, 160)).save(folder / one.image)
    write_set(folder, frames, {"preset": preset, "seed": 0}, parquet)
    return str(folder)


def scored(suite, data, reply):
    """The summary as JSON, graded in this process. `reply` gives an item's text or JSON data."""
    items, results = suite.items(data), []
    for slot in map(Slot, items.items):
        given = reply(slot.item)
        response = imported_response(given if isinstance(given, str) else json.dumps(given))
        results.append((slot, grade_one(suite, (slot, response))[0]))
    return summarize(suite, "test", items, results).as_json()


def command(*words, status=0):
    """The command line in this process, which spares a start of Python."""
    words = list(map(str, words))
    done = CliRunner().invoke(build_app(words), words, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done


def field_frame(name, environment="tape_gap", truth=TAPE, problems=(), **changes):
    fields = {
        "stratum": "balanced",
        "prompt": field_briefs()[environment].field_prompt,
        "acceptable": not problems,
        "problems": problems,
    }
    return frame(name, environment, truth, **fields | changes)
