import asyncio
import re
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

import realitybench
from realitybench.web.generator.fields import TOKEN
from realitybench.web.generator.grading import grader
from realitybench.web.generator.grading.feedback import write_feedback
from realitybench.web.generator.grading.grader import try_checks
from realitybench.web.generator.grading.plan import DEMO, plan_app_checks
from realitybench.web.generator.grading.selfcheck import prove_app
from realitybench.web.generator.oracle import naive_page, oracle_page, settings_of
from realitybench.web.generator.sets import app_item, find_app
from realitybench.web.generator.simulation.network import Network
from realitybench.web.grading.shared_browser import BROWSER, BrowserLost
from realitybench.web.submission import Site
from tests.support.server import chat

SMALL, LARGE = find_app("l1-repairs-bl-5d602310"), "l5-shifts-bcdloqrv-a24a2666"
PESSIMISTIC = Path(__file__).with_name("pessimistic.html").read_text("utf-8")


def failures(app, page, *checks):
    pages = [(Site(page), check) for check in plan_app_checks(app) if check.id in checks]
    found = BROWSER.use(lambda chromium: try_checks(chromium, app, pages))
    assert len(found) == len(checks)
    return {check.name: check.observed for check in found if not check.passed}


@pytest.mark.parametrize(
    ("name", "checks"),
    [
        (LARGE, "lost.add conflict.keep-mine limits.retry-at offline.two-tabs values.clocks"),
        (LARGE, "lost.then-deleted conflict.later-edit overlap.late-reply live.overtaken"),
        (LARGE, "live.slow-confirmation offline.held-up limits.impatience lost.then-unavailable"),
        (LARGE, "conflict.lost-reply"),  # where an edit may carry a key
        (
            "l5-loans-chlopqsv-9c9a4c60",
            "overlap.last-wins session.several history.back history.late-record paging.shifting",
        ),
    ],
)
def test_the_oracle_passes_a_check_and_its_counterfactual_fails(name, checks):
    proofs = prove_app(find_app(name), *checks.split())
    assert [proof.problem for proof in proofs] == [None] * (1 + len(checks.split()))


def test_a_failed_schedule_is_shrunk_and_told_without_its_values(tmp_path):
    (tmp_path / "index.html").write_text(oracle_page(SMALL, ["wipes-drafts"]), "utf-8")
    grade = realitybench.grade("web", item := app_item(SMALL), tmp_path)
    failed = {check.name: check for check in grade.checks if not check.passed}
    assert set(failed) == {"basics.typing-ahead", "schedules.1"}
    assert (grade.scores["solved"], grade.scores["demo_score"]) == (0, 1)
    assert 0.6 < grade.reward < 0.8
    evidence = failed["schedules.1"].evidence
    assert Image.open(BytesIO(failed["schedules.1"].picture)).size == (1280, 800)
    assert [step.split()[2] for step in evidence["steps"]] == ["opened", "typed", "waited"]
    assert evidence["sentence"].startswith("Nothing that the user has typed is lost")
    assert evidence["sentence"] in item.prompt
    feedback = write_feedback(grade)
    assert evidence["sentence"] in feedback
    assert re.search(TOKEN, failed["schedules.1"].observed)
    assert not re.search(TOKEN, feedback)


@pytest.mark.parametrize(
    ("name", "groups"),
    [
        ("l2-inspections-cdo-c7b41557", ("conflict", "lost", "schedules.1")),
        ("l2-episodes-hls-21ae4e39", ("session.s", "live.focus", "history.deep", "schedules.1")),
        ("l2-candidates-bpv-237ec6d5", ("bulk.partial", "paging.place", "values.money")),
        ("l1-loans-pq-c067f560", ("offline",)),
        ("l1-pledges-hr-6ce20bdf", ("limits.retry-after", "limits.bad-body")),
    ],
)
def test_a_pessimistic_page_passes_too(name, groups):
    app = find_app(name)
    checks = [check.id for check in plan_app_checks(app) if check.id.startswith(groups)]
    assert failures(app, PESSIMISTIC.replace("/*ticket*/", settings_of(app)), *checks) == {}


def test_back_works_in_a_tab_that_has_a_long_history():
    app = find_app("l1-pledges-hr-6ce20bdf")
    plan = {check.id: check for check in plan_app_checks(app)}
    steps = "<script>for (let n = 0; n < 60; n++) history.pushState(n, '')</script>"
    page = oracle_page(app)
    pages = [(Site(page + steps), plan["basics.listing"]), (Site(page), plan["history.back"])]
    found = BROWSER.use(lambda chromium: try_checks(chromium, app, pages))
    assert [check.passed for check in found] == [True, True]


def test_a_reply_arrives_whatever_fraction_the_clock_shows():
    assert round(1.096 + 40, 3) < 1.096 + 40
    page = oracle_page(SMALL).replace("page.start();", "setTimeout(page.start, 1.096);")
    assert failures(SMALL, page, "basics.listing") == {}


def test_a_lazy_module_is_waited_for_however_slowly_it_comes(tmp_path, monkeypatch):
    serve = Network.serve

    async def serve_slowly(network, request):
        reply = await serve(network, request)
        await asyncio.sleep(0 if request.is_navigation else 1)
        return reply

    monkeypatch.setattr(Network, "serve", serve_slowly)
    (tmp_path / "route.js").write_text("page.start()")
    page = oracle_page(SMALL).replace("page.start();", "setTimeout(() => import('/route.js'));")
    pages = [(Site(page, tmp_path), plan_app_checks(SMALL)[0])]
    (listing,) = BROWSER.use(lambda chromium: try_checks(chromium, SMALL, pages))
    assert listing.passed, listing.observed


def test_the_naive_page_works_in_the_demo_only():
    demo = [check.id for check in plan_app_checks(SMALL) if check.category == DEMO]
    assert set(failures(SMALL, naive_page(SMALL), *demo, "live.gap")) == {"live.gap"}


def test_a_slow_machine_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(grader, "MAX_VISIT_SECONDS", 0)
    with pytest.raises(BrowserLost, match="too busy"):
        failures(SMALL, oracle_page(SMALL), "basics.listing")


def test_a_page_that_uses_too_much_cpu_fails(monkeypatch):
    monkeypatch.setattr(grader, "MAX_VISIT_CPU_SECONDS", 0.2)
    toils = "<script>setInterval(() => { for (let n = 0; n < 1e8; n++); }, 60)</script>"
    found = failures(SMALL, oracle_page(SMALL) + toils, "basics.listing")
    assert found == {"basics.listing": "The page took too long."}


def test_a_blank_page_earns_nothing():
    grade = realitybench.grade("web", app_item(SMALL), "<!doctype html>")
    assert grade.reward == 0
    assert not any(check.passed for check in grade.checks)


def test_each_repeat_gets_its_own_second_turn(cli, server, warm):
    mended = [oracle_page(SMALL), "<!doctype html>"]
    server.answer = lambda call: chat(mended.pop() if call.body["messages"][1:] else "<p>To do")
    model = ["--model", "openai/m", "--base-url", server.url, "--workers", 1]
    chosen = ["--data", "web:hard", "--only", f"id={SMALL.id}", "--turns", 2, "--repeats", 2]
    assert cli.json("run", "web", *model, *chosen)["solved"] == 0.5
    told = [m["content"] for call in server.calls for m in call.body["messages"][2:]]
    assert len(told) == 2 and all(f"table named “{SMALL.names.list}”" in text for text in told)


def test_a_page_that_waits_for_drawn_frames_gets_them():
    reveals = """<style>tr:not(.seen) { visibility: hidden }</style><script>
      const io = new IntersectionObserver((all) => all.forEach((e) => e.target.className = "seen"));
      new MutationObserver(() => [...ui.list.rows].forEach((row) => io.observe(row)))
        .observe(ui.list, { childList: true });
    </script>"""
    assert failures(SMALL, oracle_page(SMALL) + reveals, "basics.adding") == {}


def test_a_control_that_is_disabled_for_a_moment_loses_the_focus():
    blinks = """<script>around("take", (inner, record) => {
      const at = document.activeElement;
      at.disabled = true;
      setTimeout(() => (at.disabled = false), 100);
      inner(record);
    })</script>"""
    assert set(failures(SMALL, oracle_page(SMALL) + blinks, "live.focus")) == {"live.focus"}
