"""A hint is given on evidence alone, whatever the code looks like."""

import re

import pytest

from autograder.grading.session import open_grader
from autograder.work import Cell, Work
from examples.synthetic import filled, mistakes
from tests.engine.doors import autograder, save


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("return np.convolve(r, np.ones(w), 'valid')", "moving_average/sum"),
        (
            "return np.convolve(r, np.ones(w), 'valid')[:-1] / w",
            "moving_average/last-window-missing",
        ),
        ("return np.convolve(r, np.ones(w), 'valid') / (w + 1)", "line"),
        ("return np.zeros(len(r) - w)", None),
        ("raise NotImplementedError", None),
        ("return 1 / 0", "crash"),
        ("np.convolve(r, np.ones(w), 'valid')", "no-return"),
        ("return r.astype(np.int)", "removed-from-numpy"),
        ("return r / left_over", "undefined-name"),
        ("import statistics", "forbidden-import"),
    ],
)
def test_hint(course, body, hint):
    course.configure({"assignments": {"smooth": {"forbidden_imports": ["statistics"]}}})
    assignment = course.load()
    answer = Cell("code", f"def moving_average(r, w=3):\n    {body}")
    with open_grader(assignment, trust=False) as grader:
        question = grader.grade(Work("a.ipynb", (*filled(assignment), answer))).questions[0]
    assert question.earned < question.points
    assert (question.hint and question.hint.id) == hint


def test_a_broken_helper_of_backward_is_not_blamed_for_forward(cnn, tmp_path):
    wrong = mistakes(cnn)
    cells = filled(cnn, wrong["col2im/overwrites"], wrong["conv2d/flipped-kernel"])
    said = autograder("check", save(tmp_path / "a.ipynb", cells), status=1).stdout
    parts = {part.split()[0]: part for part in re.split(r"^[✓✗] ", said, flags=re.M) if part}
    assert "Hint:" in parts["conv2d"]
    assert "Fix first" not in parts["conv2d"]
    assert "builds on `conv2d`, " in parts["vectorized"]
