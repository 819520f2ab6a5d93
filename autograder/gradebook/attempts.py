"""Which of a student's attempts counts: the latest, unless staff chose. Imports plain data only."""

from collections.abc import Sequence
from functools import cmp_to_key

from .records import Attempt

_SAME_MOMENT = 60  # seconds; files that are closer in date were only copied one after the other


def counting(attempts: Sequence[Attempt], chosen: str = "") -> tuple[Attempt, str]:
    """With the reason, if there is one, for which staff must confirm it."""
    for attempt in attempts:
        if str(attempt.id) == chosen:
            return attempt, ""
    if len(attempts) == 1:
        return attempts[0], ""
    latest = _latest(attempts)
    doubts = (_doubt(latest, other) for other in attempts if other is not latest)
    return latest, next(filter(None, doubts), "")


def in_order(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Earliest first."""
    if len(attempts) < 2:
        return list(attempts)
    latest = _latest(attempts)
    earlier = [each for each in attempts if each is not latest]
    return [*sorted(earlier, key=cmp_to_key(_compare)), latest]


def _compare(one: Attempt, other: Attempt) -> int:
    return 1 if _latest([one, other]) is one else -1


def _latest(attempts: Sequence[Attempt]) -> Attempt:
    """By what the LMS says; then by the dates of the files; then as they were given."""
    rivals = [a for a in attempts if not any(_lms_puts_after(other, a) for other in attempts)]
    rivals = rivals or list(attempts)
    # An LMS's files are dated by their download, and say nothing beside one sent by mail.
    kinds = {attempt.submission.lms for attempt in rivals}
    if len(kinds) == 1 and all(attempt.submission.dated for attempt in rivals):
        return max(rivals, key=lambda attempt: (attempt.submission.dated, attempt.run, attempt.id))
    return max(rivals, key=lambda attempt: (attempt.run, attempt.id))


def _lms_puts_after(one: Attempt, other: Attempt) -> bool:
    if one.submission.order and other.submission.order:
        return one.submission.order > other.submission.order
    if one.time and other.time and bool(one.time.tzinfo) == bool(other.time.tzinfo):
        return one.time > other.time
    return False


def _doubt(latest: Attempt, other: Attempt) -> str:
    new, old = latest.submission, other.submission
    if latest.summary and latest.summary.misfit and other.points:
        return "the latest attempt is blank or another assignment's, and an earlier one has answers"
    if _lms_puts_after(latest, other):
        if latest.listed_at and old.zipped and new.zipped and old.dated > new.dated > 0:
            return "Moodle's worksheet and the dates of the files give different orders"
        return ""
    if other.run > latest.run:
        return "files that were given later are dated earlier than those that count"
    if other.run == latest.run and not (old.dated and new.dated - old.dated > _SAME_MOMENT):
        return "nothing shows which attempt is the latest"
    if new.lms != old.lms:
        return "a download has replaced files that were given by hand" if new.lms else ""
    if (new.order and not old.order) or new.unread_time or old.unread_time:
        return "the place of one attempt in the LMS's order is not known"
    if other.listed_at and not latest.listed_at:
        return "Moodle's worksheet shows the time of an earlier attempt; a fresh one settles it"
    return ""
