"""responses.jsonl: every call that was made, and every message of a later turn.

Of several records for one slot and role, the last wins.
"""

import os
import random
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from realitybench.core.errors import InputError
from realitybench.core.io.files import make_writable
from realitybench.core.run.costs import Ledger
from realitybench.core.settings import Prices
from realitybench.core.store import artifacts
from realitybench.core.store.journal import Journal, Record, read_journal, read_record
from realitybench.core.store.schemas import PENDING, ResponseLine
from realitybench.core.store.syncing import Syncer
from realitybench.core.types import Key, Message, Observation, Outcome, Response, Slot

FILE = "responses.jsonl"
MODEL_ROLE = "model"  # the model under test, as opposed to a judge
USER_ROLE = "user"  # the message that opens a later turn. One without text ends the episode.

_OFFSET_BYTES = 6
_IDS = random.Random()  # our own, which a user's seed does not reach
_STORED_APART = ("outcome", "image", "site", "files")
_PLAIN_FIELDS = [f.name for f in fields(Response) if f.name not in _STORED_APART]


class FolderMoved(InputError):
    pass


def key_of(record: Record) -> Key:
    return record["item"], record["repeat"], record.get("turn", 0)


def fields_of(slot: Slot) -> Record:
    """What `key_of` reads."""
    return {"item": slot.item.id, "repeat": slot.repeat} | (
        {"turn": slot.turn} if slot.turn else {}
    )


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value != {}


def _response(record: Record, image: Path | None) -> Response:
    given = {name: record[name] for name in _PLAIN_FIELDS if name in record}
    return Response(Outcome(record["outcome"]), image=image, **given)


class Responses:
    """The file's one reader. Memory holds only an index of it."""

    def __init__(
        self, folder: Path, prices: Prices | None = None, judge_prices: Mapping[str, Prices] = {}
    ) -> None:
        self.ledger = Ledger(prices or Prices())  # the model's own
        self.judges: dict[str, str] = {}  # the name of each that has been called, by its id
        self.adjustments: set[str] = set()
        self.served: Counter[str] = Counter()  # the model's replies, by the name that they give
        self.without_served = 0
        self.holds_paid_calls = False
        # When the model's first and last answers were stored. An earlier version's have no time.
        self.first_at: int | None = None
        self.last_at: int | None = None
        self.answers = 0  # however many of them still stand
        self._folder, self._judge_prices = folder, judge_prices
        self._judge_ledgers: dict[str, Ledger] = {}
        # The model's, by repeat and turn and then by item. Offset and call are packed into one.
        self._entries: defaultdict[tuple[int, int], dict[str, bytes]] = defaultdict(dict)
        self._others: dict[tuple[Key, str], int] = {}  # offsets, by key and role
        self._is_opened: dict[Key, bool] = {}  # for each later turn that has been decided on
        self._unsettled: set[Key] = set()  # stored, but to be asked again
        self._receipts: dict[Key, Mapping[str, Any]] = {}
        for offset, record in self._records():
            image = self._image(record)
            lost = image is not None and not artifacts.is_whole(image, record.get("image_bytes", 0))
            self._index(offset, record, lost or ("site" in record and not self._files(record)))

    def entry(self, key: Key) -> bytes | None:
        """Stands for the slot's response, and changes when another takes its place."""
        return self._entries[key[1:]].get(key[0])

    def call(self, key: Key) -> str | None:
        """The record's own id, which its grade refers to."""
        entry = self.entry(key)
        return entry[_OFFSET_BYTES:].decode() if entry else None

    def record(self, key: Key, role: str = MODEL_ROLE) -> Record | None:
        offset = self._others.get((key, role))
        if role == MODEL_ROLE and (entry := self.entry(key)):
            offset = int.from_bytes(entry[:_OFFSET_BYTES])
        return None if offset is None else self._read(offset)

    def get(self, key: Key, role: str = MODEL_ROLE) -> Response | None:
        record = self.record(key, role)
        if not (record and "site" in record):
            return _response(record, self._image(record)) if record else None
        if not (files := self._files(record)):
            return Response(Outcome.FAILED, detail="its stored site is damaged")
        site = files if record["site"] == record["files"] else files / artifacts.BUILT
        return replace(_response(record, None), site=site)

    def files_before(self, slot: Slot) -> Path | None:
        """What a program last left in the slot's episode."""
        records = (self.record(slot._replace(turn=t).key) for t in reversed(range(slot.turn)))
        return next(filter(None, map(self._files, filter(None, records))), None)

    def load(self, slot: Slot) -> Response:
        """For a slot that has a response."""
        response = self.get(slot.key)
        assert response
        return response

    def is_settled(self, slot: Slot) -> bool:
        return self.entry(slot.key) is not None and slot.key not in self._unsettled

    def truncated(self) -> list[Key]:
        """The episodes whose last answer was cut off."""
        keys = {key_of(r) for _, r in self._records() if r["outcome"] == Outcome.TRUNCATED}
        standing = (
            (key, self.get(key)) for key in sorted(keys) if key[2] == self.last_turn(*key[:2])
        )
        return [
            key for key, response in standing if response and response.outcome is Outcome.TRUNCATED
        ]

    def is_damaged(self, slot: Slot) -> bool:
        image = self.load(slot).image
        return isinstance(image, Path) and not artifacts.is_intact(image)

    def last_turn(self, item: str, repeat: int) -> int:
        """The latest that has been opened, whether or not it has its response yet."""
        turn = 0
        while self._is_opened.get((item, repeat, turn + 1)):
            turn += 1
        return turn

    def has_message(self, slot: Slot) -> bool:
        """Whether it is settled what opens this turn, or that the episode ended before it."""
        return slot.key in self._is_opened

    def exchanges(self, slot: Slot) -> Iterator[tuple[Response, Message]]:
        """Each earlier answer of the slot's episode, with the message that followed it."""
        for turn in range(slot.turn):
            answer = self.get(slot._replace(turn=turn).key) or Response(Outcome.MISSING)
            told = self.record(slot._replace(turn=turn + 1).key, USER_ROLE) or {}
            images = (artifacts.find_artifact(self._folder, n) for n in told.get("images", ()))
            yield answer, Message("user", told["text"], tuple(images))

    def facts(self, slot: Slot) -> Mapping[str, Any] | None:
        """Those of the last observation that the model had when it gave this answer."""
        turns = (slot._replace(turn=turn) for turn in range(slot.turn, 0, -1))
        messages = filter(None, (self.record(one.key, USER_ROLE) for one in turns))
        return next((message["facts"] for message in messages if "facts" in message), None)

    def paid_calls(self) -> set[str]:
        unpaid = (Outcome.FAILED, USER_ROLE)
        records = (record for _, record in self._records())
        return {
            r["call"] for r in records if r["outcome"] not in unpaid and r["role"] not in unpaid
        }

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
        return sum(ledger.total or 0.0 for ledger in list(self._judge_ledgers.values()))

    @property
    def spent(self) -> float:
        return (self.ledger.total or 0.0) + self.spent_on_judges

    def _read(self, offset: int) -> Record:
        return read_record(self._folder / FILE, offset, ResponseLine)

    def _records(self) -> Iterator[tuple[int, Record]]:
        return read_journal(self._folder / FILE, ResponseLine)

    def _index(self, offset: int, record: Record, lost: bool = False) -> None:
        key, role = key_of(record), record["role"]
        response = None if record["outcome"] == PENDING else _response(record, None)
        if not response or response.outcome is not Outcome.FAILED:
            self.holds_paid_calls = True
        if role == MODEL_ROLE:
            self._index_answer(key, offset, record, response, lost)
        elif role == USER_ROLE:
            self._others[key, role], self._is_opened[key] = offset, bool(record.get("text"))
        elif response and (judge := str(record.get("judge", ""))):
            self.judges[judge] = str(record.get("model", judge))
            self.judge_ledger(judge).add(response)
            self._others[key, role] = offset

    def _index_answer(
        self, key: Key, offset: int, record: Record, response: Response | None, lost: bool
    ) -> None:
        self._receipts.pop(key, None)
        self._unsettled.discard(key)
        if receipt := record.get("receipt"):
            self._receipts[key] = receipt
        if not response:
            self._entries[key[1:]].pop(key[0], None)
            return
        self._entries[key[1:]][key[0]] = offset.to_bytes(_OFFSET_BYTES) + record["call"].encode()
        self.ledger.add(response)
        self.adjustments.update(response.adjustments)
        if response.outcome is not Outcome.FAILED:
            self.last_at = record.get("at")
            self.first_at = self.first_at if self.answers else self.last_at
            self.answers += 1
        if response.outcome is Outcome.FAILED or lost:
            self._unsettled.add(key)
        elif response.served:
            self.served[response.served] += 1
        elif response.outcome is Outcome.ANSWERED:
            self.without_served += 1

    def _files(self, record: Record) -> Path | None:
        folder = (
            artifacts.find_artifact(self._folder, name) if (name := record.get("files")) else None
        )
        return (
            folder
            if folder and artifacts.holds_all(folder, record.get("files_bytes", -1))
            else None
        )

    def _image(self, record: Record) -> Path | None:
        name = record.get("image")
        return artifacts.find_artifact(self._folder, name) if name else None


class ResponseStore(Responses):
    """The index, with the file open for writing. Safe across threads."""

    def __init__(
        self, folder: Path, prices: Prices | None = None, judge_prices: Mapping[str, Prices] = {}
    ) -> None:
        make_writable(images := folder / artifacts.FOLDER)
        self._journal = Journal(folder / FILE)
        self._lock = threading.Lock()
        super().__init__(folder, prices, judge_prices)
        self._syncer = Syncer()
        self._images = os.open(images, os.O_RDONLY) if os.open in os.supports_dir_fd else None

    def check_in_place(self) -> None:
        """Anything written or read by its path would now be another folder's."""
        if not self._journal.is_in_place():
            raise FolderMoved(
                f"{self._folder} was moved or replaced while it was in use. Its replies are kept "
                "in it; give its new place as --out to go on"
            )

    def withdraw(self, slot: Slot) -> None:
        self._append(slot, {"outcome": PENDING})

    def unsettle(self, slot: Slot) -> None:
        self._unsettled.add(slot.key)

    def keep_receipt(self, slot: Slot, receipt: Mapping[str, Any]) -> None:
        self._append(slot, {"outcome": PENDING, "receipt": dict(receipt)})

    def add(self, slot: Slot, response: Response, **more: object) -> None:
        record = self._record(slot, response) | {n: v for n, v in more.items() if v}
        if "image" in record and response.cost != 0:
            self._syncer.add(f"{self._folder}/{record['image']}")
        for name in response.files:
            self._syncer.add(f"{self._folder}/{record['files']}/{name}")
        self._append(slot, record)

    def add_message(self, slot: Slot, text: str | None, seen: Observation | None = None) -> None:
        images, facts = seen or ((), None)
        names = [
            artifacts.store_artifact(self._folder, slot.item.id, i, self._images) for i in images
        ]
        for name in names:
            self._syncer.add(f"{self._folder}/{name}")
        message = Response(Outcome.ANSWERED if text else Outcome.EMPTY, text)
        self.add(slot, message, role=USER_ROLE, images=names, facts=facts)

    def add_if_changed(self, slot: Slot, response: Response) -> None:
        record = self._record(slot, response)
        if not self.is_settled(slot) or self.load(slot) != _response(record, self._image(record)):
            self._append(slot, record)

    def close(self) -> None:
        self._journal.close()
        self._syncer.close()
        if (images := self._images) is not None:
            self._images = None
            os.close(images)

    def _read(self, offset: int) -> Record:
        return self._journal.read(offset, ResponseLine)

    def _record(self, slot: Slot, response: Response) -> Record:
        record: Record = {"outcome": response.outcome.value}
        record |= {n: v for n in _PLAIN_FIELDS if _is_given(v := getattr(response, n))}
        if (image := response.image) is not None:
            content = image.read_bytes() if isinstance(image, Path) else image
            record["image"] = artifacts.store_artifact(
                self._folder, slot.item.id, content, self._images
            )
            record["image_bytes"] = len(content)
        if files := response.files:
            record["files"] = artifacts.store_files(self._folder, slot.item.id, files, self._images)
            record["files_bytes"] = sum(map(len, files.values()))
            if response.site:
                record["site"] = Path(record["files"], response.site).as_posix()
        return record

    def _append(self, slot: Slot, content: Record) -> None:
        call = f"{_IDS.getrandbits(64):016x}"
        record = {**fields_of(slot), "role": MODEL_ROLE, "call": call, **content}
        record["at"] = int(time.time())
        offset = self._journal.append(record)
        self._syncer.add(str(self._journal.path))
        with self._lock:
            self._index(offset, record)
