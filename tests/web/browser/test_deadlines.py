import asyncio

import psutil
import pytest

from realitybench.web.browser.deadlines import within


def test_a_limit_stretches_on_a_busy_machine_only(monkeypatch):
    monkeypatch.setattr(psutil, "getloadavg", lambda: (1e9, 0, 0))
    assert asyncio.run(within(0.01, asyncio.sleep(0.1, "done"))) == "done"
    monkeypatch.setattr(psutil, "getloadavg", lambda: (0, 0, 0))
    with pytest.raises(TimeoutError):
        asyncio.run(within(0.01, asyncio.sleep(60)))
