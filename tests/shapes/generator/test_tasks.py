import hashlib
import json
import re
from collections import Counter
from functools import cache
from itertools import islice

import pytest

from realitybench import InputError
from realitybench.shapes import generate_tasks
from realitybench.shapes.generator import presets, task_sets, wording
from realitybench.shapes.generator.draft import LAYOUT_COST, group_cost, relation_cost
from realitybench.shapes.generator.presets import PRESETS, Preset, difficulty_bin
from realitybench.shapes.generator.prompts import write_prompt
from realitybench.shapes.generator.seeded_random import SeededRandom
from realitybench.shapes.generator.signatures import SIGNATURES
from realitybench.shapes.generator.task_keys import identify
from realitybench.shapes.generator.task_sets import SetSpec
from realitybench.shapes.task.parsing import parse_task
from realitybench.shapes.task.vocabulary import FAMILIES, FAMILY_OF, LAYOUT_CRITERIA
from tests.support.scenes import group, relation, task

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def complexity(task):
    groups = task.groups.values()
    return (
        sum(group_cost(group.limit, group.exact) for group in groups)
        + sum(LAYOUT_COST for group in groups if group.layout)
        + sum(relation_cost(relation.type) for relation in task.relations)
    )


@cache
def sample(preset, most=4, seed=0):
    made = (generate_tasks(preset, seed, complexity=level) for level in PRESETS[preset].quotas)
    return [row for rows in made for row in islice(rows, most)]


def parsed(row):
    return parse_task(row["visual_spec_json"])


def test_presets_have_their_sizes_and_bins():
    sizes = {name: preset.size for name, preset in PRESETS.items()}
    assert sizes == {"core": 10_000, "fast": 820, "challenge": 720, "easy": 1e5, "matched": 1e5}
    for name, each in (("core", 2000), ("matched", 20_000)):
        bins = Counter()
        for level, quota in PRESETS[name].quotas.items():
            bins[difficulty_bin(level)] += quota
        assert bins == dict.fromkeys(range(1, 6), each)
    assert len(PRESETS["fast"].quotas) == 41
    assert min(PRESETS["challenge"].quotas) > max(PRESETS["core"].quotas)


def test_a_set_changes_only_with_the_version():
    rows = [row for name in ("fast", "challenge", "easy", "matched") for row in sample(name)]
    digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16]
    assert (presets.VERSION, digest) == (1, "af0fa45ce926402b")


def test_fast_is_the_start_of_each_level_of_core_and_seeds_differ():
    fast = list(generate_tasks("fast", 3, complexity=17))
    assert fast == list(islice(generate_tasks("core", 3, complexity=17), 20))
    other = {row["visual_spec_json"] for row in generate_tasks("fast", 4, complexity=17)}
    assert len(other) == 20
    assert other.isdisjoint(row["visual_spec_json"] for row in fast)


def test_workers_do_not_change_a_set():
    made = list(islice(SetSpec("fast", 2).rows(workers=2), 60))
    assert made == list(islice(generate_tasks("fast", 2), 60))


def test_the_formula_gives_the_documented_example():
    spec = task(
        group("a", count=3),
        group("b", "blue", layout={"type": "regions", "regions": ["right"]}),
        group("c", "green", count=None, count_mode="relative", max_count=5),
        relations=[relation("all_left_of"), relation("more_than_count", "c", "a")],
    )
    assert complexity(parse_task(spec)) == (4 + 2 + 4) + 2 + (3 + 2)


@pytest.mark.parametrize("preset", ["fast", "challenge", "easy", "matched"])
def test_rows_describe_their_tasks(preset):
    for row in sample(preset):
        task = parsed(row)
        assert (row["complexity"], row["active_criteria"]) == (complexity(task), task.criteria)
        assert set(row["active_families"]) == {FAMILY_OF[name] for name in task.criteria}
        assert len({(g.colour, g.shape) for g in task.groups.values()}) == len(task.groups)


def test_challenge_has_every_criterion_and_balanced_families():
    rows = sample("challenge")
    assert len({name for row in rows for name in row["active_criteria"]}) == 46
    assert all(row["active_families"] == list(FAMILIES) for row in rows)
    tasks = list(map(parsed, rows))
    kinds = [r.type for t in tasks for r in t.relations]
    kinds += [LAYOUT_CRITERIA[g.layout.type] for t in tasks for g in t.groups.values() if g.layout]
    counts = Counter(FAMILY_OF[kind] for kind in kinds).values()
    assert max(counts) < 1.15 * min(counts)


def test_no_repeats_and_no_overlap_even_where_tasks_are_few():
    def identities(preset, seed):
        rows = islice(generate_tasks(preset, seed, complexity=5), 250)
        found = {identify(parsed(row)) for row in rows}
        assert len(found) == 250
        return {identity.scene for identity in found}

    benchmark = identities("core", 0)
    assert benchmark & identities("core", 1)  # so chance alone would not keep sets apart
    assert not benchmark & (identities("easy", 0) | identities("matched", 1))


def test_a_task_is_the_same_however_it_is_put():
    def identity(*groups, relations):
        return identify(parse_task(task(*groups, relations=relations)))

    a, b, c = group("a"), group("b", "blue"), group("c", "green")
    left = identity(a, b, relations=[relation("left_of")])
    renamed = group("x", "blue"), group("y")
    assert left == identity(*renamed, relations=[relation("all_right_of", "x", "y", margin_px=9)])
    assert left != identity(a, b, relations=[relation("right_of")])
    closer, farther, reverse = (
        identity(a, b, c, relations=[relation(kind, other=None, anchor_a=one, anchor_b=two)])
        for kind, one, two in (
            ("closer_than", *"bc"),
            ("farther_than", *"cb"),
            ("closer_than", *"cb"),
        )
    )
    assert closer == farther != reverse


def test_a_level_that_runs_out_leaves_its_share_to_the_highest(monkeypatch, caplog):
    monkeypatch.setitem(PRESETS, "tiny", Preset({2: 200, 9: 5}, "tiny"))
    monkeypatch.setattr(task_sets, "MOST_MISSES", 200)
    rows = list(SetSpec("tiny").rows())
    assert len({identify(parsed(row)) for row in rows}) == len(rows) == 205
    assert sum(row["complexity"] == 2 for row in rows) < 168  # colours × shapes × backgrounds
    assert "ran out" in caplog.text


def test_prompts_state_every_group_the_background_and_that_nothing_else_is_there():
    for row in sample("fast") + sample("challenge"):
        task, prompt = parsed(row), row["prompt"].lower()
        assert task.background in prompt
        assert any(closing in prompt for closing in wording.CLOSINGS)
        assert all(colour in prompt for colour in task.forbidden if colour != "text")
        for g in task.groups.values():
            word = NUMBERS[g.limit]
            if g.exact:
                stated = rf"\b({word}|{g.count}{'|an?|single' * (g.count == 1)}) {g}\b"
            else:
                stated = rf"one to {word} {g}|{g} \((up to|one at least,) {word}"
            assert re.search(stated, prompt), (stated, prompt)


def test_any_change_to_a_relation_or_layout_changes_the_prompt():
    def prompt(spec):
        return write_prompt(parse_task(spec), SeededRandom(0))

    for row in sample("challenge")[::3]:
        spec = json.loads(row["visual_spec_json"])
        stated = prompt(spec)
        for index, one in enumerate(spec["relations"]):
            rest = spec["relations"][:index], spec["relations"][index + 1 :]
            assert prompt(spec | {"relations": rest[0] + rest[1]}) != stated
            if "object" in one:
                swapped = one | {"subject": one["object"], "object": one["subject"]}
                if one["type"] != "all_same_size":  # whose subject must be several
                    assert prompt(spec | {"relations": [*rest[0], swapped, *rest[1]]}) != stated
        if any("layout" in g for g in spec["objects"]):
            bare = [g | {"layout": None} for g in spec["objects"]]
            assert prompt(spec | {"objects": bare}) != stated


def test_each_kind_has_several_sentences_that_no_other_kind_has():
    kinds = SIGNATURES.keys() - LAYOUT_CRITERIA.values()
    assert wording.RELATIONS.keys() == kinds
    owners = {}
    for kind, sentences in wording.RELATIONS.items():
        assert len(sentences) > 1
        for sentence in sentences:  # between single objects, a direction is its all_ form
            assert owners.setdefault(sentence, kind.removeprefix("all_")) == kind.removeprefix(
                "all_"
            )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"preset": "fats"}, "'fast'"), ({"seed": -1}, "seed"), ({"complexity": 99}, "5 to 45")],
)
def test_bad_arguments_are_refused_at_once(arguments, cause):
    with pytest.raises(InputError, match=cause):
        generate_tasks(**arguments)
