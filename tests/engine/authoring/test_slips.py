"""An author's slip gets a message with its file and line."""

import pytest

from autograder.errors import UserError
from autograder.grading.reference import Reference

MASTER, CHECKS, MISTAKES = "master", "test_spikes.py", "mistakes/spikes.toml"


@pytest.mark.parametrize(
    ("file", "old", "new", "lines_above", "said"),
    [
        (MASTER, "points=4", "points=four", 0, "key=JSON"),
        (MASTER, "points=4", "pionts=4", 0, "pionts"),
        (MASTER, "points=4", "points=-1", 0, "points"),
        (MASTER, " points=4", "", 0, "go together"),
        (MASTER, 'question="spikes"', 'question="moving_average"', 0, "already in use"),
        (MASTER, 'question="spikes"', 'question="total"', 0, "already in use"),
        (MASTER, '["find_spikes"]', '["find_spike"]', 0, "no code cell defines `find_spike`"),
        (MASTER, "# ## Finding", "# Finding", 1, "starts with a heading"),
        (MASTER, "if window > len(readings):", "if window > len(readings)", 0, "expected ':'"),
        (MASTER, "# BEGIN SOLUTION", "# BEGN SOLUTION", 0, "misspelt"),
        (MASTER, "import numpy as np", "import numpie as np", 0, "numpie"),
        (CHECKS, "@pytest.mark.share(1)", '@pytest.mark.share("1")', 0, "its weight"),
        (CHECKS, '"""A lone high reading and a lone low one are found."""', "pass", 2, "docstring"),
        (CHECKS, "[2, 6]", "[2, 7]", 4, "the reference fails"),
        (CHECKS, "np.array([5.0", "np.aray([5.0", 3, "aray"),
        (CHECKS, "@pytest.mark.hidden", "@pytest.mark.skip", 1, "unskipped"),
        (CHECKS, "@pytest.mark.hidden", "@pytest.mark.inputs(3)", 1, "name its inputs"),
        (MISTAKES, '"int(position) + 1"', '"int(place) + 1"', 4, "must occur once"),
        (MISTAKES, 'title = "Positions', 'titel = "Positions', 2, "titel"),
    ],
)
def test_slip(course, file, old, new, lines_above, said):
    path = course.master if file == MASTER else course.checks / file
    line = int(course.edit(path, old, new).rpartition(":")[2]) - lines_above
    with pytest.raises(UserError) as raised:
        for exercise in Reference(course.load()).prepare():
            exercise.mistakes()
    assert f"{path}:{line}: " in str(raised.value)
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("old", "new"), [("@pytest.mark.hidden", "@pytest.mark.hiden"), ("limit):", "limit)")]
)
def test_a_module_of_checks_that_does_not_load_is_refused(course, old, new):
    """Above all a misspelt `hidden`, which would otherwise publish the check."""
    course.edit(course.checks / CHECKS, old, new)
    with pytest.raises(UserError, match=CHECKS):
        Reference(course.load()).prepare()


def test_checks_and_questions_must_pair_up(course):
    (course.checks / CHECKS).rename(course.checks / "test_spike.py")
    with pytest.raises(UserError, match=r"test_spike\.py:\d+: no automatic question"):
        Reference(course.load()).prepare()
    (course.checks / "test_spike.py").unlink()
    with pytest.raises(UserError, match="`spikes` needs a check"):
        Reference(course.load()).prepare()
