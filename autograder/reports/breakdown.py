"""How one grade adds up, in figures that still do so when rounded. Fit for the student."""

import math

from msgspec import Struct

from ..course.model import Scale
from ..gradebook.records import Setup
from ..gradebook.rows import Row, counted, full_marks
from .rounding import apportion, rounded, short


class Step(Struct):
    label: str
    figure: str
    notes: list[str] = []


def shown_scores(setup: Setup, row: Row) -> dict[str, float | None]:
    """Each question's score, rounded so that those which count add up to the rounded sum."""
    shown = {key: score and rounded(score) for key, score in row.scores.items()}
    known = {q.id: s for q in counted(setup) if (s := row.scores.get(q.id)) is not None}
    parts = list(known.values())
    return shown | dict(zip(known, apportion(parts, sum(parts)), strict=True))


def shown_penalty(row: Row) -> float:
    if row.is_decided or row.total is None or row.final is None:
        return 0
    return rounded(row.total) - rounded(row.final)


def out_of(setup: Setup, row: Row) -> float | None:
    return full_marks(setup) if row.is_decided else row.maximum


def steps(setup: Setup, row: Row) -> list[Step]:
    found = []
    if row.scores:
        found.append(_questions(setup, row))
        if row.raw is not None and setup.scale != Scale():
            found.append(_scaled(setup, row))
        if not row.is_decided and (row.lateness.text or row.lateness.due):
            found.append(_lateness(row))
    if row.is_decided:
        found.append(
            Step("Final grade, set by the course staff", _of(row.final, full_marks(setup)))
        )
    elif found:
        found.append(Step("Final grade", _of(row.final, row.maximum)))
    return found


def _of(value: float | None, most: float | None) -> str:
    return "not known yet" if value is None or most is None else f"{short(value)} / {short(most)}"


def _questions(setup: Setup, row: Row) -> Step:
    notes = []
    for question in setup.questions:
        if question.id in setup.policy.dropped:
            why = "is dropped for everyone"
        elif question.id in row.unmarked:
            why = "is not marked yet"
        else:
            continue
        worth = "point is" if question.points == 1 else f"{short(question.points)} points are"
        notes.append(f"`{question.id}` {why}, so its {worth} left out.")
    return Step("Points for the questions", _of(row.raw, row.possible), notes)


def _scaled(setup: Setup, row: Row) -> Step:
    threshold = setup.scale.score_threshold
    if threshold is None:
        return Step(f"Scaled to {short(row.maximum or 0)}", _of(row.total, row.maximum))
    # Rounded down, so that a narrow miss never reads as the pass mark itself.
    percent = math.floor(1e4 * (row.raw or 0) / (row.possible or 1) + 1e-6) / 100
    note = f"The pass mark is {100 * threshold:g}%, and you have {percent:g}%."
    rule = "A pass gives full marks, and anything less gives 0."
    return Step("Passed" if row.total else "Not passed", _of(row.total, row.maximum), [note, rule])


def _lateness(row: Row) -> Step:
    late = row.lateness
    times = {"Due": late.due, "Extended to": late.extended_to, "Handed in": late.handed_in}
    notes = [f"{label}: {time}" for label, time in times.items() if time]
    if late.text:
        notes.append(f"{late.text[0].upper()}{late.text[1:]}.")
    if late.rate:
        notes.append(f"Rate: {late.rate}.")
    if late.percent is None:
        return Step("Late penalty", "to be decided", notes)
    if not late.percent:
        return Step("Late penalty", "none", notes)
    if row.total is None:
        return Step("Late penalty", f"{late.percent:g}%", notes)
    label = f"Late penalty: {late.percent:g}% of {short(row.total)}"
    return Step(label, f"−{short(shown_penalty(row))}", notes)
