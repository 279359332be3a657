"""responses.jsonl: every call that was made. The last record of a slot wins."""

import random
import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from realitybench.core.run import artifacts
from realitybench.core.run.costs import Ledger, Prices
from realitybench.core.run.fields import PENDING
from realitybench.core.run.journal import Journal, Record, read_journal
from realitybench.core.run.syncing import Syncer
from realitybench.core.types import Outcome, Response, Slot

FILE = "responses.jsonl"
MODEL_ROLE = "model"  # the model under test, as opposed to a judge

_OFFSET_BYTES = 6

_IDS = random.Random()  # our own, which a user's seed does not reach
_PLAIN_FIELDS = [f.name for f in fields(Response) if f.name not in ("outcome", "image")]


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value != {}


def _response(record: Record, image: Path | None) -> Response:
    given = {name: record[name] for name in _PLAIN_FIELDS if name in record}
    return Response(Outcome(record["outcome"]), image=image, **given)


class Asked(NamedTuple):
    """A question to a judge."""

    judge: str  # the hash of its identity
    model: str
    digest: str  # of the judge, the words and the images

    @property
    def role(self) -> str:
        return f"judge:{self.digest}"


class Responses:
    """An index of the file, which is all that memory holds of it."""

    def __init__(
        self, folder: Path, prices: Prices, judge_prices: Mapping[str, Prices] | None = None
    ) -> None:
        self.ledger = Ledger(prices)  # the model's own
        self.judges: dict[str, str] = {}  # the name of each that has been called, by its hash
        self._judge_prices = judge_prices or {}
        self._judge_ledgers: dict[str, Ledger] = {}
        self._replies: dict[tuple[str, int, str], int] = {}  # offsets, by item, repeat and role
        self.adjustments: set[str] = set()
        self.served: Counter[str] = Counter()  # the model's replies, by the name that they give
        self.without_served = 0
        self.holds_paid_calls = False
        self._folder = folder
        # By repeat and item. A record's offset and its call are packed into one value.
        self._entries: defaultdict[int, dict[str, bytes]] = defaultdict(dict)
        self._unsettled: set[tuple[str, int]] = set()  # stored, but to be asked again
        self._receipts: dict[tuple[str, int], Mapping[str, Any]] = {}
        for offset, record in read_journal(folder / FILE, ("role", "call", "outcome")):
            image = self._image(record)
            lost = image is not None and not artifacts.is_whole(image, record.get("image_bytes", 0))
            self._index(offset, record, lost)

    def entry(self, key: tuple[str, int]) -> bytes | None:
        """Stands for the slot's response, and changes when another takes its place."""
        item, repeat = key
        return self._entries[repeat].get(item)

    def call(self, key: tuple[str, int]) -> str | None:
        """The record's own id, which its grade refers to."""
        entry = self.entry(key)
        return entry[_OFFSET_BYTES:].decode() if entry else None

    def is_settled(self, slot: Slot) -> bool:
        return self.entry(slot.key) is not None and slot.key not in self._unsettled

    @property
    def uncollected(self) -> int:
        """Calls that are paid for, and not yet in the ledger."""
        return len(self._receipts)

    def receipt(self, slot: Slot) -> Mapping[str, Any] | None:
        return self._receipts.get(slot.key)

    def judge_ledger(self, judge: str) -> Ledger:
        if judge not in self._judge_ledgers:
            self._judge_ledgers[judge] = Ledger(self._judge_prices.get(judge, Prices()))
        return self._judge_ledgers[judge]

    @property
    def spent_on_judges(self) -> float:
        """As far as it is known."""
        return sum(ledger.total or 0.0 for ledger in self._judge_ledgers.values())

    @property
    def spent(self) -> float:
        return (self.ledger.total or 0.0) + self.spent_on_judges

    def _index(self, offset: int, record: Record, lost: bool = False) -> None:
        key = item, repeat = record["item"], record["repeat"]
        response = None if record["outcome"] == PENDING else _response(record, None)
        if not response or response.outcome is not Outcome.FAILED:
            self.holds_paid_calls = True
        if record["role"] != MODEL_ROLE:
            if response and (judge := str(record.get("judge", ""))):
                self.judges[judge] = str(record.get("model", judge))
                self.judge_ledger(judge).add(response)
                self._replies[item, repeat, record["role"]] = offset
            return
        if receipt := record.get("receipt"):
            self._receipts[key] = receipt
        else:
            self._receipts.pop(key, None)
        if response:
            self.ledger.add(response)
            call = str(record["call"]).encode()
            self._entries[repeat][item] = offset.to_bytes(_OFFSET_BYTES) + call
            self.adjustments.update(response.adjustments)
            if response.served and response.outcome is not Outcome.FAILED:
                self.served[response.served] += 1
            elif response.outcome is Outcome.ANSWERED:
                self.without_served += 1
        else:
            self._entries[repeat].pop(item, None)
        if response and (response.outcome is Outcome.FAILED or lost):
            self._unsettled.add(key)
        else:
            self._unsettled.discard(key)

    def _image(self, record: Record) -> Path | None:
        name = record.get("image")
        return artifacts.find_artifact(self._folder, name) if name else None


class ResponseStore(Responses):
    """The index, with the file open for writing. Safe across threads."""

    def __init__(
        self, folder: Path, prices: Prices, judge_prices: Mapping[str, Prices] | None = None
    ) -> None:
        (folder / artifacts.FOLDER).mkdir(exist_ok=True)
        self._journal = Journal(folder / FILE)
        self._lock = threading.Lock()
        super().__init__(folder, prices, judge_prices)
        self._syncer = Syncer()

    def load(self, slot: Slot) -> Response:
        offset = int.from_bytes(self._entries[slot.repeat][slot.item.id][:_OFFSET_BYTES])
        record = self._journal.read(offset)
        return _response(record, self._image(record))

    def is_damaged(self, slot: Slot) -> bool:
        image = self.load(slot).image
        return isinstance(image, Path) and not artifacts.is_intact(image)

    def withdraw(self, slot: Slot) -> None:
        self._append(slot, {"outcome": PENDING})

    def unsettle(self, slot: Slot) -> None:
        self._unsettled.add(slot.key)

    def keep_receipt(self, slot: Slot, receipt: Mapping[str, Any]) -> None:
        self._append(slot, {"outcome": PENDING, "receipt": dict(receipt)})

    def add(self, slot: Slot, response: Response, still_owed: bool = False) -> None:
        """`still_owed` keeps the slot's receipt: the call failed, but its result may yet come."""
        record = self._record(slot, response)
        if still_owed and (receipt := self.receipt(slot)):
            record["receipt"] = receipt
        if "image" in record and response.cost != 0:
            self._syncer.add(f"{self._folder}/{record['image']}")
        self._append(slot, record)

    def add_if_changed(self, slot: Slot, response: Response) -> None:
        record = self._record(slot, response)
        if not self.is_settled(slot) or self.load(slot) != _response(record, self._image(record)):
            self._append(slot, record)

    def reply(self, slot: Slot, asked: Asked) -> Response | None:
        offset = self._replies.get((*slot.key, asked.role))
        return None if offset is None else _response(self._journal.read(offset), None)

    def add_reply(self, slot: Slot, asked: Asked, response: Response) -> None:
        about = {"judge": asked.judge, "model": asked.model}
        self._append(slot, about | self._record(slot, response), asked.role)

    def close(self) -> None:
        self._journal.close()
        self._syncer.close()

    def _record(self, slot: Slot, response: Response) -> Record:
        record: Record = {"outcome": response.outcome.value}
        record |= {n: v for n in _PLAIN_FIELDS if _is_given(v := getattr(response, n))}
        if (image := response.image) is not None:
            content = image.read_bytes() if isinstance(image, Path) else image
            record["image"] = artifacts.store_artifact(self._folder, slot.item.id, content)
            record["image_bytes"] = len(content)
        return record

    def _append(self, slot: Slot, content: Record, role: str = MODEL_ROLE) -> None:
        key = {"item": slot.item.id, "repeat": slot.repeat, "role": role}
        record = {**key, "call": f"{_IDS.getrandbits(64):016x}", **content}
        offset = self._journal.append(record)
        self._syncer.add(str(self._journal.path))
        with self._lock:
            self._index(offset, record)
