"""responses.jsonl and artifacts/: every call that was made. The last record of a slot wins."""

import hashlib
import threading
import uuid
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from realitybench.core.files import safe_name, write_whole
from realitybench.core.images import file_ending
from realitybench.core.run.costs import Ledger, Prices
from realitybench.core.run.journal import Journal, Record, read_journal
from realitybench.core.types import Outcome, Response, Slot

FILE, ARTIFACTS = "responses.jsonl", "artifacts"
MODEL_ROLE = "model"  # the model under test, as opposed to a judge
PENDING = "pending"

_PLAIN_FIELDS = [f.name for f in fields(Response) if f.name not in ("outcome", "image")]


class _Stored(NamedTuple):
    offset: int
    call: str  # the record's own id, which its grade refers to
    settled: bool  # not to be asked again


class Responses:
    """An index of the file, which is all that memory holds of it."""

    def __init__(self, folder: Path, prices: Prices) -> None:
        self.ledger = Ledger(prices)
        self.adjustments: set[str] = set()
        self.holds_paid_calls = False
        self._folder = folder
        self._stored: dict[tuple[str, int], _Stored] = {}
        self._receipts: dict[tuple[str, int], Mapping[str, Any]] = {}
        for offset, record in read_journal(folder / FILE):
            self._index(offset, record)

    def call(self, key: tuple[str, int]) -> str | None:
        stored = self._stored.get(key)
        return stored.call if stored else None

    def is_settled(self, slot: Slot) -> bool:
        return slot.key in self._stored and self._stored[slot.key].settled

    def receipt(self, slot: Slot) -> Mapping[str, Any] | None:
        return self._receipts.get(slot.key)

    def _index(self, offset: int, record: Record) -> None:
        key = (record["item"], record["repeat"])
        response = None if record["outcome"] == PENDING else self._response(record)
        if response:
            self.ledger.add(response)
        if not response or response.outcome is not Outcome.FAILED:
            self.holds_paid_calls = True
        if record["role"] != MODEL_ROLE:
            return
        if receipt := record.get("receipt"):
            self._receipts[key] = receipt
        else:
            self._receipts.pop(key, None)
        if response:
            lost = isinstance(response.image, Path) and not response.image.is_file()
            settled = response.outcome is not Outcome.FAILED and not lost
            self._stored[key] = _Stored(offset, record["call"], settled)
            self.adjustments.update(response.adjustments)
        else:
            self._stored.pop(key, None)

    def _response(self, record: Record) -> Response:
        # Only the name counts, so that a folder from someone else cannot point outside itself.
        image = self._folder / ARTIFACTS / Path(record["image"]).name if "image" in record else None
        given = {name: record[name] for name in _PLAIN_FIELDS if name in record}
        return Response(Outcome(record["outcome"]), image=image, **given)


class ResponseStore(Responses):
    """The index, with the file open for writing. Safe across threads."""

    def __init__(self, folder: Path, prices: Prices) -> None:
        (folder / ARTIFACTS).mkdir(exist_ok=True)
        self._journal = Journal(folder / FILE)
        self._lock = threading.Lock()
        super().__init__(folder, prices)

    def load(self, slot: Slot) -> Response:
        return self._response(self._journal.read(self._stored[slot.key].offset))

    def keep_receipt(self, slot: Slot, receipt: Mapping[str, Any]) -> None:
        self._append(slot, {"outcome": PENDING, "receipt": dict(receipt)}, durable=True)

    def add(self, slot: Slot, response: Response, still_owed: bool = False) -> None:
        """`still_owed` keeps the slot's receipt: the call failed, but its result may yet come."""
        record = self._record(slot, response, durable=response.cost != 0)
        if still_owed and (receipt := self.receipt(slot)):
            record["receipt"] = receipt
        self._append(slot, record, durable=response.cost != 0)

    def add_if_changed(self, slot: Slot, response: Response) -> None:
        record = self._record(slot, response, durable=False)
        if not self.is_settled(slot) or self.load(slot) != self._response(record):
            self._append(slot, record, durable=False)

    def close(self) -> None:
        self._journal.close()

    def _record(self, slot: Slot, response: Response, durable: bool) -> Record:
        record: Record = {"outcome": response.outcome.value}
        record |= {n: v for n in _PLAIN_FIELDS if (v := getattr(response, n)) not in (None, {})}
        if response.image is not None:  # before the record that points to it
            image = response.image
            content = image.read_bytes() if isinstance(image, Path) else image
            digest = hashlib.sha256(content).hexdigest()[:16]
            name = f"{ARTIFACTS}/{safe_name(slot.item.id)}-{digest}{file_ending(content)}"
            path = self._folder / name
            if not path.is_file() or path.stat().st_size != len(content):
                write_whole(path, content, durable)
            record["image"] = name
        return record

    def _append(self, slot: Slot, content: Record, durable: bool) -> None:
        key = {"item": slot.item.id, "repeat": slot.repeat, "role": MODEL_ROLE}
        record = {**key, "call": uuid.uuid4().hex[:16], **content}
        offset = self._journal.append(record, durable)
        with self._lock:
            self._index(offset, record)
