"""Every journey once more: with the keyboard alone, and on a phone."""

from typing import Any

from realitybench.web.browser.input_devices import Keyboard
from realitybench.web.browser.tab import PHONE
from realitybench.web.browser.user import User
from realitybench.web.browser.visit import Visit
from realitybench.web.grading.scenarios.attempt import Observation, complete


async def keyboard_only(visit: Visit) -> Observation:
    user = User(visit, Keyboard)
    for journey in visit.task.journeys:
        await complete(visit, user, journey)
    return shown_focus(user)


def shown_focus(user: User) -> Observation:
    assert isinstance(user.device, Keyboard)
    if unseen := list(dict.fromkeys(user.device.unseen_focus)):
        return Observation(False, f"nothing shows that the focus is on {', '.join(unseen[:5])}")
    return Observation(True, "it was")


async def on_a_phone(visit: Visit) -> Observation:
    worst: dict[str, Any] = {"px": 0}

    async def measure() -> None:
        nonlocal worst
        if (overflow := await visit.tab.ask("overflow", False)) and overflow["px"] > worst["px"]:
            worst = overflow
            await visit.screenshot()

    visit.size, visit.after_each_step = PHONE, measure
    await visit.open()
    await measure()
    for journey in visit.task.journeys:
        await complete(visit, User(visit), journey)
        await measure()
    if worst["px"]:
        return Observation(False, overflows(worst))
    if not await visit.tab.ask("adaptsToPhone"):
        return Observation(False, "a phone shrinks it, as no viewport tag gives the device's width")
    return Observation(True, "it fits at every step")


def overflows(found: dict[str, Any]) -> str:
    return f"{found['element']} overflows by {found['px']} px"
