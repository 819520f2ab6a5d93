"""A student's experiments, drafts and magics cost nothing, and are not run unless they must be."""

import pytest

from autograder.grading.session import open_grader
from autograder.results import Outcome
from autograder.sandbox.confined import ConfinedLauncher
from autograder.work import Cell, Work
from examples.synthetic import bare, filled, mistakes
from tests.engine.doors import autograder, grades, save
from tests.engine.grading.scores import losses, total
from tests.engine.sandbox.courses import RIGHT, RUN_ALL, code, feedback, small_course

TRAINS = """
import time
import matplotlib.pyplot as plt
x, y, *_ = make_dataset_bundle()
model, history = TinyCNN(), []
print("training")
started = time.time()
while time.time() < started + 11:
    batch = np.random.permutation(len(x))[:16]
    history.append(train_step(model, x[batch], y[batch], 0.1))
plt.plot(history)
np.save("weights.npy", model.conv.weights)
"""


@pytest.fixture
def starts(monkeypatch):
    """Counts the sandboxes, each of which runs the cells once."""
    count, start = [], ConfinedLauncher.start
    monkeypatch.setattr(ConfinedLauncher, "start", lambda self: count.append(1) or start(self))
    return count


def slips(cnn):
    """One for each of 13 answers."""
    by_answer = {}
    for question in cnn.questions:
        for key, source in mistakes(cnn).items():
            if key.startswith(f"{question.id}/"):
                by_answer.setdefault(question.names, source)
    return list(by_answer.values())[:13]


def test_training_is_not_run(result_of):
    result = result_of(then=[TRAINS] * 12)
    assert (total(result.questions), result.output, result.problems) == (94, "", ())


def test_a_comparison_with_a_forbidden_library_does_not_bring_the_training_along(result_of):
    result = result_of(then=[TRAINS, "import torch\ntorch.tensor(model.conv.weights)"])
    assert (total(result.questions), result.output) == (94, "")
    assert ["not allowed" in problem.message for problem in result.problems] == [True]


def test_training_beside_many_slips_changes_nothing(cnn, result_of):
    without = result_of(*slips(cnn))
    assert len(losses(without.questions)) >= 13
    assert result_of(*slips(cnn), then=[TRAINS] * 3) == without


def test_what_must_run_runs_once_for_all_the_retries(cnn, result_of, starts):
    # A second run would fail, and so cost every answer that uses the table.
    table = "import os\nos.mkdir('once')\nONE = [1] if os.listdir('once') == [] else None"
    uses = "def conv_output_size(*a, right=conv_output_size, **k): return right(*a, **k) * ONE[0]"
    sources = [s for s in slips(cnn) if "def im2col" not in s]
    expected = result_of(*sources)
    starts.clear()
    assert result_of(*sources, then=[table, uses]).questions == expected.questions
    assert len(starts) == 1
    assert sum(bool(question.retried_with) for question in expected.questions) >= 5


def test_a_value_that_training_made_is_trained_for(result_of):
    counts = "steps = []\nfor step in range(608):\n    steps.append(step)"
    assert total(result_of(then=[counts, "conv_parameter_count = len(steps)"]).questions) == 94


def test_a_value_built_up_from_a_wrong_answer_is_built_again(cnn, result_of):
    built = "shape = [16, 8]\nfor _ in 'hw':\n    shape.append(conv_output_size(32, 5))"
    wrong = mistakes(cnn)["output_size/no-plus-one"]
    result = result_of(wrong, then=[built, "conv_output_shape = tuple(shape)"])
    assert losses(result.questions) == {"output_size"}


def test_slow_statements_that_cannot_be_ruled_out_do_not_use_up_the_time(tmp_path):
    course = small_course(tmp_path / "course", statement_seconds=0.3, submission_seconds=2)
    save(tmp_path / "a.ipynb", code(RIGHT, RUN_ALL, *["while True: pass"] * 12))
    autograder("grade", tmp_path / "a.ipynb", "-o", tmp_path / "out", "--course", course)
    assert grades(tmp_path / "out")["a"]["total"] == "8"


def test_a_patch_survives_when_slow_statements_are_given_up(tmp_path):
    course = small_course(tmp_path / "course", statement_seconds=0.3)
    wrong = "class Tools:\n    mean = None\nright, moving_average = moving_average, "
    wrong += "lambda *a, **k: Tools.mean(*a, **k)"
    slow = ["while True: pass"] * 3
    save(tmp_path / "a.ipynb", code(RIGHT, wrong, "setattr(Tools, 'mean', right)", RUN_ALL, *slow))
    autograder("grade", tmp_path / "a.ipynb", "-o", tmp_path / "out", "--course", course)
    assert grades(tmp_path / "out")["a"]["total"] == "8"


@pytest.mark.parametrize(
    "cells", [["exec({!r})"], ["%%writefile mine.py\n{}", "from mine import *"]]
)
def test_a_mistake_costs_once_in_answers_that_no_cell_spells_out(cnn, grader, cells):
    source = "\n".join(c.source for c in bare(cnn, mistakes(cnn)["output_size/no-plus-one"]))
    work = Work("a.ipynb", tuple(code(*(cell.format(source) for cell in cells))))
    assert losses(grader.grade(work).questions) == {"output_size"}


@pytest.mark.parametrize("line", ["return x", "break", "def f(a, a): pass", "y = (", " y = 2"])
def test_any_syntax_error_is_reported_at_its_line(result_of, line):
    (problem,) = result_of(then=[f"x = 1\n{line}"]).problems
    assert problem.place.line == 2
    assert "SyntaxError" in problem.message or "IndentationError" in problem.message


def test_a_hang_is_met_only_by_its_own_question(result_of, starts):
    result = result_of(then=["def conv_output_size(*arguments, **options):\n    while True: pass"])
    assert losses(result.questions) == {"output_size"}
    checks = [check for question in result.questions for check in question.checks]
    assert sum(check.outcome is Outcome.TIME_LIMIT for check in checks) == 2
    assert len(starts) <= 5


def test_the_self_check_does_not_hang_again_on_each_question(tmp_path):
    course = small_course(tmp_path / "course")
    hangs = "def moving_average(readings, window=3):\n    while True: pass"
    said = autograder(
        "check", save(tmp_path / "a.ipynb", code(RIGHT, hangs)), "--course", course, status=1
    )
    assert "○ spikes   waits for moving_average" in said.stdout


@pytest.mark.parametrize(
    "cell",
    [
        *("np.pad?", "?np.pad", "np.pad??", "np.*pad*?", "%cd .", "%cd /content/drive", "%cd"),
        *("%pwd", "%who", "%env A=1", "%history", "%reset -f", "files = !ls", "t = %timeit -o 1"),
        *("%time", "%%bash\nls", "%%html\n<b>", "for i in range(2):\n    !ls\n    %time i + 1"),
        *("%%timeit\nsoftmax = np.exp(1) / 2", "%%timeit -n 3\nfor im2col in range(3): pass"),
        *("%timeit softmax = 1", "get_ipython().system('ls')", ">>> 1 + 1"),
    ],
)
def test_a_magic_costs_nothing_and_is_no_error(result_of, cell):
    result = result_of(then=[cell, RUN_ALL])
    assert total(result.questions) == 94
    assert [p for p in result.problems if "keeps nothing" not in p.message] == []


@pytest.mark.parametrize(
    "cell",
    [
        "%time conv_parameter_count = 608",
        "conv_parameter_count = %time 608",
        "%%time\nnp.pad?\nconv_parameter_count = 608",
        "%%capture out\n%prun conv_parameter_count = 608",
    ],
)
def test_a_magic_that_binds_in_jupyter_binds_here(result_of, cell):
    assert total(result_of(then=["conv_parameter_count = 1", cell]).questions) == 94


def test_a_wrong_type_hint_is_no_error_on_any_python(result_of):
    hinted = "def softmax(logits: Absent, right=softmax) -> np.absent:\n    return right(logits)"
    assert result_of(then=[hinted]).problems == ()


def test_the_first_notebook_of_a_run_may_use_ipython_or_hold_a_typo(cnn):
    cells = *filled(cnn), *code("np.pad?\nconv_parameter_count = 608", "x = 1\ny = (2,,)")
    with open_grader(cnn, trust=False) as fresh:
        result = fresh.grade(Work("a.ipynb", cells))
    assert total(result.questions) == 94
    (problem,) = result.problems
    assert (problem.place.line, problem.place.source) == (2, "y = (2,,)")
    assert "SyntaxError" in problem.message


DRAFTS = [
    "def softmax(logits):\n    return logits",
    "ReLU.backward = None",
    "conv_output_shape = 1",
]


@pytest.mark.parametrize("draft", DRAFTS)
@pytest.mark.parametrize(
    "stop",
    [
        "assert False",
        "raise SystemExit",
        "exit()",
        "1 / 0",
        "stop",
        "assert ReLU().forward(1) == 5",
    ],
)
def test_a_draft_below_an_error_replaces_no_answer(result_of, stop, draft):
    result = result_of(then=[f"{stop}\n{draft}"])
    assert total(result.questions) == 94
    assert result.problems[-1].place.line == 2
    assert "the cell stops at the error on line 1" in result.problems[-1].message


@pytest.mark.parametrize(
    "above",
    ["import absent", "import absent\nabsent.set_style()", "open('mine.csv')", "int(input())"],
)
def test_an_error_that_the_students_machine_may_not_have_stops_nothing(result_of, above):
    cells = ["conv_parameter_count = 1", f"{above}\nconv_parameter_count = 608"]
    assert total(result_of(then=cells).questions) == 94


def test_a_copy_of_any_blank_cell_replaces_no_answer(cnn, result_of):
    blanks = [
        c.source
        for c in cnn.template
        if c.kind == "code" and ("raise Not" in c.source or "= ..." in c.source)
    ]
    result = result_of(then=[f"# a copy\n{blank}" for blank in blanks])
    assert total(result.questions) == 94
    assert len(result.problems) == len(cnn.names)
    assert all("blank one from the template" in problem.message for problem in result.problems)


def test_an_answer_below_an_error_replaces_the_blank(cnn, grader):
    answer = cnn.master.definitions(frozenset(["softmax"]))
    result = grader.grade(Work("a.ipynb", (*cnn.template, Cell("code", f"1 / 0\n{answer}"))))
    assert total(result.questions) == 3


def test_the_student_is_told_which_definition_stands(tmp_path):
    course = small_course(tmp_path / "course")
    save(tmp_path / "a.ipynb", code(RIGHT, "assert False\ndef find_spikes(r, limit): pass"))
    autograder("grade", tmp_path / "a.ipynb", "-o", tmp_path / "out", "--course", course)
    assert "The find_spikes of cell 1 stands" in feedback(
        tmp_path / "out", grades(tmp_path / "out")["a"]
    ).replace("`", "")
