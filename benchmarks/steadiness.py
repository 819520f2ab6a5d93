"""Whether the timed question's verdict ever flips on a loaded machine. Exits 1 if it does."""

import subprocess
import sys
from contextlib import ExitStack, closing

from autograder.checks.attempt import Attempt
from autograder.course.assignment import load_assignment
from autograder.grading.reference import Reference
from autograder.sandbox.boot import sandbox_for
from autograder.sandbox.confined import ConfinedLauncher
from autograder.work import Work
from examples.synthetic import filled, style

from .timing import CORES, level_the_field

RUNS = 200
BUSY = "while True: bytearray(50_000_000)"  # competes for the cores, their caches and memory
# The slowest styles that must pass, and the quickest that must fail.
STYLES = {"row_by_row": True, "fourier": True, "patch_by_patch": False}


def main() -> None:
    print(level_the_field())
    cnn = load_assignment(None, "cnn")
    works = {name: Work(name, tuple(filled(cnn, style(cnn, name)))) for name in STYLES}
    flips = dict.fromkeys(STYLES, 0)
    with ExitStack() as stack:
        launcher = stack.enter_context(closing(ConfinedLauncher(cnn.limits, cnn.forbidden)))
        print(*launcher.protections, sep=", ")
        for _ in range(2 * CORES):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", BUSY])).kill)
        for _ in range(RUNS):
            # A new reference each time, since its timing sets the backstop.
            timed = next(e for e in Reference(cnn).exercises if e.question.id == "vectorized")
            for name, passes in STYLES.items():
                with sandbox_for(launcher, works[name], cnn.rules, cnn.provided_files) as sandbox:
                    earned = Attempt(timed).run(sandbox, timed.cases).earned
                flips[name] += earned != timed.question.points * passes
    print(f"Flips in {RUNS} runs beside {2 * CORES} busy processes: {flips}")
    sys.exit(any(flips.values()))


if __name__ == "__main__":
    main()
