"""`vvr-bench-evaluate`: VVRBench's command, with its flags, files, keys and exit statuses."""

import argparse
import json
import logging
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from realitybench.cli.console import plain_errors, progress_bar
from realitybench.core.errors import name_some
from realitybench.core.io.digests import sha256_of
from realitybench.core.io.files import whole_file, write_whole
from realitybench.core.io.json_text import parse_json
from realitybench.core.workers.safe_path import safe_path

log = logging.getLogger(__name__)

CONFIGS = {"default": "vvr:core", "challenge": "vvr:challenge", "fast": "vvr:fast"}
PRINTED = (
    *("evaluated", "missing", "strict_accuracy"),
    *("strict_accuracy_missing_as_failure", "dense_vvr"),
)
MOST_NAMED = 20


@safe_path()
def main(argv: Sequence[str] | None = None) -> None:
    with plain_errors():
        _evaluate(build_parser().parse_args(argv))


def build_parser() -> argparse.ArgumentParser:
    # argparse, because scripts written for the original may shorten its flags.
    parser = argparse.ArgumentParser(
        prog="vvr-bench-evaluate",
        description="Score images on VVR-Bench, and write summary.json and per_example.jsonl.",
        epilog="Example: vvr-bench-evaluate --config fast --predictions-dir in --output-dir out",
    )
    add = parser.add_argument
    add("--config", choices=CONFIGS, default="default", help="the task set")
    add("--data", type=Path, help="a local task file, in place of the download")
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--predictions-dir", type=Path, help="a folder of images named by task id")
    source("--predictions-manifest", type=Path, help="JSON lines with id and image_path")
    add("--output-dir", type=Path, required=True, help="the folder for the two files")
    add("--workers", type=int, default=8, help="at most this many processes (default 8)")
    add("--require-complete", action="store_true", help="fail if an image is missing or unreadable")
    add("--allow-unpinned-data", action="store_true", help="accept a file with another SHA-256")
    return parser


def _evaluate(args: argparse.Namespace) -> None:
    from realitybench.core.run.imported import Answers, images_in_folder, images_in_manifest
    from realitybench.core.workers.local import all_cores
    from realitybench.shapes.datasets import NOT_VVR_BENCH, PUBLISHED, check_replaceable
    from realitybench.shapes.evaluator import Totals, read_examples, score_examples

    check_replaceable(args.output_dir / "per_example.jsonl", _are_records)
    check_replaceable(args.output_dir / "summary.json", _is_summary)
    published = PUBLISHED[CONFIGS[args.config]]
    data = args.data or published.download()
    sha256 = sha256_of(data)
    if sha256 != published.sha256:
        if not args.allow_unpinned_data:
            sys.exit(
                f"{data} has the SHA-256 {sha256}, but the pinned {args.config!r} data has "
                f"{published.sha256}. Check --config, or pass --allow-unpinned-data."
            )
        log.warning(NOT_VVR_BENCH)

    examples = read_examples(data)
    if args.predictions_dir:
        found = images_in_folder(args.predictions_dir, any_case=False)
    else:
        found = list(images_in_manifest(args.predictions_manifest))
    answers = Answers(found, [example.id for example in examples])
    if answers.repeats:
        log.warning("Several answers for one id; the last counts: %s", name_some(answers.repeats))
    if args.require_complete:
        _require([example.id for example in examples if answers[example.id].image is None])

    args.output_dir.mkdir(parents=True, exist_ok=True)
    totals = Totals()
    workers = max(1, min(args.workers, all_cores(), len(examples)))
    with whole_file(args.output_dir / "per_example.jsonl") as lines, progress_bar() as progress:
        progress.start("Scoring", len(examples))
        for example, record in score_examples(examples, answers, workers):
            if isinstance(record, str):
                totals.missing_ids.append(example.id)
                if len(totals.missing_ids) <= MOST_NAMED or answers[example.id].image:
                    log.warning("%s counts as missing: %s", example.id, record)
            else:
                totals.add(record)
                lines.write(json.dumps(record, sort_keys=True).encode() + b"\n")
            progress.advance("Scoring")
        if args.require_complete:
            _require(totals.missing_ids)

    summary = totals.summary(published, sha256)
    text = json.dumps(summary, indent=2, sort_keys=True) + "\n"
    write_whole(args.output_dir / "summary.json", text.encode())
    print(json.dumps({key: summary[key] for key in PRINTED}, indent=2))
    if len(totals.missing_ids) > MOST_NAMED:
        log.warning("missing_ids in summary.json lists all %d.", len(totals.missing_ids))
    log.info(
        "In summary.json, by_difficulty is the dense score, which gives partial credit. "
        "The accuracy is strict_by_difficulty."
    )


def _are_records(lines: Iterable[bytes]) -> bool:
    return all({"id", "dense_vvr", "predicate_scores"} <= set(parse_json(line)) for line in lines)


def _is_summary(lines: Iterable[bytes]) -> bool:
    return set(PRINTED) <= set(parse_json(b"".join(lines)))


def _require(missing: list[str]) -> None:
    if missing:
        sys.exit(f"--require-complete: no readable image for {name_some(missing, MOST_NAMED)}")
