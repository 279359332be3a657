import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("warm")

KEY = "sk-a-key-that-must-stay-secret"


def needs(result):
    listed = [need for suite in result["suites"].values() for need in suite["needs"]]
    return {need["name"]: need for need in listed + result["models"]}


def test_it_finds_what_is_there_and_shows_no_key(cli, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    text, as_json = cli("doctor"), cli("doctor", "--json")
    assert KEY not in text.stdout + text.stderr + as_json.stdout + as_json.stderr
    assert "web: ready" in text.stdout
    result = json.loads(as_json.stdout)
    assert all(suite["ready"] for suite in result["suites"].values())
    found = {name: need["found"] for name, need in needs(result).items()}
    assert (found["GEMINI_API_KEY"], found["OPENAI_API_KEY"]) == ("set", None)


def test_whatever_is_missing_comes_with_its_command(cli, monkeypatch):
    browser = Path("browser").absolute()
    browser.write_text("#!/bin/sh\necho 'libnss3.so: cannot open' >&2\nexit 127\n")
    browser.chmod(0o755)
    monkeypatch.setenv("REALITYBENCH_CHROMIUM", str(browser))
    monkeypatch.setenv("REALITYBENCH_CACHE", "empty")
    monkeypatch.delenv("REALITYBENCH_BLENDER_PYTHON", raising=False)
    result = cli.json("doctor")
    assert (result["suites"]["web"]["ready"], result["suites"]["photo"]["ready"]) == (False, True)
    named = needs(result)
    assert "libnss3.so" in named["Chromium"]["problem"]
    assert "playwright install" in named["Chromium"]["command"]
    assert named["Blender"]["command"].endswith("realitybench install-blender")
    assert all(need["found"] or need["command"] for need in named.values())
