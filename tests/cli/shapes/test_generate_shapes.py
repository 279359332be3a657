import json
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

import realitybench
from realitybench import InputError
from realitybench.core.progress import Progress
from realitybench.core.run.selection import Selection
from realitybench.rewards import export_prompts
from realitybench.shapes.datasets import read_identities, read_items
from realitybench.shapes.evaluator import read_examples
from realitybench.shapes.generator.presets import PRESETS, Preset
from realitybench.shapes.generator.storage import write_set
from realitybench.shapes.generator.t5_tokens import t5_tokens
from realitybench.shapes.generator.task_sets import SetSpec
from realitybench.shapes.suite import Shapes
from tests.support.scenes import read_lines, write_lines

FILE = Path("set/tasks.parquet")


@pytest.fixture
def tiny(monkeypatch):
    monkeypatch.setitem(PRESETS, "tiny", Preset({6: 3, 14: 3}, "core"))
    write_set(SetSpec("tiny"), Path("set"), 1, Progress())


def test_the_command_writes_the_set_that_a_bare_run_uses(cli):
    flags = ["--out", "set", "--flow-grpo", "flow/test.jsonl"]
    made = cli.json("generate", "shapes", *flags, env={"PYTHONHASHSEED": "7"})
    assert made["levels"] == {str(level): 20 for level in range(5, 46)}
    assert parquet.read_schema(FILE).names == [
        *("id", "prompt", "visual_spec_json", "active_criteria", "active_families"),
        *("difficulty_bin", "tier", "complexity"),
    ]
    stored, bare = read_items("set"), Shapes().items(None)
    assert (stored.items, stored.notes) == (bare.items, bare.notes)
    assert "not comparable" in bare.notes[0]
    assert [tuple(line.values()) for line in read_lines(Path("flow/test.jsonl"))] == [
        (item.id, item.prompt, json.loads(item.truth)) for item in bare.items
    ]


def test_the_oracle_scores_all_and_the_result_names_its_rules(tiny):
    summary = realitybench.run("shapes", "baseline/oracle", data="set", rules="sound", workers=1)
    assert summary.metrics["strict_accuracy"].value == 1
    assert summary.grader["rules"] == "sound"
    assert list(summary.breakdowns["complexity"]) == ["6", "14"]
    assert "not comparable" in summary.notes[0]


def test_the_selfcheck_gives_an_oracle_and_counterfactuals_for_each_task(tiny):
    proofs = list(Shapes().selfcheck("set", Selection(limit=2), 1, Progress()))
    assert [proof.check for proof in proofs].count(None) == 2 < len(proofs) / 3
    assert not any(proof.problem for proof in proofs)


def test_the_original_evaluator_reads_a_generated_file(tiny):
    assert [example.columns["difficulty_bin"] for example in read_examples(FILE)] == [
        1,
        1,
        1,
        2,
        2,
        2,
    ]


def test_excluded_tasks_are_replaced_whatever_their_ids(tiny):
    rows = [
        {"id": n, "task": item.truth.replace("_circle", "").replace("_square", "2")}
        for n, item in enumerate(read_items("set").items)
    ]
    excluded = read_identities([str(write_lines(Path("theirs.jsonl"), rows))])
    write_set(SetSpec("tiny", 0, excluded), Path("other"), 1, Progress())
    fresh = read_identities(["other"])
    assert len(fresh) == 6
    assert fresh.isdisjoint(read_identities(["set"]))


def test_no_other_set_is_overwritten(tiny):
    before = FILE.read_bytes()
    write_set(SetSpec("tiny"), Path("set"), 1, Progress())
    with pytest.raises(InputError, match="holds another set"):
        write_set(SetSpec("tiny", 1), Path("set"), 1, Progress())
    with pytest.raises(InputError, match="the set itself"):
        export_prompts("set", FILE)
    assert FILE.read_bytes() == before


@pytest.mark.parametrize(("origin", "cause"), [('{"format": 2}', "upgrade"), ("[", "damaged")])
def test_a_later_or_damaged_format_is_refused(tiny, origin, cause):
    table: pyarrow.Table = parquet.read_table(FILE)
    parquet.write_table(table.replace_schema_metadata({"realitybench": origin}), FILE)
    with pytest.raises(InputError, match=cause):
        read_items("set")


@pytest.mark.parametrize(("data", "cause"), [("generated:fast:x", "whole number"), (".", "folder")])
def test_bad_data_is_named(data, cause):
    with pytest.raises(InputError, match=cause):
        read_items(data)


def test_a_count_keeps_the_presets_proportions_and_its_tasks(cli, warm):
    made = cli.json("generate", "shapes", "--count", 82, "--out", "set")
    assert made["levels"] == {str(level): 2 for level in range(5, 46)}
    assert read_items("set").items[0].id == next(SetSpec("fast").rows())["id"]
    assert "another set" in cli("generate", "shapes", "--count", 3, "--out", "set", status=2).stderr
    assert [SetSpec("easy", count=count).size for count in (1, 7, 10**6)] == [1, 7, 10**6]


def test_prompts_can_be_kept_within_t5s_tokens(cli, warm):
    flags = ["--preset", "matched", "--level", 40, "--count", 12]
    cli("generate", "shapes", *flags, "--out", "long")
    cli("generate", "shapes", *flags, "--max-prompt-tokens", 128, "--out", "short")
    long, short = ([t5_tokens(i.prompt) for i in read_items(s).items] for s in ("long", "short"))
    assert len(short) == 12
    assert max(short) <= 128 < max(long)


def test_tokens_are_counted_as_t5_counts_them():
    """The numbers are those of google-t5/t5-small's tokenizer."""
    assert t5_tokens("Draw a cyan circle and two squares (no lines drawn)") == 17
    assert t5_tokens("The furthest circle completely encloses the red triangles.") == 16
