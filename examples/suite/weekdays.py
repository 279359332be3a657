"""A whole suite in one file: on which day of the week does a date fall?"""

import random
import re
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from realitybench import InputError, Outcome, Response
from realitybench.core.needs import Need
from realitybench.core.profiles import BarPlot, Profile
from realitybench.core.statistics import by_tag, mean_score
from realitybench.core.suite import Proof, Suite
from realitybench.core.types import Check, Figures, Grade, Item, ItemSet

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ITEMS = 50
PROFILE = Profile(
    "Does the model know its calendar?",
    plots=(
        BarPlot("Accuracy by century", "The share of days named right.", "century", "accuracy"),
    ),
)


@dataclass(frozen=True)
class Options:
    bare: Annotated[bool, "Fail a reply that says more than the day."] = False


def needs():
    """A real suite would look for a program or a package here."""
    found = f"years {date.min.year} to {date.max.year}"
    return [Need("A calendar", "to date the items", required=True, found=found)]


def reply(text):
    return Response(Outcome.ANSWERED, text)


class Weekdays(Suite):
    name = "weekdays"
    medium = "text"
    max_tokens = 1024
    headline = ("accuracy",)
    Options = Options
    profile = "weekdays:PROFILE"
    needs = "weekdays:needs"

    def __init__(self, options=None):
        super().__init__(options)
        self.labels = {"accuracy": "Accuracy"}
        self.baselines = {
            "oracle": lambda request: reply(f"It is a {request.item.truth.title()}."),
            "monday": lambda request: reply("Monday"),
        }

    @property
    def grader(self):
        return {**super().grader, "bare": str(self.options.bare)}

    def items(self, data):
        seed = data or "0"
        if not seed.isdecimal():
            raise InputError(f"--data is the set's seed, a whole number, and not {data!r}")
        offsets = random.Random(int(seed)).sample(range(73_000), ITEMS)
        dates = [date(1900, 1, 1) + timedelta(days) for days in offsets]
        items = [
            Item(
                id=str(day),
                prompt=f"On which day of the week does {day} fall? Name only that day.",
                truth=DAYS[day.weekday()],
                tags={"century": (f"{day.year // 100}00s",)},
            )
            for day in dates
        ]
        return ItemSet(seed, items)

    def grade(self, item, response):
        words = re.findall(r"\w+", (response.text or "").lower())
        said = words if self.options.bare else sorted(set(words).intersection(DAYS))
        check = Check("day", said == [item.truth], item.truth, " ".join(said) or "no day")
        return Grade({"accuracy": float(check.passed)}, [check])

    def summarize(self, scored):
        groups = by_tag(scored, "century")
        rows = {name: {"accuracy": mean_score(group, "accuracy")} for name, group in groups.items()}
        return Figures({"accuracy": mean_score(scored, "accuracy")}, {"century": rows})

    def selfcheck(self, data, selection, workers, progress):
        for item in selection.items(self.items(data)):
            right, hedged = (
                self.grade(item, reply(text)).scores["accuracy"]
                for text in (item.truth, " or ".join(DAYS))
            )
            yield Proof(item.id, None, None if right else "the right day fails")
            yield Proof(item.id, "day", "naming every day passes" if hedged else None)
