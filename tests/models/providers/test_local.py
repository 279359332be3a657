"""Tiny models with random weights. All but the last test need the `local` extra."""

import importlib.util
import json
from pathlib import Path

import pytest

import realitybench
from realitybench.core.io.images import as_rgb
from tests.support.scenes import read_lines, write_tasks


def tokenizer():
    tokenizers, transformers = map(pytest.importorskip, ("tokenizers", "transformers"))
    words = tokenizers.models.WordLevel({"?": 0, "end": 1, "a": 2, "b": 3}, unk_token="?")
    core = tokenizers.Tokenizer(words)
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="end",
        model_max_length=8,
        chat_template="{{ messages[0].content }}",
    )


SMALL = {
    "vocab_size": 4,
    "hidden_size": 8,
    "intermediate_size": 8,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
}


def save_writer(folder):
    transformers = pytest.importorskip("transformers")
    config = transformers.LlamaConfig(**SMALL, max_position_embeddings=80, eos_token_id=None)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer().save_pretrained(folder)


def test_a_transformers_model_writes_until_its_context_is_full(tmp_path):
    save_writer("writer")
    data = write_tasks(tmp_path / "tasks.jsonl", 2)
    summary = realitybench.run("shapes", "hf/writer", data=data, out="run")
    assert summary.counts["truncated"] == 2
    for record in read_lines(Path("run/responses.jsonl")):
        assert record["input_tokens"] + record["output_tokens"] == 80
        assert record["adjustments"]["max_tokens"].startswith("lowered from 8192")
    save_writer("writer")  # as the next checkpoint would
    with pytest.raises(realitybench.InputError, match="weights"):
        realitybench.run("shapes", "hf/writer", data=data, out="run")


def test_a_diffusers_pipeline_draws(tmp_path):
    diffusers, transformers = map(pytest.importorskip, ("diffusers", "transformers"))
    blocks = {"block_out_channels": (8,), "norm_num_groups": 4}
    diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderKL(**blocks),
        text_encoder=transformers.CLIPTextModel(transformers.CLIPTextConfig(**SMALL)),
        tokenizer=tokenizer(),
        unet=diffusers.UNet2DConditionModel(
            **blocks,
            sample_size=16,
            down_block_types=("CrossAttnDownBlock2D",),
            up_block_types=("CrossAttnUpBlock2D",),
            cross_attention_dim=8,
        ),
        scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained("painter")
    data = write_tasks(tmp_path / "tasks.jsonl", 2)
    options = {"size": "32x16", "params": {"num_inference_steps": 2}}
    assert realitybench.run("shapes", "hf/painter", data=data, out="run", **options).scored == 2
    assert {as_rgb(path).shape for path in Path("run/artifacts").iterdir()} == {(16, 32, 3)}


@pytest.mark.skipif(bool(importlib.util.find_spec("torch")), reason="the extra is installed")
def test_without_the_extra_the_error_says_how_to_get_it(tmp_path):
    Path("model").mkdir()
    Path("model/config.json").write_text(json.dumps({}))
    with pytest.raises(realitybench.InputError, match=r"needs torch.* pip install .*transformers"):
        realitybench.run("shapes", "hf/model", data=write_tasks(tmp_path / "tasks.jsonl", 1))
    assert not Path("runs").exists()
