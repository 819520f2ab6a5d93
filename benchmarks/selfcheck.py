"""Time a warm `grader.check` of each right answer, in a real kernel beside the handout."""

import statistics
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

from jupyter_client.manager import start_new_kernel

from autograder.course.assignment import load_assignment
from examples.synthetic import bare

from .timing import BIN, level_the_field, seconds_of, timed

BAR = 0.3  # seconds
REPEATS = 7


def main() -> None:
    hardware = level_the_field()
    assignment = load_assignment(None, "cnn")
    setup = next(cell for cell in assignment.template if cell.kind == "code")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed(BIN / "autograder", "init", folder / "course")
        timed(BIN / "autograder", "build", "-o", folder / "dist", cwd=folder / "course")
        zipfile.ZipFile(folder / "dist/cnn/handout.zip").extractall(folder / "desk")
        manager, client = start_new_kernel(cwd=str(folder / "desk"))

        def run(source: str, expected: str = "") -> None:
            """From sending the cell to having its output, as a student waits for it."""
            shown: list[Any] = []
            reply = client.execute_interactive(source, output_hook=shown.append)
            if reply["content"]["status"] != "ok" or expected not in str(shown):
                raise RuntimeError(f"{source} gave {shown}")

        try:
            print(f"The first cell: {seconds_of(partial(run, setup.source)):.2f} s")
            for cell in bare(assignment):
                run(cell.source)
            medians = {}
            for question in (q.id for q in assignment.questions if not q.written):
                check = partial(run, f'grader.check("{question}")', f"✓ {question}")
                check()
                medians[question] = statistics.median(seconds_of(check) for _ in range(REPEATS))
                print(f"{question:16} {medians[question] * 1000:5.0f} ms")
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
    slowest = max(medians.values())
    print(f"Slowest median of {REPEATS}: {slowest:.3f} s; the bar is {BAR} s. On {hardware}.")
    sys.exit(slowest >= BAR)


if __name__ == "__main__":
    main()
