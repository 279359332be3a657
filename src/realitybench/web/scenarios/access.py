"""Every journey once more: with the keyboard alone, and on a phone."""

from realitybench.web.browser.tab import PHONE
from realitybench.web.hands import Keyboard
from realitybench.web.scenarios.attempt import Verdict, complete
from realitybench.web.user import User
from realitybench.web.visit import Visit


async def keyboard_only(visit: Visit) -> Verdict:
    user = User(visit, Keyboard)
    for journey in visit.task.journeys:
        await complete(visit, user, journey)
    return Verdict(True, "it was")


async def on_a_phone(visit: Visit) -> Verdict:
    worst = 0

    async def measure() -> None:
        nonlocal worst
        if (overflow := await visit.tab.ask("overflow", False)) > worst:
            worst = overflow
            await visit.photograph()

    visit.size, visit.after_each_step = PHONE, measure
    await visit.open()
    await measure()
    for journey in visit.task.journeys:
        await complete(visit, User(visit), journey)
        await measure()
    return Verdict(not worst, f"it overflows by {worst} px" if worst else "it fits at every step")
