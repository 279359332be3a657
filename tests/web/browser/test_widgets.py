"""Correct pages whose widgets and timing are not the plain ones."""

import asyncio
from pathlib import Path

import psutil
import pytest

from realitybench.web.browser.backend import Backend
from realitybench.web.browser.tab import Tab
from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site
from realitybench.web.tasks.catalogue import find_task, oracle_page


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


@pytest.mark.parametrize(
    "start",
    [
        "new IntersectionObserver(go).observe(box)",
        "box.animate({opacity: [0, 1]}, 200).onfinish = go",
        "box.ontransitionend = go; box.offsetTop; box.style.opacity = 0.5",
        "box.onscroll = go; box.scrollTop = 5",
        "box.innerHTML = '<img alt loading=lazy src=/none.png onerror=go()>'",
        "box.style.contentVisibility = 'auto'; box.oncontentvisibilityautostatechange = go",
    ],
    ids=lambda start: start[:32],
)
def test_a_page_that_makes_use_of_frames_is_graded_with_them(grade, monkeypatch, start):
    visit, tabs = Tab.visit, []
    monkeypatch.setattr(Tab, "visit", lambda tab, *args: tabs.append(tab) or visit(tab, *args))
    script = f"""const box = document.body.appendChild(make('div', 'Tall')), go = () => {{}};
        box.style = 'height: 8px; overflow: auto; transition: 0.2s'; {start}"""
    assert grade(script=script, only="masked").failed == {}
    assert tabs
    assert not any(tab.is_still for tab in tabs)


def test_a_failure_without_frames_does_not_count(grade, monkeypatch):
    ask = Tab.ask

    async def find_nothing_if_still(tab, method, *args):
        return None if tab.is_still and method == "field" else await ask(tab, method, *args)

    monkeypatch.setattr(Tab, "ask", find_nothing_if_still)
    assert grade(only="masked").failed == {}


def test_a_lazy_module_of_a_built_folder_is_waited_for(tmp_path, monkeypatch):
    handle = Backend.handle

    async def slowly(backend, request):
        await asyncio.sleep(request.target == "/late.js")
        return await handle(backend, request)

    monkeypatch.setattr(Backend, "handle", slowly)
    (tmp_path / "late.js").write_text("export const run = (done, data) => done(data)")
    (tmp_path / "worker.js").write_text("")
    script = """const real = request; new Worker('/worker.js');
        request = (name, how) => real(name, {...how,
          done: (data) => import('/late.js').then((late) => late.run(how.done, data))})"""
    site = Site(f"{oracle_page('login').document}<script>{script}</script>", tmp_path.resolve())
    assert all(c.passed for c in BROWSER.grade(find_task("login"), site, only="masked").checks)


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


def put(place, markup):
    return f"$('{place}').insertAdjacentHTML('afterend', `{markup}`);"


def indicator(markup, update):
    """In place of the wizard's own."""
    draw = f"const real = go; go = (n) => {{ real(n); {update} }}; go(0)"
    return f"$('place').hidden = true; {put('place', markup)} {draw}"


@pytest.mark.parametrize(
    ("task", "check", "script"),
    [
        pytest.param(
            "booking",
            "keyboard",
            put(
                "date",
                "<select id=d aria-label=Day><option>-<option>17<option>18</select>"
                "<select id=m aria-label=Month><option>February<option>March</select>"
                "<input id=y aria-label=Year>",
            )
            + """$('date').style.display = 'none';
            addEventListener('submit', () => $('date').value =
              `${y.value}-0${m.selectedIndex + 2}-${d.value}`, true)""",
            id="a date in three parts",
        ),
        pytest.param(
            "product-page",
            "whole-stock",
            """$('quantity').parentNode.hidden = true;
            for (let n = 1; n <= 12; n++) $('form').insertAdjacentHTML('beforeend',
              `<label><input type=radio name=n onchange="$('quantity').value = ${n}">${n}</label>`)
            """,
            id="a number among options",
        ),
        pytest.param(
            "crud-dashboard",
            "delete.answer",
            put(
                "list",
                "<dialog id=ask><label><input id=box type=checkbox>I understand</label>"
                "<label>Type GONE to confirm <input id=word></label>"
                "<button id=yes>Delete</button></dialog>",
            )
            + """confirm = () => true; const real = request; request = (...a) => { ask.showModal();
              yes.onclick = () => box.checked && word.value == 'GONE' && (ask.close(), real(...a))
            }""",
            id="a confirmation with conditions",
        ),
        pytest.param(
            "api-form",
            "regions.retry",
            "$('retry').textContent = 'Load the regions'",
            id="a retry that is named for its action",
        ),
        pytest.param(
            "chat",
            "follows",
            put("history", "<textarea id=log readonly aria-label=Messages></textarea>")
            + """$('history').hidden = true; $('history').append = (...lines) => {
              for (const line of lines) log.value += line.textContent + '\\n';
              log.scrollTop = log.scrollHeight }""",
            id="text in a field",
        ),
        pytest.param(
            "file-upload",
            "upload.answer",
            """const real = say; $('note').style.display = 'flex'; say = (text) =>
              $('note').replaceChildren(...text.split(/(?=\\.pdf)/).map((t) => make('div', t)))""",
            id="a word in two boxes",
        ),
        pytest.param(
            "workflow",
            "indicator",
            indicator(
                "<ol id=row><li>You<li>Plan<li>Review</ol>",
                "[...row.children].forEach((e, i) => e.style.color = i == n ? 'blue' : '')",
            ),
            id="a row of steps",
        ),
        pytest.param(
            "workflow",
            "indicator",
            indicator(
                "<div><div id=bar style='height: 4px; background: blue'></div></div>",
                "bar.style.width = 33 * (n + 1) + '%'",
            ),
            id="a bar",
        ),
    ],
)
def test_an_unusual_design_passes(grade, task, check, script):
    assert grade(task, script=script, only=check).failed == {}


def test_a_page_finds_nothing_of_the_one_before_in_its_tab(grade, server):
    noisy = f"setInterval(() => missing(), 100); new Image().src = '{server.url}'"
    assert grade(script=noisy, only="masked").checks[0].evidence["blocked"]
    spare = list(BROWSER.chromium.spare_tabs)
    evidence = grade(only="masked").checks[0].evidence
    assert (evidence["blocked"], evidence["script_errors"]) == ([], [])
    assert spare[-1] in BROWSER.chromium.spare_tabs
