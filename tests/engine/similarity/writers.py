"""Synthetic students who each write their own long answers to the course of `Classroom`."""

import csv
from random import Random

from autograder.work import Cell
from tests.engine.gradebook.classroom import result

WORDS = ["sign", "number", "product", "zero", "line", "pair", "value", "square", "minus", "plus"]
USUAL = "def double(x):\n    return 2 * x\n"


def function(name, seed, lines=10):
    """Every line is used by the next, and hardly any two seeds give one alike."""
    chance, body = Random(f"{name} {seed}"), ["step0 = x"]
    for n in range(lines):
        call = chance.choice(["min", "max", "pow", "divmod"])
        a, b, c, d = (chance.randrange(2, 99) for _ in range(4))
        body.append(f"step{n + 1} = {call}(step{n} * {a} + {b}, x - {c}) / ({d} + step0)")
    return f"def {name}(x):\n" + "".join(f"    {line}\n" for line in [*body, f"return step{lines}"])


def code(seed):
    return f"{function('double', seed)}\n\n{function('square', seed)}"


def essay(seed, words=50):
    return " ".join(Random(seed).choices(WORDS, k=words))


def hand_in(room, sources, essays=None, **identity):
    for student, source in sources.items():
        said = (essays or {}).get(student, essay(student))
        cells = Cell("code", source), Cell("markdown", f"**Your answer to `why`:**\n\n{said}")
        room.store({student: result(why=said)}, cells=cells, **identity)


def honest(count=12):
    return {f"s{n:02}": code(n) for n in range(count)}


def flagged(room, *options):
    done = room.run("similar", "out", *options)
    assert done.returncode == 0, done.stderr
    return flagged_in(room.out)


def flagged_in(out):
    with (out / "similarity.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert all((float(row["score"]) >= 0.5) == (row["flagged"] == "yes") for row in rows)
    return {(row["first"], row["second"]) for row in rows if row["flagged"] == "yes"}
