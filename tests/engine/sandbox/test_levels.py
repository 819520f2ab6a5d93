"""Each level of protection grades rightly, says what it is, and refuses when it cannot protect."""

import json
import secrets
import shlex
from pathlib import Path

import pytest

from autograder.course.config import FILENAME, PLUGIN
from tests.engine.doors import grades, run, save
from tests.engine.sandbox.courses import RIGHT, RUN_ALL, code, results, small_course
from tests.engine.sandbox.levels import CONFINING, CONTAINER, NEITHER, ROOT_WITH_LANDLOCK, USER

# None of these is loaded before a sandbox is confined, and some need shared libraries.
LATE_IMPORTS = """
import decimal, fractions, os, sqlite3, statistics, xml.dom.minidom
import numpy.polynomial.chebyshev, numpy.testing, yaml
from concurrent.futures import ThreadPoolExecutor
print("é".encode("cp1252"), ThreadPoolExecutor(2).submit(statistics.mean, [1, 3]).result())
print(os.getcwd())
"""
HANGS = "def find_spikes(readings, limit):\n    while True: pass"
TOTALS = {"imports-late": "8", "helper": "8", "hangs": "4", "crashes-first": "8"}


def hand_in_a_class(account):
    small_course(account.home / "course", statement_seconds=10)
    folder = account.submissions
    save(folder / "imports-late.ipynb", code(LATE_IMPORTS, "%time\n" + RIGHT, RUN_ALL))
    save(folder / "hangs.ipynb", code(RIGHT, HANGS))
    save(folder / "crashes-first.ipynb", code("import ctypes\nctypes.string_at(0)", RIGHT))
    hand_in_a_helper(account)


def hand_in_a_helper(account):
    save(account.submissions / "helper" / "work.ipynb", code("from my_answers import *"))
    (account.submissions / "helper" / "my_answers.py").write_text(RIGHT)


def hand_in_one(account, *sources):
    small_course(account.home / "course")
    save(account.submissions / "one.ipynb", code(*sources, RIGHT, RUN_ALL))


def totals(account):
    return {student: row["total"] for student, row in grades(account.out).items()}


def expect_graded(account, protections):
    assert totals(account) == TOTALS
    graded = results(account.out)
    assert {result.protections for result in graded.values()} == {protections}
    assert graded["imports-late"].problems == ()
    computed, scratch, *_ = graded["imports-late"].output.splitlines()
    assert computed == "b'\\xe9' 2"
    assert not Path(scratch).exists()
    assert list(account.tmp.iterdir()) == []


@pytest.mark.parametrize("level", CONFINING, ids=str)
def test_a_level_grades_and_records_its_protections(machine, level):
    account = machine.account(level)
    hand_in_a_class(account)
    account.grade("--jobs", 2)
    expect_graded(account, level.protections)


def test_trust_needs_no_landlock_no_root_and_no_fork(machine):
    account = machine.account(NEITHER)
    hand_in_a_class(account)
    without_fork = "import os; del os.fork, os.forkpty"
    done = account.grade("--jobs", 2, "--trust-submissions", first=without_fork)
    expect_graded(account, ())
    assert "without a sandbox" in done.stdout


def test_with_no_protection_it_refuses_and_says_what_to_do(machine):
    account = machine.account(NEITHER)
    hand_in_one(account, f"open({str(account.home / 'ran')!r}, 'w')")
    done = account.grade(status=2)
    for advice in ("no Landlock", "as root in a container", "--trust-submissions"):
        assert advice in done.stderr
    assert not (account.home / "ran").exists()
    assert set(totals(account).values()) <= {""}
    account.grade("--trust-submissions")
    assert (account.home / "ran").exists()


@pytest.mark.parametrize(
    ("secret", "mode"), [("course", 0o755), ("class", 0o755), ("class", 0o711), ("out", 0o755)]
)
def test_without_landlock_an_open_secret_is_refused_until_the_advice_is_taken(
    machine, secret, mode
):
    account = machine.account(CONTAINER)
    hand_in_one(account)
    account.out.mkdir(mode=0o700)
    (account.home / secret).chmod(mode)
    done = account.grade(status=2)
    assert str(account.home / secret) in done.stderr
    assert set(totals(account).values()) <= {""}
    chmod, change, *paths = shlex.split(done.stderr.splitlines()[-1])
    assert chmod == "chmod"
    assert all(Path(path).is_relative_to(account.home) for path in paths)
    run(chmod, change, *paths)
    account.grade()
    assert totals(account) == {"one": "8"}


def test_with_landlock_open_modes_do_not_matter(machine):
    account = machine.account(ROOT_WITH_LANDLOCK)
    hand_in_one(account)
    for secret in ("course", "class"):
        (account.home / secret).chmod(0o755)
    account.grade()
    assert totals(account) == {"one": "8"}


def test_with_landlock_a_forbidden_package_cannot_even_be_read(machine):
    account = machine.account(USER)
    reads = "print(len(open(os.path.dirname(numpy.__path__[0]) + '/yaml/loader.py').read()) > 0)"
    hand_in_one(account, f"import os, numpy\n{reads}")
    account.grade()
    assert results(account.out)["one"].output == "True\n"
    config = account.home / "course" / FILENAME
    settings = json.loads(config.read_bytes())
    settings["plugins"][0][PLUGIN]["assignments"] = {"smooth": {"forbidden_imports": ["yaml"]}}
    config.write_text(json.dumps(settings))
    account.grade()
    (problem,) = results(account.out)["one"].problems
    assert problem.message.startswith("PermissionError")


def test_without_landlock_a_private_temporary_folder_costs_nothing(machine):
    account = machine.account(CONTAINER)
    small_course(account.home / "course")
    hand_in_a_helper(account)
    account.tmp.chmod(0o700)
    account.grade()
    assert totals(account) == {"helper": "8"}


def test_without_landlock_each_submission_has_its_own_user_and_its_files_are_swept(machine):
    account = machine.account(CONTAINER)
    small_course(account.home / "course")
    strays = {name: Path("/tmp", f"decoy-{secrets.token_hex()}") for name in "ab"}
    for name, stray in strays.items():
        source = f"import os\nopen({str(stray)!r}, 'w').close()\nprint(os.getuid(), os.getgid())"
        save(account.submissions / f"{name}.ipynb", code(source, "import time; time.sleep(0.5)"))
    account.grade("--jobs", 2)
    graded = results(account.out).values()
    assert [result.problems for result in graded] == [(), ()]
    identities = [set(result.output.split()) for result in graded]
    assert identities[0].isdisjoint(identities[1])
    assert "0" not in set.union(*identities)
    assert [stray for stray in strays.values() if stray.exists()] == []
