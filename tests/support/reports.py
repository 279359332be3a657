"""Run folders of an outside suite, graded in this process."""

import json
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from realitybench.core.formulas import derived_score
from realitybench.core.io.images import encode_png
from realitybench.core.run.calls import Models
from realitybench.core.run.grading import grade_one
from realitybench.core.run.selection import Selection
from realitybench.core.statistics import mean_score
from realitybench.core.store.folder import open_run
from realitybench.core.store.manifest import identify
from realitybench.core.suite import Suite
from realitybench.core.types import Check, Figures, Grade, Item, ItemSet, Outcome, Response


def png(colour, size=(40, 20)):
    return encode_png(Image.new("RGB", size, colour))


@dataclass
class Riddles(Suite):
    """Every answer is "yes". `data` is a number of items, or a JSON file that lists them."""

    version: str = "1"
    name = "riddles"
    medium = "text"
    max_tokens = 100
    headline = ("solved",)
    labels = property(lambda self: {"solved": "Riddles solved", "ratio": "Ratio"})
    grader = property(lambda self: {"version": self.version})

    def items(self, data):
        if str(data).isdigit():
            rows = [{"id": f"q{n}", "kind": ("even", "odd")[n % 2]} for n in range(int(data))]
        else:
            rows = json.loads(Path(data).read_text())
        items = [
            Item(
                row["id"],
                row.get("prompt", f"riddle {row['id']}"),
                images=tuple(map(Path, row.get("images", ()))),
                tags={"kind": (row.get("kind", "plain"),)},
            )
            for row in rows
        ]
        return ItemSet(str(data), items)

    def grade(self, item, response):
        right = response.text == "yes"
        evidence = {"boxes": [[10, 5, 29, 14]], "heard": [response.text], "odds": float("nan")}
        return Grade(
            {"solved": float(right)}, [Check("answer", right, "yes", response.text, evidence)]
        )

    def summarize(self, scored):
        kinds = sorted({one.item.tags["kind"] for one in scored})
        rows = {
            kind[0]: self.metrics([s for s in scored if s.item.tags["kind"] == kind])
            for kind in kinds
        }
        return Figures(self.metrics(scored), {"kind": rows})

    def metrics(self, scored):
        return {"solved": mean_score(scored, "solved")}


class Ratios(Riddles):
    """Its headline is no mean of scores."""

    name = "ratios"
    headline = ("ratio",)
    formulas = property(lambda self: {"ratio": lambda m: 2 * m["solved"] / (1 + m["solved"])})

    def metrics(self, scored):
        return {"ratio": derived_score(scored, self.formulas["ratio"])}

    def forfeit(self, item):
        return {"solved": 0.0}


def register(folder):
    """As an installed package does. The folder must then be on sys.path."""
    info = folder / "riddles-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: riddles\nVersion: 1.0\n")
    points = [f"{kind.name} = {__name__}:{kind.__name__}" for kind in (Riddles, Ratios)]
    (info / "entry_points.txt").write_text("\n".join(["[realitybench.suites]", *points]))


def solves(count, **more):
    """The first `count` riddles."""
    return lambda item: Response(
        Outcome.ANSWERED, "yes" if int(item.id[1:]) < count else "no", **more
    )


def make_run(path, answer, data=40, suite=None, model=None, conclude=True, **selection):
    """`answer` gives an item's text or Response, or None to leave it unasked."""
    suite, path, selection = suite or Riddles(), Path(path), Selection(**selection)
    items = suite.items(data)
    identity = identify(suite.name, items, {"model": model or f"test/{path.name}"})
    with open_run(path, suite, items, identity, Models(), selection) as folder:
        for slot in selection.slots(items):
            if (given := answer(slot.item)) is not None:
                response = Response(Outcome.ANSWERED, given) if isinstance(given, str) else given
                folder.responses.add(slot, response)
                folder.grading.add(slot, *grade_one(suite, (slot, response)))
        if conclude:
            folder.conclude()
    return path
