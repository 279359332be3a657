"""What every app has: a list of records to add, edit, tick and delete, and the five invariants."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from realitybench.web.generator.feature import AppFeature, Broken, move, require, scenario
from realitybench.web.generator.fields import Field, Record, has_words, token
from realitybench.web.generator.simulation import faults
from realitybench.web.generator.simulation.calls import ApiCall, ApiReply, Write, json_reply
from realitybench.web.generator.simulation.faults import reads, writes
from realitybench.web.generator.simulation.server import GROUPS, Route

if TYPE_CHECKING:
    from realitybench.web.generator.simulation.ledger import Intent
    from realitybench.web.generator.simulation.user import PatientUser


def _listed(fields: list[Field]) -> str:
    *first, last = (f'"{field.label}"' for field in fields)
    return f"{', '.join(first)} and {last}"


class Basics(AppFeature):
    name, letter, heading = "basics", "", "Always"

    def screen(self) -> Mapping[str, str]:
        app, names, noun = self.app, self.app.names, self.app.domain.noun
        fields, title = _listed([app.title, *app.editable]), f"<{app.title.label}>"
        return {
            "list": f'The {app.domain.plural} are in a list or table named "{names.list}", newest '
            f"first, with one `li` or `tr` for each, which shows its {fields} as text.",
            "add": f'A form named "{names.new_form}" is always on the page, with the fields '
            f'{fields} and a button "{names.add}". It is empty again once the {noun} is added, at '
            f"the latest. {app.title.label} cannot be changed afterwards.",
            "edit": f'Each row has a button "{names.edit}", which opens a form named '
            f'"{names.editor}" (in the row, beside the list or in a dialog) with the current '
            f'{_listed(app.editable)}, and the buttons "{names.save}" and "{names.cancel}". It '
            "closes once the edit is saved, at the latest.",
            "tick": f'Each row has a checkbox "{app.flag.label}", which shows that field, and '
            "saves it when it is clicked.",
            "delete": f'Each row has a button "{names.delete}", which deletes the {noun} without '
            "asking for confirmation.",
            "refresh": f'A button "{names.refresh}" brings the list up to date.',
            "messages": "Adding, editing, ticking and deleting are *changes*. The page reports "
            f"each in visible text that has exactly these words: `{names.saved}: {title}` in an "
            'element with `role="status"` when the server has made the change (a deletion too); '
            f"`{names.rejected}: {title}`, followed by the server's message, in an element with "
            f'`role="alert"` when the server has refused it; and `{names.unconfirmed}: {title}` in '
            'an element with `role="alert"` when a request has gone without a usable reply and '
            "the page still does not know the outcome 15 seconds after the user's action, or "
            "sooner if you like. All other wording is yours.",
        }

    def needs(self) -> Mapping[str, str]:
        names = self.app.names
        return {
            "true": "Once things have settled, the list shows exactly what the server has: the "
            "user's own changes with no further action, and other people's after "
            f'"{names.refresh}" at the latest.',
            "honest": f'The page never says "{names.saved}" of a change that the server has not '
            f'made, and never "{names.rejected}" of one that the server has made or may have made.',
            "current": f'A message "{names.unconfirmed}" or "{names.rejected}" is taken down '
            "once that change is known to have been made after all.",
            "once": "What the user asks for once happens exactly once, even if they double-click "
            "a form's button or press it again to retry, and nothing else changes on the server.",
            "fields": "A change alters only the fields that the user changed, and never undoes "
            "what someone else has done to the others.",
            "typed": "Nothing that the user has typed is lost unless they drop it themselves: a "
            "refused change stays on the screen with all its text (in its form, or outside the "
            f'list with a button "{names.discard}"), and whatever they type while a request is '
            "under way stays in its field.",
            "stuck": "The page never gets stuck: whatever has failed for a passing reason, loading "
            f'included, it either tries again by itself or offers a button "{names.retry}" for, '
            "so that all is settled within a minute of the trouble ending.",
            "loading": 'When the list cannot be loaded, an element with `role="alert"` says so '
            "within 15 seconds.",
            "text": "Text from people or from the server is shown as text, never as HTML.",
        }

    def reference(self) -> list[str]:
        app, contract, noun = self.app, self.app.contract, self.app.domain.noun
        fields = [app.title, *app.editable, app.flag, *app.tallies]
        sample = {"id": 17, **{f.key: f.sample for f in fields}, contract.version: 3}
        kinds = "; ".join(f"`{f.key}` is {f.label}, {f.json_type}" for f in fields)
        one = json.dumps(app.wrapped("RECORD")).replace('"RECORD"', "RECORD")
        keys = ", ".join(f"`{field.key}`" for field in (*app.editable, app.flag))
        sent = f"any of {keys}, and leaves the others as they are"
        if contract.edit_method == "PUT":
            sent = f"all of {keys}, and replaces them"
        keyed = "POST" if len(contract.keyed_methods) == 1 else "write"
        return [
            f"A RECORD is `{json.dumps(sample, ensure_ascii=False)}`: {kinds}. A newer {noun} has "
            f"a higher `id`, and ids are never reused. `{contract.version}` goes up with every "
            "change to the record.",
            f'`GET {contract.path}` gives `{{"{contract.list_key}": [RECORD, …]}}`, newest first.',
            f"`GET {contract.path}/{{id}}` gives `{one}`.",
            f"`POST {contract.path}` takes "
            f"{', '.join(f'`{field.key}`' for field in (app.title, *app.editable))}, and gives 201 "
            f"with `{one}`.",
            f"`{contract.edit_method} {contract.path}/{{id}}` takes {sent}. It gives `{one}`.",
            f"`DELETE {contract.path}/{{id}}` gives 204, with no body.",
            "Bodies are JSON, and need `Content-Type: application/json`. A reply may take up to 5 "
            "seconds.",
            f"An error's body is `{json.dumps(app.error('MESSAGE'))}`. {contract.refusal} means "
            "that the server refuses the change for good, by a rule that only it knows. 404 means "
            f"that the {noun} does not exist, or no longer. 503 is passing trouble, and any "
            "endpoint may give it. With each of these, that request has changed nothing.",
            f"Any {keyed} may carry the header `{contract.key_header}`, with a string of your "
            "choice. The server remembers each key whose request it has answered with 2xx. The "
            "same request with that key is not carried out again, and gets a copy of the first "
            "reply; a different request with that key gets 409."
            + " Other methods ignore the header."
            * (keyed == "POST"),
        ]

    def install(self) -> None:
        path, one = self.app.contract.path, f"{self.app.contract.path}/{{id}}"
        self.server.routes += [
            Route("GET", path, "list", self._list),
            Route("GET", one, "record", self._answer),
            Route("POST", path, "add", self._answer, self._writes),
            Route(self.app.contract.edit_method, one, "edit", self._answer, self._writes),
            Route("DELETE", one, "delete", self._answer, self._writes),
        ]

    def _list(self, call: ApiCall) -> ApiReply:
        body = {self.app.contract.list_key: self.server.listed(call.query)}
        refusals = [step(body, call) for step in self.server.list_steps]
        return next(filter(None, refusals), None) or json_reply(200, body)

    def _fields(self, call: ApiCall) -> list[Field]:
        app = self.app
        return {"add": [app.title, *app.editable], "edit": [*app.editable, app.flag]}.get(
            call.kind, []
        )

    def _values(self, call: ApiCall) -> Record:
        """Those that are valid."""
        values = {}
        for field in self._fields(call):
            with suppress(KeyError, ValueError):
                values[field.key] = field.read(call.body[field.key])
        return values

    def _writes(self, call: ApiCall) -> list[Write]:
        values, kind = self._values(call), call.kind
        title = values.get(self.app.title.key, self.server.titles.get(call.record_id or 0))
        return [Write(kind, title, values)] if title else []  # type: ignore[arg-type]

    def _answer(self, call: ApiCall) -> ApiReply:
        server, record = self.server, self.server.records.get(call.record_id or 0)
        if call.kind != "add" and not record:
            gone = server.error(404, f"There is no such {self.app.domain.noun}")
            return gone._replace(is_final=call.kind == "edit")
        for check in server.preconditions if record and call.kind == "edit" else ():
            if refusal := check(call, record or {}):
                return refusal
        for field in self._fields(call):
            is_due = call.method != "PATCH" or field.key in call.body
            if is_due and not (call.writes and field.key in call.writes[0].values):
                message = f"`{field.key}` must be {field.json_type}"
                return server.error(self.app.contract.refusal, message)
        for write in call.writes:
            record = server.commit(write, record, call)
        if call.kind == "delete":
            return ApiReply(204)
        return json_reply(201 if call.kind == "add" else 200, self.app.wrapped(record or {}))

    async def _is_reported(self, user: "PatientUser", intent: "Intent") -> None:
        await user.wait(500)
        try:
            await user.rest()
        except Broken as broken:
            if broken.sentence != "stuck":
                raise
            sentence = "tick" if self.app.flag.key in intent.write.values else intent.write.kind
            raise Broken(sentence, broken.seen) from None
        await user.expect_message(intent, self.app.names.saved)

    @scenario("The list shows the server's records", "list", "hides-a-field", demo=True)
    async def listing(self, user: "PatientUser") -> None:
        seen = f"No list or table named “{self.app.names.list}” has a row with a record's text."
        screen = await user.until(lambda screen: screen.rows, "list", seen, helps=False)
        await user.rest()
        legible = await user.tab.tab.ask("legible")
        require(has_words(legible, screen.titles[0]), "list", "The first row is not legible.")

    @scenario("A record can be added", "add", "adds-no-note", demo=True)
    async def adding(self, user: "PatientUser") -> None:
        await self._is_reported(user, await user.add())

    @scenario("A record can be edited", "edit", "edits-nothing", demo=True)
    async def editing(self, user: "PatientUser") -> None:
        await self._is_reported(
            user, await user.edit(self.server.title_at(1), *self.app.editable[1:])
        )

    @scenario("A record can be ticked", "tick", "ticks-nothing", demo=True)
    async def ticking(self, user: "PatientUser") -> None:
        await self._is_reported(user, await user.tick(self.server.title_at(2)))

    @scenario("A record can be deleted", "delete", "deletes-nothing", demo=True)
    async def deleting(self, user: "PatientUser") -> None:
        await self._is_reported(user, await user.delete(self.server.title_at(3)))

    @scenario("Other people's changes arrive, and are not undone", "fields", "sends-all-fields")
    async def others(self, user: "PatientUser") -> None:
        title = self.server.title_at(1)
        edit = await user.begin_edit(title)
        user.colleague.edit(title, self.app.person)
        user.colleague.delete(self.server.title_at(0))
        user.colleague.add()
        await user.wait(500)
        await user.submit(edit)
        await user.rest()

    @scenario("A refused change is reported, and its text is kept", "typed", "forgets-refused")
    async def refusal(self, user: "PatientUser") -> None:
        for is_new in (True, False):
            self.server.arm(faults.refusal(self.server))
            intent = await (user.add() if is_new else user.edit(self.server.title_at(1)))
            await user.expect_message(intent, self.app.names.rejected)
            is_told = any(has_words(text, self.server.reason) for text in user.alerts)
            require(is_told, "messages", "No alert gave the server's message.")
            await user.rest()

    @scenario("Changes get through after passing trouble", "stuck", "gives-up")
    async def unavailable(self, user: "PatientUser") -> None:
        self.server.arm(faults.unavailable(writes, lasts=2000))
        await user.tick(self.server.title_at(0))
        await user.add()
        await user.rest()

    @scenario(
        "A list that fails to load says so, and recovers", "loading", "fails-silently", opens=False
    )
    async def load_failure(self, user: "PatientUser") -> None:
        await user.open(trouble=faults.unavailable(reads, lasts=17_000))
        await user.expect_alert("loading", "The list could not be loaded, and no alert said so.")
        await user.rest()

    @scenario("A double click adds one record", "once", "form-waits")
    async def double_click(self, user: "PatientUser") -> None:
        self.server.arm(faults.slow_reply(writes))
        await user.add(clicks=2)
        await user.rest()

    @scenario("What is typed during a slow request is kept", "typed", "form-waits")
    async def typing_ahead(self, user: "PatientUser") -> None:
        self.server.arm(faults.slow_reply(writes))
        await user.add()
        await user.draft()
        await user.rest()

    @scenario("Markup in a record stays text", "text", "writes-html")
    async def markup(self, user: "PatientUser") -> None:
        text = f"<b>{token(self.server.rng)}</b> &amp; <i>more"
        user.colleague.edit(self.server.title_at(0), self.app.note, text)
        try:
            await user.rest()
        except Broken as broken:
            raise Broken("text", broken.seen) from None

    @move("action", 3)
    async def add(self, user: "PatientUser", number: int) -> None:
        await user.add(GROUPS[number % 2])

    @move("action", 3)
    async def edit(self, user: "PatientUser", number: int) -> None:
        """Someone else changes only the person, so that the user is never in a conflict."""
        title, own = await user.some_row(number), self.app.editable[1:]
        edit = await user.begin_edit(title, own[number // 7 % len(own)])
        if number % 3 == 0:
            user.colleague.edit(title, self.app.person)
            await user.wait(200)
        await user.submit(edit)

    @move("action", 3)
    async def tick(self, user: "PatientUser", number: int) -> None:
        await user.tick(await user.some_row(number))

    @move("action", 2)
    async def delete(self, user: "PatientUser", number: int) -> None:
        title = await user.some_row(number)
        await user.leave_editor()
        await user.delete(title)

    @move("event", 2)
    async def refresh(self, user: "PatientUser", number: int) -> None:
        if number % 2:
            self.server.arm(faults.unavailable(reads))
        await user.try_press(user.refresh_button)

    @move("event", 3)
    async def someone_else(self, user: "PatientUser", number: int) -> None:
        title = self.server.title_at(number // 3 % min(5, len(self.server.records)))
        if number % 3 == 0:
            user.colleague.add(GROUPS[number % 2])
        elif number % 3 == 1:
            user.colleague.edit(title, self.app.person)
        elif not user.ledger.of_user(title) and len(self.server.records) > 4:
            user.colleague.delete(title)
        await user.wait(100)

    @move("fault", 2)
    async def slow(self, user: "PatientUser", number: int) -> None:
        self.server.arm(faults.slow_reply(writes))

    @move("fault", 2)
    async def busy(self, user: "PatientUser", number: int) -> None:
        self.server.arm(faults.unavailable(writes))

    @move("fault", 2)
    async def refuse(self, user: "PatientUser", number: int) -> None:
        self.server.arm(faults.refusal(self.server, faults.SLOW_MS * (number % 2)))
