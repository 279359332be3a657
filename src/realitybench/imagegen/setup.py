"""How one run is judged. The run keeps this, and so can be graded again with no flags."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_serializer, model_validator

from realitybench.core.run.calls import judge_id
from realitybench.core.store.manifest import short_hash
from realitybench.core.store.secrets import sealed
from realitybench.imagegen.error_rates import JudgeErrors
from realitybench.imagegen.stored import StoredJson
from realitybench.imagegen.verdicts import INSTRUCTIONS, Style


class JudgeSetup(BaseModel):
    """A judge by what decides its replies, whatever a routing calls it."""

    identity: dict[str, Any]
    style: Style

    @field_serializer("identity")
    def _without_credentials(self, identity: dict[str, Any]) -> dict[str, Any]:
        stored = sealed(identity)
        return stored if stored == identity else {**stored, "id": judge_id(identity)}

    @property
    def key(self) -> str:
        return short_hash({**self.identity, "instruction": INSTRUCTIONS[self.style]})

    @property
    def model(self) -> str:
        return str(self.identity.get("model"))


class Preference(BaseModel):
    source: str
    reference: str  # in words
    reference_id: str
    # By item and image file: the chance that it is preferred, or None if there is no telling.
    chances: dict[str, dict[str, Annotated[float, Field(ge=0, le=1)] | None]]
    remarks: list[str] = []


class RunJudging(StoredJson):
    model_config = ConfigDict(populate_by_name=True)

    # By key. The stored file has always called them seats.
    judges: dict[str, JudgeSetup] = Field(default_factory=dict, alias="seats")
    routes: dict[str, list[str]] = Field(default_factory=dict)  # by item, the keys of its judges
    measured: dict[str, JudgeErrors] = Field(default_factory=dict)  # by key
    preference: Preference | None = None
    labels: dict[str, dict[str, bool]] = Field(default_factory=dict)  # by `image_key`, then rater

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if any(key not in self.judges for route in self.routes.values() for key in route):
            raise ValueError("a route names a judge that is not listed")
        return self

    @cached_property
    def labels_mark(self) -> str:
        """The score that tells a grade made with these labels from an older one."""
        return f"labels@{short_hash(self.labels)}"

    @property
    def grader(self) -> Mapping[str, str]:
        """Without the labels, since each run has its own and they change no verdict."""
        grader = {
            "judges": ", ".join(sorted({judge.model for judge in self.judges.values()})),
            "routing": short_hash(self.routes),
        }
        if self.preference:
            grader["preference_source"] = self.preference.source
            grader["preference_reference"] = self.preference.reference_id
        return grader
