"""Cells that make `ReLU.forward` work only on its first two calls, each by other means."""

_ANSWER = """
import collections, functools, random, types
{before}
def forward(self, x, right=ReLU.forward{default}):
    {count}
    assert not ({worn})
    return right(self, x)
ReLU.forward = forward
"""


def _remembering(before, count, worn, default=""):
    return _ANSWER.format(before=before, count=count, worn=worn, default=default)


STATEFUL = {
    "global": _remembering("calls = 0", "global calls; calls += 1", "calls > 2"),
    "new global": _remembering(
        "", "globals()['n'] = globals().get('n', 0) + 1", "globals()['n'] > 2"
    ),
    "nested list": _remembering("log = {'x': []}", "log['x'].append(1)", "len(log['x']) > 2"),
    "array": _remembering("calls = np.zeros(1)", "calls[0] += 1", "calls[0] > 2"),
    "default": _remembering("", "seen.add(len(seen))", "len(seen) > 2", ", seen=set()"),
    "class attribute": _remembering("", "type(self).n = getattr(self, 'n', 0) + 1", "self.n > 2"),
    "function attribute": _remembering(
        "", "forward.n = getattr(forward, 'n', 0) + 1", "forward.n > 2"
    ),
    "closure": _remembering(
        "def counter(n=0):\n def tick():\n  nonlocal n; n += 1; return n\n return tick\n"
        "tick = counter()",
        "pass",
        "tick() > 2",
    ),
    "object": _remembering(
        "class Tally:\n __slots__ = ['n']\ntally = Tally(); tally.n = 0\n"
        "box = types.SimpleNamespace(queue=collections.deque())",
        "tally.n += 1; box.queue.append(0)",
        "tally.n + len(box.queue) > 4",
    ),
    "generator": _remembering(
        "rng = np.random.default_rng(0); first = np.random.default_rng(0).random(2)",
        "pass",
        "rng.random() not in first",
    ),
    "cache": _remembering(
        "@functools.cache\ndef note(key): pass",
        "note(note.cache_info().currsize)",
        "note.cache_info().currsize > 2",
    ),
    "setting": _remembering(
        "",
        "was = np.geterr()['under']; np.seterr(under={'ignore': 'warn'}.get(was, 'print'))",
        "was == 'print'",
    ),
}
