"""Every journey once more: with the keyboard alone, and on a phone."""

from realitybench.web.browser.input_devices import Keyboard
from realitybench.web.browser.tab import PHONE
from realitybench.web.browser.user import User
from realitybench.web.browser.visit import Visit
from realitybench.web.grading.scenarios.attempt import Observation, complete


async def keyboard_only(visit: Visit) -> Observation:
    user = User(visit, Keyboard)
    for journey in visit.task.journeys:
        await complete(visit, user, journey)
    return Observation(True, "it was")


async def on_a_phone(visit: Visit) -> Observation:
    worst = 0

    async def measure() -> None:
        nonlocal worst
        if (overflow := await visit.tab.ask("overflow", False)) > worst:
            worst = overflow
            await visit.screenshot()

    visit.size, visit.after_each_step = PHONE, measure
    await visit.open()
    await measure()
    for journey in visit.task.journeys:
        await complete(visit, User(visit), journey)
        await measure()
    return Observation(
        not worst, f"it overflows by {worst} px" if worst else "it fits at every step"
    )
