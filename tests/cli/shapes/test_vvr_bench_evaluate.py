import hashlib
import json
import shutil
from functools import partial
from pathlib import Path
from statistics import fmean

import pyarrow as pa
import pytest
from pyarrow import parquet

from realitybench.cli.shapes import vvr_bench_evaluate
from realitybench.core.io.digests import sha256_of
from realitybench.shapes import datasets
from tests.support.scenes import CASES, CONFORMANCE, group, read_lines, task, write_lines
from tests.support.server import Reply

pytestmark = pytest.mark.usefixtures("warm")

SOME = CASES[:30]
FLAGS = ["--data", "tasks.parquet", "--predictions-dir", "images", "--output-dir", "deep/out"]
UNPINNED = [*FLAGS, "--allow-unpinned-data"]


def row(name, spec, criteria, difficulty=0):
    return {
        "id": name,
        "prompt": "caf\u00e9",
        "visual_spec_json": json.dumps(spec),
        "active_criteria": criteria,
        "active_families": ["as built"],
        "difficulty_bin": difficulty,
        "tier": "built tier",
    }


def write_tasks(rows):
    parquet.write_table(pa.Table.from_pylist(rows), "tasks.parquet")


@pytest.fixture(autouse=True)
def _files(_isolated):
    shutil.copytree(CONFORMANCE / "images", "images")
    write_tasks([row(c["id"], c["spec"], c["criteria"], n % 3) for n, c in enumerate(SOME)])


@pytest.fixture
def evaluate(cli):
    return partial(cli, program="vvr-bench-evaluate")


def summary():
    return json.loads(Path("deep/out/summary.json").read_text())


def test_the_files_and_keys_are_the_originals(cold_cli):
    done = cold_cli(*UNPINNED, "--config", "fast", "--workers", 2, program="vvr-bench-evaluate")
    records, totals = read_lines(Path("deep/out/per_example.jsonl")), summary()
    assert Path("deep/out/per_example.jsonl").read_text().isascii()
    assert (
        Path("deep/out/summary.json").read_text()
        == json.dumps(totals, indent=2, sort_keys=True) + "\n"
    )

    for record, case in zip(records, SOME, strict=True):
        published = case["published"]["details"]
        assert " ".join(record) == (
            "active_criteria active_families construction_groups construction_tier dense_vvr "
            "difficulty_bin extra_components family_count family_scores id predicate_scores "
            "predicate_strict prompt strict tier valid_spec"
        )
        assert (record["id"], record["strict"]) == (case["id"], case["published"]["strict"])
        for key, ending in (("predicate_scores", ""), ("predicate_strict", "_strict")):
            expected = {
                c: published[f"visual_logic_predicate_{c}{ending}"] for c in case["criteria"]
            }
            assert record[key] == pytest.approx(expected, abs=1e-4)
        grounding = ("color_attribute", "shape_attribute", "color_shape_binding")
        scores = [record["predicate_scores"][criterion] for criterion in grounding]
        assert record["family_scores"]["grounding"] == pytest.approx(fmean(scores))
        assert record["active_families"][:2] == ["grounding", "cardinality"]
        assert (record["construction_groups"], record["construction_tier"]) == (
            ["as built"],
            "built tier",
        )
        tiers = {2: "two_family", 3: "three_family"}
        assert record["tier"] == tiers.get(record["family_count"], "four_or_more_family")

    assert " ".join(totals) == (
        "benchmark by_criterion by_difficulty by_family by_tier config data_sha256 dense_vvr "
        "evaluated evaluator_version expected family_macro missing missing_ids rules_sha256 "
        "strict_accuracy strict_accuracy_missing_as_failure strict_by_criterion "
        "strict_by_difficulty taxonomy verifier_sha256 version"
    )
    for key, figure in (("by_difficulty", "dense"), ("strict_by_difficulty", "strict")):
        expected = {str(n): fmean(c["published"][figure] for c in SOME[n::3]) for n in range(3)}
        assert totals[key] == pytest.approx(expected, abs=1e-4)
    assert totals["family_macro"] == pytest.approx(fmean(totals["by_family"].values()))
    assert totals["rules_sha256"].startswith("2c3661be")
    assert len(totals["verifier_sha256"]) == 64
    assert totals["verifier_sha256"] != totals["rules_sha256"]
    assert "not VVR-Bench" in totals["benchmark"]
    printed = "evaluated missing strict_accuracy strict_accuracy_missing_as_failure dense_vvr"
    assert done.stdout == json.dumps({key: totals[key] for key in printed.split()}, indent=2) + "\n"
    assert "by_difficulty is the dense score" in done.stderr
    assert "accuracy is strict_by_difficulty" in done.stderr


def test_unpinned_data_stops_the_run(evaluate):
    assert "--allow-unpinned-data" in evaluate(*FLAGS, status=1).stderr
    assert not Path("deep").exists()


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"\x89PNG")])
def test_only_require_complete_fails_for_a_bad_image(evaluate, damage):
    lost = next(case for case in SOME if case["published"]["strict"])
    damage(Path(lost["image"]))
    assert lost["id"] in evaluate(*UNPINNED, "--require-complete", status=1).stderr
    assert not list(Path("deep/out").glob("*"))
    assert f"{lost['id']} counts as missing" in evaluate(*UNPINNED).stderr
    totals, passes = summary(), sum(case["published"]["strict"] for case in SOME) - 1
    assert (totals["missing_ids"], totals["evaluated"], totals["expected"]) == (
        [lost["id"]],
        29,
        30,
    )
    assert totals["strict_accuracy"] == passes / 29
    assert totals["strict_accuracy_missing_as_failure"] == passes / 30


def test_a_manifest_and_a_run_with_nothing_scored(evaluate):
    name, flags = SOME[0]["id"], [*UNPINNED[:2], *UNPINNED[4:], "--predictions-manifest"]
    lines = [{"id": name, "image_path": p} for p in ("absent.png", Path(SOME[0]["image"]).name)]
    assert "last counts" in evaluate(*flags, write_lines(Path("images/m.jsonl"), lines)).stderr
    assert summary()["evaluated"] == 1
    evaluate(*flags, write_lines(Path("images/m.jsonl"), lines[::-1]))
    assert [summary()[key] for key in ("strict_accuracy", "family_macro", "by_tier")] == [
        None,
        None,
        {},
    ]


def test_an_invalid_task_scores_zero_and_is_named(evaluate):
    write_tasks([row(SOME[0]["id"], task(group(colour="teal")), ["exact_count", "left_of"])])
    assert "the rule 'names'" in evaluate(*UNPINNED).stderr
    (record,) = read_lines(Path("deep/out/per_example.jsonl"))
    assert (record["valid_spec"], record["predicate_strict"]) == (0, {})
    assert record["predicate_scores"] == {"exact_count": 0, "left_of": 0}


@pytest.mark.parametrize("criteria", [[], ["near"], ["left_of"]])
def test_criteria_that_cannot_be_reported_end_the_run(evaluate, criteria):
    write_tasks([row("x", task(), criteria)])
    assert "tasks.parquet, row 1: x has" in evaluate(*UNPINNED, status=2).stderr


def test_pinned_data_is_named_vvr_bench(monkeypatch):
    pinned = datasets.PUBLISHED["vvr:fast"]._replace(sha256=sha256_of(Path("tasks.parquet")))
    monkeypatch.setitem(datasets.PUBLISHED, "vvr:fast", pinned)
    vvr_bench_evaluate.main([*FLAGS, "--config", "fast"])
    assert (summary()["benchmark"], summary()["version"]) == ("VVR-Bench-Fast", "1.0")
    assert datasets.read_items("tasks.parquet").notes == ()


def test_the_download_asks_for_the_pinned_revision_and_checks_it(evaluate, cli, server, tmp_path):
    content, revision = Path("tasks.parquet").read_bytes(), datasets.PUBLISHED["vvr:fast"].revision
    headers = {"x-repo-commit": revision, "etag": hashlib.sha256(content).hexdigest()}
    server.replies(Reply(content, headers=headers))
    hub = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hub")}
    evaluate(*UNPINNED[2:], "--config", "fast", env=hub)
    path = f"/datasets/stellalisy/VVRBench/resolve/{revision}/data/fast-00000-of-00001.parquet"
    assert path in [call.path for call in server.calls]
    assert summary()["evaluated"] == 30
    score = ["score", "shapes", "images", "--data"]
    assert "pinned SHA-256" in cli(*score, "vvr:fast", env=hub, status=2).stderr
    server.replies(Reply("", 404))
    assert "pass it as --data" in cli(*score, "vvr:core", env=hub, status=2).stderr
