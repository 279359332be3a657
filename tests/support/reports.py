"""Run folders of an outside suite, graded in this process."""

import json
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from realitybench.core.formulas import derived_score
from realitybench.core.io.images import encode_png
from realitybench.core.profiles import Glossary, Profile
from realitybench.core.run.calls import Models
from realitybench.core.run.grading import grade_one
from realitybench.core.run.selection import Selection
from realitybench.core.statistics import mean_score
from realitybench.core.store.folder import open_run
from realitybench.core.store.manifest import identify
from realitybench.core.store.responses import USER_ROLE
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


PROFILE = Profile(
    "Can it solve a puzzle?",
    glossary=Glossary(
        figures={"solved": "Puzzles that come out.", "slips": "Answers with a slip."},
        baselines={"guess": "It tosses a coin."},
        absent={"solved": "Rare puzzles have no solution."},
    ),
    asides=("polite",),
    first_table="kind",
)


class Puzzles(Riddles):
    """With all that a profile can bring. A rare puzzle has only slips, and a void one no score."""

    name = "puzzles"
    profile = f"{__name__}:PROFILE"
    headline = ("solved", "slips")
    lower_is_better = ("slips",)
    labels = property(lambda self: {"solved": "Solved", "slips": "Slips"})

    def grade(self, item, response):
        words, (kind,) = response.text.split(), item.tags["kind"]
        right, is_neat = words[0] == "yes", "messy" not in words
        checks = [Check("polite", True, "manners", "manners")]
        if kind == "void":
            return Grade({}, checks)
        steps = {"steps": ["Open it.", "Shut it."], "sentence": "It must stay shut."}
        checks += [
            Check("answer", right, "yes", words[0], {"boxes": [[10, 5, 29, 14]], **steps}),
            Check("neat", is_neat, "neat", "a mess", {"boxes": [[0, 0, 3, 3], [5, 5, 8, 8]]}),
        ]
        if "long" in words:
            checks += [Check(f"clause {n}", False, "kept", "broken") for n in range(40)]
        if "shot" in words:
            checks += [Check(c, False, "", "", picture=png(c, (1280, 800))) for c in ("red", "tan")]
        scores = {"slips": float(not right), "neat": float(is_neat)}
        return Grade(scores | ({} if kind == "rare" else {"solved": float(right)}), checks)

    def summarize(self, scored):
        found = super().summarize(scored)
        neat = mean_score([one for one in scored if "neat" in one.scores], "neat")
        return Figures(found.metrics, {"manner": {"neat": {"solved": neat}}, **found.breakdowns})

    def metrics(self, scored):
        having = {name: [one for one in scored if name in one.scores] for name in self.headline}
        return {name: mean_score(some, name) for name, some in having.items() if some}


def register(folder):
    """As an installed package does. The folder must then be on sys.path."""
    info = folder / "riddles-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: riddles\nVersion: 1.0\n")
    points = [f"{kind.name} = {__name__}:{kind.__name__}" for kind in (Riddles, Ratios, Puzzles)]
    (info / "entry_points.txt").write_text("\n".join(["[realitybench.suites]", *points]))


def solves(count, **more):
    """The first `count` riddles."""
    return lambda item: Response(
        Outcome.ANSWERED, "yes" if int(item.id[1:]) < count else "no", **more
    )


def make_run(
    path, answer, data=40, suite=None, model=None, conclude=True, day=None, given=None, **selection
):
    """`answer` gives an item's text or Response, or None to leave it unasked.

    For several turns it gives a list, with each message between two answers. `given` is added
    to the run's identity, and `day` is its date.
    """
    suite, path, selection = suite or Riddles(), Path(path), Selection(**selection)
    items = suite.items(data)
    identity = identify(suite.name, items, {"model": model or f"test/{path.name}", **(given or {})})
    with open_run(path, suite, items, identity, Models(), selection) as folder:
        for first in selection.slots(items):
            said = answer(first.item)
            said = [] if said is None else said if isinstance(said, list) else [said]
            for at, one in enumerate(said):
                slot = first._replace(turn=(at + 1) // 2)
                response = Response(Outcome.ANSWERED, one) if isinstance(one, str) else one
                if at % 2:
                    folder.responses.add(slot, response, role=USER_ROLE)
                else:
                    folder.responses.add(slot, response)
                    folder.grading.add(slot, *grade_one(suite, (slot, response)))
        if conclude:
            folder.conclude()
    if day:
        stored = json.loads((path / "run.json").read_text())
        dates = dict.fromkeys(("started", "ended"), f"{day}T02:00:00Z")
        (path / "run.json").write_text(json.dumps(stored | dates))
    return path


def night(number, model, answer, label=None, **more):
    """One of a model's nightly runs, on that day of March."""
    label = label or f"night-{number}"
    more["given"] = {"label": label, **more.get("given", {})}
    path = more.pop("path", Path("runs", label, model.replace("/", "-")))
    return make_run(path, answer, model=model, day=f"2026-03-{number:02}", **more)
