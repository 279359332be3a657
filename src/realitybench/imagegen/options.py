"""What a user may say about judging: one judge by flags, or several in a routing file."""

from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from realitybench.core.errors import InputError
from realitybench.core.io.params import read_pairs
from realitybench.core.settings import ModelOptions, Prices
from realitybench.imagegen.verdicts import Style

_MODEL, _PRICES = (get_type_hints(kind, include_extras=True) for kind in (ModelOptions, Prices))
_OF_A_JUDGE = {
    "judge": Annotated[str | None, "One judge, such as openai/NAME or anthropic/NAME."],
    **{f"judge_{name}": _MODEL[name] for name in ("base_url", "api_key_env", "max_tokens")},
    "judge_param": Annotated[list[str] | None, *_MODEL["params"].__metadata__],
    "judge_header": Annotated[list[str] | None, *_MODEL["headers"].__metadata__],
    "judge_style": Annotated[Style | None, "reasoned, or one-word for a small model."],
    **{f"judge_price_{name}": hint for name, hint in _PRICES.items()},
}
_OneJudge: Any = make_dataclass(
    "_OneJudge",
    [(name, hint, field(default=None)) for name, hint in _OF_A_JUDGE.items()],
    frozen=True,
)


@dataclass(frozen=True)
class Options(_OneJudge):  # type: ignore[misc]
    routing: Annotated[Path | None, "A TOML file of judges, by category or row."] = None
    send_key: Annotated[
        list[str] | None, "Let the routing file send this key there.", "VARIABLE=HOST"
    ] = None
    calibration: Annotated[
        Path | None, "The judges' measured error, if 'calibrate imagegen' stored it elsewhere."
    ] = None

    def __post_init__(self) -> None:
        if self.judge and self.routing:
            raise InputError("give --judge or --routing, and not both")
        if read_pairs(self.send_key, "--send-key") and not self.routing:
            raise InputError("--send-key goes with --routing")
        for name in _OF_A_JUDGE:
            if getattr(self, name) not in (None, []) and not self.judge:
                raise InputError(f"--{name.replace('_', '-')} goes with --judge")
