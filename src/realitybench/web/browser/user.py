"""The simulated user, who does a task's steps on whatever widgets the page offers."""

import base64
import io
import mimetypes
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from PIL import Image

from realitybench.web.browser.button_names import LAST_MONTH, MORE, NEXT_MONTH, NO, YES
from realitybench.web.browser.input_devices import (
    MOST_ARROWS,
    Element,
    File,
    Keyboard,
    Mouse,
    Redrawn,
    Stuck,
)
from realitybench.web.browser.visit import Text, Visit
from realitybench.web.tasks.schema import Control, Step, Upload, Value

# In the page's time.
BETWEEN_STEPS_MS = 600
PATIENCE_MS = 4000  # for a control to appear, or a toast to get out of the way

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
    start = io.BytesIO(b"%PDF-1.4\n%" if upload.name.endswith(".pdf") else b"MZ")
    if kind := {"png": "PNG", "jpg": "JPEG", "jpeg": "JPEG"}.get(upload.name.rpartition(".")[2]):
        Image.new("RGB", (64, 64), "teal").save(start, kind)  # a page may show or check it
    return (start.getvalue() + upload.name.encode())[: upload.bytes]


def _file(upload: Upload) -> File:
    kind = mimetypes.guess_type(upload.name)[0] or "application/octet-stream"
    return upload.name, kind, base64.b64encode(file_content(upload)).decode(), upload.bytes


class User:
    def __init__(self, visit: Visit, device: type[Mouse | Keyboard] = Mouse) -> None:
        self._visit, self._ask = visit, visit.tab.ask
        self.device = device(visit)
        self._pressed: Element | None = None
        self._may_enter_at_once = True

    async def do(self, step: Step, clicks: int = 1) -> None:
        """Raises Stuck, with the reason, if the page does not let it be done."""
        visit = self._visit
        asks = step.confirm is not None
        visit.tab.accepts_dialogs = step.confirm is not False
        calls, questions = len(visit.backend.calls), visit.questions
        if not asks and await self._enter_at_once(step):
            await self._look_around()
            return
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
            again = visit.task.controls[step.press].names if step.press else []
            if step.confirm:
                await self._meet_conditions()
            await (self.press_new(YES + again, NO) if step.confirm else self.press_new(NO, YES))
        await self._look_around()

    async def press_again(self, step: Step) -> None:
        """As an impatient user does, if the button can still be pressed."""
        button = await self._look(step.press or "", "button", step.near, patient=False)
        is_same = button and self._pressed and (button.name == self._pressed.name)
        if self._pressed and not is_same:  # it may now say "Paying…"
            button = await self._element("state", self._pressed.ref)
        can_press = button and button.present and button.enabled and not _is_called(button, NO)
        if button and can_press and await Mouse(self._visit).press_if_free(button):
            self._visit.note(f"pressed {button.name!r} again")

    async def retype(self, step: Step, was: str, text: str) -> None:
        """Type in the step's field while a request is under way, if it holds `was` and lets one."""
        field = await self._look(step.set or "", "field", patient=False)
        is_open = field and field.enabled and field.writable and field.widget != "select"
        if field and is_open and field.value == was:
            self._visit.note(f"set {step.set} to {text!r:.120}")
            with suppress(Stuck):
                await self.device.write(field, text, False)
                await self._visit.wait(BETWEEN_STEPS_MS)

    async def drop(self, name: str, upload: Upload) -> None:
        """On each thing that may be a drop zone. A page need not have one."""
        self._visit.note(f"dropped {upload.name!r} on the page")
        for chooser in await self._ask("choosers", self._describe(name)):
            await self._ask("attach", chooser["ref"], *_file(upload))
        await self._visit.wait(BETWEEN_STEPS_MS)

    async def read_menus(self) -> list[Text]:
        """Open each list that the page draws itself, to see what it offers."""
        visit, texts = self._visit, []
        for name, control in visit.task.controls.items():
            menu = control.kind == "choice" and await self._look(name, "menu", patient=False)
            if menu and menu.opens and menu.enabled:
                with suppress(Stuck):
                    await self._open(name, menu)
                    texts += visit.visible
                    await self._close_menu()
        return texts

    async def has(self, name: str) -> bool:
        method = {"button": "button", "toggle": "toggle"}.get(self._visit.task.controls[name].kind)
        return bool(await self._look(name, method or "field", patient=False))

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
        if value == []:  # nothing is chosen
            return
        if isinstance(value, Upload):
            await self._attach(name, value)
        elif control.kind == "toggle":
            toggle = await self._find(name, "toggle")
            if bool(toggle.checked) != bool(value):
                await self.device.check(_enabled(toggle, name))
        elif control.kind == "choice":
            await self._choose(name, _alternatives(value))
        elif control.kind == "date":
            await self._set_date(name, str(value))
        elif field := await self._look(name, "field", patient=control.kind == "text"):
            await self._fill(name, _enabled(field, name), str(value), slowly)
        elif control.kind == "number":
            await self._set_number(name, str(value))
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
            if more and not found and (menu := await self._look(name, "menu", patient=False)):
                shown = _letters(menu.value)
                return any(_letters(label) in shown for label in more[0]) if menu.opens else None
            if not found or found.checked is None:
                return None
            return found.checked == bool(value)
        field = await self._look(name, "field", patient=False)
        if not field or (
            kind == "date" and (not field.writable or await self._ask("hasDateParts"))
        ):
            return None
        wanted = _as_written(str(value), field) if kind == "date" else str(value)
        return _letters(field.value) == _letters(wanted)  # a page may format what is typed

    async def field(self, name: str) -> Element:
        return await self._find(name, "field")

    async def _enter_at_once(self, step: Step) -> bool:
        """The commonest step, with its pause, in one round trip. False if it needs more care."""
        name, text = step.set or "", step.to
        is_plain = isinstance(text, str) and text and not step.slowly
        if not is_plain or self._visit.task.controls[name].kind != "text":
            return False
        call = ("findAndEnter", self._describe(name), text)
        if not isinstance(self.device, Mouse) or not self._may_enter_at_once:
            return False
        self._visit.note(f"set {name} to {text!r:.120}")
        self._may_enter_at_once = await self._visit.wait(BETWEEN_STEPS_MS, first=call)
        if not self._may_enter_at_once:
            self._visit.evidence.actions.pop()
        return self._may_enter_at_once

    async def _meet_conditions(self) -> None:
        """Those of a confirmation: "I understand", or words to type."""
        for found, wanted in await self._ask("conditions"):
            self._visit.note(f"answered {(element := Element(**found)).name!r}")
            if wanted is True:
                await self.device.check(element)
            else:
                await self.device.write(element, wanted, False)
            await self._visit.wait(BETWEEN_STEPS_MS)

    async def _press(self, step: Step, name: str, clicks: int) -> None:
        if step.near and (row := await self._element("text", step.near)):
            await self.device.hover(row)  # some buttons show only then
        controls = self._visit.task.controls
        known = [self._describe(n) for n, control in controls.items() if control.kind != "button"]
        aims = isinstance(self.device, Mouse) and clicks == 1
        found, extras, place = await self._ask(
            "buttonAndExtras", self._describe(name), step.near, known, aims
        )
        button = Element(**found) if found else None
        if not button and not step.optional:
            button = await self._look(name, "button", step.near)
        if not button and not step.optional and not step.near:
            button = await self._element("words", controls[name].names)
        if not button:
            raise Stuck(_not_found(name, controls[name]))
        if extras:
            await self._fill_extra_fields([Element(**entry) for entry in extras])
            button = await self._find(name, "button", step.near)
        self._pressed = _enabled(button, name)
        self._visit.note(f"{'double-clicked' if clicks > 1 else 'pressed'} {button.name or name!r}")
        if "x" in place and isinstance(self.device, Mouse):
            await self.device.click(place, 1)
        else:
            await self.device.press(button, clicks, notes_buttons=True)

    async def _fill(self, name: str, field: Element, text: str, slowly: bool) -> None:
        if field.widget == "select":
            await self._choose(name, [text], exactly=True)
        elif not field.writable and self._visit.task.controls[name].kind == "number":
            await self._count_up(name, text)
        elif not field.writable:
            raise Stuck(f"the {name} field is read-only")
        else:
            await self.device.write(field, text, slowly)

    async def _set_date(self, name: str, iso: str) -> None:
        field = await self._look(name, "field", patient=False)
        if field and field.widget == "date":
            await self.device.date(_enabled(field, name), iso)
        elif await self._ask("hasDateParts"):
            await self._set_date_parts(name, iso)
        elif field and field.widget == "select":
            await self._choose(name, [iso])
        elif field and field.writable:
            written = _as_written(iso, field)
            await self.device.write(_enabled(field, name), "", False)
            for keys in (written, _letters(written)):  # a mask may put in the separators itself
                await self._visit.wait(BETWEEN_STEPS_MS)
                await self.device.key(*keys)
                if await self.holds(name, iso):
                    break
                await self.device.write(field, "", False)
        elif iso:
            await self._pick_day(name, iso, field)

    async def _set_date_parts(self, name: str, iso: str) -> None:
        """Each is sought in its turn, since the days on offer may follow the month."""
        for index, digits in enumerate(iso.split("-")):
            part = await self._element("datePart", index, int(digits or 0))
            if part and part.widget == "select":
                await self.device.choose(_enabled(part, name))
                await self._visit.wait(BETWEEN_STEPS_MS)
            elif part:
                await self.device.write(part, digits, True)
            elif digits:
                raise Stuck(f"found no {name} to choose that is called {iso!r}")

    async def _pick_day(self, name: str, iso: str, field: Element | None) -> None:
        """In a calendar of the page's own."""
        if not await self._element("day", iso):
            if not (opener := field or await self._look(name, "menu")):
                raise Stuck(_not_found(name, self._visit.task.controls[name]))
            await self._open(name, opener)
        for _ in range(abs(months := await self._ask("monthsUntil", iso))):
            await self._press_named(name, NEXT_MONTH if months > 0 else LAST_MONTH)
        if not await self._take(name, partial(self._element, "day", iso)):
            raise Stuck(f"found no {name} to choose that is called {iso!r}")
        if (menu := await self._look(name, "menu", patient=False)) and menu.opens:
            await self._visit.wait(BETWEEN_STEPS_MS)
            if await self._element("day", iso):  # some calendars stay open
                await self._close_menu()

    async def _choose(self, name: str, wanted: list[str], exactly: bool = False) -> None:
        async def find(patient: bool = False) -> Element | None:
            option = await self._look(name, "option", wanted, patient=patient)
            return option if option and (not exactly or option.name == wanted[0]) else None

        if await self._take(name, find):
            return
        if menu := await self._look(name, "menu", patient=False):
            await self._open(name, menu)
            if menu.widget != "button" and not await find():  # it offers what fits the typing
                await self.device.write(menu, wanted[0], False)
        try:
            if not await self._take(name, partial(find, True)) and not await self._take(
                name, partial(self._element, "words", wanted)
            ):
                raise Stuck(f"found no {name} to choose that is called {wanted[0]!r}")
        except Stuck:
            if menu:
                await self._close_menu()
            raise

    async def _take(self, name: str, find: Callable[[], Awaitable[Element | None]]) -> bool:
        """Choose the option that is found, if any is."""
        for _ in range(MOST_ARROWS):
            if not (option := await find()):
                return False
            with suppress(Redrawn):
                await self.device.choose(_enabled(option, f"{name} {option.name!r}"))
                return True
        raise Stuck(f"the arrow keys do not reach the {name}")

    async def _open(self, name: str, menu: Element) -> None:
        await self.device.press(_enabled(menu, name))
        await self._visit.wait(BETWEEN_STEPS_MS)

    async def _close_menu(self) -> None:
        await self.device.key("Escape")
        await self._visit.wait(BETWEEN_STEPS_MS)

    async def _press_named(self, name: str, names: list[str]) -> None:
        """One of the buttons that a control is made of."""
        if not (button := await self._element("button", {"names": names, "avoid": []}, None)):
            raise Stuck(_not_found(name, self._visit.task.controls[name]))
        await self._open(name, button)

    async def _set_number(self, name: str, wanted: str) -> None:
        """One that has no field: it is among options, in a pop-up list, or between two buttons."""
        option = await self._look(name, "option", [wanted], patient=False)
        is_offered = option and option.name == wanted
        menu = None if is_offered else await self._look(name, "menu", patient=False)
        if is_offered or (menu and menu.opens):
            await self._choose(name, [wanted], exactly=True)
        else:
            await self._count_up(name, wanted)

    async def _count_up(self, name: str, wanted: str) -> None:
        """A number that has only plus and minus buttons, and starts at 1."""
        if not wanted.isdigit() or int(wanted) < 1:
            raise Stuck(f"{name} cannot be set to {wanted}")
        for _ in range(int(wanted) - 1):
            await self._press_named(name, MORE)

    async def _attach(self, name: str, upload: Upload) -> None:
        found = [Element(**entry) for entry in await self._ask("choosers", self._describe(name))]
        if not found:
            raise Stuck(_not_found(name, self._visit.task.controls[name]))
        await self.device.attach(found, _file(upload))

    async def _fill_extra_fields(self, fields: list[Element]) -> None:
        for field in fields:
            guesses = (
                text for hint, text in _GUESSES.items() if re.search(hint, field.hint.lower())
            )
            self._visit.note(f"filled in the extra field {field.name!r}")
            if field.widget == "select":
                await self.device.choose(field._replace(position=1))
            else:
                await self.device.write(field, next(guesses, "Springfield"), False)
            await self._visit.wait(BETWEEN_STEPS_MS)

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


def _is_called(element: Element, names: list[str]) -> bool:
    return any(re.search(rf"\b{re.escape(name)}\b", element.name.lower()) for name in names)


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
