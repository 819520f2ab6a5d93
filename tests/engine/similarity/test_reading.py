"""A disguise leaves the fingerprints as they were, and no text can stop them being taken."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.course.mistakes import read_styles
from autograder.similarity.definitions import definitions_in
from autograder.similarity.passages import Kind, prose_passages
from examples.disguise import disguised

ORIGINAL = """\
class Pool:
    def forward(self, x, size):
        self.rows = x.shape[0] // size
        windows = x[: self.rows * size].reshape(self.rows, size)
        if size == 1:
            return x
        return np.max(windows, axis=1) * 1.0
"""


def prints(source):
    passages = (p for each in definitions_in(source) for p in each.passages if p.kind is Kind.CODE)
    return {fingerprint for passage in passages for fingerprint in passage.prints}


@pytest.mark.parametrize(
    "edits",
    [
        {"windows": "filter", "size": "p", "rows": "_n", "self": "this", "np.": "numpy."},
        {"    ": "\t", " * ": "*", "1.0": "1."},
        {"(self.rows, size)": "(\n  self.rows,  # why\n  size,\n)", " // ": " \\\n // "},
        {"x.shape[0] // size": "((x.shape[0]) // size)", "if size == 1": "if (size == 1)"},
        {":\n            return x": ": return x", "\n        windows": "; windows"},
        {"        if size": '        """Text."""\n        print(f"{x}")\n        if size'},
        {"        if size": "        a = [size, 3]\n        b = a * 2\n        if size"},
        {"        if size": "        if False:\n            windows = x + 1\n        if size"},
        {"class Pool:": "%%time\n!ls\nclass Pool:"},
    ],
)
def test_it_sees_through(edits):
    copy = ORIGINAL
    for old, new in edits.items():
        assert old in copy
        copy = copy.replace(old, new)
    assert prints(copy) == prints(ORIGINAL)


@pytest.mark.parametrize(
    ("old", "new"),
    [("axis=1", "axis=0"), ("np.max", "np.min"), ("// size", "// x"), ("(windows,", "(x,")],
)
def test_other_code_is_other(old, new):
    assert prints(ORIGINAL) - prints(ORIGINAL.replace(old, new))


def test_every_right_style_survives_a_disguise(cnn):
    for style in read_styles(cnn):
        assert prints(style.source) == prints(disguised(style.source)), style.name


def test_a_bracket_left_open_costs_only_its_function():
    assert prints(f"def broken(x):\n    y = f(x\n{ORIGINAL}") >= prints(ORIGINAL)


def test_prose_is_read_without_case_marks_or_formulas():
    def phrases(text):
        return [passage.prints for passage in prose_passages(text)]

    plain = phrases("a stack of linear maps is linear")
    assert len(plain) == 3
    assert phrases("A *stack*, of $W_2 W_1 x$ LINEAR\nmaps is linear!") == plain
    assert phrases("多个线性层叠加起来仍然是线性变换")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"()[],.:;=#\\'\"\n\t1x ", "def ", "class ", "for ", "self", "é"]))
)
def test_any_text_gives_passages_within_its_lines(pieces):
    text = "".join(pieces)
    for definition in definitions_in(text):
        for passage in definition.passages:
            assert 1 <= passage.first <= passage.last <= text.count("\n") + 1
