"""The simulated user, who does a task's steps on whatever widgets the page offers."""

import base64
import mimetypes
import re
from datetime import date
from typing import Any

from realitybench.web.browser.input_devices import Element, Keyboard, Mouse, Stuck
from realitybench.web.browser.visit import Visit
from realitybench.web.tasks.schema import Control, Step, Upload, Value

# In the page's time.
BETWEEN_STEPS_MS = 600
PATIENCE_MS = 4000  # for a control to appear, or a toast to get out of the way

CONFIRM = ["yes", "confirm", "sure", "really", "delete", "remove", "discard"]
YES = [*CONFIRM, "ok", "continue", "proceed"]
NO = ["cancel", "no", "keep", "never mind", "back", "don't", "undo", "close"]
RETRY = ["retry", "try again", "again", "resend", "reload", "refresh", "another go"]
DISMISS = ["ok", "close", "dismiss", "got it", "back", "cancel", "×", "✕"]

# For required fields that the task does not mention.
_GUESSES = {
    "mail": "extra@example.com",
    "cvc|cvv|security": "123",
    "exp|mm": "12/30",
    "card.?n|cc.?n": "4242424242424242",
    "zip|post": "94107",
    "phone|tel": "4155550143",
    "state|province": "CA",
}


def file_content(upload: Upload) -> bytes:
    """How the file starts. Spaces fill the rest."""
    magic = {"pdf": b"%PDF-1.4\n%", "png": b"\x89PNG\r\n\x1a\n"}.get(upload.name[-3:], b"MZ")
    return (magic + upload.name.encode())[: upload.bytes]


class User:
    def __init__(self, visit: Visit, device: type[Mouse | Keyboard] = Mouse) -> None:
        self._visit, self._ask = visit, visit.tab.ask
        self.device = device(visit)

    async def do(self, step: Step, clicks: int = 1) -> None:
        """Raises Stuck, with the reason, if the page does not let it be done."""
        visit = self._visit
        asks = step.confirm is not None
        visit.tab.accepts_dialogs = step.confirm is not False
        calls, questions = len(visit.backend.calls), visit.questions
        try:
            if step.set and step.to is not None:
                await self.set(step.set, step.to, step.slowly)
            elif step.press:
                await self._press(step, step.press, clicks)
            elif step.key:
                visit.note(f"pressed {step.key}")
                await self.device.key(step.key)
        except Stuck:
            if not step.optional:
                raise
        await visit.wait(BETWEEN_STEPS_MS)
        if asks and (calls, questions) == (len(visit.backend.calls), visit.questions):
            await self._look_around()
            await (self.press_new(YES, NO) if step.confirm else self.press_new(NO, []))
        await self._look_around()

    async def press_new(self, names: list[str], avoid: list[str]) -> bool:
        """Press a button that has appeared since the last press, if one is so called."""
        if button := await self._element("newButton", names, avoid):
            self._visit.note(f"pressed {button.name!r}")
            await self.device.press(button)
            await self._visit.wait(BETWEEN_STEPS_MS)
        return bool(button)

    async def set(self, name: str, value: Value, slowly: bool = False) -> None:
        control = self._visit.task.controls[name]
        shown = value.name if isinstance(value, Upload) else value
        self._visit.note(f"set {name} to {shown!r:.120}")
        if isinstance(value, Upload):
            await self._attach(name, value)
        elif control.kind == "toggle":
            toggle = await self._find(name, "toggle")
            if bool(toggle.checked) != bool(value):
                await self.device.check(_enabled(toggle, name))
        elif control.kind == "choice":
            await self._choose(name, _alternatives(value))
        elif field := await self._look(name, "field", patient=control.kind == "text"):
            await self._fill(name, _enabled(field, name), str(value), slowly)
        elif control.kind == "number":
            await self._count_up(name, str(value))
        elif control.kind == "date" and value:  # a calendar of the page's own
            await self._choose(name, [str(value), str(date.fromisoformat(str(value)).day)])
        else:
            raise Stuck(_not_found(name, control))

    async def holds(self, name: str, value: Value) -> bool | None:
        """Whether the control has the value, or None if there is no telling."""
        kind = self._visit.task.controls[name].kind
        if isinstance(value, Upload):
            return any(file["value"] == value.name for file in await self._ask("files")) or None
        if kind in ("toggle", "choice"):
            more = [_alternatives(value)] if kind == "choice" else []
            found = await self._look(name, "option" if more else "toggle", *more, patient=False)
            if not found or found.checked is None:
                return None
            return found.checked == bool(value)
        field = await self._look(name, "field", patient=False)
        if not field:
            return None
        wanted = _as_written(str(value), field) if kind == "date" else str(value)
        return _letters(field.value) == _letters(wanted)  # a page may format what is typed

    async def field(self, name: str) -> Element:
        return await self._find(name, "field")

    async def _press(self, step: Step, name: str, clicks: int) -> None:
        if step.near and (row := await self._element("text", step.near)):
            await self.device.hover(row)  # some buttons show only then
        button = await self._look(name, "button", step.near, patient=not step.optional)
        if not button and not step.optional and not step.near:
            button = await self._element("words", self._visit.task.controls[name].names)
        if not button:
            raise Stuck(_not_found(name, self._visit.task.controls[name]))
        if await self._fill_extra_fields():
            button = await self._find(name, "button", step.near)
        _enabled(button, name)
        self._visit.note(f"{'double-clicked' if clicks > 1 else 'pressed'} {button.name or name!r}")
        await self._ask("noteButtons")
        await self.device.press(button, clicks)

    async def _fill(self, name: str, field: Element, text: str, slowly: bool) -> None:
        if field.widget == "select":
            await self._choose(name, [text], exactly=True)
        elif not field.writable and self._visit.task.controls[name].kind == "number":
            await self._count_up(name, text)
        elif not field.writable:
            raise Stuck(f"the {name} field is read-only")
        elif field.widget == "date":
            await self.device.date(field, text)
        else:
            is_date = self._visit.task.controls[name].kind == "date"
            await self.device.write(field, _as_written(text, field) if is_date else text, slowly)

    async def _choose(self, name: str, wanted: list[str], exactly: bool = False) -> None:
        option = await self._look(name, "option", wanted, patient=False)
        if not option and (menu := await self._look(name, "menu", patient=False)):
            await self.device.press(_enabled(menu, name))
            await self._visit.wait(BETWEEN_STEPS_MS)
        option = option or await self._look(name, "option", wanted)
        option = option or await self._element("words", wanted)
        if not option or (exactly and option.name != wanted[0]):
            raise Stuck(f"found no {name} to choose that is called {wanted[0]!r}")
        await self.device.choose(_enabled(option, f"{name} {option.name!r}"))

    async def _count_up(self, name: str, wanted: str) -> None:
        """A number that has only plus and minus buttons, and starts at 1."""
        if not wanted.isdigit() or int(wanted) < 1:
            raise Stuck(f"{name} cannot be set to {wanted}")
        plus = {"names": ["increase", "increment", "+", "plus", "more"], "avoid": []}
        for _ in range(int(wanted) - 1):
            button = await self._element("button", plus, None)
            if not button:
                raise Stuck(_not_found(name, self._visit.task.controls[name]))
            await self.device.press(_enabled(button, name))
            await self._visit.wait(BETWEEN_STEPS_MS)

    async def _attach(self, name: str, upload: Upload) -> None:
        found = [Element(**entry) for entry in await self._ask("choosers", self._describe(name))]
        if not found:
            raise Stuck(_not_found(name, self._visit.task.controls[name]))
        kind = mimetypes.guess_type(upload.name)[0] or "application/octet-stream"
        content = base64.b64encode(file_content(upload)).decode()
        await self.device.attach(found, (upload.name, kind, content, upload.bytes))

    async def _fill_extra_fields(self) -> bool:
        known = [
            self._describe(n) for n, c in self._visit.task.controls.items() if c.kind != "button"
        ]
        extra_fields = [Element(**entry) for entry in await self._ask("extraFields", known)]
        for field in extra_fields:
            guesses = (
                text for hint, text in _GUESSES.items() if re.search(hint, field.hint.lower())
            )
            self._visit.note(f"filled in the extra field {field.name!r}")
            if field.widget == "select":
                await self.device.choose(field._replace(position=1))
            else:
                await self.device.write(field, next(guesses, "Springfield"), False)
            await self._visit.wait(BETWEEN_STEPS_MS)
        return bool(extra_fields)

    async def _find(self, name: str, method: str, *args: object) -> Element:
        if found := await self._look(name, method, *args):
            return found
        raise Stuck(_not_found(name, self._visit.task.controls[name]))

    async def _look(
        self, name: str, method: str, *args: object, patient: bool = True
    ) -> Element | None:
        found = await self._element(method, self._describe(name), *args)
        if not found and patient:
            await self._visit.wait(PATIENCE_MS)
            found = await self._element(method, self._describe(name), *args)
        return found

    async def _element(self, method: str, *args: object) -> Element | None:
        found = await self._ask(method, *args)
        return Element(**found) if found else None

    def _describe(self, name: str) -> dict[str, Any]:
        controls = self._visit.task.controls
        typed = [other for other, control in controls.items() if control.kind in ("text", "date")]
        return {**controls[name].model_dump(), "sole": typed == [name]}

    async def _look_around(self) -> None:
        if self._visit.after_each_step:
            await self._visit.after_each_step()


def _enabled(element: Element, name: str) -> Element:
    if not element.enabled:
        raise Stuck(f"the control for {name} is disabled")
    return element


def _not_found(name: str, control: Control) -> str:
    kind = {"text": "field", "date": "field", "number": "field"}.get(control.kind, control.kind)
    return f"found no {name} {kind}; looked for {', '.join(map(repr, control.names[:4]))}"


def _alternatives(value: Value) -> list[str]:
    return value if isinstance(value, list) else [str(value)]


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()


def _as_written(iso: str, field: Element) -> str:
    """A date in the form that a plain text field's placeholder asks for."""
    form = re.search(r"(dd|mm)(\W)(dd|mm)\Wyyyy", field.hint.lower())
    if not form or not iso or field.widget == "date":
        return iso
    year, month, day = iso.split("-")
    return form[2].join([day, month, year] if form[1] == "dd" else [month, day, year])
