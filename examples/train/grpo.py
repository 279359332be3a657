"""Teach a small language model to draw in SVG, with TRL. See docs/measurements.md."""

from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from realitybench.rewards import training_rows, trl_reward

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
set_seed(0)
adapter = LoraConfig(r=16, lora_alpha=32, target_modules="all-linear", task_type="CAUSAL_LM")
model = get_peft_model(AutoModelForCausalLM.from_pretrained(NAME), adapter)
tokenizer = AutoTokenizer.from_pretrained(NAME, padding_side="left")
reward = trl_reward("shapes")

# The simplest tasks, of one object. No task is in both parts.
rows = Dataset.from_list(training_rows("shapes", level=2, count=64, with_oracle=True))
parts = rows.train_test_split(test_size=24, seed=0)
train, test = parts["train"], parts["test"]


def evaluate(stage: str) -> None:
    chats = tokenizer.apply_chat_template(
        list(test["prompt"]), add_generation_prompt=True, return_tensors="pt", padding=True
    ).to(model.device)
    made = model.eval().generate(**chats, max_new_tokens=112, do_sample=False, use_cache=True)
    replies = tokenizer.batch_decode(made[:, chats.input_ids.shape[1] :], skip_special_tokens=True)
    grades = reward.grades(list(test["ground_truth"]), replies)
    right = sum(grade.scores.get("strict", 0) for grade in grades)
    mean = sum(grade.reward for grade in grades) / len(grades)
    print(f"{stage}: {right:.0f} of {len(test)} right, mean reward {mean:.2f}", flush=True)
    test.add_column("reply", replies).to_json(f"trained/{stage}.jsonl")


small = {"output_dir": "trained", "use_cpu": True, "gradient_checkpointing": False}
small |= {"logging_steps": 1, "save_strategy": "no", "report_to": "none"}
evaluate("untrained")
warm_up = SFTConfig(num_train_epochs=3, per_device_train_batch_size=4, learning_rate=3e-3, **small)
SFTTrainer(model, warm_up, train_dataset=train, processing_class=tokenizer).train()
evaluate("warm-up")
config = GRPOConfig(
    max_steps=8, per_device_train_batch_size=8, num_generations=4, max_completion_length=112,
    temperature=0.7, learning_rate=1e-4, **small,
)  # fmt: skip
prompts = train.remove_columns("completion")
GRPOTrainer(model, reward, config, train_dataset=prompts, processing_class=tokenizer).train()
evaluate("grpo")
