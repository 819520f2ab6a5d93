import pytest

from autograder.source.names import exercised, reached
from autograder.source.statement import statements_of


@pytest.mark.parametrize(
    "source",
    [
        "def top(): return base()",
        "def helper(): return base()\ndef top(): return helper()",
        "class top(base): pass",
        "@base\ndef top(): pass",
        "def top(f=base): return f()",
        "alias = base\ntop = alias(3)",
        "class top: pass\ndef method(self): return base()\ntop.method = method",
        "table = {}\ntable['key'] = base\ndef top(): return table['key']()",
        "if True:\n    def top(): return [base(x) for x in range(3)]",
        "top = " + " + ".join(["base"] * 600),
    ],
)
def test_a_dependency_is_found(source):
    assert "base" in reached(statements_of(source), ["top"])


@pytest.mark.parametrize(
    "source",
    [
        "def top(base): return base",
        "def top():\n    base = 1\n    return base",
        "top = 1\nbase(top)",
    ],
)
def test_a_local_or_a_later_use_is_no_dependency(source):
    assert "base" not in reached(statements_of(source), ["top"])


LAYER = """
class Base:
    def __init__(self): self.state = start()
    def forward(self): return self.step()
class Layer(Base):
    def step(self): return unfold()
    def backward(self): return fold()
    def other(self): return spare()
    def dynamic(self): return getattr(self, "backward")()
"""


@pytest.mark.parametrize(
    ("method", "names"),
    [(".forward", {"unfold"}), (".backward", {"fold"}), (".dynamic", {"fold"})],
)
def test_only_the_methods_that_can_run_count(method, names):
    found = exercised(statements_of(LAYER), ["Layer", method])
    assert found & {"start", "unfold", "fold", "spare"} == {"start", *names}
