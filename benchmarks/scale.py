"""Time and memory at 500 and 5,000 submissions, and the cost of grading 1,000 again."""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from autograder.course.assignment import load_assignment
from autograder.limits import MB

from .cohort import write_cohort
from .timing import BIN, CORES, level_the_field, timed

SIZES = (500, 1000, 5000)


def measure(*command: str | Path) -> tuple[float, float, float]:
    """Seconds, and the peak MB of all processes: shared pages counted once (PSS), then in each."""
    start = time.perf_counter()
    shared = resident = 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while True:
            with contextlib.suppress(psutil.Error):  # a sandbox ended meanwhile
                family = [p.memory_full_info() for p in (process, *process.children(True))]
                shared = max(shared, sum(each.pss for each in family))
                resident = max(resident, sum(each.rss for each in family))
            with contextlib.suppress(psutil.TimeoutExpired):
                if process.wait(1):
                    raise RuntimeError(f"{command} failed")
                return time.perf_counter() - start, shared / MB, resident / MB


def main() -> None:
    print(level_the_field())
    assignment = load_assignment(None, "cnn")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_cohort(assignment, folder / "class", size, seed=size)
            command = BIN / "autograder", "grade", folder / "class", "-o", folder / "out"
            first, shared, resident = measure(*command, "--jobs", str(CORES))
            again = timed(*command)
        print(
            f"{size:5} submissions: {first:6.1f} s, {1000 * first / size:5.1f} ms each; "
            f"peak {shared:.0f} MB PSS, {resident:.0f} MB RSS; "
            f"again {again:.2f} s, {first / again:.0f}x faster",
            flush=True,
        )


if __name__ == "__main__":
    main()
