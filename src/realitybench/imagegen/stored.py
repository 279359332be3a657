"""The suite's JSON formats, each checked as it is read."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from realitybench.core.errors import InputError
from realitybench.core.io.files import write_json
from realitybench.core.io.json_text import STORED_LEVELS, parse_json
from realitybench.core.io.records import load
from realitybench.core.io.text import open_text

FORMAT = 1
MOST_BYTES = 100 * 2**20


class StoredJson(BaseModel):
    format: int = FORMAT

    @classmethod
    def read(cls, path: Path, what: str) -> Self:
        try:
            with open_text(path, what, MOST_BYTES) as file:
                text = file.read(MOST_BYTES)
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"{path} cannot be read: {getattr(error, 'strerror', error)}"
            ) from None
        try:
            data = parse_json(text, STORED_LEVELS)
        except ValueError as error:
            raise InputError(f"{path} is not {what}: Invalid JSON: {error}") from None
        return cls.checked(data, f"{path} is not {what}")

    @classmethod
    def checked(cls, data: object, complaint: str) -> Self:
        if load(StoredJson, data, complaint).format > FORMAT:
            raise InputError(f"{complaint} of this version; upgrade RealityBench to read it")
        return load(cls, data, complaint)

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_json(path, self.model_dump(mode="json"))
