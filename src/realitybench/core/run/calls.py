"""The only way to reach a model. It stores every reply, retries, paces and keeps the budget."""

import hashlib
import logging
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future, as_completed
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from realitybench.core.errors import InputError, StopRun, in_judge_terms
from realitybench.core.run.budget import Budget
from realitybench.core.run.costs import Ledger
from realitybench.core.run.retries import Caller
from realitybench.core.settings import CONCURRENCY, CallLimits, Prices
from realitybench.core.store.manifest import short_hash
from realitybench.core.store.responses import ResponseStore
from realitybench.core.suite import Identities
from realitybench.core.types import FunctionModel, Model, Outcome, Request, Response, Slot
from realitybench.core.workers.pool import ThreadPool

log = logging.getLogger(__name__)

Job = TypeVar("Job")
Done = TypeVar("Done")


class Halted(BaseException):
    """The command is ending, and leaves this job for next time. No grader takes it for a fault."""


@dataclass(frozen=True)
class Models:
    """Those that the user has named, built and not yet prepared, and the terms of their calls."""

    tested: Model | None = None
    prices: Prices = field(default_factory=Prices)
    judges: Mapping[str, Model] = field(default_factory=dict)  # by the suite's names for them
    judge_prices: Mapping[str, Prices] = field(default_factory=dict)  # by `judge_id`
    limits: CallLimits = field(default_factory=CallLimits)

    @property
    def identities(self) -> Identities:
        return {name: model.identity for name, model in self.judges.items()}

    def concurrency(self, of_judges: bool) -> int:
        """What runs in this process may not be safe across threads, and gains little from them."""
        models = self.judges.values() if of_judges else filter(None, [self.tested])
        remote = [m.concurrency or CONCURRENCY for m in models if "base_url" in m.identity]
        return self.limits.concurrency or max(remote, default=1)


class Calls:
    """All that one command asks, into one folder's store. Safe across threads."""

    def __init__(self, store: ResponseStore, models: Models, exempt: float = 0.0) -> None:
        self.store, self.models = store, models
        self.budget = Budget(store, models.limits.max_cost, exempt)
        retries = models.limits.retries
        # Of two names for one judge, the first counts.
        self._judges = {judge_id(m.identity): m for m in reversed([*models.judges.values()])}
        self._callers = {who: Caller(model, retries) for who, model in self._judges.items()}
        self._tested = Caller(models.tested, retries) if models.tested else None
        self._preparing, self._is_prepared = threading.Lock(), False
        self._is_halted = False
        self._error: Exception | None = None

    @property
    def stopped(self) -> str | None:
        """Why the command has left calls unmade."""
        return (self._tested and self._tested.stopped) or self.budget.reached

    def prepare_judges(self) -> None:
        """All at once, so that a fallback's missing key shows before any judge is paid."""
        with self._preparing:
            for model in () if self._is_prepared else self._judges.values():
                try:
                    model.prepare()
                except InputError as error:
                    name = model.identity["model"]
                    raise InputError(f"the judge {name}: {in_judge_terms(error)}") from None
            self._is_prepared = True

    def ask(self, slot: Slot, request: Request) -> Response:
        """Ask the model under test, and store its response. Raises Halted if it is not asked."""
        caller, store = self._tested, self.store
        assert caller

        def attempt() -> Request:
            keep, receipt = partial(store.keep_receipt, slot), store.receipt(slot)
            return replace(request, receipt=receipt, keep_receipt=keep, stopping=caller.stopping)

        def keep(response: Response, may_yet_come: bool) -> bool:
            failed_before = store.entry(slot.key) is not None
            store.add(slot, response, receipt=may_yet_come and store.receipt(slot))
            return failed_before

        with self._halting():
            if not (done := self._call(caller, store.ledger, attempt, keep, store.receipt(slot))):
                raise Halted
        return done

    def stop_asking(self, reason: str) -> None:
        if self._tested:
            self._tested.stop(reason)

    def judge(self, identity: Mapping[str, Any], slot: Slot) -> Model:
        """A judge that the user has not named only recalls: no address in a folder is called."""
        return FunctionModel(identity, partial(self._consult, identity, slot))

    def each(
        self, function: Callable[[Job], Done], jobs: Collection[Job]
    ) -> Iterator[tuple[Job, Done]]:
        """For jobs that make calls: each with its result, as they finish, less the halted."""
        threads = self.models.concurrency(of_judges=not self.models.tested)
        with closing(ThreadPool(function, threads)) as pool:
            futures = {pool.submit(job): job for job in jobs}
            for future in as_completed(futures):
                if (done := self.result(future)) is not None:
                    yield futures[future], done

    def result(self, future: Future[Done]) -> Done | None:
        """None for a job that was halted. If an error did that, it is raised."""
        try:
            return future.result()
        except Halted:
            if self._error:
                raise self._error from None
            return None

    def close(self) -> None:
        """Start no more calls, and wait for those in flight."""
        self._halt()
        self.budget.wind_down()

    def _consult(self, identity: Mapping[str, Any], about: Slot, request: Request) -> Response:
        slot, who, name = (
            about._replace(item=request.item),
            judge_id(identity),
            identity.get("model"),
        )
        images = [hashlib.sha256(path.read_bytes()).hexdigest() for path in request.item.images]
        role = "judge:" + short_hash(
            {"judge": who, "prompt": request.item.prompt, "images": images}
        )
        stored = self.store.get(slot.key, role)
        if stored and stored.outcome is not Outcome.FAILED:
            return stored
        if not (caller := self._callers.get(who)):
            return stored or Response(Outcome.FAILED, detail="no reply is stored; name the judge")

        def keep(response: Response, may_yet_come: bool) -> bool:
            self.store.add(slot, response, role=role, judge=who, model=str(name))
            return bool(stored)

        with self._halting():
            self.prepare_judges()
            attempt = partial(Request, slot.item, slot.repeat, stopping=caller.stopping)
            reply = self._call(caller, self.store.judge_ledger(who), attempt, keep, judge=str(name))
        # Neither money nor Ctrl-C may decide that a fallback answers.
        if not reply and (self._is_halted or not caller.stopped):
            raise Halted
        return reply or Response(Outcome.FAILED, detail=caller.stopped)

    def _call(
        self,
        caller: Caller,
        ledger: Ledger,
        attempt: Callable[[], Request],
        keep: Callable[[Response, bool], bool],  # stores it, and says whether it had failed before
        receipt: object = None,
        judge: str = "",
    ) -> Response | None:
        if not self.budget.admit(ledger, caller.stopping, is_paid_for=bool(receipt)):
            return None
        done = None
        try:
            if done := caller.call(attempt):
                caller.count(done[0], keep(*done))
        except StopRun as stop:
            reason = in_judge_terms(stop) if judge else str(stop)
            if caller.stop(reason) and judge:
                log.warning(
                    "The judge %s is asked no more until the next attempt: %s", judge, reason
                )
        finally:
            self.budget.release(ledger)
        return done[0] if done else None

    @contextmanager
    def _halting(self) -> Iterator[None]:
        """After an error such as a full disk, asking on would lose money."""
        try:
            yield
        except Exception as error:
            self._error = self._error or error
            self._halt()
            raise Halted from error

    def _halt(self) -> None:
        self._is_halted = True
        for caller in filter(None, [self._tested, *self._callers.values()]):
            caller.stop("interrupted")


def judge_id(identity: Mapping[str, Any]) -> str:
    """A sealed identity carries the id that it had with its credentials."""
    return str(identity.get("id") or short_hash(identity))
