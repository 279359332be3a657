import os
import subprocess
import sys
import time
from contextlib import closing

import pytest

from realitybench.core.workers.local import Processes
from realitybench.core.workers.pool import WorkerDied, start_pool, work_through
from tests.support.scenes import write_tasks


def test_a_job_that_kills_its_worker_takes_no_other_with_it():
    done = list(work_through(lambda n: os._exit(1) if n == 7 else n * n, range(30), 2))
    assert isinstance(done.pop(7)[1], WorkerDied)
    assert done == [(n, n * n) for n in range(30) if n != 7]


def test_jobs_are_drawn_only_a_little_ahead():
    jobs = iter(range(10_000))
    results = work_through(abs, jobs, 1)
    assert next(results) == (0, 0)
    results.close()
    assert next(jobs) < 20


def test_a_script_without_a_main_guard_runs_once_and_in_any_folder(tmp_path):
    write_tasks(tmp_path / "tasks.jsonl", 2)
    (tmp_path / "random.py").write_text("raise SystemExit('not the standard one')")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "script.py").write_text(
        "import realitybench\nprint('started')\n"
        "print(realitybench.run('shapes', 'baseline/scatter', data='tasks.jsonl').scored)"
    )
    done = subprocess.run([sys.executable, "bin/script.py"], text=True, capture_output=True)
    assert (done.stdout, done.stderr) == ("started\n2\n", "")


def test_no_job_waits_for_anothers_result(tmp_path):
    def wait_for_file(name):
        while not (tmp_path / name).exists():
            time.sleep(0.01)
        return name

    (tmp_path / "quick").touch()
    with closing(start_pool(wait_for_file, 2, str)) as pool:
        slow, quick = pool.submit("slow"), pool.submit("quick")
        assert (quick.result(60), slow.done()) == ("quick", False)
        (tmp_path / "slow").touch()
        assert slow.result(60) == "slow"


def test_workers_that_cannot_start_leave_no_one_waiting(monkeypatch):
    def submit(*_):
        raise OSError("too many processes")

    monkeypatch.setattr(Processes, "submit", submit)
    with pytest.raises(OSError, match="too many processes"):
        list(work_through(abs, range(3), 1))
