"""Run the public checks on what is in a kernel's memory now."""

import contextlib
from collections.abc import Sequence
from typing import Any

from IPython.core.getipython import get_ipython

from ..checks.suite import check_publicly
from ..limits import MB
from ..names import Statement, statements_of
from ..sandbox.host import Host
from ..sandbox.link import LocalLink
from .report import Report
from .saved import HANDOUT, RUNTIME, exercises, kit

latest: dict[str, Report] = {}  # by question; Otter's results have no room for a picture


def check(namespace: dict[str, Any], question_ids: Sequence[str] | None = None) -> Report:
    rules = kit().rules
    host = Host(namespace, rules.limits.reply_mb * MB, _origin, lambda: _history(namespace))
    return Report(check_publicly(exercises(), LocalLink(host, rules.names), question_ids))


def require(question_id: str, namespace: dict[str, Any]) -> None:
    """The body of each of Otter's test files."""
    report = latest[question_id] = check(namespace, [question_id])
    if not report.passed_all:
        raise AssertionError(f"\n{report!r}")


def _origin(filename: str) -> str | None:
    shell = get_ipython()
    if named := shell and shell.compile.format_code_name(filename):
        return " ".join(named).replace("Cell In", "cell ")
    own = filename.startswith(str(HANDOUT)) and not filename.startswith(str(RUNTIME))
    return filename[len(str(HANDOUT)) + 1 :] if own and "site-packages" not in filename else None


def _history(namespace: dict[str, Any]) -> list[Statement]:
    statements = []
    for source in dict.fromkeys(namespace.get("_ih", ())):
        with contextlib.suppress(SyntaxError):
            statements += statements_of(source)
    return statements
