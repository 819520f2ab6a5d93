"""Stock Otter and nbgrader, set up to be as fast as they can be.

Each runs one trivial test, and the notebooks' figures and self-checks are made to do nothing.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import metadata
from multiprocessing import get_context
from pathlib import Path

import nbformat

from autograder.course.assignment import write_files
from autograder.course.ipynb import notebook_bytes
from autograder.work import Cell

from .timing import BIN, CORES, seconds_of, timed

_IDLE = b"def __getattr__(name):\n    return lambda *args: None\n"
_STUBS = {
    "figures.py": _IDLE,
    "selfcheck/student/grader.py": b"import figures\n\nGrader = lambda: figures\n",
}
_TRIVIAL = "assert callable(conv_output_size)"
_OTTER_TEST = f"""\
from otter.test_files import test_case
OK_FORMAT = False
name = "q"
@test_case(points=1)
def test(conv_output_size):
    {_TRIVIAL}
"""


def stock_bundle(folder: Path) -> Path:
    write_files(folder, {"tests/q.py": _OTTER_TEST.encode(), **_STUBS})
    timed(BIN / "otter", "generate", "figures.py", "selfcheck", cwd=folder)
    return folder / "autograder.zip"


def _seconds_in_otter(notebook: Path, bundle: Path) -> float:
    from otter.api import grade_submission

    start = time.perf_counter()
    if grade_submission(str(notebook), str(bundle), quiet=True).total != 1:
        raise RuntimeError(f"Otter did not grade {notebook}")
    return time.perf_counter() - start


def _quiet() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


@contextmanager
def warm_otter(folder: Path, bundle: Path) -> Iterator[Callable[[Sequence[Path]], float]]:
    """Gives the seconds that Otter's Python API takes, in processes that have graded before.

    Neither its start-up counts, nor the time that a core idles while the last notebook runs.
    """
    grade = partial(_seconds_in_otter, bundle=bundle)
    write_files(folder, {"small.ipynb": notebook_bytes([Cell("code", "conv_output_size = len")])})
    with ProcessPoolExecutor(CORES, get_context("spawn"), _quiet) as pool:
        list(pool.map(grade, [folder / "small.ipynb"] * CORES))
        yield lambda notebooks: sum(pool.map(grade, notebooks)) / CORES


def install_nbgrader(folder: Path) -> Path:
    """In an environment of its own, since one of its dependencies would slow Otter down."""
    timed(BIN / "uv", "venv", "--python", sys.executable, folder)
    wanted = "nbgrader~=0.9.5", f"numpy=={metadata.version('numpy')}"
    timed(BIN / "uv", "pip", "install", "--compile-bytecode", "--python", folder, *wanted)
    # Wherever this optional package is, importing nbformat builds its grammar, which takes seconds.
    timed(BIN / "uv", "pip", "uninstall", "--python", folder, "rfc3987-syntax")
    return folder / "bin" / "nbgrader"


def nbgrader_seconds(nbgrader: Path, notebooks: Sequence[Path]) -> float:
    """`nbgrader autograde`, as one process for each core, each with a course of its own."""
    tags = {"grade": True, "grade_id": "q", "points": 1, "schema_version": 3}
    tags |= {"locked": True, "solution": False, "task": False}
    test = nbformat.v4.new_code_cell(_TRIVIAL, metadata={"nbgrader": tags})
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    command = "env", f"PATH={nbgrader.parent}{os.pathsep}{os.environ['PATH']}", str(nbgrader)
    courses = [Path(tempfile.mkdtemp(dir=nbgrader.parents[1])) for _ in range(CORES)]
    for core, course in enumerate(courses):
        source = nbformat.writes(nbformat.v4.new_notebook(cells=[test], metadata=kernel))
        write_files(course / "source/a", {"a.ipynb": source.encode(), **_STUBS})
        timed(*command, "generate_assignment", "a", cwd=course)
        released = nbformat.read(course / "release/a/a.ipynb", 4)
        for path in notebooks[core::CORES]:
            notebook = nbformat.read(path, 4)
            notebook.cells += released.cells
            write_files(
                course / "submitted" / path.stem, {"a/a.ipynb": nbformat.writes(notebook).encode()}
            )

    def autograde(course: Path) -> float:
        return timed(*command, "autograde", "a", cwd=course)

    with ThreadPoolExecutor(CORES) as pool:
        return seconds_of(lambda: list(pool.map(autograde, courses)))
