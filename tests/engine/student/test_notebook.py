"""Work through the handout in a real kernel, making a student's mistakes."""

import re
import shutil
import zipfile

import pytest

from autograder.reports.text import HIDDEN_REMAIN
from autograder.work import Cell
from examples.synthetic import bare, filled, mistakes
from tests.engine.doors import autograder, grades, save
from tests.engine.student.desk import Desk, answer, first_cell

OUR_FRAMES = re.compile(r"selfcheck|otter|pytest|site-packages")
SIZE = """\
def conv_output_size(size, kernel_size, stride=1, pad=0):
    if size + 2 * pad < kernel_size:
        raise ValueError
    return (size + 2 * pad - kernel_size) // stride + {}"""


@pytest.fixture(scope="module")
def shared(cnn, clean_python, dist, tmp_path_factory):
    desk = Desk(clean_python, tmp_path_factory.mktemp("desk"), dist / "handout.zip")
    with desk.kernel() as kernel:
        kernel.blank_run = kernel.run_all(cnn.template)
        yield kernel


@pytest.fixture
def kernel(cnn, shared):
    """A kernel in which every answer is right."""
    shared.run_all(bare(cnn))
    return shared


def test_the_blank_notebook_runs_and_passes_nothing(shared):
    assert "○ im2col   not started" in shared.blank_run
    assert any("waits for the question" in output for output in shared.blank_run)
    for output in shared.blank_run[-2:]:
        assert "0 of 18 questions pass" in output
        assert "raise NotImplementedError" not in output
    assert "why_relu has no answer yet" in shared.blank_run[-1]


def test_a_pass_says_that_hidden_checks_remain(kernel):
    assert HIDDEN_REMAIN in kernel.run('grader.check("im2col")')
    assert HIDDEN_REMAIN in kernel.html
    assert f"18 of 18 questions pass their public checks. {HIDDEN_REMAIN}" in kernel.run(
        "grader.check_all()"
    )
    assert "There is no question 'im2row'" in kernel.run('grader.check("im2row")')


def test_a_flipped_kernel_is_pictured_and_named(cnn, kernel):
    kernel.run(answer(cnn, "class Conv2D", mistakes(cnn)["conv2d/flipped-kernel"]))
    kernel.run("def col2im(*args):\n    raise NotImplementedError")  # `forward` never calls it
    text = kernel.run('grader.check("conv2d")')
    assert "Conv2D(1, 1, 2).forward(x)" in text
    assert "weights = [[[[6.0, 1.0], [4.0, 4.0]]]]" in text
    assert "Hint: Your outputs match a flipped kernel" in text
    tables = re.findall(r"<caption>(\w+).*?</caption>(.*?)</table>", kernel.html)[:3]
    assert [(name, re.findall(r">(\d+)<", body)) for name, body in tables] == [
        ("yours", ["45", "53"]),
        ("expected", ["40", "52"]),
        ("difference", ["5", "1"]),
    ]


def test_an_error_points_at_the_students_line_and_stays_text(kernel):
    kernel.run("def softmax(logits):\n    x = 1\n    raise KeyError('<b>odd</b>')")
    place = f"cell [{kernel.count}], line 3:  raise KeyError"
    text = kernel.run('grader.check("softmax")')
    assert text.count(place) == 1
    assert not OUR_FRAMES.search(text)
    assert "&lt;b&gt;odd" in kernel.html
    assert "<b>odd" not in kernel.html


def test_a_missing_return_is_named(kernel):
    kernel.run("def softmax(logits):\n    print(logits)")
    assert "reaches a `return`" in kernel.run('grader.check("softmax")')


@pytest.mark.parametrize(
    ("first", "body", "said"),
    [("", "return (1 2)", "SyntaxError"), ("import torch", "pass", "`torch` is not allowed")],
)
def test_a_failed_cell_is_not_covered_by_its_older_right_version(cnn, kernel, first, body, said):
    shown = kernel.run(f"{first}\ndef softmax(logits):\n    {body}".strip(), fails=True)
    assert said in shown
    assert not OUR_FRAMES.search(shown)
    place = f"cell [{kernel.count}], line {1 if first else 2}"
    text = kernel.run('grader.check("softmax")')
    assert text.startswith("✗ softmax   not checked")
    assert said in text
    assert place in text
    kernel.run(answer(cnn, "def softmax(") + "\n1 / 0", fails=True)  # fails after defining it
    assert kernel.run('grader.check("softmax")').startswith("✓")


def test_an_unfinished_earlier_question_comes_first(kernel):
    kernel.run("def im2col(*args, **kwargs):\n    raise NotImplementedError")
    text = kernel.run('grader.check("conv2d")')
    assert "Fix first: This builds on `im2col`," in text
    assert "Hint" not in text


def test_an_interrupt_shows_where_the_code_was(kernel):
    kernel.run("def softmax(x):\n    print('go', flush=True)\n    while True:\n        x = x + 0")
    text = kernel.run("grader.check_all()", fails=True, interrupt_at="go")
    assert "in softmax" in text
    assert "The check of softmax was stopped" in text
    assert not OUR_FRAMES.search(text)


@pytest.mark.parametrize(
    ("question", "opening", "right", "wrong", "said"),
    [
        ("im2col", "def im2col", "j + stride * out_w", "j + stride * out_h", "one name there"),
        ("maxpool", "class MaxPool2D", "h // p,", "h / p,", "divides with `/`"),
        ("conv2d", "class Conv2D", "self.bias", "self.biases", "it has `biases`"),
    ],
)
def test_the_hint_is_the_graders(cnn, kernel, tmp_path, question, opening, right, wrong, said):
    cell = answer(cnn, opening)
    slip = cell.replace(right, wrong)
    kernel.run(slip)
    text = kernel.run(f"grader.check({question!r})")
    assert kernel.run(f"grader.check({question!r})") == text
    hint = re.search("Hint: .*", text)[0]
    assert said in hint
    cells = [Cell("code", slip) if each.source == cell else each for each in filled(cnn)]
    assert hint in autograder("check", save(tmp_path / "cnn.ipynb", cells), status=1).stdout


# Each loop ends by itself, in case nothing stops it.
SWALLOWS = """\
def softmax(x):
    for _ in range(3):
        try:
            for _ in range(10**9): print(x)
        except:
            pass
    print("went on", file=sys.stderr)"""
SLEEPS = "def softmax(x):\n    for _ in range(100): time.sleep(0.05)"
HOARDS = """\
def softmax(x):
    kept = [np.ones(2**20)]
    weakref.finalize(kept[0], print, "freed")
    for _ in range(150): kept.append(np.ones(2**20))"""


@pytest.mark.parametrize(("source", "line"), [(SWALLOWS, 4), (SLEEPS, 2)], ids=["busy", "asleep"])
def test_a_long_loop_is_stopped_at_its_line(cnn, kernel, source, line):
    kernel.run(f"{source}\nimport sys, time")
    place = f"cell [{kernel.count}], line {line}:  for _ in"
    text = kernel.run('grader.check("softmax")')
    assert f"It ran for more than 2 s, which is the limit\n    {place}" in text
    assert "went on" not in text
    assert ("The rest of what your code prints" in text) == (source == SWALLOWS)
    assert kernel.run("print(sys.gettrace())") == "None\n"
    kernel.run(answer(cnn, "def softmax("))
    assert kernel.run('grader.check("softmax")').startswith("✓")


def test_a_loop_that_fills_memory_is_stopped_and_emptied(kernel):
    """A slow machine may reach the limit on time first."""
    kernel.run(f"{HOARDS}\nimport weakref")
    place = f"cell [{kernel.count}], line 4"
    text = kernel.run('grader.check("softmax")')
    assert f"which is the limit\n    {place}" in text
    assert "freed" in text


@pytest.mark.parametrize("cell_id", ["pooling", None])
def test_a_respelt_class_is_not_covered_by_the_older_one(cnn, kernel, cell_id):
    right = answer(cnn, "class AvgPool2D")
    kernel.run(right, cell_id=cell_id)
    kernel.run(right.replace("AvgPool2D", "AvgPool2d"), cell_id=cell_id)
    text = kernel.run('grader.check("avgpool")')
    assert text.startswith("✗ avgpool   not checked")
    assert "It defines `AvgPool2d`: check the spelling" in text
    kernel.run(right, cell_id=cell_id)
    assert kernel.run('grader.check("avgpool")').startswith("✓")


@pytest.mark.parametrize(
    ("source", "cell_id"),
    [("def relu(x): ...", None), ("class Relu: ...", "other"), ("globals().update(own)", "other")],
)
def test_another_cell_does_not_undo_an_answer(kernel, source, cell_id):
    kernel.run("own = {'ReLU': type('ReLU', (ReLU,), {})}")
    kernel.run(source, cell_id=cell_id)
    kernel.run(source, cell_id=cell_id)
    assert kernel.run('grader.check("relu")').startswith("✓")


def test_printing_does_not_fail_a_check_of_speed(cnn, kernel):
    line = "    padded = input_data\n"
    prints = "    for _ in range(8): print(input_data.ravel()[:999])\n"
    kernel.run(answer(cnn, "def im2col").replace(line, prints + line))
    text = kernel.run('grader.check("vectorized")')
    assert text.startswith("[")
    assert "✓ vectorized" in text


def test_a_left_in_raise_is_named(kernel):
    kernel.run("def softmax(x):\n    e = np.exp(x)\n    raise NotImplementedError\n    return e")
    assert "Line 3 still has `raise NotImplementedError`" in kernel.run('grader.check("softmax")')


def test_a_result_kept_under_the_functions_name_is_named(kernel):
    kernel.run("logits = np.ones((2, 3))\nsoftmax = softmax(logits)")
    place = f"cell [{kernel.count}], line 2:  softmax = softmax(logits)"
    text = kernel.run('grader.check("softmax")')
    assert f"`softmax` is no longer a function or a class\n    {place}" in text


def test_plain_otter_runs_the_same_checks(kernel):
    assert HIDDEN_REMAIN in kernel.run('import otter\notter.Notebook().check("output_size")')
    kernel.run(SIZE.format(0))
    text = kernel.run('otter.Notebook().check("output_size")')
    assert "Test case failed" in text
    assert "Hint: " in text


def test_export_takes_the_saved_renamed_notebook_and_its_helper(cnn, desk, tmp_path):
    (desk.folder / "mine.py").write_text("ONE = 1\n")
    cells = [*filled(cnn), Cell("code", SIZE.format("one"))]
    mine = save(desk.folder / "Copy of cnn (1).ipynb", filled(cnn))
    made = desk.folder / "cnn-submission.zip"
    with desk.kernel() as kernel:
        kernel.run(first_cell(cnn))
        kernel.run_all([*bare(cnn), Cell("code", "one = 1"), cells[-1]])
        assert kernel.run('grader.check("output_size")').startswith("✓")

        assert "No zip was written: Copy of cnn (1).ipynb" in kernel.run("grader.export()")
        assert not made.exists()

        save(mine, cells)
        (desk.folder / "cnn.ipynb").touch()  # the blank is now the newer of the two
        text = kernel.run("grader.export()")
        assert "name 'one' is not defined" in text
        assert "left in memory by a cell" in text

        save(mine, [Cell("code", "%%time\nfrom mine import ONE as one"), *cells])
        text = kernel.run("grader.export()")
        assert "18 of 18 questions pass" in text
        assert "It wrote cnn-submission.zip from Copy of cnn (1).ipynb" in text
    assert zipfile.ZipFile(made).namelist() == [mine.name, "mine.py"]
    autograder("grade", made, "-o", tmp_path / "out")
    assert [float(row["total"]) for row in grades(tmp_path / "out").values()] == [94]


def test_colab_with_only_the_notebook_and_the_zip(cnn, clean_python, dist, tmp_path):
    desk = Desk(clean_python, tmp_path / "content")
    own = save(desk.folder / "cnn.ipynb", filled(cnn))
    work = own.read_bytes()
    with desk.kernel() as kernel:
        kernel.run("import sys; sys.modules['google.colab'] = type(sys)('google.colab')")
        assert "upload handout.zip" in kernel.run(first_cell(cnn))
        shutil.copy(dist / "handout.zip", desk.folder)
        kernel.run("sys.modules['otter'] = None")
        assert "%pip install -r requirements.txt" in kernel.run(first_cell(cnn))
        kernel.run("del sys.modules['otter']")
        assert kernel.run(first_cell(cnn)) == ""
        assert own.read_bytes() == work
        own.unlink()  # Colab keeps the notebook in Drive
        kernel.run_all(bare(cnn))
        assert kernel.run('grader.check("im2col")').startswith("✓")
        figure = next(cell.source for cell in cnn.template if cell.source.startswith("figures."))
        kernel.run(f"import figures\n{figure}")
        assert kernel.pictures == 1
        assert "Download .ipynb" in kernel.run("grader.export()")
