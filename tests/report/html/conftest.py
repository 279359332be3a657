import json
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from realitybench.core.types import Outcome, Response
from realitybench.report.html import assets
from realitybench.report.site import write_site
from realitybench.web.browser.chromium import find_chromium
from tests.support.reports import Puzzles, make_run, night, png, register, solves

expect.set_options(timeout=30_000)  # the machine may be busy


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=find_chromium(playwright), args=["--disable-gpu"]
        )


def _watched(tab):
    errors, asked = [], []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("request", lambda request: asked.append(request.url))
    yield tab
    tab.close()
    assert not errors
    assert all(url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:")) for url in asked)


@pytest.fixture
def page(browser):
    yield from _watched(browser.new_page())


@pytest.fixture
def phone(browser):
    yield from _watched(browser.new_page(viewport={"width": 375, "height": 667}, has_touch=True))


def _puzzler(count, **special):
    """It solves the first `count` of q0 to q29, and never a rare one."""

    def answer(item):
        text = "yes" if item.id[0] == "q" and int(item.id[1:]) < count else "no"
        if isinstance(text := special.get(item.id, text), list):
            return text
        return Response(Outcome.ANSWERED, text, None if "shot" in text else png("blue"))

    return answer


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """The address of a site of two suites. On the second night, test/b collapses on the puzzles."""
    root = tmp_path_factory.mktemp("lab")
    with pytest.MonkeyPatch.context() as patch:
        register(root / "packages")
        patch.syspath_prepend(root / "packages")
        patch.chdir(root)
        patch.setattr(assets, "DOWNLOAD_BYTES", 20_000)
        (root / "photo.png").write_bytes(png("green", (400, 300)))
        rows = [{"id": f"q{n}", "kind": ("even", "odd")[n % 2]} for n in range(30)]
        rows += [{"id": "r0", "kind": "rare", "images": [str(root / "photo.png")]}]
        Path("set.json").write_text(json.dumps([*rows, {"id": "v0", "kind": "void"}]))
        puzzles = {"suite": Puzzles(), "data": root / "set.json"}
        for number, count in ((1, 28), (2, 4)):
            night(
                number, "test/b", _puzzler(count, q29="no messy" if count == 4 else "no"), **puzzles
            )
            odd = {"q28": "no messy long", "q27": "no shot", "r0": "no long"}
            night(number, "test/a", _puzzler(27, **odd), **puzzles)
            night(number, "test/a", solves(30), path=f"runs/riddles-{number}")
        retake = Response(Outcome.ANSWERED, "Step closer.", png("pink", (60, 45)))
        turns = {"given": {"turns": 2}, **puzzles}
        night(2, "test/c", _puzzler(12, r0=["no messy", retake, "yes"]), **turns)
        make_run("runs/guess", _puzzler(3), model="baseline/guess", **puzzles)
        return Path(write_site([Path("runs")], root / "site")["report"]).as_uri()
