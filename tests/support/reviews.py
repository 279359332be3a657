"""Jobs of small photos, and a model on loopback that says of each what a test has scripted."""

import base64
import csv
import io
import json
from pathlib import Path

from PIL import Image

from realitybench.photo.briefs import review_briefs
from tests.support.photo_sets import command
from tests.support.server import chat


def sound_readings(brief):
    """An answer to each key that is no fault, whatever keys and faults the brief has by now."""

    def sound(name, key):
        entry = {
            n: {"text": "Oven", "integer": 20, "boolean": True}[t] for n, t in key.fields.items()
        }
        fault = brief.faults.get(name)
        numbers = [5, *([fault.below, fault.above] if fault else [])]
        tried = {"boolean": [True, False], "text": ["AB12"], "list": [[entry or "Oven"]]}
        values = key.choices or tried.get(key.type) or [n for n in numbers if n is not None]
        return next(value for value in values if not (fault and fault.shown_by(value)))

    return {name: sound(name, key) for name, key in brief.keys.items()}


class Office:
    """Each photo's width tells the model which it is."""

    def __init__(self, server, folder="jobs"):
        self.server, self.folder, self.scripts, self.asked = server, Path(folder), {}, []
        server.answer = self._answer

    def photo(self, name, environment, *problems, reply=None, **readings):
        """It is rejected if it has problems."""
        width, path = 16 + len(self.scripts), self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (width, 12), (width * 7 % 256, 120, 90)).save(path)
        sound = (
            sound_readings(review_briefs()[environment]) if environment in review_briefs() else {}
        )
        answer = {"adequate": not problems, "problems": problems, **sound, **readings}
        self.scripts[width] = [name, environment, reply or json.dumps(answer)]
        return self.scripts[width]

    def run(self, *flags, status=0):
        self.asked.clear()
        model = "--model", "openai/m", "--base-url", self.server.url
        return command("review", self.folder, *model, *flags, status=status)

    def review(self, *flags, status=0):
        done = self.run(*flags, "--json", status=status)
        self.result = json.JSONDecoder().raw_decode(done.stdout)[0]  # the runner adds why it exited
        self.table = Path(self.result["folder"], "review.csv").absolute()
        return {job["job"]: job["result"] for job in self.result.get("jobs", ())}

    def why(self, job):
        return next(one["why"] for one in self.result["jobs"] if one["job"] == job)

    def rows(self):
        return {row["photo"]: row for row in read_rows(self.table)}

    def edit(self, edits):
        rows = [row | edits.get(name, {}) for name, row in self.rows().items()]
        write_rows(self.table, rows)

    def _answer(self, call):
        parts = {part["type"]: part for part in call.prompt}
        content = base64.b64decode(parts["image_url"]["image_url"]["url"].partition(",")[2])
        name, environment, reply = self.scripts[Image.open(io.BytesIO(content)).width]
        self.asked.append(name)
        is_sorting = "none of these" in parts["text"]["text"]
        return chat(json.dumps({"environment": environment}) if is_sorting else reply)


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, encoding="utf-8", delimiter=","):
    with Path(path).open("w", encoding=encoding, errors="replace", newline="") as file:
        names = list(dict.fromkeys(name for row in rows for name in row))
        writer = csv.DictWriter(file, names, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
