"""How one run is judged. The run keeps this, and so can be graded again with no flags."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, field_serializer, model_validator

from realitybench.core.run.calls import judge_id
from realitybench.core.store.manifest import short_hash
from realitybench.core.store.secrets import sealed
from realitybench.imagegen.error_rates import Measured
from realitybench.imagegen.stored import Stored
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


class Setup(Stored):
    seats: dict[str, JudgeSetup] = Field(default_factory=dict)  # the judges, by key
    routes: dict[str, list[str]] = Field(default_factory=dict)  # by item, the keys of its judges
    measured: dict[str, Measured] = Field(default_factory=dict)  # by key
    preference: Preference | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if any(key not in self.seats for route in self.routes.values() for key in route):
            raise ValueError("a route names a judge that is not listed")
        return self

    @property
    def grader(self) -> Mapping[str, str]:
        grader = {
            "judges": ", ".join(sorted({judge.model for judge in self.seats.values()})),
            "routing": short_hash(self.routes),
        }
        if self.preference:
            grader["preference_source"] = self.preference.source
            grader["preference_reference"] = self.preference.reference_id
        return grader
