"""A smoke test. Playwright cannot drive a stock Firefox, so this speaks its Marionette protocol."""

import json
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

FIREFOX = shutil.which("firefox-esr")
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
PREFERENCES = {
    "marionette.port": 0,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "fission.autostart": False,  # fewer processes to start
    "dom.ipc.processPrelaunch.enabled": False,
    # Marionette turns most background traffic off, but only once it has started.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
}


def until(look):
    deadline = time.monotonic() + 90
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Marionette:
    def __init__(self, connection):
        self._file = connection.makefile("rwb")
        self._read()
        self.send("NewSession", timeouts={"implicit": 30_000})

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._file.write(b"%d:%s" % (len(message), message))
        self._file.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result.get("value")

    def click(self, selector):
        found = self.send("FindElement", using="css selector", value=selector)
        self.send("ElementClick", id=found[ELEMENT])

    def value(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])

    def text(self, selector):
        found = self.send("FindElement", using="css selector", value=selector)
        return self.send("GetElementText", id=found[ELEMENT])

    def _read(self):
        length = b"".join(iter(lambda: self._file.read(1) or b":", b":"))
        return json.loads(self._file.read(int(length)))


@pytest.fixture
def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    preferences = {**PREFERENCES, "browser.download.dir": str(tmp_path / "saved")}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    (tmp_path / "saved").mkdir()
    process = subprocess.Popen(
        [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile, "about:blank"],
        env=os.environ | {"HOME": str(tmp_path), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        file = profile / "MarionetteActivePort"
        port = int(until(lambda: file.exists() and file.read_text()))
        with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
            yield Marionette(connection)
    finally:
        process.kill()
        process.wait()


@pytest.mark.skipif(not FIREFOX, reason="firefox-esr is not installed; 'make browser' gets it")
def test_a_site_can_be_read_in_firefox(firefox, lab):
    firefox.send("Navigate", url=lab)
    firefox.click(".summary thead .info")
    assert firefox.text("#tip") == "Puzzles that come out."
    firefox.click("#theme")
    firefox.click(".fall a")
    assert "25 of 32 items" in firefox.text(".view:not([hidden]) .count")
    firefox.click(".item")
    firefox.click("#viewer .picture:has(.box)")
    assert firefox.text("#zoom .steps li") == "Open it."
    assert until(lambda: firefox.value("document.querySelector('#zoom img').width > 300"))
    for left in (1, 0):
        firefox.value("history.back()")
        until(lambda n=left: firefox.value("document.querySelectorAll('dialog[open]').length") == n)

    firefox.send("Refresh")
    assert firefox.value("getComputedStyle(document.body).backgroundColor") == "rgb(15, 17, 21)"
    firefox.click(".menu summary")
    for name in ("leaderboard.md", "answers.csv"):
        firefox.click(f"[download='{name}']")
        stored, saved = Path(lab.removeprefix("file://")).with_name(name), Path("saved", name)
        until(lambda a=stored, b=saved: b.exists() and b.read_bytes() == a.read_bytes())
