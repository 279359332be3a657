import json
import math
from pathlib import Path

import pytest

import realitybench
from realitybench.core.types import Outcome, Response
from realitybench.imagegen.facts import Fact, instruction, probability, read_answer
from tests.support.judges import (
    DARK,
    LIGHT,
    asked,
    command,
    command_json,
    judge_at,
    levels,
    write_routing,
)
from tests.support.server import chat, error

COLOUR = Fact("What colour is the mug?", "grey", "attribute", ("red", "green", "grey", "white"))
COUNT = Fact("How many pears are in the image?", "ten", "count")
YES = Fact("Is the mug red?", "Yes", "attribute")
LID = Fact("Is the jar shown with or without a lid?", "without", "negation", ("with", "without"))
DEPTH = Fact(
    "Is the cat in front of or behind the box?", "in front", "relation", ("in front", "behind")
)
WHERE = Fact(
    "Where is the cat in relation to the box?",
    "on",
    "relation",
    ("on", "under", "inside", "beside"),
)
FRUIT = Fact("Which fruit?", "strawberry", "object", ("pear", "strawberry"))
SIGN = Fact("What is written on the sign?", "NO PARKING", "text")


@pytest.mark.parametrize(
    ("fact", "right", "wrong", "unclear"),
    [
        (
            COLOUR,
            [
                "Grey.",
                "**gray**",
                "Answer: grey",
                "The mug is grey.",
                "It looks red at first.\nGrey",
            ],
            ["red", "None", "navy blue", "There is no mug, only a grey cup.", "I cannot tell"],
            ["grey or white", "The mug is not grey at all.", "The mug is red, green and grey."],
        ),
        (
            COUNT,
            ["10", "Ten.", "There are 10 pears."],
            ["1", "100", "eleven", "0", "none", "There are no pears."],
            ["nine or ten", "I count ten, but two are apples."],
        ),
        (YES, ["yes", "Yes, it is red and not blue."], ["No.", "No, it is blue."], ["yes or no"]),
        (
            LID,
            ["Without", "without a lid", "The jar is shown without a lid."],
            ["With.", "with a lid", "none"],
            ["with or without"],
        ),
        (DEPTH, ["In front.", "The cat is in front of the box."], ["Behind the box."], []),
        (WHERE, ["On", "The cat is on the box."], ["Under.", "on the left", "beside"], []),
        (FRUIT, ["Strawberries", "A strawberry.", "There are two strawberries."], ["Pears"], []),
        (
            SIGN,
            ["NO PARKING", "No\nParking", 'The sign says "No parking".', "“NO PARKING!”"],
            ["NO PARKIMG", "NO PARKING HERE", "NOPARKING", "PARKING", "none"],
            [],
        ),
    ],
)
def test_short_answers_are_read_as_a_person_would(fact, right, wrong, unclear):
    wanted = dict.fromkeys(right, True) | dict.fromkeys(wrong, False) | dict.fromkeys(unclear)
    assert {
        said: read_answer(fact, Response(Outcome.ANSWERED, said)).yes for said in wanted
    } == wanted
    assert read_answer(fact, Response(Outcome.TRUNCATED, right[0])).yes is None


@pytest.mark.parametrize(
    ("fact", "said", "tokens", "wanted"),
    [
        (YES, "No", {"No": 0.6, "Yes": 0.2, " yes": 0.1, "Y": 0.05}, 0.35),
        (COUNT, "Ten", {"Ten": 0.5, "10": 0.2, "1": 0.2, "T": 0.1}, 0.8),
        (COUNT, "1", {"1": 0.7, "ten": 0.2}, 0.2),
        (COUNT, "10", {"1": 0.7, "ten": 0.2}, 0.9),  # digits may be a token each
        (LID, "without", {"without": 0.6, "with": 0.4}, 0.6),
        (COLOUR, "Green", {"Gre": 0.9, "gray": 0.1}, 0.1),
        (SIGN, "NO PARKIMG", {"NO": 0.99}, 0),
        (YES, "Yes", {"<think>": 0.99, "Yes": 0.01}, None),
        (YES, "Yes", {}, None),
    ],
)
def test_the_probability_is_summed_over_the_right_answers_spellings(fact, said, tokens, wanted):
    reply = Response(Outcome.ANSWERED, said, first_token=tokens)
    assert probability(fact, reply, read_answer(fact, reply).yes) == pytest.approx(wanted)


ROWS = [
    {
        "prompt": "two tin owls",
        "atom_count": 3,
        "vqa_list": [["How many owls?", "two"], ["Any owls?", "Yes"], ["Are they tin?", "Yes"]],
        "skills": ["count", "object", "attribute"],
    },
    {"prompt": "a kite", "atom_count": 1, "vqa_list": [["A kite?", "Yes"]], "skills": ["object"]},
]


def score_of_map(rows=ROWS):
    """Files in GenEval 2's form. The owls are light, and the kite dark."""
    Path("data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    Path("made").mkdir(exist_ok=True)
    Path("made/0.png").write_bytes(LIGHT)
    Path("made/1.png").write_bytes(DARK)
    paths = {"two tin owls": "made/0.png", "a kite": "1.png"}  # from here, or from the map's folder
    Path("made/map.json").write_text(json.dumps(paths, indent=1))
    return "score", "imagegen", "made/map.json", "--data", "data.jsonl"


def miscounting(call):
    return chat("3" if "How many" in asked(call) else "Yes")


def test_geneval_2s_files_give_capability_and_facts_by_skill_and_level(server):
    server.answer = miscounting
    found = command_json(*score_of_map(), *judge_at(server))
    assert (found["capability"], found["facts"]) == (0.5, pytest.approx((2 / 3 + 1) / 2))
    by = {
        t: {v: row["facts"]["value"] for v, row in rows.items()} for t, rows in found["by"].items()
    }
    assert by == {"level": {"1": 1, "3": 2 / 3}, "skill": {"attribute": 1, "count": 0, "object": 1}}
    assert "soft" not in found
    assert sorted(levels(call)[0] for call in server.calls) == [50, 200, 200, 200]
    assert not any("tin owls" in asked(call) for call in server.calls)
    shown = command(*score_of_map(), *judge_at(server)).stdout
    assert "Judge’s pass rate: 50.0%" in shown and "Capability" not in shown
    assert len(server.calls) == 4

    score = score_of_map()
    Path("made/1.png").unlink()
    found = command_json(*score, *judge_at(server))
    assert (found["capability"], found["facts"]) == (0, pytest.approx(1 / 3))
    assert found["by"]["skill"]["object"]["facts"]["value"] == 0.5


def test_soft_scores_come_from_the_judges_probabilities_and_are_stored(server):
    def answer(call):
        assert call.body["logprobs"] is True
        tokens = {"3": 0.8, "two": 0.1} if "How many" in asked(call) else {"Yes": 0.7, " yes": 0.1}
        top = [{"token": token, "logprob": math.log(p)} for token, p in tokens.items()]
        reply = chat(top[0]["token"])
        reply["choices"][0]["logprobs"] = {"content": [{**top[0], "top_logprobs": top}]}
        return reply

    server.answer = answer
    found = command_json(*score_of_map(), *judge_at(server), "--out", "run")
    assert found["soft"] == pytest.approx((0.4 + 0.8) / 2, abs=1e-4)
    assert found["soft_facts"] == pytest.approx((1.7 / 3 + 0.8) / 2, abs=1e-4)
    assert found["by"]["skill"]["count"]["soft_facts"]["value"] == pytest.approx(0.1, abs=1e-4)
    assert found["by"]["level"]["3"]["soft"]["value"] == pytest.approx(0.4, abs=1e-4)
    next(Path("run").glob("gradings/*/grades.jsonl")).unlink()
    assert command_json("score", "imagegen", "run") == found


@pytest.mark.parametrize("status", [400, 403])
def test_a_judge_that_refuses_to_give_probabilities_still_judges(server, status):
    refusal = error(status, "You are not allowed to request logprobs from this model")
    server.answer = lambda call: refusal if "logprobs" in call.body else miscounting(call)
    found = command_json(*score_of_map(), *judge_at(server), "--concurrency", 1)
    assert (found["capability"], "soft" in found, len(server.calls)) == (0.5, False, 6)


def test_one_unclear_answer_hands_the_whole_image_to_the_fallback(server, other_server):
    server.answer = lambda call: chat("yes or no" if "tin" in asked(call) else "Yes")
    other_server.answer = lambda call: chat("two" if "How many" in asked(call) else "Yes")
    found = command_json(*score_of_map(), *write_routing(a=server, b=other_server))
    assert (found["capability"], found["decided_by_fallback"], len(other_server.calls)) == (1, 1, 3)


def test_a_detail_of_a_thing_that_is_not_found_earns_nothing(server):
    (item,) = realitybench.items("imagegen", "imagegen:hard", limit=1)
    guesses = {instruction(f): "none" if f.skill == "object" else f.answer for f in item.truth}
    server.answer = lambda call: chat(guesses[asked(call)])
    grade = realitybench.grade("imagegen", item, LIGHT, judge="openai/j", judge_base_url=server.url)
    assert (grade.scores["facts"], grade.reward, len(grade.checks)) == (0, 0, len(item.truth))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"skills": ["count"]}, "line 1: 'skills' has 1 entries"),
        ({"vqa_list": [["How many?"]]}, "line 1: 'vqa_list'"),
        ({"vqa_list": []}, "pairs of a question"),
        ({"needs": [[], [2], []]}, "earlier questions"),
        ({"choices": [["one"], [], []]}, "not among"),
        ({"prompt": "a kite"}, "a second prompt"),
        ({"format": 2}, "upgrade RealityBench"),
    ],
)
def test_a_bad_row_is_named(change, cause):
    score_of_map([ROWS[0] | change, ROWS[1]])
    assert cause in command("items", "imagegen", "--data", "data.jsonl", status=2).stderr


def test_a_dry_run_counts_the_judges_calls_and_their_cost(server):
    server.answer = lambda call: chat("none")
    run = (
        "run",
        "imagegen",
        "--model",
        "baseline/blank",
        "--data",
        "imagegen:hard",
        "--out",
        "run",
    )
    run += (*judge_at(server), "--judge-price-call", 0.01, "--only", "level=6")
    (judge,) = command_json(*run, "--limit", 2, "--dry-run")["judges"]
    assert (judge["calls"], judge["estimated_cost"]) == (13, pytest.approx(0.13))
    assert command_json(*run, "--limit", 2)["facts"] == 0
    assert len(server.calls) + len(server.controls) == 13
    assert "would get 6 calls" in command(*run, "--limit", 3, "--dry-run").stdout
    assert command_json(*run, "--limit", 2, "--dry-run")["judges"] == []
    (other,) = command_json(*run, "--limit", 2, "--dry-run", "--judge-param", "seed=1")["judges"]
    assert other["calls"] == 13
