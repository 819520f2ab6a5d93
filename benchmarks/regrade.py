"""Time `regrade` after one check was edited, and `similar`, beside the first grading."""

import argparse
import tempfile
from pathlib import Path

from autograder.course.assignment import load_assignment

from .realistic_class import saved_outputs, write_class
from .timing import BIN, level_the_field, timed

CHECK = "tests/cnn/test_dense.py"
OLD, NEW = "size=(4, 3)", "size=(5, 3)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notebooks", type=int, default=1000)
    size, autograder = parser.parse_args().notebooks, BIN / "autograder"
    print(level_the_field())
    with tempfile.TemporaryDirectory() as name:
        course, work, out = (Path(name, each) for each in ("course", "class", "out"))
        timed(autograder, "init", course)
        assignment = load_assignment(course, "cnn")
        write_class(assignment, work, size, size, saved_outputs(assignment))
        first = timed(autograder, "grade", work, "-o", out, "--course", course)
        text = (course / CHECK).read_text("utf-8")
        assert OLD in text
        (course / CHECK).write_text(text.replace(OLD, NEW, 1), "utf-8")
        again, similar = timed(autograder, "regrade", out), timed(autograder, "similar", out)
    print(f"{size} realistic notebooks: grade {first:.1f} s; similar {similar:.1f} s")
    print(f"regrade {again:.1f} s, which is {first / again:.1f} times faster")


if __name__ == "__main__":
    main()
