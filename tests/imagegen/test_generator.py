import re
from collections import defaultdict
from itertools import islice
from pathlib import Path

import pytest

import realitybench
from realitybench.imagegen.facts import instruction
from realitybench.imagegen.generator.prompt_sets import rows, split_of
from realitybench.imagegen.generator.scenes import SUPPORTS
from realitybench.imagegen.generator.vocabulary import vocabulary
from realitybench.imagegen.prompts import read_items
from tests.support.judges import command, command_json

GENERATE = ("generate", "imagegen", "--out", "set")


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prompts")
    realitybench.generate("imagegen", folder, seed=3, count=900)
    return read_items(str(folder)).items


def test_the_hard_set_is_frozen():
    hard = read_items("imagegen:hard")
    assert (len(hard.items), hard.digest[:16]) == (600, "ed447c6fbbe1e70c")
    assert {split_of(item.truth) for item in hard.items} == {"hard"}


def test_a_prompt_says_each_of_its_facts(items):
    said = {"wood": "wood", "inside": " in ", "beside": "next to", "with": "", "without": " no"}
    for item in items:
        assert item.tags["level"] == (str(len(item.truth)),)
        assert len({fact.question for fact in item.truth}) == len(item.truth)
        for fact in item.truth:
            thing = fact.skill == "object" and vocabulary().things[fact.answer]
            words = [thing.name, thing.plural] if thing else [said.get(fact.answer, fact.answer)]
            assert any(word.lower() in item.prompt.lower() for word in words), (fact, item.prompt)
        negations = re.findall(r" (?:no|not) ", item.prompt)
        assert len(negations) == sum(fact.skill == "negation" for fact in item.truth)
        sides = re.findall(r"o the (left|right) of", item.prompt)
        assert sorted(sides) == sorted(f.answer for f in item.truth if "left" in f.choices)


def test_no_question_gives_its_answer_away_or_passes_a_blank_image(items):
    answers = defaultdict(set)
    for fact in (fact for item in items for fact in item.truth):
        answers[fact.question].add(instruction(fact))
        assert fact.answer.lower() not in ("yes", "no", "none", "zero", "white")
        named = [one for one in fact.choices or [fact.answer] if f" {one} " in fact.question]
        assert named in ([], list(fact.choices)) or len(fact.choices) == 2, fact
    assert all(len(wordings) == 1 for wordings in answers.values())
    skills = {skill for item in items for skill in item.tags["skill"]}
    assert skills == {"object", "count", "attribute", "relation", "action", "negation", "text"}


def test_the_vocabulary_names_only_what_it_has():
    words = vocabulary()
    placed = {thing.name for setting in words.settings for thing in words.found_in(setting)}
    assert placed == words.things.keys()
    for thing in words.things.values():
        assert {name for how in SUPPORTS for name in getattr(thing, how)} <= placed
        assert set(thing.features) <= words.features.keys()
        assert len(thing.actions) != 1 and len(thing.materials) != 1


def test_splits_share_no_scene_even_at_the_level_with_the_fewest():
    def scenes(seed, split):
        made = list(islice(rows(seed, [2], split), 400))
        assert len({row["prompt"] for row in made}) == 400
        return {frozenset(row["vqa_list"]) for row in made}

    assert scenes(0, "test") & scenes(1, "test")
    assert not scenes(0, "train") & (scenes(0, "test") | scenes(1, "test") | scenes(0, "hard"))


def test_a_set_is_generated_extended_proved_and_run():
    made = command_json(*GENERATE, "--seed", 7, "--count", 4, "--level", 6)
    assert made["levels"] == {"6": 4}
    first = Path("set/prompts.jsonl").read_bytes()
    realitybench.generate("imagegen", "set", seed=7, count=6, level=6)
    assert Path("set/prompts.jsonl").read_bytes().startswith(first)
    assert "holds other prompts" in command(*GENERATE, "--seed", 8, status=2).stderr
    for flags in (("--level", 11), ("--level", "x"), ("--level", "8-4"), ("--split", "hard")):
        assert flags[0][2:] in command(*GENERATE, *flags, status=2).stderr

    proved = command_json("selfcheck", "imagegen", "--data", "set")
    assert (proved["oracles"], proved["counterfactuals"]) == (6, 6 * 7)
    run = realitybench.run("imagegen", "baseline/blank", data="set", judge="baseline/always-pass")
    assert (run.scored, run.metrics["facts"].value) == (6, 1)


def test_no_prompt_has_words_that_can_be_read_two_ways(items):
    prompts = " ".join(item.prompt for item in [*items, *read_items("imagegen:hard").items])
    assert "floral-patterned" in prompts
    assert not re.search(r"floral |(running|jumping|flying|walking) to the (left|right)", prompts)
