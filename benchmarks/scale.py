"""Time and memory for large classes: grading, grading again unchanged, and `similar`."""

import argparse
import contextlib
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from autograder.course.assignment import load_assignment
from autograder.limits import MB

from .cohort import write_cohort
from .timing import BIN, CORES, level_the_field, timed

SIZES = (500, 5000)


class Cost(NamedTuple):
    seconds: float
    own_cpu: float  # of the one process that every submission passes through
    all_cpu: float
    shared_mb: float  # at the peak of all processes, with shared pages counted once (PSS)
    resident_mb: float  # and in each


def measure(*command: str | Path) -> Cost:
    start = next_look = time.perf_counter()
    shared = resident = 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.perf_counter() > next_look:
                next_look += 1
                with contextlib.suppress(psutil.Error):  # a sandbox ended meanwhile
                    family = [p.memory_full_info() for p in (process, *process.children(True))]
                    shared = max(shared, sum(each.pss for each in family))
                    resident = max(resident, sum(each.rss for each in family))
            time.sleep(0.05)
        seconds, cpu = time.perf_counter() - start, process.cpu_times()
        if process.wait():
            raise RuntimeError(f"{command} failed")
    return Cost(seconds, sum(cpu[:2]), sum(cpu[:4]), shared / MB, resident / MB)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    sizes = parser.parse_args().sizes
    print(level_the_field())
    assignment = load_assignment(None, "cnn")
    for size in sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_cohort(assignment, folder / "class", size, seed=size)
            command = BIN / "autograder", "grade", folder / "class", "-o", folder / "out"
            first = measure(*command, "--jobs", str(CORES))
            again = timed(*command)
            similar = measure(BIN / "autograder", "similar", folder / "out")
        print(
            f"{size:5} submissions: {first.seconds:6.1f} s, "
            f"{1000 * first.seconds / size:5.1f} ms each; "
            f"CPU {1000 * first.all_cpu / size:.0f} ms each, "
            f"of which the grade process {1000 * first.own_cpu / size:.1f}; "
            f"peak {first.shared_mb:.0f} MB PSS, {first.resident_mb:.0f} MB RSS; "
            f"again {again:.2f} s, {first.seconds / again:.0f}x faster; "
            f"similar {similar.seconds:.1f} s, {similar.resident_mb:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
