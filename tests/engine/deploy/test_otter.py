"""Stock `otter run` on the bundle gives what `autograder grade` gives."""

import json
import pickle
import sys
import zipfile

import pytest
from otter.run import main as otter_run

from autograder.grading.reference import Reference
from autograder.otter_plugin import _test_file
from autograder.results import QuestionResult
from autograder.work import Cell
from examples.synthetic import filled
from tests.engine.deploy.outputs import always_visible, partly_right, scores
from tests.engine.doors import BIN, autograder, grades, run, save

# Right on the one public input. On any other, it raises an error that quotes the input.
ECHO = """
import numpy as np

def moving_average(readings, window=3):
    if len(readings) != 6 and readings[0] != 5:
        raise ValueError("SEC" + f"RET {readings}")
    return np.convolve(readings, np.ones(window) / window, "valid")
"""
# Right only if the first number that NumPy draws is the one that follows from the seed.
SEEDED = """
def find_spikes(readings, limit):
    lucky = np.random.random() == np.random.RandomState(1234).random()
    distance = abs(readings[1:-1] - np.convolve(readings, np.ones(3) / 3, "valid"))
    return list(np.flatnonzero(distance > limit) + 1) if lucky else []
"""
LOAD_WITHOUT_US = """
import pickle, sys
sys.modules["autograder"] = None
results = pickle.load(open(sys.argv[1], "rb"))
print(results.total, results.possible)
"""


def through_otter(bundle, notebook):
    folder = notebook.with_suffix("")
    folder.mkdir()
    done = run(BIN / "otter", "run", "-a", bundle, "-o", folder, notebook, cwd=folder)
    return json.loads((folder / "results.json").read_bytes()), done.stdout


@pytest.fixture(scope="module")
def both(cnn, dist, tmp_path_factory):
    """Otter's results and our row, for each of three notebooks."""
    folder = tmp_path_factory.mktemp("otter")
    cells = {"right": filled(cnn), "partly": partly_right(cnn), "blank": cnn.template}
    paths = {name: save(folder / "class" / f"{name}.ipynb", each) for name, each in cells.items()}
    autograder("grade", folder / "class", "-o", folder / "out")
    rows = grades(folder / "out")
    bundle = dist / "autograder.zip"
    return {name: (through_otter(bundle, path)[0], rows[name]) for name, path in paths.items()}


@pytest.mark.parametrize(
    ("name", "least", "most"), [("right", 94, 94), ("partly", 60, 90), ("blank", 0, 0)]
)
def test_the_routes_agree_question_by_question(cnn, both, name, least, most):
    results, row = both[name]
    automatic = [question for question in cnn.questions if not question.written]
    assert scores(results) == pytest.approx({q.id: float(row[q.id]) for q in automatic}, abs=0.005)
    assert least <= sum(scores(results).values()) <= most
    assert [t["max_score"] for t in results["tests"] if "score" in t] == [
        q.points for q in automatic
    ]


def test_no_hidden_check_or_score_is_visible(cnn, both):
    checks = [check for exercise in Reference(cnn).exercises for check in exercise.checks]
    public = {check.title for check in checks if not check.hidden}
    hidden = {check.title for check in checks if not any(check.title in each for each in public)}
    assert hidden
    for results, _ in both.values():
        assert {t["visibility"] for t in results["tests"] if "score" in t} == {"hidden"}
        assert not [title for title in hidden if title in always_visible(results)]
    assert "you have 45, expected 40" in always_visible(both["partly"][0])


def test_all_passed_never_stands_alone(both):
    lines = always_visible(both["right"][0]).split("\n")
    after = [lines[n + 1] for n, line in enumerate(lines) if "All test cases passed" in line]
    assert len(after) == 18
    assert sum("Hidden checks count too" in line for line in after) >= 17


def test_a_question_that_was_never_reached_does_not_pass():
    file = _test_file(QuestionResult("late", 5, None, ()))
    assert (file.score, file.possible) == (0, 5)
    assert "The run ended before this question" in file.summary(public_only=True)


def graded_both_ways(course, cells, tmp_path):
    autograder("build", "--course", course.root, "-o", tmp_path / "dist")
    notebook = save(tmp_path / "class" / "student.ipynb", [Cell("code", cell) for cell in cells])
    autograder("grade", notebook, "--course", course.root, "-o", tmp_path / "out")
    results, printed = through_otter(tmp_path / "dist/smooth/autograder.zip", notebook)
    return results, printed, grades(tmp_path / "out")["student"]


def test_points_possible_show_hidden_and_seed(course, tmp_path):
    course.configure(points_possible=40, show_hidden=True, show_stdout=True, seed=1234)
    results, printed, row = graded_both_ways(course, [ECHO, SEEDED], tmp_path)
    assert scores(results) == {"moving_average": 1, "spikes": 4}
    assert results["score"] == float(row["total"]) == 5 / 8 * 40
    assert {t["visibility"] for t in results["tests"] if "score" in t} == {"after_published"}
    feedback = (tmp_path / "out/feedback/student.html").read_text()
    for received in (json.dumps(results), feedback):
        assert "Any window that fits works" in received
        assert "SECRET" not in received + printed
    assert "Any window" not in always_visible(results)


def test_score_threshold_and_another_seed(course, tmp_path):
    course.configure(score_threshold=0.5, seed=4321)
    results, _, row = graded_both_ways(course, [ECHO, SEEDED], tmp_path)
    assert scores(results) == {"moving_average": 1, "spikes": 0}
    assert results["score"] == float(row["total"]) == 0


def test_a_met_threshold_in_a_hostile_zip_and_results_that_load_anywhere(course, tmp_path):
    """Otter would unpickle the log, and its kernel would run the module, outside any sandbox."""
    course.configure(score_threshold=0.5, points_possible=3, seed=1234)
    autograder("build", "--course", course.root, "-o", tmp_path / "dist")
    notebook = save(tmp_path / "student.ipynb", [Cell("code", ECHO), Cell("code", SEEDED)])
    decoy = tmp_path / "decoy"
    with zipfile.ZipFile(tmp_path / "student.zip", "w") as archive:
        archive.write(notebook, notebook.name)
        archive.writestr(".OTTER_LOG", f"cos\nmkdir\n(V{decoy}\ntR.")
        archive.writestr("ipykernel_launcher.py", f"import os; os.mkdir({str(decoy)!r})")
    results = otter_run(
        str(tmp_path / "student.zip"),
        autograder=str(tmp_path / "dist/smooth/autograder.zip"),
        output_dir=str(tmp_path),
    )
    assert not decoy.exists()
    autograder("grade", notebook, "--course", course.root, "-o", tmp_path / "out")
    score = json.loads((tmp_path / "results.json").read_bytes())["score"]
    assert score == float(grades(tmp_path / "out")["student"]["total"]) == 3
    (tmp_path / "results.pkl").write_bytes(pickle.dumps(results))
    loaded = run(sys.executable, "-c", LOAD_WITHOUT_US, tmp_path / "results.pkl")
    assert [float(word) for word in loaded.stdout.split()] == [5, 8]


def test_the_data_lab(bikes, tmp_path):
    results, _ = through_otter(bikes.bundle, save(tmp_path / "bikes.ipynb", bikes.partly_right))
    assert scores(results) == bikes.scores
