"""A reader with only the site, in Chromium."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from realitybench.core.registry import load_suite
from realitybench.core.store.responses import Responses
from realitybench.core.types import Request
from realitybench.imagegen.correction import image_key
from realitybench.imagegen.facts import facts_in
from realitybench.report.site import write_site
from tests.support.judges import command
from tests.support.reports import make_run, solves


def site(*runs):
    return Path(write_site(runs, Path("site"))["report"]).resolve().as_uri()


def shown(page, selector):
    return page.locator(f".view:not([hidden]) {selector}").filter(visible=True)


def choose(page, **labels):
    for name, label in labels.items():
        shown(page, f"select[name={name}]").select_option(label=label)


def redness(cell):
    colour = cell.evaluate("cell => getComputedStyle(cell).backgroundColor")
    red, green, _ = map(float, re.findall(r"[\d.]+", colour)[:3])
    return red - green


def is_in_view(picture):
    """Whole, and with nothing over its top or its foot."""
    return picture.evaluate(
        """picture => {
          const { x, width, top, bottom } = picture.getBoundingClientRect();
          const at = (y) => document.elementFromPoint(x + width / 2, y);
          return picture.contains(at(top + 2)) && picture.contains(at(bottom - 2));
        }"""
    )


def test_the_overview_says_who_is_best_and_what_got_worse(page, lab):
    page.goto(lab)
    expect(page.locator(".summary thead a")).to_have_text(["Puzzles", "Riddles"])
    rows = page.locator(".summary tbody tr")
    names = ["test/a", "test/c, 2 turns", "test/b", "baseline/guess"]
    expect(rows.locator("bdi")).to_have_text(names)
    expect(rows.first.locator("td b")).to_have_text(["90.0%", "75.0%"])
    expect(rows.nth(2).locator("td")).to_contain_text(
        ["▼ \N{MINUS SIGN}80.0 since night-1", "Not run"]
    )
    card = page.locator(".glance").first
    expect(card).to_contain_text("test/a has the best Solved of the models, at 90.0%.")
    expect(card).to_contain_text("Its lead over test/c, 2 turns, at 40.0%, is real")
    expect(card).to_contain_text("weakest on the kind rare: Slips 100.0%, over 1 answer.")
    expect(card.locator(".point .whisker")).to_have_count(5)
    expect(card.locator(".periods.wide text")).to_have_text(["night-2", "night-1"])
    expect(card.locator(".point:has(.ring)")).to_contain_text("test/b (night-2): Solved 13.3%")

    card.get_by_role("link", name="See what changed").click()
    expect(shown(page, ".count")).to_contain_text("25 of 32 items")
    expect(shown(page, ".pair tbody tr")).to_have_text(
        [re.compile(rf"{figures}.*real") for figures in ("13.3%93.3%.80.0", r"87.1%9.7%\+77.4")]
    )
    expect(shown(page, ".pair td.behind")).to_have_count(2)  # more slips are worse too
    expect(shown(page, ".trend h3")).to_have_text(["Solved over time", "Slips over time"])
    record = shown(page, ".records details").first
    expect(record).to_contain_text(re.compile(r"Label\s*night-2\s*Ran\s*2026-03-02 02:00 UTC"))


def test_every_figure_mark_and_baseline_is_defined_by_keyboard_mouse_and_touch(page, phone, lab):
    page.goto(f"{lab}#puzzles")
    table, tip = shown(page, ".leaderboard"), page.get_by_role("tooltip")
    expect(table.locator("thead th:not(:has(.info))")).to_have_text(["Model"])
    meanings = {
        "What Slips means": "Answers with a slip. Lower is better.",
        "What baseline/guess means": "It tosses a coin.",
        "3=": "The “=” marks a tie: these items cannot tell it from ",
        "Unknown": "no price is known",
    }
    for name, meaning in meanings.items():
        table.get_by_role("button", name=name).first.press("Enter")
        expect(tip).to_contain_text(meaning)
        page.keyboard.press("Escape")
        expect(tip).to_be_hidden()
    expect(table.locator("th[aria-sort]")).to_have_text("Solved")  # asking sorts nothing
    table.get_by_role("button", name="What Solved means").hover()
    expect(tip).to_have_text("Puzzles that come out.")
    expect(shown(page, ".glossary")).to_contain_text("It tosses a coin.")

    phone.goto(f"{lab}#puzzles?item=q0")
    phone.locator("#viewer").get_by_role("button", name="Slips").first.tap()
    expect(phone.get_by_role("tooltip")).to_contain_text("Answers with a slip.")
    assert is_in_view(phone.get_by_role("tooltip"))
    phone.keyboard.press("Escape")
    expect(phone.locator("#viewer")).to_be_visible()


def test_no_weakness_is_hidden_and_every_row_leads_to_its_items(page, lab):
    page.goto(f"{lab}#puzzles")
    rows = shown(page, ".heat tbody tr")
    expect(rows.locator("th a")).to_have_text(["rare", "odd", "even", "void"])
    rare, even, void = (rows.nth(n).locator("td") for n in (0, 2, 3))
    expect(rare.first).to_contain_text("No SolvedSlips is 100.0%")
    assert redness(rare.first) > redness(even.last) > redness(even.first)
    for cell in (rare, void):
        cell.first.get_by_role("button").click()
        expect(page.get_by_role("tooltip")).to_contain_text("Rare puzzles have no solution.")
        page.keyboard.press("Escape")

    rows.get_by_role("link", name="void").click()
    expect(shown(page, ".item .verdict")).to_have_text(["Nothing scored"] * 4)
    expect(shown(page, ".item .pass")).to_have_count(0)

    # No item has this tag: the row is a score.
    page.get_by_role("button", name="By manner", exact=True).click()
    rows.get_by_role("link", name="neat").click()
    choose(page, show="Failures")
    expect(shown(page, ".about b")).to_have_text(["q28", "q29"])
    expect(shown(page, ".item .verdict").first).to_have_text("✗ Part fails")


def test_any_two_runs_stand_side_by_side_and_differ(page, lab):
    page.goto(f"{lab}#puzzles")
    found = shown(page, ".about b")
    choose(page, run="test/a (night-2)", show="Runs disagree")
    expect(shown(page, ".count")).to_contain_text("25 of 32")
    choose(page, vs="test/b (night-1)")
    expect(found).to_have_text(["q27"])
    expect(shown(page, ".pair")).to_contain_text("not tested")
    choose(page, show="Any check differs")
    expect(found).to_have_text(["q27", "q28", "r0"])
    choose(page, show="The first does better")
    expect(found).to_have_count(0)
    choose(page, show="The second does better")
    shown(page, ".item").nth(1).click()
    expect(page.locator(".answer h3")).to_have_text(["test/a (night-2)", "test/b (night-1)"])
    assert len({column.bounding_box()["y"] for column in page.locator(".answer").all()}) == 1


@pytest.mark.parametrize("screen", ["page", "phone"])
def test_a_picture_stays_in_view_with_its_outlines_and_back_closes_the_topmost(
    request, screen, lab
):
    page = request.getfixturevalue(screen)
    page.goto(f"{lab}#puzzles?item=q28")
    answer, zoom, viewer = (
        page.locator(".answer").first,
        page.locator("#zoom"),
        page.locator("#viewer"),
    )
    expect(answer.locator(".box")).to_have_count(3)
    page.keyboard.press("PageDown")
    page.wait_for_function("() => viewer.body.scrollTop > 100")
    answer.get_by_text("clause 30").focus()
    answer.get_by_text("clause 30").scroll_into_view_if_needed()
    assert is_in_view(answer.locator(".picture"))
    answer.locator("summary", has_text="neat").focus()
    expect(answer.locator(".box")).to_have_count(2)

    answer.locator(".picture").press("Enter")
    expect(zoom.locator(".box")).to_have_count(2)
    zoom.locator("summary", has_text="answer").click()
    expect(zoom.locator(".box")).to_have_count(1)
    zoom.get_by_text("clause 39").scroll_into_view_if_needed()
    assert is_in_view(zoom.locator(".picture"))
    image, box = (zoom.locator(part).bounding_box() for part in ("img", ".box"))
    assert box["x"] - image["x"] == pytest.approx(image["width"] / 4, abs=3)

    page.go_back()
    expect(zoom).to_be_hidden()
    expect(viewer).to_be_visible()
    page.go_back()
    expect(viewer).to_be_hidden()
    shown(page, "input[type=search]").fill("r0")
    shown(page, ".item").click()
    viewer.get_by_text("clause 39").scroll_into_view_if_needed()
    assert is_in_view(page.locator(".inputs .picture"))
    page.locator(".inputs .picture").click()
    expect(zoom.locator(".answer")).to_have_count(4)
    for dialog in (zoom, viewer):
        page.keyboard.press("Escape")
        expect(dialog).to_be_hidden()
    page.go_back()  # what was closed has left no entry behind
    assert page.url == "about:blank"


def test_turns_are_a_conversation_and_a_schedule_is_steps(page, lab):
    page.goto(f"{lab}#puzzles?item=r0")
    answer = page.locator(".answer", has_text="test/c")
    said = answer.locator(".conversation > li")
    expect(said).to_contain_text(
        ["The prompt came with", "Turn 1✗ FailSlips 100%", "Step closer.", "Turn 2✓ PassSlips 0%"]
    )
    for photo, width in zip(said.locator("img").all(), (400, 60), strict=True):
        expect(photo).to_have_js_property("naturalWidth", width)
    expect(answer.locator(".stage img")).to_have_js_property("naturalWidth", 60)
    answer.get_by_role("button", name="Turn 1").press("Enter")
    expect(answer.locator("header .verdict")).to_have_text("✗ Fail")
    expect(answer.locator("ol.steps li")).to_have_text(["Open it.", "Shut it."])
    expect(answer.locator("q")).to_have_text("It must stay shut.")


def test_an_address_outlives_a_rebuild_and_says_what_is_gone(page):
    runs = {name: make_run(name, solves(count)) for name, count in (("a", 30), ("b", 20))}
    page.goto(site(*runs.values()))
    choose(page, run="test/a", show="Failures")
    sent, alert = page.url, page.get_by_role("alert")

    def rebuilt(*folders, address=sent):
        site(*folders)
        page.goto("about:blank")
        page.goto(address)

    # A better run takes the first place, and more runs on other items take the first ranking.
    others = [make_run(f"other/{name}", solves(3), 10) for name in "abcd"]
    rebuilt(make_run("best", solves(40)), *runs.values(), *others)
    expect(shown(page, ".count")).to_contain_text("10 of 40 items")
    expect(alert).to_be_hidden()
    rebuilt(runs["b"], make_run("again/a", solves(5)), address=f"{sent}&item=q77&by=size")
    for gone in ("the run “test-a.", "the item “q77”", "the breakdown “size”"):
        expect(alert).to_contain_text(gone)
    expect(alert).to_be_in_viewport()
    rebuilt(*others)
    expect(alert).to_contain_text("does not have the ranking")
    expect(shown(page, ".count")).to_have_text("10 items")


def test_the_address_holds_the_tab_and_the_theme_and_exports_last(page, lab):
    page.goto(f"{lab}#puzzles")
    pressed = shown(page, ".tabs [aria-pressed=true]")
    shown(page, ".tabs").get_by_role("button", name="Slips").click()
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(pressed).to_have_text(["By kind", "Slips"])
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 21)")
    page.get_by_role("button", name="By manner", exact=True).click()
    page.reload()
    expect(pressed).to_have_text(["By manner", "Solved"])
    page.get_by_text("Export").click()
    for name in ("leaderboard.csv", "leaderboard.md", "answers.csv"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        assert download.value.suggested_filename == name
        stored = Path(lab.removeprefix("file://")).with_name(name)
        assert download.value.path().read_bytes() == stored.read_bytes()


def test_on_a_phone_names_stay_in_view_and_a_screenshot_can_be_read(phone, lab):
    for view, tables in (("overview", 1), ("puzzles", 5)):
        phone.goto(f"{lab}#{view}")
        if view == "puzzles":
            shown(phone, "summary").filter(has_text="Head to head").click()
        assert phone.evaluate("document.documentElement.scrollWidth") == 375
        expect(shown(phone, ".scroll")).to_have_count(tables)
        for table in shown(phone, ".scroll").all():
            table.evaluate("table => table.scrollTo(9999, 0)")
            name = table.locator("tbody th").first.bounding_box()
            assert name["x"] >= 0
            assert name["width"] < 375 / 2

    phone.goto(f"{lab}#puzzles?item=q27")
    answer = phone.locator(".answer").first
    answer.locator("summary", has_text="tan").tap()
    expect(answer.locator("figcaption")).to_have_text("Seen by the check: tan")
    answer.locator(".picture").tap()
    image = phone.locator("#zoom img")
    expect(image).to_have_js_property("width", 1280)
    phone.keyboard.press("ArrowDown")
    phone.wait_for_function("() => zoom.view.scrollTop > 0")
    phone.get_by_role("button", name="Fit").tap()
    expect(image).to_have_js_property("width", 375)


def test_facts_have_their_questions_and_the_corrected_figure_its_raw_one(page):
    hard = ("--data", "imagegen:hard", "--limit", "20", "--judge", "baseline/always-pass")
    command("run", "imagegen", "--model", "baseline/blank", *hard, "--out", "blank")
    stored = Responses(Path("blank"))
    items = [
        i for i in load_suite("imagegen").items("imagegen:hard").items if stored.get((i.id, 0, 0))
    ]
    keys = (image_key(item, stored.get((item.id, 0, 0)).image) for item in items)
    Path("labels.csv").write_text("id,label\n" + "".join(f"{key},no\n" for key in keys))
    command("calibrate", "imagegen", "blank", "--labels", "labels.csv")
    page.goto(site(Path("blank"), make_run("other", solves(1), 2)))
    expect(
        page.locator(".summary tr", has_text="baseline/blank").locator("td").first
    ).to_contain_text(re.compile(r"^\s*0\.0%.*Judge’s pass rate 100\.0%", re.DOTALL))
    item = min(items, key=lambda item: len(facts_in(item)))
    page.goto(f"{page.url}#imagegen?item={item.id}")
    expect(shown(page, ".records details")).to_contain_text("realitybench run imagegen --")
    checks = page.locator(".check")
    if len(facts_in(item)) > 3:
        page.locator(".answer summary").first.click()
    expect(checks.locator("summary")).to_contain_text([fact.question for fact in facts_in(item)])
    checks.first.click()
    right = facts_in(item)[0].answer
    expect(checks.first).to_contain_text(f"Right answer{right}Judge’s answer{right}")


def test_shapes_evidence_is_in_the_prompts_words(page):
    suite = load_suite("shapes")
    only = {"only": {"criterion": ["grid_occupancy"]}, "limit": 1}
    page.goto(
        site(make_run("a", lambda i: suite.baselines["scatter"](Request(i)), None, suite, **only))
    )
    shown(page, ".item").click()
    check = page.locator(".check", has_text="of a grid of").first
    expect(check.locator("summary")).to_contain_text(re.compile(r"The .* in \(?row \d, column \d"))
    expect(check.locator("dd").first).to_contain_text(re.compile(r"^\d+ in \(?row \d, column \d"))


def test_a_photo_that_nothing_is_scored_on_is_no_pass(page):
    suite = load_suite("photo")
    verdict = json.dumps({"adequate": True})
    page.goto(site(make_run("a", lambda item: verdict, None, suite)))
    truths = [item.truth for item in suite.items(None).items]
    void = sum(not (truth.acceptability_scored or truth.scored_keys()) for truth in truths)
    choose(page, show="Not counted")
    expect(shown(page, ".item .verdict")).to_have_text(["Nothing scored"] * void)
    assert void

    page.get_by_role("button", name="What photo:sample means").click()
    expect(page.get_by_role("tooltip")).to_contain_text("too few to rank")
