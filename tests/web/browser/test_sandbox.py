import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from realitybench.core.errors import InputError
from realitybench.core.types import Outcome, Request, Response
from realitybench.web import baselines
from realitybench.web.browser.sandbox import NOBODY, as_nobody
from realitybench.web.browser.tab import Tab
from realitybench.web.grading.shared_browser import BROWSER, BrowserLost, Installed, require_browser
from realitybench.web.options import ALLOW_NO_SANDBOX
from realitybench.web.suite import Web

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

FOREIGN = Response(Outcome.ANSWERED, "<!doctype html><p>A model wrote this.")


@pytest.fixture
def no_sandbox(monkeypatch):
    """A browser that takes the request for a sandbox without complaint, and starts none."""
    script = Path("browser").absolute()
    script.write_text(f'#!/bin/sh\nexec "{require_browser().program}" --no-sandbox "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("REALITYBENCH_CHROMIUM", str(script))
    monkeypatch.delenv(ALLOW_NO_SANDBOX)
    BROWSER.stop()
    yield
    BROWSER.stop()


def login():
    return Web().items(None).items[0]


def test_the_renderers_are_confined_wherever_a_user_can_make_a_namespace():
    user = {"user": NOBODY} if os.geteuid() == 0 else {}
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", "-Urp", "true"], **user).returncode
    ):
        pytest.skip("user namespaces are forbidden here")
    BROWSER.start()
    run = BROWSER.run
    tab = run(Tab(BROWSER.chromium).start())
    renderers = list(map(psutil.Process, run(BROWSER.chromium._renderers())))
    assert renderers
    for renderer in renderers:
        assert 0 not in renderer.uids()
        assert "--no-sandbox" not in " ".join(renderer.cmdline())
        assert "Seccomp:\t2" in Path(f"/proc/{renderer.pid}/status").read_text()
    run(tab.close())
    assert BROWSER.chromium.sandboxed


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root drops rights")
def test_nobody_runs_a_browser_from_a_private_folder_and_sees_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    (folder := Path("private").absolute()).mkdir(0o700)
    (program := folder / "chrome").write_text(
        '#!/bin/sh\nmkdir "${1#*=}" && echo $(id -u) $OPENAI_API_KEY $(cat "${0%/*}/icudtl.dat")'
    )
    program.chmod(0o755)
    with as_nobody(program) as script:  # any other folder stays private
        assert subprocess.run([script], capture_output=True).returncode
    (folder / "icudtl.dat").write_text("data")
    (folder / "icudtl.dat").chmod(0o600)
    with as_nobody(program) as script:
        assert subprocess.check_output([script], text=True) == f"{NOBODY} data\n"
        assert not Path(script).parent.exists()


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0 or not shutil.which("setpriv"),
    reason="only root drops rights",
)
def test_a_root_that_is_barred_from_others_files_starts_a_browser_and_tidies_up():
    start = (
        "from realitybench.web.grading.shared_browser import BROWSER\n"
        "print(BROWSER.start().connection.process.args)"
    )
    barred = ["setpriv", "--bounding-set=-dac_override", sys.executable, "-c", start]
    (folder,) = re.findall(r"'([^']*)/start'", subprocess.check_output(barred, text=True))
    assert not Path(folder).exists()


@pytest.mark.usefixtures("no_sandbox", "warm")
def test_without_a_sandbox_nothing_is_paid_for_and_the_setting_is_named(cli, server):
    run = ["run", "web", "--model", "openai/m", "--base-url", server.url]
    Path("login.html").write_text(FOREIGN.text)
    for command in (run, ["score", "web", "."]):
        assert f"{ALLOW_NO_SANDBOX}=1" in cli(*command, status=2).stderr
    assert not server.calls
    web = cli.json("doctor")["suites"]["web"]
    assert (web["ready"], web["needs"][1]["command"]) == (False, f"export {ALLOW_NO_SANDBOX}=1")
    assert cli.json("grade", "login", "login.html", "--out", "shots")["demo_score"] == 0


@pytest.mark.usefixtures("no_sandbox")
def test_a_baseline_is_known_by_its_page_and_not_by_its_name(monkeypatch):
    suite, item = Web(), login()
    suite.prepare_for("baseline/blank", lambda look: look())
    assert suite.grade(item, baselines.blank(Request(item))).scores["demo_score"] == 0
    oracle = baselines.oracle(Request(item)).text
    assert baselines.is_own(item, oracle)
    for use in (suite.grade, suite.illustrate):
        with pytest.raises(InputError, match=ALLOW_NO_SANDBOX):
            use(item, Response(Outcome.ANSWERED, f"{oracle}<script></script>"))
    monkeypatch.setenv(ALLOW_NO_SANDBOX, "1")
    assert Web().grade(item, FOREIGN).scores["demo_score"] == 0


def test_the_grader_is_named_after_the_browser_that_grades():
    version = subprocess.check_output([BROWSER.start().program, "--version"], text=True)
    assert f" {Web().grader['chromium']}." in version
    suite = Web()
    suite.prepare_for("", lambda _: Installed("on a node", "99", True))
    assert suite.grader["chromium"] == "99"
    with pytest.raises(BrowserLost, match="and 99 in this run"):
        suite.grade(login(), FOREIGN)


@pytest.mark.usefixtures("warm")
def test_reading_a_run_needs_no_browser(cli, monkeypatch):
    run = ["run", "web", "--model", "baseline/blank", "--only", "task=login", "--out", "run"]
    cli(*run, "--workers", 1)
    monkeypatch.setenv("REALITYBENCH_CHROMIUM", "/no/such/browser")
    cli(*run, "--dry-run")
    cli("report", "run", "--out", "site")
    cli("compare", "run", "run")
    BROWSER.stop()
    with pytest.raises(BrowserLost, match=r"^[^/]*$"):  # this would be stored, so it has no path
        Web().grade(login(), FOREIGN)


def test_a_forfeit_is_what_a_page_that_does_nothing_scores():
    assert Web().forfeit(login()) == Web().grade(login(), FOREIGN).scores
