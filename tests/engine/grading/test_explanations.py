"""Slips that no catalogue knows get a true hint, and the same one wherever it is shown."""

import pytest

from autograder.gradebook.store import Gradebook
from autograder.work import Cell
from examples.synthetic import filled, mistakes
from tests.engine.doors import autograder, save

ROW_LOOP = """
def im2col(input_data, filter_h, filter_w, stride=1, pad=0):
    N, C, H, W = input_data.shape
    OH = conv_output_size(H, filter_h, stride, pad)
    OW = conv_output_size(W, filter_w, stride, pad)
    x = np.pad(input_data, ((0, 0), (0, 0), (pad, pad), (pad, pad)))
    rows = []
    for n in range(N):
        for i in range(OH):
            for j in range(OW):
                left = j * stride
                patch = x[n, :, i * stride : i * stride + filter_h, left : left + filter_w]
                rows.append(patch.ravel())
    return np.array(rows)
"""
# By name: the question, the text that is replaced and by what, and what the student must be told.
SLIPS = {
    "slice-end": (
        "im2col",
        ("i * stride + filter_h", "i + filter_h"),
        [
            "(`patch = x[n, :, i * stride : i + filter_h",
            "is where it goes wrong",
            "`stride` is not",
        ],
    ),
    "pad-mode": (
        "im2col",
        ("(pad, pad)))\n    rows", '(pad, pad)), mode="zeros")\n    rows'),
        ["asks for a mode that this function does not have"],
    ),
    "square-reshape": (
        "conv2d",
        ("reshape(n, out_h, out_w, out_channels)", "reshape(n, out_h, out_h, out_channels)"),
        ["(`return responses.reshape(", "one name there is not the one you mean"],
    ),
    "missing-argument": (
        "conv2d",
        ("conv_output_size(h, k, self.stride, self.pad)", "conv_output_size(h, k, self.pad)"),
        ["(`out_h = conv_output_size(h, k, self.pad)`)", "leaves out an argument"],
    ),
    "large-weights": (
        "conv2d",
        ("np.sqrt(2 / fan_in)", "np.sqrt(3 / fan_in)"),
        ["np.sqrt(3 / fan_in)", "one number there"],
    ),
    "branch": (
        "dense",
        (
            "self.d_bias = d_output.sum(axis=0)",
            "self.d_bias = d_output.sum(axis=0)\n        rows, most = len(d_output), 1\n"
            "        if rows > most:\n            self.d_bias = np.clip(self.d_bias, 0, 0.1)",
        ),
        ["(`if rows > most:`)", "its condition sends some inputs the wrong way"],
    ),
    "xor": (
        "avgpool",
        ("d_output / (p * p)", "d_output / (p ^ 2)"),
        ["(`share = d_output / (p ^ 2)`)", "one operator there"],
    ),
    "local-gradient": (
        "conv2d_backward",
        ("self.d_bias = d_responses", "d_bias = d_responses"),
        ["(`d_bias = d_responses.sum(axis=0)`)", "sets a local variable"],
    ),
    "float-size": (
        "maxpool",
        ("h // p, w // p", "h / p, w / p"),
        ["(`out_h, out_w = h / p, w / p`) divides with `/`"],
    ),
    "itemset": (
        "patterns",
        ("pattern[band, band] = 1.0", "pattern.itemset((centre, centre), 1.0)"),
        ["NumPy 2 has removed"],
    ),
    "float-of-array": (
        "cross_entropy",
        ("float(losses.mean())", "float(losses.mean(keepdims=True))"),
        ["hands an array to something that takes one number"],
    ),
    "left-in": (
        "softmax",
        ("    scores = np.asarray(", "    raise NotImplementedError\n    scores = np.asarray("),
        ["Line 10 still has `raise NotImplementedError`"],
    ),
    "respelt-class": (
        "avgpool",
        ("class AvgPool2D", "class AvgPool2d"),
        ["capitals and underscores count"],
    ),
    "respelt-attribute": ("conv2d", ("self.bias", "self.biases"), ["`biases`", "`bias`"]),
    "two-slips": (
        "dense",
        ("x @ self.weights + self.bias", "(x @ self.weights + self.bias) * 3 / 7"),
        ["right but for one factor", "2.333 times too small"],
    ),
    "prediction": (
        "tiny_cnn",
        ("self.forward(x).argmax(axis=1)", "self.forward(x).argmax(axis=1) + 2"),
        ["(`classes: np.ndarray = self.forward(x).argmax(axis=1) + 2`)"],
    ),
}


def slipped(cnn, old, new):
    cells = filled(cnn, ROW_LOOP)
    assert any(old in cell.source for cell in cells if cell.kind == "code")
    return [Cell(c.kind, c.source.replace(old, new)) if c.kind == "code" else c for c in cells]


def graded(folder, out):
    autograder("grade", folder, "-o", out)
    with Gradebook(out) as book:
        results = {entry.student: book.result(entry.attempt.id) for entry in book.entries()}
    return {name: {q.id: q for q in result.questions} for name, result in results.items()}


@pytest.fixture(scope="module")
def folder(cnn, tmp_path_factory):
    folder = tmp_path_factory.mktemp("slips")
    for name, (_, edit, _) in SLIPS.items():
        save(folder / f"{name}.ipynb", slipped(cnn, *edit))
    rebound = Cell("code", "softmax = softmax(np.zeros((1, 2)))")
    save(folder / "rebound.ipynb", [*filled(cnn), rebound])
    wrong = mistakes(cnn)
    both = filled(cnn, wrong["output_size/rounds-up"], wrong["im2col/channel-last"])
    save(folder / "forgiven.ipynb", both)
    return folder


@pytest.fixture(scope="module")
def results(folder, tmp_path_factory):
    return graded(folder, tmp_path_factory.mktemp("out"))


@pytest.mark.parametrize("name", SLIPS)
def test_the_hint_is_true(results, name):
    question, _, phrases = SLIPS[name]
    for phrase in phrases:
        assert phrase in results[name][question].hint.text


@pytest.mark.parametrize("name", ["slice-end", "xor", "float-size", "two-slips", "prediction"])
def test_the_self_check_gives_the_same_hint(results, folder, name):
    said = autograder("check", folder / f"{name}.ipynb", status=1).stdout
    assert results[name][SLIPS[name][0]].hint.text in " ".join(said.split())


def test_hints_repeat(results, folder, tmp_path):
    again = graded(folder, tmp_path)
    for name, questions in results.items():
        assert [q.hint for q in again[name].values()] == [q.hint for q in questions.values()]


def test_a_name_that_is_bound_again_is_pointed_out(results):
    softmax = results["rebound"]["softmax"]
    assert softmax.hint.id == "rebound"
    assert softmax.checks[0].detail.place.source == "softmax = softmax(np.zeros((1, 2)))"


def test_another_spelling_of_a_name_is_pointed_out(results):
    detail = results["respelt-class"]["avgpool"].checks[0].detail
    assert detail.reason.endswith("spells it `AvgPool2d`")
    assert detail.place.source == "class AvgPool2d:"


def test_a_crash_shows_its_values_and_the_line_that_called_it(results):
    detail = results["missing-argument"]["conv2d"].checks[0].detail
    assert "`stride` is 0" in detail.values
    assert detail.callers[0].source == "out_h = conv_output_size(h, k, self.pad)"


def test_after_a_retry_the_failure_that_cost_the_points_is_described(results):
    im2col = results["forgiven"]["im2col"]
    assert im2col.hint.id == "im2col/channel-last"
    assert {check.outcome.value for check in im2col.checks} <= {"passed", "wrong values"}


def test_tiny_cnn_does_not_wait_for_speed(folder):
    said = autograder("check", folder / "prediction.ipynb", status=1).stdout
    assert "✗ vectorized" in said
    assert "`vectorized`" not in said.partition("✗ tiny_cnn")[2]
