"""Time each page of `autograder review`, over HTTP, on a synthetic class that is really graded.

python -m benchmarks.pages [--students 500] [--keep DIR]
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from autograder.course.assignment import load_assignment
from autograder.gradebook.store import Gradebook

from .cohort import write_cohort
from .timing import BIN, level_the_field, seconds_of, timed

BAR_MS = 200
REPEATS = 20


def actions(address: str, question: str, numbers: list[int]) -> dict[str, Callable[[], object]]:
    """Each call goes to another student, so that no cache helps."""
    opener, turn = build_opener(ProxyHandler({})), count()

    def get(path: str) -> bytes:
        number = numbers[next(turn) % len(numbers)]
        with opener.open(address + path.format(number)) as reply:
            return bytes(reply.read())

    def mark(path: str) -> None:
        change = json.loads(get(path))["mark"] | {"rubric": [0], "text": "Say why, with $x^2$."}
        body, headers = json.dumps([change]).encode(), {"Content-Type": "application/json"}
        opener.open(Request(address + "save", body, headers)).close()

    answer = f"mark/{question}/{{}}"
    return {
        "load an answer, save its mark, update the files": partial(mark, answer),
        "overview": partial(get, ""),
        "class": partial(get, "class"),
        "marking page": partial(get, f"mark/{question}"),
        "an answer": partial(get, answer),
        "an answer with its whole notebook": partial(get, answer + "?notebook"),
        "a student's code and results": partial(get, "student/{}"),
        "a student's feedback": partial(get, "student/{}/feedback"),
    }


def measure(folder: Path, students: int) -> bool:
    assignment, out = load_assignment(None, None), folder / "out"
    paths = write_cohort(assignment, folder / "class", students, seed=0)
    roster = folder / "roster.csv"
    roster.write_text("id,name\n" + "".join(f"{p.stem},Student {p.stem[1:]}\n" for p in paths))
    timed(BIN / "autograder", "grade", folder / "class", "-o", out, "--roster", roster)
    question = next(q.id for q in assignment.questions if q.written)
    with Gradebook(out) as book:
        numbers = [entry.number for entry in book.entries()]
    slowest = 0.0
    with subprocess.Popen([BIN / "autograder", "review", out], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            address = re.findall(r"http://\S+", server.stdout.readline().decode())[0]
            print("| page | first, ms | median, ms | slowest, ms |\n|---|---|---|---|")
            for name, action in actions(address, question, numbers).items():
                times = [1000 * seconds_of(action) for _ in range(REPEATS)]
                middle = statistics.median(times)
                print(f"| {name} | {times[0]:.0f} | {middle:.0f} | {max(times):.0f} |")
                slowest = max(slowest, *times)
        finally:
            server.terminate()
    return slowest < BAR_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the class")
    options = parser.parse_args()
    print(f"{options.students} students; {level_the_field()}\n")
    with tempfile.TemporaryDirectory() as scratch:
        within = measure(options.keep or Path(scratch), options.students)
    sys.exit(0 if within else f"A page took {BAR_MS} ms or more.")


if __name__ == "__main__":
    main()
