"""The provided figures, on solved, blank and wrong notebooks."""

import re
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text

from tests.engine.assignment.notebook import BLANK, FOLDER, MASTER, blank, solved

WAITS_FOR = {
    "why_padding": "output_size",
    "patches_to_rows": "im2col",
    "loop_against_im2col": "im2col",
    "overlaps": "col2im",
    "hand_example": "conv2d",
    "gradient_check": "conv2d",
    "feature_maps": "conv2d",
    "max_pooling": "maxpool",
    "average_pooling": "avgpool",
    "pattern_gallery": "patterns",
    "layer_table": "tiny_cnn",
    "untrained_accuracy": "tiny_cnn",
    "training_run": "tiny_cnn",
    "fourth_class": "tiny_cnn",
}
SAYS = {
    "why_padding": "pad = 1: a corner is seen 4×",
    "patches_to_rows": r"^1\n2\n5\n6\n13\n14\n17\n18$",
    "loop_against_im2col": r"im2col is [\d.]+ times as fast",
    "overlaps": r"^1\n1\n2\n1\n2\n1\n1$",
    "hand_example": r"^40\n52$",
    "gradient_check": r"(?s)(largest gap [\d.]+e-\d\d.*){3}",
    "feature_maps": "after ReLU",
    "max_pooling": r"^6\n8\n4\n9\n3\n7\n5\n7\n9$",
    "average_pooling": r"^3\n3.5\n2\n4\n1.5\n3.5\n2\n5\n3$",
    "pattern_gallery": "^dot$",
    "layer_table": r"^Dense\n\(3,\)\n84\nTinyCNN\n114$",
    "untrained_accuracy": r"Untrained: from \d\d?% to \d\d%",
    "training_run": r"Validation accuracy ends at (9\d|100)%",
    "fourth_class": "142 parameters",
}


@pytest.fixture(scope="module")
def figures():
    plt.switch_backend("agg")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(FOLDER / "provided")
        patch.setattr(sys, "dont_write_bytecode", True)
        yield __import__("figures")
    for name in [name for name in sys.modules if name.partition(".")[0] == "figures"]:
        del sys.modules[name]


@pytest.fixture
def call(figures, monkeypatch, capsys):
    """Call a figure as a notebook would. Gives the figure, if one was shown, and the printout."""

    def run(name, namespace):
        shown = [None]
        monkeypatch.setattr(plt, "show", lambda: shown.append(plt.gcf()))
        namespace["figures"] = figures
        names = set(namespace) | {"__builtins__"}
        exec(f"figures.{name}()", namespace)
        assert set(namespace) == names
        assert not plt.get_fignums()
        return shown[-1], capsys.readouterr().out

    return run


def words(page):
    return "\n".join(filter(None, (text.get_text() for text in page.findobj(Text))))


def test_the_notebook_calls_each_figure_once(figures):
    called = [m[1] for cell in BLANK if (m := re.fullmatch(r"figures\.(\w+)\(\)", cell.source))]
    assert called == list(WAITS_FOR)
    assert sorted(called) == figures.__all__


def test_the_figures_know_each_name_by_its_question(figures):
    asked = {(name, question.id) for question in MASTER.questions for name in question.names}
    known = {(name.partition(".")[0], id) for name, id in figures.student.QUESTIONS.items()}
    assert {question for _, question in asked ^ known} == {"vectorized", "counting"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", WAITS_FOR)
def test_a_solved_notebook_draws(call, name):
    page, printed = call(name, solved())
    assert printed == ""
    page.draw_without_rendering()
    assert re.search(SAYS[name], words(page), re.MULTILINE)


@pytest.mark.parametrize("namespace", [blank, dict], ids=["stubs", "no names"])
@pytest.mark.parametrize("name", WAITS_FOR)
def test_a_blank_notebook_says_what_it_waits_for(call, name, namespace):
    page, printed = call(name, namespace())
    assert page is None
    assert re.fullmatch(f'This figure waits for the question "{WAITS_FOR[name]}": .*\n', printed)


@pytest.mark.parametrize(
    ("name", "line", "question"),
    [
        ("hand_example", "padded_size = size + 2 * pad", "output_size"),
        ("gradient_check", "filter_count, _, size, _ = self.weights.shape", "conv2d_backward"),
        ("feature_maps", "self._active = x > 0", "relu"),
        ("untrained_accuracy", "count = len(labels)", "dataset"),
        ("training_run", "exponentials = np.exp(shifted)", "softmax"),
        ("fourth_class", "logits = model.forward(x)", "training"),
    ],
)
def test_a_figure_waits_for_the_one_unfinished_question(call, name, line, question):
    _, printed = call(name, solved((line, "raise NotImplementedError")))
    assert printed.startswith(f'This figure waits for the question "{question}"')


@pytest.mark.parametrize(
    ("name", "old", "new", "question", "reason"),
    [
        ("why_padding", "return (padded_size", "(padded_size", "output_size", "gave None"),
        ("patches_to_rows", "n * out_h * out_w, c", "-1, 2 * c", "im2col", "shape (3, 16)"),
        ("overlaps", "+= patches[", "+= np.nan * patches[", "col2im", "nan or infinity"),
        ("hand_example", "@ filters.T", "@ filters", "conv2d", "ValueError"),
        ("gradient_check", "self.d_bias = d_resp", "d_resp", "conv2d_backward", "gave None"),
        ("max_pooling", "windows.max(axis=-1)", "oops", "maxpool", "'oops' is not defined"),
        ("pattern_gallery", "labels[val], class_names", "labels[val]", "dataset", "five parts"),
        ("pattern_gallery", "labels[train]", "labels[train] + 1", "dataset", "0 to 3"),
        ("layer_table", "self.layers = (", "self.parts = (", "tiny_cnn", "'layers'"),
        ("untrained_accuracy", "float(np.mean(", "100 * float(np.mean(", "tiny_cnn", "0 and 1"),
        ("training_run", "    return loss\n", "", "training", "gave None"),
        ("fourth_class", "Dense(27, num_classes", "Dense(27, 3", "tiny_cnn", "shape (2, 3)"),
    ],
)
def test_wrong_code_gets_two_lines_that_name_its_question(call, name, old, new, question, reason):
    page, printed = call(name, solved((old, new)))
    problem, advice = printed.splitlines()
    assert page is None
    assert reason in problem
    assert f'grader.check("{question}")' in advice


def test_a_figure_shows_the_students_own_mistake(call):
    flipped = ("self._col @ filters.T", "self._col @ filters[:, ::-1].T")
    page, _ = call("hand_example", solved(flipped))
    assert "\n45\n53\n" in words(page)
    page, _ = call("gradient_check", solved(("d_responses.sum(", "d_responses.mean(")))
    assert re.search(r"bias: largest gap [1-9][\d.]*$", words(page), re.MULTILINE)


def test_debugging_prints_stay_out_of_a_figure(call):
    page, printed = call(
        "hand_example", solved(("padded = input_data", "print(1); padded = input_data"))
    )
    assert page is not None
    assert printed == ""


def test_training_works_on_read_only_single_precision_results(call):
    def awkward(function):
        def wrapped(*arguments):
            result = np.asfortranarray(function(*arguments), dtype=np.float32)
            result.flags.writeable = False
            return result

        return wrapped

    namespace = solved()
    for name in ("im2col", "col2im", "softmax", "pattern_for_class"):
        namespace[name] = awkward(namespace[name])
    for name in ("Conv2D", "ReLU", "MaxPool2D", "Flatten", "Dense"):
        layer = namespace[name]
        layer.forward, layer.backward = awkward(layer.forward), awkward(layer.backward)
    page, _ = call("training_run", namespace)
    assert re.search(SAYS["training_run"], words(page))


def test_text_stays_dark_under_a_dark_style(call):
    with plt.style.context("dark_background"):
        page, _ = call("why_padding", solved())
        assert plt.rcParams["text.color"] == "white"  # the student's own style is kept
    assert {axes.title.get_color() for axes in page.axes} == {"black"}
