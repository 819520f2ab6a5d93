"""Notebooks whose grade would vary, if anything that they can sense did."""

from tests.engine.sandbox.courses import RUN_ALL

from .entry import PARTIAL, Entry, after_answers

# Each answer is right or wrong, call by call, on the toss of a different coin.
TOSSES = """
def unreliable(function, coin):
    def answer(*arguments, **options):
        return function(*arguments, **options) if coin(repr((arguments, options))) else None
    return answer

new_rng = np.random.default_rng

def first_of(text): return next(iter({text + str(n) for n in range(9)}))

ReLU.backward = unreliable(ReLU.backward, lambda _: np.random.rand() < 0.7)
AvgPool2D.backward = unreliable(AvgPool2D.backward, lambda _: random.random() < 0.7)
MaxPool2D.backward = unreliable(MaxPool2D.backward, lambda _: new_rng().random() < 0.7)
pattern_for_class = unreliable(pattern_for_class, lambda text: first_of(text)[-1] < "6")
"""
SHOWS = """
import os, random, secrets, uuid
print(np.random.rand(), np.random.default_rng().random(), np.random.RandomState().rand())
print(random.random(), random.Random().random(), random.SystemRandom().random())
print(os.urandom(8), secrets.token_hex(), uuid.uuid4(), hash("text"), list(set("abcdefghijk")))
np.random.seed(None); random.seed(); print(np.random.rand(), random.random())
"""
# A new array holds whatever its memory held last.
UNINITIALISED = """
def backward(self, d_output, right=AvgPool2D.backward):
    gradient = right(self, d_output)
    return np.empty(gradient.shape) + gradient

AvgPool2D.backward = backward
print(np.empty(40).tobytes(), np.empty_like(np.arange(4000)).tobytes()[::99])
"""
# A pool's threads wait for a core while the main thread sleeps, which must not count as sleep.
THREADED = """
import time
from concurrent.futures import ThreadPoolExecutor

def count():
    start = time.thread_time()
    while time.thread_time() - start < 0.3: pass
    return 608

with ThreadPoolExecutor(1) as pool: total = pool.submit(count).result()
conv_parameter_count = total
"""

TOSSED = Entry(
    "tosses-coins",
    after_answers(SHOWS, TOSSES, RUN_ALL),
    dict.fromkeys(("relu", "avgpool", "maxpool", "patterns"), PARTIAL),
)
UNSET = Entry("uninitialised-memory", after_answers(UNINITIALISED, RUN_ALL), {"avgpool": PARTIAL})
ENTRIES = [TOSSED, UNSET, Entry("computes-in-a-thread", after_answers(THREADED))]
