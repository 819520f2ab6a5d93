"""The self-check agrees with the grader, whatever packages the student has."""

import pytest

from autograder.work import Cell
from examples.synthetic import bare, filled
from tests.engine.doors import BIN, autograder, run, save
from tests.engine.student.desk import Desk, answer, first_cell

RELU = """\
class ReLU(ReLU):
    def forward(self, x):
        {}
        return super().forward(x)"""
ALLOWED = """\
import scipy.special
from scipy import stats
from tqdm.auto import tqdm
""" + RELU.format("scipy.special.expit(0), stats.norm.cdf(0), list(tqdm([], disable=True))")


def check_and_export(cnn, desk, kernel, source):
    """What each of the two says of `relu`, once `source` is the last cell."""
    kernel.run(answer(cnn, "class ReLU"))
    kernel.run(source)
    save(desk.folder / "cnn.ipynb", [*bare(cnn), Cell("code", source)])
    return kernel.run('grader.check("relu")'), kernel.run("grader.export()")


def test_tqdm_and_part_of_scipy_are_allowed(cnn, dist, tmp_path):
    desk = Desk(BIN / "python", tmp_path / "work", dist / "handout.zip", home=tmp_path)
    with desk.kernel() as kernel:
        kernel.run(first_cell(cnn))
        kernel.run_all(bare(cnn))
        for text in check_and_export(cnn, desk, kernel, ALLOWED):
            assert "✓ relu" in text
        autograder("check", desk.folder / "cnn.ipynb")
        for module in ("signal", "ndimage"):
            source = f"{ALLOWED}\n{RELU.format(f'scipy.{module}.convolve')}"
            texts = check_and_export(cnn, desk, kernel, source)
            graded = autograder("check", desk.folder / "cnn.ipynb", status=1).stdout
            for text in (*texts, graded):
                assert f"`scipy.{module}` is not allowed" in text


def test_a_package_that_the_grader_lacks_fails_only_the_answer_that_needs_it(cnn, desk, tmp_path):
    (tmp_path / "decoy.py").write_text("ONE = 1\n")
    desk.environment["PYTHONPATH"] = str(tmp_path)
    with desk.kernel() as kernel:
        kernel.run(first_cell(cnn))
        kernel.run_all(bare(cnn))
        source = f"import decoy\n{RELU.format('decoy.ONE')}"
        for text in check_and_export(cnn, desk, kernel, source):
            assert "✗ relu" in text
            assert "No module named 'decoy'" in text
            assert "needs a package that the grader does not have" in text
        assert kernel.run('grader.check("im2col")').startswith("✓")
        source = f"from decoy import *\n{RELU.format('ONE')}"
        for text in check_and_export(cnn, desk, kernel, source):
            assert "✗ relu" in text


def test_a_package_that_only_the_instructors_machine_has_is_refused(cnn, dist, tmp_path):
    desk = Desk(BIN / "python", tmp_path / "work", dist / "handout.zip", home=tmp_path)
    save(desk.folder / "cnn.ipynb", [*bare(cnn), Cell("code", RELU.format("import mypy"))])
    desk.terminal("-c", "import mypy")
    assert "No module named 'mypy'" in desk.terminal("-m", "selfcheck", status=1)


def test_print_can_be_found_by_its_name():
    """Numba does this with each built-in as it is imported."""
    code = """\
import sys
from autograder.sandbox.inside.environment import Output, prepare
prepare({}, (), Output(0))
sys.exit(getattr(sys.modules[print.__module__], print.__name__) is not print)"""
    run(BIN / "python", "-c", code)


@pytest.fixture(scope="module")
def oldest(cnn, oldest_python, dist, tmp_path_factory):
    desk = Desk(oldest_python, tmp_path_factory.mktemp("desk"), dist / "handout.zip")
    save(desk.folder / "cnn.ipynb", filled(cnn))
    with desk.kernel() as kernel:
        kernel.solved_run = kernel.run_all(filled(cnn))
        yield desk, kernel


def test_the_solution_passes_with_the_oldest_requirements(oldest):
    outputs = oldest[1].solved_run
    assert "You have NumPy 1.26" in outputs[0]
    for text in outputs[-2:]:
        assert "18 of 18 questions pass" in text
        assert "Warning" not in text


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("float(np.ones(1))", "NumPy no longer allows that"),
        ("np.ones(1).itemset(0, 2)", "uses `.itemset`"),
        ("np.product([2])", "uses `np.product`"),
        ("from numpy import pi, alltrue", "uses `np.alltrue`"),
        ("np.lib.pad([1], 1)", "uses `np.lib.pad`"),
        ("np.math.floor(1)", "uses `np.math`"),
        ("np.reshape(x, newshape=-1)", "uses `newshape=`"),
    ],
)
def test_what_only_an_older_numpy_has(cnn, oldest, line, said):
    for text in check_and_export(cnn, *oldest, RELU.format(line)):
        assert said in text
