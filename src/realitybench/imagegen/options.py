"""What a user may say about judging: one judge by flags, or several in a routing file."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from realitybench.core.errors import InputError
from realitybench.core.params import read_pairs
from realitybench.imagegen.verdicts import Style


@dataclass(frozen=True)
class Options:
    judge: Annotated[
        str | None, "One judge for everything: openai/NAME, hf/NAME or baseline/always-pass."
    ] = None
    routing: Annotated[Path | None, "A TOML file of judges, by category or row."] = None
    send_key: Annotated[
        list[str] | None, "VARIABLE=HOST: let the routing file send this key there."
    ] = None
    judge_base_url: Annotated[str | None, "The judge's endpoint."] = None
    judge_api_key_env: Annotated[str | None, "The environment variable with its key."] = None
    judge_param: Annotated[list[str] | None, "KEY=VALUE: a field for each of its requests."] = None
    judge_max_tokens: Annotated[int | None, "Its longest reply."] = None
    judge_style: Annotated[Style | None, "reasoned, or one-word for a small model."] = None
    judge_price_input: Annotated[float | None, "Its dollars per million input tokens."] = None
    judge_price_output: Annotated[float | None, "Its dollars per million output tokens."] = None
    judge_price_call: Annotated[float | None, "Its dollars per call."] = None
    calibration: Annotated[
        Path | None, "The judges' measured error, if 'calibrate imagegen' stored it elsewhere."
    ] = None

    def __post_init__(self) -> None:
        if self.judge and self.routing:
            raise InputError("give --judge or --routing, and not both")
        if read_pairs(self.send_key, "--send-key") and not self.routing:
            raise InputError("--send-key goes with --routing")
        for field in fields(self):
            is_given = getattr(self, field.name) not in (None, [])
            if field.name.startswith("judge_") and is_given and not self.judge:
                raise InputError(f"--{field.name.replace('_', '-')} goes with --judge")
