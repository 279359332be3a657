"""Correct pages whose widgets and timing are not the plain ones."""

from pathlib import Path

import psutil
import pytest

from realitybench.web.browser.tab import Tab
from realitybench.web.grading.shared_browser import BROWSER


def test_a_pop_up_calendar_and_list_are_worked_by_mouse_and_keyboard(grade):
    script = Path(__file__).with_name("aria_widgets.js").read_text()
    assert grade("booking", script=script, quick=True).failed == {}


@pytest.mark.parametrize(
    "script",
    [
        """const real = say; say = (...a) => document.startViewTransition(() => real(...a));
           const send = fetch; fetch = async (...a) => (await cookieStore.get('x'), send(...a));
           const dialog = document.body.appendChild(make('dialog', '')), ask = request;
           request = (...a) => { dialog.onclose = () => ask(...a);
             dialog.show(); dialog.close() }""",
        """const canvas = Object.assign(make('canvas', ''), {width: 1280, height: 800});
           canvas.style = 'position: fixed; inset: 0; width: 100%; z-index: -1';
           const pen = document.body.appendChild(canvas).getContext('2d');
           pen.filter = 'blur(6px)'; pen.fillStyle = 'lightblue';
           (function paint(time = 0) { pen.fillRect(time % 900, 400, 160, 160);
             requestAnimationFrame(paint) })()""",
    ],
    ids=["work on the real clock", "animated backdrop"],
)
def test_what_runs_beside_the_page_costs_it_nothing(grade, script):
    assert grade("checkout", script=script, quick=True).failed == {}


def test_a_router_may_be_reloaded(grade):
    script = """history.replaceState(null, '', '/tasks'); const real = say;
        say = (text, tone) => { real(text, tone); if (tone) $('note').after(
          Object.assign(make('button', 'Reload'), {onclick: () => location.reload()})) }"""
    assert grade("crud-dashboard", script=script, quick=True).failed == {}


def test_a_killed_renderer_is_not_the_pages_fault(grade, monkeypatch):
    load, loads = Tab.load, []

    async def kill_once(tab):
        await load(tab)
        loads.append(tab)
        for pid in await BROWSER.chromium._renderers() if len(loads) == 2 else ():
            psutil.Process(pid).kill()

    monkeypatch.setattr(Tab, "load", kill_once)
    assert grade(quick=True).failed == {}
