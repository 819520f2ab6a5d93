import pytest

from autograder.checks import expect_close, read_plot


def test_labels(student):
    """There are dots, and both axes are labelled."""
    plot = read_plot(student.ax)
    assert len(plot.points), "The plot has no dots"
    assert "predicted" in plot.xlabel.lower(), "The horizontal axis should say what it shows"
    assert "actual" in plot.ylabel.lower(), "The vertical axis should say what it shows"


@pytest.mark.hidden
def test_dots(student, reference):
    """Each held-back day has its dot."""
    mine, right = (sorted(read_plot(side.ax).points.tolist()) for side in (student, reference))
    expect_close(mine, right, "the dots")
