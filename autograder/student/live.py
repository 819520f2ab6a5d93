"""Run the public checks on what is in a kernel's memory now."""

import contextlib
from typing import Any

from ..checks.blame import check_publicly
from ..checks.exercise import asked_by
from ..limits import MB
from ..results import CheckResult, Outcome, QuestionResult
from ..sandbox.inside.host import Host
from ..sandbox.link import LocalLink
from ..source.names import exercised
from ..source.statement import Statement, statements_of
from . import kernel
from .report import Report
from .saved import exercises, kit

latest: dict[str, Report] = {}  # by question; Otter's results have no room for a picture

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
    report = latest[question_id] = Report([result])
    if not report.passed_all:
        raise AssertionError(f"\n{report!r}")


def _not_run(question_id: str) -> QuestionResult | None:
    """Memory would hold an older answer than the one on the screen, so its result would mislead."""
    question = next(q for q in kit().questions if q.id == question_id)
    for name in question.names:
        if detail := kernel.undefined.get(name):
            title = f"The cell that defines `{name}` stopped early. Mend it, and run it again"
            check = CheckResult(title, False, 0, 0, Outcome.NOT_RUN, detail)
            return QuestionResult(question_id, question.points, 0, (check,))
    return None


def _run(question_id: str, namespace: dict[str, Any]) -> QuestionResult:
    rules = kit().rules
    host = Host(
        namespace,
        asked_by(exercises()),
        rules.limits.reply_mb * MB,
        modules={"__main__", *kernel.own_modules()},
        origin=kernel.origin,
        uses=lambda roots: exercised(_statements(), roots),
    )
    try:
        return check_publicly(exercises(), LocalLink(host), only=question_id)[0]
    finally:
        host.state.restore()  # so that checking twice gives one result


def _statements() -> list[Statement]:
    """Those run so far, less each function or class that was defined again later."""
    found: dict[object, Statement] = {}
    for source in dict.fromkeys(reversed(kernel.history(raw=False))):
        with contextlib.suppress(SyntaxError):
            for statement in reversed(statements_of(source)):
                found.setdefault(getattr(statement.node, "name", statement), statement)
    return list(found.values())
