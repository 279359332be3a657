"""The only way to reach a model. It stores every reply, retries, paces and keeps the budget."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future, as_completed
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from realitybench.core.errors import InputError, StopRun, TryAgain, in_judge_terms
from realitybench.core.run.budget import Budget
from realitybench.core.run.image_control import BLIND, CONTROL, ImageControl
from realitybench.core.run.retries import Caller, Retries
from realitybench.core.settings import CONCURRENCY, CallLimits, Prices
from realitybench.core.store.manifest import short_hash
from realitybench.core.store.responses import ResponseStore
from realitybench.core.suite import Identities
from realitybench.core.types import FunctionModel, Item, Model, Outcome, Request, Response, Slot
from realitybench.core.workers.pool import ThreadPool

log = logging.getLogger(__name__)

Job = TypeVar("Job")
Done = TypeVar("Done")
_Keep = Callable[[Response, bool], None]  # stores it; true if its result may yet come

_CUT_BY_CAP = "--max-cost is reached: what was left did not pay for a whole reply"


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
    spent_elsewhere: float = 0.0  # by a sweep's other runs, under the same cap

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
        self.budget = Budget(store, models.limits.max_cost, exempt - models.spent_elsewhere)
        # Of two names for one judge, the first counts.
        self._judges = {judge_id(m.identity): m for m in reversed([*models.judges.values()])}
        self._callers = {
            who: Caller(model, store.judge_ledger(who)) for who, model in self._judges.items()
        }
        self._tested = Caller(models.tested, store.ledger) if models.tested else None
        self._controls = {  # a judge in this process has no gateway before it
            who: ImageControl(model.identity["model"])
            for who, model in self._judges.items()
            if "base_url" in model.identity
        }
        self._preparing, self._is_prepared = threading.Lock(), False
        self._is_halted = False
        self._error: Exception | None = None

    @property
    def stopped(self) -> str | None:
        """Why the command has left calls unmade."""
        return (self._tested and self._tested.stopped) or self.budget.reached

    def prepare(self) -> None:
        """Find the keys and the prices, or load the weights, before the model is first asked."""
        assert self._tested
        self.prepare_judges()
        self._tested.model.prepare()
        _ = self._tested.tariff.listed  # loading the prices would hold up the first replies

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

        def keep(response: Response, may_yet_come: bool) -> None:
            store.add(slot, response, receipt=may_yet_come and store.receipt(slot))

        with self._halting():
            if not (done := self._call(caller, attempt, keep, store.entry(slot.key) is not None)):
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

    def _consult(
        self, identity: Mapping[str, Any], about: Slot, request: Request, anew: bool = False
    ) -> Response:
        slot, who, name = (
            about._replace(item=request.item),
            judge_id(identity),
            identity.get("model"),
        )
        role = judge_role(who, request.item)
        stored = self.store.get(slot.key, role)
        if stored and stored.outcome is not Outcome.FAILED and not anew:
            return stored
        if not (caller := self._callers.get(who)):
            return stored or Response(Outcome.FAILED, detail="no reply is stored; name the judge")
        control = self._controls.get(who) if request.item.images and about is not CONTROL else None
        if control and control.is_blind(partial(self._consult, identity, CONTROL)):
            return Response(Outcome.FAILED, detail=BLIND)

        def keep(response: Response, may_yet_come: bool) -> None:
            self.store.add(slot, response, role=role, judge=who, model=str(name))

        with self._halting():
            self.prepare_judges()
            attempt = partial(replace, request, repeat=slot.repeat, stopping=caller.stopping)
            reply = self._call(caller, attempt, keep, bool(stored))
        # Neither money nor Ctrl-C may decide that a fallback answers.
        if not reply and (self._is_halted or not caller.stopped):
            raise Halted
        return reply or Response(Outcome.FAILED, detail=caller.stopped)

    def _call(
        self, caller: Caller, attempt: Callable[[], Request], keep: _Keep, failed_before: bool
    ) -> Response | None:
        """With its retries. None if a stop or the budget came first."""
        retries, response = Retries(caller, self.models.limits.retries), None
        try:
            while response is None:
                caller.pacer.wait()
                allowance = self.budget.admit(caller.ledger, caller.tariff, request := attempt())
                if not allowance:
                    return None
                start = caller.pacer.start()
                try:
                    done = self._attempt(
                        caller, replace(request, max_tokens=allowance.max_tokens), start
                    )
                    if isinstance(done, Response):
                        keep(response := done, False)
                        if allowance.max_tokens and done.detail == _CUT_BY_CAP:
                            self.budget.reached = self.budget.reached or _CUT_BY_CAP
                            return None
                        break
                    # With a receipt, it is counted when it is collected.
                    billed = done.billed and not attempt().receipt
                    failure = Response(Outcome.FAILED, detail=str(done), billed=billed)
                    response = None if retries.allows(done) else failure
                    if response or billed:
                        keep(failure, True)
                finally:
                    self.budget.release(allowance)
                if not response:
                    retries.wait(done, start)
            caller.count(response, failed_before)
        except StopRun as stop:
            reason = str(stop) if caller is self._tested else in_judge_terms(stop)
            if caller.stop(reason) and caller is not self._tested:
                name = caller.model.identity["model"]
                log.warning(
                    "The judge %s is asked no more until the next attempt: %s", name, reason
                )
        return response

    def _attempt(self, caller: Caller, request: Request, start: float) -> Response | TryAgain:
        try:
            response = caller.model.respond(request)
        except TryAgain as error:
            return error
        caller.pacer.accepted(start)
        if request.max_tokens and response.outcome is Outcome.TRUNCATED:  # not the model's doing
            response = replace(response, outcome=Outcome.FAILED, detail=_CUT_BY_CAP, billed=True)
        listed = caller.tariff.listed if response.cost is None else None
        # Collecting an earlier attempt's result says nothing of the model's speed.
        latency = None if request.receipt else round(time.monotonic() - start, 4)
        return replace(response, latency=latency, listed_cost=listed(response) if listed else None)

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


def judge_role(who: str, question: Item) -> str:
    """What a reply is stored under, so that another question or image is asked afresh."""
    images = [hashlib.sha256(path.read_bytes()).hexdigest() for path in question.images]
    return "judge:" + short_hash({"judge": who, "prompt": question.prompt, "images": images})
