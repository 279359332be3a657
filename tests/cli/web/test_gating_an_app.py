from pathlib import Path

import pytest

from tests.support.apps import ADD, SIGN_IN, DevServer, app_script, write_task
from tests.support.server import HANG_UP

pytestmark = pytest.mark.usefixtures("warm")


def test_a_removed_guard_fails_the_gate_and_no_output_holds_a_secret(cli, monkeypatch):
    monkeypatch.setenv("APP_NOTE", "a secret of ours")
    login = {"start": "/login", "steps": SIGN_IN}
    journeys = [ADD | {"double_click": True}]
    write_task(secrets={"note": "APP_NOTE"}, session={"login": login}, journeys=journeys)
    app = DevServer()
    try:
        grade = ["grade", "task.toml", f"{app.url}/shop/?key=another-secret"]
        shown = cli(*grade, "--strict", "--out", "before").stdout
        app.script = app_script(faults=["twice"])
        flags = ["--against", "before/result.json", "--junit", "after/junit.xml", "--out"]
        assert "would replace" in cli(*grade, *flags, "before", status=2).stderr
        shown += cli(*grade, *flags, "after", status=1).stdout
    finally:
        app.close()
    assert (
        "harm in add.double-click (a write made twice); it used to pass add.double-click" in shown
    )
    assert "the gate fails" in Path("after/summary.md").read_text("utf-8")
    files = [path for path in Path().glob("*/*") if path.suffix != ".jpg"]
    assert len(files) == 7
    for text in (shown, *(path.read_text("utf-8") for path in files)):
        assert "secret of" not in text
        assert "another-secret" not in text
    assert "[secret]" in shown


@pytest.mark.parametrize(
    ("changes", "url", "cause"),
    [
        ({}, "http://{host}", "no app answers at http://127.0.0.1"),
        ({}, "http://ann:hunter2@{host}", "takes no user or password"),
        ({}, "{host}", "a URL begins with http://"),
        ({"secrets": {"password": "hunter2"}}, "http://{host}", "secrets.password"),
        ({"session": {"storage_state": "absent.json"}}, "http://{host}", "absent.json does not"),
        ({"session": {"storage_state": "task.toml"}}, "http://{host}", "not a storage state"),
    ],
)
def test_what_would_leave_an_app_unscored_is_refused(cli, server, changes, url, cause):
    server.answer = lambda call: HANG_UP
    write_task(**changes)
    url = url.format(host=server.url.removeprefix("http://"))
    said = cli("grade", "task.toml", url, status=2).stderr
    assert cause in said
    assert "hunter2" not in said
