"""A real scheduler and two real workers, on loopback."""

import json
import os
import subprocess
import threading
import time
from contextlib import ExitStack
from functools import partial

import distributed
import pytest

from benchmarks.cohort import write_cohort
from tests.engine.doors import BIN, ROOT, autograder, grades, save
from tests.engine.gradebook.classroom import Classroom
from tests.engine.imported.courses import bundle, code, ok_file, write

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.fixture
def scheduler(tmp_path):
    """Its address, and a way to start a worker for it."""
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
        options = *LOCAL, "--no-nanny", "--nthreads", "1", "--name"
        yield address, partial(start, "worker", address, *options)


@pytest.fixture
def cluster(scheduler):
    address, start_worker = scheduler
    workers = [start_worker(name) for name in "ab"]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        yield address, client, workers


def test_it_says_that_it_waits_for_a_worker(scheduler, tmp_path):
    (address, start_worker), room = scheduler, Classroom(tmp_path)
    command = [BIN / "autograder", "grade", room.hand_in("a"), "-o", room.out]
    command += ["--course", room.course, "--scheduler", address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        deadline = threading.Timer(120, run.kill)
        deadline.start()
        assert any("Waiting for one" in line for line in run.stderr)
        start_worker("late")
        assert run.wait() == 0
        deadline.cancel()
    assert room.rows()["a"]["total"] == "7"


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


def test_the_data_lab(cluster, bikes, tmp_path):
    notebook = save(tmp_path / "ada.ipynb", bikes.partly_right)
    options = "--course", bikes.root, "--scheduler", cluster[0]
    autograder("grade", notebook, "-o", tmp_path / "out", *options)
    row = grades(tmp_path / "out")["ada"]
    assert {question: float(row[question]) for question in bikes.scores} == bikes.scores


def test_an_imported_assignment(cluster, tmp_path):
    tests = {"q.py": ok_file("q", ">>> word\n'data'")}
    course = bundle(tmp_path / "autograder.zip", tests, files={"word.txt": "data"})
    notebook = write(tmp_path / "class/ada.ipynb", [code("word = open('word.txt').read()")])
    autograder(
        "grade", notebook, "-o", tmp_path / "out", "--course", course, "--scheduler", cluster[0]
    )
    assert grades(tmp_path / "out")["ada"]["q"] == "1"
