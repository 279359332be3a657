"""Money, times in another zone, ids past 2^53, and Enter while an input method composes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from realitybench.web.generator.feature import AppFeature, Broken, require, scenario
from realitybench.web.generator.fields import Field
from realitybench.web.generator.simulation.screen import NEW
from realitybench.web.generator.simulation.server import START

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.user import PatientUser

HOUR = timedelta(hours=1)
BIG_ID = 9_007_199_254_740_993_001


class Zone(NamedTuple):
    """Its rules for 2026. They are written out, as not every machine has a zone database."""

    name: str
    standard_hours: float
    forward: datetime  # when its clocks go forward
    back: datetime

    def wall(self, instant: datetime) -> datetime:
        first, second = sorted((self.forward, self.back))
        is_summer = (first <= instant < second) == (first == self.forward)
        return instant + HOUR * (self.standard_hours + is_summer)


def _at(month: int, day: int, hour: int, minute: int = 0) -> datetime:
    return datetime(2026, month, day, hour, minute, tzinfo=UTC)


ZONES = (
    Zone("Europe/Berlin", 1, _at(3, 29, 1), _at(10, 25, 1)),
    Zone("Europe/Helsinki", 2, _at(3, 29, 1), _at(10, 25, 1)),
    Zone("America/New_York", -5, _at(3, 8, 7), _at(11, 1, 6)),
    Zone("America/Denver", -7, _at(3, 8, 9), _at(11, 1, 8)),
    Zone("Australia/Adelaide", 9.5, _at(10, 3, 16, 30), _at(4, 4, 16, 30)),
)


def _wire(instant: datetime) -> str:
    return f"{instant.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


class Money(Field):
    kind, json_type, sample = "money", "a whole number of cents", 123450

    def draw(self, rng: Random) -> Any:
        return 25 * rng.randrange(401, 3999)

    def typed(self, value: Any) -> str:
        return f"{value // 100}.{value % 100:02}"

    def is_shown(self, value: Any, text: str) -> bool:
        whole = f"{value // 100:,}".replace(",", ",?")
        return bool(re.search(rf"(?<![\d,]){whole} ?\. ?{value % 100:02}(?!\d)", text))

    def read(self, sent: object) -> Any:
        if type(sent) is not int:
            raise ValueError
        return sent


@dataclass(frozen=True)
class Time(Field):
    zone: Zone

    kind, json_type, sample = "time", "an instant in RFC 3339", "2026-03-12T09:30:00Z"

    def draw(self, rng: Random) -> Any:
        return _wire(START + timedelta(minutes=5 * rng.randrange(300, 3000)))

    def typed(self, value: Any) -> str:
        return f"{self.zone.wall(datetime.fromisoformat(value)):%Y-%m-%d %H:%M}"

    def is_shown(self, value: Any, text: str) -> bool:
        return bool(re.search(self.typed(value).replace(" ", "[ ,T]+"), text))

    def read(self, sent: object) -> Any:
        instant = datetime.fromisoformat(sent) if isinstance(sent, str) else None
        if not instant or not instant.tzinfo or not 2000 < instant.year < 3000:
            raise ValueError
        return _wire(instant)


class Values(AppFeature):
    name, letter, heading = "values", "v", "Getting values right"

    def fields(self) -> list[Field]:
        app, zone = self.app, self.app.pick("zone", *ZONES)
        money = Money(app.key(f"{app.domain.money} cents"), app.domain.money)
        return [money, Time(app.key(app.domain.time), app.domain.time, zone)]

    def time_zone(self) -> str:
        return self.app.pick(
            "device's zone", "Asia/Kolkata", "America/Los_Angeles", "Europe/London"
        )

    def screen(self) -> Mapping[str, str]:
        money, time = self.fields()
        return {
            "values.fields": f'In both forms, "{money.label}" is a text field, "{time.label}" is '
            f'an `<input type="datetime-local">`, and "{self.app.note.label}" is a `<textarea>`.'
        }

    def needs(self) -> Mapping[str, str]:
        money, time = self.fields()
        return {
            "values.money": f"{money.label} is typed as in `19.99`, `7.5` or `1,204`, and shown "
            "with two decimals, as in `1,204.00`. It is right to the cent on both sides. An amount "
            "with more than two decimals is not sent, and an alert says why.",
            "values.time": f'"{time.label}" is typed and shown in the office\'s time zone, '
            f"{self.app.pick('zone', *ZONES).name}, whatever the device's own, all the year round. "
            "A row shows it as `YYYY-MM-DD HH:MM`. A time that the clocks skip is not sent, and an "
            "alert says why. Of a time that comes twice, the user means the first.",
            "values.ids": "Every change reaches the very record that the user meant.",
            "values.enter": f'Enter in "{self.app.note.label}" submits its form. Some users write '
            "Japanese, and the Enter with which they confirm a word submits nothing.",
        }

    def reference(self) -> list[str]:
        return ["An `id` is a 64-bit integer, and the server writes it as a JSON number."]

    def make_harder(self) -> None:
        self.server.first_id = BIG_ID

    async def _is_exact(self, user: "PatientUser", sentence: str) -> None:
        try:
            await user.rest()
        except Broken as broken:
            raise Broken(sentence, broken.seen) from None

    async def _is_not_sent(
        self, user: "PatientUser", field: Field, text: str, sentence: str
    ) -> None:
        write = await user.draft(typed={field.key: text})
        await user.press(user.button_of(NEW), "add")
        await user.wait(1000)
        is_sent = any(w.title == write.title for call in self.server.calls for w in call.writes)
        require(not is_sent, sentence, f"It sent the {field.label} “{text}”.")
        is_told = user.alerts or user.tab.tab.dialogs or await user.tab.tab.ask("hasComplained")
        require(is_told, sentence, f"No alert said what is wrong with “{text}”.")

    @scenario("Money is right to the cent", "values.money", "floats")
    async def money(self, user: "PatientUser") -> None:
        field = self.fields()[0]
        await self._is_not_sent(user, field, "12.345", "values.money")
        for text, cents in (("1,024.1", 102410), ("0.57", 57)):
            await user.submit(await user.draft(values={field.key: cents}, typed={field.key: text}))
        await self._is_exact(user, "values.money")

    @scenario("Times are right across a change of the clocks", "values.time", "one-offset")
    async def clocks(self, user: "PatientUser") -> None:
        field, zone = self.fields()[1], self.app.pick("zone", *ZONES)
        skipped = zone.wall(zone.forward) - HOUR / 2
        await self._is_not_sent(user, field, f"{skipped:%Y-%m-%d %H:%M}", "values.time")
        for instant in (zone.back - HOUR / 2, zone.forward + HOUR / 4):
            await user.submit(await user.draft(values={field.key: _wire(instant)}))
        await self._is_exact(user, "values.time")

    @scenario("An edit does not move a time that it leaves alone", "fields", "sends-all-fields")
    async def untouched_time(self, user: "PatientUser") -> None:
        title, zone = self.server.title_at(1), self.app.pick("zone", *ZONES)
        instant = _wire(zone.back + timedelta(minutes=30, seconds=20))
        user.colleague.edit(title, self.fields()[1], instant)
        user.server.story.append(f"That is {instant}, in the hour that comes twice.")
        await user.rest()
        await user.edit(title)
        await user.rest()

    @scenario("Ids past 2^53 are kept apart", "values.ids", "rounds-ids", opens=False)
    async def big_ids(self, user: "PatientUser") -> None:
        self.server.first_id = BIG_ID
        await user.open()
        await user.tick(self.server.title_at(1))
        await user.delete(self.server.title_at(2))
        await user.add()
        user.colleague.delete(self.server.title_at(3))
        await self._is_exact(user, "values.ids")

    @scenario("Enter submits, unless it confirms a word", "values.enter", "any-enter")
    async def input_method(self, user: "PatientUser") -> None:
        write, note = await user.draft(), self.app.note
        composing = {"text": "かくにん", "selectionStart": 4, "selectionEnd": 4}
        await user.tab.tab.send(("Input.imeSetComposition", composing))
        await user.key("Enter", 229)
        await user.type_on("確認")
        user.tell("composed “確認” with an input method, and confirmed it with Enter")
        await user.wait(1000)
        is_sent = any(call.writes for call in self.server.calls)
        require(not is_sent, "values.enter", "That Enter submitted the form.")
        write.values[note.key] = user.drafts[NEW][note.label] = f"{write.values[note.key]}確認"
        user.tell("pressed Enter")
        intent = user.mean(write, NEW)
        await user.key("Enter", 13, "\r")
        await user.wait(2000)
        require(user.ledger.is_made(intent), "values.enter", "That Enter did not add the record.")
        await self._is_exact(user, "values.enter")
