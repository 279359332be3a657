import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from realitybench.core.errors import InputError
from realitybench.core.types import Check, Outcome, Response
from realitybench.web.gate.criteria import Gate
from realitybench.web.gate.entries import Page
from realitybench.web.gate.junit import write_junit
from realitybench.web.gate.page_results import as_json
from realitybench.web.gate.reports import Verdict, write_reports
from realitybench.web.gate.stored_result import StoredResult
from realitybench.web.grading.weights import weigh
from realitybench.web.tasks.catalogue import find_task
from realitybench.web.tasks.check_plan import plan_checks

EXAMPLE = Path(__file__).parents[3] / "examples/web/newsletter.toml"
PAGE = Page("page.html", find_task(str(EXAMPLE)), Response(Outcome.ANSWERED, ""))


def grade_failing(*failing, seen="it did", without=None, **evidence):
    lists = {"actions": [seen], "requests": [seen], "blocked": [], "blocked_code": []}
    checks = [
        Check(
            c.id, c.id not in failing, c.name, seen, {"category": c.category, **lists, **evidence}
        )
        for c in plan_checks(PAGE.task)
        if c.id != without
    ]
    return weigh(checks, False, False)


def stored(*grades, names=("page.html",), encoding="utf-8"):
    pages = [
        {
            "task_name": "realitybench-newsletter",
            "page": name,
            **as_json(PAGE.titles, grade, Path()),
        }
        for name, grade in zip(names, grades, strict=True)
    ]
    whole = {"pages": pages} if len(pages) > 1 else pages[0]
    Path("before.json").write_text(json.dumps(whole), encoding)
    return StoredResult(Path("before.json"))


def test_any_gate_fails_on_harm_and_no_gate_does_not():
    harmful = grade_failing("subscribe.double-click", harm="a write made twice")
    for gate in (Gate(fail_under=0), Gate(required=["phone"]), Gate(against=stored(harmful))):
        assert gate.objections(PAGE, harmful) == [
            "it does harm in subscribe.double-click (a write made twice)"
        ]
        assert gate.objections(PAGE, grade_failing("subscribe.double-click")) == []
    assert Gate().objections(PAGE, harmful) == []


@pytest.mark.parametrize(
    "name", ["subscribe.retry", "subscribe", "retry", "failure_recovery", "sub*.re*"]
)
def test_a_check_is_required_by_any_of_its_names(name):
    (gate := Gate(required=[name])).check_applies([PAGE])
    assert gate.objections(PAGE, grade_failing("subscribe.retry", "phone")) == [
        "it fails the required subscribe.retry"
    ]


def test_a_mistyped_check_is_refused():
    with pytest.raises(InputError, match="did you mean 'keyboard'"):
        Gate(required=["keybord"]).check_applies([PAGE])


def test_what_a_stored_result_passed_must_pass_even_if_the_score_rose():
    gate = Gate(against=stored(grade_failing("subscribe.500", "names"), encoding="utf-16"))
    assert gate.objections(PAGE, grade_failing("names")) == []
    assert gate.objections(PAGE, grade_failing("phone")) == ["it used to pass phone"]
    moved = PAGE._replace(name="http://localhost:4173")
    assert gate.objections(moved, grade_failing("phone")) == ["it used to pass phone"]
    objections = gate.objections(PAGE, fewer := grade_failing(without="bad-email"))
    assert objections == ["its task no longer checks bad-email"]
    write_junit(Path("junit.xml"), [Verdict(PAGE, fewer, objections)], True)
    assert "<failure" in Path("junit.xml").read_text()


def test_each_page_of_a_manifest_is_held_to_its_own_result():
    both = stored(grade_failing("phone"), grade_failing(), names=["page.html", "other.html"])
    assert Gate(against=both).objections(PAGE, grade_failing("phone")) == []
    assert Gate(against=both).objections(PAGE._replace(name="other.html"), grade_failing("phone"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is not a result of"),
        ("{}", "is not a result of"),
        ("[]", "has no result for the task"),
        ('{"task_name": "realitybench-login"}', "has no result for the task 'newsletter'"),
        ('{"task_name": "realitybench-newsletter", "unscored": "lost"}', "is unscored in"),
    ],
)
def test_a_stored_result_that_holds_a_page_to_nothing_is_refused(content, cause):
    Path("before.json").write_text(content)
    with pytest.raises(InputError, match=cause):
        Gate(against=StoredResult(Path("before.json"))).check_applies([PAGE])


def parsed(html):
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(html)
    return tags, "".join(texts)


@pytest.mark.parametrize("ticks", ["", "`", "`` `"])
def test_a_pages_text_stays_text_in_both_reports(ticks):
    seen = f"{ticks}<script>x</script> [a](b) ![c](d) *e* @team\n\n# <video> {ticks}"
    verdict = Verdict(PAGE._replace(name=seen), grade_failing("phone", seen=seen), [seen])
    report, summary, _ = write_reports(Path("out"), [verdict], True, {})
    for html in (report.read_text("utf-8"), MarkdownIt().render(summary.read_text("utf-8"))):
        tags, text = parsed(html)
        assert not tags & {"script", "a", "img", "em", "video"}
        assert text.count(f"{ticks}<script>x</script> [a](b) ![c](d) *e* @team") >= 3


def test_reports_replace_only_their_own_files_and_fit_in_a_comment():
    Path("report.html").write_text("mine")
    verdicts = [Verdict(PAGE, grade_failing("phone", seen="x" * 999), ["no"])] * 200
    for _ in range(2):
        written = write_reports(Path(), verdicts, True, {})
        assert list(map(str, written)) == ["report-2.html", "summary.md", "result.json"]
    assert Path("report.html").read_text() == "mine"
    assert 50_000 < len(Path("summary.md").read_text("utf-8")) < 65_536
