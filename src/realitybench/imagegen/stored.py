"""The suite's JSON formats, each checked as it is read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from realitybench.core.errors import InputError
from realitybench.core.files import write_json
from realitybench.core.tables.text import open_text

FORMAT = 1
MOST_CHARACTERS = 100_000_000


class Stored(BaseModel):
    format: int = FORMAT

    @classmethod
    def read(cls, path: Path, what: str) -> Self:
        try:
            with open_text(path, what) as file:
                text = file.read(MOST_CHARACTERS + 1)
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"{path} cannot be read: {getattr(error, 'strerror', error)}"
            ) from None
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"{path} is past the limit of {MOST_CHARACTERS:,} characters")
        return cls.checked(text, f"{path} is not {what}")

    @classmethod
    def checked(cls, data: str | Mapping[str, Any], complaint: str) -> Self:
        def read(kind: type[Any]) -> Any:
            return (kind.model_validate_json if isinstance(data, str) else kind.model_validate)(
                data
            )

        try:
            if read(Stored).format > FORMAT:
                raise InputError(f"{complaint} of this version; upgrade RealityBench to read it")
            stored: Self = read(cls)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise InputError(": ".join(filter(None, [complaint, place, first["msg"]]))) from None
        return stored

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_json(path, self.model_dump(mode="json"))
