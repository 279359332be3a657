"""The one loop of a run: ask, grade, and open the next turn, until nothing is left."""

from collections import Counter, deque
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from typing import Any

from realitybench.core.progress import Progress
from realitybench.core.run.episode import Episode, exchange, with_instruction
from realitybench.core.run.grading import Result
from realitybench.core.store.folder import RunFolder
from realitybench.core.types import Grade, Message, Outcome, Request, Response, Slot
from realitybench.core.workers.pool import Pool, ThreadPool, Workers, at_most

ASKING, GRADING = "Asking", "Grading"


def play(
    folder: RunFolder,
    slots: Iterable[Slot],
    workers: Workers,
    progress: Progress,
    again: bool = False,
) -> None:
    """Without a model, only what is stored is graded. `again` takes in what has a grade already.

    Asking and grading each have a pool, so neither waits for the other.
    """
    calls, store = folder.calls, folder.responses
    to_ask, to_grade, episodes = _left_to_do(folder, slots, again)
    if model := calls.models.tested:
        if to_ask or _may_go_on(folder, to_grade):
            calls.prepare()
        progress.start(ASKING, episodes, episodes - len(to_ask))
    else:
        to_ask.clear()
    progress.start(GRADING, total := len(to_ask) + len(to_grade))
    finished: SimpleQueue[tuple[str, Slot, Future[Any]]] = SimpleQueue()
    out: Counter[str] = Counter()

    def start(stage: str, pool: Pool[Any, Any], slot: Slot, job: object) -> None:
        out[stage] += 1
        pool.submit(job).add_done_callback(lambda future: finished.put((stage, slot, future)))

    threads = calls.models.concurrency(of_judges=False)
    with (
        closing(folder.graders(at_most(workers, total))) as graders,
        closing(ThreadPool(partial(_ask, folder), threads)) as askers,
    ):
        while True:
            while to_ask and out[ASKING] < askers.room and not calls.stopped:
                start(ASKING, askers, slot := to_ask.popleft(), slot)
            while to_grade and out[GRADING] < graders.room:
                start(GRADING, graders, slot := to_grade.popleft(), (slot, store.load(slot)))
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
            elif (following := _add_grade(folder, slot, *done)) and model:
                to_ask.appendleft(following)
            else:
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
    item = with_instruction(slot.item, folder.manifest.identity.get("variant_text", ""))
    earlier = list(folder.responses.served)
    schema = folder.suite.schema(item) if folder.manifest.identity.get("structured") else None
    history, files = _history(folder, slot), folder.responses.files_before(slot)
    request = Request(item, slot.repeat, history=history, schema=schema, files=files)
    response = folder.calls.ask(slot, request)
    if earlier and response.served not in earlier and response.served in folder.responses.served:
        folder.calls.stop_asking(
            f"the server now answers as {response.served}, and earlier as {earlier[-1]}. A run of "
            "both is not ranked; for the new model alone, choose another --out"
        )
    return response


def _add_grade(folder: RunFolder, slot: Slot, result: Result, grade: Grade) -> Slot | None:
    """Gives the turn that this grade opens, if any.

    What a grade once led to is stored, and stands: another grader neither ends nor reopens it.
    """
    store, following, message = folder.responses, slot._replace(turn=slot.turn + 1), None
    if result.status == Outcome.MISSING and store.is_damaged(slot):
        result = Result(Outcome.FAILED.value, {}, "its stored image is damaged")
    elif _may_go_on(folder, [slot]) and not grade.unscored:
        episode = Episode(folder.suite, slot.item, folder.manifest.turns)
        episode.history = _history(folder, slot)
        # Before the grade, so that a kill between the two cannot pass for the episode's end.
        store.add_message(following, message := episode.step(store.load(slot), grade))
    folder.grading.add(slot, result, grade)
    return following if message else None


def _history(folder: RunFolder, slot: Slot) -> list[Message]:
    return [said for pair in folder.responses.exchanges(slot) for said in exchange(*pair)]
