import zipfile

import pytest

from autograder.course.ipynb import notebook_bytes
from autograder.work import Cell
from examples.synthetic import filled, mistakes
from tests.engine.doors import BIN, ROOT, autograder, grades, run, save


def test_the_committed_template_is_not_stale(cnn):
    committed = (ROOT / "assignments/cnn/cnn.ipynb").read_bytes()
    assert committed == notebook_bytes(cnn.template), "run `autograder build`"


def test_points_change_everywhere_with_one_edit(course, tmp_path):
    course.edit(course.master, "points=4", "points=7")
    course.edit(course.master, "points=2", "points=5")
    autograder("build", cwd=course.root)
    autograder("grade", "dist/smooth/solution.ipynb", "-o", tmp_path / "out", cwd=course.root)
    assert float(grades(tmp_path / "out")["solution"]["moving_average"]) == 7
    assert "7 points" in (course.root / "assignments/smooth/smooth.ipynb").read_text()
    assert [item.points for item in course.load().questions[-1].rubric] == [2.5, 2.5]


@pytest.mark.parametrize("command", ["verify", "build"])
def test_a_missing_package_is_named_before_the_master_runs(course, command):
    course.configure({"assignments": {"smooth": {"packages": ["not-installed-here"]}}})
    course.edit(course.master, "import numpy as np", "import numpy as np, not_installed_here")
    said = autograder(command, cwd=course.root, status=2).stderr
    assert "-m pip install not-installed-here" in said


def test_init_and_new_overwrite_nothing(course):
    before = course.master.read_text()
    assert "not an empty folder" in autograder("init", course.root, status=2).stderr
    assert "exists already" in autograder("new", "smooth", cwd=course.root, status=2).stderr
    assert "lower-case" in autograder("new", "../out", cwd=course.root, status=2).stderr
    assert course.master.read_text() == before


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("mistakes/spikes.toml", '["np.abs(", "("]', '["np.abs(", "abs("]', "loses no points"),
        ("mistakes/spikes.toml", '["np.abs(", "("]', '["+ 1 for", "for"]', "gets no hint"),
        ("styles/running_sum.py", "/ window", "// window", "is right, but loses points"),
        ("styles/running_sum.py", "import numpy", "# loses: spikes\nimport numpy", "should lose"),
        ("test_spikes.py", "student.find_spikes(readings, 3), ", "[2, 6], ", "blank: earns 1"),
        ("test_spikes.py", "share(1)", "share(1)\n@pytest.mark.hidden", "Public checks must catch"),
    ],
)
def test_verify_finds_an_unfair_check(course, file, old, new, fault):
    course.edit(course.checks / file, old, new)
    assert fault in autograder("verify", cwd=course.root, status=1).stdout


def test_an_authors_fixtures_helpers_and_provided_files_work_everywhere(course, tmp_path):
    (course.master.parent / "provided").mkdir()
    (course.master.parent / "provided/units.py").write_text("NEIGHBOURS = 3\n")
    course.edit(
        course.master, "import numpy as np", "import numpy as np\nfrom units import NEIGHBOURS"
    )
    course.edit(
        course.master, "moving_average(readings, 3)", "moving_average(readings, NEIGHBOURS)"
    )
    (course.checks / "data.py").write_text("LIMIT = 3\nSECRET = 0.4321\n")
    (course.checks / "conftest.py").write_text(
        "import pytest\n\n@pytest.fixture\ndef places():\n    return [2, 6]\n"
    )
    checks = course.checks / "test_spikes.py"
    course.edit(checks, "import pytest", "import pytest\nfrom .data import LIMIT, SECRET")
    course.edit(checks, "(student):", "(student, places):")
    course.edit(checks, "3), [2, 6]", "LIMIT), places")
    course.edit(checks, "0.4,", "SECRET,")
    autograder("verify", cwd=course.root)
    autograder("build", cwd=course.root)
    with zipfile.ZipFile(course.root / "dist/smooth/handout.zip") as handout:
        handout.extractall(tmp_path / "handout")
        assert not any(b"0.4321" in handout.read(name) for name in handout.namelist())
    solution = save(tmp_path / "handout/mine.ipynb", filled(course.load()))
    said = run(BIN / "python", "-m", "selfcheck", solution, cwd=solution.parent).stdout
    assert "2 of 2 questions pass" in said


def test_plain_pytest_runs_the_checks_on_a_submission(cnn, tmp_path):
    notebook = save(tmp_path / "a.ipynb", filled(cnn, mistakes(cnn)["relu/no-mask"]))
    said = run(BIN / "pytest", "tests/cnn", "--submission", notebook, "-q", status=1).stdout
    failed = {line.split("::")[0] for line in said.splitlines() if line.startswith("FAILED")}
    assert failed == {"FAILED tests/cnn/test_relu.py", "FAILED tests/cnn/test_training.py"}
    assert "values differ" in said


def test_plain_pytest_does_not_blame_a_question_for_memory_that_another_kept(course, tmp_path):
    course.configure({"limits": {"memory_mb": 400}})
    hoarding = """
hoard = []
def moving_average(r, window=3, right=moving_average):
    if len(r) == 6:
        hoard.append(np.zeros(120 << 20, "u1"))
    return right(r, window)
def find_spikes(r, limit, right=find_spikes):
    np.zeros(150 << 20, "u1")
    return right(r, limit)
"""
    notebook = save(tmp_path / "a.ipynb", [*filled(course.load()), Cell("code", hoarding)])
    said = run(BIN / "pytest", "tests/smooth", "--submission", notebook, cwd=course.root).stdout
    assert "9 passed" in said


def test_help_imports_nothing_slow():
    said = run(BIN / "python", "-X", "importtime", BIN / "autograder", "--help")
    imported = {line.rpartition("|")[2].strip() for line in said.stderr.splitlines()}
    assert "autograder.cli.app" in imported
    assert not imported & {"otter", "nbformat", "pytest", "numpy"}
