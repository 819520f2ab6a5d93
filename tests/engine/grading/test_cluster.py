"""A real scheduler and two real workers, on loopback."""

import json
import os
import subprocess
import time
from contextlib import ExitStack

import distributed
import pytest

from benchmarks.cohort import write_cohort
from tests.engine.doors import BIN, ROOT, autograder, grades

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(*arguments):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            settings = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
            process = subprocess.Popen([BIN / "dask", *arguments], cwd="/", env=settings, **quiet)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        start("scheduler", *LOCAL, "--port", "0", "--scheduler-file", file)
        address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        workers = [
            start("worker", address, *LOCAL, "--no-nanny", "--nthreads", "1", "--name", name)
            for name in "ab"
        ]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield address, client, workers


def test_grades_equal_the_local_ones_though_a_worker_is_killed(cnn, cluster, tmp_path):
    address, client, workers = cluster
    write_cohort(cnn, tmp_path / "class", 24, seed=3)
    (tmp_path / "class/empty.ipynb").write_bytes(b"")
    autograder("grade", tmp_path / "class", "-o", tmp_path / "local")
    command = [BIN / "autograder", "grade", tmp_path / "class", "-o", tmp_path / "remote"]
    with subprocess.Popen(
        [*command, "--scheduler", address], cwd=ROOT, stdout=subprocess.PIPE
    ) as run:

        def first_is_at_work():
            states = client.run(
                lambda dask_worker: (
                    dask_worker.name,
                    dask_worker.state.executed_count,
                    dask_worker.state.executing_count,
                )
            )
            return any(name == "a" and done >= 2 and busy for name, done, busy in states.values())

        wait_for(first_is_at_work)
        workers[0].kill()
        assert b"(25 done now" in run.communicate(timeout=300)[0]
    assert run.returncode == 0
    assert grades(tmp_path / "remote") == grades(tmp_path / "local")
    assert "Landlock" in (tmp_path / "remote/report.html").read_text()
    left = client.run(
        lambda dask_worker: [name for name in dask_worker.plugins if "autograder" in name]
    )
    assert list(left.values()) == [[]]
