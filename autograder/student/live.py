"""Run the public checks on what is in a kernel's memory now."""

import ast
import contextlib
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from ..checks.exercise import asked_by
from ..hints.self_check import check_publicly
from ..limits import MB
from ..results import CheckResult, Outcome, QuestionResult
from ..sandbox.budget import Exhausted
from ..sandbox.inside.entropy import generators_restored
from ..sandbox.inside.environment import INERT_PACKAGES
from ..sandbox.inside.host import Host
from ..sandbox.inside.kept import is_kept, keep
from ..sandbox.inside.like_the_grader import is_lacking, refuse_what_numpy_has_removed
from ..sandbox.supervisor import Sandbox
from ..source.names import exercised
from ..source.places import Answer
from ..source.statement import Statement, statements_of
from . import kernel
from .report import Report
from .saved import HANDOUT, exercises, kit, numpy_remarks, sandbox_of
from .watchdog import KernelLink

SEARCH_SECONDS = 6  # of CPU time; the search itself needs a fraction of this on any machine
_IMPORT = re.compile(r"^[ \t]*(?:from +(\w[\w.]*) +import\b|import +([\w., ]+))", re.MULTILINE)

latest: dict[str, Report] = {}  # by question; Otter's results have no room for a picture
_kept: dict[str, Any] = {}

_REUSED = (
    'Later cells change the answer to {0}, so it is graded as it stands at grader.check("{0}"). '
    "If you have run those, run the cells again from the top down to that check."
)
_INTERRUPTED = (
    "The check of {} was stopped at the line above. "
    "If that line is in a loop, see whether the loop can ever end."
)


def pass_public_checks(question_id: str, namespace: dict[str, Any]) -> None:
    """The body of each of Otter's test files."""
    try:
        result = _not_run(question_id) or _run(question_id, namespace)
    except KeyboardInterrupt as interrupt:
        interrupt.args = (_INTERRUPTED.format(question_id),)
        raise
    remarks = numpy_remarks(_sources(question_id))
    if not result.passed and _answer(question_id).is_reused:
        remarks.append(_REUSED.format(question_id))
    report = latest[question_id] = Report([result], remarks=remarks)
    if not report.passed_all:
        raise AssertionError(f"\n{report!r}")


def keep_if_reused(question_id: str, namespace: dict[str, Any]) -> None:
    """At its own check cell, so that `check_all` can see it after later cells have changed it."""
    answer = _answer(question_id)
    if answer.is_reused:
        copies = {name: namespace[name] for name in answer.names if name in namespace}
        keep(copies, answer, is_used_later=True)
        _kept.update({name: value for name, value in copies.items() if is_kept(name)})


def _answer(question_id: str) -> Answer:
    return next(answer for answer in kit().rules.answers if answer.question == question_id)


def _not_run(question_id: str) -> QuestionResult | None:
    """Memory would hold an older answer than the one on the screen, so its result would mislead."""
    question = next(q for q in kit().questions if q.id == question_id)
    for name in question.names:
        if name in kernel.undefined:
            title, detail = kernel.undefined[name]
            check = CheckResult(title, False, 0, 0, Outcome.NOT_RUN, detail)
            return QuestionResult(question_id, question.points, 0, (check,))
    return None


def _run(question_id: str, namespace: dict[str, Any]) -> QuestionResult:
    rules = kit().rules
    # The kernel may hold an answer file as it was when it was first imported.
    reads_files = rules.answer_files and not _answer(question_id).is_kept
    if reads_files or _imports_what_the_grader_lacks(_sources(question_id)):
        return _run_afresh(question_id)
    if _kept:
        namespace = namespace | _kept
    host = Host(
        namespace,
        asked_by(exercises()),
        rules.limits.reply_mb * MB,
        modules={"__main__", *kernel.own_modules()},
        origin=kernel.origin,
        uses=lambda order: exercised(_statements(), order.roots),
        blanks=rules.blanks,
    )
    link = KernelLink(host, rules.limits)
    try:
        with link.watched(), link.few_prints(), warnings.catch_warnings(), generators_restored():
            refuse_what_numpy_has_removed()
            return check_publicly(exercises(), link, _spare_sandbox, only=question_id)[0]
    finally:
        host.state.restore()  # so that checking twice gives one result


def _spare_sandbox() -> Sandbox:
    """A student waits for the hint, so slow cells are not waited for."""
    rules = kit().rules
    limits = replace(rules.limits, submission_seconds=SEARCH_SECONDS)
    return sandbox_of(kernel.as_work(), replace(rules, limits=limits))


def _imports_what_the_grader_lacks(sources: Iterable[str]) -> bool:
    code = "\n".join(sources)
    lines = (found[1] or found[2] for found in _IMPORT.finditer(code))
    packages = {name.split()[0] for line in lines for name in line.split(",") if name.strip()}
    had = {*kit().installed, *INERT_PACKAGES, *(n.partition(".")[0] for n in kit().rules.forbidden)}
    return any(is_lacking(package, had, HANDOUT) for package in packages)


def _run_afresh(question_id: str) -> QuestionResult:
    """Only running the cells without that package shows whether this answer needs it."""
    with sandbox_of(kernel.as_work(), kit().rules) as sandbox:
        try:
            result = check_publicly(exercises(), sandbox, sandbox.afresh, only=question_id)[0]
        except Exhausted as error:
            raise AssertionError(f"This could not be checked, because {error}.") from None
    return replace(result, checks=tuple(map(_with_execution_counts, result.checks)))


def _with_execution_counts(check: CheckResult) -> CheckResult:
    detail = check.detail
    if not detail:
        return check
    place = kernel.counted(detail.place) if detail.place else None
    callers = tuple(map(kernel.counted, detail.callers))
    reason = re.sub(r"(?<=because cell )\d+", r"[\g<0>]", detail.reason)
    detail = replace(detail, reason=reason, place=place, callers=callers)
    return replace(check, detail=detail)


def _sources(question_id: str) -> Iterator[str]:
    """The code that may be behind one question."""
    statements = _statements()
    exercise = next(each for each in exercises() if each.question.id == question_id)
    used = exercised(statements, exercise.roots)
    for statement in statements:
        is_star = isinstance(statement.node, ast.ImportFrom) and statement.node.names[0].name == "*"
        if is_star or statement.binds & used:
            yield ast.unparse(statement.node)
    yield from kernel.as_work().helpers.values()


def _statements() -> list[Statement]:
    """Those run so far, less each function or class that was defined again later."""
    found: dict[object, Statement] = {}
    for source in dict.fromkeys(reversed(kernel.history(raw=False))):
        with contextlib.suppress(SyntaxError):
            for statement in reversed(statements_of(source)):
                found.setdefault(getattr(statement.node, "name", statement), statement)
    return list(found.values())
