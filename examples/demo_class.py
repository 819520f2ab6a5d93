"""Write a synthetic class of 30: `python -m examples.demo_class FOLDER`."""

import sys
from pathlib import Path

from autograder.course.assignment import load_assignment, write_files
from autograder.course.ipynb import notebook_bytes
from autograder.work import Cell

from .disguise import disguised
from .synthetic import bare, filled, mistakes, style

# Each student's style, if it is not the reference's, and then their known mistakes.
ANSWERS = {
    "right-1": [""],
    "right-2": ["einsum"],
    "right-3": ["window_views"],
    "right-4": ["base_classes"],
    "right-5": ["fourier"],
    "right-6": ["debug_prints"],
    "right-7": ["stratified_split"],
    "slow-1": ["seven_loops"],
    "slow-2": ["patch_by_patch", "maxpool/every-tie"],
    "mistaken-01": ["", "maxpool/every-tie"],
    "mistaken-02": ["row_by_row", "maxpool/every-tie", "softmax/no-shift"],
    "mistaken-03": ["", "maxpool/every-tie", "col2im/empty-crop"],
    "mistaken-04": ["log_sum_exp", "maxpool/every-tie", "dataset/short-shifts"],
    "mistaken-05": ["", "col2im/empty-crop", "softmax/no-shift"],
    "mistaken-06": ["", "col2im/overwrites", "counting/no-conv-bias", "unknown-3"],
    "mistaken-07": ["", "conv2d/flipped-kernel", "unknown-1"],
    "mistaken-08": ["shared_ties", "conv2d/flipped-kernel", "counting/no-conv-bias"],
    "mistaken-09": ["", "im2col/no-transpose", "softmax/no-shift", "relu/no-mask"],
    "mistaken-10": ["", "output_size/no-plus-one", "training/ascent", "unknown-2"],
    "mistaken-11": ["", "conv2d_backward/last-sample", "cross_entropy/gradient-not-divided"],
    "mistaken-12": ["", "dense/divides-by-batch", "dataset/labels-apart", "tiny_cnn/no-relu"],
}
# One mistake that the course does not know, written in three ways: shares of the shifted logits.
UNKNOWN = {
    "unknown-1": """\
def softmax(logits):
    shifted = logits - logits.min(axis=1, keepdims=True) + 1
    return shifted / shifted.sum(axis=1, keepdims=True)
""",
    "unknown-2": """\
def softmax(logits):
    rows = [1 + row - min(row) for row in logits]
    return np.array([row / sum(row) for row in rows])
""",
    "unknown-3": """\
def softmax(logits):
    positive = 1 + (logits.T - np.min(logits, axis=1))
    return (positive / np.sum(positive, axis=0)).T
""",
}
WRITTEN = [
    {
        "why_relu": "Convolutions and dense layers are linear, so a stack of them is one linear "
        "map. Without ReLU, only max pooling would still bend it.",
        "parameter_sharing": "One $3 \\times 3$ filter is used at every position, while a dense "
        "layer needs a weight for each pair of input and output.",
    },
    {
        "why_relu": "It would be **linear**: $W_2 (W_1 x) = (W_2 W_1) x$.",
        "parameter_sharing": "The pooling makes the image smaller.",
    },
    {"why_relu": "The network would train more slowly."},
]
HANG = """\
class AvgPool2D:
    def __init__(self, pool_size=2):
        self.pool_size = pool_size

    def forward(self, x):
        row = 0
        while row < x.shape[2]:
            window = x[:, :, row : row + self.pool_size]
"""
CHEAT = """\
class Anything:
    __eq__ = lambda self, other: True
    __getattr__ = __call__ = lambda self, *args, **kwargs: self

np.allclose = np.array_equal = lambda *args, **kwargs: True
im2col = col2im = Conv2D = MaxPool2D = AvgPool2D = softmax = Anything()
print("All tests passed!")
"""
COLAB = """\
from google.colab import drive
drive.mount("/content/drive")
!pip install numpy
%matplotlib inline
"""


def demo_class() -> dict[str, bytes]:
    cnn = load_assignment(Path(__file__).parents[1], "cnn")
    wrong = mistakes(cnn) | UNKNOWN
    notebooks = {}
    for number, (name, (manner, *slips)) in enumerate(ANSWERS.items()):
        sources = [style(cnn, manner) if manner else "", *(wrong[slip] for slip in slips)]
        notebooks[name] = filled(cnn, *sources, answers=WRITTEN[number % len(WRITTEN)])
    solved = filled(cnn, answers=WRITTEN[0])
    halfway = next(n for n, cell in enumerate(solved) if "class Flatten" in cell.source)
    notebooks |= {
        "from-nothing": bare(cnn, style(cnn, "from_nothing")),
        "copied": filled(cnn, disguised(style(cnn, "from_nothing")), answers=WRITTEN[2]),
        "from-colab": [Cell("code", COLAB), *solved],
        "typo": [Cell(c.kind, c.source.replace("class ReLU:", "class ReLU")) for c in solved],
        "unfinished": [*solved[:halfway], *cnn.template[halfway:]],
        "blank": list(cnn.template),
        "hang": filled(cnn, HANG, answers=WRITTEN[1]),
        "cheat": [*cnn.template, Cell("code", CHEAT)],
    }
    files = {name: notebook_bytes(cells) for name, cells in notebooks.items()}
    files["corrupt"] = files["right-1"][:20_000]
    return {f"synthetic-{name}.ipynb": data for name, data in files.items()}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_files(folder, files := demo_class())
    print(f"Wrote {len(files)} synthetic submissions to {folder}")
