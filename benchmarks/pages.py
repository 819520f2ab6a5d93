"""Time each page of `autograder review` over HTTP, while a team marks a large synthetic class.

python -m benchmarks.pages [--students 2000] [--graded OUT]
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from urllib.request import ProxyHandler, Request, build_opener

from autograder.course.assignment import load_assignment

from .realistic_class import saved_outputs, write_class
from .timing import BIN, level_the_field, timed

BAR_MS = 200
MARKERS = 5
SECONDS = 90
READING_SECONDS = 3  # the mean time that a marker spends on a page, which is quick for a person
QUESTION = "why_relu"
PAGES = {
    "overview": "",
    "class": "class",
    "marking page": f"mark/{QUESTION}",
    "an answer with its whole notebook": f"mark/{QUESTION}/{{number}}?notebook",
    "a student's code and results": "student/{number}",
    "a student's feedback": "student/{number}/feedback",
    "a common mistake": "{mistake}",
    "similar work": "similarity/index.html",
}

Times = defaultdict[str, list[float]]


class Marker:
    def __init__(self, address: str, seed: int, times: Times) -> None:
        self._address, self._chance, self._times = address, Random(seed), times
        self._opener = build_opener(ProxyHandler({}))

    def work(self) -> None:
        """Mark answers, and after every second one look at another page."""
        mistake = re.findall(r'href="(mistake/[^"]+)', self._ask("class", "class"))[0]
        pages, end = self._chance.sample(list(PAGES), len(PAGES)), time.monotonic() + SECONDS
        while time.monotonic() < end:
            for _ in range(2):
                opened = self._ask(
                    "the next answer", f"mark/{QUESTION}/open", {"tab": self._address}
                )
                mark = json.loads(opened)["answer"]["mark"]
                self._read()
                change = mark | {"rubric": [0], "text": "Say why, with $x^2$."}
                self._ask("save a mark, and update the files", "save", [change])
            pages.append(name := pages.pop(0))
            self._ask(name, PAGES[name].format(number=mark["number"], mistake=mistake))
            self._read()

    def _read(self) -> None:
        time.sleep(self._chance.uniform(0, 2 * READING_SECONDS))

    def _ask(self, name: str, path: str, body: object = None) -> str:
        data = None if body is None else json.dumps(body).encode()
        request = Request(self._address + path, data, {"Content-Type": "application/json"})
        start = time.perf_counter()
        with self._opener.open(request) as reply:
            text = str(reply.read().decode())
        self._times[name].append(1000 * (time.perf_counter() - start))
        return text


def graded_class(folder: Path, students: int) -> None:
    assignment = load_assignment(None, None)
    paths = write_class(assignment, folder / "class", students, 0, saved_outputs(assignment))
    roster = folder / "roster.csv"
    roster.write_text("id,name\n" + "".join(f"{p.stem},Student {p.stem[1:]}\n" for p in paths))
    timed(BIN / "autograder", "grade", folder / "class", "-o", folder / "out", "--roster", roster)


def measure(out: Path) -> Times:
    timed(BIN / "autograder", "similar", out)
    times: Times = defaultdict(list)
    command: list[str | Path] = [BIN / "autograder", "review", out]
    command += (f"--marker=marker {number}" for number in range(MARKERS))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            addresses = [server.stdout.readline().split()[-1] for _ in range(MARKERS)]
            with ThreadPoolExecutor(MARKERS) as team:
                working = []
                for seed, address in enumerate(addresses):
                    working.append(team.submit(Marker(address, seed, times).work))
                    time.sleep(1)
                for each in working:
                    each.result()
        finally:
            server.terminate()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--graded", type=Path, help="a class of cnn to use a copy of instead")
    options = parser.parse_args()
    print(f"{MARKERS} markers; {level_the_field()}\n")
    with tempfile.TemporaryDirectory() as scratch:
        if options.graded:
            shutil.copytree(options.graded, Path(scratch, "out"))
        else:
            graded_class(Path(scratch), options.students)
        times = measure(Path(scratch, "out"))
    print("| page | requests | median, ms | slowest, ms |\n|---|---|---|---|")
    for name, each in times.items():
        print(f"| {name} | {len(each)} | {statistics.median(each):.0f} | {max(each):.0f} |")
    if max(map(max, times.values())) >= BAR_MS:
        sys.exit(f"A page took {BAR_MS} ms or more.")


if __name__ == "__main__":
    main()
