"""Tell a notebook that is blank, or is another assignment's, from one with wrong answers."""

import re
from collections.abc import Mapping, Sequence

from ..intake.expected import Expected
from ..intake.helpers import all_code
from ..results import Outcome, QuestionResult
from ..source.landmarks import CHECK
from ..source.text import defined_names
from ..work import Work, own_images
from .model import Question

_DECLARED = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_FEW = 1 / 3  # assignments of one course do share names, such as `softmax`
_MOST = 2 / 3  # of the points: a notebook that earns them is this assignment's
_UNWRITTEN = {Outcome.NOT_STARTED, Outcome.MISSING, Outcome.NOT_RUN}


def is_foreign(work: Work, asked: Sequence[Question]) -> bool:
    """Whether it checks other questions, or has few of the graded names among more of its own."""
    graded = {name for question in asked for name in question.names}
    code = all_code(work)
    shared = {name for source in code for name in defined_names(source) if name in graded}
    others = {name for source in code for name in _DECLARED.findall(source) if name not in graded}
    checked = {key for source in code for key in CHECK.findall(source)}
    stray = checked - {question.id for question in asked}
    if shared != graded and len(stray) > max(1, len(checked - stray)):
        return True
    if len(shared) >= _FEW * len(graded):
        return False
    if not shared:  # an answer may be defined indented, or in ways that only running it shows
        return bool(others) or not any(name in source for source in code for name in graded)
    return len(others) > 2 * len(shared)


def _is_untouched(work: Work, expected: Expected) -> bool:
    """Whether all of its code is as it was handed out."""
    given = [*(cell.source for cell in expected.template), *dict(expected.answer_files).values()]
    code = all_code(work)
    return any(code) and {*map(str.strip, code)} <= {"", *map(str.strip, given)}


def misfit(
    work: Work,
    expected: Expected,
    asked: Sequence[Question],
    questions: Sequence[QuestionResult],
    answers: Mapping[str, str | None],
    *,
    has_errors: bool,
) -> str:
    """What to tell its student and the staff; nothing for an ordinary notebook."""
    earned = sum(question.earned or 0 for question in questions)
    has_written = any(answers.values()) or any(map(own_images, work.images.values()))
    if earned >= _MOST * sum(question.points for question in questions) or has_written:
        return ""
    if is_foreign(work, asked):
        return (
            f"{work.filename} lacks names that this assignment asks for, and seems to be another "
            "assignment's notebook."
        )
    outcomes = {check.outcome for question in questions for check in question.checks}
    is_unwritten = not has_errors and Outcome.NOT_STARTED in outcomes and outcomes <= _UNWRITTEN
    if is_unwritten or _is_untouched(work, expected):
        return blank_notice(work)
    return ""


def blank_notice(work: Work) -> str:
    return f"{work.filename} has no answers in it: it is the blank notebook, as handed out."
