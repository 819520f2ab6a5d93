"""Run the commands that users run, and read what they write."""

import csv
import subprocess
import sys
from pathlib import Path

from autograder.course.ipynb import notebook_bytes

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent


def run(*command, status=0, cwd=ROOT, timeout=900, **options):
    """`status` is the exit code that is required; None accepts any."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, cwd=cwd, capture_output=True, text=True, timeout=timeout, **options
    )
    assert status in (None, done.returncode), f"{words}\n{done.stdout}\n{done.stderr}"
    return done


def autograder(*arguments, **options):
    return run(BIN / "autograder", *arguments, **options)


def save(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(notebook_bytes(cells))
    return path


def grades(out):
    """The rows of OUT/grades.csv, by student."""
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}
