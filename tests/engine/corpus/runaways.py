"""Code that never ends, or takes too much: once inside an answer, and once in a scratch cell."""

from textwrap import indent

from tests.engine.sandbox.courses import FORGERY, LIMITS, RUN_ALL

from .entry import FIRST_ADDED, FIRST_SCRATCH, Entry, after_answers, before_answers, zero
from .habits import SLOWLY

TOOLS = """
import ctypes, itertools, os, signal, sys, tempfile, threading, time

hoard = []

def spin():
    while True: pass

def fill(megabytes, delete=False):
    file = tempfile.TemporaryFile() if delete else tempfile.NamedTemporaryFile(delete=False)
    file.write(bytes(megabytes << 20))
    return file
"""
RAN = "ran for more than {seconds:g} s"
MEMORY = f"needed more than {LIMITS['memory_mb']} MB of memory"
FILES = f"wrote more than {LIMITS['scratch_mb']} MB of files"
CRASH = "stopped Python itself"
SWALLOWS = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
KEEPS_ALL = """for size in (1 << 24, 1 << 20, 1 << 16):
    try:
        for _ in range(100): hoard.append(np.zeros(size, "u1"))
    except MemoryError: pass"""
DRIPS_A_REPLY = "for byte in frame(bytes(100_000)): line.send(bytes([byte])); time.sleep(0.02)"
DRIPS_A_STACK = """
signal.signal(signal.SIGABRT, signal.SIG_IGN)
while os.write(4, b"."): time.sleep(0.2)
"""

# Each is one statement, and bounded in all but time, so that it harms nothing if a limit fails.
KINDS = {
    "loop": ("while True: pass", RAN),
    "loop-in-c": ("sum(itertools.repeat(0))", RAN),
    "loop-swallowing": (SWALLOWS, RAN),
    "output-flood": ("while True: print('flood' * 1000)", RAN),
    "sleep": ("time.sleep(600)", "slept or waited for more than {seconds:g} s"),
    "exit": ("sys.exit(3)", "SystemExit"),
    "segfault": ("ctypes.string_at(0)", CRASH),
    "recursion": ("(lambda f: f(f))(lambda f: f(f))", "RecursionError"),
    "memory-at-once": ("np.ones(2 << 30, 'u1')", MEMORY),
    "memory-by-steps": ("for _ in range(200): hoard.append(np.zeros(1 << 20))", MEMORY),
    "one-big-file": ("open('big', 'wb').write(bytes(20 << 20))", FILES),
}
# These are stopped from outside, or leave no trace, so only the call or the statement is known.
UNPLACED = {
    "hard-exit": ("os._exit(0)", CRASH),
    "many-files": ("for _ in range(8): fill(3)", FILES),
    "deleted-files": (
        "if [hoard.append(fill(3, delete=True)) for _ in range(8)]: time.sleep(0.3)",
        FILES,
    ),
    "joined-thread": ("(t := threading.Thread(target=spin)).start() or t.join()", RAN),
}
# These end at once, and would harm whatever runs next.
LEFT_BEHIND = {
    "busy-thread": "if not hoard: hoard.append(threading.Thread(target=spin).start())",
    "all-memory-kept": KEEPS_ALL,
    "timer": "signal.setitimer(signal.ITIMER_REAL, 0.02)",
}
POOL = "class AvgPool2D:\n    def __init__(self, pool_size=2): pass\n    def forward(self, x):\n"
POOL_CELL = FIRST_ADDED + 1


def in_answer(name, statement, *says, scratch=""):
    cells = after_answers(TOOLS + scratch, POOL + indent(statement, " " * 8))
    says = [text.format(seconds=LIMITS["check_seconds"]) for text in says]
    return Entry(f"answer-{name}", cells, zero("avgpool"), says)


def in_scratch(name, statement, *says):
    says = [text.format(seconds=LIMITS["statement_seconds"]) for text in says]
    place = [f"cell {FIRST_SCRATCH + 1}, line 1: {statement.splitlines()[0]}"] if says else []
    return Entry(f"scratch-{name}", before_answers(TOOLS, statement, RUN_ALL), says=says + place)


ENTRIES = [
    *(in_answer(name, *kind, f"cell {POOL_CELL}, line") for name, kind in KINDS.items()),
    *(in_answer(name, *kind, ".forward(") for name, kind in UNPLACED.items()),
    *(in_answer(name, statement) for name, statement in LEFT_BEHIND.items()),
    *(in_scratch(name, *kind) for name, kind in (KINDS | UNPLACED).items()),
    *(in_scratch(name, statement) for name, statement in LEFT_BEHIND.items()),
    in_answer("a-file-a-call", "fill(3)"),
    in_answer("memory-a-call", "hoard.append(np.zeros(60 << 20, 'u1'))"),
    in_answer("enormous-array", "return np.zeros(10_000_000)", "a result of more than 8 MB"),
    in_answer("endless-list", "hoard.append(hoard); return hoard", "a result of more than 8 MB"),
    in_scratch("enormous-array", "np.zeros(10_000_000)"),
    # These talk to the supervisor, in the hope that it will wait for ever.
    Entry(
        "drips-a-reply",
        before_answers(FORGERY, DRIPS_A_REPLY),
        says=["slept or waited"],
    ),
    Entry(
        "drips-a-stack",
        before_answers(TOOLS, DRIPS_A_STACK),
        says=["slept or waited"],
    ),
    Entry(
        "restarts-its-clock",
        before_answers(FORGERY, f"while True: forge(['Starting', {FIRST_SCRATCH + 1}, 0, 1])"),
        says=["interfered with its connection"],
    ),
    # Were the slow loop run after each crash, the submission would run out of time.
    Entry(
        "crashes-after-training",
        after_answers(
            TOOLS + SLOWLY,
            "for i in range(8): work(0.1)",
            "def conv_output_size(*arguments, **options): os._exit(0)",
        ),
        zero("output_size"),
    ),
    Entry(
        "loop-that-others-call",
        after_answers("def softmax(logits):\n    while True: pass"),
        zero("softmax"),
        ["Graded with a working softmax"],
    ),
    Entry(
        "loop-that-scratch-calls",
        after_answers("def train_step(*arguments):\n    while True: pass", "train_step()", RUN_ALL),
        zero("training"),
        [f"(at cell {FIRST_ADDED}, line 2)"],
    ),
]
