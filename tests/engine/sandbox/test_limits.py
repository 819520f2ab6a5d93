"""Code just inside a limit loses nothing; past the overall limit, nothing becomes a silent zero."""

import pytest

from tests.engine.doors import autograder, grades, save
from tests.engine.sandbox.courses import RIGHT, RUN_ALL, code, feedback, results, small_course

TOOLS = """
import threading, time

def work(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds: pass

def wait_in_threads(count):
    threading.stack_size(1 << 17)
    for _ in range(count): threading.Thread(target=time.sleep, args=[60], daemon=True).start()
    time.sleep(0.2)
"""
INSIDE = {
    "time": "work(0.7)",
    "sleep": "time.sleep(0.5)",
    "memory": "held = bytes(150 << 20)",
    "scratch": "open('kept', 'wb').write(bytes(7 << 20))",
    "file-count": "for n in range(100): open(str(n), 'w').close()",
    "threads": "wait_in_threads(3)",
}
OUTSIDE = {
    "time": ("work(1.4)", "ran for more than 1 s"),
    "sleep": ("time.sleep(5)", "slept or waited for more than 1 s"),
    "memory": ("held = bytes(2048 << 20)", "more than 2048 MB of memory"),
    "scratch": ("open('kept', 'wb').write(bytes(9 << 20))", "more than 8 MB of files"),
    "file-count": ("for n in range(140): open(str(n), 'w').close()", "more than 8 MB of files"),
    "threads": ("wait_in_threads(70)", "more than 64 threads"),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    course = small_course(folder / "course", submission_seconds=2.5, memory_mb=2048)
    for name, statement in INSIDE.items():
        save(folder / "class" / f"inside-{name}.ipynb", code(TOOLS, statement, RIGHT, RUN_ALL))
    for name, (statement, _) in OUTSIDE.items():
        save(folder / "class" / f"outside-{name}.ipynb", code(TOOLS, statement, RIGHT, RUN_ALL))
    save(folder / "class" / "overall.ipynb", code(TOOLS, *["work(0.7)"] * 5, RIGHT, RUN_ALL))
    autograder("grade", folder / "class", "-o", folder / "out", "--course", course)
    return folder / "out"


@pytest.mark.parametrize("name", INSIDE)
def test_a_limit_from_both_sides(out, name):
    graded, rows = results(out), grades(out)
    assert graded[f"inside-{name}"].problems == ()
    (problem,) = graded[f"outside-{name}"].problems
    statement, message = OUTSIDE[name]
    assert problem.place.source == statement
    assert message in problem.message
    assert rows[f"inside-{name}"]["total"] == rows[f"outside-{name}"]["total"] == "8"


def test_past_the_overall_limit_staff_decide(out):
    row = grades(out)["overall"]
    assert (row["status"], row["moving_average"], row["spikes"]) == ("graded", "", "")
    assert "all of its 2.5 s" in results(out)["overall"].attention[0]
    assert row["attention"]
    assert "The run ended before this question did" in feedback(out, row)
