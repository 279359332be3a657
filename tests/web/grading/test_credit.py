"""Faults that a lenient grader would miss."""

import pytest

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
