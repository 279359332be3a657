"""Each prompt's mean logit over a field of runs, and an image's chance against that."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel, FiniteFloat

from realitybench.core.errors import InputError, name_some
from realitybench.core.store.manifest import short_hash
from realitybench.core.types import Item
from realitybench.imagegen.preference.field import Key, RatedRun, Values
from realitybench.imagegen.stored import StoredJson


class PromptLogit(BaseModel):
    prompt: str  # its hash, since a logit means nothing under another prompt
    logit: FiniteFloat


class Reference(StoredJson):
    source: str
    field: list[str]  # the models
    prompts: dict[str, PromptLogit]

    @classmethod
    def of(cls, source: str, field: Sequence[RatedRun], logits: Sequence[Values]) -> "Reference":
        """Each run weighs the same. A prompt that only one run has drawn has no field."""
        means = defaultdict(list)
        for run in logits:
            repeats = defaultdict(list)
            for (name, _), logit in run.items():
                repeats[name].append(logit)
            for name, values in repeats.items():
                means[name].append(fmean(values))
        prompts = {
            name: PromptLogit(prompt=_hashed(field[0].items[name]), logit=fmean(values))
            for name, values in sorted(means.items())
            if len(values) > 1
        }
        return cls(source=source, field=sorted(run.model for run in field), prompts=prompts)

    @property
    def id(self) -> str:
        return short_hash(self.model_dump(include={"source", "prompts"}))

    def check_fits(self, source: str, run: RatedRun) -> None:
        if source.casefold() != self.source.casefold():
            raise InputError(
                f"the reference holds logits from {self.source}, and these are from {source}; "
                "two reward models' logits cannot be compared"
            )
        shared = [item for name, item in run.items.items() if name in self.prompts]
        if changed := [i.id for i in shared if _hashed(i) != self.prompts[i.id].prompt]:
            raise InputError(f"the reference was made on other prompts for {name_some(changed)}")
        if not shared:
            raise InputError(f"the reference has none of the prompts of {run.folder.path}")

    def chances(self, logits: Values) -> dict[Key, float]:
        return {
            key: _sigmoid(logit - self.prompts[key[0]].logit)
            for key, logit in logits.items()
            if key[0] in self.prompts
        }


def _hashed(item: Item) -> str:
    return short_hash({"prompt": item.prompt})


def _sigmoid(lead: float) -> float:
    return (1 + math.tanh(lead / 2)) / 2
