"""What the marking site remembers of the class is always what a fresh reading would give."""

from random import Random

import msgspec

from autograder.gradebook.class_grades import class_grades
from autograder.gradebook.live_grades import LiveGrades
from autograder.gradebook.table import grades_csv
from tests.engine.gradebook.classroom import result

STUDENTS = ["a", "b", "Team", "stranger"]
ROSTER = "id,group\na,\nb,\nc,Team\nd,Team\nabsent,\n"


def plain(now):
    flags = [(kind.name, flag.student, flag.text) for kind in now.flags for flag in now.flags[kind]]
    rows = [
        (row.entry, row.scores, row.final, [f.kind.name for f in row.flags]) for row in now.rows
    ]
    return (
        msgspec.json.encode([flags, rows, now.left_out]),
        now.holds,
        grades_csv(now.setup, now.rows),
    )


def test_it_follows_every_kind_of_change(room):
    chance, live = Random(0), LiveGrades()
    room.store({student: result() for student in STUDENTS})
    steps = [
        *[lambda s: room.mark(s, "why", points=chance.choice([None, 1, 2]))] * 4,
        lambda s: room.mark(s, "square", points=chance.choice([None, 1]), reason="Close"),
        lambda s: room.mark(s, "@left_out", text=chance.choice(["", "", "yes"]), reason="Test"),
        lambda s: room.mark(s, "@penalty", points=chance.choice([None, 10]), reason="Late"),
        lambda s: room.store({s: result(why=str(chance.random()))}, digest=str(chance.random())),
        lambda s: room.enrol(ROSTER.replace("absent", f"absent-{s}")),
        lambda s: room.configure({"dropped": chance.choice([[], ["why"]])}),
    ]
    for _ in range(80):
        chance.choice(steps)(chance.choice(STUDENTS))
        with room.book() as book:
            assert plain(live.of(book)) == plain(class_grades(book))
