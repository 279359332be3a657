"""Real trainers on our rows: `python -m benchmarks.real_trainers [verl] [web] [photo]`.

It needs TRL and verl, which are no dependencies of ours. Ray is not started, and no GPU is used.
`examples/train/grpo.py` does the same for shapes, at more length.
"""

import asyncio
import os
import re
import shlex
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from realitybench import rewards
from realitybench.rewards import export_verl, training_rows, trl_reward

WRITER, VIEWER = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"


def documented_flags() -> list[str]:
    page = (Path(__file__).parents[1] / "docs/guides/train-on-a-reward.md").read_text("utf-8")
    command = re.search(r"verl\.trainer\.main_ppo(.*?)```", page, re.DOTALL)[1]
    words = shlex.split(re.sub(r"\$\(.*\)", rewards.__file__, command.replace("\\\n", " ")))
    return [word for word in words if "=" in word]


def verl() -> None:
    """Its config reads the documented flags, its data set our Parquet, and its manager scores."""
    import numpy as np
    import torch
    import verl
    from hydra import compose, initialize_config_dir
    from transformers import AutoProcessor, AutoTokenizer
    from verl.trainer.ppo.reward import load_reward_manager
    from verl.utils.dataset.rl_dataset import RLHFDataset

    rows = training_rows("shapes", count=1, with_oracle=True)
    rows += training_rows("web", count=1, with_oracle=True)
    rows += training_rows("photo", limit=1, with_oracle=True)
    tokenizer = AutoTokenizer.from_pretrained(WRITER)

    async def score(flags: list[str], sample: dict, reply: str) -> dict:
        configs = Path(verl.__file__).parent / "trainer" / "config"
        with initialize_config_dir(str(configs), version_base=None):
            config = compose("ppo_trainer", flags)
        ids = torch.tensor([tokenizer.encode(reply)])
        data = verl.DataProto.from_dict(
            {"responses": ids, "attention_mask": torch.ones_like(ids)},
            {k: np.array([sample[k]]) for k in ("data_source", "reward_model", "extra_info")},
        )
        return (await load_reward_manager(config, tokenizer).run_single(data))["reward_extra_info"]

    flags = documented_flags()
    with TemporaryDirectory() as folder:
        export_verl(rows, file := f"{folder}/train.parquet")
        settings = {"cache_dir": folder, "filter_overlong_prompts": False}
        samples = RLHFDataset(file, tokenizer, settings, AutoProcessor.from_pretrained(VIEWER))
        for row, sample in zip(rows, (samples[n] for n in range(len(rows))), strict=True):
            replies = row["completion"][0]["content"], "I cannot."
            found = [asyncio.run(score(flags, sample, reply))["score"] for reply in replies]
            print(f"{row['data_source']}: the oracle and a refusal earn {found}", flush=True)
            assert np.allclose(found, [1, 0])
        assert sample["raw_prompt"][0]["content"][0]["image"].size
        published = [*flags, "+reward.custom_reward_function.reward_kwargs.rules=published"]
        assert asyncio.run(score(published, samples[0], "I cannot."))["sound_rules"] == 0


def grpo(suite: str) -> None:
    """Two steps, of two short completions each."""
    from datasets import Dataset
    from transformers import AutoProcessor
    from trl import GRPOConfig, GRPOTrainer

    name, more = WRITER, {}
    if suite == "photo":
        name, more = VIEWER, {"do_image_splitting": False}
    with TemporaryDirectory() as folder:
        config = GRPOConfig(
            folder, max_steps=2, per_device_train_batch_size=2, num_generations=2,
            max_completion_length=16, logging_steps=1, save_strategy="no", report_to="none",
            use_cpu=True, gradient_checkpointing=False, model_init_kwargs={"dtype": "bfloat16"},
        )  # fmt: skip
        rows = Dataset.from_list(training_rows(suite, limit=2))
        processor = AutoProcessor.from_pretrained(name, **more)
        trainer = GRPOTrainer(name, trl_reward(suite), config, rows, processing_class=processor)
        trainer.train()
    found = [step[f"rewards/realitybench_{suite}/mean"] for step in trainer.state.log_history[:2]]
    print(f"{suite}: the steps' mean rewards are {found}")
    assert all(0 <= reward <= 1 for reward in found)  # and so not NaN


if __name__ == "__main__":
    os.environ["RAY_ENABLE_AUTO_CONNECT"] = "0"
    for name in sys.argv[1:] or ("verl", "web", "photo"):
        {"verl": verl, "web": partial(grpo, "web"), "photo": partial(grpo, "photo")}[name]()
