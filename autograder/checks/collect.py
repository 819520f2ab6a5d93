"""Have pytest collect a folder of checks, once, into cases that can be run many times.

pytest finds the functions, expands their parameters and builds the author's fixtures. Its own
run protocol costs more than most checks do, so each submission calls the functions directly.
"""

import contextlib
import inspect
import io
import os
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from .. import markers
from ..course.model import Rules
from ..errors import UserError
from ..sandbox.inside.kept import kept_name
from ..source.bare import words
from .case import SUPPLIED, Case, Check, case_seed

_OPTIONS = [
    *("--import-mode=importlib", "--assert=plain", "--strict-markers", "--capture=no"),
    *("--disable-plugin-autoload", "--tb=short", "--color=no", "-q", "-c", os.devnull),
    *(f"-pno:{name}" for name in ("cacheprovider", "faulthandler", "logging", "doctest")),
    *(f"-pno:{name}" for name in ("junitxml", "pastebin", "unittest", "unraisableexception")),
    *(f"-pno:{name}" for name in ("threadexception", "stepwise")),
]


def case_of(item: pytest.Function, rules: Rules, checks: dict[object, Check]) -> Case:
    """`checks` remembers the functions seen so far, so that their cases share one `Check`."""
    check = checks.get(item.function) or checks.setdefault(item.function, _check_of(item))
    own = inspect.signature(item.function).parameters.keys() - SUPPLIED
    values = {**getattr(getattr(item, "callspec", None), "params", {}), **(item.funcargs or {})}
    arguments = {name: values[name] for name in own}
    # Students' code is seeded with `seed` and can read it, so the hidden code is mixed in.
    secret = f"{rules.seed}:{_code(item.module)}" if check.hidden else ""
    inputs = case_seed(f"{check.question}::{check.inputs or item.name}", secret)
    answers = (a for a in rules.answers if a.question == check.question and a.is_kept)
    kept = {name: kept_name(name, check.question) for answer in answers for name in answer.names}
    return Case(f"{check.question}::{item.name}", check, arguments, inputs, rules.tolerance, kept)


@lru_cache(maxsize=1)
def _code(module: ModuleType) -> str:
    """Without its prose, so that rewording a comment or a title draws no other inputs."""
    return " ".join(words(Path(inspect.getfile(module)).read_text(encoding="utf-8-sig")))


def _check_of(item: pytest.Function) -> Check:
    where = f"{item.path}:{item.function.__code__.co_firstlineno}"
    marks = {mark.name: mark.args for mark in item.iter_markers()}
    title = " ".join((inspect.getdoc(item.function) or "").partition("\n\n")[0].split())
    parameters = inspect.signature(item.function).parameters
    cases = getattr(getattr(item, "callspec", None), "marks", [])
    inputs = marks.get("inputs", ("",))
    match marks.get("share", (1,)):
        case (int(share) | float(share),) if share >= 0:
            pass
        case _:
            raise UserError(f"{where}: give its weight as a number, as in @pytest.mark.share(1)")
    for broken, rule in [
        (not title, "give this check a docstring; students see it as the title"),
        ("student" not in parameters, "a check must take `student`"),
        (item.cls or marks.keys() & {"skip", "skipif", "xfail"}, "use a plain, unskipped function"),
        (list(map(type, inputs)) != [str], 'name its inputs, as @pytest.mark.inputs("batch")'),
        (cases, "mark the whole check, not one of its cases"),
    ]:
        if broken:
            raise UserError(f"{where}: {rule}")
    return Check(
        question=item.path.stem.removeprefix("test_"),
        name=item.originalname,
        title=title.removesuffix("."),
        where=where,
        function=item.function,
        supplied=tuple(name for name in SUPPLIED if name in parameters),
        share=share,
        hidden="hidden" in marks,
        timed=frozenset(marks["speed"]) if "speed" in marks else None,
        inputs=inputs[0],
    )


class _Collector:
    def __init__(self, rules: Rules) -> None:
        self.cases: list[Case] = []
        self.slip: UserError | None = None
        self.interrupted = False
        self._rules = rules
        self._checks: dict[object, Check] = {}

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item in session.items:
            assert isinstance(item, pytest.Function)
            callspec = getattr(item, "callspec", None)
            if set(item.fixturenames) - {*SUPPLIED, *getattr(callspec, "params", ())}:
                item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            else:
                self.pytest_pyfunc_call(item)
        return True

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo) -> None:
        """pytest swallows Ctrl-C, and uses a subclass of it for a file that does not import."""
        self.interrupted = excinfo.type is KeyboardInterrupt

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool:
        try:
            self.cases.append(case_of(pyfuncitem, self._rules, self._checks))
        except UserError as slip:
            self.slip = self.slip or slip
        return True


def collect(folder: Path, rules: Rules) -> list[Case]:
    collector = _Collector(rules)
    log = io.StringIO()
    root = ["--rootdir", str(folder.parents[1]), "--confcutdir", str(folder)]
    with contextlib.redirect_stdout(log), contextlib.redirect_stderr(log), _isolated(folder):
        status = pytest.main([str(folder), *root, *_OPTIONS], [collector, markers])
    if collector.interrupted:
        raise KeyboardInterrupt
    if collector.slip:
        raise collector.slip
    if status != pytest.ExitCode.OK:
        raise UserError(f"pytest could not collect the checks in {folder}:\n{log.getvalue()}")
    return collector.cases


@contextlib.contextmanager
def _isolated(folder: Path) -> Iterator[None]:
    """Keep the caller's pytest settings out, and leave no module for another course to find."""
    settings = {key: os.environ.pop(key) for key in list(os.environ) if key.startswith("PYTEST_")}

    def take_modules() -> dict[str, Any]:
        ours = [name for name in sys.modules if name.partition(".")[0] == folder.parent.name]
        return {name: sys.modules.pop(name) for name in ours}

    namesakes = take_modules()
    try:
        yield
    finally:
        take_modules()
        sys.modules.update(namesakes)
        os.environ.update(settings)
