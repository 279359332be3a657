"""Grade one page of a generated app: each check is a visit of its own, on a fresh origin."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from realitybench.core.types import Check, Grade
from realitybench.web.browser.chromium import Chromium
from realitybench.web.browser.tab import MAY_BE_OURS, TOO_SLOW, Misbehaved
from realitybench.web.generator.app import WebApp
from realitybench.web.generator.feature import Broken
from realitybench.web.generator.grading import schedules
from realitybench.web.generator.grading.plan import DEMO, AppCheck, plan_app_checks
from realitybench.web.generator.grading.scores import weigh
from realitybench.web.generator.simulation.network import Network
from realitybench.web.generator.simulation.server import ApiServer
from realitybench.web.generator.simulation.tab import SimulatedTab
from realitybench.web.generator.simulation.user import PatientUser
from realitybench.web.generator.ticket import sentences
from realitybench.web.submission import Site
from realitybench.web.tasks.check_plan import NOT_TRIED

# For one visit. Only what the page uses counts against it, since the machine may be busy.
MAX_VISIT_CPU_SECONDS, MAX_VISIT_SECONDS = 120, 1800
MOST_STEPS, MOST_REQUESTS, MOST_ERRORS, MOST_PICTURES = 60, 40, 5, 8

Play = Callable[[PatientUser], Awaitable[None]]


@dataclass
class Played:
    broken: Broken | None = None
    steps: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    picture: bytes | None = None
    is_faked: bool = False


async def grade_web_app(chromium: Chromium, app: WebApp, site: Site) -> Grade:
    async with _Grader(chromium, app, explains=True).running() as grader:
        return weigh(await grader.check_all(site, plan_app_checks(app)), grader.is_faked)


async def try_checks(
    chromium: Chromium, app: WebApp, pages: Iterable[tuple[Site, AppCheck]]
) -> list[Check]:
    """Each check on a page of its own, with no shrinking and no pictures."""
    async with _Grader(chromium, app, explains=False).running() as grader:
        return [(await grader.check_all(site, [check]))[0] for site, check in pages]


class _Grader:
    def __init__(self, chromium: Chromium, app: WebApp, explains: bool) -> None:
        self.is_faked = False
        self._chromium, self._app = chromium, app
        self._tab: SimulatedTab | None = None
        self._needs_frames = not chromium.has_still_tabs
        self._sentences = sentences(app)
        self._blocked: dict[str, str] = {}
        self._pictures_left, self._explains = MOST_PICTURES * explains, explains
        self._shrunk: set[str] = set()  # the sentences that have a short story

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        watchdog = asyncio.create_task(self._chromium.watch())
        try:
            yield self
        finally:
            watchdog.cancel()
            await self._close()

    async def check_all(self, site: Site, plan: Sequence[AppCheck]) -> list[Check]:
        self._site = site
        self._hopeless: Broken | None = None  # why the remaining checks are not tried
        found: dict[str, Played] = {}
        for check in plan:
            found[check.id] = await self._check(check, found)
        return [self._result(check, found[check.id]) for check in plan]

    async def _check(self, check: AppCheck, found: dict[str, Played]) -> Played:
        if self._hopeless:
            return Played(Broken(check.sentence, f"{NOT_TRIED}: {self._hopeless.seen}"))
        if check.scenario:
            is_first = not found
            scenario = partial(_play_scenario, check)
            played = await self._play(check.id, scenario, is_first and self._explains)
            if is_first and check.category == DEMO:  # without a list, nothing else can work
                self._hopeless = played.broken
            self.is_faked |= played.is_faked and check.category == DEMO
        else:
            played = await self._play_schedule(check)
        self._pictures_left -= bool(played.picture)
        return played

    async def _play_schedule(self, check: AppCheck) -> Played:
        begun: list[schedules.ScheduleStep] = []

        async def run(steps: list[schedules.ScheduleStep]) -> Played:
            async def play(user: PatientUser) -> None:
                begun.clear()
                await schedules.play(steps, user, begun)

            return await self._play(check.id, play)

        first = await run(schedules.compose(self._app, int(check.id.partition(".")[2])))
        if not (broken := first.broken) or not self._explains or broken.sentence in self._shrunk:
            return first
        self._shrunk.add(broken.sentence)

        async def replay(steps: list[schedules.ScheduleStep]) -> Played | None:
            again = Played() if self._hopeless else await run(steps)
            return again if again.broken and again.broken.sentence == broken.sentence else None

        return await schedules.shrink(list(begun), first, replay)

    async def _play(self, seed: str, play: Play, pictures: bool = False) -> Played:
        """Frames are dear, so they begin with the first failure. None counts without them."""
        if not (pictures or self._needs_frames):
            if not (played := await self._visit(seed, play, False, is_still=True)).broken:
                return played
            self._needs_frames = True
        # A suspended machine looks like a frozen page, which is blamed only the second time.
        pauses = self._chromium.pauses
        played = await self._visit(seed, play, pictures)
        if played.broken and (played.broken.seen in _STALLS or pauses != self._chromium.pauses):
            await self._close()
            played = await self._visit(seed, play, pictures)
            if played.broken and played.broken.seen in _STALLS:
                self._hopeless = played.broken
        return played

    async def _visit(self, seed: str, play: Play, pictures: bool, is_still: bool = False) -> Played:
        server = ApiServer(self._app, f"{self._site.seed} {seed}")
        network, tab, played = Network(server, self._site), await self._open_tab(is_still), Played()
        origin = self._chromium.server.add_origin(network.serve)
        user = PatientUser(network, tab, origin)
        try:
            await asyncio.wait_for(self._metered(play, user), MAX_VISIT_SECONDS)
        except Broken as broken:
            played.broken = broken
        except Misbehaved as error:
            played.broken = Broken("stuck", _sentence(str(error)))
        except TimeoutError:
            raise RuntimeError("this machine is too busy") from None  # which leaves it unscored
        finally:
            self._chromium.server.remove_origin(origin)
        self._blocked |= tab.blocked
        if self._pictures_left > 0 and not is_still and (played.broken or pictures):
            with suppress(Misbehaved):
                played.picture = await user.tab.tab.picture()
        if played.broken and not is_still:
            played.steps = _shortened(_told_once(server.story), MOST_STEPS)
            played.requests = _shortened([str(call) for call in server.calls], MOST_REQUESTS)
            played.errors = list(dict.fromkeys(error[:300] for error in tab.errors))[:MOST_ERRORS]
            claims = any(self._app.names.saved in i.messages for i in user.ledger.of_user())
            played.is_faked = claims and not await _sends_a_write(user)
        if tab.is_spent:
            await self._close()
        return played

    async def _metered(self, play: Play, user: PatientUser) -> None:
        task, before = asyncio.ensure_future(play(user)), self._chromium.page_cpu_seconds
        try:
            while not (await asyncio.wait([task], timeout=0.5))[0]:
                if self._chromium.page_cpu_seconds - before > MAX_VISIT_CPU_SECONDS:
                    user.tab.tab.fail(TOO_SLOW)
            task.result()
        finally:
            task.cancel()

    async def _open_tab(self, is_still: bool) -> SimulatedTab:
        if self._tab and self._tab.is_still != is_still:
            await self._close()
        if not self._tab:
            features = self._app.features
            storage = {key: value for f in features for key, value in f.storage().items()}
            zone = next(filter(None, (feature.time_zone() for feature in features)), "UTC")
            self._tab = await SimulatedTab(self._chromium, storage, is_still).start(zone)
        return self._tab

    async def _close(self) -> None:
        if tab := self._tab:
            self._tab = None
            await tab.close()

    def _result(self, check: AppCheck, played: Played) -> Check:
        broken, blocked = played.broken, sorted(self._blocked.items())
        evidence = {
            "category": check.category,
            "sentence": self._sentences[broken.sentence if broken else check.sentence],
            "steps": played.steps,
            "requests": played.requests,
            "script_errors": played.errors,
            "blocked": [url for url, _ in blocked],
            "blocked_code": [url for url, kind in blocked if kind in ("script", "stylesheet")],
            **({"harm": broken.harm} if broken and broken.harm else {}),
        }
        observed = broken.seen if broken else "it does"
        return Check(check.id, not broken, check.name, observed, evidence, played.picture)


async def _play_scenario(check: AppCheck, user: PatientUser) -> None:
    assert check.scenario
    kind, scenario = check.scenario
    user.uses_mouse = scenario.is_demo
    if scenario.opens:
        await user.open()
    await scenario.play(user.server.feature(kind), user)


async def _sends_a_write(user: PatientUser) -> bool:
    """A page that speaks too soon is wrong, but only one that never asks the server is a fake."""
    with suppress(Broken, Misbehaved):
        await user.wait(5000)
    return any(call.method != "GET" for call in user.server.calls)


def _sentence(cause: str) -> str:
    return f"{cause[0].upper()}{cause[1:]}."


_STALLS = tuple(map(_sentence, MAY_BE_OURS))


def _told_once(story: list[str]) -> list[str]:
    return [
        line for place, line in enumerate(story) if line not in story[max(0, place - 1) : place]
    ]


def _shortened(lines: list[str], most: int) -> list[str]:
    if len(lines) <= most:
        return lines
    return [*lines[: most // 2], f"({len(lines) - most} more.)", *lines[-most // 2 :]]
