"""A fault of the machine is loud and quick, and is never a student's low score."""

import os
import resource
import sys

import pytest

from autograder.errors import UserError
from autograder.grading.session import open_grader
from autograder.results import Status
from autograder.sandbox import confined, unconfined
from autograder.work import Work
from tests.engine.doors import BIN, autograder, grades, run, save
from tests.engine.sandbox.courses import RIGHT, code, results, small_course
from tests.engine.sandbox.levels import IS_ROOT, USER
from tests.engine.sandbox.test_running import grading

MB = 2**20
# A folder of 256 KB that only this command sees, and that goes when it ends.
IN_A_SMALL_FOLDER = 'mount -t tmpfs -o size=256k small "$TMPDIR" && exec "$@"'
LARGE = "# " + "padding " * 100_000


@pytest.fixture
def arguments(tmp_path):
    course = small_course(tmp_path / "course")
    for name in "ab":
        save(tmp_path / "class" / f"{name}.ipynb", code(RIGHT))
    return "grade", tmp_path / "class", "-o", tmp_path / "out", "--course", course, "--jobs", 2


@pytest.mark.parametrize("level", [(), ("--trust-submissions",)], ids=["confined", "trusted"])
def test_a_full_temporary_folder_is_nobodys_score(tmp_path, arguments, level):
    if not IS_ROOT or run("unshare", "--mount", "true", status=None).returncode:
        pytest.skip("only root can mount a small folder")
    save(tmp_path / "class/helper/work.ipynb", code("from mine import *"))
    (tmp_path / "class/helper/mine.py").write_text(RIGHT + LARGE)
    writes = f"with open('mine.py', 'w') as file: file.write({RIGHT + LARGE!r})"
    save(tmp_path / "class/writes.ipynb", code(writes, "from mine import *"))
    (tmp_path / "tmp").mkdir()
    small = "unshare", "--mount", "sh", "-c", IN_A_SMALL_FOLDER, "sh", BIN / "autograder"
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    run(*small, *arguments, "--jobs", 1, *level, env=environment, status=1)
    rows = grades(tmp_path / "out")
    for student in ("helper", "writes"):
        assert (rows[student]["status"], rows[student]["total"]) == ("grader_error", "")
        assert "No space left" in results(tmp_path / "out")[student].cause
    assert "2 done now, 2 unchanged" in autograder(*arguments, *level).stdout
    assert {row["total"] for row in grades(tmp_path / "out").values()} == {"8"}


@pytest.mark.parametrize(
    ("kind", "value", "said"),
    [
        (resource.RLIMIT_AS, 100 * MB, "ulimit -v"),
        (resource.RLIMIT_AS, 450 * MB, "500 MB of memory"),  # enough for us, but not for a sandbox
        (resource.RLIMIT_DATA, 100 * MB, "ulimit -d"),
        (resource.RLIMIT_NOFILE, 10, "ulimit -n"),
        (resource.RLIMIT_NOFILE, 40, "ulimit -n"),
        (resource.RLIMIT_FSIZE, 4 * MB, "ulimit -f"),
    ],
)
def test_too_low_a_limit_is_a_clear_error(arguments, kind, value, said):
    def lower():
        resource.setrlimit(kind, (value, value))

    done = autograder(*arguments, status=2, preexec_fn=lower, timeout=60)
    assert said in done.stderr
    assert "Traceback" not in done.stderr


def test_grading_needs_no_thread(tmp_path, arguments):
    def lower():
        resource.setrlimit(resource.RLIMIT_STACK, (1000 * MB, resource.RLIM_INFINITY))
        resource.setrlimit(resource.RLIMIT_AS, (1000 * MB, 1000 * MB))

    autograder(*arguments, preexec_fn=lower, timeout=60)
    assert {row["total"] for row in grades(tmp_path / "out").values()} == {"8"}


@pytest.mark.parametrize("command", ["grade", "verify", "build"])
def test_ctrl_c_while_the_checks_are_collected(tmp_path, arguments, command):
    course = tmp_path / "course"
    with (course / "tests/smooth/test_spikes.py").open("a") as file:
        file.write("import os, signal\nos.kill(os.getpid(), signal.SIGINT)\n")
    words = arguments if command == "grade" else [command]
    assert "Traceback" not in autograder(*words, cwd=course, status=130).stderr


def test_a_sandbox_that_the_machine_kills_is_nobodys_zero(machine):
    account = machine.account(USER)
    with grading(account, 1) as (grader, (sandbox,), _):
        sandbox.kill()
        assert grader.wait(30) == 1
    assert "killed from outside" in results(account.out)["stays-0"].cause


@pytest.mark.parametrize("how", ["os.kill(os.getpid(), 9)", "signal.raise_signal(9)"])
def test_a_notebook_cannot_pass_itself_off_as_killed(course, how):
    with open_grader(course.load(), trust=False) as grader:
        result = grader.grade(Work("a.ipynb", tuple(code(f"import os, signal\n{how}", RIGHT))))
    assert [question.passed for question in result.questions] == [True, True]
    assert "PermissionError" in result.problems[0].message


@pytest.mark.parametrize(
    ("program", "said"),
    [("import absent_module", "absent_module"), ("import time; time.sleep(60)", "within 1 s")],
)
def test_a_sandbox_that_does_not_start_is_reported_with_the_cause(
    course, monkeypatch, program, said
):
    for module in (confined, unconfined):
        monkeypatch.setattr(module, "START_SECONDS", 1)
        monkeypatch.setattr(module, "command", lambda *a, **k: [sys.executable, "-c", program])
    with pytest.raises(UserError, match=said), open_grader(course.load(), trust=False):
        pass
    with open_grader(course.load(), trust=True) as grader:
        result = grader.grade(Work("a.ipynb", tuple(code(RIGHT))))
    assert result.status is Status.GRADER_ERROR
    assert said in result.cause


def test_a_sandbox_that_cannot_be_confined_is_reported_with_the_cause(course, monkeypatch):
    def refusing(*arguments, command=confined.command, **options):
        *words, program = command(*arguments, **options)
        broken = "import os; os.chdir = lambda folder: os.mkdir('/proc/refused')"
        return [*words, f"{broken}; {program}"]

    monkeypatch.setattr(confined, "command", refusing)
    with pytest.raises(UserError, match="/proc/refused"), open_grader(course.load(), trust=False):
        pass
