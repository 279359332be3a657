import pytest

from tests.support.reviews import Office


@pytest.fixture
def office(server, monkeypatch, tmp_path):
    monkeypatch.setenv("REALITYBENCH_CACHE", str(tmp_path / "cache"))
    return Office(server)
