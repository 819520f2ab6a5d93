"""`autograder check` says the call, then the first thing that is wrong."""

import re

import numpy as np
import pytest

from autograder.checks.actions import Action, describe
from autograder.work import Cell
from examples.synthetic import filled
from tests.engine.doors import autograder, save

# Each answer also has every fault that comes later in the order, as far as it can.
ANSWERS = """\
del AvgPool2D
def im2col(*args, **kwargs):
    raise NotImplementedError
def col2im(*args, **kwargs):
    return [][3]
def softmax(logits):
    return "nan"
def pattern_for_class(class_name, size):
    return np.full((1, 1), np.nan)
class ReLU:
    def forward(self, x):
        return np.where(x > 0, x + 1, np.inf)
class Flatten:
    def forward(self, x):
        return x.reshape(len(x), -1) + 1"""


@pytest.fixture(scope="module")
def said(cnn, tmp_path_factory):
    """What is printed under each question."""
    cells = [*filled(cnn), Cell("code", ANSWERS)]
    notebook = save(tmp_path_factory.mktemp("check") / "cnn.ipynb", cells)
    text = autograder("check", notebook, status=1).stdout.replace(f"cell {len(cells)},", "last,")
    return {part.split()[0]: part for part in re.split(r"(?m)^[✓✗○] ", text)[1:]}


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("avgpool", r"`AvgPool2D` is not defined"),
        ("im2col", r"im2col   not started\n$"),
        ("col2im", r"(?s)col2im\(.*IndexError: list index out of range\n +last, line 5: +return"),
        ("softmax", r"(?s)softmax\(.*is the string 'nan', expected an array"),
        ("patterns", r"(?s)pattern_for_class\(.*has shape \(1, 1\), expected \(\d+, \d+\)"),
        ("relu", r"(?s)ReLU\(\)\.forward\(.*is inf at \[.*\]; it must be finite"),
        ("flatten", r"(?s)Flatten\(\)\.forward\(.*values differ; at \[0, 0\] you have"),
    ],
)
def test_the_first_thing_wrong(said, question, message):
    first_failure = "✗".join(said[question].split("✗")[:2])
    assert re.search(message, first_failure), said[question]


def test_none_of_our_frames_show(said):
    assert not re.search(r"Traceback|\.py\b|Assertion", "".join(said.values()))


def test_a_right_notebook_exits_with_0(dist):
    assert "Hidden checks remain" in autograder("check", dist / "solution.ipynb").stdout


def test_a_call_that_was_given_the_object_is_told():
    class Given:
        _made_by = model = Action("call", None, "Model")

    x = np.array([-0.0, 1])
    update = Action("call", None, "update", (Given(), x))
    layer = Action("get", Given.model, "layer")
    weights = Action("get", layer, "weights")
    assert describe(weights, [Given.model, update, layer, weights], {id(x): "x"}, repr) == (
        "Model().layer.weights, after update(Model(), x)\nx = [0.0, 1.0]"
    )
