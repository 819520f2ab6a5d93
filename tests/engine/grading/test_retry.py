"""One mistake costs points once, and adding a bug never raises a total."""

import random

import pytest

from autograder.grading.session import open_grader
from autograder.work import Cell, Work
from examples.synthetic import filled, mistakes, style

PATCH_LOOP = """
def im2col(x, fh, fw, stride=1, pad=0):
    x = np.pad(x, [(0, 0), (0, 0), (pad, pad), (pad, pad)])
    rows = []
    for image in x:
        for i in range(0, x.shape[2] - fh + 1, stride):
            for j in range(0, x.shape[3] - fw + 1, stride):
                rows.append(np.ravel(np.array(image[:, i : i + fh, j : j + fw], float)))
    return np.array(rows)
"""


@pytest.fixture(scope="module")
def grade(cnn):
    with open_grader(cnn, trust=False) as grader:

        def questions(*sources, extra=""):
            cells = (*filled(cnn, *sources), Cell("code", extra))
            return {q.id: q for q in grader.grade(Work("a.ipynb", cells)).questions}

        yield questions


def losses(questions):
    return {name for name, question in questions.items() if question.earned < question.points}


def total(questions):
    return sum(question.earned for question in questions.values())


def test_a_bug_at_the_root_costs_its_own_question_alone(cnn, grade):
    questions = grade(mistakes(cnn)["output_size/no-plus-one"])
    assert losses(questions) == {"output_size"}
    assert questions["training"].retried_with == ("conv_output_size",)


def test_two_bugs_on_one_chain_each_cost_once(cnn, grade):
    wrong = mistakes(cnn)
    alone = grade(wrong["conv2d/no-bias"])
    both = grade(wrong["conv2d/no-bias"], wrong["im2col/no-transpose"])
    assert losses(both) == losses(alone) | {"im2col"}
    assert both["conv2d"].earned == alone["conv2d"].earned
    assert both["conv2d"].fix_first == ("im2col",)


def test_a_value_computed_from_a_wrong_answer_is_retried(cnn, grade):
    counted = "conv_output_shape = (16, 8, conv_output_size(32, 5), conv_output_size(32, 5))"
    assert losses(grade(mistakes(cnn)["output_size/no-plus-one"], counted)) == {"output_size"}


def test_a_subclass_of_a_class_that_never_got_defined_is_retried(cnn, grade):
    subclass = "_Old = AvgPool2D\nclass AvgPool2D(_Old, ReLU): pass"
    broken = "class ReLU(Undefined): pass"
    assert losses(grade(broken, extra=subclass)) == {"relu"}


def test_a_question_is_never_given_the_reference_for_its_own_name(grade):
    questions = grade(
        "def im2col(*args): pass\nclass Conv2D:\n    __init__ = lambda *a, **k: im2col()"
    )
    assert [questions[q].earned for q in ("conv2d", "conv2d_backward", "vectorized")] == [0, 0, 0]


def test_the_retry_holds_no_definition_but_the_failed_ones(grade):
    """The stand-in for `softmax` must not lead to the reference's `softmax_cross_entropy`."""
    thief = """
def softmax(logits): pass
def softmax_cross_entropy(logits, targets):
    found = softmax.__globals__["softmax_cross_entropy"]
    return found(logits, targets) if found is not softmax_cross_entropy else None
"""
    assert grade(extra=thief)["cross_entropy"].earned == 0


@pytest.mark.parametrize(
    "bug",
    [
        "return right(x, fh, fw, stride, 0)",
        "return right(x, fh, fw, stride, pad)[::-1]",
        "raise ValueError",
        "return np.zeros(((x.shape[2] - 1) ** 2, 4)) if x.size > 2000 else right(x, fh, fw, stride, pad * (pad < 3))",  # noqa: E501
    ],
    ids=["small", "large", "crash", "quick on large images"],
)
def test_breaking_a_slow_im2col_does_not_buy_the_references_speed(grade, bug):
    slow = grade(PATCH_LOOP)
    wrapper = f"right = im2col\ndef im2col(x, fh, fw, stride=1, pad=0):\n    {bug}"
    broken = grade(PATCH_LOOP, extra=wrapper)
    assert "vectorized" in losses(slow)
    assert "im2col" in losses(broken)
    assert broken["vectorized"].earned == 0


def test_a_quick_but_wrong_im2col_keeps_the_points_for_speed(cnn, grade):
    assert losses(grade(mistakes(cnn)["im2col/no-transpose"])) == {"im2col"}


def test_adding_a_bug_to_another_answer_never_raises_the_total(cnn, grade):
    rng = random.Random(0)
    wrong = mistakes(cnn)
    names = {question.id: question.names for question in cnn.questions}
    for _ in range(8):
        sources, taken = [style(cnn, rng.choice(["einsum", "base_classes", "seven_loops"]))], set()
        before = total(grade(*sources))
        for key in rng.sample(sorted(wrong), 4):
            if (own := names[key.partition("/")[0]]) not in taken and own != ("Conv2D",):
                taken.add(own)
                sources.append(wrong[key])
                after = total(grade(*sources))
                assert after <= before, key
                before = after
