"""Time us and stock Otter side by side, on the same synthetic classes."""

import argparse
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.ipynb import notebook_bytes
from examples.synthetic import filled

from .cohort import write_cohort
from .realistic_class import BLOCK, saved_outputs, write_class
from .rivals import install_nbgrader, nbgrader_seconds, stock_bundle, warm_otter
from .timing import BIN, CORES, level_the_field, timed

# How many notebooks a rival grades, from the start of each class. All would take it ten minutes.
SAMPLES = {"realistic": 2 * BLOCK, "tidy": 12}
ROWS = ("realistic", "tidy", "hanging", "nbgrader", "cold")
OURS, OTTER, NBGRADER = "autograder grade", "stock Otter", "nbgrader"
_COLD_ROUNDS = 10


def write_classes(
    assignment: Assignment, folder: Path, rows: Sequence[str], size: int, seed: int
) -> dict[str, list[Path]]:
    classes = {}
    if "realistic" in rows or "hanging" in rows:
        outputs = saved_outputs(assignment)
        classes["realistic"] = write_class(assignment, folder / "realistic", size, seed, outputs)
    if "hanging" in rows:
        hanging = folder / "hanging"
        classes["hanging"] = write_class(assignment, hanging, size, seed, outputs, hanging=True)
    if "tidy" in rows or "nbgrader" in rows:
        classes["tidy"] = write_cohort(assignment, folder / "tidy", size, seed)
    return classes


def our_seconds(notebooks: Sequence[Path]) -> float:
    """From a cold start to the last page, hints included."""
    out = notebooks[0].parent.with_suffix(".out")
    shutil.rmtree(out, ignore_errors=True)
    return timed(BIN / "autograder", "grade", notebooks[0].parent, "-o", out, "--jobs", str(CORES))


def compare_batches(
    classes: dict[str, list[Path]], rows: Sequence[str], rounds: int, folder: Path, bundle: Path
) -> None:
    """The graders take turns, since a machine's speed drifts."""
    rates: dict[tuple[str, str], list[float]] = defaultdict(list)

    def measure(
        name: str, grader: str, seconds: Callable[[Sequence[Path]], float], size: int | None = None
    ) -> None:
        notebooks = classes[name][:size]
        taken = seconds(notebooks)
        rates[name, grader].append(len(notebooks) / taken)
        print(f"  {name:10} {grader:17} {len(notebooks):5} notebooks {taken:6.1f} s", flush=True)

    nbgrader = install_nbgrader(folder / "nbgrader") if "nbgrader" in rows else Path()
    with warm_otter(folder, bundle) as otter_seconds:
        for turn in range(1, rounds + 1):
            print(f"\nRound {turn}")
            for name in classes:
                measure(name, OURS, our_seconds)
                if name in SAMPLES and name in rows:
                    measure(name, OTTER, otter_seconds, SAMPLES[name])
            if "nbgrader" in rows:
                measure("tidy", NBGRADER, partial(nbgrader_seconds, nbgrader), SAMPLES["tidy"])
    print("\nNotebooks a second: our median round, and a rival's best")
    for (name, grader), each in rates.items():
        ours = median(rates[name, OURS])
        if grader != OURS:
            best = max(each)
            print(f"  {name:10} {ours:5.1f} against {best:.2f}: {ours / best:.1f} times {grader}")
        elif name == "hanging":
            ratio = median(rates["realistic", OURS]) / ours
            print(f"  {name:10} {ours:5.1f}: {ratio:.2f} times as long as with no hang")


def compare_cold_starts(assignment: Assignment, folder: Path, bundle: Path) -> None:
    one = folder / "one.ipynb"
    one.write_bytes(notebook_bytes(filled(assignment)))
    commands: dict[str, tuple[str | Path, ...]] = {
        "otter run": (BIN / "otter", "run", "-a", bundle, one, "-o", folder),
        "autograder grade": (BIN / "autograder", "grade", one, "-o", "out"),
        "autograder check": (BIN / "autograder", "check", one),
    }
    seconds = defaultdict(list)
    for _ in range(_COLD_ROUNDS):
        for label, command in commands.items():
            seconds[label].append(timed(*command, cwd=Path(tempfile.mkdtemp(dir=folder))))
    print("\nOne notebook, cold: median seconds, and times faster than otter run")
    for label, each in seconds.items():
        print(
            f"  {label:17} {median(each):5.2f}  {median(seconds['otter run']) / median(each):.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS[:3])
    parser.add_argument("--notebooks", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(level_the_field())
    assignment = load_assignment(None, "cnn")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bundle = stock_bundle(folder / "stock")
        classes = write_classes(assignment, folder, options.rows, options.notebooks, options.seed)
        if classes:
            compare_batches(classes, options.rows, options.rounds, folder, bundle)
        if "cold" in options.rows:
            compare_cold_starts(assignment, folder, bundle)


if __name__ == "__main__":
    main()
