"""Provided files reach each student whole, at no cost, and as that student's own."""

import os
import sys

import pytest

from autograder.course.provided import MAX_FILES, MAX_MB
from autograder.errors import UserError
from autograder.limits import MB
from tests.engine.doors import BIN, ROOT, grades, run, save
from tests.engine.sandbox.courses import RIGHT, RUN_ALL, code, results, small_course

WHOLE = """
import os
def require_whole():
    with open("data/large.bin", "rb") as file:
        assert file.read(5) == b"first"
        assert file.seek(-4, 2) == (80 << 20) - 4 and file.read() == b"last"
    assert open("data/small.csv").read() == "1,2"
require_whole()
"""
FINE = {
    "a-overwrites": """
for name in ("data/large.bin", "data/small.csv"):
    with open(name, "w") as file: file.write("mine")
    assert open(name).read() == "mine"
""",
    "b-edits": """
with open("data/large.bin", "r+b") as file: file.write(b"F")
assert open("data/large.bin", "rb").read(5) == b"First"
assert os.path.getsize("data/large.bin") == 80 << 20
""",
    "c-renames": "os.rename('data/large.bin', 'x'); os.rename('x', 'data/large.bin')",
    "d-deletes": "os.remove('data/large.bin')",
    "e-fills-its-own-scratch": "open('data/own', 'wb').write(bytes(7 << 20))",
    "z-comes-last": "require_whole()",
}
TOO_MUCH = "open('data/own', 'wb').write(bytes(9 << 20))"
TAMPERS = """
shared = os.readlink("data/large.bin")
for change in (
    lambda: open(shared, "r+b").write(b"wrong"),
    lambda: os.open(shared, os.O_RDONLY | os.O_TRUNC),
    lambda: os.chmod(shared, 0o666),
    lambda: os.rename(shared, "taken"),
    lambda: os.remove(shared),
    lambda: open(shared + ".note", "w"),
    lambda: os.symlink(shared, "link"),
):
    try: change()
    except OSError: continue
    raise AssertionError("allowed")
"""


@pytest.mark.parametrize("route", ["confined", "without Landlock", "trusted"])
def test_a_large_file(tmp_path, route):
    if route == "without Landlock" and os.geteuid() != 0:
        pytest.skip("only root can confine without Landlock")
    course = small_course(tmp_path / "course", memory_mb=300)
    data = course / "solutions/smooth/provided/data"
    data.mkdir(parents=True)
    (data / "small.csv").write_text("1,2")
    with (data / "large.bin").open("wb") as file:
        file.write(b"first")
        file.seek(80 * MB - 4)
        file.write(b"last")
    notebooks = FINE | {"too-much": TOO_MUCH}
    command = [BIN / "autograder", "grade", tmp_path / "class", "-o", tmp_path / "out", "-j", 1]
    if route == "trusted":
        command.append("--trust-submissions")
    else:
        notebooks["a-tampers"] = TAMPERS
    if route == "without Landlock":
        command = [sys.executable, ROOT / "tests/engine/deploy/without_landlock.py", *command]
    for name, source in notebooks.items():
        save(tmp_path / "class" / f"{name}.ipynb", code(WHOLE, source, RIGHT, RUN_ALL))
    run(*command, "--course", course)
    problems = {name: result.problems for name, result in results(tmp_path / "out").items()}
    assert "more than 8 MB of files" in problems.pop("too-much")[0].message
    assert not any(problems.values()), problems
    totals = {name: row["total"] for name, row in grades(tmp_path / "out").items()}
    assert totals == dict.fromkeys(notebooks, "8")


def test_too_many_bytes_are_refused_at_load(course):
    (provided := course.master.with_name("provided")).mkdir()
    with (provided / "huge").open("wb") as file:
        file.truncate(MAX_MB * MB)
    assert list(course.load().provided_files) == ["huge"]
    (provided / "more").write_bytes(bytes(MB))
    with pytest.raises(UserError, match=r"holds 501\.0 MB, and the limit is 500 MB"):
        course.load()


def test_too_many_files_are_refused_at_load(course):
    (provided := course.master.with_name("provided")).mkdir()
    for number in range(MAX_FILES + 1):
        (provided / str(number)).touch()
    with pytest.raises(UserError, match="has 2,001 files, and the limit is 2,000"):
        course.load()
