"""Look at a grader from outside while notebooks run, and after it is stopped."""

import os
import secrets
import signal
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from autograder.results import Status
from tests.engine.doors import grades, save
from tests.engine.sandbox.courses import RIGHT, code, results, small_course
from tests.engine.sandbox.levels import CONFINING, CONTAINER, USER

PATIENCE = 30  # seconds; only a failing test waits this long
# It leaves a sign, then stays inside C, where no Python handler or thread can run.
STAYS = """
import ctypes, os
with open(f"running-{os.getpid()}", "w") as file: pass
ctypes.PyDLL(None).sleep(200)
"""


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return met


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def stays(process):
    with suppress(psutil.Error):
        return Path(process.cwd(), f"running-{process.pid}").exists()
    return False


@contextmanager
def grading(account, count, *options, **more):
    """Yields the grader, its sandboxes and all its descendants, once `count` notebooks run."""
    small_course(account.home / "course", statement_seconds=150, submission_seconds=150)
    for number in range(count):
        save(account.submissions / f"stays-{number}.ipynb", code(STAYS))

    with account.start_grading("--jobs", count, *options, **more) as grader:
        family = []

        def sandboxes():
            assert grader.poll() is None, grader.stdout.read()
            family[:] = psutil.Process(grader.pid).children(recursive=True)
            return list(filter(stays, family))

        try:
            assert until(lambda: len(sandboxes()) == count)
            yield grader, sandboxes(), family
        finally:
            grader.kill()
            for process in filter(is_alive, family):
                with suppress(psutil.NoSuchProcess):
                    process.kill()


@pytest.mark.parametrize(
    ("level", "options"),
    [(USER, ()), (CONTAINER, ()), (USER, ("--trust-submissions",))],
    ids=["landlock", "separate-user", "trusted"],
)
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_nothing_outlives_a_stopped_run(machine, level, options, stop):
    account = machine.account(level)
    with grading(account, 2, *options) as (grader, sandboxes, family):
        folders = [Path(sandbox.cwd()) for sandbox in sandboxes]
        # A terminal sends Ctrl-C to the whole group, which this grader leads; `kill` to it alone.
        (os.killpg if stop == signal.SIGINT else os.kill)(grader.pid, stop)
        assert grader.wait(PATIENCE) == (130 if stop == signal.SIGINT else -stop)
        assert until(lambda: not any(map(is_alive, family)))
    if stop == signal.SIGINT or not options:  # on trust there is no server to sweep up
        assert [*filter(Path.exists, folders), *account.tmp.iterdir()] == []
    if stop == signal.SIGINT:
        assert {row["total"] for row in grades(account.out).values()} <= {""}


def test_the_death_of_the_fork_server_is_nobodys_zero(machine):
    account = machine.account(USER)
    with grading(account, 1) as (grader, (sandbox,), family):
        sandbox.parent().terminate()
        assert grader.wait(PATIENCE) == 1
        assert until(lambda: not any(map(is_alive, family)))
    assert list(account.tmp.iterdir()) == []
    assert results(account.out)["stays-0"].status is Status.GRADER_ERROR


def held_in_memory(process, texts):
    found = set()
    with open(f"/proc/{process.pid}/mem", "rb", buffering=0) as memory:
        for region in Path(f"/proc/{process.pid}/maps").read_text().splitlines():
            span, access = region.split()[:2]
            start, end = (int(part, 16) for part in span.split("-"))
            if access.startswith("rw"):
                data = os.pread(memory.fileno(), end - start, start)
                found |= {name for name, text in texts.items() if text.encode() in data}
    return found


@pytest.mark.parametrize("level", CONFINING, ids=str)
def test_a_sandbox_inherits_no_secret_and_no_descriptor(machine, level):
    account = machine.account(level)
    texts = {
        "own notebook": "ctypes.PyDLL(None).sleep(200)",
        "reference": "starts = range(len(readings) - window + 1)",
        "hidden check": "Spikes are found in a long, noisy series",
        "classmate": "classmate_" + secrets.token_hex(),
        "environment": secrets.token_hex(),
    }
    account.variables["DECOY"] = texts["environment"]
    save(account.submissions / f"a-{texts['classmate']}.ipynb", code(texts["classmate"], RIGHT))
    decoy = account.home / "held-open"

    def descriptors(process):
        targets = set()
        for path in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):  # the grader opens and closes files as it watches
                targets.add(os.readlink(path))
        return targets

    with decoy.open("w") as file, grading(account, 1, pass_fds=[file.fileno()]) as running:
        grader, (sandbox,), _ = running
        assert held_in_memory(grader, texts) == set(texts)
        assert held_in_memory(sandbox, texts) == {"own notebook"}
        assert str(decoy) in descriptors(grader)
        assert descriptors(grader) & descriptors(sandbox) <= {os.devnull}
        assert not any(str(account.out) in target for target in descriptors(sandbox))
