import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from realitybench.core.types import Outcome, Response
from realitybench.report.html import assets, item_browser
from realitybench.report.site import write_run_report, write_site
from tests.support.reports import Ratios, make_run, png, solves

HOSTILE = "</script><img src=x onerror='window.ran=1'><script>window.ran=1</script>\"'&amp;<!--"


def site(*runs):
    return Path(write_site(runs, Path("site"))["report"]).resolve().as_uri()


def test_sorting_filters_and_the_viewer_work_by_keyboard(page):
    def drawing(count, **more):
        return solves(count, image=png("red"), **more)

    runs = [make_run("a", drawing(30, cost=0.2)), make_run("b", drawing(25, cost=0.01))]
    page.goto(site(*runs, make_run("c", drawing(10)), make_run("r", solves(1), 2, Ratios())))
    page.get_by_role("link", name="Riddles").first.press("Enter")
    names = page.locator(".leaderboard:visible tbody bdi")
    expect(names).to_have_text(["test/a", "test/b", "test/c"])
    expect(page.locator(".tie")).to_have_text(["tied with test/b", "tied with test/a"])
    for order in ("bac", "abc"):  # an unknown cost comes last either way
        page.get_by_role("button", name="Cost", exact=True).press("Enter")
        expect(names).to_have_text([f"test/{name}" for name in order])

    count = page.get_by_role("status")
    for show, found in (("failed", 30), ("hard", 10), ("passed", 10), ("split", 20)):
        page.get_by_role("combobox", name="Show").select_option(show)
        expect(count).to_contain_text(f"{found} of 40 items")
    page.get_by_role("combobox", name="Kind").select_option("odd")
    page.get_by_role("searchbox").press_sequentially("Q2")
    expect(page.locator(".about b")).to_have_text(["q21", "q23", "q25", "q27", "q29"])

    page.get_by_role("link", name="q23").press("Enter")
    expect(page.locator(".answer .verdict")).to_have_text(["✓ Pass", "✓ Pass", "✗ Fail"])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".prompt")).to_have_text("riddle q25")
    page.reload()  # the address holds the filters and the item
    expect(page.locator(".answer .verdict")).to_have_text(["✓ Pass", "✗ Fail", "✗ Fail"])
    columns = [column.bounding_box() for column in page.locator(".answer").all()]
    assert len({box["y"] for box in columns}) == 1
    failed = page.locator(".answer").last
    expect(failed.locator(".facts:not(.minor) dd")).to_contain_text(["yes", "no"])
    image, box = (failed.locator(part).bounding_box() for part in ("img", ".box"))
    assert box["x"] - image["x"] == pytest.approx(image["width"] / 4, abs=3)
    assert box["height"] == pytest.approx(image["height"] / 2, abs=5)
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="q25")).to_be_focused()


def test_a_non_answer_is_a_wrong_answer_with_its_cause(page):
    given = {"q0": Response(Outcome.REFUSED), "q1": Response(Outcome.FAILED), "q2": "no"}
    shy = make_run("shy", lambda item: given.get(item.id, "yes"))
    page.goto(site(shy, make_run("a", solves(40))))
    shown = {"split": ["q0", "q2"], "failed": ["q0", "q2"], "unscored": ["q1"], "silent": ["q0"]}
    for show, found in shown.items():
        page.get_by_role("combobox", name="Show").select_option(show)
        expect(page.locator(".about b")).to_have_text(found)
    expect(page.locator(".item .verdict")).to_have_text(["✓ Pass", "✗ Fail, refused"])
    page.locator(".item").click()
    expect(page.locator(".answer .verdict")).to_have_text(["✓ Pass", "✗ Fail, refused"])


def test_what_models_and_users_wrote_stays_text_and_fits_a_dark_phone(page):
    row = {"id": HOSTILE + "\ud800", "prompt": HOSTILE + "w" * 300, "kind": HOSTILE}
    Path("set.json").write_text(json.dumps([row]))
    reply = Response(Outcome.ANSWERED, HOSTILE, reasoning=HOSTILE)
    runs = [make_run(n, lambda item: reply, "set.json", model=HOSTILE + n * 90) for n in "ab"]
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(site(*runs))
    expect(page.locator(".leaderboard bdi").first).to_have_text(HOSTILE + "a" * 90)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 21)")
    page.get_by_role("button", name="Switch between light and dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 245)")
    page.locator(".heat a").click()
    page.locator(".item").click()
    page.get_by_text("Reasoning").first.click()
    expect(page.locator(".answer").first.locator("pre")).to_have_text([HOSTILE, HOSTILE])
    expect(page.locator(".prompt")).to_have_text(row["prompt"])
    assert page.locator("#viewer .body").evaluate("body => body.scrollWidth <= body.clientWidth")
    assert page.evaluate("[window.ran, document.scripts.length]") == [None, 2]
    assert page.locator("img[src]").count() == 0


def test_a_large_site_loads_in_parts_from_a_file_host(page, monkeypatch):
    monkeypatch.setattr(assets, "INLINE_BYTES", 0)
    monkeypatch.setattr(item_browser, "DETAIL_BYTES", 2000)
    monkeypatch.setattr(item_browser, "INDEX_BYTES", 3000)
    site(make_run("a", solves(50, image=png("red")), 60, repeats=2))
    shutil.rmtree("a")
    host = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path.cwd())
    )
    threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
    try:
        page.goto(f"http://127.0.0.1:{host.server_port}/site/")
        expect(page.get_by_role("status")).to_have_text("60 items")
        assert page.evaluate("parts.size") < len(list(Path().glob("site/report-files/*.js"))) / 3
        for _ in range(2):
            page.get_by_role("button", name="Next →").click()
        expect(page.locator(".item .verdict").last).to_have_text("✗ 0 of 2 pass")
        page.get_by_role("link", name="q59").click()
        expect(page.get_by_label("Repeat").locator("option")).to_have_count(2)
        expect(page.locator(".answer img")).to_have_js_property("naturalWidth", 40)
    finally:
        host.shutdown()
        host.server_close()


def test_a_runs_own_report_shows_inputs_and_says_what_is_gone(page, monkeypatch):
    monkeypatch.setattr(assets, "INLINE_BYTES", 0)
    (photo := Path("a #1?.png").resolve()).write_bytes(png("red"))
    Path("set.json").write_text(json.dumps([{"id": "q0", "images": [str(photo)]}]))
    report = write_run_report(make_run("a", solves(1, image=png("blue", (8, 8))), "set.json"))
    page.goto(report.resolve().as_uri())
    expect(page.locator(".tiles")).to_contain_text("Riddles solved100.0%")
    page.get_by_text("Export").press("Enter")
    page.keyboard.press("Tab")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert '"test/a"' in download.value.path().read_text()
    page.locator(".item").click()
    expect(page.locator(".inputs img")).to_have_js_property("naturalWidth", 40)
    expect(page.locator(".answer img")).to_have_js_property("naturalWidth", 8)
    photo.unlink()
    sent = shutil.move("a", "sent")
    page.goto(Path(sent, "report.html").resolve().as_uri() + "#riddles?item=q0")
    expect(page.locator(".inputs img")).to_have_js_property("naturalWidth", 40)
    next(Path(sent).glob("report-files/*.png")).unlink()
    page.reload()
    expect(page.locator(".inputs")).to_contain_text("report-files is not whole")
    shutil.rmtree(Path(sent, "report-files"))
    page.reload()
    expect(page.locator(".browser")).to_contain_text("Keep that folder beside this page")
