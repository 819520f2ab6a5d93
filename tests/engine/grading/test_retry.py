"""One mistake costs points once, and adding a bug never raises a total."""

import random
from itertools import combinations

import pytest

from autograder.course.mistakes import read_styles
from examples.synthetic import mistakes
from tests.engine.grading.scores import losses, total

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
    assert both["conv2d"].hint == alone["conv2d"].hint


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


def test_an_answer_that_is_bound_with_a_replaced_one_is_still_the_students(grade):
    both = "softmax = softmax_cross_entropy = lambda *arguments: softmax"
    assert losses(grade(extra=both)) == {"softmax", "cross_entropy"}


BY_HAND = {
    "flatten": "self.dense.forward(self.pool.forward(self.relu.forward(y)).reshape(len(x), -1))",
    "relu": "self.dense.forward(self.flatten.forward(self.pool.forward(np.maximum(y, 0))))",
}


@pytest.mark.parametrize("layer", BY_HAND)
def test_no_bug_in_a_network_that_skips_a_layer_raises_its_total(cnn, grade, layer):
    by_hand = (
        "class TinyCNN(TinyCNN):\n    def forward(self, x):\n"
        f"        y = self.conv.forward(x)\n        return {BY_HAND[layer]}"
    )
    alone = grade(by_hand)
    assert not alone["tiny_cnn"].passed
    hard_coded = "class TinyCNN(TinyCNN):\n    parameter_count = 114"
    assert total(grade(by_hand, hard_coded)) < total(alone)
    for key, source in mistakes(cnn).items():
        if key.startswith("tiny_cnn/"):
            assert total(grade(source, by_hand)) <= total(alone), key


def test_a_class_is_not_replaced_for_a_fault_that_the_question_never_meets(grade):
    hard_coded = "class TinyCNN(TinyCNN):\n    parameter_count = 114"
    ascent = "def train_step(m, x, y, rate, right=train_step): return right(m, x, y, -rate)"
    questions = grade(hard_coded, ascent)
    assert questions["training"].fix_first == questions["training"].retried_with == ()
    assert questions["training"].hint.id == "training/ascent"


TRAINS_BY = """
def train_step(model, x, y, learning_rate):
    loss, _, gradient = softmax_cross_entropy(model.forward(x), y)
    for layer in reversed(model.layers):
        gradient = layer.backward(gradient)
    for layer in model.layers:
        {}
    return loss
"""
UPDATE = """
    def update(self, rate):
        self.weights = self.weights - {0} * self.d_weights
        self.bias = self.bias - {0} * self.d_bias
"""
SETS_SCALE = """
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.scale = 1
"""
EXTRAS = {
    "a method": (UPDATE.format("rate"), "if hasattr(layer, 'update'): layer.update(learning_rate)"),
    "an attribute": (
        SETS_SCALE + UPDATE.format("rate * self.scale"),
        "if hasattr(layer, 'scale'): layer.update(learning_rate)",
    ),
    "a base class": (
        UPDATE.format("rate"),
        "if isinstance(layer, Trainable): layer.update(learning_rate)",
    ),
    "a call": (
        UPDATE.format("rate") + "    __call__ = update",
        "if callable(layer): layer(learning_rate)",
    ),
}


@pytest.mark.parametrize("extra", EXTRAS)
def test_a_replaced_class_keeps_what_only_the_students_has(cnn, grade, extra):
    members, updates = EXTRAS[extra]
    layers = (f"class {name}({name}, Trainable):{members}" for name in ("Conv2D", "Dense"))
    own = "\n".join(["class Trainable: pass", *layers, TRAINS_BY.format(updates)])
    wrong = "class Dense(Dense):\n    def backward(self, d):\n"
    wrong += "        result = super().backward(d)\n        self.d_bias = d.mean(axis=0)\n"
    wrong += "        return result"
    assert total(grade(extra=own)) == 94
    questions = grade(wrong, extra=own)
    assert losses(questions) == {"dense"}
    assert total(questions) == total(grade(wrong))


@pytest.mark.parametrize(
    ("old", "new", "kept"),
    [
        ("n, _, h, w = x.shape", "raise ValueError", 8),
        ("n, _, h, w = x.shape", "n, _, h, w = x.shap", 8),
        ("@ filters.T", "@ filters.t", 8),
        ("out_w, out_channels)", "out_w, channels)", 8),
        ("np.sqrt(2 / fan_in)", "np.sqrt(2 / fanin)", 7.28),  # all but one check sets weights
        ("im2col(x, k, k,", "im2col(x, k, kk,", 0),  # nothing is stored for `backward`
    ],
)
def test_backward_is_judged_beside_a_forward_that_crashes(cnn, grade, old, new, kept):
    source = cnn.master.definitions(frozenset(["Conv2D"]))
    assert source.count(old) == 1
    questions = grade(source.replace(old, new))
    assert questions["conv2d_backward"].earned == kept
    assert losses(questions) - {"conv2d_backward", "vectorized"} == {"conv2d"}
    assert questions["vectorized"].passed is ("fanin" in new)


def test_stepping_over_a_crash_forgives_no_bug_of_backward(cnn, grade):
    wrong = mistakes(cnn)["conv2d_backward/last-sample"]
    crashing = grade(wrong.replace("@ filters.T", "@ filters.t"))
    assert crashing["conv2d_backward"].earned == grade(wrong)["conv2d_backward"].earned < 8


TRANSPOSED = """
rows_first = im2col
def im2col(*arguments, **options):
    return rows_first(*arguments, **options).T
"""


def test_code_written_to_fit_a_wrong_answer_does_not_make_another_bug_cost_twice(cnn, grade):
    fitting = cnn.master.definitions(frozenset(["Conv2D"])).replace(
        "self.pad)\n        filters", "self.pad).T\n        filters"
    )
    assert losses(grade(fitting, extra=TRANSPOSED)) == {"im2col"}
    both = grade(fitting, mistakes(cnn)["dense/divides-by-batch"], extra=TRANSPOSED)
    assert losses(both) == {"im2col", "dense"}


@pytest.mark.parametrize("seed", range(30))
def test_over_pairs_and_triples_each_mistake_costs_once_and_none_raises_the_total(cnn, grade, seed):
    rng = random.Random(seed)
    wrong = mistakes(cnn)
    names = {question.id: question.names for question in cnn.questions}
    by_answer = {}
    for key in wrong:
        by_answer.setdefault(names[key.partition("/")[0]], []).append(key)
    keys = [rng.choice(by_answer[answer]) for answer in rng.sample(sorted(by_answer), 3)]
    manner = rng.choice(read_styles(cnn)).source
    # A mistake is an edit to the reference, so it also takes the place of the style's answer.
    restored = {
        key: cnn.master.definitions(frozenset(names[key.partition("/")[0]])) for key in keys
    }

    def cost(*chosen):
        sources = (wrong[key] if key in chosen else restored[key] for key in keys)
        return 94 - total(grade(manner, *sources), "vectorized")

    none = cost()
    alone = {key: cost(key) - none for key in keys}
    for chosen in [*combinations(keys, 2), keys]:
        assert cost(*chosen) - none == pytest.approx(sum(map(alone.get, chosen)), abs=1e-3), chosen
