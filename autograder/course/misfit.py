"""Tell a notebook that is blank, or is another assignment's, from one with wrong answers."""

import re
from collections.abc import Collection, Iterable, Mapping

from ..results import Outcome, QuestionResult
from ..source.text import defined_names
from ..work import Work

_DECLARED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_FEW = 1 / 3  # assignments of one course do share names, such as `softmax`
_UNWRITTEN = {Outcome.NOT_STARTED, Outcome.MISSING, Outcome.NOT_RUN}


def is_foreign(work: Work, graded: Collection[str]) -> bool:
    """Whether it has none of the graded names, or few of them among more of its own."""
    code = [*(cell.source for cell in work.cells if cell.kind == "code"), *work.helpers.values()]
    shared = {name for source in code for name in defined_names(source) if name in graded}
    others = {name for source in code for name in _DECLARED.findall(source) if name not in graded}
    if len(shared) >= _FEW * len(graded):
        return False
    if not shared:  # an answer may be defined indented, or in ways that only running it shows
        return bool(others) or not any(name in source for source in code for name in graded)
    return len(others) > 2 * len(shared)


def misfit(
    work: Work,
    graded: Collection[str],
    questions: Iterable[QuestionResult],
    answers: Mapping[str, str | None],
    *,
    has_errors: bool,
) -> str:
    """What to tell its student and the staff; nothing for an ordinary notebook."""
    questions = list(questions)
    earned = sum(question.earned or 0 for question in questions)
    if earned >= _FEW * sum(question.points for question in questions):
        return ""
    if any(answers.values()):
        return ""
    if is_foreign(work, graded):
        return (
            f"{work.filename} defines few or none of the names that this assignment asks for, "
            "so it may be another assignment's notebook."
        )
    outcomes = {check.outcome for question in questions for check in question.checks}
    if not has_errors and Outcome.NOT_STARTED in outcomes and outcomes <= _UNWRITTEN:
        return f"{work.filename} has no answers in it: it is the blank notebook, as handed out."
    return ""
