"""The one loop of a run: ask, grade, and open the next turn, until nothing is left."""

from collections import Counter, deque
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from typing import Any, NamedTuple

from realitybench.core.progress import Progress
from realitybench.core.run.episode import exchange, message_after, with_instruction
from realitybench.core.run.grading import UNSCORED, Result
from realitybench.core.store.artifacts import is_intact
from realitybench.core.store.folder import RunFolder
from realitybench.core.suite import observes
from realitybench.core.types import Grade, Observation, Outcome, Request, Response, Slot
from realitybench.core.workers.pool import Pool, ThreadPool, Workers, at_most

ASKING, GRADING, OBSERVING = "Asking", "Grading", "Observing"
MOST_OBSERVERS = 4  # threads, each of which may keep several cores busy


class _Step(NamedTuple):
    """A graded answer, and what follows it."""

    slot: Slot
    result: Result
    grade: Grade
    decides: bool = False  # whether another turn opens. If not, that is settled or must wait.
    message: str | None = None
    to_observe: Response | None = None  # the answer, if the message needs an observation
    seen: Observation | None = None


def play(
    folder: RunFolder,
    slots: Iterable[Slot],
    workers: Workers,
    progress: Progress,
    again: bool = False,
) -> None:
    """Without a model, only what is stored is graded. `again` takes in what has a grade already.

    Asking, grading and observing each have a pool, so none waits for another.
    """
    calls, store = folder.calls, folder.responses
    to_ask, to_grade, episodes = _left_to_do(folder, slots, again)
    if model := calls.models.tested:
        if to_ask or _may_go_on(folder, to_grade):
            if folder.manifest.turns > 1:
                folder.suite.prepare_turns([slot.item for slot in (*to_ask, *to_grade)])
            calls.prepare()
        progress.start(ASKING, episodes, episodes - len(to_ask))
    else:
        to_ask.clear()
    progress.start(GRADING, total := len(to_ask) + len(to_grade))
    finished: SimpleQueue[tuple[str, Slot, Future[Any]]] = SimpleQueue()
    out: Counter[str] = Counter()
    to_observe: deque[_Step] = deque()

    def start(stage: str, pool: Pool[Any, Any], slot: Slot, job: object) -> None:
        out[stage] += 1
        pool.submit(job).add_done_callback(lambda future: finished.put((stage, slot, future)))

    threads = calls.models.concurrency(of_judges=False)
    observing = max(1, min(workers, MOST_OBSERVERS)) if isinstance(workers, int) else 1
    with (
        closing(folder.graders(at_most(workers, total))) as graders,
        closing(ThreadPool(partial(_ask, folder), threads)) as askers,
        closing(ThreadPool(partial(_observe, folder), observing)) as observers,
    ):
        while True:
            while to_ask and out[ASKING] < askers.room and not calls.stopped:
                start(ASKING, askers, slot := to_ask.popleft(), slot)
            while to_grade and out[GRADING] < graders.room:
                slot = folder.as_seen(to_grade.popleft())
                start(GRADING, graders, slot, (slot, store.load(slot)))
            while to_observe and out[OBSERVING] < observers.room and not calls.stopped:
                start(OBSERVING, observers, (step := to_observe.popleft()).slot, step)
            if not out.total():
                return
            stage, slot, future = finished.get()
            out[stage] -= 1
            store.check_in_place()
            if not (done := calls.result(future)):
                continue
            if stage == ASKING:
                to_grade.append(slot)
                if not slot.turn:
                    progress.advance(ASKING, store.ledger.total)
                continue
            step = _step(folder, slot, *done) if stage == GRADING else done
            if step.to_observe and model:
                # Episodes that are under way come first, while the suite still has them in memory.
                (to_observe.appendleft if slot.turn else to_observe.append)(step)
            elif not step.to_observe and (following := _store(folder, step)) and model:
                to_ask.appendleft(following)
            else:  # without a model nothing is observed, and such an answer stays pending
                progress.advance(GRADING, store.spent_on_judges)


def _left_to_do(
    folder: RunFolder, slots: Iterable[Slot], again: bool
) -> tuple[deque[Slot], deque[Slot], int]:
    """The turns to ask, those whose stored response is to grade, and the number of episodes."""
    store, grading, can_ask = folder.responses, folder.grading, bool(folder.calls.models.tested)
    to_ask, to_grade, episodes = [], deque[Slot](), 0
    for last in map(folder.last_turn, slots):
        episodes += 1
        if (result := grading.result(last)) and result.status in (Outcome.MISSING, Outcome.FAILED):
            store.unsettle(last)  # such as when its stored image is damaged
        turns = [last._replace(turn=turn) for turn in range(last.turn + 1)]
        if can_ask and not store.is_settled(last):
            to_ask.append(turns.pop())
        to_grade += (
            s
            for s in turns
            if grading.is_due(s) or (grading.result(s) and (again or _may_go_on(folder, [s])))
        )
    # What is already paid for comes first, and what failed before comes last.
    to_ask.sort(key=lambda slot: (not store.receipt(slot), store.call(slot.key) is not None))
    return deque(to_ask), to_grade, episodes


def _may_go_on(folder: RunFolder, slots: Iterable[Slot]) -> bool:
    """Whether the grade of any of these may open another turn."""
    following = (slot._replace(turn=slot.turn + 1) for slot in slots)
    return any(
        s.turn < folder.manifest.turns and not folder.responses.has_message(s) for s in following
    )


def _ask(folder: RunFolder, slot: Slot) -> Response:
    added = folder.manifest.identity.get("variant_text", "")
    item = with_instruction(folder.as_seen(slot).item, added)
    earlier = list(folder.responses.served)
    schema = folder.suite.schema(item) if folder.manifest.identity.get("structured") else None
    exchanges, files = [*folder.responses.exchanges(slot)], folder.responses.files_before(slot)
    if lost := [i.name for _, told in exchanges for i in told.images if not is_intact(i)]:
        failure = Response(Outcome.FAILED, detail=f"the stored image {lost[0]} is damaged")
        folder.responses.add(slot, failure)
        return failure
    history = [said for pair in exchanges for said in exchange(*pair)]
    request = Request(item, slot.repeat, history=history, schema=schema, files=files)
    response = folder.calls.ask(slot, request)
    if earlier and response.served not in earlier and response.served in folder.responses.served:
        folder.calls.stop_asking(
            f"the server now answers as {response.served}, and earlier as {earlier[-1]}. A run of "
            "both is not ranked; for the new model alone, choose another --out"
        )
    return response


def _step(folder: RunFolder, slot: Slot, result: Result, grade: Grade) -> _Step:
    """What a grade once led to is stored and stands: a later grader does not change it."""
    if result.status == Outcome.MISSING and folder.responses.is_damaged(slot):
        return _Step(slot, Result(Outcome.FAILED.value, {}, "its stored image is damaged"), grade)
    if grade.unscored or not _may_go_on(folder, [slot]):
        return _Step(slot, result, grade)
    response = folder.responses.load(slot)
    message = message_after(folder.suite, slot.item, response, grade)
    shows_more = message and response.outcome is Outcome.ANSWERED and observes(folder.suite)
    return _Step(slot, result, grade, True, message, response if shows_more else None)


def _observe(folder: RunFolder, step: _Step) -> _Step:
    assert step.to_observe
    try:
        seen = folder.suite.observe(step.slot.item, step.to_observe)
    except Exception as error:  # our fault, which the next attempt tries again
        cause = f"the next turn could not be made: {type(error).__name__}: {error}"
        return _Step(step.slot, Result(UNSCORED, {}, cause), Grade(unscored=cause))
    return step._replace(to_observe=None, seen=seen)


def _store(folder: RunFolder, step: _Step) -> Slot | None:
    """Gives the turn that this step opens, if any."""
    following = step.slot._replace(turn=step.slot.turn + 1)
    if step.decides:
        # Before the grade, so that a kill between the two cannot pass for the episode's end.
        folder.responses.add_message(following, step.message, step.seen)
    folder.grading.add(step.slot, step.result, step.grade)
    return following if step.message else None
