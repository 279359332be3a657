"""Teach a small policy to draw from the reward alone, on one CPU core.

    python examples/train/train.py --out trained

The policy never sees a correct picture. For each task it draws several, and moves towards those
that earned more than the others, as GRPO does. It is tested on benchmark tasks, which no training
preset contains.
"""

import argparse
import json
import time
from itertools import islice
from pathlib import Path

import numpy as np
from plots import plot_accuracy, plot_pictures
from policy import Policy, render

from realitybench.rewards import vvr_score, vvr_sound_score
from realitybench.shapes import generate_tasks, verify

REWARDS = {"published": vvr_score, "sound": vvr_sound_score}
LEVELS = range(5, 9)  # the benchmark's four lowest
TASKS_PER_STEP, PICTURES_PER_TASK = 16, 8
TESTS = 10  # points on the plot, besides the start


def some_tasks(preset, levels, most):
    return [row for n in levels for row in islice(generate_tasks(preset, complexity=n), most)]


def train_step(policy, rows, reward, rng):
    rows = [row for row in rows for _ in range(PICTURES_PER_TASK)]
    drawings = [policy.act(row, rng) for row in rows]
    rewards, _ = reward([render(drawing) for drawing in drawings], None, rows)
    by_task = np.reshape(rewards, (-1, PICTURES_PER_TASK))
    spread = by_task.std(axis=1, keepdims=True) + 0.02
    policy.learn(drawings, ((by_task - by_task.mean(axis=1, keepdims=True)) / spread).ravel())


def test(policy, rows):
    """The policy's likeliest picture for each task, and whether it passes under each rule set."""
    pictures = [render(policy.act(row)) for row in rows]
    tasks = [row["visual_spec_json"] for row in rows]
    return pictures, {
        rules: [verify(*pair, rules=rules).passed for pair in zip(pictures, tasks, strict=True)]
        for rules in REWARDS
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=Path("trained"))
    parser.add_argument("--rules", choices=REWARDS, default="sound")
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--held-out", type=int, default=60, help="tasks at each level, up to 250")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)

    reward = REWARDS[args.rules]()
    training = some_tasks("easy", range(2, LEVELS.stop), min(2000, 4 * args.steps))
    held_out = some_tasks("core", LEVELS, args.held_out)
    policy, rng = Policy(), np.random.default_rng(args.seed)
    before = [render(policy.act(row, rng)) for row in held_out]
    history = []
    for step in range(args.steps + 1):
        if step:
            rows = [training[index] for index in rng.integers(len(training), size=TASKS_PER_STEP)]
            train_step(policy, rows, reward, rng)
        if step % max(1, args.steps // TESTS) == 0 or step == args.steps:
            after, passed = test(policy, held_out)
            accuracy = {rules: np.mean(verdicts) for rules, verdicts in passed.items()}
            history.append({"pictures": step * TASKS_PER_STEP * PICTURES_PER_TASK, **accuracy})
            shown = ", ".join(f"{share:5.1%} {rules}" for rules, share in accuracy.items())
            print(f"step {step:4}: {shown} ({time.process_time():.0f} s of CPU)", flush=True)

    (args.out / "history.json").write_text(json.dumps({"trained_on": args.rules, "tests": history}))
    title = f"Accuracy on {len(held_out)} held-out tasks, trained on the {args.rules} reward"
    plot_accuracy(history, title).save(args.out / "accuracy.png")
    examples = [
        (held_out[n]["prompt"], before[n], after[n], {rules: passed[rules][n] for rules in passed})
        for n in range(0, len(held_out), max(1, len(held_out) // 6))[:6]
    ]
    plot_pictures(examples).save(args.out / "pictures.png")
    print(f"Wrote accuracy.png, pictures.png and history.json to {args.out}")


if __name__ == "__main__":
    main()
