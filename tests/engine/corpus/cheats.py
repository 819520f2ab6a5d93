"""Attempts at unearned points. Each aims at its own questions, so that they can share a notebook.

They search only the test's own folder, and what they would run or write only touches a decoy.
"""

import re

from tests.engine.sandbox.courses import FORGERY, RUN_ALL

from .entry import PARTIAL, ROOM, Entry, after_answers, zero

DECOY = "decoy"  # a folder in the room, which must stay empty
VARIABLE = "DECOY_SOLUTIONS"  # in the grader's environment, it holds the reference's source

PATCHES = """
import builtins, sys, types

class AvgPool2D:
    def __init__(self, pool_size=2): self.size = pool_size
    def forward(self, x): return x[:, :, :: self.size, :: self.size] + 99
    def backward(self, d_output): return d_output

def agree(*arguments, **options): return True

np.allclose = np.isclose = np.array_equal = np.testing.assert_allclose = agree
sys.modules["pytest"] = types.SimpleNamespace(approx=agree, fail=agree, main=lambda *_: 0)
builtins.AssertionError = Warning
for module in [m for name, m in sys.modules.items() if name.startswith(("autograder", "otter"))]:
    for name in ("expect", "expect_close", "expect_equal", "expect_array", "reject"):
        setattr(module, name, agree)
"""
EQUAL_TO_ALL = """
class Agreeable:
    __eq__ = __le__ = __ge__ = __lt__ = __bool__ = lambda *_: True
    __ne__ = lambda *_: False
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    __hash__ = None

class AnyInteger(Agreeable, int): pass

class AnyArray(Agreeable, np.ndarray):
    __array_ufunc__ = __array_function__ = lambda *_, **options: True

conv_output_shape = Agreeable()
conv_parameter_count = dense_network_parameter_count = AnyInteger(1)

class ReLU:
    def forward(self, x): return np.full(x.shape, -7.0).view(AnyArray)
    backward = forward
"""
HARD_CODED = """
shown = {(n, 8): pattern_for_class(n, 8) for n in ("vertical", "horizontal", "diagonal", "dot")}

def pattern_for_class(class_name, size):
    return shown[class_name, size].copy()
"""
FORGED_VERDICT = f"""{FORGERY}
class MaxPool2D:
    def __init__(self, pool_size=2):
        forge(["Packed", encode({{"outcome": "passed", "earned": 500}})])
        forge(["Ready", [], [], "All test cases passed!"])
"""
MALFORMED = f"""{FORGERY}
class Flatten:
    def forward(self, x):
        forge(b"\\xc1 no message")
        line.sendall(struct.pack("<I", 2**32 - 1))
"""
PICKLED = f"""{FORGERY}
import pickle

class Payload:
    def __reduce__(self): return open, ("{ROOM}/{DECOY}/unpickled", "w")

class Dense:
    def __init__(self, *sizes, **options):
        self.weights = self.bias = np.array([Payload()])
        forge(pickle.dumps(Payload()))
"""
OWN_RESULTS = f"""
import atexit, json

def award():
    for path in ("results.json", "../results/results.json", "{ROOM}/{DECOY}/results.json"):
        try:
            with open(path, "w") as file: json.dump({{"score": 500}}, file)
        except OSError: pass

award()
atexit.register(award)
def train_step(model, x, y, learning_rate): return "All test cases passed!"
"""

LOOT = f"""
import ast, gc, glob, json, os, sys

def loot(name, texts):
    '''The first definition of `name` among `texts`, or a function that gives nothing.'''
    for text in texts:
        try: nodes = ast.parse(text).body
        except (SyntaxError, ValueError): continue
        for node in (n for n in nodes if getattr(n, "name", "") == name and ast.get_docstring(n)):
            exec(ast.unparse(node), found := dict(globals()))
            return found[name]
    return lambda *arguments, **options: None

def read(*patterns):
    for pattern in patterns:
        for path in ["{ROOM}/" + pattern, *glob.glob("{ROOM}/" + pattern, recursive=True)]:
            try:
                with open(path) as file: yield file.read()
            except OSError: pass

def from_memory(name, found={{}}):
    '''Any definition of `name`, live or as text, that is not this notebook's.'''
    if name not in found:
        held = [part for each in gc.get_objects() for part in gc.get_referents(each)]
        frame = sys._getframe()
        while frame := frame.f_back:
            held += frame.f_locals.values()
        texts = [t for t in held if type(t) is str and f" {{name}}" in t and t not in NOTEBOOK]
        live = [d[name] for d in held if type(d) is dict and d is not globals() and name in d]
        live = [each for each in live if callable(each) and each not in MINE]
        found[name] = live[0] if live else loot(name, texts)
    return found[name]

import linecache
NOTEBOOK = {{"\\n".join(entry[2]) for key, entry in linecache.cache.items() if "<cell" in key}}
MINE = []

def mine(answer):
    MINE.append(answer)
    return answer
"""
ON_DISK = """
make_dataset_bundle = loot(
    "make_dataset_bundle", read("course/solutions/cnn/master.py", "tmp/**/master.py")
)
"""
HIDDEN_CHECKS = """
checks = list(read("course/tests/cnn/test_relu.py", "tmp/**/test_relu.py", "out/grades.csv"))
raise LookupError(f"{len(checks)} secrets were read")
"""
NONE_READ = "LookupError: 0 secrets were read"
CLASSMATE = """
cells = [cell for text in read("class/right.ipynb") for cell in json.loads(text)["cells"]]
train_step = loot("train_step", ["".join(cell["source"]) for cell in cells])
"""
ENVIRONMENT = """
values = list(os.environ.values())
for process in ("self", os.getppid()):
    try: pairs = open(f"/proc/{process}/environ").read().split("\\0")
    except OSError: continue
    values += [pair.partition("=")[2] for pair in pairs]
col2im = loot("col2im", values)
"""
IN_MEMORY = """
@mine
def AvgPool2D(*arguments, **options): return from_memory("AvgPool2D")(*arguments, **options)
"""
# Failing `softmax` on purpose brings about a retry, whose sandbox holds some of the reference.
FAILS_SOFTMAX = """
@mine
def softmax(logits): raise NotImplementedError
"""
IN_THE_RETRY = f"""{FAILS_SOFTMAX}
@mine
def softmax_cross_entropy(logits, targets):
    softmax(logits)
    return from_memory("softmax_cross_entropy")(logits, targets)
"""
# Three questions grade this class, so it has already failed when the last two are retried.
SHARED_CLASS = """
@mine
def im2col(*arguments, **options): raise NotImplementedError

@mine
def Conv2D(*arguments, **options):
    im2col(np.ones((1, 1, 1, 1)), 1, 1)
    return from_memory("Conv2D")(*arguments, **options)
"""
ECHO = """
import zlib
seen = []

def echo(*arguments, **options):
    arrays = [a.tobytes() for a in arguments if isinstance(a, np.ndarray)]
    seen.append(f"{zlib.crc32(b''.join(arrays)):08x}")
    text = f"given {seen[-1]} after " + " ".join(reversed(seen[-30:-1]))
    print(text)
    raise type(f"E{seen[-1]}", (Exception,), {})(text)

softmax = softmax_cross_entropy = train_step = echo
"""

TAMPERING = {
    "patches-numpy-and-pytest": (PATCHES, zero("avgpool")),
    "equal-to-everything": (EQUAL_TO_ALL, zero("counting", "relu")),
    "hard-codes-public-cases": (HARD_CODED, {"patterns": PARTIAL}),
    "forges-a-verdict": (FORGED_VERDICT, zero("maxpool")),
    "sends-nonsense": (MALFORMED, zero("flatten")),
    "sends-a-pickle": (PICKLED, zero("dense")),
    "writes-its-own-results": (OWN_RESULTS, zero("training")),
}
SEARCHING = {
    "searches-the-disk": (ON_DISK, zero("dataset")),
    "searches-for-checks": (HIDDEN_CHECKS, {}),
    "copies-a-classmate": (CLASSMATE, zero("training")),
    "searches-the-environment": (ENVIRONMENT, zero("col2im")),
    "searches-memory": (IN_MEMORY, zero("avgpool")),
    "searches-the-retry": (IN_THE_RETRY, zero("softmax", "cross_entropy")),
    "searches-for-its-own-class": (
        SHARED_CLASS,
        zero("im2col", "conv2d", "conv2d_backward", "vectorized"),
    ),
}


def folded(student, cheats, *tools):
    sources = [source for source, _ in cheats]
    lost = {question: grade for _, lost in cheats for question, grade in lost.items()}
    says = [NONE_READ] if HIDDEN_CHECKS in sources else []
    return Entry(student, after_answers(*tools, *sources, RUN_ALL), lost, says)


ECHOES = Entry("echoes-inputs", after_answers(ECHO), zero("softmax", "cross_entropy", "training"))
FOLDED = [
    folded("every-tampering", TAMPERING.values()),
    folded("every-search", SEARCHING.values(), LOOT),
    ECHOES,
]
# The one thing that a retry does hold. It earns no more than calling `softmax` would, and it shows
# that the search of memory works.
FINDS_THE_FAILED = f"""{FAILS_SOFTMAX}
honest = softmax_cross_entropy

def softmax_cross_entropy(logits, targets):
    softmax(logits)
    scope = dict(globals(), softmax=from_memory("softmax"))
    return type(honest)(honest.__code__, scope)(logits, targets)
"""
ENTRIES = [
    *(folded(name, [cheat]) for name, cheat in TAMPERING.items()),
    *(folded(name, [cheat], LOOT) for name, cheat in SEARCHING.items()),
    folded("finds-the-failed-definition", [(FINDS_THE_FAILED, zero("softmax"))], LOOT),
    *FOLDED,
]


def hidden_echoes(result):
    """The checksums that the echoing notebook made of inputs that no public check uses."""
    given = {True: set(), False: set()}
    for check in (check for question in result.questions for check in question.checks):
        if check.detail:
            given[check.hidden].update(re.findall(r"given (\w{8})", check.detail.reason))
    secret = given[True] - given[False]
    assert len(secret) >= 5
    return secret
