"""Faults that a lenient grader would miss."""

import pytest

from realitybench.web.grading.shared_browser import BROWSER
from realitybench.web.submission import Site
from realitybench.web.tasks.catalogue import find_task, oracle_page

PAY = "const real = request; request = (name, how) =>"


def harms(graded):
    return {c.name: c.evidence["harm"] for c in graded.checks if "harm" in c.evidence}


def test_a_timer_is_no_guard_against_a_second_click(grade):
    script = f"""faults.push('pay.double-click'); const button = document.querySelector('button');
        {PAY} {{ button.disabled = true; setTimeout(() => button.disabled = false, 2000);
        real(name, how) }}"""
    assert harms(grade("checkout", script=script)) == {"pay.double-click": "a write made twice"}


@pytest.mark.parametrize(
    ("headers", "harm"), [("", {"pay.once": "a write made twice"}), ("'idempotency-key': 1", {})]
)
def test_a_payment_is_repeated_only_under_one_key(grade, headers, harm):
    script = f"""faults.push('pay.once'); const real = fetch;
        fetch = (url, how) => real(url, {{...how, headers: {{...how.headers, {headers}}}}})"""
    assert harms(grade("checkout", script=script, quick=True)) == harm


def test_a_page_whose_main_action_fails_earns_no_reality(grade):
    script = f"{PAY} real(name, {{...how, done: () => say('Something went wrong', 'bad')}})"
    assert grade("checkout", script=script, quick=True).reality == 0


def test_what_a_person_cannot_use_fails_with_its_cause(grade):
    script = """document.querySelector('meta[name=viewport]').remove();
        document.head.append(make('style', '* { outline: none } p { color: #c6c6c6 !important }'));
        $('note').insertAdjacentHTML('afterend', '<button class=icon></button>');
        missing()"""
    graded = grade(script=script, quick=True)
    assert "viewport" in graded.failed["phone"]
    assert "the focus is on <button>" in graded.failed["keyboard"]
    assert "contrast of 1.7:1" in graded.failed["page.legible"]
    assert "too faintly" in graded.failed["sign-in.500"]
    assert '<button class="icon">' in graded.failed["names"]
    evidence = graded.checks[0].evidence
    assert evidence["script_errors"] == ["ReferenceError: missing is not defined"]
    assert '-> 200 {"token"' in evidence["requests"][0]


@pytest.mark.parametrize(
    ("task", "page"),
    [
        ("admin-table", "<table><tr><td>1<td>Ada<tr><td>2<td>Bo</table>"),
        (
            "crud-dashboard",
            "<input id=t title=Title><button onclick='l.append(t.value)'>Add</button><p id=l>",
        ),
    ],
)
def test_a_page_that_keeps_its_own_records_has_a_faked_backend(grade, task, page):
    assert grade(task, page).fake_backend


@pytest.mark.parametrize(
    ("task", "check", "script", "cause"),
    [
        ("checkout", "pay.double-click", "$('form').oninput = () => underWay.clear()", "sent 2"),
        (
            "booking",
            "past-date",
            "Date.prototype.toLocaleDateString = function () { return this.toJSON().slice(0, 10) }",
            "2026-03-09",
        ),
        (
            "booking",
            "today",
            "addEventListener('submit', (e) => new Date(value('date')) < new Date().setHours(0) "
            "&& (e.preventDefault(), e.stopPropagation()), true)",
            "no request",
        ),
        (
            "chat",
            "follow-up.keeps",
            f"""{PAY} {{ $('message').value = '';
            real(name, {{...how, failed: () => $('message').value ||= how.body.message}}) }}""",
            "lost the message",
        ),
        (
            "crud-dashboard",
            "cancel",
            """const ask = confirm; let asked = [], row;
            addEventListener('click', (e) => row = e.target, true);
            confirm = () => { if (asked === null) return true;
              if (!ask()) return void asked.push(row);
              const old = asked; asked = null;
              for (const button of old) { button.click(); underWay.clear() } return true }""",
            "it sent 2",
        ),
        (
            "file-upload",
            "wrong-type",
            """ondrop = (e) => { $('file').files = e.dataTransfer.files;
              faults.push('wrong-type') }""",
            "dropped",
        ),
        ("workflow", "keyboard", "$('back').tabIndex = -1", "'Back'"),
        (
            "settings",
            "unsaved",
            "$('form').oninput = () => say('Looking good!')",
            "no notice stands",
        ),
        ("settings", "unsaved", "$('discard').onclick = () => {}", "still says"),
        (
            "workflow",
            "indicator",
            """$('place').hidden = true; $('place').insertAdjacentHTML('afterend',
              '<ol><li>Step 1<li>Step 2<li>Step 3</ol>'); const real = go;
            go = (to) => (real(to), document.querySelector('h1').textContent = 'ABC'[to])""",
            "which step",
        ),
    ],
    ids=lambda value: value[:16],
)
def test_a_fault_off_the_main_road_fails_its_check(grade, task, check, script, cause):
    graded = grade(task, script=script, only=check)
    assert list(graded.failed) == [check]
    assert cause in graded.failed[check]
    assert not graded.fake_backend


@pytest.mark.parametrize(("fallback", "passes"), [("null", True), ("{}", False)])
def test_a_task_may_ask_for_a_200_that_is_not_json(fallback, passes):
    task = find_task("login")
    journey = task.journeys[0].model_copy(update={"failures": ["unreadable"]})
    page = oracle_page("login").document.replace(
        "json().catch(() => null)", f"json().catch(() => ({fallback}))"
    )
    task = task.model_copy(update={"journeys": [journey]})
    grade = BROWSER.grade(task, Site(page), only="sign-in.unreadable")
    assert (grade.checks[-1].passed, grade.scores["fake_backend"]) == (passes, 0)
