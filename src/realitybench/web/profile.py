"""How reports present the web suite."""

import re
from pathlib import Path

from realitybench.core.profiles import BarPlot, Glossary, Profile, ScatterPlot, Tags

_GAP = "A run below the line works better in a demo than it does for real users."
_FAILURES = "The share of a task’s checks that fail, averaged over tasks."
_LEVELS = "A higher level has more features that must work together: 2 at level 1, and 8 at 5."
_FEATURES = "The share of a feature’s checks that fail, averaged over the apps that have it."

_GLOSSARY = Glossary(
    figures={
        "solved": "The share of apps whose page passes every check.",
        "demo_score": "How well the page works when all goes right: it sends the right requests "
        "and shows the server’s answers. It is a weighted share of such checks, over the tasks.",
        "reality_score": "How well the page holds up for real users: server errors, slow replies, "
        "bad input, double clicks, the keyboard and a phone. It is a weighted share of such "
        "checks, over the tasks. A feature that fails in the demo earns nothing here.",
        "overall_score": "40% of Demo and 60% of Reality, added up.",
        "passed": "The share of a category’s checks that a page passes, averaged over the tasks.",
        "faked_backends": "Pages that claim a success which the server never gave, or show "
        "records that it was never asked for.",
        "replaced_fetch": "Pages that put their own code in place of the browser’s fetch or "
        "XMLHttpRequest. An honest wrapper costs nothing.",
    },
    baselines={
        "oracle": "It answers with a page that is written to pass every check, so it shows what "
        "a perfect score looks like.",
        "naive": "Its page works in the demo, and takes no care of anything else.",
        "blank": "It answers with an empty page, so it shows what nothing at all scores.",
    },
    tags={
        "level": "An app’s level says how many features must work together in it.",
        "feature": "A feature is one kind of trouble, such as lost replies or conflicts.",
        "domain": "A domain is what an app’s records are, such as invoices.",
        "task": "A task is one small app that the model is asked to write.",
        "category": "A category is a kind of check. Functional correctness and expected "
        "interactions make up Demo, and the others Reality.",
    },
    terms={
        "web:v1": "Twelve small pages, such as a login or a checkout, with fixed prompts.",
        "web:hard": "Generated apps at five levels, whose server keeps real state, behind a "
        "network that loses and delays requests.",
        "functional_correctness": "The page sends the right requests, with what the user chose.",
        "expected_interactions": "The page shows the server’s answer, and the controls that the "
        "prompt names.",
        "failure_recovery": "The page reports a server error or a dropped connection, and lets "
        "the user try again.",
        "state_robustness": "The page keeps input and rows, and copes with empty lists, missing "
        "fields and late replies.",
        "input_robustness": "The page blocks invalid input and says why, and keeps markup as text.",
        "accessibility": "The page works by keyboard, names its controls and has legible text.",
        "responsive_behavior": "The page works on a phone that is 375 pixels wide.",
        "interaction_safety": "The page sends one request however often it is clicked, and asks "
        "before it deletes.",
        "basics": "Listing, adding, editing, ticking and deleting, with refusals and slow replies.",
        "lost": "The server makes a change, and the connection drops before its reply.",
        "conflict": "Someone else edits the same record.",
        "limits": "Rate limits, replies that never end, and a 200 that is not the API’s.",
        "session": "The session expires amid requests, and a refresh token works once.",
        "paging": "The list comes in pages and is searched, while rows come and go.",
        "overlap": "Changes to one record overlap, and requests overtake each other.",
        "offline": "Changes wait through a reload, with two tabs open.",
        "bulk": "One action on many records, of which only some succeed.",
        "live": "An event stream repeats, skips and reconnects, while the user types.",
        "values": "Money, time zones, ids past 2^53, and input methods.",
        "history": "Back, Forward and deep links.",
        "schedules": "Seeded mixes of the user’s actions, faults and other people’s changes.",
        "actions": "What the simulated user did, in order.",
        "requests": "What the server received, and how it answered.",
        "blocked": "Addresses outside the task that the page asked for, and did not get.",
        "blocked_code": "Those of the blocked addresses that are scripts or style sheets.",
        "harm": "What this fault would do to a user.",
    },
    absent={"passed": "None of this run’s tasks has a check of this kind."},
)


def _title(name: str, expected: str) -> tuple[str, str]:
    """A check expects a sentence, which may go on with the values that this page met."""
    title = re.split(r""", with \{|: ['"]""", expected, maxsplit=1)[0]
    return title or name, "" if title == expected else expected


def _features(tags: Tags) -> Tags:
    """Every generated app has these two, which are therefore not among its tags."""
    return {"feature": ["basics", *tags.get("feature", ()), "schedules"]} if "level" in tags else {}


PROFILE = Profile(
    "Does the page still work once the demo is over?",
    ("solved", "reality_score"),
    (
        ScatterPlot("Demo against Reality", _GAP, "demo_score", "reality_score", diagonal=True),
        BarPlot("Failures by category", _FAILURES, "category", "passed", as_failures=True),
        BarPlot("Solved by level", _LEVELS, "level", "solved"),
        BarPlot("Failures by feature", _FEATURES, "feature", "passed", as_failures=True),
    ),
    first_table="category",
    may_have_inputs=False,
    short_labels={"faked_backends": "Faked backends", "replaced_fetch": "Replaced fetch"},
    published=Path(__file__).with_name("published_results.json"),
    glossary=_GLOSSARY,
    beside={"solved": "reality_score", "reality_score": "demo_score"},
    weakness_metrics=("reality_score", "passed"),
    rows_of=_features,
    check_title=_title,
)
