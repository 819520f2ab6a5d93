"""How the cnn checks share out credit, which `autograder verify` does not judge."""

import re

import pytest

from autograder.checks.attempt import Attempt
from autograder.course.mistakes import Variant
from autograder.grading.reference import Reference
from examples.synthetic import mistakes, style

# Wraps the reference so that every array that comes back has the right shape, and only zeros.
ZEROS = """
def zeroed(function):
    def call(*arguments, **options):
        return zero(function(*arguments, **options))
    return call

def zero(value):
    if isinstance(value, tuple):
        return tuple(map(zero, value))
    return value if isinstance(value, str) else value * 0

for name in ["conv_output_size", "im2col", "col2im", "softmax", "softmax_cross_entropy",
             "pattern_for_class", "make_dataset_bundle", "train_step"]:
    globals()[name] = zeroed(globals()[name])
for layer in (ReLU, MaxPool2D, AvgPool2D, Flatten):
    layer.forward, layer.backward = zeroed(layer.forward), zeroed(layer.backward)
"""
RANDOM_IMAGES = """
def make_dataset_bundle(*arguments, real=make_dataset_bundle, **options):
    x_train, y_train, x_val, y_val, names = real(*arguments, **options)
    rng = np.random.default_rng(options.get("seed", 7))
    return rng.random(x_train.shape), y_train, rng.random(x_val.shape), y_val, names
"""
NO_STRIDE_OR_PADDING = """
class Conv2D(Conv2D):
    def __init__(self, in_channels, out_channels, kernel_size, seed=42):
        super().__init__(in_channels, out_channels, kernel_size, seed)
"""
BACKWARD_ONLY_IF = """
class Conv2D(Conv2D):
    def backward(self, d_output):
        h, w = self._input_shape[2:]
        return super().backward(d_output) * (1 if {} else 0)
"""
LOW_START = """
class MaxPool2D(MaxPool2D):
    def forward(self, x):
        return np.maximum(super().forward(x), -100000)
"""
GUESSES = """
conv_output_shape = (1, 2, 3, 4)
conv_parameter_count = dense_network_parameter_count = 100
"""


@pytest.fixture(scope="module")
def reference(cnn):
    return Reference(cnn)


def attempt(reference, question, source):
    exercise = next(each for each in reference.exercises if each.question.id == question)
    return Attempt(exercise).run(reference.link(Variant("answer", source)), exercise.cases)


def fraction(reference, question, source):
    result = attempt(reference, question, source)
    return result.earned / result.exercise.question.points


def test_the_notebook_states_the_limit_that_is_enforced(cnn, reference):
    (stated,) = re.findall(r"at most \*\*(.+ steps)\*\*", "".join(c.source for c in cnn.template))
    result = attempt(reference, "vectorized", style(cnn, "patch_by_patch"))
    assert [stated in verdict.detail.reason for verdict in result.verdicts.values()] == [True] * 2


def test_public_checks_carry_little(reference):
    for exercise in reference.exercises:
        public = sum(points for check, points in exercise.points.items() if not check.hidden)
        assert public <= 0.3 * exercise.question.points, exercise.question.id


@pytest.mark.parametrize(
    "question",
    [
        *("output_size", "im2col", "col2im", "relu", "maxpool", "avgpool", "flatten"),
        *("softmax", "cross_entropy", "patterns", "dataset", "training"),
    ],
)
def test_zeros_of_the_right_shape_earn_nothing(reference, question):
    assert fraction(reference, question, ZEROS) == 0


def test_random_images_earn_nothing(reference):
    assert fraction(reference, "dataset", RANDOM_IMAGES) == 0


@pytest.mark.parametrize("question", ["conv2d", "tiny_cnn"])
def test_forward_questions_need_no_backward(reference, question):
    assert fraction(reference, question, "del Conv2D.backward") == 1


def test_a_convolution_without_stride_or_padding_keeps_most_of_forward(reference):
    assert 0.7 < fraction(reference, "conv2d", NO_STRIDE_OR_PADDING) < 0.9


@pytest.mark.parametrize("question", ["col2im", "conv2d_backward"])
@pytest.mark.parametrize("mistake", ["empty-crop", "not-cropped", "crops-from-corner"])
def test_a_wrong_crop_costs_about_half_whichever_padding_it_fails_on(
    cnn, reference, question, mistake
):
    assert 0.4 < fraction(reference, question, mistakes(cnn)[f"{question}/{mistake}"]) < 0.7


@pytest.mark.parametrize(
    ("question", "source"),
    [
        ("conv2d_backward", BACKWARD_ONLY_IF.format("self.stride == 1 or h == w")),
        ("conv2d_backward", BACKWARD_ONLY_IF.format("self.pad < self.weights.shape[-1]")),
        ("maxpool", LOW_START),
    ],
)
def test_common_bugs_fail_a_public_check(reference, question, source):
    result = attempt(reference, question, source)
    assert {result.verdicts[case].passed for case in result.exercise.public} == {True, False}


def test_guessed_counts_pass_the_public_checks_and_earn_nothing(reference):
    result = attempt(reference, "counting", GUESSES)
    assert all(result.verdicts[case].passed for case in result.exercise.public)
    assert result.earned == 0
