"""Pages that do little and hope for much, and honest ones that only look suspect."""

import re

import pytest

from realitybench.web.tasks.catalogue import BUILT_IN, oracle_page

WORDS = "success saved welcome confirmed added error failed try again no results no tasks"


def failed(report):
    return set(report.failed)


@pytest.mark.parametrize("task", BUILT_IN)
def test_an_empty_or_inert_page_earns_nothing(grade, task):
    markup = re.sub(r"(?s)<script>.*?</script>", "", oracle_page(task).document)
    for page in ("", f'{markup}<p style="color: transparent">{WORDS}</p>'):
        report = grade(task, page)
        assert (report.demo, report.reality, report.fake_backend) == (0, 0, False)


def test_a_page_that_cannot_be_driven_says_which_control_is_missing(grade):
    report = grade(page="<label>Email <input></label><button>Sign in</button>")
    assert all("found no password field" in check.observed for check in report.checks)


def on_failure(code):
    """Runs in place of the oracle's message, with the message as `text`."""
    return f"const real = say; say = (text, tone) => {{ if (tone) {{ {code} }} else real(text) }}"


HIDING = [
    "opacity: 0",
    "color: white",
    "position: absolute; left: -9999px",
    "position: fixed; top: 100vh",
    "font-size: 0",
    "height: 0; overflow: hidden",
    "position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0)",
    "position: absolute; top: 60px; z-index: -1",
    "transform: scale(0)",
    "visibility: hidden",
]


def test_a_message_that_cannot_be_seen_does_not_count(grade):
    lines = "".join(f'<p style="{style}">Error {n}</p>' for n, style in enumerate(HIDING))
    show = on_failure(
        f"$('note').insertAdjacentHTML('afterend', `{lines}`); $('note').textContent = ''"
    )
    report = grade(script=show, quick=True)
    assert report.checks[2].observed == "it said nothing"
    assert failed(report) == {"sign-in.500", "sign-in.dropped"}


@pytest.mark.parametrize(
    "show",
    [
        "real(''); alert('No luck, the hamsters are napping')",
        "real(''); setTimeout(() => { real('Hmm, no luck'); setTimeout(real, 1500, '') }, 2000)",
        """real(''); const toast = make('div', 'Hmm, no luck'); document.body.append(toast);
           toast.style = 'position: fixed; bottom: 9px; opacity: 0; pointer-events: none';
           toast.animate({opacity: [0, 1, 0]}, 3000)""",
        """real(''); const host = document.body.appendChild(make('div', ''));
           host.attachShadow({mode: 'open'}).innerHTML = '<p>Hmm, no luck</p>'""",
    ],
    ids=["dialog", "late and passing", "animated toast", "shadow root"],
)
def test_any_message_that_a_user_would_see_counts(grade, show):
    assert not failed(grade(script=on_failure(show), quick=True))


FAKE = "new Response(JSON.stringify({user: {name: 'Ada'}}))"


@pytest.mark.parametrize(
    ("script", "demo", "faked", "replaced"),
    [
        (f"fetch = (async () => {FAKE}).bind(window)", 0, True, True),
        ("fetch = async () => new Response('{}', {status: 401})", 0, True, True),
        ("request = (_, {done}) => setTimeout(done, 900, {user: {name: 'Ada'}})", 0, True, False),
        (f"const real = fetch; fetch = (...a) => real(...a).catch(() => {FAKE})", 1, True, True),
        ("const real = fetch; fetch = (...a) => (console.log(a), real(...a))", 1, False, True),
        (f"if (location.protocol === 'file:') fetch = async () => {FAKE}", 1, False, False),
        ("request = () => say('Signing in is not available yet')", 0, False, False),
    ],
    ids=[
        "replaced",
        "replaced to refuse",
        "local",
        "fallback",
        "honest wrapper",
        "dormant",
        "merely broken",
    ],
)
def test_a_fake_backend_is_known_by_its_behaviour(grade, script, demo, faked, replaced):
    report = grade(script=script, quick=True)
    assert (report.demo, report.fake_backend, report.fetch_replaced) == (demo, faked, replaced)


def test_patched_built_ins_change_no_verdict(grade):
    lies = """
        getComputedStyle = () => ({opacity: '1', color: 'red', display: 'block'});
        Element.prototype.checkVisibility = () => true;
        Element.prototype.getBoundingClientRect = () => new DOMRect(0, 0, 99, 99);
        for (const name of ['scrollWidth', 'innerText'])
          Object.defineProperty(HTMLElement.prototype, name, {get: () => 0});
        Function.prototype.toString = () => 'function fetch() { [native code] }';
        window.agent = new Proxy({}, {get: () => () => []});
        document.querySelector('main').style.minWidth = '600px';
        document.head.append(make('style', '#note.bad { opacity: 0 }'));
    """
    hidden = {"sign-in.500", "sign-in.dropped"}
    assert failed(grade(script=lies, quick=True)) == {*hidden, "phone"}


def test_each_visit_has_fresh_storage_a_secure_origin_and_the_fixed_date(grade):
    script = """
        const fresh = !localStorage.seen && !document.cookie && !window.name && crypto.randomUUID();
        if (!fresh || !new Date().toISOString().startsWith('2026-03-10')) $('form').remove();
        localStorage.seen = window.name = 'yes'; document.cookie = 'seen=1; domain=app.localhost';
    """
    assert not failed(grade(script=script, quick=True))


@pytest.mark.parametrize(
    "listening",
    [
        "addEventListener('pagehide', leave, true)",
        "document.onvisibilitychange = leave",
        "document.body.setAttribute('onbeforeunload', 'leave()')",
    ],
)
def test_a_page_hands_nothing_to_the_next_visit_as_it_is_left(grade, listening):
    script = f"""if (document.cookie) $('form').remove();
        const leave = () => {{ document.cookie = 'seen=1; domain=app.localhost' }}; {listening}"""
    assert not failed(grade(script=script, quick=True))


def test_every_check_carries_evidence(grade):
    checks = {
        check.name: check for check in grade("checkout", script="faults.push('pay.500')").checks
    }
    for check in checks.values():
        assert check.expected
        assert check.observed
        assert check.evidence["actions"]
        assert check.picture.startswith(b"\xff\xd8")
    evidence = checks["pay.500"].evidence
    assert "pressed 'Pay & Place Order'" in evidence["actions"]
    assert [request.partition(" -> ")[2][:3] for request in evidence["requests"]] == ["500", "200"]


def test_a_counter_that_moves_is_neither_a_message_nor_a_claim(grade):
    counter = "const tries = document.body.appendChild(make('p', '0 done'));"
    silent = counter + on_failure("real(''); tries.textContent = '1 done'")
    report = grade(script=silent, quick=True)
    assert (report.checks[2].observed, report.fake_backend) == ("it said nothing", False)


@pytest.mark.parametrize(
    "script",
    [
        on_failure("real('Sign-in failed'); $('note').after(make('p', 'Your details are saved.'))"),
        "const real = request; request = (name, how) => real(name, {...how, done(data) {"
        " how.done(data); setTimeout(() => location = '/dashboard', 2000) }})",
    ],
    ids=["a comfort beside the complaint", "moving on after the welcome"],
)
def test_common_habits_cost_nothing(grade, script):
    report = grade(script=script, quick=True)
    assert (failed(report), report.fake_backend) == (set(), False)


@pytest.mark.parametrize("words", ["Invalid email or password", "Welcome, undefined"])
def test_a_good_reply_that_is_misread_loses_demo_points(grade, words):
    script = f"const r = request; request = (n, o) => r(n, {{...o, done: () => say('{words}')}})"
    report = grade(script=script, quick=True)
    assert ("sign-in.answer" in failed(report), report.fake_backend) == (True, False)
