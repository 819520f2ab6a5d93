"""Time us, stock Otter, nbgrader and the floor, side by side on the same notebooks."""

import argparse
import contextlib
import io
import math
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from autograder.checks.attempt import Attempt
from autograder.course.assignment import Assignment, load_assignment
from autograder.course.ipynb import notebook_bytes
from autograder.course.submitted import read_one
from autograder.grading.reference import Reference
from autograder.sandbox.inside.host import Host
from autograder.sandbox.link import LocalLink
from autograder.source.statement import statements_of
from examples.synthetic import filled

from .cohort import write_cohort
from .rivals import install_nbgrader, nbgrader_seconds, otter_seconds, stock_bundle
from .timing import BIN, CORES, level_the_field, seconds_of, timed

ROUNDS = 5  # the machine is noisy, so rivals take turns and the median counts


def floor_seconds(assignment: Assignment, notebooks: Sequence[Path]) -> float:
    """Our checks on the same answers in this one process: no sandbox, retries or reports."""
    exercises = Reference(assignment).prepare()
    links = []
    for path in notebooks:
        namespace: dict[str, Any] = {"__name__": "__main__", "print": lambda *args, **kwargs: None}
        for cell in read_one(path, assignment).cells:
            if cell.kind == "code" and "Grader()" not in cell.source:
                for statement in statements_of(cell.source):
                    with contextlib.suppress(Exception):
                        exec("\n".join(cell.source.split("\n")[statement.lines]), namespace)
        links.append(LocalLink(Host(namespace, assignment.names, math.inf)))
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        return seconds_of(lambda: [Attempt(e).run(x, e.cases) for x in links for e in exercises])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notebooks", type=int, default=200)
    parser.add_argument("--sample", type=int, default=20, help="how many a rival grades each round")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--style", help="one of tests/cnn/styles for everyone; default: a mix")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    options = parser.parse_args()
    print(level_the_field())
    assignment = load_assignment(None, "cnn")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        notebooks = write_cohort(
            assignment, folder / "class", options.notebooks, options.seed, options.style
        )
        one = folder / "one.ipynb"
        one.write_bytes(notebook_bytes(filled(assignment)))
        bundle = stock_bundle(folder / "stock")
        nbgrader = install_nbgrader(folder / "nbgrader")
        ours = BIN / "autograder"
        rates: dict[str, list[float]] = {}
        colds: dict[str, list[float]] = {}
        for turn in range(options.rounds):
            sample = notebooks[turn * options.sample :][: options.sample] or notebooks
            out = folder / f"round{turn}"
            for label, count, seconds in [
                ("stock Otter", len(sample), otter_seconds(sample, bundle)),
                (
                    "autograder grade",
                    len(notebooks),
                    timed(ours, "grade", folder / "class", "-o", out / "all", "--jobs", str(CORES)),
                ),
                ("nbgrader", len(sample), nbgrader_seconds(sample, nbgrader, out / "nbgrader")),
                ("floor, one process", len(notebooks), floor_seconds(assignment, notebooks)),
            ]:
                rates.setdefault(label, []).append(count / seconds)
            for label, command in 2 * [
                ("otter run, stock", (BIN / "otter", "run", "-a", bundle, one, "-o", folder)),
                ("autograder grade", (ours, "grade", one, "-o", "fresh")),
                ("autograder check", (ours, "check", one)),
            ]:
                colds.setdefault(label, []).append(
                    timed(*command, cwd=Path(tempfile.mkdtemp(dir=out)))
                )
    print(f"\nBatch of {len(notebooks)}: notebooks a second, and times Otter's (each round)")
    for label, each in rates.items():
        ratios = [rate / otter for rate, otter in zip(each, rates["stock Otter"], strict=True)]
        rounds = " ".join(f"{ratio:.1f}" for ratio in ratios)
        print(f"  {label:20} {median(each):6.2f}  {median(ratios):.1f}x  ({rounds})")
    print("\nOne notebook, cold: seconds, and times faster than otter run")
    for label, each in colds.items():
        ratio = median(colds["otter run, stock"]) / median(each)
        print(f"  {label:20} {median(each):6.2f}  {ratio:.1f}x")


if __name__ == "__main__":
    main()
