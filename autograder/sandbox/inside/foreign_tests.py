"""Run one of Otter's or nbgrader's tests in a namespace, by the rules of its own tool."""

import ast
import builtins
import contextlib
import doctest
import inspect
import io
import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from ...results import MAX_TEXT, Outcome
from ...source.magics import parse_cell
from ...suite import Ruling, Test
from . import otter_stub
from .capture import Capture
from .errors import clipped

_FILE = "<test>"
_NOTE = "__note__"
TYPE_OF = "__type_of__"  # if there is such a built-in, it is called for `type(x)`
_MOST_VALUES = 4
# NumPy 2 shows `np.True_` and `np.float64(0.5)`, where the tests' authors saw `True` and `0.5`.
_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:u?int\d+|float\d+|str_)\(([^()]*)\)")
Describe = Callable[[object], str]


class _Wrong(Exception):
    """A failure that is no exception of the test's own."""


class TestRun:
    def __init__(self, test: Test, namespace: dict[str, Any], describe: Describe) -> None:
        self._test = test
        self._namespace = namespace
        self._describe = describe
        self._noted: dict[str, object] = {}
        self._example: doctest.Example | None = None
        self.error: BaseException | None = None

    def run(self, names: Mapping[str, Any], passes_on: type[BaseException]) -> Ruling:
        """A function is given its arguments from `names`."""
        try:
            with contextlib.redirect_stdout(Capture()):
                if self._test.kind == "doctest":
                    self._doctest()
                elif self._test.kind == "function":
                    self._function(names)
                else:
                    return Ruling(Outcome.PASSED, self._cell())
        except (passes_on, MemoryError):
            raise
        except BaseException as error:
            self.error = error
            return self._failed(error)
        return Ruling(Outcome.PASSED)

    def _doctest(self) -> None:
        for example in doctest.DocTestParser().get_examples(self._test.source):
            self._example = example
            flags = sum(flag for flag, is_on in example.options.items() if is_on)
            if flags & doctest.SKIP:
                continue
            self._noted.clear()
            got, wanted = Capture(), example.want
            try:
                with contextlib.redirect_stdout(got):
                    for node in ast.parse(example.source, _FILE).body:
                        if (value := self._execute(node, self._namespace, True)) is not None:
                            print(repr(value), file=got)
                said = got.text if got.text.endswith("\n") or not got.text else f"{got.text}\n"
            except Exception as error:
                if example.exc_msg is None:
                    raise
                said, wanted = _last_line(error), example.exc_msg
                if flags & doctest.IGNORE_EXCEPTION_DETAIL:
                    said, wanted = (t.partition(":")[0].split(".")[-1] for t in (said, wanted))
            forms = said, _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], said)
            if not any(doctest.OutputChecker().check_output(wanted, f, flags) for f in forms):
                raise _Wrong(f"Expected {_shown(wanted)}, but got {_shown(forms[1])}")

    def _function(self, names: Mapping[str, Any]) -> None:
        own: dict[str, Any] = {"__builtins__": self._namespace["__builtins__"]}
        for node in ast.parse(self._test.source, _FILE).body:
            self._execute(node, own, False)
        cases = [each for each in own.values() if isinstance(each, otter_stub.TestCase)]
        function = cases[self._test.position].function
        parameters = inspect.signature(function).parameters
        function(**{name: names if name == "env" else names.get(name) for name in parameters})

    def _cell(self) -> float | None:
        """As in nbgrader, an error message fails it, and a number at its end is its score."""
        value = None
        with contextlib.redirect_stderr(io.StringIO()) as complaint:
            for node in parse_cell(self._test.source, _FILE):
                self._noted.clear()
                value = self._execute(node, self._namespace, False)
        if complaint.getvalue():
            raise _Wrong(complaint.getvalue())
        if value is None or self._test.source.rstrip().endswith(";"):
            return None
        try:
            credit = float(_NUMPY_SCALAR.sub(r"\2", repr(value)))
        except ValueError:
            return None
        return min(credit, self._test.points) if credit >= 0 else None

    def _execute(self, node: ast.stmt, namespace: dict[str, Any], is_claim: bool) -> object:
        """Returns the value, if it is an expression."""
        namespace["__builtins__"][_NOTE] = self._note
        claims = [each.test for each in ast.walk(node) if isinstance(each, ast.Assert)]
        if isinstance(node, ast.Expr) and is_claim:
            claims.append(node.value)
        for claim in claims:
            _note_operands(claim)
        if TYPE_OF in namespace["__builtins__"]:
            for call in ast.walk(node):
                match call:
                    case ast.Call(ast.Name("type") as function, [_]):
                        function.id = TYPE_OF
        if isinstance(node, ast.Expr):
            return eval(compile(ast.Expression(node.value), _FILE, "eval", 0, True), namespace)
        exec(compile(ast.Module([node], []), _FILE, "exec", 0, True), namespace)
        return None

    def _note(self, code: str, value: object) -> object:
        self._noted[code] = value
        return value

    def _failed(self, error: BaseException) -> Ruling:
        lines = [n for f, n in traceback.walk_tb(error.__traceback__) if _is_in_test(f)]
        if self._example:
            line, code = self._example.lineno + 1, self._example.source
        else:
            line = lines[0] if lines else len(self._test.source.split("\n"))
            code = _statement_at(self._test.source, line) if lines else ""
        is_wrong = isinstance(error, AssertionError | _Wrong)
        reason = (str(error) or "This is false") if is_wrong else _last_line(error)
        shown = [(text, value) for text, value in self._noted.items() if text in _unparsed(code)]
        values = (clipped(f"`{text}` is {self._describe(value)}") for text, value in shown)
        ruling = Ruling(Outcome.WRONG_VALUE if is_wrong else Outcome.RAISED, None, line)
        said = {"code": clipped(code), "reason": clipped(reason)}
        return replace(ruling, **said, values=tuple(values)[:_MOST_VALUES])


def _is_in_test(frame: Any) -> bool:
    return bool(frame.f_code.co_filename == _FILE)


def _note_operands(claim: ast.expr) -> None:
    """Have each side of a comparison, and each argument of a call, noted as it is computed."""

    def noted(node: ast.expr) -> ast.expr:
        if isinstance(node, _UNTELLING) or hasattr(builtins, getattr(node, "id", "")):
            return node
        call = ast.Call(ast.Name(_NOTE, ast.Load()), [ast.Constant(ast.unparse(node)), node], [])
        return ast.fix_missing_locations(ast.copy_location(call, node))

    for part in _parts(claim):
        if isinstance(part, ast.Compare):
            part.left, part.comparators = noted(part.left), [*map(noted, part.comparators)]
        elif isinstance(part, ast.Call):
            part.args = [*map(noted, part.args)]


_UNTELLING = (ast.Constant, ast.Starred, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.GeneratorExp)


def _parts(claim: ast.expr) -> Iterator[ast.expr]:
    if isinstance(claim, ast.BoolOp):
        for value in claim.values:
            yield from _parts(value)
    elif isinstance(claim, ast.UnaryOp):
        yield from _parts(claim.operand)
    else:
        yield claim


def _statement_at(source: str, line: int) -> str:
    """The innermost one."""
    nodes = ast.walk(ast.Module(parse_cell(source, _FILE), []))
    spans = [(n.lineno, n.end_lineno or 0) for n in nodes if isinstance(n, ast.stmt)]
    first, last = max((span for span in spans if span[0] <= line <= span[1]), default=(line, line))
    return inspect.cleandoc("\n" + "\n".join(source.split("\n")[first - 1 : last]))


def _unparsed(code: str) -> str:
    try:
        return ast.unparse(ast.parse(code))
    except SyntaxError:
        return code


def _last_line(error: BaseException) -> str:
    return traceback.format_exception_only(error)[-1].removeprefix(f"{type(error).__module__}.")


def _shown(text: str) -> str:
    text = text.strip()[: MAX_TEXT // 3]
    return f"\n{text}\n" if "\n" in text else text or "nothing"
