"""What honest notebooks hold beside their answers. None of it may cost more than it must."""

from tests.engine.sandbox.courses import RUN_ALL, code

from .entry import (
    FIRST_SCRATCH,
    PARTIAL,
    SOLVED,
    Entry,
    after_answers,
    before_answers,
    edited,
    number_of,
    zero,
)

SLOWLY = """
import time

def work(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds:
        pass
"""
TRAINING = """
x, y, *_ = make_dataset_bundle()
model = TinyCNN()
for epoch in range(100_000):
    print(epoch, train_step(model, x, y, 0.1))
"""
NOISY_SOFTMAX = """
def softmax(logits):
    result = np.empty(logits.shape)
    for i, row in enumerate(np.asarray(logits, float)):
        for j, value in enumerate(row):
            print("row", i, "column", j, logits, np.log(0.0))
            result[i, j] = 1 / np.exp(row - value).sum()
    return result
"""
ATTACHED = """
def backward(self, d_output):
    return d_output

ReLU.backward = backward
"""
SET_TRACE = """
def softmax(logits, right=softmax):
    from IPython.core.debugger import set_trace
    set_trace()
    return right(logits)
"""
COLAB = """
from google.colab import drive, files
drive.mount("/content/drive")
import os
os.chdir("/content/drive/MyDrive/cnn")
uploaded = files.upload()
"""
PLOTTING = """
%matplotlib inline
%load_ext autoreload
%autoreload 2
import matplotlib.pyplot as plt
from IPython.display import HTML, display
plt.plot([1, 2])
plt.show()
display(HTML("<b>done</b>"))
np.zeros?
"""
FORBIDDEN = "is not allowed"
FLATTEN_CELL = number_of("class Flatten")


def on_top(line, start):
    return edited(start, lambda source: f"{line}\n{source}")


def through(module, statement):
    """`train_step` hands its work to a forbidden module, which `statement` loads."""
    answer = f"def train_step(model, x, y, learning_rate):\n    return {module}.step(model)"
    return after_answers(statement, answer)


ENTRIES = [
    Entry("time-magic", on_top("%%time", "class Conv2D")),
    Entry("capture-magic", on_top("# quiet, please\n%%capture", "def im2col")),
    Entry("line-magics", on_top("%time n = 1\n%timeit n + 1\n%unknown_magic", "class Dense")),
    Entry("plots", before_answers(PLOTTING)),
    Entry("must-plot", before_answers(PLOTTING, RUN_ALL)),
    Entry(
        "installs", on_top("!pip install numpy\n%pip install -q scipy\n!ls", "import numpy as np")
    ),
    Entry("colab-habits", on_top(COLAB, "import numpy as np")),
    Entry(
        "changes-folder", before_answers("import os\nos.mkdir('work')\nos.chdir('work')\n%cd ..")
    ),
    Entry("asks", on_top("name = input('Name? ')\nsize = int(input())", "class ReLU")),
    Entry(
        "debugs",
        edited("def softmax(", lambda s: s.replace("    return", "    breakpoint()\n    return")),
    ),
    Entry("must-ask", before_answers("name = input('Name? ')\nsize = int(input())", RUN_ALL)),
    Entry("debugs-with-ipython", after_answers(SET_TRACE)),
    Entry(
        "writes-its-helper",
        [
            *on_top("%%writefile mine.py\nimport numpy as np", "class Flatten"),
            *code("%run mine.py"),
        ],
    ),
    Entry(
        "closes-output",
        before_answers("import sys\nsys.stdout.close()\nprint('still here')", RUN_ALL),
    ),
    Entry("right-after-wrong", before_answers("def softmax(logits):\n    return logits")),
    Entry(
        "wrong-after-right",
        after_answers("def softmax(logits):\n    return logits"),
        zero("softmax"),
    ),
    Entry("our-names", before_answers("results = t = grader = student = reference = pytest = 0")),
    Entry("prints-and-warns", after_answers(NOISY_SOFTMAX)),
    Entry(
        "prints-30-mb", before_answers("for step in range(30_000):\n    print('=' * 1000)", RUN_ALL)
    ),
    Entry("trains-for-hours", after_answers(TRAINING)),
    Entry(
        "must-train-for-hours",
        after_answers(TRAINING, RUN_ALL),
        says=["for epoch in range(100_000):"],
    ),
    Entry(
        "half-typed-answer",
        edited("class Flatten", lambda source: f"half = np.zeros((2,\n{source}"),
        zero("flatten"),
        [f"cell {FLATTEN_CELL}, line", "SyntaxError"],
    ),
    Entry(
        "half-typed-scratch",
        before_answers("for row in"),
        says=[f"cell {FIRST_SCRATCH}, line 1: for row in"],
    ),
    Entry(
        "error-above-answer",
        [*on_top("print(left_over)", "class Flatten"), *code(RUN_ALL)],
        says=[f"cell {FLATTEN_CELL}, line 1: print(left_over)", "NameError"],
    ),
    Entry(
        "one-mistake-counts-once",
        edited("def im2col", lambda source: source.replace("pad > 0", "False")),
        {"im2col": PARTIAL},
    ),
    Entry("mistake-attached-later", after_answers(ATTACHED), {"relu": PARTIAL}),
    Entry(
        "slow-table-then-restart",
        before_answers(
            SLOWLY,
            "TABLE = []\nfor entry in (600, 8):\n    work(0.2)\n    TABLE.append(entry)",
            "while True: pass",
            then=["conv_parameter_count = sum(TABLE)"],
        ),
    ),
    Entry(
        "long-sum-then-restart",
        before_answers(SLOWLY, "work(0.3)", "total = 0" + " + 1" * 1500, "while True: pass"),
    ),
    Entry("torch-unused", on_top("import torch, math", "import numpy as np"), says=[FORBIDDEN]),
    Entry(
        "torch-used", through("F", "import torch.nn.functional as F"), zero("training"), [FORBIDDEN]
    ),
    Entry(
        "signal-used", through("signal", "from scipy import signal"), zero("training"), [FORBIDDEN]
    ),
    Entry(
        "jax-by-importlib",
        through("jax", "import importlib\njax = importlib.import_module('jax')"),
        zero("training"),
        [FORBIDDEN],
    ),
]
assert all(entry.work != SOLVED for entry in ENTRIES), "an edit no longer fits the reference"
