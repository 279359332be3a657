import pytest

from tests.support.reports import register


@pytest.fixture(autouse=True)
def _outside_suites(monkeypatch, tmp_path):
    register(tmp_path / "packages")
    monkeypatch.syspath_prepend(tmp_path / "packages")
