"""A statement is left out only if it cannot change what the answer gives."""

import ast
import contextlib
import random

import pytest

from autograder.source.dependencies import Dependencies, is_stateless
from autograder.source.statement import statements_of

COMMON = """
import numpy as np
import matplotlib.pyplot as plt
import os, pickle, sys, time
from tqdm import tqdm
EPS, NAMES = 1e-9, ("a", "b")
KINDS = ["a", "b"]
class Layer:
    def __init__(self): self.weights = np.random.default_rng(0).random(3)
    def forward(self, x): return x * self.weights + EPS + len(NAMES) + KINDS.index(KINDS[0])
def step(layer):
    layer.weights = layer.weights - 1
def answer(x):
    step(layer := Layer())
    return layer.forward(x)
"""


def is_run(statement, *before):
    cells = [statements_of(source) for source in (COMMON, *before, statement)]
    return cells[-1][-1] in Dependencies(cells, ["answer"], ["figures"]).needed(["answer"])


@pytest.mark.parametrize(
    "statement",
    [
        "for epoch in tqdm(range(99)): step(Layer())",
        "model = Layer()\nwhile True: step(model); print(model.forward(EPS), NAMES, KINDS)",
        "def fit(kind): step(kind())\nfor kind in (Layer,): fit(kind)",
        "model = Layer()\nmodel.history = [answer(1) for _ in KINDS]",
        "model = Layer()\nsetattr(model, 'weights', 0)",
        "print(type(Layer()).__name__, isinstance(1, Layer), Layer().__class__.__name__)",
        "plt.rcParams['font.size'] = 9",
        "plt.plot(answer(1))",
        "np.random.seed(0)",
        "np.save('w.npy', answer(1))",
        "with open('m', 'wb') as file: pickle.dump(Layer(), file)",
        "for i in range(9): sys.stdout.write(str(answer(time.time())))",
        "x = layer = answer(1)",
        "import figures\nfigures.show(answer)",
        "import seaborn",
        "import logging\nlogging.info(answer(1), os.getcwd(), os.listdir())",
    ],
)
def test_left_out(statement):
    assert not is_run(statement)


@pytest.mark.parametrize(
    "statement",
    [
        *("EPS = 1", "del EPS", "for EPS in [1]: pass", "[EPS := 2 for _ in 'a']", "KINDS += 'c'"),
        *("KINDS.reverse()", "KINDS[0] = 'b'", "alias = KINDS\nalias.pop()", "list.pop(KINDS)"),
        "def grow(items): items.append(1)\ngrow(KINDS)",
        "def tune():\n    global EPS\n    EPS = 1\ntune()",
        "Layer.forward = None",
        "del Layer.forward",
        "setattr(Layer, 'forward', None)",
        "def patch(kind): kind.forward = None\npatch(Layer)",
        "kinds = [Layer]\nfor kind in kinds: kind.forward = None",
        "type(Layer()).forward = None",
        "Layer().__class__.forward = None",
        "answer.__defaults__ = (1,)",
        "class Base:\n    def __init_subclass__(kind): KINDS.append(kind)\nclass Sub(Base): pass",
        *("exec('EPS = 1')", "globals()['EPS'] = 1", "vars()['EPS'] = 1", "eval('0')"),
        "sys.modules['__main__'].EPS = 1",
        "import __main__\n__main__.EPS = 1",
        "step.__globals__['EPS'] = 1",
        *("np.seterr(all='raise')", "np.random.default_rng = None", "vars(np).update(a=1)"),
        "import numpy\nnumpy.pad = None",
        "def patch():\n    import numpy\n    numpy.pad = None\npatch()",
        *("sys.setrecursionlimit(50)", "os.chdir('..')", "import unknown", "from numpy import *"),
        "import builtins\nbuiltins.len = None",
        "import warnings\nwarnings.simplefilter('error')",
    ],
)
def test_run(statement):
    assert is_run(statement)


@pytest.mark.parametrize(
    "state",
    [
        "log = []\ndef step(layer): log.append(1)",
        "def step(layer, log=[]): log.append(1)",
        "def step(layer): step.calls = 1",
        "def step(layer):\n    global calls\n    calls = 1",
        "class Layer:\n    log = []\n    def __init__(self): self.log.append(1)",
        "class Base:\n    log = []\nclass Layer(Base):\n    def __init__(self): self.log.append(1)",
        "import functools\nstep = functools.cache(step)",
        "rng = np.random.default_rng()\ndef step(layer): rng.random()",
    ],
)
def test_training_is_run_if_the_answer_remembers_it(state):
    assert is_run("for epoch in range(9): step(Layer())", state)


@pytest.mark.parametrize("patch", ["Layer.forward = other", "setattr(Layer, 'forward', other)"])
def test_a_method_that_was_attached_later_does_not_make_training_matter(patch):
    training = "for epoch in range(9): step(Layer())"
    assert not is_run(training, "def other(self, x): return x", patch)


def test_a_file_is_written_if_the_answer_reads_one():
    assert is_run("np.save('w.npy', 1)", "def step(layer): np.load('w.npy')")


def test_a_variable_that_is_used_again_does_not_bring_its_past_along():
    cells = [statements_of("x = f()\ntrain(x)"), statements_of("x = g()\nanswer = x.shape")]
    assert Dependencies(cells, ["answer"], ()).needed(["answer"]) == set(cells[1])


@pytest.mark.parametrize(
    ("module", "stateless"),
    [
        (
            "import numpy as np\ndef f(x): return np.sum(x)\nclass A:\n  def g(self): self.x = 1",
            True,
        ),
        ("log = []\ndef f(x): log.append(x)", False),
        ("def patch(kind): kind.forward = None", False),
        ("import os\nos.chdir('..')", False),
    ],
)
def test_a_helper_module(module, stateless):
    assert is_stateless(statements_of(module), ()) is stateless


PIECES = """
A = [N]
A = [[N], [N]]
A = {0: [N]}
A = N
A = B
A = [B, C]
A = B[0]
A = B + C
A = (B, N)
A = list(B)
A = B if C else N
A.append(N)
A.append(B)
A[0].append(N)
A[0] = B
A += B
del A
for A in B[:9]: A.append(N)
[item.append(N) for item in A[:9]]
def F(): return A
def F(): A.append(N)
def F(): return G()
def F(kept=[]): kept.append(N); return kept
def F(kept=A): return kept
def F():\\n    global A\\n    A = [N]
F = lambda: A
F = G
F()
A = F()
F().append(N)
F.note = A
A = F.note
class K:\\n    def get(self): return A
class K:\\n    held = [N]\\n    def get(self): return self.held
class K(L): pass
K.get = lambda self: A
setattr(K, 'get', lambda self: B)
for kind in [K]: kind.get = lambda self: N
A = K()
A = K().get()
A.get().append(N)
A.held = B
F = K().get
""".strip().split("\n")
START = (
    "a, b, c = [1], [[2]], [3]\ndef f(): return 1\ndef g(): return 2\nclass k: pass\nclass l: pass"
)
SHOWS = """
def show(value, depth=0):
    if depth > 4 or isinstance(value, int): return value if depth <= 4 else None
    if isinstance(value, dict): value = list(value.values())
    if isinstance(value, (list, tuple)): return [show(item, depth + 1) for item in value[:9]]
    return show(value() if callable(value) else value.get(), depth + 1)
"""


def random_statement(rng):
    text = rng.choice(PIECES).replace("\\n", "\n").replace("N", str(rng.randrange(100)))
    for letters, names in [("ABC", "abc"), ("FG", "fg"), ("KL", "kl")]:
        for letter, name in zip(letters, rng.sample(names, len(names)), strict=True):
            text = text.replace(letter, name)
    return text


def execute(statement, namespace):
    exec(compile(ast.Module([statement.node], []), "", "exec"), namespace)


def outcome(statements, root):
    namespace = {}
    for statement in [*statements, *statements_of(SHOWS)]:
        execute(statement, namespace)
    try:
        return namespace["show"](namespace[root])
    except Exception as error:
        return type(error)


def random_notebook(rng):
    """One that runs without an error."""
    statements = statements_of(START)
    for _ in range(25):
        more = statements_of(random_statement(rng))
        with contextlib.suppress(Exception):
            outcome([*statements, *more], "a")
            statements += more
    return statements


def test_random_notebooks_give_the_same_without_what_is_left_out():
    left_out = 0
    for seed in range(300):
        rng = random.Random(seed)
        statements = random_notebook(rng)
        for root in "afk":
            needed = Dependencies([[each] for each in statements], [root], ()).needed([root])
            kept = [statement for statement in statements if statement in needed]
            source = ast.unparse(ast.Module([each.node for each in statements], []))
            assert outcome(kept, root) == outcome(statements, root), f"{root} in:\n{source}"
            left_out += len(statements) - len(kept)
    assert left_out > 3000
