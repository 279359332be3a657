"""Hand a suite its judges, as models whose every reply is stored and never bought twice."""

import hashlib
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from realitybench.core.errors import InputError, StopRun
from realitybench.core.judges import in_judge_terms
from realitybench.core.run.asking import Caller, Pace
from realitybench.core.run.budget import Budget
from realitybench.core.run.costs import Prices
from realitybench.core.run.manifest import short_hash
from realitybench.core.run.responses import Asked, ResponseStore
from realitybench.core.suite import Identities
from realitybench.core.types import FunctionModel, Model, Outcome, Request, Response, Slot

log = logging.getLogger(__name__)

Job = TypeVar("Job")
Done = TypeVar("Done")


class Halted(BaseException):
    """The run is ending, which is no reason to ask a fallback. The job is left for next time."""


@dataclass
class Judges:
    """Those that the user has named, built and not yet prepared."""

    models: Mapping[str, Model] = field(default_factory=dict)
    prices: Mapping[str, Prices] = field(default_factory=dict)  # by the hash of an identity
    concurrency: int = Pace.concurrency

    def __post_init__(self) -> None:
        self._lock, self._is_prepared = threading.Lock(), False

    @property
    def identities(self) -> Identities:
        return {name: model.identity for name, model in self.models.items()}

    @property
    def distinct(self) -> Mapping[str, Model]:
        """By the hash of an identity. Of two names for one judge, the first counts."""
        return {short_hash(model.identity): model for model in reversed([*self.models.values()])}

    def prepare(self) -> None:
        """All at once, so that a fallback's missing key shows before any judge is paid."""
        with self._lock:
            for model in () if self._is_prepared else self.distinct.values():
                try:
                    model.prepare()
                except InputError as error:
                    name = model.identity["model"]
                    raise InputError(f"the judge {name}: {in_judge_terms(error)}") from None
            self._is_prepared = True


class Panel:
    """The judges at work in one folder."""

    def __init__(
        self, store: ResponseStore, judges: Judges, pace: Pace, exempt: float = 0.0
    ) -> None:
        self.budget = Budget(store, pace.max_cost, exempt)
        self._store, self._judges = store, judges
        self.stopped: str | None = None  # why the cost cap has left jobs undone
        self._is_halted = False
        self._callers = {
            who: Caller(model, store.judge_ledger(who), self.budget, pace.retries)
            for who, model in judges.distinct.items()
        }

    def seat(self, identity: Mapping[str, Any], slot: Slot) -> Model:
        """A judge that the user has not named only recalls: no address in a folder is called."""
        return FunctionModel(identity, partial(self._consult, identity, slot.repeat))

    def work_through(
        self, function: Callable[[Job], Done], jobs: Iterable[Job | None]
    ) -> Iterator[tuple[Job, Done]]:
        """Each job with its result, as they finish. A slow source yields None now and then."""
        waiting: SimpleQueue[Job | None] = SimpleQueue()
        finished: SimpleQueue[tuple[Job, Done] | BaseException] = SimpleQueue()
        threads = out = 0

        def work() -> None:
            while (job := waiting.get()) is not None:
                try:
                    if self._is_halted:
                        raise Halted
                    finished.put((job, function(job)))
                except Halted as halted:
                    finished.put(halted)
                except BaseException as error:  # such as a full disk, where going on loses money
                    self._halt(str(error))
                    finished.put(error)

        def collect(seconds: float) -> Iterator[tuple[Job, Done]]:
            nonlocal out
            while out:
                try:
                    result = finished.get(timeout=seconds)
                except Empty:
                    return
                out -= 1
                if not isinstance(result, BaseException):
                    yield result
                elif not isinstance(result, Halted):
                    raise result

        try:
            for job in jobs:
                if job is not None:
                    waiting.put(job)
                    out += 1
                    if threads < min(out, self._judges.concurrency):
                        # Daemons, so that a second Ctrl-C does not wait for a server.
                        threading.Thread(target=work, daemon=True).start()
                        threads += 1
                yield from collect(0)
            while out:
                yield from collect(0.1)
        finally:
            for _ in range(threads):
                waiting.put(None)

    def close(self) -> None:
        """Start no more calls, and wait for all that are in flight on this budget."""
        self._halt("interrupted")
        with self.budget.changed:
            self.budget.wind_down()

    def _halt(self, reason: str) -> None:
        self._is_halted = True
        for caller in self._callers.values():
            caller.stop(reason)

    def _consult(self, identity: Mapping[str, Any], repeat: int, request: Request) -> Response:
        slot, who = Slot(request.item, repeat), judge_id(identity)
        asked = Asked(who, str(identity.get("model")), _digest(who, request))
        stored = self._store.reply(slot, asked)
        if stored and stored.outcome is not Outcome.FAILED:
            return stored
        if not (caller := self._callers.get(who)):
            return stored or Response(Outcome.FAILED, detail="no reply is stored; name the judge")
        if not caller.stopped:
            self._judges.prepare()
        if caller.admit():
            try:
                if answer := caller.call(slot):
                    self._store.add_reply(slot, asked, answer.response)
                    if trouble := caller.tally(answer.response, failed_before=bool(stored)):
                        _dismiss(caller, asked.model, trouble)
                    return answer.response
            except StopRun as stop:
                _dismiss(caller, asked.model, in_judge_terms(stop))
            finally:
                caller.release()
        if caller.is_over_budget:  # money must not decide which judge answers
            self.stopped = caller.stopped
        if self._is_halted or caller.is_over_budget:
            raise Halted
        return Response(Outcome.FAILED, detail=caller.stopped)


def judge_id(identity: Mapping[str, Any]) -> str:
    """A sealed identity carries the id that it had with its credentials."""
    return str(identity.get("id") or short_hash(identity))


def _dismiss(caller: Caller, name: str, reason: str) -> None:
    if caller.stop(reason):
        log.warning("The judge %s is asked no more until the next attempt: %s", name, reason)


def _digest(who: str, request: Request) -> str:
    images = [hashlib.sha256(path.read_bytes()).hexdigest() for path in request.item.images]
    return short_hash({"judge": who, "prompt": request.item.prompt, "images": images})
