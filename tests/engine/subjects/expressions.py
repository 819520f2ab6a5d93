"""Tests as an author writes them: an answer, its test, and an edit that makes it wrong."""

STACK = """
class answer:
    def __init__(self, *items): self._items = list(items)
    def __len__(self): return len(self._items)
    def __getitem__(self, at): return self._items[at]
    def __setitem__(self, at, item): self._items[at] = item
    def __contains__(self, item): return item in self._items
    def __iter__(self): return iter(self._items)
    def __add__(self, other): return answer(*self, *other)
    def __rmul__(self, times): return answer(*(times * self._items))
    def __neg__(self): return answer(*self._items[::-1])
    def __eq__(self, other): return self._items == other._items
    def __lt__(self, other): return len(self) < len(other)
    def __str__(self): return "+".join(map(str, self._items))
    def __repr__(self): return f"Stack{tuple(self._items)}"
    def pop(self):
        if not self._items: raise IndexError("the stack is empty")
        return self._items.pop()
"""
TABLE = 'import pandas as pd\nanswer = pd.DataFrame({"n": [1, 2], "s": ["a", "b"]}, ["x", "y"])'
CACHE = """
import numpy as np
def answer(x, cache=None):
    if cache is None:
        return x * 2, np.where(x > 0)
    result = np.zeros_like(x)
    result[cache] = x[cache]
    return result
"""


def function(parameters, body):
    return f"def answer({parameters}):\n    {body}"


CASES = {
    "length": ("answer = [1, 2]", "assert len(student.answer) == 2", "1, 2", "1,"),
    "index": ("answer = [1, 2]", "assert student.answer[-1] == 2", "2", "3"),
    "member": ("answer = {'a': 1}", "assert 'a' in student.answer", "'a'", "'b'"),
    "tuple": ("answer = 1, 2", "assert student.answer == (1, 2)", "1, 2", "[1, 2]"),
    "type": ("answer = {1}", "assert isinstance(student.answer, set)", "{1}", "[1]"),
    "approx": ("answer = 0.1 + 0.2", "assert student.answer == pytest.approx(0.3)", ".2", ".3"),
    "string": ("answer = 'Hi'", "assert student.answer.lower() == 'hi'", "Hi", "Ho"),
    "bytes": ("answer = 'é'.encode()", "assert student.answer == b'\\xc3\\xa9'", "é", "e"),
    "complex": ("answer = (-1) ** 0.5", "expect_close(student.answer, 1j)", "-1", "1"),
    "empty_set": ("answer = {4}", "expect(student.answer, 'It is empty')", "{4}", "set()"),
    "tuple_keys": ("answer = {(1, 2): 3}", "expect_equal(student.answer, {(1, 2): 3})", "2", "1"),
    "big_integer": (
        function("n", "return n * answer(n - 1) if n else 1"),
        "assert student.answer(21) == math.factorial(21)",
        "else 1",
        "else 1.0 + 1e-15",
    ),
    "nan": (
        "answer = [1, float('nan')]",
        "expect_close(student.answer, [1, np.nan])",
        "float('nan')",
        "0",
    ),
    "tiny": ("answer = 7e-6", "expect_close(student.answer, 7e-6)", "7e-6", "0"),
    "beside_a_large_value": (
        "answer = [3, 250_000]",
        "expect_close(student.answer, [3, 250_000])",
        "3",
        "-1",
    ),
    "date": (
        "import datetime\nanswer = datetime.date(2027, 1, 4)",
        "assert student.answer.weekday() == 0",
        "4",
        "5",
    ),
    "numpy": (
        "import numpy as np\nanswer = np.arange(2, dtype='f4')",
        "np.testing.assert_allclose(student.answer, [0, 1])\nassert student.answer.dtype == 'f4'",
        "f4",
        "f8",
    ),
    "named_tuple": (
        "from collections import namedtuple\nanswer = namedtuple('P', 'x y')(1, 2)",
        "assert student.answer.y == 2",
        "x y",
        "y x",
    ),
    "series_as_array": (
        "import pandas as pd\nanswer = pd.Series([1.5, 2], [7, 8])",
        "expect_close(student.answer, np.array([1.5, 2]))",
        "1.5",
        "1",
    ),
    "table_cell": (TABLE, "assert student.answer.loc['y', 'n'] == 2", "2]", "3]"),
    "table_shape": (TABLE, "assert list(student.answer.columns) == ['n', 's']", '"s"', '"t"'),
    "table_argument": (
        function("table", "return table.assign(m=table.n + 1)"),
        """
        import pandas as pd
        table = pd.DataFrame({"n": [1, 2]})
        pd.testing.assert_frame_equal(student.answer(table), reference.answer(table))
        """,
        "+ 1",
        "+ 2",
    ),
    "set_argument": (
        function("a", "return a & {1}"),
        "assert student.answer({1, 2}) == {1}",
        "&",
        "|",
    ),
    "function_argument": (
        function("f, x", "return f(f(x))"),
        "assert student.answer(lambda x: x + 1, 0) == 2 and student.answer(np.sqrt, 16) == 2",
        "f(f(x))",
        "f(x)",
    ),
    "counted_calls": (
        function("f", "return [f(1)] * 2"),
        "calls = []\nstudent.answer(calls.append)\nassert calls == [1]",
        "[f(1)] * 2",
        "[f(1), f(1)]",
    ),
    "endless_argument": (
        function("items", "return [next(items), next(items)]"),
        "import itertools\nassert student.answer(n * n for n in itertools.count(2)) == [4, 9]",
        "next(items)]",
        "4]",
    ),
    "generator": (
        function("n", "yield from range(n)"),
        "import types\nassert isinstance(student.answer(1), types.GeneratorType)",
        "yield from",
        "return",
    ),
    "generator_items": (
        function("n", "yield from range(n)"),
        "assert list(student.answer(3)) == [0, 1, 2] and next(student.answer(1)) == 0",
        "range(n)",
        "range(1, n)",
    ),
    "closure": (
        function("n", "return lambda x: x + n"),
        "assert student.answer(1)(2) == 3",
        "+",
        "-",
    ),
    "cache": (
        CACHE,
        """
        x = np.array([[1.0, -2], [3, 4]])
        _, cache = student.answer(x)
        expect_close(student.answer(x, cache), [[1, 0], [3, 4]])
        """,
        "x > 0",
        "x > 1",
    ),
    "in_place": (
        function("items", "items.sort()"),
        "items = [2, 1]\nstudent.answer(items)\nassert after_call(student, items) == [1, 2]",
        "items.sort()",
        "sorted(items)",
    ),
    "unchanged": (
        function("items", "return sorted(items)"),
        "items = [2, 1]\nassert student.answer(items) == [1, 2]\nexpect_unchanged(student, items)",
        "sorted(items)",
        "items.sort() or items",
    ),
    "printed": (
        function("name", "print('Hello,', name)"),
        "student.answer('you')\nassert capsys.readouterr().out == 'Hello, you\\n'",
        "Hello,",
        "Hello",
    ),
    "raises": (
        STACK,
        "with pytest.raises(IndexError, match='empty'):\n    student.answer().pop()",
        "IndexError",
        "KeyError",
    ),
    "raises_a_librarys_error": (
        "import numpy as np\n" + function("x", "return np.linalg.inv(x)"),
        "with pytest.raises(np.linalg.LinAlgError):\n    student.answer(np.zeros((2, 2)))",
        "inv",
        "pinv",
    ),
    "raises_anything": (
        function("x", "return 1 / x"),
        "with pytest.raises(Exception):\n    student.answer(0)",
        "return 1 / x",
        "raise NotImplementedError",
    ),
    "object_length": (STACK, "assert len(student.answer(1, 2)) == 2", "len(self._items)", "1"),
    "object_truth": (
        STACK,
        "assert student.answer(1) and not student.answer()",
        "len(self._items)",
        "1",
    ),
    "object_index": (
        STACK,
        "stack = student.answer(1, 2)\nstack[0] = 5\nassert stack[:1] == [5]",
        "[at] = item",
        "[1] = item",
    ),
    "object_member": (STACK, "assert 2 in student.answer(1, 2)", "item in", "item not in"),
    "object_items": (
        STACK,
        "assert [*student.answer(1, 2)] == [1, 2]",
        "iter(self",
        "reversed(self",
    ),
    "object_sum": (
        STACK,
        "S = student.answer\nassert S(1) + S(2) == S(1, 2) != S(2, 1)",
        "*self, *other",
        "*other, *self",
    ),
    "object_operators": (STACK, "assert [*-(2 * student.answer(1, 2))] == [2, 1] * 2", "::-1", ":"),
    "object_order": (STACK, "assert student.answer() < student.answer(1)", ") < len", ") > len"),
    "object_text": (
        STACK,
        "stack = student.answer(1, 2)\nassert (str(stack), repr(stack)) == ('1+2', 'Stack(1, 2)')",
        '"+"',
        '"-"',
    ),
    "object_class": (
        STACK,
        "assert isinstance(-student.answer(), student.answer)",
        "answer(*self._items[::-1])",
        "[]",
    ),
    "private": (STACK, "assert student.answer(1)._items == [1]", "list(items)", "items"),
    "listed": (STACK, "assert 'pop' in dir(student.answer())", "def pop", "def take"),
    "variables": (STACK, "assert vars(student.answer(1)) == {'_items': [1]}", "list(items)", "1"),
    "has_attribute": (STACK, "assert hasattr(student.answer(), 'pop')", "def pop", "def take"),
    "docstring": (
        function("", "'Says hello.'"),
        "assert 'hello' in student.answer.__doc__",
        "hello",
        "hi",
    ),
}
